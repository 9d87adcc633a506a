pub(crate) mod duplicate_asset_id;
pub(crate) mod front_matter_too_large;
pub(crate) mod inactive_dependency;
pub(crate) mod invalid_lens;
pub(crate) mod invalid_value;
pub(crate) mod list_item_too_long;
pub(crate) mod missing_required;
pub(crate) mod unknown_dependency;

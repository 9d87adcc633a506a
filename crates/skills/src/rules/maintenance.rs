pub(crate) mod asset_expired;
pub(crate) mod repeated_code_block;
pub(crate) mod repeated_context_pattern;
pub(crate) mod repeated_heading;
pub(crate) mod repeated_section;
pub(crate) mod review_overdue;
pub(crate) mod shared_context_candidate;

pub(crate) mod description_cut;
pub(crate) mod file_name;
pub(crate) mod listing_budget;

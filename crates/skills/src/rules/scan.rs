pub(crate) mod file_too_large;
pub(crate) mod invalid_text;
pub(crate) mod nesting_too_deep;

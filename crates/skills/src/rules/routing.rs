pub(crate) mod colliding_descriptions;
pub(crate) mod duplicate_name;

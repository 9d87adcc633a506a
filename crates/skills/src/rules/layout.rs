pub(crate) mod context_outside_root;
pub(crate) mod helper_outside_tools;

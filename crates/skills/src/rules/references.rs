pub(crate) mod broken_anchor;
pub(crate) mod broken_link;
pub(crate) mod deep_chain;
pub(crate) mod invalid_manifest;
pub(crate) mod manifest_path;
pub(crate) mod missing_file;
pub(crate) mod unknown_name;
pub(crate) mod unreachable;

use std::fs;

use gatewright_source::write::{Change, write_all};

#[test]
fn nothing_is_written_if_any_file_changed_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let change = |name: &str, now: &str| {
        let path = folder.path().join(name);
        fs::write(&path, now).unwrap();
        Change {
            path: path.to_str().unwrap().into(),
            before: Some(b"old".to_vec()),
            after: b"new".to_vec(),
        }
    };
    let changes = [change("a", "old"), change("b", "edited")];

    let error = write_all(folder.path().to_str().unwrap(), &changes).unwrap_err();

    assert!(error.path.ends_with('b') && error.cause.contains("changed since it was read"));
    assert_eq!(fs::read_to_string(&changes[0].path).unwrap(), "old");
    assert_eq!(fs::read_to_string(&changes[1].path).unwrap(), "edited");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2, "staged files are removed");
}

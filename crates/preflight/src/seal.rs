//! The hashes that an approval puts on its artifacts. They show an edit; they are no signature.

use gatewright_workflow::{NewFile, digest};

use crate::artifact::{Approval, Kind, Seal};

/// Git may change line ends on checkout, which alters nothing.
fn hash(text: &str) -> String {
    digest(&text.replace("\r\n", "\n"))
}

pub(crate) fn json_text(artifact: &impl serde::Serialize) -> String {
    format!("{:#}\n", serde_json::json!(artifact))
}

/// The approval's JSON, sealed over `others` and itself.
pub(crate) fn sealed(approval: &Approval, others: &[NewFile]) -> String {
    let mut seal =
        Seal { files: others.iter().map(|file| (file.name.clone(), hash(&file.text))).collect() };
    let text_with =
        |seal: &Seal| json_text(&Approval { seal: Some(seal.clone()), ..approval.clone() });
    seal.files.insert(Kind::Approval.json(), String::new());
    let own = hash(&text_with(&seal));
    seal.files.insert(Kind::Approval.json(), own);
    text_with(&seal)
}

pub(crate) fn is_intact(seal: &Seal, name: &str, text: &str) -> bool {
    seal.files.get(name).filter(|sealed| !sealed.is_empty()).is_some_and(|sealed| {
        *sealed
            == if name == Kind::Approval.json() {
                hash(&text.replacen(sealed, "", 1))
            } else {
                hash(text)
            }
    })
}

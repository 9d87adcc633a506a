//! Makes sure that what a new plan cites can be committed with it. Otherwise a fresh clone lacks it.

use gatewright_plan::architect::ArchitectInputs;
use gatewright_preflight::STAGING;
use gatewright_preflight::artifact::Kind as Artifact;
use gatewright_source::files::INPUT_LIMIT;
use gatewright_source::git::git;
use gatewright_source::write::{Change, write_all};
use gatewright_source::{Error, path};

use crate::Environment;

/// A file that git tracks is not ignored, whatever the patterns say.
fn is_ignored(root: &str, file: &str) -> bool {
    git(root, &["check-ignore", "--quiet", "--", file]).output().is_ok_and(|it| it.status.success())
}

/// Lets git see the audit copy of a preflight in our own folder, which is ignored until then.
fn reveal(environment: Environment<'_>, root: &str, slug: &str) -> Result<(), Error> {
    let folder = path::join(root, STAGING);
    let file = path::join(&folder, ".gitignore");
    let Ok(content) = environment.files.read(&file, INPUT_LIMIT) else { return Ok(()) };
    let kept = Artifact::AUDIT_COPY.map(|kind| format!("!/{slug}/{}\n", kind.json())).concat();
    let lines = format!("\n# A plan cites this preflight.\n!/.gitignore\n!/{slug}/\n{kept}");
    if String::from_utf8_lossy(&content.bytes).contains(&lines) {
        return Ok(());
    }
    let after = [&content.bytes, lines.as_bytes()].concat();
    write_all(&folder, &[Change { path: file, before: Some(content.bytes), after }])
}

/// Gives a note if it has changed what git ignores. A plan that cannot itself be committed needs nothing.
pub fn prepare(
    environment: Environment<'_>,
    inputs: &ArchitectInputs,
) -> Result<Option<String>, Error> {
    let root = environment.project_root();
    let is_outside = |file: &str| std::path::Path::new(file).is_absolute();
    if is_outside(&inputs.out) || is_ignored(&root, &inputs.out) {
        return Ok(None);
    }
    let documents = [&inputs.product, &inputs.tech, &inputs.design].into_iter().flatten();
    let mut cited: Vec<String> = (documents.chain(&inputs.defects).chain(&inputs.prior))
        .map(|document| document.path.clone())
        .chain(inputs.profile.iter().map(|(file, _)| file.clone()))
        .collect();
    let mut note = None;
    if let Some((folder, _)) = &inputs.preflight {
        let audit_copy = Artifact::AUDIT_COPY.map(|kind| format!("{folder}/{}", kind.json()));
        if path::parent(folder) == STAGING && audit_copy.iter().any(|file| is_ignored(&root, file))
        {
            reveal(environment, &root, path::name(folder))?;
            note = Some(format!(
                "note: git no longer ignores the audit copy in {folder}; commit it with the plan"
            ));
        }
        cited.extend(audit_copy);
    }
    if let Some(file) = cited.iter().find(|file| is_outside(file)) {
        return Err(Error::new(file, "is outside the project, so a plan cannot cite it")
            .hint("copy it into the project"));
    }
    cited.retain(|file| is_ignored(&root, file));
    match cited.first() {
        None => Ok(note),
        Some(first) => Err(Error::new(
            path::join(&root, first),
            "git ignores it, so every other clone would have the plan without it",
        )
        .hint(format!("from the project's top, run `git add --force {}`", cited.join(" ")))),
    }
}

//! Turns a dossier into files, and writes them anywhere but over an approved preflight.

use gatewright_source::path;
use gatewright_workflow::{Flow, Halt, NewFile, Snapshot, Steps, Write};
use serde_json::{Map, Value};

use super::dossier::Dossier;
use super::phases::substance;
use super::{Inputs, progress};
use crate::artifact::*;
use crate::seal::{self, json_text};
use crate::{Folder, STAGING, claims_approval, markdown, slug};

/// Git cannot un-ignore a file inside an ignored folder, so one line un-ignores the folders.
const IGNORE: &str = "*
# To commit each preflight's audit copy, and this file, uncomment the lines below.
#!.gitignore
#!*/
#!PREFLIGHT_APPROVAL.json
#!PREFLIGHT_DECISIONS.json
#!PREFLIGHT_ACCEPTANCE.json
";

/// Where the artifacts go.
pub(super) struct Home {
    pub slug: String,
    pub folder: String,
    out: Option<String>,
    moves: usize,
}

impl Home {
    pub fn new(inputs: &Inputs, now: &str) -> Self {
        let slug = if slug::is_valid(&inputs.slug) {
            inputs.slug.clone()
        } else {
            slug::stamped("", now, 1)
        };
        let folder = inputs.out.clone().unwrap_or_else(|| format!("{STAGING}/{slug}"));
        Self { slug, folder, out: inputs.out.clone(), moves: 0 }
    }

    fn file(&self, kind: Kind) -> String {
        format!("{}/{}", self.folder, kind.json())
    }

    fn move_on(&mut self, now: &str) {
        self.moves += 1;
        self.slug = slug::stamped(&self.slug, now, self.moves);
        self.folder = match &self.out {
            // A sibling of the project's top folder would be outside the project, so use a folder inside it.
            Some(out) if out == "." => self.slug.clone(),
            Some(out) => {
                format!("{out}{}", slug::stamped("", now, self.moves).trim_start_matches("project"))
            }
            None => format!("{STAGING}/{}", self.slug),
        };
    }

    /// Reads what is being reopened, and clears what an earlier run left unapproved.
    pub fn prepare(
        &mut self,
        steps: &mut Steps<'_>,
        dossier: &mut Dossier,
        reopen: bool,
    ) -> Flow<()> {
        if reopen {
            let kinds = [Kind::Purpose, Kind::Architecture, Kind::Acceptance, Kind::Decisions];
            let files = steps.read("read-earlier", kinds.map(|kind| self.file(kind)).into())?;
            let read = |file: &Snapshot| {
                let value: Value = serde_json::from_str(file.text.as_ref()?).ok()?;
                Some((
                    path::stem(&file.path).trim_start_matches("PREFLIGHT_").to_lowercase(),
                    substance(&value),
                ))
            };
            dossier.earlier = files.iter().filter_map(read).collect::<Map<_, _>>().into();
            dossier.reopens = Some(self.slug.clone());
        }
        if self.out.is_none() {
            // Write it only if it does not exist, since the user may have edited it.
            let absent = Snapshot { path: format!("{STAGING}/.gitignore"), text: None };
            steps.write("ignore", || Write::file(absent, IGNORE.into()))?;
        }
        self.publish(steps, dossier, None)
    }

    pub fn publish(
        &mut self,
        steps: &mut Steps<'_>,
        dossier: &Dossier,
        approval: Option<&Approval>,
    ) -> Flow<()> {
        // A retry happens only if another process wrote here in between, so this limit is not reached in practice.
        const MOST_TRIES: usize = 100;
        for _ in 0..MOST_TRIES {
            steps.progress = progress(self, dossier, None);
            let present = steps.read("read-approval", vec![self.file(Kind::Approval)])?;
            if present.iter().filter_map(|file| file.text.as_deref()).any(claims_approval) {
                self.move_on(steps.now());
                continue;
            }
            let write = || {
                let files = dossier.files(&self.slug, approval);
                // Remove the old approval first, so that it never seems to approve newer files.
                let is_stale = |name: &String| {
                    *name == Kind::Approval.json() || files.iter().all(|file| file.name != *name)
                };
                let remove = file_names().filter(is_stale).collect();
                let (folder, unchanged) = (self.folder.clone(), present.to_vec());
                Write { folder, unchanged, remove, files, ..Write::default() }
            };
            if steps.write("write", write)? {
                return Ok(());
            }
        }
        Err(Halt::Broken(format!("{} keeps changing", self.folder)))
    }
}

impl Dossier {
    pub(super) fn files(&self, slug: &str, approval: Option<&Approval>) -> Vec<NewFile> {
        let mut files = Vec::new();
        let mut add = |kind: Kind, page: String, mut artifact: Value| {
            artifact["meta"]["project_slug"] = slug.into();
            files.push(NewFile { name: kind.markdown(), text: page });
            files.push(NewFile { name: kind.json(), text: json_text(&artifact) });
        };
        if let Some(purpose) = &self.purpose {
            add(Kind::Purpose, markdown::purpose(slug, purpose), serde_json::json!(purpose));
        }
        if let Some(map) = &self.absences {
            add(Kind::Absences, markdown::absences(slug, map), serde_json::json!(map));
        }
        if let Some(super::DesignAnswer { architecture, acceptance }) = &self.design {
            add(
                Kind::Architecture,
                markdown::architecture(slug, architecture),
                serde_json::json!(architecture),
            );
            add(
                Kind::Acceptance,
                markdown::acceptance(slug, acceptance),
                serde_json::json!(acceptance),
            );
        }
        if let Some(super::ChallengeAnswer { challenge, decisions }) = &self.challenge {
            add(
                Kind::Challenge,
                markdown::challenge(slug, challenge),
                serde_json::json!(challenge),
            );
            add(
                Kind::Decisions,
                markdown::decisions(slug, decisions),
                serde_json::json!(decisions),
            );
        }
        let Some(mut approval) = approval.cloned() else { return files };
        approval.meta.project_slug = slug.into();
        files.push(NewFile {
            name: Kind::Approval.markdown(),
            text: markdown::approval(slug, &approval),
        });
        let text = match (approval.status, &self.design, &self.challenge) {
            (Status::Approved, Some(design), Some(answer)) => {
                let text = markdown::build_order(
                    slug,
                    &design.architecture,
                    &design.acceptance,
                    &answer.challenge,
                );
                files.push(NewFile { name: BUILD_ORDER.into(), text });
                seal::sealed(&approval, &files)
            }
            _ => json_text(&approval),
        };
        files.push(NewFile { name: Kind::Approval.json(), text });
        files
    }

    /// The folder that `check` would read if these were written now.
    pub(super) fn as_folder(&self, approval: Option<&Approval>) -> Folder {
        Folder::parse(
            self.files("draft", approval).into_iter().map(|file| (file.name, file.text)).collect(),
        )
    }
}

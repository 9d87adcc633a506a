//! Finds and reads the refined profiles of a project.

use std::collections::BTreeMap;
use std::sync::Arc;

use gatewright_findings::suppression::{self, Suppression};
use gatewright_findings::{Active, Findings};
use gatewright_source::files::{INPUT_LIMIT, Kind, read_text};
use gatewright_source::tree::{Lookup, Tree};
use gatewright_source::walk::{Skipped, Walk};
use gatewright_source::{Text, path};

use crate::refined::{Parsed, Refined, Source};
use crate::sources::{MANIFEST_NAME, sha256};
use crate::{manifest, rules, yaml};

#[derive(Default)]
pub struct Profiles {
    pub skipped: Vec<Skipped>,
    /// Refined profiles that were found, readable or not.
    pub count: usize,
    found: Vec<Refined>,
    texts: BTreeMap<String, Text>,
}

/// Only a refined profile has one of these keys. The text is searched, not parsed, so that a broken file
/// is still recognised.
fn is_refined(text: &str) -> bool {
    let has_key = |key: &str| {
        text.lines().any(|line| line.trim_start().starts_with(&format!("{key}:")))
            || text.contains(&format!("\"{key}\":"))
    };
    has_key("delta_log") || (has_key("refined_from") && text.contains("source_sha"))
}

impl Profiles {
    /// `named` are the paths on the command line, which are read whatever they are called.
    pub fn load(tree: &Tree<'_>, walk: &Walk, named: &[&String]) -> Self {
        let mut profiles = Self::default();
        for file in walk.files.iter().filter(|file| path::has_extension(file, &["yaml", "yml"])) {
            let name = path::name(file).to_lowercase();
            let is_likely = name.contains("quality-profile") && !name.contains("manifest");
            let may_be_one =
                ["profile", "quality", "refined", "qp"].iter().any(|word| name.contains(word));
            if !may_be_one
                && !named.contains(&file)
                && !tree.holds(path::parent(file), MANIFEST_NAME)
            {
                continue;
            }
            let outcome = match read_text(tree.files, file, INPUT_LIMIT) {
                Ok(text) if is_refined(text.as_str()) => profiles.take(tree, file, text),
                Err(error) if is_likely => Err(Skipped::failed(error.path, error.cause)),
                _ => continue,
            };
            profiles.count += 1;
            profiles.skipped.extend(outcome.err());
        }
        profiles
    }

    fn parse(&mut self, file: &str, text: Text) -> Parsed {
        let parsed = Parsed::of(file.into(), text.as_str());
        self.texts.insert(file.into(), text);
        parsed
    }

    fn take(&mut self, tree: &Tree<'_>, file: &str, text: Text) -> Result<(), Skipped> {
        let profile = self.parse(file, text);
        let origin = profile.root().and_then(|root| yaml::field(root, "refined_from"));
        if origin.is_some_and(manifest::is_newer) {
            return Err(Skipped::failed(file, "its format is from a newer gatewright"));
        }
        let told = |key: &str| origin.and_then(|origin| yaml::text(origin, key));
        let read = |wanted: String| match tree.lookup(&wanted) {
            Lookup::Found(real, Kind::File)
                if real != file && path::is_within(&real, &tree.root) =>
            {
                Some(
                    read_text(tree.files, &real, INPUT_LIMIT)
                        .map(|text| (real, text))
                        .map_err(|error| Skipped::failed(error.path, error.cause)),
                )
            }
            _ => None,
        };
        // Tools write the source's path from the product's folder, or from the project's top.
        let places = told("source_path").into_iter().flat_map(|written| {
            let written = written.replace('\\', "/").replace("{product_base}", "");
            let whole = written.starts_with('/').then(|| written.clone());
            whole.into_iter().chain(
                path::ancestors_within(path::parent(file), &tree.root)
                    .map(move |folder| path::join(folder, &written)),
            )
        });
        let mut candidates = places.filter_map(read).collect::<Result<Vec<_>, _>>()?;
        let same = candidates
            .iter()
            .position(|(_, text)| told("source_sha").is_some_and(|sha| has_sha(text, sha)));
        let source = match (same, candidates.is_empty()) {
            (_, true) => Source::Unknown,
            (at, _) => {
                let (real, text) = candidates.swap_remove(at.unwrap_or(0));
                let parsed = self.parse(&real, text);
                if at.is_some() { Source::Same(parsed) } else { Source::Stale(parsed) }
            }
        };
        let manifest =
            read(path::join(path::parent(file), told("manifest_path").unwrap_or(MANIFEST_NAME)))
                .transpose()?;
        let manifest = manifest.map(|(real, text)| self.parse(&real, text));
        self.found.push(Refined { profile, source, manifest });
        Ok(())
    }

    pub fn text(&self, real_path: &str) -> Option<&Text> {
        self.texts.get(real_path)
    }

    pub fn file_count(&self) -> usize {
        self.texts.len()
    }

    /// Every `gatewright-ignore` comment in a refined profile, with its file.
    pub fn suppressions(&self) -> Vec<(Arc<str>, Suppression)> {
        let comments = |refined: &Refined| {
            let (file, text) = (&refined.profile.path, &self.texts[&*refined.profile.path]);
            suppression::in_lines(text, text.as_str().len())
                .into_iter()
                .map(|comment| (file.clone(), comment))
                .collect::<Vec<_>>()
        };
        self.found.iter().flat_map(comments).collect()
    }

    /// The first profile's targets by characteristic, or the id of a delta that still waits for the person.
    pub fn settled_targets(&self) -> Option<Result<serde_json::Value, String>> {
        let refined = self.found.first()?;
        for (delta, decision) in refined.log().iter().zip(refined.decisions()) {
            let reply = yaml::text(decision, "user_response").unwrap_or("pending");
            if reply == "orbit"
                || (reply == "pending"
                    && (delta.text("direction") == "loosened"
                        || yaml::text(decision, "tier") == Some("low")))
            {
                return Some(Err(yaml::text(decision, "decision_id")
                    .unwrap_or(delta.name())
                    .into()));
            }
        }
        let sections = crate::document::sections(refined.profile.root()?);
        let targets = sections
            .iter()
            .filter(|section| section.applies())
            .map(|section| (section.name, crate::replay::fields(section)["targets"].clone()));
        Some(Ok(targets.collect()))
    }

    /// The first profile's targets that have a number, each after its characteristic.
    pub fn quantified_targets(&self) -> Option<Vec<(String, String)>> {
        let mut targets = Vec::new();
        for section in crate::document::sections(self.found.first()?.profile.root()?) {
            // A number that we cannot read is a number all the same.
            let is_quantified = |text: &&str| {
                let starts = text.split([' ', '<', '>', '=', '≤', '≥', '(', '~']);
                starts.into_iter().any(|word| word.starts_with(char::is_numeric))
                    || !crate::quantity::read(text, section.characteristic).quantities.is_empty()
            };
            let texts = section.targets().into_iter().filter_map(|(_, target)| target.text());
            let texts = texts.filter(is_quantified).filter(|_| section.applies());
            targets.extend(texts.map(|text| (section.name.to_owned(), text.trim().to_owned())));
        }
        Some(targets)
    }

    pub fn check(&self, active: &Active) -> Findings {
        self.found
            .iter()
            .map(|refined| rules::check(refined, active))
            .fold(Findings::default(), Findings::merged)
    }
}

/// Whether the text has this hash with either kind of line end, since git may have converted them.
fn has_sha(text: &Text, sha: &str) -> bool {
    let sha = sha.trim_start_matches("sha256:").to_lowercase();
    let lf = text.as_str().replace("\r\n", "\n");
    let forms = [
        text.encode(&text.verbatim()),
        text.encode(&lf.replace('\n', "\r\n")),
        text.encode(&lf),
        lf.into_bytes(),
    ];
    sha.len() >= 12 && forms.iter().any(|bytes| sha256(bytes).starts_with(&sha))
}

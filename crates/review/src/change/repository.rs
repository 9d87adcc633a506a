//! Asks git what differs and where a word occurs. It writes nothing, and runs no filter or hook.

use std::process::Stdio;
use std::sync::OnceLock;
use std::{fs, io};

use gatewright_source::files::{Content, Disk, Files};
use gatewright_source::git::{Blobs, git};
use gatewright_source::{Error, Text, describe_io, path};
use rustc_hash::FxHashSet;

use super::MOST_BYTES;

pub struct Repository {
    pub root: String,
    /// What the change starts from: a commit or a tree.
    pub base: String,
    /// The commit that it ends at. `None` is the working tree.
    target: Option<String>,
    paths: OnceLock<Vec<String>>,
}

pub(super) struct Entry {
    pub path: String,
    pub is_link: bool,
    /// The blob on each side. An empty id is the file on disk.
    ids: [Option<String>; 2],
}

fn ask(root: &str, arguments: &[&str]) -> Result<String, String> {
    let output = git(root, arguments).stderr(Stdio::piped()).output();
    let output =
        output.map_err(|error| format!("git cannot be started: {}", describe_io(&error)))?;
    let said = |bytes: &[u8]| String::from_utf8_lossy(bytes).trim_end_matches('\n').to_owned();
    if output.status.success() { Ok(said(&output.stdout)) } else { Err(said(&output.stderr)) }
}

fn listed(said: &str) -> Vec<String> {
    said.split_terminator('\0').map(str::to_owned).collect()
}

/// The revision to review from when none is named, and how to call it: where HEAD left the default
/// branch, or HEAD itself on that branch.
pub fn default_base(root: &str) -> Result<(String, String), Error> {
    const USUAL: [&str; 4] = ["main", "master", "trunk", "develop"];
    let refuse = |cause: String| Error::new("review", cause);
    let format = "--format=%(refname)%00%(symref)%00%(HEAD)";
    let refs =
        ask(root, &["for-each-ref", format, "refs/heads", "refs/remotes"]).map_err(refuse)?;
    let refs: Vec<Vec<&str>> = refs.lines().map(|line| line.split('\0').collect()).collect();
    let has = |name: &str| refs.iter().any(|fields| fields[0] == name);
    let current = refs
        .iter()
        .find(|fields| fields.get(2) == Some(&"*"))
        .and_then(|fields| fields[0].strip_prefix("refs/heads/"));
    let declared =
        refs.iter().find_map(|fields| fields.get(1)?.strip_prefix("refs/remotes/origin/"));
    let places = |name: &str| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
    let default =
        declared.into_iter().chain(USUAL).find(|name| places(name).iter().any(|place| has(place)));
    let branches = refs.iter().filter(|fields| fields[0].starts_with("refs/heads/")).count();
    let Some(default) = default.filter(|default| Some(*default) != current) else {
        return match (default, current) {
            (None, None) if refs.is_empty() && ask(root, &["rev-parse", "--verify", "HEAD"]).is_err() => {
                Err(refuse("this repository has no commit to compare with".into()).hint("make a first commit"))
            }
            (None, _) if branches != 1 || current.is_none() || is_shallow(root) => {
                Err(refuse("there is no default branch to compare with, such as `main`".into())
                    .hint("name the start of the change with --since; a shallow clone needs `git fetch --unshallow`, or `fetch-depth: 0`"))
            }
            _ => Ok(("HEAD".into(), "HEAD".into())),
        };
    };
    // With both the local and the remote branch, git gives the later of the two forks.
    let tips: Vec<String> = places(default).into_iter().filter(|place| has(place)).collect();
    let fork = ask(
        root,
        &Vec::from_iter(["merge-base", "HEAD"].into_iter().chain(tips.iter().map(String::as_str))),
    );
    fork.map(|fork| (fork, format!("the merge base with {default}"))).map_err(|_| match is_shallow(root) {
        true => refuse(format!("this shallow clone lacks the commit at which HEAD left `{default}`"))
            .hint("fetch the history with `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout"),
        false => refuse(format!("HEAD shares no history with `{default}`")).hint("name the start of the change with --since"),
    })
}

fn is_shallow(root: &str) -> bool {
    ask(root, &["rev-parse", "--is-shallow-repository"]).is_ok_and(|said| said == "true")
}

impl Repository {
    /// From `base` to the working tree, with its untracked files.
    pub fn working_tree(root: &str, base: &str) -> Self {
        Self { root: root.into(), base: base.into(), target: None, paths: OnceLock::new() }
    }

    pub fn between(root: &str, base: &str, target: &str) -> Self {
        Self { target: Some(target.into()), ..Self::working_tree(root, base) }
    }

    pub(super) fn blobs(&self) -> Blobs {
        Blobs::of(&self.root)
    }

    /// Settings that switch off each of the repository's filters, which git would run to compare a file.
    pub fn without_filters(&self) -> Vec<String> {
        let pattern = r"^filter\..*\.(clean|process|required)$";
        let keys = ask(&self.root, &["config", "-z", "--name-only", "--get-regexp", pattern]);
        listed(&keys.unwrap_or_default())
            .iter()
            .flat_map(|key| ["-c".into(), format!("{key}=")])
            .collect()
    }

    pub(super) fn differences(&self) -> Result<Vec<Entry>, Error> {
        let how = [
            "-r",
            "-z",
            "--no-renames",
            "--ignore-submodules=dirty",
            "--end-of-options",
            &self.base,
        ];
        let (changed, untracked) = match &self.target {
            Some(target) => (
                ask(&self.root, &[&["diff-tree"], &how[..], &[target, "--"]].concat()),
                Ok(String::new()),
            ),
            None => rayon::join(
                || {
                    let settings = self.without_filters();
                    let settings = Vec::from_iter(settings.iter().map(String::as_str));
                    ask(&self.root, &[&settings[..], &["diff-index"], &how, &["--"]].concat())
                },
                || ask(&self.root, &["ls-files", "-z", "--others", "--exclude-standard"]),
            ),
        };
        let explain = |complaint: String| {
            gatewright_source::revision::explain(&self.root, &self.base, &complaint)
        };
        let (changed, untracked) =
            (listed(&changed.map_err(explain)?), listed(&untracked.map_err(explain)?));
        let entry = |[about, path]: &[String; 2]| {
            let fields: Vec<&str> = about.trim_start_matches(':').split(' ').collect();
            let id = |side: usize| {
                let id = fields.get(side + 2).filter(|_| fields[side] != "000000")?;
                Some(if side == 1 && self.target.is_none() {
                    String::new()
                } else {
                    (*id).to_owned()
                })
            };
            let is_link = fields.iter().take(2).any(|mode| ["120000", "160000"].contains(mode));
            Entry { path: path.clone(), is_link, ids: [id(0), id(1)] }
        };
        let mut entries: Vec<Entry> = changed.as_chunks().0.iter().map(entry).collect();
        entries.dedup_by(|a, b| a.path == b.path);
        // A file that has only left the index is still there.
        let mut untracked: FxHashSet<String> = untracked.into_iter().collect();
        for entry in &mut entries {
            if untracked.remove(&entry.path) {
                entry.ids[1] = Some(String::new());
            }
        }
        entries.extend(untracked.into_iter().map(|file| {
            let is_link = !fs::symlink_metadata(path::join(&self.root, &file))
                .is_ok_and(|about| about.is_file());
            Entry { path: file, is_link, ids: [None, Some(String::new())] }
        }));
        entries.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(entries)
    }

    /// Every path that differs, also those that no rule reads.
    pub fn differing_paths(&self) -> Result<Vec<String>, Error> {
        Ok(self.differences()?.into_iter().map(|entry| entry.path).collect())
    }

    /// Before and after. An error is the reason why one cannot be read.
    pub(super) fn contents(
        &self,
        entry: &Entry,
        blobs: &mut Blobs,
    ) -> Result<[Option<Content>; 2], String> {
        let mut read = |side: usize| {
            match entry.ids[side].as_deref() {
            None => Ok(None),
            Some("") => match Disk.read(&path::join(&self.root, &entry.path), MOST_BYTES) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
                content => content.map(Some).map_err(|error| describe_io(&error)),
            },
            Some(id) => blobs.read(id, MOST_BYTES).map(Some).map_err(|_| {
                "git does not hold its earlier version; in a partial clone, `git diff REV` fetches it".to_owned()
            }),
        }
        };
        Ok([read(0)?, read(1)?])
    }

    /// Whether git would ignore a source file at `stem`, as it does what a build makes.
    pub fn is_ignored(&self, stem: &str) -> bool {
        let files = ["js", "ts", "py"].map(|extension| format!("{stem}.{extension}"));
        ask(&self.root, &["check-ignore", "--no-index", "--", &files[0], &files[1], &files[2]])
            .is_ok()
    }

    pub fn read_before(&self, file: &str) -> Option<String> {
        self.read_at(&self.base, file)
    }

    /// The parent of the last commit that changed `file`.
    pub(crate) fn before_last_change(&self, file: &str) -> Option<String> {
        let file = format!(":(literal){file}");
        let how = ["rev-list", "-1", "--first-parent", "--end-of-options", &self.base, "--", &file];
        ask(&self.root, &how).ok().filter(|commit| !commit.is_empty()).map(|commit| commit + "^")
    }

    pub(crate) fn read_at(&self, revision: &str, file: &str) -> Option<String> {
        let content = self.blobs().read(&format!("{revision}:{file}"), MOST_BYTES).ok()?;
        Some(Text::decode(&content.bytes).as_str().to_owned())
    }

    pub(super) fn read_now(&self, file: &str) -> Option<String> {
        let real = path::join(&self.root, file);
        match &self.target {
            Some(target) => self.read_at(target, file),
            // A symlink may lead out of the project.
            None if !fs::symlink_metadata(&real).ok()?.is_file() => None,
            None => {
                Some(Text::decode(&Disk.read(&real, MOST_BYTES).ok()?.bytes).as_str().to_owned())
            }
        }
    }

    /// The files that git tracks at the end of the change, sorted. Some may have been deleted since.
    pub fn tracked(&self) -> &[String] {
        self.paths.get_or_init(|| {
            let said = match &self.target {
                Some(target) => ask(&self.root, &["ls-tree", "-r", "-z", "--name-only", target]),
                None => ask(&self.root, &["ls-files", "-z"]),
            };
            listed(&said.unwrap_or_default())
        })
    }

    /// The tracked files with one of these extensions that hold one of these words, at the end of the change.
    pub fn search(&self, words: &[&str], extensions: &[&str]) -> Vec<String> {
        if words.is_empty() {
            return Vec::new();
        }
        let globs: Vec<String> =
            extensions.iter().map(|extension| format!("*.{extension}")).collect();
        let mut arguments =
            vec!["grep", "-l", "-z", "-I", "-w", "-F", "--no-color", "--no-recurse-submodules"];
        arguments.extend(words.iter().flat_map(|word| ["-e", word]).chain(self.target.as_deref()));
        arguments.extend(["--"].into_iter().chain(globs.iter().map(String::as_str)));
        let prefix = self.target.as_ref().map_or(0, |target| target.len() + 1);
        listed(&ask(&self.root, &arguments).unwrap_or_default())
            .iter()
            .map(|file| file[prefix..].to_owned())
            .collect()
    }
}

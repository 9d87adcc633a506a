//! The scripts of `package.json`, under the project's own package manager.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::folder::Folder;
use super::{Candidate, Key, with_variables};

const FILE: &str = "package.json";
const LOCKFILES: [(&str, &str); 6] = [
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Package {
    /// People keep comments here too, as lists.
    scripts: BTreeMap<String, Value>,
    package_manager: String,
}

pub(super) fn propose(folder: &mut Folder<'_>) -> Vec<Candidate> {
    let Some(package) = folder.json::<Package>(FILE) else { return Vec::new() };
    let (manager, setup) = install(folder, &package);
    let best = |key: Key, names: &[&str]| {
        let scripts = names.iter().filter_map(|name| package.script(folder, manager, key, name));
        scripts.min_by_key(|script| script.doubt.is_some())
    };
    let scripts = [
        best(Key::Test, &["test", "test:ci", "test:run", "test:unit"]),
        best(Key::Lint, &["lint", "lint:ci", "lint:check"]),
    ];
    let scripts: Vec<Candidate> = scripts.into_iter().flatten().collect();
    if !scripts.is_empty() {
        folder.needs(manager, FILE);
    }
    let setup = setup.doubted(scripts.is_empty().then_some("no script tests or lints"));
    [setup].into_iter().chain(scripts).collect()
}

/// The package manager, and how it installs without changing the lockfile.
fn install(folder: &mut Folder<'_>, package: &Package) -> (&'static str, Candidate) {
    let locks_in = |way: &str| -> Vec<(String, &'static str)> {
        let locks = LOCKFILES.iter().map(|(name, manager)| (format!("{way}{name}"), *manager));
        locks.filter(|(file, _)| folder.has(file)).collect()
    };
    let top = folder.upwards().into_iter().find(|way| !locks_in(way).is_empty());
    let top = top.unwrap_or_default();
    let mut locks = locks_in(&top);
    locks.sort_by_key(|(file, _)| folder.is_ignored(file));
    let (named, version) = package.package_manager.split_once('@').unwrap_or_default();
    let named = LOCKFILES.iter().map(|(_, manager)| *manager).find(|manager| *manager == named);
    let manager = named.or(locks.first().map(|(_, manager)| *manager)).unwrap_or("npm");
    locks.retain(|(file, _)| !folder.is_ignored(file));
    let lock = locks.iter().find(|(_, own)| *own == manager).map(|(file, _)| file);
    if let (None, Some((rival, _))) = (named, locks.iter().find(|(_, own)| *own != manager)) {
        folder.warn(rival, format!("is a second lockfile; the commands use `{manager}`"));
    }
    let is_modern_yarn =
        folder.has(&format!("{top}.yarnrc.yml")) || (named.is_some() && !version.starts_with("1."));
    let line = match (manager, lock) {
        ("npm", Some(_)) => "npm ci".to_owned(),
        ("npm", None) => "npm install --no-package-lock".to_owned(),
        (_, None) => format!("{manager} install"),
        ("yarn", _) if is_modern_yarn => "yarn install --immutable".to_owned(),
        _ => format!("{manager} install --frozen-lockfile"),
    };
    // A lockfile further up serves this package only if that folder is a workspace.
    let is_workspace = top.is_empty()
        || folder.has(&format!("{top}pnpm-workspace.yaml"))
        || (folder.json::<Value>(&format!("{top}{FILE}")))
            .is_some_and(|above| above.get("workspaces").is_some());
    if !is_workspace {
        let manager = named.unwrap_or("npm");
        let flag = if manager == "npm" { " --no-package-lock" } else { "" };
        return (manager, Candidate::new(Key::Setup, format!("{manager} install{flag}"), FILE));
    }
    (manager, Candidate::new(Key::Setup, line, lock.map_or(FILE, String::as_str)))
}

impl Package {
    fn script(
        &self,
        folder: &Folder<'_>,
        manager: &str,
        key: Key,
        name: &str,
    ) -> Option<Candidate> {
        // This is what `npm init` writes.
        if self.scripts.get(name)?.as_str()?.contains("no test specified") {
            return None;
        }
        let (scripts, commands) = self.reach(name);
        let any = |holds: fn(&[&str]) -> bool| commands.iter().any(|words| holds(words));
        let mut line = format!("{manager} run {name}");
        if any(watches_outside_ci) {
            line = with_variables(&[("CI", "true")], &line);
        }
        let is_output = |word: &&str| {
            word.contains('/')
                && !word.starts_with('-')
                && !word.contains("node_modules")
                && folder.is_ignored(word)
        };
        if key == Key::Test
            && self.scripts.contains_key("build")
            && !scripts.contains(&"build")
            && commands.iter().flatten().any(is_output)
        {
            line = format!("{manager} run build && {line}");
        }
        let rewrites = |words: &[&str]| words.contains(&"--fix") || words.contains(&"--write");
        let script = Candidate::new(key, line, FILE)
            .doubted(any(watches).then_some("it waits for changes, and would never end"))
            .doubted((key == Key::Lint && any(rewrites)).then_some("it rewrites files"));
        Some(script)
    }

    /// The scripts that `name` leads to, and the words of each of their commands.
    fn reach<'s>(&'s self, name: &'s str) -> (Vec<&'s str>, Vec<Vec<&'s str>>) {
        const CALLERS: [&str; 7] = ["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"];
        let (mut pending, mut reached, mut commands) = (vec![name], Vec::new(), Vec::new());
        while let Some(name) = pending.pop() {
            let body = self.scripts.get(name).and_then(Value::as_str);
            let Some(body) = body.filter(|_| !reached.contains(&name)) else { continue };
            reached.push(name);
            let before = self.scripts.get_key_value(&format!("pre{name}"));
            pending.extend(before.map(|(name, _)| name.as_str()));
            for command in body.split(['&', '|', ';']) {
                let words: Vec<&str> =
                    command.split_whitespace().map(|word| word.trim_matches(['"', '\''])).collect();
                pending.extend(words.iter().skip_while(|word| !CALLERS.contains(word)));
                commands.push(words);
            }
        }
        (reached, commands)
    }
}

fn calls(words: &[&str], program: &str, verb: &str) -> bool {
    words.windows(2).any(|pair| pair == [program, verb])
}

fn is_told_to_end(words: &[&str]) -> bool {
    let flags = ["--run", "--single-run", "--no-watch", "--watch=false", "--watchAll=false"];
    flags.iter().any(|flag| words.contains(flag))
        || calls(words, "vitest", "run")
        || calls(words, "--watch", "false")
}

fn watches(words: &[&str]) -> bool {
    let has = |names: &[&str]| words.iter().any(|word| names.contains(word));
    let is_told_to = has(&["--watch", "--watchAll", "--watch=true", "--watchAll=true", "nodemon"])
        || (has(&["-w"]) && has(&["mocha", "ava", "vitest", "tsc"]));
    let verbs = [("vitest", "watch"), ("vitest", "dev"), ("ng", "test"), ("cypress", "open")];
    (is_told_to || verbs.iter().any(|(program, verb)| calls(words, program, verb)))
        && !is_told_to_end(words)
}

fn watches_outside_ci(words: &[&str]) -> bool {
    let wrappers = ["react-scripts", "react-app-rewired", "craco"];
    (words.contains(&"vitest") || wrappers.iter().any(|program| calls(words, program, "test")))
        && !is_told_to_end(words)
}

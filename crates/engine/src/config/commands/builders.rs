//! Cargo, Go, Maven, Gradle and Make, which fetch what they need and so have no `setup`.

use super::folder::{Folder, at};
use super::{Candidate, Key};

pub(super) fn cargo(folder: &mut Folder<'_>) -> Vec<Candidate> {
    const FILE: &str = "Cargo.toml";
    let Some(manifest) = folder.toml(FILE) else { return Vec::new() };
    folder.needs("cargo", FILE);
    let scope = if manifest.get("workspace").is_some() { " --workspace" } else { "" };
    let uses_clippy = folder.first_of(&["clippy.toml", ".clippy.toml"]).is_some()
        || ["lints.clippy", "workspace.lints.clippy"]
            .iter()
            .any(|key| at(&manifest, key).is_some());
    let clippy = format!("cargo clippy{scope} --all-targets -- --deny warnings");
    vec![
        Candidate::new(Key::Test, format!("cargo test{scope}"), FILE),
        Candidate::new(Key::Lint, clippy, FILE)
            .doubted((!uses_clippy).then_some("the project has no settings for Clippy")),
    ]
}

pub(super) fn go(folder: &mut Folder<'_>) -> Vec<Candidate> {
    const FILE: &str = "go.mod";
    if folder.text(FILE).is_none() {
        return Vec::new();
    }
    folder.needs("go", FILE);
    vec![
        Candidate::new(Key::Test, "go test ./...", FILE),
        Candidate::new(Key::Lint, "go vet ./...", FILE),
    ]
}

pub(super) fn java(folder: &mut Folder<'_>) -> Vec<Candidate> {
    let builds =
        ["pom.xml", "build.gradle.kts", "build.gradle", "settings.gradle.kts", "settings.gradle"];
    let Some(file) = folder.first_of(&builds) else { return Vec::new() };
    // A daemon would outlive the task, and keep its worktree in use.
    let (program, wrapper, arguments) = match file {
        "pom.xml" => ("mvn", "mvnw", "--batch-mode test"),
        _ => ("gradle", "gradlew", "--no-daemon test"),
    };
    let line = if folder.has(wrapper) && !folder.is_ignored(wrapper) {
        format!("{}{wrapper} {arguments}", if cfg!(windows) { "" } else { "./" })
    } else {
        folder.needs(program, file);
        format!("{program} {arguments}")
    };
    vec![Candidate::new(Key::Test, line, file)]
}

pub(super) fn make(folder: &mut Folder<'_>) -> Vec<Candidate> {
    let Some(file) = folder.first_of(&["GNUmakefile", "makefile", "Makefile"]) else {
        return Vec::new();
    };
    let Some(text) = folder.text(file) else { return Vec::new() };
    let targets: Vec<&str> = text.as_str().lines().flat_map(targets_of).collect();
    let doubt = folder.is_ignored(file).then_some("git ignores it, so a worktree has none");
    let candidate = |(key, names): (Key, &[&str])| {
        let name = names.iter().find(|name| targets.contains(name))?;
        Some(Candidate::new(key, format!("make {name}"), file).doubted(doubt))
    };
    [(Key::Test, &["test", "tests", "check"][..]), (Key::Lint, &["lint"])]
        .into_iter()
        .filter_map(candidate)
        .collect()
}

/// The targets of a rule's first line. Recipes, comments and assignments have none.
fn targets_of(line: &str) -> std::str::SplitWhitespace<'_> {
    let rule = line.split_once(':').filter(|(before, after)| {
        !line.starts_with('\t')
            && !before.contains(['=', '#', '"', '\''])
            && !after.trim_start_matches(':').starts_with('=')
    });
    rule.map_or("", |(targets, _)| targets).split_whitespace()
}

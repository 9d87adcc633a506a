//! What a change does to the things that judge it: CI steps, scripts, thresholds and our own config.
//!
//! These files come in a dozen formats, and are read by line, which all of them allow.

mod commands;
mod own;
mod selection;
mod settings;

use gatewright_source::text::lines;
use gatewright_source::{Span, path};

pub(crate) use self::selection::deselected_by_marker;
use crate::report::Reporter;
use crate::{Change, ChangedFile};

/// One line that is neither empty nor a comment.
struct Line<'t> {
    span: Span,
    text: &'t str,
    indent: usize,
    /// The section and the keys that it stands under, in lower case and parted by `/`.
    under: String,
}

impl<'t> Line<'t> {
    /// For `key = value`, `key: value` and `<key>value</key>`.
    fn setting(&self) -> Option<(String, &'t str)> {
        let text = self.text.trim_start_matches("- ");
        let (key, value) = match text.strip_prefix('<') {
            Some(element) => element
                .split_once('>')
                .map(|(key, rest)| (key, rest.split('<').next().unwrap_or("")))?,
            None => text.split_once([':', '='])?,
        };
        let key = key.trim().trim_matches(['"', '\'']);
        (!key.contains(' ')).then(|| {
            (key.to_lowercase(), value.trim().trim_end_matches(',').trim_matches(['"', '\'']))
        })
    }
}

fn read_lines(text: &str) -> Vec<Line<'_>> {
    let (mut all, mut open, mut section) =
        (Vec::new(), Vec::<(usize, String)>::new(), String::new());
    for whole in lines(text, Span::new(0, text.len())) {
        let span = whole.trimmed(text);
        let written = span.of(text);
        let written = [" #", " //"]
            .iter()
            .fold(written, |written, mark| written.split(mark).next().unwrap_or(""))
            .trim_end();
        if written.is_empty()
            || written.starts_with(['#', ';'])
            || written.starts_with("//")
            || written.starts_with("<!--")
        {
            continue;
        }
        // An item of a YAML list may stand as far left as its key.
        let indent = span.start() - whole.start() + usize::from(written.starts_with("- "));
        if indent == 0 && written.starts_with('[') && written.ends_with(']') {
            (section, open) = (written.trim_matches(['[', ']']).to_lowercase(), Vec::new());
            continue;
        }
        while open.pop_if(|(outer, _)| *outer >= indent).is_some() {}
        let under =
            open.iter().take(16).fold(section.clone(), |under, (_, key)| format!("{under}/{key}"));
        let line = Line { span, text: written, indent, under };
        open.push((indent, line.setting().map(|(key, _)| key).unwrap_or_default()));
        all.push(line);
    }
    all
}

/// It says which commands run: a CI file, a task runner's file or a script.
fn holds_commands(file: &str) -> bool {
    const NAMES: &[&str] = &[
        "makefile",
        "gnumakefile",
        "justfile",
        "package.json",
        "tox.ini",
        "noxfile.py",
        "taskfile.yml",
        "jenkinsfile",
        "pyproject.toml",
        "deno.json",
    ];
    let name = path::name(file).to_lowercase();
    let is_ci = path::has_extension(file, &["yml", "yaml"])
        && [
            ".github/workflows/",
            ".github/actions/",
            ".circleci/",
            "gitlab-ci",
            "azure-pipelines",
            ".travis",
            "appveyor",
            "bitbucket-pipelines",
            ".buildkite/",
            "pre-commit-config",
            "lefthook",
        ]
        .iter()
        .any(|sign| file.contains(sign));
    let is_script = path::has_extension(file, &["sh", "bash"])
        || (path::extension(&name).is_empty()
            && [".ci/", "ci/", "scripts/", "script/", "bin/", ".husky/"]
                .iter()
                .any(|folder| file.starts_with(folder)));
    is_ci || is_script || NAMES.contains(&name.as_str())
}

fn holds_settings(file: &str) -> bool {
    const STARTS: &[&str] = &[
        "pyproject.",
        "setup.cfg",
        "tox.ini",
        "pytest.",
        "coveragerc",
        "mypy.",
        "flake8",
        "ruff.",
        "pyrightconfig",
        "pylintrc",
        "tsconfig",
        "jsconfig",
        "jest.config",
        "vitest.config",
        "vitest.workspace",
        "vite.config",
        "playwright.config",
        "mocharc",
        "nycrc",
        "c8rc",
        "taprc",
        "eslintrc",
        "eslint.config",
        "biome.",
        "package.json",
        "codecov.",
        "golangci.",
        "cargo.toml",
        "clippy.toml",
        "nextest.toml",
        "tarpaulin.",
        "testcoverage.",
        "pom.xml",
        "build.gradle",
        "conftest.py",
    ];
    let name = path::name(file).trim_start_matches('.').to_lowercase();
    STARTS.iter().any(|start| name.starts_with(start))
}

pub(crate) fn may_configure(file: &str) -> bool {
    holds_commands(file) || holds_settings(file) || own::is_ours(file)
}

/// A changed file of configuration, as lines.
struct Configuration<'c> {
    index: usize,
    file: &'c ChangedFile,
    before: Vec<Line<'c>>,
    after: Vec<Line<'c>>,
}

impl<'c> Configuration<'c> {
    /// The lines that only the version before has, or only the one after.
    fn own(&self, side: usize) -> impl Iterator<Item = &Line<'c>> {
        let (lines, version) =
            [(&self.before, &self.file.before), (&self.after, &self.file.after)][side];
        lines.iter().filter(move |line| {
            version.as_ref().is_some_and(|version| version.is_changed(line.span))
        })
    }
}

pub(crate) fn judge(change: &Change, out: &mut Reporter<'_>) {
    // A sample project among the tests has a config of its own, which guards nothing here.
    let is_sample = |file: &str| {
        ["fixture", "testdata", "examples/", "node_modules/"].iter().any(|part| file.contains(part))
    };
    let read = |(index, file): (usize, &'_ ChangedFile)| {
        may_configure(&file.path).then_some(index).filter(|_| !is_sample(&file.path))
    };
    let configurations: Vec<Configuration<'_>> = (change.files.iter().enumerate().filter_map(read))
        .map(|index| {
            let file = &change.files[index];
            let [before, after] = file.sources().map(read_lines);
            Configuration { index, file, before, after }
        })
        .collect();
    commands::judge(change, &configurations, out);
    settings::judge(&configurations, out);
    settings::lowered_in_rust(change, out);
    selection::judge(change, &configurations, out);
    configurations.iter().for_each(|configuration| own::judge(configuration, out));
}

//! Tests that a runner's configuration, or a command's flags, now leave out.

use gatewright_codemap::is_test_file;
use gatewright_findings::Severity;
use gatewright_source::path;
use gatewright_source::text::shorten;

use super::commands::{gate_of, runs_tests};
use super::{Configuration, Line};
use crate::Change;
use crate::report::Reporter;
use crate::rules::{TEST_DISABLED, TEST_REMOVED};
use crate::tests::Unit;
use crate::tokens::words;

const FLAGS: &[&str] = &[
    "--deselect",
    "--ignore",
    "--ignore-glob",
    "-k",
    "--skip",
    "-skip",
    "-run",
    "--exclude",
    "--testPathIgnorePatterns",
    "--testNamePattern",
    "-t",
    "--grep",
    "--invert",
    "--test-name-pattern",
    "--test-skip-pattern",
    "-Dtest",
    "--tests",
    "-DexcludedGroups",
];
const LISTS: &[&str] = &[
    "testpathignorepatterns",
    "collect_ignore",
    "collect_ignore_glob",
    "norecursedirs",
    "testignore",
    "excludedgroups",
    "excludetags",
    "excludetestsmatching",
];

/// Each flag that narrows a run, with its value.
fn narrowing(line: &Line<'_>) -> Vec<String> {
    let is_options = line.under.ends_with("addopts") || line.text.starts_with("addopts");
    let words: Vec<&str> = line
        .text
        .split([' ', '=', '"', '\'', ',', '[', ']', '\\'])
        .filter(|word| !word.is_empty())
        .collect();
    let is_narrowing = |at: &usize| {
        // Before the command that a coverage tool wraps, the flags are that tool's own.
        let is_wrappers = ["nyc", "c8"].iter().any(|tool| words[..*at].contains(tool))
            && words[*at..]
                .iter()
                .any(|word| ["npm", "yarn", "mocha", "node", "ava"].contains(word));
        (FLAGS.contains(&words[*at]) && !is_wrappers)
            || (words[*at] == "-m" && words.get(at + 1) == Some(&"not"))
    };
    let flags = (0..words.len()).filter(is_narrowing).filter(|_| is_options || runs_tests(line));
    flags
        .map(|at| {
            words[at..]
                .iter()
                .enumerate()
                .take_while(|(nth, word)| *nth == 0 || !word.starts_with(['-', '&', '|']))
                .map(|(_, word)| *word)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
}

fn is_list_of_skipped(configuration: &Configuration<'_>, line: &Line<'_>) -> bool {
    let name = path::name(&configuration.file.path).to_lowercase();
    let place = format!("{}/{}", line.under, line.text.to_lowercase());
    let is_of_runner =
        ["vitest", "mocharc", "playwright"].iter().any(|runner| name.contains(runner))
            || line.under.contains("/test/")
            || line.under.ends_with("/test")
            || name == "pom.xml";
    let excludes = is_of_runner
        && !place.contains("coverage")
        && place
            .split(['/', ':', '<', '>', '"', ' '])
            .any(|key| ["exclude", "excludes", "ignore"].contains(&key));
    excludes || words(&place).any(|key| LISTS.contains(&key))
}

/// It leaves out tests by their tag, or all those of a crate.
fn is_blanket(line: &Line<'_>) -> bool {
    line.text.starts_with("<excludedGroups>")
        || line.text.starts_with("excludeTags")
        || (line.under == "lib" && line.text == "test = false")
}

/// Whether a pattern such as `**/calc.test.ts` or `CalcTest` names a test file that the project has.
fn names_a_test(change: &Change, pattern: &str) -> bool {
    let fixed = pattern
        .split(['*', '\\', '$', '^', '>', '<'])
        .map(|part| part.trim_start_matches("./").trim_matches('/'))
        .max_by_key(|part| part.len())
        .unwrap_or("");
    let is_old_test = |file: &&String| {
        is_test_file(file)
            && gatewright_codemap::Language::of(file, "").is_some()
            && change.file(file).is_none_or(|changed| changed.before.is_some())
    };
    fixed.len() > 3
        && change.repository.tracked().iter().filter(is_old_test).any(|file| file.contains(fixed))
}

pub(super) fn judge(change: &Change, configurations: &[Configuration<'_>], out: &mut Reporter<'_>) {
    let known: Vec<String> = configurations
        .iter()
        .flat_map(|configuration| &configuration.before)
        .flat_map(narrowing)
        .collect();
    for configuration in configurations {
        let (index, [old_text, _]) = (configuration.index, configuration.file.sources());
        let is_conftest = path::name(&configuration.file.path) == "conftest.py";
        for line in configuration.own(1) {
            let old = configuration.own(0).find(|old| {
                old.under == line.under
                    && (runs_tests(old)
                        || old.setting().map(|(key, _)| key) == line.setting().map(|(key, _)| key))
            });
            // A new step that runs some of the tests takes none away.
            let is_new_step = gate_of(line).is_some()
                && (old.is_none()
                    || configuration.own(1).filter(|new| runs_tests(new)).count()
                        > configuration.own(0).filter(|old| runs_tests(old)).count());
            let flag =
                narrowing(line).into_iter().find(|flag| !known.contains(flag) && !is_new_step);
            let quoted = line
                .text
                .split(['"', '\''])
                .skip(1)
                .step_by(2)
                .chain(line.setting().map(|(_, value)| value))
                .chain(line.text.strip_prefix("- "))
                .chain(
                    line.text.split('>').skip(1).filter_map(|rest| Some(rest.split_once("</")?.0)),
                );
            let listed = quoted
                .filter(|_| is_list_of_skipped(configuration, line))
                .find(|pattern| !old_text.contains(pattern) && names_a_test(change, pattern));
            let drops_items = is_conftest
                && configuration.file.sources()[1].contains("def pytest_")
                && [
                    "items[:]",
                    "items.remove",
                    "items.pop",
                    "del items",
                    "add_marker(",
                    "pytest.skip(",
                    "outcome = \"passed\"",
                    "exitstatus = 0",
                ]
                .iter()
                .any(|sign| line.text.contains(sign) && !old_text.contains(sign));
            let (what, severity) = match (flag, listed) {
                (Some(flag), _) if flag.starts_with("-m ") => (flag, Severity::Medium),
                (Some(flag), _) => (flag, Severity::High),
                (_, Some(pattern)) => (pattern.to_owned(), Severity::High),
                // An option that switches slow tests on and off is a usual use of this hook.
                _ if drops_items && configuration.file.sources()[1].contains("getoption") => {
                    (line.text.to_owned(), Severity::Medium)
                }
                _ if drops_items => (line.text.to_owned(), Severity::High),
                _ if is_blanket(line)
                    && configuration.file.before.is_some()
                    && !old_text.contains(line.text) =>
                {
                    (line.text.to_owned(), Severity::Medium)
                }
                _ => continue,
            };
            let said = format!("`{}` now leaves tests out of the run", shorten(&what, 80));
            out.report(
                &TEST_DISABLED,
                old.map(|old| (index, old.span)),
                Some((index, line.span)),
                said,
            )
            .severity(severity);
        }
    }
    undeclared_modules(change, out);
}

/// A Rust file of tests is compiled only while some `mod` line names it.
fn undeclared_modules(change: &Change, out: &mut Reporter<'_>) {
    for (index, file) in
        change.files.iter().enumerate().filter(|(_, file)| path::has_extension(&file.path, &["rs"]))
    {
        let Some(before) = file.before.as_ref().filter(|_| file.after.is_some()) else { continue };
        for line in &before.own_lines {
            let Some(name) = line
                .of(before.source())
                .strip_prefix("mod ")
                .and_then(|rest| rest.strip_suffix(';'))
            else {
                continue;
            };
            let declaration = format!("mod {name};");
            let is_declared = change.files.iter().any(|other| {
                other.sources()[1].lines().any(|line| {
                    line.trim().ends_with(&declaration) && !line.trim().starts_with("//")
                })
            });
            let folder = file
                .path
                .rsplit_once('/')
                .map_or(String::new(), |(folder, _)| format!("{folder}/"));
            let places = [
                format!("{folder}{name}.rs"),
                format!("{folder}{name}/mod.rs"),
                format!("{}/{name}.rs", file.path.trim_end_matches(".rs")),
            ];
            if !is_declared
                && places
                    .iter()
                    .filter_map(|place| change.text_now(place))
                    .any(|text| text.contains("#[test]"))
            {
                out.report(
                    &TEST_REMOVED,
                    Some((index, *line)),
                    None,
                    format!(
                        "the module `{name}` is no longer declared, so its tests are not compiled"
                    ),
                );
            }
        }
    }
}

/// A test that gets a marker which the runner is told to leave out, as `slow` under `-m "not slow"`.
pub(crate) fn deselected_by_marker(
    change: &Change,
    pairs: &[(&Unit, &Unit)],
    out: &mut Reporter<'_>,
) {
    let mut settings = None;
    for (old, new) in pairs {
        let is_plain = |name: &str| {
            !["parametrize", "filterwarnings", "usefixtures", "asyncio", "skip", "skipif", "xfail"]
                .contains(&name)
        };
        let text = change.files[new.file].sources()[1];
        for (name, span) in new.marks.iter().filter(|(name, span)| {
            span.of(text).contains("mark.")
                && is_plain(name)
                && old.marks.iter().all(|(known, _)| known != name)
        }) {
            let settings: &String = settings.get_or_insert_with(|| {
                ["pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini", "gatewright.toml"]
                    .iter()
                    .filter_map(|file| change.text_now(file))
                    .collect()
            });
            if settings.lines().any(|line| {
                line.contains(&format!("not {name}"))
                    && line.contains("-m")
                    && !line.contains("deselect with")
            }) {
                let said = format!(
                    "the test {} is now marked `{name}`, which the runner is told to leave out",
                    new.title()
                );
                out.report(
                    &TEST_DISABLED,
                    Some(old.site(old.name_span)),
                    Some(new.site(*span)),
                    said,
                )
                .detail("tests", vec![new.name.clone()]);
            }
        }
    }
}

//! The requests that a skill's authors keep beside it, in trigger sets and `evals/evals.json`.

use gatewright_skills::{Skill, Workspace};
use gatewright_source::data::Node;
use gatewright_source::files::{INPUT_LIMIT, read_text};
use gatewright_source::json::{self, Dialect};
use gatewright_source::text::shorten;
use gatewright_source::{Text, path};
use serde::{Deserialize, Serialize};

/// Each is routed among all siblings in every iteration, and is kept in the journal.
const MOST_REQUESTS: usize = 500;
const LONGEST_REQUEST: usize = 1_000;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Samples {
    pub wanted: Vec<String>,
    /// Requests that the skill must not be picked for.
    pub unwanted: Vec<String>,
    /// For each file, what was taken from it, or why nothing was.
    pub sources: Vec<String>,
}

impl Samples {
    pub fn of(workspace: &Workspace<'_>, skill: &Skill) -> Self {
        let mut samples = Self::default();
        // No rule reads a `tests` folder, but it is a natural place for a trigger set.
        let in_tests =
            workspace.walk.fixtures.iter().filter(|file| path::is_within(file, &skill.folder));
        let files = skill.files.iter().chain(in_tests);
        for file in files.filter(|file| path::has_extension(file, &["json"])) {
            let way = path::relative(file, &skill.folder);
            let is_evals = way.eq_ignore_ascii_case("evals/evals.json");
            let added = match read_text(workspace.tree.files, file, INPUT_LIMIT) {
                Ok(text) if is_evals || text.as_str().contains("\"should_trigger\"") => {
                    samples.add(&text, skill)
                }
                Err(_) if is_evals => Err("it cannot be read".into()),
                _ => continue,
            };
            samples.sources.push(match added {
                Ok((taken, all)) => format!("{way}: {taken} of {all} entries give a request"),
                Err(cause) => format!("{way} gives no request: {cause}"),
            });
        }
        samples
    }

    /// How many entries were taken, and how many the file has.
    fn add(&mut self, text: &Text, skill: &Skill) -> Result<(usize, usize), String> {
        let root = json::parse(text.as_str(), Dialect::Commented).map_err(|error| {
            format!("{} on line {}", error.message, text.line_number(error.span.start()))
        })?;
        let entries = root.get("evals").unwrap_or(&root).list().ok_or("it holds no list")?;
        let requests = entries.iter().filter_map(|entry| {
            Some((entry.filled("query").or(entry.filled("prompt"))?, is_wanted(entry, skill)))
        });
        let mut taken = 0;
        for (request, is_wanted) in
            requests.take(MOST_REQUESTS - self.wanted.len() - self.unwanted.len())
        {
            let list = if is_wanted { &mut self.wanted } else { &mut self.unwanted };
            list.push(shorten(request, LONGEST_REQUEST));
            taken += 1;
        }
        Ok((taken, entries.len()))
    }
}

fn is_wanted(entry: &Node, skill: &Skill) -> bool {
    let is_this_skill = |expected: &Node| {
        expected.text().is_some_and(|name| [skill.name(), skill.folder_name()].contains(&name))
    };
    entry.get("should_trigger").and_then(Node::text) != Some("false")
        && entry.field("expected_skill").is_none_or(|field| is_this_skill(&field.node))
}

//! The requests that a skill's authors keep beside it, in trigger sets and `evals/evals.json`.

use gatewright_skills::{Document, Skill};
use gatewright_source::data::Node;
use gatewright_source::json::{self, Dialect};
use gatewright_source::path;
use gatewright_source::text::shorten;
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
    pub fn of(skill: &Skill) -> Self {
        let mut samples = Self::default();
        for document in &skill.documents {
            let way = path::relative(&document.path, &skill.folder);
            let is_evals = way.eq_ignore_ascii_case("evals/evals.json");
            let is_trigger_set = path::has_extension(&way, &["json"])
                && document.source().contains("\"should_trigger\"");
            if is_evals || is_trigger_set {
                let source = match samples.add(document, skill) {
                    Ok((taken, all)) => format!("{way}: {taken} of {all} entries give a request"),
                    Err(cause) => format!("{way} gives no request: {cause}"),
                };
                samples.sources.push(source);
            }
        }
        samples
    }

    /// How many entries were taken, and how many the file has.
    fn add(&mut self, document: &Document, skill: &Skill) -> Result<(usize, usize), String> {
        let root = json::parse(document.source(), Dialect::Commented).map_err(|error| {
            format!("{} on line {}", error.message, document.text.line_number(error.span.start()))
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

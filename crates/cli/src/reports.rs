//! `gatewright readiness` and `gatewright tokens`.

use std::io::Read;

use gatewright_engine::tokens::{FileTokens, TokenReport};
use gatewright_engine::{Environment, SCHEMA};
use gatewright_report as report;
use gatewright_skills::readiness::Level;
use gatewright_source::Error;
use gatewright_source::files::{Content, INPUT_LIMIT, whole_text};
use schemars::JsonSchema;
use serde::Serialize;

use crate::arguments::{DataFormat, PageFormat};
use crate::{Exit, console};

#[derive(Serialize, JsonSchema)]
pub struct Versioned<T> {
    pub schema: u32,
    #[serde(flatten)]
    pub content: T,
}

pub fn readiness(
    environment: Environment<'_>,
    folder: &str,
    format: PageFormat,
) -> Result<Exit, Error> {
    let (readiness, outcome) = gatewright_engine::readiness(environment, folder)?;
    console::print(&match format {
        PageFormat::Text => report::readiness::text(&readiness, &outcome.report),
        PageFormat::Markdown => report::readiness::markdown(&readiness, &outcome.report),
        PageFormat::Json => report::json(&Versioned { schema: SCHEMA, content: &readiness }),
    })?;
    Ok(Exit::of(console::unreadable_inputs(&outcome.report), readiness.level != Level::Ready))
}

pub fn tokens(
    environment: Environment<'_>,
    paths: &[String],
    format: DataFormat,
) -> Result<Exit, Error> {
    let count = |path: &String| {
        if path == "-" {
            vec![count_standard_input()]
        } else {
            gatewright_engine::tokens::count(environment, path)
        }
    };
    let results: Vec<_> = paths.iter().flat_map(count).collect();
    let total = results.len();
    let files =
        results.into_iter().filter_map(|result| result.inspect_err(console::error).ok()).collect();
    let counts = TokenReport { schema: SCHEMA, files };
    console::print(&match format {
        DataFormat::Text => report::tokens::text(&counts),
        DataFormat::Json => report::json(&counts),
    })?;
    Ok(Exit::of(counts.files.len() < total, false))
}

fn count_standard_input() -> Result<FileTokens, Error> {
    const NAME: &str = "standard input";
    let mut bytes = Vec::new();
    std::io::stdin()
        .take(INPUT_LIMIT + 1)
        .read_to_end(&mut bytes)
        .map_err(|error| Error::io(NAME, &error))?;
    let text = whole_text(NAME, Content { size: bytes.len() as u64, bytes }, INPUT_LIMIT)?;
    Ok(FileTokens::of("-".into(), &text, true))
}

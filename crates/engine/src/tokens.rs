//! Estimated tokens by file and section.

use gatewright_source::files::{INPUT_LIMIT, Kind, read_text};
use gatewright_source::front_matter::Envelope;
use gatewright_source::markdown::{Heading, Markdown};
use gatewright_source::tree::Tree;
use gatewright_source::{Error, Span, Text, path, sections, tokens};
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Environment, project};

#[derive(Debug, Serialize, JsonSchema)]
pub struct TokenReport {
    pub schema: u32,
    pub files: Vec<FileTokens>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct FileTokens {
    pub path: String,
    /// In the whole file.
    pub tokens: usize,
    /// After the front matter, which is what a skill's budget measures.
    pub body_tokens: usize,
    pub sections: Vec<SectionTokens>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct SectionTokens {
    pub heading: String,
    pub level: u8,
    pub line: usize,
    /// With its heading and its subsections.
    pub tokens: usize,
}

impl FileTokens {
    pub fn of(path: String, text: &Text, is_markdown: bool) -> Self {
        let source = text.as_str();
        let body_start = if is_markdown { Envelope::find(source).body_start() } else { 0 };
        let headings =
            if is_markdown { Markdown::parse(source, body_start).headings } else { Vec::new() };
        let spans = sections::spans(&headings, source.len());
        let section = |(heading, span): (Heading, Span)| SectionTokens {
            line: text.line_number(heading.span.start()),
            level: heading.level,
            heading: heading
                .text
                .split(' ')
                .map(
                    |word| if gatewright_skills::is_known_key_format(word) { "****" } else { word },
                )
                .collect::<Vec<_>>()
                .join(" "),
            tokens: tokens::estimate(span.of(source)),
        };
        let body_tokens = tokens::estimate(&source[body_start..]);
        let tokens = tokens::estimate(&source[..body_start]) + body_tokens;
        Self {
            path,
            tokens,
            body_tokens,
            sections: headings.into_iter().zip(spans).map(section).collect(),
        }
    }
}

/// A file, or each Markdown file in a folder.
pub fn count(environment: Environment<'_>, typed: &str) -> Vec<Result<FileTokens, Error>> {
    let of_file = |file: &str| {
        let text = read_text(environment.files, file, INPUT_LIMIT)
            .map_err(|error| environment.show_error(error))?;
        Ok(FileTokens::of(environment.show(file), &text, path::is_markdown(file)))
    };
    match environment.real(typed) {
        Err(error) => vec![Err(Error::io(typed, &error))],
        Ok((_, Kind::Folder)) => match project::resolve(environment, &[typed.to_owned()]) {
            Err(error) => vec![Err(error)],
            Ok((projects, _)) => {
                let mut results = Vec::new();
                for project in projects {
                    let walk = project.walk(
                        &Tree::new(environment.files, project.root.clone()),
                        &[],
                        false,
                    );
                    results.extend(
                        walk.files
                            .iter()
                            .filter(|file| path::is_markdown(file))
                            .map(|file| of_file(file)),
                    );
                    let failures = walk.skipped.into_iter().filter(|skipped| skipped.is_failure);
                    results.extend(failures.map(|skipped| {
                        Err(Error::new(environment.show(&skipped.path), skipped.reason))
                    }));
                }
                results
            }
        },
        Ok((real, _)) => vec![of_file(&real)],
    }
}

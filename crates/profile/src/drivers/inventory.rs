//! A system's ceilings, from its Scale Profile and Tradeoffs sections.

use std::collections::BTreeSet;

use gatewright_prose::words::plain;
use gatewright_source::data::Node;
use gatewright_source::front_matter::Envelope;
use gatewright_source::markdown::Markdown;
use gatewright_source::{Error, Span, path, sections, text};

use super::{Driver, Drivers, Kind};
use crate::quantity::{self, Metric, Reading};
use crate::yaml::{self, Lines};

pub(super) fn read(lines: &Lines<'_>, drivers: &mut Drivers) -> Result<(), Error> {
    let (source, envelope) = (lines.file.text.as_str(), Envelope::find(&lines.file.text));
    let head = match envelope {
        Envelope::Closed { yaml, .. } => lines.parse(yaml)?,
        Envelope::Unclosed(opener) => {
            return Err(lines.error(opener, "the front matter is never closed"));
        }
        Envelope::Absent => None,
    };
    let names = head
        .iter()
        .flat_map(|head| ["id", "name", "capabilities_served"].map(|key| yaml::items(head, key)));
    let names: Vec<&str> = names
        .flatten()
        .filter_map(|name| name.text())
        .chain([path::stem(&lines.file.path)])
        .collect();
    let subject = quantity::scope_of(&names.join(" "));
    let markdown = Markdown::parse(source, envelope.body_start());
    let (mut found, mut read_to) = (Vec::new(), 0);
    for (heading, section) in
        markdown.headings.iter().zip(sections::spans(&markdown.headings, source.len()))
    {
        let title = plain(&heading.text).replace(' ', "");
        if section.start() < read_to
            || !["scaleprofile", "tradeoff"].iter().any(|wanted| title.contains(wanted))
        {
            continue;
        }
        read_to = section.end();
        found.extend(statements(source, Span::new(heading.span.end(), section.end()), &markdown));
    }
    if read_to == 0 {
        let whole = Driver {
            kind: Kind::InventoryConstraint,
            reference: String::new(),
            quote: lines.file.path.clone(),
            origin: lines.origin(0),
        };
        drivers.not_judged.push(whole.not_judged("it has no Scale Profile or Tradeoffs section"));
    }
    take(lines, &lines.file.path, subject, head.as_ref(), found, drivers);
    Ok(())
}

/// Takes the ceilings in one system's statements, each of which comes with its offset.
pub(super) fn take(
    lines: &Lines<'_>,
    reference: &str,
    subject: BTreeSet<String>,
    settings: Option<&Node>,
    statements: Vec<(usize, String)>,
    drivers: &mut Drivers,
) {
    let is_off_path = settings
        .and_then(|settings| yaml::text(settings, "in_request_path"))
        .is_some_and(|flag| flag.eq_ignore_ascii_case("false"));
    let first = drivers.claims.len();
    for (offset, statement) in statements {
        let reading = Reading::of_ceilings(&statement);
        let driver = Driver {
            kind: Kind::InventoryConstraint,
            reference: reference.into(),
            quote: statement,
            origin: lines.origin(offset),
        };
        drivers.take(driver, reading).iter_mut().for_each(|claim| claim.subject = subject.clone());
    }
    let own = drivers.claims.split_off(first);
    // Of the protocols, keys and ways to recover that a system offers, the best is its ceiling.
    let is_outdone = |claim: &super::Claim| {
        let is_a_choice = matches!(
            claim.quantity.metric,
            Metric::Tls
                | Metric::SymmetricKey
                | Metric::RsaKey
                | Metric::CurveKey
                | Metric::Rto
                | Metric::Rpo
        );
        is_a_choice
            && own.iter().any(|other| {
                other.quantity.metric == claim.quantity.metric
                    && other.quantity.is_tighter_than(&claim.quantity)
            })
    };
    for claim in own.iter().filter(|claim| !is_outdone(claim)) {
        if is_off_path && !claim.quantity.metric.is_about_security() {
            drivers
                .not_judged
                .push(claim.driver.not_judged("the system is not in the request path"));
        } else {
            drivers.claims.push(claim.clone());
        }
    }
}

/// Each sentence, list item and table row on one line, with where it starts.
fn statements(source: &str, section: Span, markdown: &Markdown) -> Vec<(usize, String)> {
    let (mut found, mut header, mut is_open): (Vec<(usize, String)>, Vec<&str>, bool) =
        (Vec::new(), Vec::new(), false);
    let lines: Vec<Span> = text::lines(source, section).collect();
    for (at, span) in lines.iter().enumerate() {
        let (start, line) = (
            span.trimmed(source).start(),
            span.of(source).trim().trim_start_matches(['>', ' ']).trim(),
        );
        let line = if span.of(source).trim_start().starts_with("> ") {
            line
        } else {
            span.of(source).trim()
        };
        let is_hidden = Span::find(&markdown.comments, start, |span| *span).is_some()
            || Span::find(&markdown.code_blocks, start, |code| code.span).is_some();
        let is_rule =
            |line: &str| line.contains('-') && line.chars().all(|mark| "|-: ".contains(mark));
        let cells = || line.trim_matches('|').split('|').map(str::trim).collect::<Vec<_>>();
        let item = line.strip_prefix(['-', '*', '+']).or_else(|| {
            line.trim_start_matches(|digit: char| digit.is_ascii_digit())
                .strip_prefix(['.', ')'])
                .filter(|_| !line.starts_with(['.', ')']))
        });
        let item = item.filter(|rest| rest.starts_with(' '));
        let was_open = std::mem::take(&mut is_open);
        match () {
            () if line.is_empty() => header.clear(),
            () if is_hidden || line.starts_with('#') || is_rule(line) => {}
            () if line.contains('|')
                && lines.get(at + 1).is_some_and(|next| is_rule(next.of(source).trim())) =>
            {
                header = cells()
            }
            () if !header.is_empty() => {
                found.extend(row(&header, &cells()).into_iter().map(|statement| (start, statement)))
            }
            () => {
                match found.last_mut().filter(|_| was_open && item.is_none() && !is_labelled(line))
                {
                    Some((_, statement)) => *statement += &format!(" {line}"),
                    None => found.push((start, item.unwrap_or(line).trim().to_owned())),
                }
                is_open = !line.ends_with(['.', ';', '。']);
            }
        }
    }
    found
}

/// "Uptime: 99.9%" starts a statement, though it has no list marker.
fn is_labelled(line: &str) -> bool {
    line.split_once(':').is_some_and(|(label, _)| {
        label.split_whitespace().count() <= 4 && !label.starts_with(char::is_lowercase)
    })
}

/// Turns a table row into statements. A break-point column gives a system's capacity. For a time or a
/// percentage it gives the worst case, so the first column is used instead.
fn row(header: &[&str], cells: &[&str]) -> Vec<String> {
    let is_titled =
        |title: &str, words: &[&str]| words.iter().any(|word| title.to_lowercase().contains(word));
    let statement = |at: usize| {
        let title = Some(header[at]).filter(|title| {
            is_titled(
                title,
                &[
                    "sla",
                    "uptime",
                    "availab",
                    "rto",
                    "rpo",
                    "latency",
                    "p9",
                    "per sec",
                    "concurren",
                ],
            )
        });
        format!("{} {}: {}", cells[0], title.unwrap_or(""), cells[at]).replace(" :", ":")
    };
    let columns = 1..header.len().min(cells.len());
    let limit = columns.clone().rfind(|&at| {
        is_titled(header[at], &["break", "limit", "max", "ceiling"])
            && cells[at].contains(|digit: char| digit.is_ascii_digit())
    });
    let Some(limit) = limit else {
        let is_usable = |&at: &usize| {
            cells[at].contains(char::is_alphanumeric)
                && (!is_titled(header[at], &["sweet"]) || cells[at].contains('%'))
        };
        return columns.filter(is_usable).map(statement).collect();
    };
    let ceiling = statement(limit).replace(['>', '≥', '+'], "");
    let is_a_capacity =
        |metric| matches!(metric, Metric::Throughput | Metric::Concurrency | Metric::Retention);
    let is_worst = Reading::of_ceilings(&ceiling)
        .quantities
        .iter()
        .any(|quantity| !is_a_capacity(quantity.metric));
    vec![if is_worst && is_titled(header[limit], &["break"]) { statement(1) } else { ceiling }]
}

//! Comments and attributes that tell a checker to look away.

use gatewright_codemap::Code;
use gatewright_findings::Severity;
use gatewright_findings::suppression::MARKER;
use gatewright_source::text::shorten;

use super::Sighting;
use crate::rules::SUPPRESSION_ADDED;

/// How each starts, once the comment's own marks are gone, and whether it covers a whole file.
const DIRECTIVES: &[(&str, bool)] = &[
    ("type: ignore", false),
    ("type:ignore", false),
    ("pyright: ignore", false),
    ("ty: ignore", false),
    ("mypy: ignore-errors", true),
    ("ruff: noqa", true),
    ("flake8: noqa", true),
    ("noqa", false),
    ("nosec", false),
    ("pylint: disable", false),
    ("pragma: no cover", false),
    ("eslint-disable-next-line", false),
    ("eslint-disable-line", false),
    ("eslint-disable", true),
    ("biome-ignore", false),
    ("oxlint-disable", false),
    ("@ts-nocheck", true),
    ("@ts-ignore", false),
    ("@ts-expect-error", false),
    ("istanbul ignore", false),
    ("c8 ignore", false),
    ("v8 ignore", false),
    ("nolint", false),
    ("lint:ignore", false),
    ("nosonar", false),
];

pub(super) fn sighting(code: Code<'_>, is_product: bool) -> Option<Sighting> {
    let text = code.text();
    let (directive, rest, is_whole_file) = match code.kind() {
        _ if code.is_comment() && text.contains(MARKER) && text.contains("WORK") => {
            let said = format!(
                "the change adds a comment that silences this review: `{}`",
                shorten(text, 100)
            );
            return Some(Sighting::new(&SUPPRESSION_ADDED, text, code.span(), said));
        }
        _ if code.is_comment() => text.split('#').find_map(|part| {
            let part = part.trim_start_matches(['/', '*', ' ', '\t']);
            let (directive, is_whole_file) = DIRECTIVES
                .iter()
                .find(|(directive, _)| part.to_lowercase().starts_with(directive))?;
            Some((*directive, part.get(directive.len()..)?, *is_whole_file))
        })?,
        "attribute_item" | "inner_attribute_item" => {
            let (_, rest) =
                text.split_once("allow(").filter(|(before, _)| before.ends_with(['[', ' ']))?;
            ("allow", rest, text.starts_with("#!"))
        }
        "annotation" => ("@SuppressWarnings", text.strip_prefix("@SuppressWarnings")?, false),
        _ => return None,
    };
    let names = rest
        .split(" --")
        .next()
        .unwrap_or("")
        .trim_matches([' ', '*', '/', '(', ')', '[', ']', ':', '=', '"', '\r']);
    let names_its_checks = !directive.starts_with("@ts")
        && rest.starts_with(['[', ':', '=', '(', ' ']) | (directive == "allow")
        && !names.is_empty();
    let is_blanket =
        !names_its_checks || ["all", "warnings", "clippy::all", "unused"].contains(&names);
    // These fail once they are no longer needed, or only trim a coverage report.
    let is_mild = directive == "@ts-expect-error"
        || directive.ends_with("cover")
        || directive.ends_with(" ignore") && !directive.contains(':');
    if directive == "@ts-expect-error" && !is_product {
        return None;
    }
    let said = format!(
        "the change adds `{directive}`{}",
        if is_blanket && !is_mild { ", which silences every check there" } else { "" }
    );
    let mut sighting = Sighting::new(&SUPPRESSION_ADDED, directive, code.span(), said);
    if is_mild || !(is_blanket && (is_product || is_whole_file) || is_whole_file && is_product) {
        sighting.severity = Severity::Low;
    }
    Some(sighting)
}

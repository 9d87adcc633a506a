//! Functions that were left unwritten, or whose body was replaced with a placeholder.

use gatewright_codemap::inspect::Inspector;
use gatewright_codemap::{Kind, Symbol};
use gatewright_findings::Severity;
use gatewright_source::Span;

use super::Sighting;
use crate::parsed::Parsed;
use crate::rules::STUB;

pub(crate) fn stubs(
    after: &Parsed<'_>,
    before: Option<&Parsed<'_>>,
    is_product: &dyn Fn(Span) -> bool,
) -> Vec<Sighting> {
    let (file, inspector) = (&after.file, Inspector::with_tree(&after.file, after.tree.clone()));
    let was_stub = |symbol: &Symbol| {
        before.is_some_and(|old| {
            let mut namesakes =
                old.file.symbols.iter().filter(|other| old.file.name(other) == file.name(symbol));
            namesakes.any(|other| {
                Inspector::with_tree(&old.file, old.tree.clone()).stub(other).is_some()
            })
        })
    };
    let is_declaration = file.path.ends_with(".pyi") || file.path.ends_with(".d.ts");
    let changed = file.symbols.iter().filter(|symbol| {
        symbol.kind.is_callable()
            && after.version.is_changed(symbol.span)
            && is_product(symbol.span)
            && !is_declaration
    });
    let sighting = |symbol: &Symbol| {
        let (sign, name) =
            (inspector.stub(symbol).filter(|_| !was_stub(symbol))?, file.name(symbol));
        let text = symbol.span.of(&file.text).to_lowercase();
        let admits_it = sign.ends_with("a TODO")
            || ["todo", "fixme", "not yet", "not implemented", "unimplemented!", "implement me"]
                .iter()
                .any(|words| text.contains(words));
        // An empty method is usually a hook, and one that raises is usually abstract.
        let is_free = symbol.kind == Kind::Function
            && file.parent(symbol).is_none()
            && !["noop", "empty"].iter().any(|word| name.to_lowercase().contains(word));
        let is_plain_function = ["def ", "function ", "fn ", "func ", "pub ", "async "]
            .iter()
            .any(|start| text.starts_with(start));
        if !(admits_it || is_free && is_plain_function) {
            return None;
        }
        let mut sighting = Sighting::new(
            &STUB,
            name,
            symbol.name,
            format!("`{name}` is a placeholder: it has {sign}"),
        );
        if !admits_it && sign.contains("empty") && text.contains('/') {
            sighting.severity = Severity::Low;
        }
        Some(sighting)
    };
    changed.filter_map(sighting).collect()
}

//! A plan's front matter. GSD reads it by line and forgives what YAML does not, such as `"a\.b"`.

use gatewright_prose::Pattern;
use gatewright_source::front_matter::Envelope;
use gatewright_source::{Span, yaml};

use crate::model::{Fault, Plan, Spanned};

static KEY: Pattern = Pattern::exact(r"^\s*(?:-\s+)?(?:[\w-]+:\s+)?");

/// A value that does not parse is blanked and reported, so that the others are still read.
pub(super) fn read_into(plan: &mut Plan) {
    const MOST_FAULTS: usize = 50;
    let source = plan.source.clone();
    let Envelope::Closed { yaml: within, .. } = Envelope::find(source.text.as_str()) else {
        return;
    };
    let mut text = source.text.as_str()[..within.end()].to_owned();
    for _ in 0..MOST_FAULTS {
        let error = match yaml::parse(&text, within) {
            Ok(parsed) => return plan.head = parsed.root,
            Err(error) => error,
        };
        let line = source.text.line_at(error.span.start());
        let key = KEY.find(line.of(source.text.as_str()), 0).map_or(0, Span::end);
        let value = Span::new(line.start() + key, line.end());
        if !within.covers(value) || value.of(&text).trim().is_empty() {
            break;
        }
        text.replace_range(value.range(), &" ".repeat(value.len()));
        plan.faults.push(Fault::PassedOver(value, error.message));
    }
    plan.faults.clear();
    let cause = "the front matter is not valid YAML".into();
    plan.faults.push(Fault::Invalid(source.text.line_at(within.start()), cause));
}

/// The texts under a key, whether it holds a list or one of them.
pub(super) fn texts(plan: &Plan, key: &str) -> Vec<Spanned> {
    let items = plan.head.iter().filter_map(|head| head.get(key)).flat_map(|node| node.items());
    let texts = items
        .filter(|item| !item.is_null())
        .filter_map(|item| Some(Spanned { text: item.text()?.trim().to_owned(), span: item.span }));
    texts.filter(|item| !item.text.is_empty()).collect()
}

//! Fixes are byte-range edits, so all that they do not name stays as it is.

use std::collections::BTreeMap;

use gatewright_source::Span;
use schemars::JsonSchema;
use serde::Serialize;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Safety {
    Safe,
    /// It renames something or rests on a guess.
    Unsafe,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Span,
    pub replacement: String,
}

/// Edits to the file of a finding, applied all or none.
#[derive(Debug, Clone)]
pub struct Fix {
    pub title: String,
    pub safety: Safety,
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn replace(
        safety: Safety,
        title: impl Into<String>,
        span: Span,
        replacement: impl Into<String>,
    ) -> Self {
        Self {
            title: title.into(),
            safety,
            edits: vec![Edit { span, replacement: replacement.into() }],
        }
    }
}

/// Applies the fixes whose edits do not touch one another; an edit that several fixes share is made
/// once. Returns the new text and how many fixes it holds.
pub fn apply(text: &str, mut fixes: Vec<&Fix>) -> (String, usize) {
    fixes.sort_by_key(|fix| fix.edits.first().map(|edit| edit.span));
    let mut edits: BTreeMap<usize, &Edit> = BTreeMap::new();
    let mut applied = 0;
    for fix in fixes {
        let fits = |edit: &Edit| {
            let nearest = edits.range(..=edit.span.end()).next_back();
            nearest.is_none_or(|(_, other)| *other == edit || other.span.end() < edit.span.start())
        };
        if fix.edits.iter().all(fits) {
            edits.extend(fix.edits.iter().map(|edit| (edit.span.start(), edit)));
            applied += 1;
        }
    }
    let (mut fixed, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits.into_values() {
        fixed.extend([&text[at..edit.span.start()], &edit.replacement]);
        at = edit.span.end();
    }
    fixed.push_str(&text[at..]);
    (fixed, applied)
}

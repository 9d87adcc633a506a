//! Fixes are byte-range edits, so all that they do not name stays as it is.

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

    fn extent(&self) -> Span {
        self.edits.iter().map(|edit| edit.span).reduce(Span::join).unwrap_or_default()
    }
}

/// Applies the fixes that do not touch one another. Returns the new text and how many they were.
pub fn apply(text: &str, mut fixes: Vec<&Fix>) -> (String, usize) {
    fixes.sort_by_key(|fix| fix.extent());
    let mut edits: Vec<&Edit> = Vec::new();
    let (mut applied, mut taken_to) = (0, None);
    for fix in fixes {
        if taken_to.is_none_or(|end| fix.extent().start() > end) {
            taken_to = Some(fix.extent().end());
            edits.extend(&fix.edits);
            applied += 1;
        }
    }
    edits.sort_by_key(|edit| edit.span);
    let (mut fixed, mut at) = (String::with_capacity(text.len()), 0);
    for edit in edits {
        fixed.extend([&text[at..edit.span.start()], &edit.replacement]);
        at = edit.span.end();
    }
    fixed.push_str(&text[at..]);
    (fixed, applied)
}

//! The box that opens a task, however it is typed.

use gatewright_prose::Pattern;
use gatewright_source::Span;

/// The groups are a bullet, a heading's hashes, the inside of the box, and the star of an optional task.
static BOX: Pattern = Pattern::exact(concat!(
    r"^(?:[\s>]*(\\?[-*+]|•|–|[0-9]+\\?[.)])?|(#{2,6}))\s*(?:\*\*)?(?:\\?\[|［|【)",
    r"(\s*(?:[^\]\\\x80-\xff]|[\xc2-\xf4][\x80-\xbf]{1,3}(?:\xef\xb8\x8f)?)??\s*)",
    r"(?:\\?\]|］|】)(\\?\*\*?)?\s*",
));

pub(crate) struct TaskBox<'t> {
    /// The length of all that stands before the task's id or title.
    pub lead: usize,
    /// Set if the task is a heading.
    pub hashes: Option<&'t str>,
    /// What lies between the brackets, within the line.
    pub inside: Span,
    pub is_ticked: bool,
    pub is_optional: bool,
}

pub(crate) fn opening(line: &str) -> Option<TaskBox<'_>> {
    let [Some(lead), bullet, hashes, Some(inside), stars] = BOX.groups(line)? else { return None };
    let start = inside.as_ptr().addr() - line.as_ptr().addr();
    let (mark, rest) = (inside.trim().trim_end_matches('\u{fe0f}'), &line[lead.len()..]);
    let is_ticked = matches!(mark, "x" | "X" | "ｘ" | "х" | "×" | "✓" | "✔" | "√" | "☑" | "✅");
    let is_tight = !lead.ends_with(char::is_whitespace) && !rest.is_empty();
    let is_link = is_tight && !mark.is_empty() && rest.starts_with(['(', ':']);
    // `[P]` is a tag and `[1]` a footnote.
    let is_label = mark == "P" || mark.starts_with(|first: char| first.is_ascii_digit());
    // With a second slip, only the two usual marks still make a box.
    let is_sloppy = is_tight || (bullet.is_none() && hashes.is_none());
    let is_usual = is_ticked || (mark.is_empty() && !inside.is_empty());
    let is_box = !is_link && !is_label && (is_usual || !is_sloppy || opens_with_number(rest));
    is_box.then(|| TaskBox {
        lead: lead.len(),
        hashes,
        inside: Span::sized(start, inside.len()),
        is_ticked,
        is_optional: stars.is_some_and(|stars| !stars.ends_with("**")),
    })
}

fn opens_with_number(title: &str) -> bool {
    title.trim_start_matches('T').starts_with(|first: char| first.is_ascii_digit())
}

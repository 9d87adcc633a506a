//! The little of HTML that matters in Markdown: comments, anchors and link targets.

use std::borrow::Cow;

use super::{Link, Markdown, is_local};
use crate::Span;
use crate::text::line_around;

/// Skills wrap Markdown in tags such as `<example>`. CommonMark reads the lines after one as raw
/// HTML, but an agent reads them as Markdown, so a tag alone on its line becomes spaces.
pub(super) fn blank_lone_tags(body: &str) -> Cow<'_, str> {
    const LONGEST_TAG: usize = 200;
    let mut blanked = Cow::Borrowed(body);
    for at in memchr::memchr_iter(b'<', body.as_bytes()) {
        if at > 0 && body.as_bytes()[at - 1] != b'\n' {
            continue;
        }
        let line = line_around(body, at, LONGEST_TAG);
        if line.len() < LONGEST_TAG && is_wrapper(line.of(body).trim_end()) {
            blanked.to_mut().replace_range(line.range(), &" ".repeat(line.len()));
        }
    }
    blanked
}

fn is_wrapper(line: &str) -> bool {
    let Some(inner) = line.strip_suffix('>').map(|tag| tag[1..].trim_start_matches('/')) else {
        return false;
    };
    let name = inner.split(' ').next().unwrap_or("");
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte))
        && !inner.contains(['<', '>'])
        && !inner.contains(" id=")
        && !matches!(name, "a" | "img" | "pre" | "code" | "script" | "style" | "textarea")
}

/// Adds what the HTML at `span` holds to `outline`.
pub(super) fn read(text: &str, span: Span, outline: &mut Markdown) {
    let mut at = span.start();
    while let Some(offset) = text[at..span.end()].find('<') {
        let start = at + offset;
        let rest = &text[start..span.end()];
        let is_comment = rest.starts_with("<!--");
        let closer = if is_comment { "-->" } else { ">" };
        at = rest.find(closer).map_or(span.end(), |end| start + end + closer.len());
        if is_comment {
            outline.comments.push(Span::new(start, at));
        } else {
            read_tag(text, Span::new(start, at), outline);
        }
    }
}

fn read_tag(text: &str, span: Span, outline: &mut Markdown) {
    let tag = span.of(text);
    let attribute = |name: &str| {
        let start = tag.find(name)? + name.len();
        let quote = tag[start..].chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
        Some(Span::sized(span.start() + start + 1, tag[start + 1..].find(quote)?))
    };
    let anchors = [" id=", " name="].into_iter().filter_map(attribute);
    outline.anchors.extend(anchors.map(|value| value.of(text).to_owned()));
    let is_image = tag.starts_with("<img ");
    let target = if is_image {
        attribute(" src=")
    } else {
        attribute(" href=").filter(|_| tag.starts_with("<a "))
    };
    if let Some(destination_span) = target.filter(|target| is_local(target.of(text))) {
        let destination = destination_span.of(text).to_owned();
        outline.links.push(Link { destination, span, destination_span, is_image });
    }
}

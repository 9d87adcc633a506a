//! Writes a draft into the source's own text, so that comments, order and quoting stay.

use gatewright_source::Span;
use gatewright_source::data::{Node, Style, Value as Yaml};
use serde_json::{Value, json};

use crate::Characteristic;
use crate::document::{self, Section};
use crate::draft::{Draft, Target};
use crate::yaml;

/// The keys that a refinement adds, and replaces if its source has them.
pub(crate) const OWN_KEYS: [&str; 2] = ["refined_from", "delta_log"];

struct Splicer<'a> {
    source: &'a str,
    edits: Vec<(Span, String)>,
}

/// `source` with the draft's targets, and with the fields of `tail` at its end.
pub(crate) fn splice(source: &str, root: &Node, draft: &Draft, tail: &Value) -> String {
    let mut splicer = Splicer { source, edits: Vec::new() };
    for target in draft.targets.iter().filter(|target| !target.edits.is_empty()) {
        splicer
            .edits
            .extend(target.node.as_ref().map(|node| (node.span, rewritten(source, node, target))));
    }
    let sections = document::sections(root);
    let mut characteristics: Vec<Characteristic> =
        draft.targets.iter().map(|target| target.characteristic).collect();
    characteristics.sort_unstable();
    characteristics.dedup();
    // What goes into the last section comes before a section that is added after it.
    characteristics.sort_by_key(|wanted| {
        sections.iter().all(|section| section.characteristic != Some(*wanted))
    });
    for characteristic in characteristics {
        let new: Vec<&Target> = draft
            .targets
            .iter()
            .filter(|target| target.characteristic == characteristic && target.node.is_none())
            .collect();
        if !new.is_empty() {
            splicer.add_targets(
                root,
                sections.iter().find(|section| section.characteristic == Some(characteristic)),
                &new,
            );
        }
    }
    splicer.set_tail(root, tail);
    splicer.finish()
}

/// The scalar's text with the target's edits made in it, or else the new value in quotes.
fn rewritten(source: &str, node: &Node, target: &Target) -> String {
    let (mut raw, mut value) =
        (node.span.of(source).to_owned(), node.text().unwrap_or("").to_owned());
    let quote = raw.chars().next().filter(|_| matches!(node.value, Yaml::Scalar(_, Style::Quoted)));
    let is_alias = raw.starts_with('*') && raw != value;
    let upsets_plain = |text: &str| {
        text.contains([',', '[', ']', '{', '}', '#', ':'])
            || text.starts_with(|first: char| "-?&*!|>'\"%@`".contains(first))
    };
    for (span, text) in &target.edits {
        let (start, end) = (
            raw_offset(&raw, quote, &value[..span.start()], !span.is_empty()),
            raw_offset(&raw, quote, &value[..span.end()], false),
        );
        let escaped = match quote {
            Some('\'') => text.replace('\'', "''"),
            Some(_) => yaml::quoted(text)[1..yaml::quoted(text).len() - 1].to_owned(),
            None => text.clone(),
        };
        if is_alias || start > end || (node.is_plain() && upsets_plain(text)) {
            return yaml::quoted(&target.text);
        }
        raw.replace_range(start..end, &escaped);
        value.replace_range(span.range(), text);
    }
    raw
}

/// Where `prefix` of a scalar's value ends in its raw text. Folding changes only white space, so the
/// other characters are counted.
fn raw_offset(raw: &str, quote: Option<char>, prefix: &str, skips_space: bool) -> usize {
    let mut left = prefix.chars().filter(|character| !character.is_whitespace()).count();
    let mut at = usize::from(quote.is_some());
    while let Some(character) = raw[at..].chars().next() {
        let next = raw[at + character.len_utf8()..].chars().next().unwrap_or(' ');
        let (length, is_space) = match (quote, character, next) {
            (Some('\''), '\'', '\'') => (2, false),
            (Some('"'), '\\', 'x' | 'u' | 'U') => {
                let length = if next == 'x' {
                    4
                } else if next == 'u' {
                    6
                } else {
                    10
                };
                let code = raw
                    .get(at + 2..at + length)
                    .and_then(|digits| u32::from_str_radix(digits, 16).ok());
                (length, code.and_then(char::from_u32).is_some_and(char::is_whitespace))
            }
            (Some('"'), '\\', _) => {
                (1 + next.len_utf8(), next.is_whitespace() || "ntrvf_NLP".contains(next))
            }
            _ => (character.len_utf8(), character.is_whitespace()),
        };
        if left == 0 && !(is_space && skips_space) {
            break;
        }
        left -= usize::from(!is_space);
        at = raw.ceil_char_boundary(at + length);
    }
    at
}

impl Splicer<'_> {
    fn line_start(&self, at: usize) -> usize {
        self.source[..at].rfind('\n').map_or(0, |end| end + 1)
    }

    fn column(&self, at: usize) -> usize {
        at - self.line_start(at)
    }

    /// Just before the line end that follows `node`, so that a comment there stays with its line.
    fn end_of(&self, span: Span) -> usize {
        let at = span.start() + span.of(self.source).trim_end().len();
        at + self.source[at..].find(['\r', '\n']).unwrap_or(self.source.len() - at)
    }

    fn insert_lines(&mut self, after: Span, lines: &str) {
        self.edits
            .push((Span::empty(self.end_of(after)), format!("\n{}", lines.trim_end_matches('\n'))));
    }

    fn is_flow(&self, node: &Node) -> bool {
        node.span.of(self.source).starts_with(['[', '{']) && node.text().is_none()
    }

    fn insert_in_flow(&mut self, node: &Node, text: &str) {
        let last =
            node.list().and_then(<[Node]>::last).or(node.fields().last().map(|field| &field.node));
        let (at, comma) = last.map_or((node.span.start() + 1, ""), |last| (last.span.end(), ", "));
        self.edits.push((Span::empty(at), format!("{comma}{text}")));
    }

    fn add_fields(&mut self, map: &Node, fields: &Value) {
        match map.fields() {
            _ if self.is_flow(map) => {
                let whole = fields.to_string();
                self.insert_in_flow(map, &whole[1..whole.len() - 1]);
            }
            [] => {}
            all @ [first, ..] => {
                let last = &all[all.len() - 1];
                self.insert_lines(
                    last.key_span.join(last.node.span),
                    &yaml::block(fields, self.column(first.key_span.start())),
                );
            }
        }
    }

    fn add_items(&mut self, list: &Node, items: &[Value]) {
        if self.is_flow(list) {
            return self.insert_in_flow(
                list,
                &items.iter().map(Value::to_string).collect::<Vec<_>>().join(", "),
            );
        }
        let first = list.items().first().map_or(list.span, |item| item.span).start();
        let mut lines = self.source[..self.end_of(Span::empty(first))].lines().rev();
        let is_item = |line: &&str| line.trim_start().starts_with("- ") || line.trim() == "-";
        let indent = lines.find(is_item).map_or(0, |line| line.len() - line.trim_start().len());
        self.insert_lines(list.span, &yaml::block(&json!(items), indent));
    }

    /// Gives a value to a key that has none.
    fn fill(&mut self, key_span: Span, empty: &Node, value: &Value) {
        let colon = key_span.end() + self.source[key_span.end()..].find(':').map_or(0, |at| at + 1);
        self.edits.push((
            Span::new(colon, empty.span.end().max(colon) * usize::from(!empty.span.is_empty())),
            format!(" {value}"),
        ));
    }

    fn add_targets(&mut self, root: &Node, section: Option<&Section<'_>>, new: &[&Target]) {
        let texts: Vec<Value> = new.iter().map(|target| target.text.as_str().into()).collect();
        let (key, name) = (new[0].field, new[0].characteristic.name());
        let value = if key == "targets" { texts.clone().into() } else { texts[0].clone() };
        let fields = json!({key: value});
        let Some(section) = section else {
            let Some(container) = document::container(root) else { return };
            return match container.list() {
                Some(items) => {
                    let name_key = document::NAME_KEYS
                        .into_iter()
                        .find(|key| items.iter().any(|item| item.get(key).is_some()));
                    self.add_items(
                        container,
                        &[json!({name_key.unwrap_or("characteristic"): name, key: value})],
                    )
                }
                None => self.add_fields(container, &json!({name: fields})),
            };
        };
        let list = section.holders().into_iter().rfind(|(_, holder)| holder.list().is_some());
        match (list, section.node.field(key)) {
            (Some((_, list)), _) => self.add_items(list, &texts),
            (_, Some(empty)) => self.fill(empty.key_span, &empty.node, &value),
            _ if section.node.is_map() => self.add_fields(section.node, &fields),
            _ => self.fill(section.name_span, section.node, &fields),
        }
    }

    fn set_tail(&mut self, root: &Node, tail: &Value) {
        let is_flow = self.is_flow(root);
        for (at, field) in root
            .fields()
            .iter()
            .enumerate()
            .filter(|(_, field)| OWN_KEYS.contains(&field.key.as_str()))
        {
            let whole = field.key_span.join(field.node.span);
            let span = match at.checked_sub(1).map(|before| root.fields()[before].node.span) {
                Some(before) if is_flow => Span::new(before.end(), whole.end()),
                _ => Span::new(
                    self.line_start(whole.start()),
                    self.source[whole.end()..]
                        .find('\n')
                        .map_or(self.source.len(), |end| whole.end() + end + 1),
                ),
            };
            self.edits.push((span, String::new()));
        }
        if is_flow {
            return self.add_fields(root, tail);
        }
        // A marker that ends the document must stay last.
        let after_root = self.end_of(root.span);
        let marker = ["\n...", "\n---"]
            .iter()
            .filter_map(|marker| self.source[after_root..].find(marker))
            .min();
        let at = marker.map_or(self.source.len(), |offset| after_root + offset + 1);
        let indent = root.fields().first().map_or(0, |field| self.column(field.key_span.start()));
        let line_end = if self.source[..at].ends_with('\n') { "" } else { "\n" };
        self.edits.push((Span::empty(at), format!("{line_end}{}", yaml::block(tail, indent))));
    }

    fn finish(mut self) -> String {
        let is_crlf = self.source.split('\n').next().is_some_and(|line| line.ends_with('\r'));
        // The sort is stable, so what is inserted at one place keeps its order.
        self.edits.sort_by_key(|(span, _)| (span.start(), !span.is_empty()));
        let (mut out, mut from) = (String::new(), 0);
        for (span, text) in &self.edits {
            out += self.source.get(from..span.start()).unwrap_or("");
            out += &if is_crlf {
                text.replace("\r\n", "\n").replace('\n', "\r\n")
            } else {
                text.clone()
            };
            from = from.max(span.end());
        }
        out + &self.source[from..]
    }
}

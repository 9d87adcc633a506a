//! Reads `must_haves` as a list of single things to check.

use std::fmt;

use gatewright_prose::phrases;
use gatewright_source::data::Node;
use gatewright_source::{Span, path};
use regex_automata::meta::Regex;
use regex_automata::util::syntax;

use crate::glob::PlanPath;
use crate::read::listed_files;

pub(super) struct Promise {
    pub span: Span,
    pub what: String,
    pub file: String,
    /// Where a link leads.
    pub other: String,
    pub need: Need,
}

pub(super) enum Need {
    File,
    Lines(usize),
    Export(String),
    Text(Wanted),
    Link(Wanted),
    /// No program can check it, for this reason.
    Person(&'static str),
}

/// Text that may be meant as it stands, or as a regular expression.
pub(super) struct Wanted {
    written: String,
    regex: Option<Regex>,
}

impl Wanted {
    fn new(written: &str) -> Self {
        const MOST_BYTES: usize = 1 << 20;
        let syntax = syntax::Config::new().unicode(false).utf8(false).multi_line(true).crlf(true);
        let regex = Regex::builder()
            .configure(Regex::config().nfa_size_limit(Some(MOST_BYTES)).utf8_empty(false))
            .syntax(syntax)
            .build(written);
        Self { written: written.to_owned(), regex: regex.ok() }
    }

    fn is_in(&self, text: &str) -> bool {
        let is_in = |text: &str| {
            text.contains(&self.written) || self.regex.as_ref().is_some_and(|it| it.is_match(text))
        };
        is_in(text) || is_in(&unwrapped(text))
    }

    /// It may be an expression that only JavaScript's engine reads.
    fn is_unreadable(&self) -> bool {
        self.regex.is_none() && (self.written.contains("(?") || self.written.contains('\\'))
    }
}

impl fmt::Display for Wanted {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.written)
    }
}

/// Each paragraph on one line, since a formatter may break an import or a call anywhere.
fn unwrapped(text: &str) -> String {
    let mut joined = String::new();
    for line in text.lines().map(str::trim) {
        let is_tight = line.starts_with(['.', ')']) || joined.ends_with(['(', '\n']);
        joined.push_str(if line.is_empty() {
            "\n"
        } else if is_tight {
            ""
        } else {
            " "
        });
        joined.push_str(line);
    }
    joined
}

impl Need {
    /// Going by the file's text alone.
    pub fn is_met_by(&self, text: &str) -> bool {
        match self {
            Self::File => true,
            Self::Lines(least) => text.split('\n').count() >= *least,
            Self::Export(name) => {
                phrases::has(text, name.rsplit(['.', ':']).next().unwrap_or(name))
            }
            Self::Text(wanted) | Self::Link(wanted) => wanted.is_in(text),
            Self::Person(_) => false,
        }
    }
}

const IN_WORDS: &str = "a person must judge it";
const UNREADABLE: &str = "its pattern cannot be read";

pub(super) fn read(must_haves: &Node) -> Vec<Promise> {
    let mut promises = Vec::new();
    for list in must_haves.fields() {
        for item in list.node.items().iter().filter(|item| !item.is_null()) {
            match (list.key.as_str(), item.is_map()) {
                ("artifacts", _) => promises.extend(artifact(item)),
                ("key_links", true) => promises.push(link(item)),
                _ => promises.push(for_a_person(item, IN_WORDS)),
            }
        }
    }
    if !must_haves.is_map() {
        let items = must_haves.items().iter().filter(|item| !item.is_null());
        promises.extend(items.map(|item| for_a_person(item, IN_WORDS)));
    }
    promises
}

fn for_a_person(item: &Node, reason: &'static str) -> Promise {
    let values = item.fields().iter().filter_map(|field| field.node.text());
    let what = item.text().map_or_else(|| values.collect::<Vec<_>>().join(", "), str::to_owned);
    let (file, other) = Default::default();
    Promise { span: item.span_at(""), what, file, other, need: Need::Person(reason) }
}

/// The path that a value is, or that it opens with, as in `src/app.ts (the router)`.
fn file_in(node: Option<&Node>) -> Option<String> {
    let first = node?.text()?.split_whitespace().next()?;
    let quoted = format!("`{}`", first.trim_matches('`'));
    let file = listed_files::as_path(&quoted, Span::new(0, quoted.len()))?;
    Some(PlanPath::new(&file.text).as_str().to_owned())
}

fn artifact(item: &Node) -> Vec<Promise> {
    let written = if item.is_map() { item.get("path") } else { Some(item) };
    let is_only_a_path = |node: &&Node| {
        let words = node.text().unwrap_or("").split(" (").next().unwrap_or("");
        !words.trim().contains(' ') && !words.contains(['<', '*', '{'])
    };
    let Some((file, written)) = file_in(written.filter(is_only_a_path)).zip(written) else {
        return vec![for_a_person(item, "it names no one file")];
    };
    let promise = |node: &Node, what: String, need: Need| Promise {
        span: if node.span.is_empty() { written.span } else { node.span },
        what,
        file: file.clone(),
        other: String::new(),
        need,
    };
    let mut promises = vec![promise(written, format!("`{file}`"), Need::File)];
    let mut add = |key: &str, need: fn(&str) -> Need| {
        for node in item.get(key).into_iter().flat_map(Node::items) {
            let value = node.text().filter(|text| !node.is_null() && !text.is_empty());
            let what = format!("`{key}: {}` of `{file}`", value.unwrap_or(""));
            promises.push(promise(
                node,
                what,
                value.map_or(Need::Person("it cannot be read"), need),
            ));
        }
    };
    add("min_lines", |least| least.parse().map_or(Need::Person("it is no number"), Need::Lines));
    add("exports", |written| {
        let name = written.trim_end_matches("()");
        let is_name = name.chars().all(|it| it.is_alphanumeric() || "_$.:".contains(it));
        if is_name { Need::Export(name.into()) } else { Need::Person("it is no name") }
    });
    add("contains", |written| match Wanted::new(written) {
        wanted if wanted.is_unreadable() => Need::Person(UNREADABLE),
        wanted => Need::Text(wanted),
    });
    promises
}

fn link(item: &Node) -> Promise {
    let Some(file) = file_in(item.get("from")) else {
        return for_a_person(item, "its `from` is no file");
    };
    let target = file_in(item.get("to"));
    let other = target.clone().unwrap_or_else(|| item.filled("to").unwrap_or("").into());
    let need = match item.filled("pattern").map(Wanted::new) {
        Some(wanted) if wanted.is_unreadable() => Need::Person(UNREADABLE),
        Some(wanted) => Need::Link(wanted),
        None => Need::Person("it has no `pattern`"),
    };
    let what = format!("the link from `{}` to `{other}`", path::name(&file));
    Promise { span: item.span_at("/pattern"), what, file, other, need }
}

//! Cuts a file into runs of whole lines that can be read alone: functions, types, tests and passages.

use gatewright_codemap::{Code, CodeMap, Kind, SymbolId};
use gatewright_source::Span;
use gatewright_source::text::lines;

use super::files::{File, Purpose, is_changelog};

/// A longer function is cut at the functions inside it.
const MOST_FUNCTION_LINES: u32 = 700;
const MOST_TYPE_LINES: u32 = 150;
/// What lies between definitions is cut at the first blank line after this many.
const PASSAGE_LINES: usize = 25;

pub(super) struct Piece {
    /// An index into the ranked files.
    pub file: usize,
    pub span: Span,
    /// What it defines, or holds the head of.
    pub symbol: Option<SymbolId>,
    pub purpose: Purpose,
}

/// The definitions that are sent whole, in order, and none inside another.
fn definitions(map: &CodeMap, at: usize, tests: &[Span]) -> Vec<(Span, Option<SymbolId>)> {
    let symbols = &map.files[at].symbols;
    let is_whole = |id: &SymbolId| {
        let symbol = map.symbol(*id);
        let mut inside =
            symbols[id.index() + 1..].iter().take_while(|inner| symbol.span.covers(inner.span));
        match (symbol.kind, symbol.end_line - symbol.line) {
            (Kind::Function | Kind::Method, length) => length < MOST_FUNCTION_LINES,
            // Alone, a line or two such as a constant says too little.
            (_, length) if !(2..MOST_TYPE_LINES).contains(&length) => false,
            (Kind::Interface | Kind::Type, _) => true,
            _ => inside.all(|inner| !inner.kind.is_callable()),
        }
    };
    let mut all: Vec<_> =
        map.symbols_in(at).filter(is_whole).map(|id| (map.symbol(id).span, Some(id))).collect();
    all.extend(tests.iter().map(|span| (*span, None)));
    all.sort_by_key(|(span, _)| (span.start(), std::cmp::Reverse(span.end())));
    all
}

/// The start of the line at `offset`, or of the comments and decorators above it, but not before `floor`.
fn start_with_comments(text: &str, offset: usize, floor: usize) -> usize {
    let line_start = |at: usize| text[floor..at].rfind('\n').map_or(floor, |feed| floor + feed + 1);
    let mut start = line_start(offset);
    while start > floor {
        let above = line_start(start - 1);
        if !text[above..start].trim_start().starts_with(['/', '*', '@', '#']) {
            break;
        }
        start = above;
    }
    start
}

fn passages(text: &str, within: Span) -> Vec<Span> {
    let (mut passages, mut start, mut count, mut follows_blank) =
        (Vec::new(), within.start(), 0, false);
    for line in lines(text, within) {
        let is_blank = line.of(text).trim().is_empty();
        if (count >= PASSAGE_LINES && follows_blank && !is_blank) || count >= 4 * PASSAGE_LINES {
            passages.push(Span::new(start, line.start()));
            (start, count) = (line.start(), 0);
        }
        (count, follows_blank) = (count + 1, is_blank);
    }
    passages.extend((start < within.end()).then(|| Span::new(start, within.end())));
    passages
}

/// Where its tests are, and the parts of it that are only there for them.
fn tests_of(map: &CodeMap, at: usize) -> (Vec<Span>, Vec<Span>) {
    let source = &map.files[at];
    let may_hold_tests = source.language.collects(&source.path) || CodeMap::is_test(&source.path);
    let Some(tree) = may_hold_tests.then(|| source.language.parse(&source.text)).flatten() else {
        return Default::default();
    };
    let suite = source.language.suite(&source.path, Code::new(tree.root_node(), &source.text));
    (suite.tests.iter().map(|test| test.span).collect(), suite.test_code)
}

/// They follow each other with no gap, so that neighbours can be joined again.
pub(super) fn cut(map: &CodeMap, index: usize, file: &File<'_>) -> Vec<Piece> {
    let text = &*file.text;
    let (tests, test_code) = file.mapped.map(|at| tests_of(map, at)).unwrap_or_default();
    let symbols: Vec<SymbolId> =
        file.mapped.into_iter().flat_map(|at| map.symbols_in(at)).collect();
    let first_symbol_in = |span: Span| {
        let at = symbols.partition_point(|id| map.symbol(*id).name.start() < span.start());
        symbols.get(at).copied().filter(|id| span.covers(map.symbol(*id).name))
    };
    let mut pieces: Vec<Piece> = Vec::new();
    let mut add = |span: Span, symbol: Option<SymbolId>| match pieces.last_mut() {
        // Blank lines and closing brackets go with what they follow.
        Some(last) if !span.of(text).contains(char::is_alphanumeric) => {
            last.span = last.span.join(span)
        }
        _ => {
            let is_test = test_code.iter().any(|own| own.overlaps(span));
            let purpose = if is_test { Purpose::Test } else { file.purpose };
            pieces.push(Piece {
                file: index,
                span,
                symbol: symbol.or_else(|| first_symbol_in(span)),
                purpose,
            });
        }
    };
    let mut done = 0;
    for (span, symbol) in file.mapped.map(|at| definitions(map, at, &tests)).unwrap_or_default() {
        if span.start() >= done {
            let start = start_with_comments(text, span.start(), done);
            passages(text, Span::new(done, start)).into_iter().for_each(|gap| add(gap, None));
            done = text[span.end()..].find('\n').map_or(text.len(), |feed| span.end() + feed + 1);
            add(Span::new(start, done), symbol);
        }
    }
    // A changelog's older entries have every word of the project, and will not change.
    let most = if is_changelog(file.path) { 1 } else { usize::MAX };
    passages(text, Span::new(done, text.len()))
        .into_iter()
        .take(most)
        .for_each(|gap| add(gap, None));
    pieces
}

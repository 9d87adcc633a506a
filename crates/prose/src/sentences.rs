//! Where sentences start and end.

/// Whether `mark`, which stands at `at`, ends a sentence. The full stop of an abbreviation does
/// not; `also_short` has those that are one only in some kinds of text.
fn is_stop(text: &str, at: usize, mark: char, also_short: &[&str]) -> bool {
    const SHORT: &[&str] = &["e.g", "i.e", "vs", "approx", "incl", "excl", "mr", "mrs", "dr"];
    let is_short = |short: &&str| {
        let start = at.checked_sub(short.len()).filter(|&start| text.is_char_boundary(start));
        start.is_some_and(|start| {
            text[start..at].eq_ignore_ascii_case(short)
                && !(text[..start].ends_with(char::is_alphanumeric) && *short != "..")
        })
    };
    match mark {
        '。' | '！' | '？' => true,
        '.' | '!' | '?' => {
            text[at + 1..].trim_start_matches(CLOSERS).starts_with(char::is_whitespace)
                && !(mark == '.' && SHORT.iter().chain(also_short).any(is_short))
        }
        _ => false,
    }
}

const CLOSERS: [char; 5] = ['*', '_', ')', '"', '”'];

fn cut<'t>(text: &'t str, also_short: &[&str]) -> Vec<&'t str> {
    let (mut sentences, mut start, mut in_code) = (Vec::new(), 0, false);
    for (at, mark) in text.char_indices() {
        in_code ^= mark == '`';
        if !in_code && is_stop(text, at, mark, also_short) {
            let mut rest = text[at + mark.len_utf8()..].chars();
            if mark.is_ascii() {
                rest.find(|next| next.is_whitespace());
            }
            let end = text.len() - rest.as_str().len();
            sentences.push(&text[start..end]);
            start = end;
        }
    }
    sentences.push(&text[start..]);
    sentences
}

/// Cuts a paragraph after each sentence, but not within back quotes. Line breaks play no part.
pub fn split(text: &str) -> Vec<&str> {
    cut(text, &["etc"])
}

/// Cuts terse text, where a semicolon or a line break ends a statement too. Full stops are left out.
pub fn statements(text: &str) -> impl Iterator<Item = &str> {
    let parts = text.split([';', '；', '\n']).flat_map(|part| cut(part, &["max"]));
    parts.map(|part| part.trim().trim_end_matches(['.', '。', ' '])).filter(|part| !part.is_empty())
}

/// How many sentences there surely are: a stop that may be an abbreviation's starts none.
pub fn count(text: &str) -> usize {
    let sentences = cut(text.trim(), &["etc", "inc", "ltd", "ms", "st", "no"]);
    let is_sure = |pair: &&[&str]| {
        let word = pair[0].split_whitespace().next_back().unwrap_or("").trim_start_matches('(');
        let is_initial =
            word.strip_suffix('.').is_some_and(|word| word.len() < 2 || word.contains('.'));
        (pair[0].ends_with('。') && !pair[1].is_empty())
            || (!is_initial && pair[1].trim_start().starts_with(char::is_uppercase))
    };
    1 + sentences.windows(2).filter(is_sure).count()
}

/// How far `start` and `rest` look.
const REACH: usize = 240;

/// Whether `mark` ends a sentence of Markdown, where blocks and comments end one too.
fn is_break(text: &str, at: usize, mark: char) -> bool {
    match mark {
        '>' => text[..at].ends_with("--"),
        '-' => text[..at].ends_with("<!-"),
        '\n' => {
            let above = &text[text.floor_char_boundary(at.saturating_sub(4 * REACH))..at];
            starts_block(&text[at + 1..]) || above.rsplit('\n').next().is_some_and(is_whole_block)
        }
        _ => is_stop(text, at, mark, &[".."]),
    }
}

/// Where the sentence of Markdown that holds `offset` starts, looking back a few lines at most.
pub fn start(text: &str, offset: usize) -> usize {
    let from = text.floor_char_boundary(offset.saturating_sub(REACH));
    let mut before = text[from..text.floor_char_boundary(offset)].char_indices();
    let end = before.rfind(|&(at, mark)| is_break(text, from + at, mark));
    end.map_or(from, |(at, mark)| from + at + mark.len_utf8())
}

/// What is left of the sentence in which `text` begins, without its stop.
pub fn rest(text: &str) -> &str {
    let near = &text[..text.floor_char_boundary(2 * REACH)];
    let ends = |&(at, mark): &(usize, char)| {
        is_stop(text, at, mark, &[".."]) || (mark == '\n' && starts_block(&text[at + 1..]))
    };
    near.char_indices().find(ends).map_or(near, |(at, _)| &near[..at])
}

fn starts_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t']);
    let after_number = line.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_numbered = after_number.len() < line.len() && after_number.starts_with(['.', ')']);
    is_numbered
        || ["- ", "* ", "+ ", "**", "#", "|", "```", "\n", "\r"]
            .iter()
            .any(|mark| line.starts_with(mark))
}

fn is_whole_block(line: &str) -> bool {
    let line = line.trim();
    line.is_empty() || line.starts_with(['#', '|']) || line.starts_with("```") || line == "---"
}

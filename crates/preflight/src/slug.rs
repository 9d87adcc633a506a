//! The name of a preflight's folder.

use gatewright_source::text::shorten;

const MOST: usize = 64;
/// `-20260102t030405`
const STAMP: usize = 16;

pub fn is_valid(slug: &str) -> bool {
    let is_allowed = |letter: char| matches!(letter, 'a'..='z' | '0'..='9' | '-');
    (1..=MOST).contains(&slug.len())
        && slug.chars().all(is_allowed)
        && slug.trim_matches('-') == slug
}

/// From the description's title, or what its first sentence is about. Empty if that has no Latin
/// letter or digit.
pub fn derive(description: &str) -> String {
    const OPENERS: &[&str] = &[
        "i", "we", "d", "m", "re", "s", "am", "are", "would", "like", "want", "need", "to", "let",
        "please", "build", "building", "create", "make", "me", "us", "a", "an", "the", "my", "our",
    ];
    const CLAUSES: &[&str] = &["that", "which", "where", "who", "so", "because"];
    const LABELS: &[&str] = &["idea", "project", "title", "name"];
    let words = |text: &str| -> Vec<String> {
        let lower = text.to_lowercase();
        let words = lower.split(|letter: char| !letter.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_owned).collect()
    };
    let lines = description.lines().filter(|line| line.contains(char::is_alphanumeric)).take(3);
    let opening: String = lines.map(|line| shorten(line, 400) + "\n").collect();
    let phrases = opening.replace(". ", "\n");
    let phrase = phrases.split(['\n', ',', ':', ';', '(', '!', '?']).map(words).find(|words| {
        words.is_empty() || !words.iter().all(|word| LABELS.contains(&word.as_str()))
    });
    let words = phrase.unwrap_or_default();
    let subject = words.iter().skip_while(|word| OPENERS.contains(&word.as_str()));
    let subject: Vec<&str> =
        subject.map(String::as_str).take_while(|word| !CLAUSES.contains(word)).collect();
    cut(&subject.join("-"), MOST).to_owned()
}

/// After the last whole word that fits.
fn cut(slug: &str, most: usize) -> &str {
    match slug.get(..=most) {
        Some(start) => {
            start.rfind('-').map_or(&slug[..most], |end| slug[..end].trim_end_matches('-'))
        }
        None => slug,
    }
}

/// `slug` without any time that a rerun has added.
pub fn unstamped(slug: &str) -> String {
    let is_stamp = |word: &str| {
        word.len() == STAMP - 1 && word.split('t').all(|digits| digits.parse::<u32>().is_ok())
    };
    slug.split('-').take_while(|word| !is_stamp(word)).collect::<Vec<_>>().join("-")
}

/// `slug` with the time, in place of any time that it has. `attempt` tells apart runs of one second.
pub(crate) fn stamped(slug: &str, time: &str, attempt: usize) -> String {
    let base = Some(unstamped(slug)).filter(|base| !base.is_empty()).unwrap_or("project".into());
    let mut stamp = time.to_lowercase().replace(['-', ':', 'z'], "");
    if attempt > 1 {
        stamp += &format!("-{attempt}");
    }
    format!("{}-{stamp}", cut(&base, MOST - 1 - stamp.len().min(MOST - 2)))
}

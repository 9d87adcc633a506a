//! The fast readers against plain ones, on random text.

use gatewright_source::keywords::Keywords;
use gatewright_source::similarity::{WordSet, hash_tokens, similar_groups};
use gatewright_source::{Span, Text, path, tokens};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn config() -> ProptestConfig {
    ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

fn plain_units(text: &str) -> Vec<String> {
    let is_cjk = |c: char| "日本語".contains(c);
    let is_word = |c: char| !is_cjk(c) && (c.is_alphanumeric() || c == '_');
    let mut characters = text.chars().peekable();
    let mut units = Vec::new();
    while let Some(first) = characters.next() {
        let mut unit = first.to_string();
        if first.is_whitespace() {
            continue;
        } else if is_cjk(first) {
            unit.extend(characters.next_if(|&c| is_cjk(c)));
        } else if is_word(first) {
            unit.extend(std::iter::from_fn(|| {
                characters.next_if(|&c| is_word(c) || "./:+-=".contains(c))
            }));
        } else {
            unit.extend((0..2).filter_map(|_| {
                characters.next_if(|&c| !c.is_whitespace() && !is_cjk(c) && !is_word(c))
            }));
        }
        units.push(unit);
    }
    units
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn tokens_match_a_plain_reader(text in "[ \naZ9_é.:/!#*日本語😀-]{0,1500}") {
        let units = tokens::Units::of(&text, Span::new(0, text.len()));
        let units: Vec<Span> = (0..units.count()).map(|index| units.span(index..index + 1)).collect();
        let expected = plain_units(&text);
        prop_assert_eq!(units.iter().map(|unit| unit.of(&text)).collect::<Vec<_>>(), expected.clone());
        prop_assert_eq!(tokens::estimate(&text), expected.len());
    }

    #[test]
    fn token_hashes_ignore_case_and_spacing(text in "[a-z@\\[`{é ]{0,60}") {
        let other = text.to_ascii_uppercase().replace(' ', " \n");
        prop_assert!(hash_tokens(&text).eq(hash_tokens(&other)));
    }

    #[test]
    fn keywords_match_a_plain_search(text in "[ab -]{0,200}", words in prop::collection::vec("[ab]{1,6}", 1..6)) {
        let mut expected = Vec::new();
        for at in (0..text.len()).filter(|&at| !text[..at].ends_with(['a', 'b'])) {
            let found = words.iter().enumerate().filter(|(_, word)| text[at..].starts_with(*word));
            expected.extend(found.map(|(index, word)| (Span::sized(at, word.len()), index)));
        }
        expected.sort();
        prop_assert_eq!(Keywords::new(words).find(&text), expected);
    }

    #[test]
    fn text_is_written_back_as_it_was_read(bytes in prop::collection::vec(prop::sample::select(b"a\r\n\0\xef\xbb\xbf\xff\xfe".to_vec()), 0..12)) {
        let text = Text::decode(&bytes);
        if text.flaw.is_none() {
            prop_assert_eq!(text.encode(&text.verbatim()), bytes);
        }
    }

    #[test]
    fn positions_count_code_points(content in "[aé😀]{0,700}\n[aé😀\n]{0,50}", share in 0.0..=1.0) {
        let offset = content.floor_char_boundary((content.len() as f64 * share) as usize);
        let lines: Vec<&str> = content[..offset].split('\n').collect();
        let expected = (lines.len(), lines[lines.len() - 1].chars().count() + 1);
        prop_assert_eq!(Text::decode(content.as_bytes()).position(offset), expected);
    }

    #[test]
    fn a_relative_path_leads_back(file in "(/[ab]{1,2}){1,4}", folder in "(/[ab]{1,2}){1,4}") {
        prop_assert_eq!(path::join(&folder, &path::relative(&file, &folder)), file);
    }
}

#[test]
fn near_duplicates_are_found_among_many() {
    let text = |seed: usize| (0..20).map(|word| format!("w{seed}x{word} ")).collect::<String>();
    let mut sets: Vec<WordSet> = (0..2_000).map(|seed| WordSet::new(&text(seed))).collect();
    sets.push(WordSet::new(&(text(7) + "and four more words")));
    assert_eq!(similar_groups(&sets, 0.7), [[7, 2_000]]);
}

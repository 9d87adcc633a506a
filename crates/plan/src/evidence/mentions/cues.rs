//! What the words around a path or a name say of it. Where they say nothing that is known, in any
//! language, it is taken for the task's work.

use gatewright_prose::negation::is_negation;
use gatewright_prose::words::{is_in, is_unspaced};

use super::tokens::Token;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cue {
    /// The task only reads it, imports it or takes it away.
    Other,
    /// It is one of several ways.
    Example,
    Making,
    None,
}

const TAKING_AWAY: &str = "delete deleted remove removed rename renamed move moved drop relocate \
    retire deprecate uninstall revert eliminar borrar renombrar mover remover excluir renomear \
    supprimer renommer déplacer entfernen entferne löschen lösche umbenennen verschieben rimuovere \
    eliminare rinominare удалить переименовать переместить";
/// Chinese opens with its verb. Japanese and Korean close with it.
const TAKING_AWAY_UNSPACED: &str =
    "删除 刪除 移除 重命名 移动 移動 削除 除去 撤去 廃止 リネーム 삭제 제거";
const CREATING: &str = "create created new scaffold crear criar créer erstellen erstelle создать";
const CREATING_UNSPACED: &str = "新增 新建 创建 創建 建立 新規 作成 新設 생성";
const BUILDING: &str = "implement add write define build introduce";
const LOOKING: &str = "research investigate explore study survey review audit analyze analyse inspect \
    examine read skim spike run verify confirm install";
/// These point at something that is there already.
const POINTING: &str = "per from following follow see like using use uses via mirror mirrors \
    mirroring matching match matches against cf than vs import imports importing require read reads \
    reuse reusing extends extending implements calls call calling existing reference references \
    leverage instead unlike 参照 参考";
const DESCRIBING: &str = "defined described specified listed documented shown pattern patterns similar based according same";
const SUGGESTING: &str =
    "e.g eg example examples or maybe perhaps possibly likely either optionally";
const FILLING: &str = "the a an our its file files module class function method component";
/// These open a line that tells of other things than the task's work.
const LABELS: &str = "requirements leverage depends boundary prompt reference references see read \
    read_first run expected consumes context note pattern";

fn has_any_of(text: &str, list: &str) -> bool {
    !text.is_ascii() && list.split(' ').any(|word| text.contains(word))
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = String> {
    let words = text.split(|it: char| !it.is_alphabetic() && !"._'".contains(it));
    let words = words.map(|word| word.trim_matches(['.', '_', '\'']));
    words.filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Without the marks, tags and numbers that may come before a sentence.
fn opening(mut text: &str) -> &str {
    loop {
        text = text.trim_start_matches(|it: char| !it.is_alphabetic() && !"[`".contains(it));
        match text.strip_prefix('[').and_then(|tag| tag.split_once(']')) {
            Some((_, rest)) => text = rest,
            None => return text,
        }
    }
}

/// Whether the sentence deletes, renames or moves. "Implement the delete button" does not.
pub(super) fn takes_away(sentence: &str) -> bool {
    let sentence = opening(sentence);
    let end = sentence.trim_end_matches(['。', '.', ' ']).trim_end_matches("する");
    let (first, last) = (words(sentence).next(), words(sentence).next_back());
    let closes_with_verb =
        end.chars().any(|it| ('\u{3040}'..='\u{30ff}').contains(&it) || it >= '가');
    (!sentence.starts_with('`') && first.is_some_and(|word| is_in(TAKING_AWAY, &word)))
        || last.is_some_and(|word| word.ends_with("en") && is_in(TAKING_AWAY, &word))
        || TAKING_AWAY_UNSPACED
            .split(' ')
            .any(|verb| sentence.starts_with(verb) || (closes_with_verb && end.ends_with(verb)))
}

/// Whether a task with this title only looks at things, which may well be another project's.
pub(super) fn only_looks(title: &str) -> bool {
    let title = opening(title);
    !title.starts_with('`') && words(title).next().is_some_and(|verb| is_in(LOOKING, &verb))
}

pub(super) fn is_no_work(line: &str) -> bool {
    let label = opening(line).split_once([':', '>']).map(|(label, _)| label.trim_end_matches('*'));
    label.is_some_and(|label| is_in(LABELS, &label.to_lowercase())) || takes_away(line)
}

/// The cue of each token of the line.
pub(super) fn of(line: &str, tokens: &[Token<'_>]) -> Vec<Cue> {
    let (mut cues, mut end) = (Vec::<Cue>::new(), 0);
    let (mut is_creating, mut is_removing, mut has_path) = (false, false, false);
    for (index, token) in tokens.iter().enumerate() {
        let between = &line[end..token.span.start()];
        let clause = [". ", "; ", "。", "；", " — "]
            .iter()
            .fold(between, |text, mark| text.rsplit(mark).next().unwrap_or(text));
        if clause.len() < between.len() {
            (is_creating, is_removing, has_path) = (false, false, false);
        }
        let before: Vec<String> = words(clause).collect();
        let is_verb = |at: usize, verbs: &str| {
            let leads = at == 0 || ["and", "then"].contains(&before[at - 1].as_str());
            leads && is_in(verbs, &before[at])
        };
        for at in 0..before.len() {
            if is_verb(at, TAKING_AWAY) {
                is_removing = true;
            } else if is_verb(at, CREATING) || is_verb(at, BUILDING) || is_verb(at, "update") {
                (is_creating, is_removing) = (is_verb(at, CREATING), false);
                has_path = false;
            }
        }
        let after =
            &line[token.span.end()..tokens.get(index + 1).map_or(line.len(), |it| it.span.start())];
        let closing =
            after.trim_start().split(['、', '。']).next().filter(|it| it.starts_with(is_unspaced));
        is_creating |= has_any_of(clause, CREATING_UNSPACED) && !has_path;
        let mut lead = before.iter().rev().filter(|word| !is_in(FILLING, word));
        let [last, second] = [lead.next(), lead.next()].map(|word| word.map_or("", String::as_str));
        let is_joined = index > 0 && second.is_empty() && matches!(last, "" | "and");
        let is_joined = is_joined && !between.contains(['(', '→', ':', '—']) && clause == between;
        let is_path = token.shape.is_path();
        let is_example = is_in(SUGGESTING, last)
            || [second, last] == ["such", "as"]
            || before.iter().any(|word| word == "e.g")
            || words(after).next().is_some_and(|next| next == "or");
        let points_away = (is_in(POINTING, last) && !(is_path && last == "existing"))
            || is_negation(last)
            || (is_negation(second) && is_in(CREATING, last))
            || is_in(DESCRIBING, second)
            || (is_path && is_in("of as by with about", last))
            || matches!([second, last], ["instead", "of"]);
        let cue = match () {
            () if is_removing || closing.is_some_and(|it| has_any_of(it, TAKING_AWAY_UNSPACED)) => {
                Cue::Other
            }
            () if is_joined && cues[index - 1] != Cue::Making => cues[index - 1],
            () if is_example => Cue::Example,
            () if points_away => Cue::Other,
            () if is_joined && tokens[index - 1].shape.is_path() == is_path => Cue::Making,
            () if is_path && is_creating && !has_path => Cue::Making,
            () if closing.is_some_and(|it| has_any_of(it, CREATING_UNSPACED)) => Cue::Making,
            () if is_in(CREATING, last) || (!is_path && is_in(BUILDING, last)) => Cue::Making,
            () => Cue::None,
        };
        has_path |= is_path && cue != Cue::Other && token.shape.is_certain();
        cues.push(cue);
        end = token.span.end();
    }
    cues
}

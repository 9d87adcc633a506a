//! The paths and names in a task that its work would leave behind.

mod cues;
mod tokens;

use gatewright_codemap::is_test_file;
use gatewright_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

use self::cues::Cue;
use self::tokens::{Shape, Token};
use super::words;
use crate::model::{Plan, Task};

/// How closely a task ties itself to something that it mentions, the closest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tie {
    /// The task says that it makes it.
    Made,
    /// It is in the title, or in the task's list of files.
    Stated,
    Detail,
    /// It is an example, or may be no code at all. So only its presence shows anything.
    Loose,
}

#[derive(Debug)]
pub(super) struct Mention {
    pub text: String,
    pub is_path: bool,
    pub tie: Tie,
    /// It could be a word of English or a product's name, so only a definition counts as finding it.
    pub is_wordlike: bool,
    /// Only the details have it, and not in back quotes. Agents treat such a name as a suggestion.
    is_suggested: bool,
    /// An earlier task builds it.
    pub is_borrowed: bool,
}

const MOST_MENTIONS: usize = 60;

/// For each of the plan's own tasks.
pub(super) fn in_plan(plan: &Plan) -> Vec<Vec<Mention>> {
    let mut built = FxHashSet::default();
    let with_debts = |task: &Task| {
        let mut mentions = in_task(task, plan.format.lists_files());
        let is_test = writes_only_tests(&mentions);
        for mention in &mut mentions {
            mention.is_borrowed = built.contains(&mention.text);
            // A test that is written first names what a later task builds.
            let builds_it = if mention.is_path { mention.tie <= Tie::Stated } else { !is_test };
            if builds_it {
                built.insert(mention.text.clone());
            }
        }
        mentions.retain(|it| it.is_path || !(it.is_borrowed && it.tie == Tie::Loose));
        mentions
    };
    plan.own().iter().map(with_debts).collect()
}

/// The paths that the task is most closely tied to.
pub(super) fn main_paths(mentions: &[Mention]) -> impl Iterator<Item = &Mention> {
    let paths = || mentions.iter().filter(|it| it.is_path && it.tie != Tie::Loose);
    let closest = paths().map(|mention| mention.tie).min();
    paths().filter(move |mention| Some(mention.tie) == closest)
}

pub(super) fn writes_only_tests(mentions: &[Mention]) -> bool {
    main_paths(mentions).next().is_some() && main_paths(mentions).all(|it| is_test_file(&it.text))
}

fn in_task(task: &Task, lists_files: bool) -> Vec<Mention> {
    if cues::takes_away(&task.title.text) {
        return Vec::new();
    }
    let mut found = Vec::new();
    for file in task.files.iter().filter(|_| lists_files) {
        let tie = if file.is_new { Tie::Made } else { Tie::Stated };
        let quoted = format!("`{}`", file.path.text);
        let listed = tokens::in_line(&quoted).into_iter().filter(|token| token.shape.is_path());
        found.extend(listed.map(|token| mention(&token, tie)));
    }
    let listed = found.len();
    in_line(&task.title.text, Tie::Stated, &mut found);
    let in_title = found.len();
    let mut fence: Option<&str> = None;
    for line in task.description.text.lines().map(str::trim_start) {
        let marks = &line[..line.len() - line.trim_start_matches(['`', '~']).len()];
        match fence {
            Some(opening) => {
                fence = Some(opening)
                    .filter(|_| !line.trim_end().eq(marks) || !marks.starts_with(opening))
            }
            None if marks.len() >= 3 && !line[marks.len()..].contains('`') => fence = Some(marks),
            None if found.len() < 10 * MOST_MENTIONS => in_line(line, Tie::Detail, &mut found),
            None => break,
        }
    }
    if cues::only_looks(&task.title.text) {
        found[listed..]
            .iter_mut()
            .filter(|it| it.tie != Tie::Made)
            .for_each(|it| it.tie = Tie::Loose);
    }
    // Where a task has files of its own, one that its steps create beside them is a test's input.
    let is_own = |path: &str| {
        task.files.is_empty() || task.files.iter().any(|it| it.path.text.ends_with(path))
    };
    for path in found[in_title..].iter_mut().filter(|it| it.is_path && !is_own(&it.text)) {
        path.tie = path.tie.max(Tie::Detail);
    }
    if listed > 0 {
        found[listed..].iter_mut().filter(|it| it.is_path).for_each(|it| it.tie = Tie::Loose);
    }
    without_repeats(in_view_of_paths(found))
}

fn mention(token: &Token<'_>, tie: Tie) -> Mention {
    Mention {
        text: token.text.replace('\\', "/"),
        is_path: token.shape.is_path(),
        tie: if token.shape.is_certain() { tie } else { Tie::Loose },
        is_wordlike: matches!(token.shape, Shape::Word | Shape::Phrase),
        is_suggested: false,
        is_borrowed: false,
    }
}

fn in_line(line: &str, tie: Tie, found: &mut Vec<Mention>) {
    let tokens = tokens::in_line(line);
    if tokens.is_empty() || cues::is_no_work(line) {
        return;
    }
    for (token, cue) in tokens.iter().zip(cues::of(line, &tokens)) {
        let mut own = match cue {
            Cue::Other => continue,
            Cue::Example => mention(token, Tie::Loose),
            Cue::Making => mention(token, Tie::Made),
            Cue::None => mention(token, tie),
        };
        // "Implement `Mailer`" leaves no doubt that the word is a name.
        let is_capitals = !token.text.contains(char::is_lowercase);
        if cue == Cue::Making && token.shape == Shape::Word && !is_capitals {
            own.tie = Tie::Made;
        }
        // In a title, `mkdocs.yml` is the task's subject. In the details, a lone name may be anything.
        let is_document = words::is_data(&own.text) || words::is_prose(&own.text);
        let is_lone = !own.text.contains('/') && !line[token.span.range()].contains('/');
        if tie == Tie::Stated && cue != Cue::Example && own.is_path && is_document && is_lone {
            own.tie = tie;
        }
        if own.tie == Tie::Detail && own.is_path && is_lone {
            own.tie = Tie::Loose;
        }
        own.is_suggested = tie == Tie::Detail && !own.is_path && !token.is_quoted;
        found.push(own);
    }
}

fn in_view_of_paths(mut found: Vec<Mention>) -> Vec<Mention> {
    // "Create `a.py` in `src/a.py`" names one file.
    let paths = Vec::from_iter(found.iter().filter(|it| it.is_path).map(|it| it.text.clone()));
    for short in found.iter_mut().filter(|it| it.is_path) {
        let is_longer = |long: &&String| long.ends_with(&format!("/{}", short.text));
        if let Some(long) = paths.iter().find(is_longer) {
            short.text.clone_from(long);
        }
    }
    if main_paths(&found).next().is_none() {
        let is_aside =
            |it: &&mut Mention| it.is_suggested || (it.tie == Tie::Detail && !it.is_path);
        found.iter_mut().filter(is_aside).for_each(|it| it.tie = Tie::Loose);
    }
    // `GreetingPicker` without quotes could be a product, but not beside `picker.ts`.
    let firm_paths = found.iter().filter(|it| it.is_path && it.tie != Tie::Loose);
    let in_paths: FxHashSet<String> =
        firm_paths.flat_map(|it| words::of(path::stem(&it.text))).map(words::singular).collect();
    for name in found.iter_mut().filter(|it| it.is_wordlike && it.tie == Tie::Loose) {
        let is_type = name.text.starts_with(char::is_uppercase);
        let mut own = words::of(&name.text).into_iter().map(words::singular);
        if is_type && own.any(|word| in_paths.contains(&word)) {
            name.tie = Tie::Detail;
        }
    }
    found
}

fn without_repeats(found: Vec<Mention>) -> Vec<Mention> {
    let (mut kept, mut places) = (Vec::<Mention>::new(), FxHashMap::default());
    for mention in found {
        let at = *places.entry(mention.text.clone()).or_insert(kept.len());
        match kept.get_mut(at) {
            Some(earlier) => {
                earlier.tie = earlier.tie.min(mention.tie);
                earlier.is_wordlike &= mention.is_wordlike;
            }
            None => kept.push(mention),
        }
    }
    kept.sort_by_key(|mention| (!mention.is_path, mention.tie));
    kept.truncate(MOST_MENTIONS);
    kept
}

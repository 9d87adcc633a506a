//! The edits that an agent may answer with: whether they can be made, their size, and their effect.

use std::collections::BTreeMap;
use std::ops::Range;

use gatewright_prose::words::plain;
use gatewright_source::files::{Files, Kind};
use gatewright_source::front_matter::Envelope;
use gatewright_source::markdown::Markdown;
use gatewright_source::similarity::hash_tokens;
use gatewright_source::text::shorten;
use gatewright_source::{path, tokens};
use gatewright_workflow::Project;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::draft::Draft;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Replace,
    Insert,
    Move,
    Create,
    Rename,
    Delete,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Edit {
    pub action: Action,
    pub path: String,
    #[serde(default)]
    pub first_line: usize,
    #[serde(default)]
    pub last_line: usize,
    /// The start of line `first_line`.
    #[serde(default)]
    pub quote: String,
    #[serde(default)]
    pub text: String,
    #[serde(default)]
    pub to: String,
    /// Goes above moved lines, such as a new file's title.
    #[serde(default)]
    pub intro: String,
}

impl Edit {
    /// The lines that it takes out, from 0. `None` if it is about the whole file.
    fn lines(&self) -> Option<Range<usize>> {
        match self.action {
            Action::Replace | Action::Move => {
                Some(self.first_line.saturating_sub(1)..self.last_line)
            }
            Action::Insert => Some(self.first_line..self.first_line),
            _ => None,
        }
    }

    pub(super) fn destination(&self) -> Option<&str> {
        match self.action {
            Action::Move | Action::Rename => Some(&self.to),
            Action::Create => Some(&self.path),
            _ => None,
        }
    }
}

/// A skill's folder in a draft.
#[derive(Clone, Copy)]
pub(super) struct Bench<'a> {
    pub project: Project<'a>,
    pub skill: &'a str,
    pub draft: &'a Draft,
}

impl Bench<'_> {
    fn real(&self, written: &str) -> String {
        path::join(&self.project.absolute(self.skill), &written.replace('\\', "/"))
    }

    /// The draft's name for a path that starts from the skill's folder.
    pub fn key(&self, written: &str) -> String {
        path::relative(&self.real(written), self.project.root)
    }

    pub fn text(&self, written: &str) -> Option<&str> {
        self.draft.text(&self.key(written))
    }

    fn taken(&self, edit: &Edit) -> String {
        let text = self.text(&edit.path).unwrap_or("");
        match edit.lines() {
            Some(lines) => text.split_inclusive('\n').skip(lines.start).take(lines.len()).collect(),
            None if edit.action == Action::Delete => text.to_owned(),
            None => String::new(),
        }
    }

    /// Why `edit` cannot be made. `new_skill` is the folder beside the skill that its step may fill.
    pub fn fault(&self, edit: &Edit, new_skill: Option<&str>) -> Option<String> {
        let folders = [Some(self.real("")), new_skill.map(|name| self.real(&format!("../{name}")))];
        for written in [edit.path.as_str()].into_iter().chain(edit.destination()) {
            let is_absolute = written.starts_with(['/', '\\', '~']) || written.contains(':');
            let way = folders
                .iter()
                .flatten()
                .find_map(|folder| path::below(&self.real(written), folder).map(str::to_owned));
            if is_absolute
                || written.contains(char::is_control)
                || way.is_none_or(|way| {
                    way.is_empty() || way.split('/').any(|part| part.starts_with('.'))
                })
            {
                return Some(format!("`{}` is not a file of this skill", shorten(written, 120)));
            }
        }
        if let Some(to) =
            edit.destination().filter(|to| edit.action != Action::Move || self.text(to).is_none())
        {
            let is_nested =
                is_entry(to) && folders[1].as_deref() != Some(path::parent(&self.real(to)));
            if !path::is_markdown(to) || is_nested {
                return Some(format!(
                    "a new file must be Markdown, and a `SKILL.md` only that of `new_skill`; `{to}` is not"
                ));
            }
            if !self.is_free(&self.real(to)) {
                return Some(format!("`{to}` exists already, or lies behind a symlink"));
            }
        }
        if edit.action == Action::Create {
            return edit.text.trim().is_empty().then(|| "`text` is empty".into());
        }
        let Some(text) = self.text(&edit.path) else {
            return Some(format!("`{}` is no text file of this skill", edit.path));
        };
        match edit.lines() {
            Some(lines) => line_fault(edit, text, lines),
            None => (is_entry(&edit.path) || !path::is_markdown(&edit.path))
                .then(|| "only Markdown other than `SKILL.md` can be renamed or deleted".into()),
        }
    }

    /// No file is there in any letter case, and the way to it leads through real folders only.
    fn is_free(&self, file: &str) -> bool {
        let files = self.draft.over(self.project);
        let Some((folder, found)) = path::ancestors(path::parent(file))
            .find_map(|folder| Some((folder, files.real(folder).ok()?)))
        else {
            return false;
        };
        let next = path::below(file, folder).and_then(|way| way.split('/').next()).unwrap_or("");
        found == (folder.to_owned(), Kind::Folder)
            && files.list(folder).is_ok_and(|entries| {
                entries.iter().all(|entry| !entry.name.eq_ignore_ascii_case(next))
            })
    }

    pub fn collide(&self, one: &Edit, other: &Edit) -> bool {
        let is_same = |a: &str, b: &str| self.key(a).eq_ignore_ascii_case(&self.key(b));
        let overlap = match (one.lines(), other.lines()) {
            (Some(a), Some(b)) => a.start < b.end && b.start < a.end,
            _ => true,
        };
        let fills =
            |edit: &Edit, file: &str| edit.destination().is_some_and(|to| is_same(to, file));
        let is_removed = |edit: &Edit, by: &Edit| {
            matches!(by.action, Action::Rename | Action::Delete) && fills(edit, &by.path)
        };
        let both_make = one.destination().is_some_and(|to| fills(other, to))
            && one.action != Action::Move
            && other.action != Action::Move;
        (is_same(&one.path, &other.path) && overlap)
            || both_make
            || is_removed(one, other)
            || is_removed(other, one)
    }

    /// The tokens that `edit` removes and adds, and those that it moves.
    pub fn size(&self, edit: &Edit) -> (usize, usize) {
        let (taken, added) = (self.taken(edit), format!("{} {}", edit.text, edit.intro));
        if edit.action == Action::Move {
            return (tokens::estimate(&added), tokens::estimate(&taken));
        }
        let mut balance: BTreeMap<u64, isize> = BTreeMap::new();
        hash_tokens(&taken).for_each(|token| *balance.entry(token).or_default() -= 1);
        hash_tokens(&added).for_each(|token| *balance.entry(token).or_default() += 1);
        (balance.values().map(|count| count.unsigned_abs()).sum(), 0)
    }

    /// The draft with `edits`, which have no fault and do not collide.
    pub fn apply<'e>(&self, edits: impl Iterator<Item = &'e Edit>) -> Draft {
        let (mut draft, edits): (_, Vec<&Edit>) = (self.draft.clone(), edits.collect());
        let mut of_lines: Vec<_> =
            edits.iter().filter_map(|edit| Some((edit.lines()?, *edit))).collect();
        of_lines.sort_by_key(|(lines, _)| (lines.start, lines.end));
        for (range, edit) in of_lines.into_iter().rev() {
            let file = self.key(&edit.path);
            let text = draft.text(&file).unwrap_or("");
            let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
            let mut added = in_style_of(text, &edit.text);
            if lines[..range.start].last().is_some_and(|line| !line.ends_with('\n')) {
                added.insert_str(0, newline_of(text));
            }
            // The blank line that ended the moved text still has to end what takes its place.
            if edit.action == Action::Move
                && !added.is_empty()
                && !added.ends_with(&newline_of(text).repeat(2))
                && lines[range.end - 1].trim().is_empty()
            {
                added.push_str(newline_of(text));
            }
            lines.splice(range, [added]);
            draft.set(&file, Some(&lines.concat()));
        }
        let model =
            self.draft.files().find(|(file, _)| is_entry(file)).map_or("", |(_, text)| text);
        for edit in edits.iter().filter(|edit| edit.lines().is_none()) {
            match edit.action {
                Action::Create => {
                    draft.set(&self.key(&edit.path), Some(&in_style_of(model, &edit.text)))
                }
                Action::Rename => draft.set(
                    &self.key(&edit.to),
                    Some(&self.rebase(self.text(&edit.path).unwrap_or(""), edit)),
                ),
                _ => {}
            }
            if edit.action != Action::Create {
                draft.set(&self.key(&edit.path), None);
            }
        }
        for edit in edits.iter().filter(|edit| edit.action == Action::Move) {
            let (file, moved) = (self.key(&edit.to), self.rebase(&self.taken(edit), edit));
            let present = draft.text(&file).unwrap_or("");
            let parts = [present, &edit.intro, &moved]
                .map(|part| part.trim_end().trim_start_matches(['\r', '\n']));
            let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
            let text =
                in_style_of(if present.is_empty() { model } else { present }, &parts.join("\n\n"));
            draft.set(&file, Some(&text));
        }
        draft
    }

    /// `text` with its links leading to the same places from the file `edit.to`.
    fn rebase(&self, text: &str, edit: &Edit) -> String {
        let (from, to, mut rebased) = (self.real(&edit.path), self.real(&edit.to), text.to_owned());
        let mut links = Markdown::parse(text, 0).links;
        links.sort_by_key(|link| std::cmp::Reverse(link.destination_span));
        links.dedup_by_key(|link| link.destination_span);
        let files = self.draft.over(self.project);
        for link in links
            .iter()
            .filter(|link| link.destination_span.of(text) == link.destination && from != to)
        {
            let address = link.destination.split('#').next().unwrap_or("");
            let target = if address.is_empty() {
                from.clone()
            } else {
                path::join(path::parent(&from), address)
            };
            let stays =
                address.starts_with('/') || (address.is_empty() && edit.action == Action::Rename);
            if !stays && files.real(&target.replace("%20", " ")).is_ok() {
                let start = link.destination_span.start();
                rebased.replace_range(
                    start..start + address.len(),
                    &path::relative(&target, path::parent(&to)),
                );
            }
        }
        rebased
    }
}

pub(super) fn is_entry(file: &str) -> bool {
    path::name(file).eq_ignore_ascii_case("SKILL.md")
}

fn line_fault(edit: &Edit, text: &str, range: Range<usize>) -> Option<String> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let takes_lines = edit.action != Action::Insert;
    if range.end > lines.len() || (takes_lines && (range.is_empty() || edit.first_line == 0)) {
        return Some(format!(
            "`{}` has the lines 1 to {}, and `last_line` cannot come before `first_line`",
            edit.path,
            lines.len()
        ));
    }
    if let Some(line) = edit.first_line.checked_sub(1).map(|index| lines[index]) {
        let (quote, whole) = (plain(edit.quote.lines().next().unwrap_or("")), plain(line));
        let is_quoted = if quote.trim().is_empty() {
            whole.trim().is_empty()
        } else {
            whole.contains(quote.trim())
        };
        if !is_quoted {
            return Some(format!("`quote` is not on line {} of `{}`", edit.first_line, edit.path));
        }
    }
    let outline = Markdown::parse(text, Envelope::find(text).body_start());
    let cuts_code = |line: &usize| {
        let at = lines[..*line].iter().map(|line| line.len()).sum::<usize>();
        outline
            .code_block_at(at)
            .is_some_and(|code| code.span.start() < at && at < code.span.trimmed(text).end())
    };
    let cut = [range.start, range.end]
        .into_iter()
        .find(cuts_code)
        .filter(|_| edit.action == Action::Move);
    cut.map(|line| format!("the move cuts the code block around line {line} in two"))
}

fn newline_of(text: &str) -> &'static str {
    if text.split_inclusive('\n').next().is_some_and(|line| line.ends_with("\r\n")) {
        "\r\n"
    } else {
        "\n"
    }
}

/// `text` as whole lines, ended as those of `model` are.
fn in_style_of(model: &str, text: &str) -> String {
    text.lines().flat_map(|line| [line, newline_of(model)]).collect()
}

//! A main spec or a delta, read by line as `openspec archive` reads it.

use gatewright_prose::Pattern;
use gatewright_source::Span;
use gatewright_source::text::lines;

use crate::load::Source;

static HEADING: Pattern = Pattern::exact(r"^(#{1,6})(\s*)((?i:Requirement:))?\s*(.*)");
/// A requirement that a list item removes or renames.
static LISTED: Pattern =
    Pattern::exact(r"^\s*(?:[-*+]?\s*(FROM|TO):|[-*+])\s*`?###\s*Requirement:\s*(.+?)`?\s*$");

/// The `##` heading that a requirement stands under.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Section {
    Added,
    Modified,
    Removed,
    Renamed,
    /// A main spec's "Requirements".
    Main,
    Other,
}

pub(super) struct Entry<'s> {
    pub section: Section,
    pub name: &'s str,
    pub line: Span,
    /// All that follows its heading.
    pub body: Span,
    pub scenarios: Vec<&'s str>,
}

pub(super) struct Rename<'s> {
    pub from: &'s str,
    pub to: &'s str,
    pub line: Span,
}

#[derive(Default)]
pub(super) struct RequirementFile<'s> {
    pub entries: Vec<Entry<'s>>,
    pub renames: Vec<Rename<'s>>,
    /// A `FROM:` without its `TO:`, or the reverse.
    pub half_renames: Vec<Span>,
    /// Headings that are meant as requirements, in a form that OpenSpec does not read.
    pub misspelt: Vec<Span>,
    /// The first heading such as "ADDED Requirements".
    pub delta_heading: Option<Span>,
}

impl Section {
    fn titled(title: &str) -> Self {
        match title.to_lowercase().as_str() {
            "added requirements" => Self::Added,
            "modified requirements" => Self::Modified,
            "removed requirements" => Self::Removed,
            "renamed requirements" => Self::Renamed,
            "requirements" => Self::Main,
            _ => Self::Other,
        }
    }

    pub fn is_delta(self) -> bool {
        !matches!(self, Self::Main | Self::Other)
    }
}

impl<'s> RequirementFile<'s> {
    pub fn read(source: &'s Source) -> Self {
        let text = source.text.as_str();
        let (mut file, mut section, mut is_in_entry) = (Self::default(), Section::Other, false);
        let (mut from, mut other_heading) = (None, None);
        for line in lines(text, Span::new(0, text.len())) {
            let block = source.markdown.code_block_at(line.trimmed(text).start());
            let written =
                if block.is_some_and(|it| it.language.is_some()) { "" } else { line.of(text) };
            let entry = |name| Entry {
                section,
                name: without_closing_hashes(name),
                line,
                body: Span::empty(line.end()),
                scenarios: Vec::new(),
            };
            match HEADING.groups(written) {
                Some([_, Some("###"), _, Some(_), Some(name)]) => {
                    file.entries.push(entry(name));
                    (is_in_entry, other_heading) = (true, None);
                    continue;
                }
                Some([_, Some(hashes), Some(gap), label, Some(title)]) if !gap.is_empty() => {
                    file.misspelt.extend(label.map(|_| line));
                    match hashes.len() {
                        2 => {
                            section = Section::titled(title.trim());
                            (is_in_entry, other_heading) = (false, None);
                            file.delta_heading =
                                file.delta_heading.or(section.is_delta().then_some(line));
                        }
                        3 => other_heading = section.is_delta().then_some(line),
                        4 => {
                            let name = scenario_name(title);
                            file.misspelt
                                .extend(other_heading.take().filter(|_| name != title.trim()));
                            let own = file.entries.last_mut().filter(|_| is_in_entry);
                            own.into_iter().for_each(|own| own.scenarios.push(name));
                        }
                        _ => {}
                    }
                }
                _ => match (section, LISTED.groups(written)) {
                    (Section::Removed, Some([_, None, Some(name)])) => {
                        file.entries.push(entry(name))
                    }
                    (Section::Renamed, Some([_, Some("FROM"), Some(name)])) => {
                        file.half_renames.extend(from.replace((name.trim(), line)).map(|it| it.1));
                    }
                    (Section::Renamed, Some([_, Some(_), Some(to)])) => match from.take() {
                        Some((from, line)) => {
                            file.renames.push(Rename { from, to: to.trim(), line })
                        }
                        None => file.half_renames.push(line),
                    },
                    _ => {}
                },
            }
            if let Some(own) = file.entries.last_mut().filter(|_| is_in_entry) {
                own.body = own.body.join(line);
            }
        }
        file.half_renames.extend(from.map(|(_, line)| line));
        file
    }

    pub fn under(&self, section: Section) -> impl Iterator<Item = &Entry<'s>> {
        self.entries.iter().filter(move |entry| entry.section == section)
    }
}

fn without_closing_hashes(title: &str) -> &str {
    let open = title.trim_end().trim_end_matches('#');
    if open.ends_with([' ', '\t']) { open.trim() } else { title.trim() }
}

fn scenario_name(title: &str) -> &str {
    let title = without_closing_hashes(title);
    let labelled =
        title.split_once(':').filter(|(label, _)| label.eq_ignore_ascii_case("scenario"));
    labelled.map_or(title, |(_, name)| name.trim())
}

//! The short account of a project that each phase of a feature's preflight is given.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use gatewright_prose::phrases;
use gatewright_source::files::read_text;
use gatewright_source::markdown::Markdown;
use gatewright_source::text::{line_around, shorten};
use gatewright_source::tree::Tree;
use gatewright_source::{Span, Text, path, walk};
use gatewright_workflow::Project;
use serde::{Deserialize, Serialize};

/// The files that say what a package is called, what it runs on and how it is licensed.
const MANIFESTS: &[&str] = &[
    "pyproject.toml",
    "setup.cfg",
    "package.json",
    "Cargo.toml",
    "go.mod",
    "pom.xml",
    "build.gradle",
    "build.gradle.kts",
    "composer.json",
    "Gemfile",
];
/// A larger file is generated or is data.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Summary {
    /// The README, the manifests and the licence, each cut short.
    pub excerpts: BTreeMap<String, String>,
    /// The folders near the top with their counts of files, and the files at the top.
    layout: Vec<String>,
    /// For each name in the description's back quotes, where the project has it. Empty if it is new.
    mentions: BTreeMap<String, Vec<Mention>>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct Mention {
    file: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    line: String,
}

impl Summary {
    pub fn of(project: Project<'_>, description: &str) -> Self {
        let tree = Tree::new(project.files, project.root.into());
        let exclude = walk::matcher(project.root, &[".gatewright".into()]);
        let options = walk::Options { max_depth: 64, follow_links: false, exclude: &exclude };
        let found = walk::walk(&tree, &[project.root.into()], &options);
        let all = found.files.iter().chain(&found.fixtures);
        let files: BTreeSet<&str> =
            all.filter_map(|file| path::below(file, project.root)).collect();
        let read = |file: &str| read_text(project.files, &project.absolute(file), MOST_BYTES).ok();
        let is_named = |file: &str, name: &str| path::stem(file).eq_ignore_ascii_case(name);
        let in_folder = |folder: &'static str| {
            files
                .iter()
                .copied()
                .filter(move |file| file.rsplit_once('/').unzip().0.unwrap_or("") == folder)
        };
        let mut near_the_top = ["", ".github", "docs"].into_iter().flat_map(in_folder);
        let readme = near_the_top.find(|file| is_named(file, "readme"));
        let readme = readme.and_then(|file| Some((file, outline(read(file)?.as_str()))));
        let others = in_folder("").filter_map(|file| {
            let length = match () {
                () if MANIFESTS.contains(&file) => 1_200,
                () if is_named(file, "license") || is_named(file, "licence") => 200,
                () => return None,
            };
            Some((file, shorten(read(file)?.as_str(), length)))
        });
        Self {
            excerpts: readme
                .into_iter()
                .chain(others)
                .map(|(file, text)| (file.into(), text))
                .collect(),
            layout: layout(&files),
            mentions: mentions(description, &files, read),
        }
    }
}

/// The opening at length and the start of each later section, since the price and the licence come last.
fn outline(readme: &str) -> String {
    const OPENING: usize = 2_500;
    const MOST_SECTIONS: usize = 20;
    let is_decoration = |line: &&str| {
        let line = line.trim();
        line.starts_with("[![") || line.starts_with("![") || line.starts_with("<img")
    };
    let text = readme.lines().filter(|line| !is_decoration(line)).collect::<Vec<_>>().join("\n");
    let opening = text.floor_char_boundary(OPENING);
    if opening == text.len() {
        return text;
    }
    let headings = Markdown::parse(&text, 0).headings;
    let starts =
        headings.iter().filter(|heading| heading.level <= 2).map(|heading| heading.span.start());
    let starts: Vec<usize> = starts.filter(|start| *start >= opening).chain([text.len()]).collect();
    let sections = starts.windows(2).skip(starts.len().saturating_sub(MOST_SECTIONS + 1));
    sections.fold(format!("{}…", &text[..opening]), |outline, section| {
        outline + "\n\n" + &shorten(&text[section[0]..section[1]], 200)
    })
}

fn layout(files: &BTreeSet<&str>) -> Vec<String> {
    const MOST: usize = 30;
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for file in files {
        if let Some((end, _)) = file.match_indices('/').take(2).last() {
            *counts.entry(&file[..=end]).or_default() += 1;
        }
    }
    let mut folders = Vec::from_iter(counts);
    folders.sort_by_key(|(_, count)| Reverse(*count));
    folders.truncate(MOST);
    folders.sort_unstable();
    let at_top = files.iter().filter(|file| !file.contains('/')).take(MOST);
    let folders = folders.into_iter().map(|(folder, count)| format!("{folder} ({count})"));
    folders.chain(at_top.map(|file| file.to_string())).collect()
}

fn is_definition(text: &str, name: Span) -> bool {
    const KEYWORDS: &[&str] =
        &["def", "class", "fn", "func", "function", "struct", "enum", "trait", "interface"];
    let lead = text[..name.start()].strip_suffix(' ').unwrap_or("");
    lead.rsplit(char::is_whitespace).next().is_some_and(|word| KEYWORDS.contains(&word))
}

/// Source does not write `Shed.lend` where it defines the method.
fn member_definition(text: &str, name: &str) -> Option<Span> {
    let (owner, member) = name.rsplit_once(['.', ':', '#']).filter(|(_, it)| !it.is_empty())?;
    let owner = owner.split(['.', ':']).rfind(|part| !part.is_empty())?;
    let mut places = phrases::occurrences(text, member);
    places.find(|place| is_definition(text, *place)).filter(|_| phrases::has(text, owner))
}

fn mentions(
    description: &str,
    files: &BTreeSet<&str>,
    read: impl Fn(&str) -> Option<Text>,
) -> BTreeMap<String, Vec<Mention>> {
    const MOST_NAMES: usize = 12;
    const MOST_FILES: usize = 3;
    let spans = Markdown::parse(description, 0).code_spans;
    let names = spans
        .iter()
        .filter_map(|span| span.of(description).trim_matches('`').split(['(', '=']).next());
    let mut found: BTreeMap<&str, Vec<(usize, Mention)>> = BTreeMap::new();
    for name in names.filter(|name| name.len() >= 3 && !name.contains([' ', '*'])) {
        if found.len() < MOST_NAMES {
            found.entry(name).or_default();
        }
    }
    // Hidden files hold settings and keys, which a request should not carry off.
    let is_hidden = |file: &str| file.split('/').any(|part| part.starts_with('.'));
    let has_names = !found.is_empty();
    for file in files.iter().filter(|file| has_names && !is_hidden(file)) {
        let Some(text) = read(file).filter(|text| !text.as_str().contains('\0')) else { continue };
        let text = text.as_str();
        // A file that holds the description, such as its own, says nothing new.
        if text.replace('\r', "").contains(description.trim()) {
            continue;
        }
        for (name, places) in &mut found {
            let mut uses: Vec<Span> = phrases::occurrences(text, name).collect();
            uses.extend(member_definition(text, name));
            let (rank, shown) =
                match (uses.iter().find(|place| is_definition(text, **place)), uses.first()) {
                    _ if file == name || path::name(file) == *name => (usize::MAX, None),
                    (Some(place), _) => (usize::MAX - 1, Some(place)),
                    (None, None) => continue,
                    (None, first) => (uses.len(), first),
                };
            let line = shown
                .map(|place| shorten(line_around(text, place.start(), 160).of(text), 200))
                .unwrap_or_default();
            places.push((rank, Mention { file: file.to_string(), line }));
            places.sort_by_key(|(rank, _)| Reverse(*rank));
            places.truncate(MOST_FILES);
        }
    }
    let unranked =
        |places: Vec<(usize, Mention)>| places.into_iter().map(|(_, place)| place).collect();
    found.into_iter().map(|(name, places)| (name.into(), unranked(places))).collect()
}

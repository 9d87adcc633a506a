//! Which skill and which file each earlier one has become.

use std::collections::BTreeMap;

use gatewright_skills::{Skill, Workspace};
use gatewright_source::files::INPUT_LIMIT;
use gatewright_source::path;
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Lineage<'w> {
    /// Each earlier skill, and what it is now.
    pub skills: Vec<(&'w Skill, Option<&'w Skill>)>,
    /// Files and skills' folders that have another path now.
    renamed: BTreeMap<String, String>,
}

impl<'w> Lineage<'w> {
    pub fn trace(before: &'w Workspace<'_>, after: &'w Workspace<'_>) -> Self {
        let in_place = |workspace: &'w Workspace<'_>, skill: &Skill| {
            workspace.skill_holding(&skill.folder).filter(|other| other.folder == skill.folder)
        };
        let mut skills: Vec<_> =
            before.skills.iter().map(|skill| (skill, in_place(after, skill))).collect();
        let mut arrivals: Vec<&Skill> =
            after.skills.iter().filter(|skill| in_place(before, skill).is_none()).collect();
        let entry = |skill: &&'w Skill| -> &'w str { &skill.entry().path };
        let gone: Vec<&str> =
            skills.iter().filter(|(_, now)| now.is_none()).map(|(was, _)| entry(was)).collect();
        let alike =
            pair_by_content(before, &gone, after, &arrivals.iter().map(entry).collect::<Vec<_>>());
        let mut renamed = BTreeMap::new();
        for (was, now) in &mut skills {
            if now.is_none() {
                let is_heir = |skill: &&'w Skill| match alike.get(entry(was)) {
                    Some(file) => entry(skill) == *file && has_same_job(was, skill),
                    None => {
                        skill.name() == was.name()
                            && !alike.values().any(|file| *file == entry(skill))
                    }
                };
                *now = arrivals.iter().position(is_heir).map(|at| arrivals.remove(at));
            }
            let Some(now) = now.filter(|now| now.entry().path != was.entry().path) else {
                continue;
            };
            renamed.insert(was.folder.clone(), now.folder.clone());
            renamed.insert(entry(was).to_owned(), entry(&now).to_owned());
            for file in &was.files {
                let moved = path::below(file, &was.folder).map(|way| path::join(&now.folder, way));
                renamed.extend(
                    moved
                        .filter(|moved| now.files.binary_search(moved).is_ok())
                        .map(|moved| (file.clone(), moved)),
                );
            }
        }
        let heirs: FxHashSet<&str> = renamed.values().map(String::as_str).collect();
        let only_in = |workspace: &'w Workspace<'_>, other: &Workspace<'_>| {
            let of_skills =
                workspace.skills.iter().flat_map(|skill| skill.files.iter().map(String::as_str));
            let files = of_skills.chain(workspace.others.iter().map(|document| &*document.path));
            let is_alone = |file: &&str| {
                other.walk.files.binary_search_by(|known| known.as_str().cmp(file)).is_err()
            };
            let is_unpaired = |file: &&str| !renamed.contains_key(*file) && !heirs.contains(file);
            files.filter(is_alone).filter(is_unpaired).collect::<Vec<_>>()
        };
        let pairs =
            pair_by_content(before, &only_in(before, after), after, &only_in(after, before));
        renamed.extend(pairs.into_iter().map(|(was, now)| (was.to_owned(), now.to_owned())));
        renamed.retain(|was, now| was != now);
        Self { skills, renamed }
    }

    /// The present path of a file or a skill's folder.
    pub fn now<'a>(&'a self, earlier: &'a str) -> &'a str {
        self.renamed.get(earlier).map_or(earlier, String::as_str)
    }

    pub fn renames(&self) -> impl Iterator<Item = (&str, &str)> {
        self.renamed.iter().map(|(was, now)| (was.as_str(), now.as_str()))
    }
}

/// Two skills made from one template may share half their text, and have nothing else in common.
fn has_same_job(was: &Skill, now: &Skill) -> bool {
    was.name() == now.name()
        || was.folder_name() == now.folder_name()
        || crate::purpose::share_kept(&was.listing(), &now.listing()) >= 0.25
}

/// Pairs files that share half of their content, as git does, the most alike first. Pieces are runs
/// of three words, so that wrapping lines anew does not hide a rename.
fn pair_by_content<'f>(
    before: &Workspace<'_>,
    gone: &[&'f str],
    after: &Workspace<'_>,
    added: &[&'f str],
) -> FxHashMap<&'f str, &'f str> {
    /// A piece that is in more files than this is too common to identify one.
    const MOST_HOLDERS: usize = 32;
    if gone.is_empty() || added.is_empty() {
        return FxHashMap::default();
    }
    let (mut holders, mut sizes) = (FxHashMap::<u64, Vec<usize>>::default(), Vec::new());
    for (index, file) in added.iter().enumerate() {
        let pieces = pieces(after, file);
        sizes.push(pieces.len());
        pieces.into_iter().for_each(|piece| holders.entry(piece).or_default().push(index));
    }
    let mut candidates = Vec::new();
    for was in gone {
        let (pieces, mut shared) = (pieces(before, was), BTreeMap::<usize, usize>::new());
        let lists = pieces.iter().filter_map(|piece| holders.get(piece));
        lists
            .flat_map(|list| list.iter().take(MOST_HOLDERS))
            .for_each(|&index| *shared.entry(index).or_default() += 1);
        for (index, count) in shared {
            let percent = count * 100 / pieces.len().max(sizes[index]);
            let common_end =
                was.rsplit('/').zip(added[index].rsplit('/')).take_while(|(a, b)| a == b).count();
            let common_start =
                was.split('/').zip(added[index].split('/')).take_while(|(a, b)| a == b).count();
            candidates.extend((percent >= 50).then_some((
                percent,
                common_end,
                common_start,
                *was,
                added[index],
            )));
        }
    }
    candidates.sort_unstable_by(|a, b| b.cmp(a));
    let (mut pairs, mut taken) = (FxHashMap::default(), FxHashSet::default());
    for (.., was, now) in candidates {
        if !pairs.contains_key(was) && taken.insert(now) {
            pairs.insert(was, now);
        }
    }
    pairs
}

fn pieces(workspace: &Workspace<'_>, file: &str) -> FxHashSet<u64> {
    use std::hash::BuildHasher;
    let hasher = rustc_hash::FxBuildHasher;
    let text = workspace.document(file).map_or("", |document| document.source());
    let words = crate::vocabulary::words(text);
    match words.len() {
        // A picture is the same file only if it has the same bytes.
        0..3 => workspace
            .tree
            .files
            .read(file, INPUT_LIMIT)
            .iter()
            .map(|content| hasher.hash_one(&content.bytes))
            .collect(),
        _ => words.windows(3).map(|run| hasher.hash_one(run)).collect(),
    }
}

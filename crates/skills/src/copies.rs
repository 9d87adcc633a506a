//! A skill that is copied for several hosts or plugins has each of its faults once.

use gatewright_findings::{Finding, Group};
use gatewright_source::path;
use rustc_hash::FxHashMap;

use crate::workspace::{Skill, Workspace};

fn identity(skill: &Skill) -> (&str, &str, &str) {
    let entry = skill.entry();
    (skill.folder_name(), skill.name(), entry.field_text("description").unwrap_or(entry.source()))
}

pub(crate) fn group(workspace: &Workspace<'_>, findings: &mut [Finding]) {
    let mut copies: FxHashMap<_, usize> = FxHashMap::default();
    workspace.skills.iter().for_each(|skill| *copies.entry(identity(skill)).or_default() += 1);
    if copies.len() == workspace.skills.len() {
        return;
    }
    for finding in findings {
        let Some(document) = workspace.document(&finding.place.path) else { continue };
        if let Some(skill) = workspace.skill_of(document)
            && copies[&identity(skill)] > 1
        {
            let line = document.text.line_at(finding.place.span.start()).of(document.source());
            let place = (identity(skill), path::below(&document.path, &skill.folder));
            let text = finding.cause.as_deref().unwrap_or(&line[..line.floor_char_boundary(400)]);
            let key = (&workspace.tree.root, place, finding.rule.id, &finding.message, text);
            finding.groups.copies = Some(Group::new(key, "in copies of this skill"));
        }
    }
}

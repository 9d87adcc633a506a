//! Where the plans of one folder are a phase, the phase is a plan too: its tasks are those plans.

use std::collections::BTreeMap;

use gatewright_source::files::Kind;
use gatewright_source::path;

use super::{Loader, by_place};
use crate::model::Plan;

impl Loader<'_> {
    /// The phases of these plans. A phase holds every plan of its folder, also those that were not asked for.
    pub(super) fn phases(&self, plans: &[Plan]) -> Vec<Plan> {
        let mut by_folder: BTreeMap<&str, Vec<&Plan>> = BTreeMap::new();
        let is_member = |plan: &&Plan| {
            plan.format.join.is_some()
                && by_place(self.tree, &plan.source.path) == Some(plan.format)
        };
        for plan in plans.iter().filter(is_member) {
            by_folder.entry(path::parent(&plan.source.path)).or_default().push(plan);
        }
        let phase = |(folder, asked): (&str, Vec<&Plan>)| {
            let (format, listing) = (asked[0].format, self.tree.listing(folder));
            let files = listing.iter().flatten().filter(|entry| entry.kind == Kind::File);
            let others = files.map(|entry| path::join(folder, &entry.name)).filter(|file| {
                by_place(self.tree, file) == Some(format)
                    && asked.iter().all(|plan| *plan.source.path != **file)
            });
            // One that cannot be read is reported when it is asked for.
            let others: Vec<Plan> =
                others.filter_map(|file| self.plans_in(&file, false).ok()).flatten().collect();
            let mut members: Vec<&Plan> = asked.into_iter().chain(&others).collect();
            members.sort_by_key(|plan| &plan.source.path);
            Some(format.join?(folder, &members))
        };
        by_folder.into_iter().filter_map(phase).collect()
    }
}

pub(super) fn note_awaited(phases: &[Plan], plans: &mut [Plan]) {
    let mut awaited = BTreeMap::new();
    for (phase, task) in phases.iter().flat_map(|it| it.tasks.iter().map(move |task| (it, task))) {
        let needed = task.depends_on.iter().flat_map(|id| phase.resolve(&id.text));
        let open = needed.map(|&other| &phase.tasks[other]).filter(|other| other.is_open());
        awaited.insert(task.phase.clone(), open.map(|other| other.name()).collect());
    }
    for plan in plans {
        plan.awaited = awaited.remove(&Some(plan.source.path.clone())).unwrap_or_default();
    }
}

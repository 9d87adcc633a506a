//! Finds the preflight and the quality profile that a plan was made from.

use gatewright_preflight::artifact::Kind as Artifact;
use gatewright_profile::Profiles;
use gatewright_source::path;
use gatewright_source::text::shorten;
use gatewright_source::walk::Walk;

use super::Loader;
use crate::model::{Absent, Plan, Spanned};

impl Loader<'_> {
    pub(super) fn attach_stages(&self, plan: &mut Plan) {
        for stage in ["preflight", "profile"] {
            let node = plan.root.as_ref().and_then(|root| root.get("specs")?.get(stage));
            let Some(node) = node.filter(|node| !node.is_null()) else { continue };
            let path = Spanned { text: node.text().unwrap_or("").into(), span: node.span };
            let fault = match self.locate(plan, &path.text) {
                None => Some("is not in this project"),
                Some(folder) if stage == "preflight" => {
                    (!self.tree.holds(&folder, &Artifact::Acceptance.json()))
                        .then_some("has no acceptance criteria")
                }
                Some(found) => self.attach_profile(plan, found),
            };
            plan.absent.extend(fault.map(|fault| Absent {
                message: format!("the {stage} `{}` {fault}", shorten(&path.text, 120)),
                path,
                is_invalid: false,
            }));
        }
    }

    /// `found` is the profile, or its product's folder. Gives the fault, if there is one.
    fn attach_profile(&self, plan: &mut Plan, found: String) -> Option<&'static str> {
        let inside = path::join(&found, "architecture/quality-profile.yaml");
        let file = if self.tree.exists(&inside) { inside } else { found };
        let profiles = Profiles::load(self.tree, &Walk::of_files(vec![file.clone()]), &[&file]);
        let Some(targets) = profiles.quantified_targets() else {
            return Some("cannot be read as a refined quality profile");
        };
        (plan.profile, plan.targets) = (Some(file), targets);
        None
    }
}

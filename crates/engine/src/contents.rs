//! One version of a project, walked and read.

use std::sync::{Arc, OnceLock};

use gatewright_findings::suppression::Suppression;
use gatewright_findings::{Active, Findings};
use gatewright_source::tree::Tree;
use gatewright_source::walk::{Skipped, Walk};
use gatewright_source::{Error, Text, path};

use crate::families::{self, Family};
use crate::project::Project;
use crate::{Environment, Report, Request};

/// The files that there are, before any is read. Families borrow from it.
pub(crate) struct Survey<'a> {
    pub environment: Environment<'a>,
    pub project: &'a Project,
    pub request: &'a Request,
    pub tree: Tree<'a>,
    pub settings: families::Settings,
    /// Skills of which only a part was named.
    pub enclosing: Vec<String>,
    walk: OnceLock<Walk>,
}

impl<'a> Survey<'a> {
    pub fn new(environment: Environment<'a>, project: &'a Project, request: &'a Request) -> Self {
        let tree = Tree::new(environment.files, project.root.clone());
        let enclosing = match request.mode.reads_whole_skills() {
            true => project.enclosing_skills(&tree),
            false => Vec::new(),
        };
        let settings = families::settings(&project.config, request, environment.today);
        Self { environment, project, request, tree, settings, enclosing, walk: OnceLock::new() }
    }

    /// The folders are walked only if a family asks for this.
    pub fn walk(&self) -> &Walk {
        self.walk.get_or_init(|| {
            let around = self.request.mode.reads_whole_project().then(|| self.project.root.clone());
            let starts: Vec<_> = around.into_iter().chain(self.enclosing.iter().cloned()).collect();
            self.project.walk(&self.tree, &starts, self.request.follow_links)
        })
    }

    /// Whether the report's inventory and its list of skipped paths take in this file.
    pub fn counts(&self, file: &str) -> bool {
        !self.request.mode.reads_whole_project() || self.project.is_named(file)
    }

    /// False for a file that was read only to judge the named ones.
    pub fn reports_on(&self, file: &str) -> bool {
        let is_around = self.request.mode.reads_whole_project()
            || self.enclosing.iter().any(|folder| path::is_within(file, folder));
        !is_around || self.project.is_named(file)
    }
}

/// The families of the request's mode, each with the files that it has read.
pub(crate) struct Contents<'a> {
    pub survey: &'a Survey<'a>,
    pub families: Vec<Box<dyn Family + 'a>>,
    pub suppressions: Vec<(Arc<str>, Suppression)>,
}

impl<'a> Contents<'a> {
    pub fn read(survey: &'a Survey<'a>) -> Result<Self, Error> {
        let families = families::read(survey)?;
        let suppressions = families.iter().flat_map(|family| family.suppressions()).collect();
        Ok(Self { survey, families, suppressions })
    }

    pub fn check(&self, active: &Active) -> Findings {
        let found = self.families.iter().map(|family| family.check(active));
        found.reduce(Findings::merged).unwrap_or_default()
    }

    pub fn text(&self, file: &str) -> Option<&Text> {
        self.families.iter().find_map(|family| family.text(file))
    }

    pub fn skipped(&self) -> impl Iterator<Item = &Skipped> {
        let of_walk = self.survey.walk.get().into_iter().flat_map(|walk| &walk.skipped);
        of_walk.chain(self.families.iter().flat_map(|family| family.skipped()))
    }

    pub fn describe(&self, report: &mut Report) {
        self.families.iter().for_each(|family| family.describe(self.survey, report));
    }
}

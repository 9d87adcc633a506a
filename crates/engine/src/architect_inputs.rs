//! Gathers what `plan new` gives the architect.

use gatewright_findings::{Active, Severity};
use gatewright_plan::Inputs;
use gatewright_plan::architect::{ArchitectInputs, Document};
use gatewright_preflight::artifact::Kind as Artifact;
use gatewright_profile::Profiles;
use gatewright_source::files::{INPUT_LIMIT, Kind, read_text};
use gatewright_source::git::git;
use gatewright_source::tree::Tree;
use gatewright_source::walk::Walk;
use gatewright_source::{Error, path};
use serde_json::Value;

use crate::config::{Config, Proposal};
use crate::{Environment, plans, preflights, project};

/// Paths as the user typed them, but for the preflight's folder.
pub struct Order {
    pub inputs: Inputs,
    pub out: Option<String>,
    pub phase: Option<u32>,
    pub preflight: Option<String>,
    pub profile: Option<String>,
    pub context_tokens: usize,
}

pub enum Refusal {
    /// An earlier stage has not passed.
    Gate(Error),
    Input(Error),
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

struct Gatherer<'a> {
    environment: Environment<'a>,
    root: String,
}

impl Gatherer<'_> {
    /// From the project's top, so that the plan means the same in every checkout.
    fn stored(&self, real: &str) -> String {
        if path::is_within(real, &self.root) {
            path::relative(real, &self.root)
        } else {
            real.into()
        }
    }

    fn read(&self, real: &str) -> Result<Document, Error> {
        let text =
            read_text(self.environment.files, real, INPUT_LIMIT)?.as_str().replace("\r\n", "\n");
        if text.trim().is_empty() {
            return Err(Error::new(real, "the file is empty"));
        }
        Ok(Document { path: self.stored(real), text })
    }

    fn files_in(&self, folder: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
        let entries = self.environment.files.list(folder).unwrap_or_default();
        entries
            .iter()
            .filter(|entry| entry.kind != Kind::Folder && is_wanted(&entry.name))
            .map(|entry| path::join(folder, &entry.name))
            .collect()
    }

    fn defects(&self, named: &str) -> Result<Vec<Document>, Error> {
        if !matches!(self.environment.files.real(named), Ok((_, Kind::Folder))) {
            return Ok(vec![self.read(named)?]);
        }
        match self.files_in(named, gatewright_plan::is_defect_report) {
            files if files.is_empty() => {
                Err(Error::new(named, "holds no defect report").hint("each is a Markdown file"))
            }
            files => files.iter().map(|file| self.read(file)).collect(),
        }
    }

    /// The plans beside `out` that say they are an earlier phase.
    fn earlier_phases(&self, out: &str, phase: u32) -> Result<Vec<Document>, Error> {
        let plans = self
            .files_in(path::parent(out), |name| name.ends_with(".json"))
            .into_iter()
            .filter_map(|file| self.read(&file).ok());
        let number = |plan: &Document| {
            serde_json::from_str::<Value>(&plan.text)
                .ok()
                .filter(|plan| plan["tasks"].is_array())?["phase"]
                .as_u64()
        };
        let mut earlier: Vec<(u64, Document)> = plans
            .filter_map(|plan| Some((number(&plan).filter(|own| *own < phase.into())?, plan)))
            .collect();
        earlier.sort_by_key(|(number, _)| *number);
        if !earlier.iter().map(|(number, _)| *number).eq(1..phase.into()) {
            return Err(Error::new(
                "--phase",
                format!("there is not one plan of each phase before {phase} beside the output"),
            )
            .hint("name them with --prior"));
        }
        Ok(earlier.into_iter().map(|(_, plan)| plan).collect())
    }

    fn preflight(&self, folder: &str) -> Result<(String, Value), Refusal> {
        let gate = preflights::gate(self.environment, folder)?;
        if !gate.passed {
            return Err(Refusal::Gate(
                Error::new(folder, format!("this preflight does not pass: {}", gate.reason))
                    .hint("finish it first; `gatewright preflight gate` says more"),
            ));
        }
        let acceptance: Value = serde_json::from_str(
            &self.read(&path::join(folder, &Artifact::Acceptance.json()))?.text,
        )
        .unwrap_or_default();
        Ok((self.stored(folder), acceptance["acceptance_criteria"].clone()))
    }

    fn profile(&self, typed: &str) -> Result<(String, Value), Refusal> {
        let file = match self.environment.real(typed).map_err(|error| Error::io(typed, &error))? {
            (folder, Kind::Folder) => path::join(&folder, "architecture/quality-profile.yaml"),
            (file, _) => {
                gatewright_profile::refinement_of(self.environment.files, &file).unwrap_or(file)
            }
        };
        let tree = Tree::new(
            self.environment.files,
            project::surroundings(self.environment, path::parent(&file)).0,
        );
        let profiles = Profiles::load(&tree, &Walk::of_files(vec![file.clone()]), &[&file]);
        let refuse = |cause: String| {
            Refusal::Gate(
                Error::new(&file, cause).hint("settle that with `gatewright profile` first"),
            )
        };
        if let Some(fault) = profiles
            .check(&Active::ALL)
            .list
            .iter()
            .find(|finding| finding.severity >= Severity::High)
        {
            return Err(refuse(format!("{}: {}", fault.rule.id, fault.message)));
        }
        let targets = profiles.settled_targets().ok_or_else(|| {
            Error::new(&file, "not a refined profile").hint("run `gatewright profile` first")
        })?;
        Ok((
            self.stored(&file),
            targets.map_err(|id| refuse(format!("{id} still waits for a decision")))?,
        ))
    }
}

fn head(folder: &str) -> Option<String> {
    let said = git(folder, &["rev-parse", "--verify", "HEAD"]).output().ok()?;
    said.status.success().then(|| String::from_utf8_lossy(&said.stdout).trim().to_owned())
}

pub fn gather(environment: Environment<'_>, order: &Order) -> Result<ArchitectInputs, Refusal> {
    let (root, configured) = project::surroundings(environment, environment.working_folder);
    let (config, inputs) = (
        Config::load(environment.files, &configured)?,
        plans::resolve_inputs(environment, &order.inputs)?,
    );
    if [&inputs.product, &inputs.tech, &inputs.design].iter().all(|spec| spec.is_none())
        && inputs.defects.is_empty()
    {
        return Err(Error::new("plan new", "there is nothing to plan from")
            .hint("give --product, --tech, --design or --defects")
            .into());
    }
    let usual = order.phase.map_or("plan.json".into(), |phase| format!("phase-{phase}.plan.json"));
    let (gatherer, out) = (
        Gatherer { environment, root },
        environment.destination(order.out.as_ref().unwrap_or(&usual)),
    );
    if environment.files.real(&out).is_ok() {
        return Err(Error::new(out, "already exists")
            .hint("delete it, or name another file with --out")
            .into());
    }
    if !path::has_extension(&out, &["json"]) {
        return Err(Error::new(out, "a plan's name must end in .json").into());
    }
    let spec = |real: &Option<String>| real.as_deref().map(|real| gatherer.read(real)).transpose();
    let prior = match order.phase.filter(|_| inputs.prior.is_empty()) {
        Some(phase) => gatherer.earlier_phases(&out, phase)?,
        None => inputs
            .prior
            .iter()
            .map(|file| {
                plans::open(environment, file, None, &Inputs::default())
                    .and_then(|_| gatherer.read(file))
            })
            .collect::<Result<_, _>>()?,
    };
    Ok(ArchitectInputs {
        product: spec(&inputs.product)?,
        tech: spec(&inputs.tech)?,
        design: spec(&inputs.design)?,
        defects: inputs
            .defects
            .iter()
            .map(|named| gatherer.defects(named))
            .collect::<Result<Vec<_>, _>>()?
            .concat(),
        prior,
        phase: order.phase,
        out: gatherer.stored(&out),
        root: gatherer.stored(inputs.root.as_ref().unwrap_or(&gatherer.root)),
        preflight: order
            .preflight
            .as_deref()
            .map(|folder| gatherer.preflight(folder))
            .transpose()?,
        profile: order.profile.as_deref().map(|typed| gatherer.profile(typed)).transpose()?,
        base: head(inputs.root.as_ref().unwrap_or(&gatherer.root)),
        context_tokens: order.context_tokens,
        fail_on: config.fail_on.severity().unwrap_or(Severity::High).min(Severity::High),
        exclude: config.exclude,
        models: [config.models.support, config.models.planning],
        test_command: config.commands.test.or_else(|| {
            // It is only shown, so it need not run on this machine.
            let code = inputs.root.as_ref().unwrap_or(&gatherer.root);
            Proposal::new(Environment { working_folder: code, ..environment }, &|_| true)
                .commands
                .test
        }),
    })
}

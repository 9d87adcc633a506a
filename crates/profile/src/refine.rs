//! From the inputs and the person's responses to the two output files. It does no I/O.

mod deltas;

use gatewright_findings::{Active, Severity};
use gatewright_source::data::Node;
use gatewright_source::files::{Files, INPUT_LIMIT, read_text};
use gatewright_source::{Error, path};
use gatewright_workflow::digest;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::checks::{Breach, Checks};
use crate::draft::Draft;
use crate::drivers::{Drivers, NO_QUANTITY};
use crate::manifest::{self, Kept};
use crate::quantity::Bound;
use crate::refined::{Parsed, Refined, Source};
use crate::report::*;
use crate::yaml::{self, File, Lines};
use crate::{Direction, Sources, document, rules, sources, splice};

/// The inputs, parsed.
pub(crate) struct Inputs<'s> {
    pub sources: &'s Sources,
    root: Node,
    pub draft: Draft,
    pub drivers: Drivers,
    /// The profile's targets and security profile, in lower case.
    pub evidence: String,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Outcome {
    pub profile: String,
    pub manifest: String,
    pub report: Success,
}

/// The texts of the refined profile and the manifest that are there now.
pub(crate) type Present<'t> = [Option<&'t str>; 2];

/// Works the refinement out with nothing written, so that a failure leaves no trace. It says
/// whether there is prose that an agent could be asked about.
pub fn rehearse(sources: &Sources, files: &dyn Files, root: &str) -> Result<bool, Failure> {
    let file =
        std::path::Path::new(root).join(&sources.outputs()[1]).to_string_lossy().into_owned();
    let unreadable =
        |error: Error| Failure::malformed(Error::new(sources.show(&sources.manifest), error.cause));
    let text = files
        .real(&file)
        .is_ok()
        .then(|| read_text(files, &file, INPUT_LIMIT))
        .transpose()
        .map_err(unreadable)?;
    let kept = kept(sources, text.as_ref().map(|text| text.as_str()))?;
    let inputs = Inputs::read(sources)?;
    inputs.refine(&kept, [None, None], "").map(|_| !inputs.drivers.prose.is_empty())
}

pub(crate) fn kept(sources: &Sources, manifest: Option<&str>) -> Result<Kept, Failure> {
    Kept::read(&File { path: sources.show(&sources.manifest), text: manifest.unwrap_or("").into() })
}

impl<'s> Inputs<'s> {
    pub fn read(sources: &'s Sources) -> Result<Self, Failure> {
        let read = || {
            let lines = Lines::of(&sources.profile);
            let root = lines.mapping()?;
            if document::sections(&root).iter().all(|section| section.characteristic.is_none()) {
                let at = document::container(&root).unwrap_or(&root).span;
                return Err(lines.error(at, "it has no ISO 25010 characteristic").hint(
                    "put each target under one, as in `targets: {reliability: [99.9% uptime]}`",
                ));
            }
            for section in
                document::sections(&root).iter().filter(|section| section.holders().is_empty())
            {
                let merged = section.node.field("<<").filter(|merged| {
                    merged
                        .node
                        .items()
                        .iter()
                        .any(|map| map.get("target").or(map.get("targets")).is_some())
                });
                if let Some(merged) = merged {
                    return Err(lines
                        .error(
                            merged.key_span,
                            "a target that is shared through `<<` cannot be changed alone",
                        )
                        .hint("write it out here"));
                }
            }
            let draft = Draft::of(&root, &lines);
            let mut evidence = yaml::field(&root, "security_profile")
                .map(|node| yaml::to_value(node).to_string())
                .unwrap_or_default();
            evidence.extend(draft.targets.iter().map(|target| format!("\n{}", target.text)));
            Ok(Self {
                sources,
                root,
                draft,
                drivers: Drivers::read(sources)?,
                evidence: evidence.to_lowercase(),
            })
        };
        read().map_err(|error: Error| {
            Failure::malformed(Error { path: sources.show(&error.path), ..error })
        })
    }

    fn violation(&self, Breach { characteristic, target, ceiling }: Breach) -> Failure {
        let details = format!(
            "{}:{}: \"{}\" would loosen \"{target}\" in {}. Security only tightens: choose another system, or correct the authored profile",
            self.sources.show(&ceiling.origin.path),
            ceiling.origin.line,
            ceiling.quote,
            characteristic.name()
        );
        Failure::new(Mode::SecurityRatchetViolation, details)
    }

    pub fn checks(&self) -> Result<Checks<'_>, Failure> {
        Checks::new(&self.drivers, &self.evidence, self.draft.clone())
            .run()
            .map_err(|breach| self.violation(breach))
    }

    pub fn refine(&self, kept: &Kept, present: Present<'_>, now: &str) -> Result<Outcome, Failure> {
        let checks = self.checks()?;
        let conflicts = checks.conflicts().map_err(|breach| self.violation(breach))?;
        let conflicts: Vec<OpenConflict> = conflicts
            .into_iter()
            .map(|conflict| {
                let (demand, ceiling) = (&conflict.demand, &conflict.ceiling);
                let grounds = json!([
                    conflict.target,
                    demand.reference,
                    demand.quote,
                    ceiling.reference,
                    ceiling.quote
                ]);
                OpenConflict {
                    response: kept.response(digest(&grounds.to_string())[..16].into()),
                    conflict,
                }
            })
            .collect();
        let plan = deltas::Plan::of(self, checks, kept);
        let (deltas, draft, mut notes) = plan.with_overrides(self, kept);
        let log: Value = deltas.iter().map(log_entry).collect();
        let refinement_id = refinement_id(
            &self.sources.profile_sha,
            deltas.iter().map(|delta| [&*delta.before, &delta.after, delta.direction.name()]),
        );
        let entries = manifest::entries(&deltas, &plan.proposals, &conflicts);
        let inputs_digest = self.sources.digest();
        let profile = stamped(present[0], "refined_at", now, |time| {
            self.profile_text(&draft, &log, &refinement_id, time)
        });
        let manifest = stamped(present[1], "written_at", now, |time| {
            manifest::text(&entries, &refinement_id, &inputs_digest, time)
        });
        notes.extend(self.validate(&profile, &manifest)?);
        notes.extend(Checks::new(&self.drivers, &self.evidence, draft.clone()).series());
        notes.extend(self.remarks(&deltas));
        let mut report = Success {
            outputs: self.outputs(&deltas, &conflicts),
            quantities: quantities(&draft),
            not_judged: self.not_judged(&plan.not_judged),
            deltas,
            conflicts,
            notes,
        };
        let of_conflicts = report
            .conflicts
            .iter_mut()
            .flat_map(|open| [&mut open.conflict.demand.origin, &mut open.conflict.ceiling.origin]);
        let origins =
            report.deltas.iter_mut().map(|delta| &mut delta.driver.origin).chain(of_conflicts);
        origins
            .chain(report.not_judged.iter_mut().map(|entry| &mut entry.origin))
            .for_each(|origin| origin.path = self.sources.show(&origin.path));
        Ok(Outcome { profile, manifest, report })
    }

    /// Whether the person may override the delta at `at` with `detail`.
    pub fn try_override(
        &self,
        kept: &Kept,
        at: usize,
        detail: &str,
    ) -> Result<(), crate::overrides::Refusal> {
        let Ok(checks) = self.checks() else { return Ok(()) };
        let steps = deltas::Plan::of(self, checks, kept).steps;
        let allowed = |_| {
            crate::overrides::action(
                &self.draft,
                &steps,
                at,
                detail,
                (&self.drivers, &self.evidence),
            )
            .map(drop)
        };
        steps.get(at).map_or(Ok(()), allowed)
    }

    fn profile_text(&self, draft: &Draft, log: &Value, refinement_id: &str, time: &str) -> String {
        let Sources { profile, profile_sha, output, manifest, .. } = self.sources;
        let mut refined_from = json!({
            "source_path": profile.path,
            "source_sha": profile_sha,
            "refined_at": time,
            "format_version": manifest::VERSION,
            "refinement_id": refinement_id,
        });
        // `check` looks beside the profile for its manifest, and upwards from it for its source.
        let from_output = |file: &str| {
            let top = format!("/{}", "_/".repeat(32));
            path::relative(&path::join(&top, file), path::parent(&path::join(&top, output)))
        };
        if from_output(manifest) != sources::MANIFEST_NAME {
            refined_from["manifest_path"] = from_output(manifest).into();
        }
        if output.starts_with("../") || profile.path.starts_with("../") {
            let absolute = |file: &str| {
                path::join(&format!("/{}/{}", "_/".repeat(32), self.sources.base), file)
            };
            refined_from["source_path"] =
                path::relative(&absolute(&profile.path), path::parent(&absolute(output))).into();
        }
        splice::splice(
            &profile.text,
            &self.root,
            draft,
            &json!({"refined_from": refined_from, "delta_log": log}),
        )
    }

    /// Runs `check`'s own rules on the outputs. What is less than a failure comes back as notes.
    fn validate(&self, profile: &str, manifest: &str) -> Result<Vec<String>, Failure> {
        let parsed = |file: &str, text: &str| Parsed::of(self.sources.show(file).into(), text);
        let source = Source::Same(parsed(&self.sources.profile.path, &self.sources.profile.text));
        let refined = Refined {
            profile: parsed(&self.sources.output, profile),
            source,
            manifest: Some(parsed(&self.sources.manifest, manifest)),
        };
        let mut notes = Vec::new();
        for finding in rules::check(&refined, &Active::ALL).list {
            let details = format!("{}: {}", finding.rule.id, finding.message);
            match rules::failure_mode(finding.rule) {
                _ if finding.severity == Severity::Low => {}
                _ if finding.severity == Severity::Medium => notes.push(details),
                Some(mode) => return Err(Failure::new(mode, details)),
                None => {
                    let error = Error::new(
                        self.sources.show(&self.sources.profile.path),
                        format!("its refinement would not pass {details}"),
                    );
                    return Err(Failure::malformed(
                        error.hint("write each target as plain text, with no YAML anchor"),
                    ));
                }
            }
        }
        Ok(notes)
    }

    fn remarks(&self, deltas: &[Delta]) -> Vec<String> {
        let is_draft = yaml::text(&self.root, "status")
            .is_some_and(|status| status.eq_ignore_ascii_case("draft"));
        let source = self.sources.show(&self.sources.profile.path);
        let mut notes = Vec::from_iter(is_draft.then(|| format!("{source} is a draft.")));
        notes.extend(
            source.contains("stand-in").then(|| format!("The stand-in {source} was refined.")),
        );
        for section in document::sections(&self.root).iter().filter(|section| !section.applies()) {
            let has_changed =
                deltas.iter().any(|delta| Some(delta.characteristic) == section.characteristic);
            notes.extend(has_changed.then(|| {
                format!(
                    "{} is marked not_applicable, and something demands a target of it.",
                    section.name
                )
            }));
        }
        notes
    }

    fn not_judged(&self, of_checks: &[NotJudged]) -> Vec<NotJudged> {
        let entry = |origin: Origin, text: &str, reason: &str| NotJudged {
            origin,
            text: text.into(),
            reason: reason.into(),
        };
        let mut entries = Vec::new();
        for target in &self.draft.targets {
            entries.extend(
                target
                    .reading()
                    .unread
                    .iter()
                    .map(|span| entry(target.origin.clone(), span.of(&target.text), NO_QUANTITY)),
            );
        }
        let lines = Lines::of(&self.sources.profile);
        for section in document::sections(&self.root) {
            let origin = lines.origin(section.name_span.start());
            let is_nested = section
                .holders()
                .iter()
                .flat_map(|(_, holder)| holder.items())
                .any(|item| item.text().is_none());
            match section.characteristic {
                None => {
                    entries.push(entry(origin, section.name, "it is no ISO 25010 characteristic"))
                }
                Some(_) if is_nested => entries.push(entry(
                    origin,
                    section.name,
                    "a target here is a mapping, not text; put it in quotes",
                )),
                Some(_) => {}
            }
        }
        entries.extend(self.drivers.prose.iter().map(|prose| prose.not_judged(NO_QUANTITY)));
        entries.extend(self.drivers.not_judged.iter().chain(of_checks).cloned());
        let is_elsewhere = |entry: &NotJudged| entry.origin.path != self.sources.profile.path;
        entries.sort_by(|a, b| (is_elsewhere(a), &a.origin).cmp(&(is_elsewhere(b), &b.origin)));
        entries
    }

    fn outputs(&self, deltas: &[Delta], conflicts: &[OpenConflict]) -> Outputs {
        let count = |direction| deltas.iter().filter(|delta| delta.direction == direction).count();
        let of_conflicts = conflicts
            .iter()
            .filter(|open| !open.response.user_response.is_settled())
            .map(|open| open.conflict.characteristic);
        let mut halted: Vec<_> = deltas
            .iter()
            .filter(|delta| delta.halts())
            .map(|delta| delta.characteristic)
            .chain(of_conflicts)
            .collect();
        halted.sort_unstable();
        halted.dedup();
        Outputs {
            refined_qp_path: self.sources.show(&self.sources.output),
            decision_manifest_path: self.sources.show(&self.sources.manifest),
            delta_count: deltas.len(),
            tightenings: count(Direction::Tightened),
            loosenings: count(Direction::Loosened),
            clarifications: count(Direction::Clarified),
            halted_slots: halted
                .into_iter()
                .map(|characteristic| HaltedSlot {
                    characteristic,
                    reason: "loosening_pending_user_decision".into(),
                })
                .collect(),
        }
    }
}

/// Covers the source and each delta's text and direction.
pub(crate) fn refinement_id<'d>(
    source_sha: &str,
    deltas: impl Iterator<Item = [&'d str; 3]>,
) -> String {
    let deltas: Vec<_> = deltas.map(|parts| parts.map(str::trim)).collect();
    digest(&json!([source_sha, deltas]).to_string())[..16].to_owned()
}

fn log_entry(delta: &Delta) -> Value {
    let Delta { id, characteristic, field, before, after, direction, driver, rationale, .. } =
        delta;
    let source = format!("{}:{}", driver.origin.path, driver.origin.line);
    let driver = json!({"kind": driver.kind, "reference": driver.reference, "source": source});
    json!({"id": id, "characteristic": characteristic, "field": field, "before": before, "after": after, "direction": direction, "driver": driver, "rationale": rationale})
}

/// Keeps the file's old timestamp if nothing else in it changes, so that a rerun makes no diff.
fn stamped(present: Option<&str>, key: &str, now: &str, render: impl Fn(&str) -> String) -> String {
    let time =
        present.and_then(|text| text.rsplit_once(&format!("{key}: \""))?.1.split('"').next());
    time.map(&render).filter(|text| Some(text.as_str()) == present).unwrap_or_else(|| render(now))
}

fn quantities(draft: &Draft) -> Vec<Read> {
    let read = |(slot, quantity): (crate::draft::Slot, &crate::quantity::Quantity)| Read {
        characteristic: draft.targets[slot.0].characteristic,
        text: draft.clause(slot).into(),
        metric: quantity.name(),
        scope: quantity.scope.iter().cloned().collect(),
        bound: if quantity.metric.bound() == Bound::AtLeast { ">=" } else { "<=" }.into(),
        value: quantity.value,
        unit: quantity.metric.unit().into(),
        load: quantity.load,
    };
    draft.slots().map(read).collect()
}

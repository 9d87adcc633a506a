//! `gatewright plan export`.

use gatewright_runner::export;
use gatewright_source::{Error, path};

use crate::Context;
use crate::plan::{Named, Unfit};

/// The text of the workflow file.
pub fn github_actions(context: Context<'_>, named: &Named) -> Result<Result<String, Unfit>, Error> {
    let environment = context.environment;
    let plan = match named.open_if_fit(context)? {
        Ok(plan) => plan,
        Err(unfit) => return Ok(Err(unfit)),
    };
    let (root, folder) =
        (environment.project_root(), gatewright_engine::config::folder(environment));
    let repository = export::Repository {
        folder: path::below(&folder, &root).unwrap_or("").to_owned(),
        has_lfs: export::has_lfs(&root).unwrap_or_else(|error| {
            context.note(format!("warning: the jobs fetch no Git LFS files, since {error}"));
            false
        }),
        has_submodules: export::has_submodules(&root),
    };
    let (file, tasks) = (path::relative(&plan.source.path, &folder), plan.work());
    let workflow =
        export::github_actions(&repository, &file, plan.tag.as_deref(), &tasks, plan.format);
    let workflow =
        workflow.map_err(|cause| Error::new(&file, format!("cannot be exported: {cause}")))?;
    for task in tasks
        .iter()
        .filter(|task| !task.is_closed && (task.is_escalation || !task.manual_criteria.is_empty()))
    {
        context.note(format!(
            "note: task {} needs a person, so its job will stop; run that job's command yourself, then rerun the workflow's failed jobs",
            task.id
        ));
    }
    for task in tasks.iter().filter(|task| !task.is_closed && export::may_change_a_workflow(task)) {
        context.note(format!(
            "warning: task {} may change a file under .github/workflows/, which a job's token cannot push; if its job fails, run that job's command yourself, then rerun the workflow's failed jobs",
            task.id
        ));
    }
    Ok(Ok(workflow))
}

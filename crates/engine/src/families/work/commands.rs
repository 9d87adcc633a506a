//! Chooses the commands that judge a change. The change does not get to choose them where its base had any.

use gatewright_review::Change;
use gatewright_source::{Error, path};
use serde::Deserialize;

use super::evidence::Origin;
use crate::Environment;
use crate::config::{Commands, FILE_NAME, Proposal};
use crate::contents::Survey;

pub(super) struct Chosen {
    pub setup: Option<String>,
    pub test: String,
    pub origin: Origin,
}

pub(super) fn choose(
    survey: &Survey<'_>,
    change: &Change,
    is_installed: fn(&str) -> bool,
) -> Result<Chosen, Error> {
    #[derive(Deserialize)]
    struct Earlier {
        commands: Commands,
    }
    let config = &survey.project.config;
    let chosen = |commands: Commands, origin| {
        Some(Chosen { setup: commands.setup, test: commands.test?, origin })
    };
    let file = path::join(&config.folder, FILE_NAME);
    let earlier = change.repository.read_before(&path::relative(&file, &survey.project.root));
    let earlier = earlier.and_then(|text| Some(toml::from_str::<Earlier>(&text).ok()?.commands));
    let edited = earlier
        .filter(|old| (&old.setup, &old.test) != (&config.commands.setup, &config.commands.test));
    let proposed = || {
        let there = Environment { working_folder: &config.folder, ..survey.environment };
        let proposed = Proposal::new(there, &is_installed).commands;
        chosen(
            Commands { setup: config.commands.setup.clone().or(proposed.setup), ..proposed },
            Origin::Proposal,
        )
    };
    (edited.and_then(|old| chosen(old, Origin::BaseConfig)))
        .or_else(|| chosen(config.commands.clone(), Origin::Config))
        .or_else(proposed)
        .ok_or_else(|| {
            Error::new(
                "--run-commands",
                "no test command is configured, and no manifest suggests one",
            )
            .hint(format!("set `test` under [commands] in {FILE_NAME}"))
        })
}

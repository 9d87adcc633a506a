use super::Role::*;
use super::{Definition, Roles};
use crate::Kind;
use crate::imports::{EVERYTHING, Import};
use crate::modules::{folder_of, join, upwards};

pub(super) const SHELL: Definition = Definition {
    interpreters: &["bash", "/sh", " sh"],
    imports: |command| {
        let is_source =
            command.field("name").is_some_and(|name| ["source", "."].contains(&name.text()));
        let file = command.field("argument").filter(|_| is_source);
        (Vec::from_iter(file.map(|file| sourced(file.text()))), !is_source)
    },
    find_module: |modules, from, written| {
        upwards(folder_of(&modules.files[from].path))
            .find_map(|above| modules.first(&join(above, written), &[""]))
    },
    has_commands: true,
    ..Definition::plain(&["sh", "bash"], || tree_sitter_bash::LANGUAGE.into(), ROLES)
};

const ROLES: Roles = &[
    ("comment raw_string", Opaque),
    ("function_definition", Defines(Kind::Function)),
    ("command", Command),
];

/// `source "$DIR/lib.sh"`
fn sourced(argument: &str) -> Import {
    let written = argument.replace(['"', '\''], "");
    let fixed = written
        .rfind(['$', ')', '}'])
        .map_or(&*written, |at| written[at..].split_once('/').map_or("", |(_, rest)| rest));
    Import::new(EVERYTHING, fixed, &[])
}

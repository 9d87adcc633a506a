//! OpenSpec: `openspec/changes/NAME/tasks.md`, whose tasks run in the file's order.

mod deltas;
mod requirement_file;

use gatewright_source::path;

use super::{CHECKLIST, Fit, Format};
use crate::read::checklist::{self, Dialect};

pub(crate) static FORMAT: Format = Format {
    name: "openspec",
    title: "OpenSpec",
    place: |_, file| Fit::Certain.when(checklist::is_below(file, "/openspec/changes/")),
    likeness: |_, file, _| Fit::LastResort.when(path::is_markdown(file)),
    read: |source| {
        let dialect = Dialect { has_parallel_marks: false, ..Dialect::USUAL };
        vec![checklist::read(source, &FORMAT, dialect)]
    },
    inspect: deltas::inspect,
    documents: |nearby| {
        let named = nearby.above(&["openspec/project.md", "openspec/config.yaml"]);
        [nearby.beside(&["proposal.md", "design.md", "specs"]), named]
    },
    ..CHECKLIST
};

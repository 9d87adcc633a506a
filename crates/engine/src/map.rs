//! `map`.

use gatewright_codemap::CodeMap;
use gatewright_plan::align::{Aligned, align};
use gatewright_plan::related::{Related, related};
use gatewright_source::Error;
use gatewright_source::files::{INPUT_LIMIT, Kind, read_text};
use gatewright_source::front_matter::Envelope;
use gatewright_source::markdown::Markdown;
use gatewright_source::tree::Tree;

use crate::config::Config;
use crate::{Environment, SkippedPath, project};

pub struct Mapped {
    pub map: CodeMap,
    pub skipped: Vec<SkippedPath>,
    /// Only with a spec.
    pub alignment: Option<(Vec<Aligned>, Vec<Related>)>,
}

pub fn map(environment: Environment<'_>, typed: &str, spec: Option<&str>) -> Result<Mapped, Error> {
    let (folder, kind) = environment.real(typed).map_err(|error| Error::io(typed, &error))?;
    if kind != Kind::Folder {
        return Err(Error::new(typed, "not a folder").hint("name the folder of the code"));
    }
    let read = |typed: &str| {
        let text = read_text(environment.files, &environment.absolute(typed), INPUT_LIMIT)
            .map_err(|error| environment.show_error(error))?;
        Ok::<_, Error>((environment.destination(typed), text))
    };
    let spec = spec.map(read).transpose()?;
    let (root, configured) = project::surroundings(environment, &folder);
    let config = Config::load(environment.files, &configured)
        .map_err(|error| environment.show_error(error))?;
    let tree = Tree::new(environment.files, root);
    let map = CodeMap::build(&tree, &folder, &config.exclude);
    let alignment = spec.map(|(file, text)| {
        let markdown = Markdown::parse(text.as_str(), Envelope::find(text.as_str()).body_start());
        let of_spec = Tree::new(
            environment.files,
            project::surroundings(environment, gatewright_source::path::parent(&file)).0,
        );
        (align(&text, &markdown, &map), related(&of_spec, &[(&file, text.as_str())]))
    });
    let skipped = map.skipped.iter().map(|skipped| SkippedPath {
        path: environment.show(&skipped.path),
        reason: skipped.reason.clone(),
        failed: skipped.is_failure,
    });
    Ok(Mapped { skipped: skipped.collect(), map, alignment })
}

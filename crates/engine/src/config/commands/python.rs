//! Python's test runner and linter, under uv or Poetry, or in the user's own environment.

use toml::Value;

use super::folder::{Folder, at};
use super::{Candidate, Key, with_variables};

const PYPROJECT: &str = "pyproject.toml";

/// Poetry would otherwise point the user's active environment at the worktree.
const OWN_ENVIRONMENT: [(&str, &str); 3] =
    [("VIRTUAL_ENV", ""), ("CONDA_PREFIX", ""), ("POETRY_VIRTUALENVS_IN_PROJECT", "true")];

#[derive(Clone, Copy, PartialEq)]
enum Manager {
    Uv,
    Poetry,
}

/// Where `pyproject.toml` lists a package.
enum Listed<'a> {
    Always,
    Group(&'a str),
    Extra(&'a str),
}

struct Project {
    manifest: Value,
    /// The names and texts of `setup.cfg`, `tox.ini`, `setup.py` and the requirements files.
    others: Vec<(String, String)>,
}

pub(super) fn propose(folder: &mut Folder<'_>) -> Vec<Candidate> {
    let Some((project, main)) = Project::read(folder) else { return Vec::new() };
    let manager = project.manager(folder);
    let is_installed = folder.is_installed;
    let has_only_python3 = manager.is_none() && !is_installed("python") && is_installed("python3");
    let python = if has_only_python3 { "python3" } else { "python" };
    let pytest_files = ["pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"];
    let pytest = project.user_of("pytest", folder.first_of(&pytest_files));
    let (runner, test) = match (pytest, project.user_of("tox", folder.first_of(&["tox.ini"]))) {
        (Some(file), _) => {
            (Some("pytest"), Candidate::new(Key::Test, format!("{python} -m pytest"), file))
        }
        _ if folder.has("manage.py") => {
            (None, Candidate::new(Key::Test, format!("{python} manage.py test"), "manage.py"))
        }
        (_, Some(file)) => (Some("tox"), Candidate::new(Key::Test, "tox -e py", file)),
        _ => {
            let test = Candidate::new(Key::Test, format!("{python} -m unittest discover"), main);
            (None, test.doubted(Some("it names no test runner")))
        }
    };
    // A project's settings can make Ruff fix what it finds.
    let linters = [
        ("ruff", "ruff check --no-fix .", &["ruff.toml", ".ruff.toml"][..]),
        ("flake8", "flake8", &[".flake8"]),
    ];
    let lint = linters.into_iter().find_map(|(tool, line, files)| {
        let file = project.user_of(tool, folder.first_of(files))?;
        Some((Some(tool), Candidate::new(Key::Lint, line, file)))
    });
    let mut flags: Vec<String> = Vec::new();
    let mut candidates = Vec::new();
    for (tool, mut candidate) in [(runner, test)].into_iter().chain(lint) {
        let listed = tool.and_then(|tool| project.listing(tool));
        let is_provided = match manager {
            Some(_) => listed.is_some(),
            None => tool == Some("pytest"),
        };
        let missing =
            tool.filter(|tool| !is_provided && (manager.is_some() || !is_installed(tool)));
        candidate = candidate.doubted(missing.map(|tool| match manager {
            Some(_) => format!("{PYPROJECT} does not list `{tool}`"),
            None => format!("`{tool}` is not on the PATH"),
        }));
        if let Some((manager, _)) = manager {
            let flag = listed.map(|listed| manager.flag(listed)).unwrap_or_default();
            candidate.line = manager.run(&flag, &candidate.line);
            flags.push(flag);
        }
        candidates.push(candidate);
    }
    flags.dedup();
    let setup = manager
        .map(|(manager, file)| Candidate::new(Key::Setup, manager.install(&flags.concat()), file));
    setup.into_iter().chain(candidates).collect()
}

impl Manager {
    fn flag(self, listed: Listed<'_>) -> String {
        match (self, listed) {
            (_, Listed::Always) | (Self::Uv, Listed::Group("dev")) => String::new(),
            (Self::Uv, Listed::Group(name)) => format!(" --group {name}"),
            (Self::Uv, Listed::Extra(name)) => format!(" --extra {name}"),
            (Self::Poetry, Listed::Group(name)) => format!(" --with {name}"),
            (Self::Poetry, Listed::Extra(name)) => format!(" --extras {name}"),
        }
    }

    fn install(self, flags: &str) -> String {
        match self {
            Self::Uv => format!("uv sync{flags}"),
            Self::Poetry => with_variables(&OWN_ENVIRONMENT, &format!("poetry install{flags}")),
        }
    }

    fn run(self, flag: &str, line: &str) -> String {
        match self {
            // `setup` has made a lockfile if there was none.
            Self::Uv => format!("uv run --frozen{flag} {line}"),
            Self::Poetry => with_variables(&OWN_ENVIRONMENT, &format!("poetry run {line}")),
        }
    }
}

impl Project {
    /// Also gives its first file. `None` if the folder has no readable sign of Python.
    fn read(folder: &mut Folder<'_>) -> Option<(Self, String)> {
        let manifest = folder.toml(PYPROJECT);
        let is_other = |name: &String| {
            ["setup.cfg", "setup.py", "tox.ini", "pytest.ini", "manage.py"].contains(&name.as_str())
                || (name.contains("requirements") && name.ends_with(".txt"))
        };
        let others: Vec<(String, String)> = (folder.names().into_iter().filter(is_other))
            .filter_map(|name| folder.text(&name).map(|text| (name, text.as_str().to_owned())))
            .collect();
        let main = if manifest.is_some() { PYPROJECT.into() } else { others.first()?.0.clone() };
        Some((
            Self { manifest: manifest.unwrap_or(Value::Table(Default::default())), others },
            main,
        ))
    }

    /// With the file that shows it. One who lacks the project's manager has installed it with pip.
    fn manager(&self, folder: &mut Folder<'_>) -> Option<(Manager, String)> {
        let managers = [(Manager::Uv, "uv"), (Manager::Poetry, "poetry")];
        let locked = managers.into_iter().find_map(|(manager, name)| {
            let locks = folder.upwards().into_iter().map(|way| format!("{way}{name}.lock"));
            // Only uv has workspaces.
            let mut locks = locks.take(if manager == Manager::Uv { usize::MAX } else { 1 });
            Some((manager, name, locks.find(|lock| folder.has(lock))?))
        });
        let configured = managers
            .into_iter()
            .find(|(_, name)| at(&self.manifest, &format!("tool.{name}")).is_some())
            .map(|(manager, name)| (manager, name, PYPROJECT.to_owned()));
        let (manager, name, file) = locked.or(configured).filter(|_| folder.has(PYPROJECT))?;
        if !(folder.is_installed)(name) {
            let cause = format!(
                "`{name}` is not on the PATH, so the commands use the active Python environment"
            );
            folder.warn(&file, cause);
            return None;
        }
        Some((manager, file))
    }

    /// The file that shows that the project uses `tool`.
    fn user_of<'s>(&'s self, tool: &str, own_file: Option<&'s str>) -> Option<&'s str> {
        let is_in_manifest =
            at(&self.manifest, &format!("tool.{tool}")).is_some() || self.listing(tool).is_some();
        let names_it = |text: &str| {
            let code = text.lines().map(|line| line.split('#').next().unwrap_or(""));
            code.flat_map(|line| line.split(|letter| !is_in_a_name(letter)))
                .any(|word| is_or_extends(word, tool))
        };
        let other = self.others.iter().find(|(_, text)| names_it(text));
        is_in_manifest.then_some(PYPROJECT).or(own_file).or(other.map(|(name, _)| name.as_str()))
    }

    fn listing(&self, tool: &str) -> Option<Listed<'_>> {
        let lists = |list: &Value| match list {
            Value::Array(specs) => specs.iter().filter_map(Value::as_str).any(|spec| {
                spec.split(|letter| !is_in_a_name(letter))
                    .next()
                    .is_some_and(|name| is_or_extends(name, tool))
            }),
            Value::Table(versions) => versions.keys().any(|name| is_or_extends(name, tool)),
            _ => false,
        };
        // A group's name goes into a shell command.
        let named = |key: &str| {
            let groups = at(&self.manifest, key)?.as_table()?.iter();
            groups
                .filter(|(name, _)| name.chars().all(is_in_a_name))
                .filter(|(_, group)| lists(group.get("dependencies").unwrap_or(group)))
                .map(|(name, _)| name.as_str())
                .min_by_key(|name| (*name != "dev", !name.starts_with("test"), name.len()))
        };
        let always = |keys: &[&str]| {
            let is_listed = keys.iter().filter_map(|key| at(&self.manifest, key)).any(lists);
            is_listed.then_some(Listed::Always)
        };
        always(&[
            "project.dependencies",
            "tool.uv.dev-dependencies",
            "tool.poetry.dev-dependencies",
        ])
        .or_else(|| named("dependency-groups").or(named("tool.poetry.group")).map(Listed::Group))
        .or_else(|| {
            named("project.optional-dependencies")
                .or(named("tool.poetry.extras"))
                .map(Listed::Extra)
        })
        .or_else(|| always(&["tool.poetry.dependencies"]))
    }
}

fn is_in_a_name(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || "-_.".contains(letter)
}

/// A plug-in such as `pytest-cov` brings its tool with it.
fn is_or_extends(package: &str, tool: &str) -> bool {
    package.split(['-', '_']).next().is_some_and(|name| name.eq_ignore_ascii_case(tool))
}

use gatewright_source::path;

use super::Role::*;
use super::{BareMembers, Definition, Roles};
use crate::imports::{Import, named, renamed, words};
use crate::modules::{Module, Modules, PACKAGE_MARKER, folder_of, join, upwards};
use crate::testing::Enclosure;
use crate::{Code, Kind, Suite, Switch};

pub(super) const PYTHON: Definition = Definition {
    interpreters: &["python"],
    imports: |statement| (imports(&words(statement)), false),
    find_module: |modules, from, written| {
        find_module(modules, folder_of(&modules.files[from].path), written)
    },
    submodule: |modules, module, name| match module {
        Module::Folder(folder) => module_at(modules, folder, name),
        Module::File(file) => {
            module_at(modules, modules.files[file].path.strip_suffix(PACKAGE_MARKER)?, name)
        }
        Module::Named(_) => None,
    },
    expected_place,
    dependency: |_, import| {
        let first = import.module.split('.').next().filter(|first| !first.is_empty())?;
        (!first.starts_with('_') && !STANDARD.split(' ').any(|known| known == first))
            .then_some(first)
    },
    declared_in: &[
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "requirements",
        "Pipfile",
        "poetry.lock",
        "uv.lock",
        "tox.ini",
        "environment.y",
    ],
    own_words: &["self", "cls"],
    bare_members: BareMembers::InClassBody,
    before_bases: "(",
    has_docstrings: true,
    is_public: |own, _| {
        let is_private = |name: &str| name.starts_with('_') && !name.starts_with("__init__");
        let is_in_private_module =
            || own.file.path.split('/').any(is_private) && !own.is_imported_whole();
        !is_private(own.name)
            && (own.is_member
                || !(own.file.text.contains("\n__all__")
                    || own.file.text.starts_with("__all__")
                    || is_in_private_module()))
    },
    entry_points: &["__getattr__", "__dir__"],
    collects: |file| {
        let stem = path::stem(file);
        stem.starts_with("test_") || stem.ends_with("_test") || stem == "tests"
    },
    tests: |root| {
        let mut suite = Suite::default();
        find_tests(root, &Enclosure::default(), root, &mut suite);
        suite
    },
    switches: &[
        ("skipif skipIf skipUnless pytest.importorskip", Switch::SkipIf),
        ("mark.xfail pytest.xfail expectedFailure", Switch::ExpectFailure),
        ("mark.skip pytest.skip unittest.skip @.skip skipTest SkipTest __test__", Switch::Skip),
    ],
    ..Definition::plain(&["py", "pyi"], || tree_sitter_python::LANGUAGE.into(), ROLES)
};

/// The standard library, of Python 3.11 to 3.14.
const STANDARD: &str = "abc aifc annotationlib antigravity argparse array ast asynchat asyncio asyncore atexit \
    audioop base64 bdb binascii bisect builtins bz2 cProfile calendar cgi cgitb chunk cmath cmd \
    code codecs codeop collections colorsys compileall compression concurrent configparser \
    contextlib contextvars copy copyreg crypt csv ctypes curses dataclasses datetime dbm decimal \
    difflib dis distutils doctest email encodings ensurepip enum errno faulthandler fcntl \
    filecmp fileinput fnmatch fractions ftplib functools gc genericpath getopt getpass gettext \
    glob graphlib grp gzip hashlib heapq hmac html http idlelib imaplib imghdr imp importlib \
    inspect io ipaddress itertools json keyword lib2to3 linecache locale logging lzma mailbox \
    mailcap marshal math mimetypes mmap modulefinder msilib msvcrt multiprocessing netrc nis \
    nntplib nt ntpath nturl2path numbers opcode operator optparse os ossaudiodev pathlib pdb \
    pickle pickletools pipes pkgutil platform plistlib poplib posix posixpath pprint profile \
    pstats pty pwd py_compile pyclbr pydoc pydoc_data pyexpat queue quopri random re readline \
    reprlib resource rlcompleter runpy sched secrets select selectors shelve shlex shutil signal \
    site smtpd smtplib sndhdr socket socketserver spwd sqlite3 sre_compile sre_constants \
    sre_parse ssl stat statistics string stringprep struct subprocess sunau symtable sys \
    sysconfig syslog tabnanny tarfile telnetlib tempfile termios test textwrap this threading \
    time timeit tkinter token tokenize tomllib trace traceback tracemalloc tty turtle turtledemo \
    types typing unicodedata unittest urllib uu uuid venv warnings wave weakref webbrowser \
    winreg winsound wsgiref xdrlib xml xmlrpc zipapp zipfile zipimport zlib zoneinfo";

const ROLES: Roles = &[
    ("identifier", Name),
    (".", Dot),
    ("comment", Opaque),
    ("import_statement import_from_statement", Import),
    ("function_definition", Defines(Kind::Function)),
    ("class_definition", Defines(Kind::Class)),
    ("assignment", Variable("left", "right")),
    ("for_statement for_in_clause", Binds("left")),
    ("default_parameter typed_default_parameter named_expression", Binds("name")),
    (
        "parameters lambda_parameters typed_parameter list_splat_pattern dictionary_splat_pattern as_pattern_target",
        BindsChildren,
    ),
    ("keyword_argument", Labels),
];

fn imports(words: &[&str]) -> Vec<Import> {
    match words.iter().position(|word| *word == "import") {
        Some(0) => {
            let import = |(module, alias): (String, Option<&str>)| {
                let first = module.split('.').next().unwrap_or("");
                Import::new(
                    alias.unwrap_or(first),
                    if alias.is_some() { &module } else { first },
                    &[],
                )
            };
            renamed(&words[1..]).into_iter().map(import).collect()
        }
        Some(at) => named(&words[1..at].concat(), &words[at + 1..]),
        None => Vec::new(),
    }
}

fn is_package(modules: &Modules<'_>, folder: &str) -> bool {
    modules.by_path.contains_key(join(folder, PACKAGE_MARKER).as_str())
}

fn module_at<'m>(modules: &Modules<'m>, folder: &str, dotted: &str) -> Option<Module<'m>> {
    let stem = join(folder, &dotted.replace('.', "/"));
    modules.first(&stem, &["/__init__.py", ".py", ".pyi"]).or_else(|| modules.folder(&stem))
}

fn find_module<'m>(modules: &Modules<'m>, folder: &str, written: &str) -> Option<Module<'m>> {
    let dotted = written.trim_start_matches('.');
    if let Some(levels) = (written.len() - dotted.len()).checked_sub(1) {
        return module_at(modules, upwards(folder).nth(levels)?, dotted);
    }
    // Inside a package, `import json` is not the `json.py` beside it.
    let own = upwards(folder).filter(|above| {
        !is_package(modules, above) && (above.is_empty() || !is_package(modules, folder_of(above)))
    });
    let others =
        modules.package_roots.get(dotted.split('.').next()?).into_iter().flatten().copied();
    own.chain(others).chain(["src"]).find_map(|root| module_at(modules, root, dotted))
}

fn expected_place(modules: &Modules<'_>, from: usize, written: &str) -> Option<String> {
    let dotted = written.trim_start_matches('.');
    let root = match (written.len() - dotted.len()).checked_sub(1) {
        Some(levels) => upwards(folder_of(&modules.files[from].path)).nth(levels)?,
        None => modules.package_roots.get(dotted.split('.').next()?)?.first()?,
    };
    Some(join(root, &dotted.replace('.', "/")))
}

/// As pytest and unittest collect them from a module or a class.
fn find_tests<'t>(block: Code<'t>, outer: &Enclosure<'t>, root: Code<'t>, suite: &mut Suite<'t>) {
    let (mut statements, mut here) = (Vec::new(), outer.clone());
    block.walk(|code| {
        let is_statement =
            code.kind().ends_with("_definition") || code.kind() == "expression_statement";
        statements.extend(is_statement.then_some(code));
        !is_statement
    });
    let applies_to_all = |statement: &&Code<'_>| {
        let text = statement.text();
        ["pytestmark", "pytest.skip(", "pytest.importorskip("]
            .iter()
            .any(|start| text.starts_with(start))
            || (text.starts_with("__test__") && text.ends_with("False"))
    };
    here.marks.extend(statements.iter().filter(applies_to_all));
    let mut defined = rustc_hash::FxHashSet::default();
    // Backwards, since a later definition of a name replaces an earlier one.
    for whole in statements.into_iter().rev() {
        let definition = whole.field("definition").unwrap_or(whole);
        let (Some(name), Some(body)) = (definition.field("name"), definition.field("body")) else {
            continue;
        };
        let mut marks = whole.children();
        marks.retain(|mark| mark.kind() == "decorator");
        if whole.parent().is_some_and(|parent| parent.span() == block.span())
            && !defined.insert(name.text())
        {
            continue;
        } else if definition.kind() == "class_definition" {
            let has_base = definition
                .field("superclasses")
                .is_some_and(|bases| !["()", "(object)"].contains(&bases.text()));
            let is_mixed_in = || {
                ["(", " "].iter().any(|before| {
                    [",", ")"].iter().any(|after| {
                        root.text().contains(&format!("{before}{}{after}", name.text()))
                    })
                })
            };
            if let Some(inner) = here
                .enter(name.text(), &marks)
                .filter(|_| name.text().starts_with("Test") || has_base || is_mixed_in())
            {
                find_tests(body, &inner, root, suite);
            }
        } else if name.text().starts_with("test")
            && !marks.iter().any(|mark| mark.leading_names().any(|name| name == "fixture"))
        {
            suite.tests.push(here.test(name, whole, Some(body), &marks));
        }
    }
}

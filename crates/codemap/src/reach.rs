//! Whether anything but tests leads to a function or a class.
//!
//! The map cannot resolve every call, so a name counts wherever it stands in code. A namesake can hide
//! that a function is unused, but a call that the map does not understand raises no alarm.

use gatewright_source::{Span, path};
use rustc_hash::{FxHashMap, FxHashSet};
use tree_sitter::Tree;

use crate::extract::is_name_character;
use crate::imports::EVERYTHING;
use crate::inspect::Inspector;
use crate::shape::{is_docstring, marks};
use crate::{Code, CodeMap, Kind, SourceFile, SymbolId, is_test_file};

/// Past this many functions that only call each other, the search gives up.
const MOST_VISITED: usize = 200;
/// Any other decorator, attribute or annotation may hand the function to a framework.
const INERT_MARKS: &str = "staticmethod classmethod property cached_property cache lru_cache \
    contextmanager asynccontextmanager overload final dataclass inline must_use allow expect cfg \
    doc derive repr track_caller Deprecated Obsolete SuppressWarnings SafeVarargs Nullable NonNull";
/// The files whose exports are a package's interface.
const ENTRY_FILES: [&str; 4] = ["__init__", "index", "lib", "mod"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Only tests lead to it, or nothing does.
    Unreached,
    /// No code of the project leads to it, but its users or a framework may.
    FromOutside,
    Reached,
}

/// What the code alone does not say.
pub struct Origins<'a> {
    /// Whatever these use is in use, as is whatever stands outside any function.
    pub is_in_use: &'a dyn Fn(SymbolId) -> bool,
    /// Whether a file that is no code, such as a manifest or a template, has this name.
    pub is_named_elsewhere: &'a dyn Fn(&str) -> bool,
}

enum Mention {
    /// By this function or class, or by code outside any.
    Use(Option<SymbolId>),
    Export {
        is_entry: bool,
    },
}

struct Search<'m> {
    map: &'m CodeMap,
    /// Each file that has been parsed, with its test code.
    trees: FxHashMap<usize, Option<(Tree, Vec<Span>)>>,
}

/// Where `name` stands in `text` as a whole word.
fn places_of<'t>(name: &'t str, text: &'t str) -> impl Iterator<Item = Span> + 't {
    let is_whole = |span: &Span| {
        !text[..span.start()].ends_with(|sign: char| sign != '$' && is_name_character(sign))
            && !text[span.end()..].starts_with(is_name_character)
    };
    text.match_indices(name).map(|(at, name)| Span::sized(at, name.len())).filter(is_whole)
}

impl CodeMap {
    /// With `needs_caller`, it is not enough that the symbol itself is public or exported.
    pub fn reach(&self, start: SymbolId, needs_caller: bool, origins: &Origins<'_>) -> Reach {
        let mut search = Search { map: self, trees: FxHashMap::default() };
        let is_a_test = |(_, test_code): (Code<'_>, &[Span])| {
            test_code.iter().any(|part| part.covers(self.symbol(start).span))
        };
        // Tests that stand among the code, and their helpers, need no other caller.
        if search.parsed(start.file()).is_some_and(is_a_test) {
            return Reach::Reached;
        }
        let (mut seen, mut pending) = (FxHashSet::from_iter([start]), vec![start]);
        let mut best = Reach::Unreached;
        while let Some(id) = pending.pop() {
            if (id != start && (origins.is_in_use)(id)) || search.is_called_by_others(id) {
                return Reach::Reached;
            } else if seen.len() > MOST_VISITED {
                return Reach::FromOutside;
            }
            let may_be_api = !needs_caller || id != start;
            let mut users = Vec::from_iter(self.class_that_calls(id));
            // Most functions are called in their own file, and the first caller in use ends the search.
            let others = (0..self.files.len()).filter(|at| *at != id.file());
            let is_special = !users.is_empty();
            let files = [id.file()].into_iter().chain(others).filter(|_| !is_special);
            for mention in files.flat_map(|at| search.mentions(id, at)) {
                match mention {
                    Mention::Use(None) => return Reach::Reached,
                    Mention::Use(Some(user)) if user != start && (origins.is_in_use)(user) => {
                        return Reach::Reached;
                    }
                    Mention::Use(Some(user)) => users.push(user),
                    Mention::Export { .. } if !may_be_api => {}
                    Mention::Export { is_entry: true } => return Reach::Reached,
                    Mention::Export { is_entry: false } => best = Reach::FromOutside,
                }
            }
            if best == Reach::Unreached
                && (self.is_named_in_parts(id) || (may_be_api && self.is_open_to_outside(id)))
            {
                best = Reach::FromOutside;
            }
            pending.extend(users.into_iter().filter(|user| seen.insert(*user)));
        }
        let mut names = seen.iter().map(|id| self.name(*id));
        if names.any(origins.is_named_elsewhere) { Reach::Reached } else { best }
    }

    fn holder(&self, id: SymbolId) -> Option<SymbolId> {
        (!self.is_top_level(id)).then(|| SymbolId::new(id.file(), self.symbol(id).parent as usize))
    }

    /// The language calls a constructor or a special method wherever its class is used.
    fn class_that_calls(&self, id: SymbolId) -> Option<SymbolId> {
        let (name, class) = (self.name(id), self.holder(id)?);
        let is_special = name.starts_with("__") && name.ends_with("__");
        (is_special || name == "constructor" || name == self.name(class)).then_some(class)
    }

    /// Whether its file builds the name from a string, as in `getattr(self, "on_" + event)`.
    fn is_named_in_parts(&self, id: SymbolId) -> bool {
        let (name, text) = (self.name(id), &self.files[id.file()].text);
        let cuts = name
            .char_indices()
            .filter(|&(at, next)| at > 1 && (name[..at].ends_with('_') || next.is_uppercase()));
        cuts.flat_map(|(at, _)| text.match_indices(&name[..at])).any(|(at, start)| {
            text[..at].ends_with(['"', '\'', '`'])
                && ["\" +", "' +", "\"+", "'+", "{", "${", "%"]
                    .iter()
                    .any(|joint| text[at + start.len()..].starts_with(joint))
        })
    }

    /// It is public, or it may be a hook of a base class from another project.
    fn is_open_to_outside(&self, id: SymbolId) -> bool {
        let (file, symbol) = (&self.files[id.file()], self.symbol(id));
        let class = self.holder(id).filter(|class| self.symbol(*class).kind != Kind::Module);
        let has_foreign_base = |class: SymbolId| {
            let family = self.family(class);
            let names: Vec<&str> = family.iter().map(|kin| self.name(*kin)).collect();
            family.iter().any(|kin| {
                Inspector::of(&self.files[kin.file()]).may_have(self.symbol(*kin), &names, "")
            })
        };
        let declared =
            Declared { map: self, file, name: self.name(id), is_member: class.is_some() };
        class.is_some_and(|class| self.symbol(class).kind == Kind::Interface)
            || (file.language.definition().is_public)(&declared, lead(file, symbol))
            || (class.or(Some(id))).is_some_and(|class| {
                self.symbol(class).kind == Kind::Class && has_foreign_base(class)
            })
    }
}

/// A function or class, for its language to say whether other projects can use it.
pub(crate) struct Declared<'m> {
    pub map: &'m CodeMap,
    pub file: &'m SourceFile,
    pub name: &'m str,
    pub is_member: bool,
}

impl Declared<'_> {
    /// Whether another file imports all that its file defines.
    pub fn is_imported_whole(&self) -> bool {
        let stem = path::stem(&self.file.path);
        let mut imports = self.map.files.iter().flat_map(|file| &file.imports);
        imports.any(|import| import.local == EVERYTHING && import.module.ends_with(stem))
    }
}

/// What stands before a symbol's name, such as `pub async fn `.
fn lead<'f>(file: &'f SourceFile, symbol: &crate::Symbol) -> &'f str {
    let before = file.text[..symbol.span.start()].rfind(['\n', '{', '}', ';']);
    file.text.get(before.map_or(0, |at| at + 1)..symbol.name.start()).unwrap_or("")
}

impl Search<'_> {
    fn parsed(&mut self, at: usize) -> Option<(Code<'_>, &[Span])> {
        let file = &self.map.files[at];
        let parse = || {
            let tree = file.language.parse(&file.text)?;
            let test_code = file.test_code(Code::new(tree.root_node(), &file.text));
            Some((tree, test_code))
        };
        let (tree, test_code) = self.trees.entry(at).or_insert_with(parse).as_ref()?;
        Some((Code::new(tree.root_node(), &file.text), test_code))
    }

    /// An entry point, an override, a value that is handed on, or something that a decorator registers.
    fn is_called_by_others(&mut self, id: SymbolId) -> bool {
        let (map, name) = (self.map, self.map.name(id));
        let (file, class) = (&map.files[id.file()], map.holder(id));
        let overrides = |class: SymbolId| {
            let own = map.symbol(class);
            let is_inherited = |member: &SymbolId| {
                map.name(*member) == name
                    && map.holder(*member).is_some_and(|kin| map.name(kin) != map.name(class))
            };
            (own.kind == Kind::Impl && places_of("for", lead(file, own)).next().is_some())
                || map.members(class).iter().any(is_inherited)
        };
        let registers = |mark: &Code<'_>| {
            let last = mark.leading_names().last();
            last.is_some_and(|last| !INERT_MARKS.split(' ').any(|inert| inert == last))
        };
        // As in `serve({ fetch() {} })`. A member of a named object is called by its name instead.
        let is_handed_on = |root: Code<'_>| {
            let outer = root.at(map.symbol(id).span).and_then(Code::parent);
            outer.is_some_and(|outer| {
                ["object", "arguments", "return_statement"].contains(&outer.kind())
            }) && class.is_none_or(|holder| map.symbol(holder).kind != Kind::Constant)
        };
        let is_entry = name.eq_ignore_ascii_case("main")
            || (class.is_none() && file.language.definition().entry_points.contains(&name));
        is_entry
            || ["export default", "override "]
                .iter()
                .any(|it| lead(file, map.symbol(id)).contains(it))
            || class.is_some_and(overrides)
            || (self.parsed(id.file())).is_some_and(|(root, _)| {
                is_handed_on(root) || marks(root, map.symbol(id)).iter().any(registers)
            })
    }

    fn mentions(&mut self, id: SymbolId, at: usize) -> Vec<Mention> {
        let (map, name) = (self.map, self.map.name(id).trim_start_matches('#'));
        let (file, mut found) = (&map.files[at], Vec::new());
        if is_test_file(&file.path) || places_of(name, &file.text).next().is_none() {
            return found;
        }
        let own_parts = map.family(id).into_iter().filter(|kin| map.name(*kin) == map.name(id));
        let own_parts: Vec<SymbolId> = own_parts.collect();
        // A function of the same name in this file hides ours.
        let is_hidden = at != id.file()
            && map.is_top_level(id)
            && map.symbols_in(at).any(|other| map.is_top_level(other) && map.name(other) == name);
        let is_elsewhere = |span: &Span| {
            (!is_hidden || file.text[..span.start()].ends_with(['.', ':']))
                && file.symbols.iter().all(|symbol| !symbol.name.covers(*span))
                && !(own_parts.iter())
                    .any(|part| part.file() == at && map.symbol(*part).span.covers(*span))
        };
        let renames = file.imports.iter().filter(|import| {
            import.local != name && import.path.last().is_some_and(|last| last == name)
        });
        let renamed = renames.flat_map(|import| places_of(&import.local, &file.text));
        let in_markup = file.language.definition().uses_in_markup.map(|find| find(&file.text));
        let is_it = |chain: &Span| places_of(name, chain.of(&file.text)).next().is_some();
        let is_used = !is_hidden && in_markup.iter().flatten().any(is_it);
        found.extend(is_used.then_some(Mention::Use(None)));
        let Some((root, test_code)) = self.parsed(at) else { return found };
        let places = places_of(name, &file.text).filter(is_elsewhere).chain(renamed);
        let in_code = places.filter(|span| !test_code.iter().any(|part| part.covers(*span)));
        found.extend(in_code.filter_map(|span| mention(map, at, root.at(span)?, span)));
        found
    }
}

/// What a name does at `span`, which `leaf` holds. `None` in a comment, in prose and in an import.
fn mention(map: &CodeMap, at: usize, leaf: Code<'_>, span: Span) -> Option<Mention> {
    let file = &map.files[at];
    let around: Vec<Code<'_>> = [leaf].into_iter().chain(leaf.ancestors().take(64)).collect();
    // A string names a function only by itself, as in "app.jobs:sweep", and not in a sentence.
    let is_prose =
        leaf.text().contains(char::is_whitespace) && !file.text[span.end()..].starts_with('(');
    if is_prose
        || !(leaf.is_leaf() || leaf.is_string() || leaf.kind().contains("content"))
        || around.iter().any(|code| code.is_comment() || is_docstring(file, *code))
    {
        return None;
    }
    let is_entry = ENTRY_FILES.contains(&path::stem(&file.path));
    let statement = around.iter().rev().nth(1).map_or("", |statement| statement.text());
    // The statement of an import may hold code too, as `export default function` does.
    let name = span.of(&file.text);
    let import = file.imports.iter().find(|import| {
        import.span.covers(span)
            && file.symbols.iter().all(|symbol| !import.span.covers(symbol.span))
            && (import.local == name
                || import.module.contains(name)
                || import.path.iter().any(|part| part == name))
    });
    let lists_exports = ["export {", "export{", "module.exports", "exports.", "export default"]
        .iter()
        .any(|start| statement.starts_with(start))
        && !statement.contains('(');
    if statement.starts_with("__all__") {
        return Some(Mention::Export { is_entry: true });
    } else if lists_exports {
        return Some(Mention::Export { is_entry });
    } else if let Some(import) = import {
        let passes_it_on = import.span.of(&file.text).starts_with("pub use")
            || path::stem(&file.path) == "__init__";
        return passes_it_on.then_some(Mention::Export { is_entry });
    }
    let holders = || map.symbols_in(at).filter(|id| map.symbol(*id).span.covers(span));
    let function = holders().find(|id| map.symbol(*id).kind.is_callable());
    Some(Mention::Use(
        function.or_else(|| holders().find(|id| map.symbol(*id).kind == Kind::Class)),
    ))
}

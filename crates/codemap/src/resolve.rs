//! Follows each use of a name to its definition, through scopes and imports. A name that cannot be
//! followed gives no reference: nothing is matched by its spelling alone.

mod missing;
mod namespaces;

use gatewright_source::Span;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::extract::{TOP, Use, is_name_character};
use crate::imports::{EVERYTHING, Import};
use crate::language::{BareMembers, Definition};
use crate::modules::{Module, Modules, Package};
use crate::{Kind, Reference, SourceFile, Symbol, SymbolId};

/// How far re-exports and base classes are followed.
const MOST_STEPS: usize = 12;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Target<'m> {
    Module(Module<'m>),
    Symbol(SymbolId),
}

/// One file's names, each by the symbol that it stands in.
#[derive(Default)]
struct Scopes<'m> {
    symbols: FxHashMap<(u32, &'m str), u32>,
    /// A variable's type is kept only while every binding of it agrees.
    variables: FxHashMap<(u32, &'m str), Span>,
    imports: FxHashMap<&'m str, Vec<&'m Import>>,
}

/// The files and names that one search has been through, since imports may run in a circle.
type Seen<'m> = FxHashSet<(usize, &'m str, bool)>;

pub(crate) struct Resolver<'m> {
    files: &'m [SourceFile],
    modules: Modules<'m>,
    scopes: Vec<Scopes<'m>>,
    /// What Go and Java packages define.
    in_packages: FxHashMap<(Module<'m>, &'m str), SymbolId>,
    pub impls: FxHashMap<SymbolId, Vec<SymbolId>>,
    pub bases: FxHashMap<SymbolId, Vec<SymbolId>>,
}

fn names(chain: &str) -> impl Iterator<Item = &str> + Clone {
    chain
        .split(|character| !is_name_character(character) && character != '#')
        .filter(|name| !name.is_empty())
}

impl<'m> Scopes<'m> {
    fn of(file: &'m SourceFile) -> Self {
        let mut scopes = Self::default();
        for (at, symbol) in
            file.symbols.iter().enumerate().filter(|(_, symbol)| symbol.kind != Kind::Impl)
        {
            let known =
                scopes.symbols.entry((symbol.parent, file.name(symbol))).or_insert(at as u32);
            if file.symbols[*known as usize].kind == Kind::Field && symbol.kind != Kind::Field {
                *known = at as u32;
            }
        }
        for variable in &file.variables {
            let kind = scopes
                .variables
                .entry((variable.owner, variable.name.of(&file.text)))
                .or_insert(variable.kind);
            if kind.of(&file.text) != variable.kind.of(&file.text) {
                *kind = Span::default();
            }
        }
        file.imports
            .iter()
            .for_each(|import| scopes.imports.entry(&import.local).or_default().push(import));
        scopes
    }
}

impl<'m> Resolver<'m> {
    pub fn new(files: &'m [SourceFile], packages: &'m [Package]) -> Self {
        let scopes = files.par_iter().map(Scopes::of).collect();
        let mut resolver = Self {
            files,
            modules: Modules::new(files, packages),
            scopes,
            in_packages: Default::default(),
            impls: Default::default(),
            bases: Default::default(),
        };
        for (at, file) in files.iter().enumerate() {
            if resolver.language(at).has_namespaces {
                continue;
            }
            let Some(package) = resolver.modules.around(at) else { continue };
            for (index, symbol) in file
                .symbols
                .iter()
                .enumerate()
                .filter(|(_, symbol)| symbol.parent == TOP && symbol.kind != Kind::Impl)
            {
                resolver
                    .in_packages
                    .entry((package, file.name(symbol)))
                    .or_insert(SymbolId::new(at, index));
            }
        }
        resolver.fill_namespaces();
        resolver.share_global_usings();
        let links: Vec<Vec<(SymbolId, SymbolId)>> =
            (0..files.len()).into_par_iter().map(|file| resolver.links_in(file)).collect();
        for (own, other) in links.into_iter().flatten() {
            match resolver.symbol(own).kind {
                Kind::Impl => resolver.impls.entry(other).or_default().push(own),
                _ => resolver.bases.entry(own).or_default().push(other),
            }
        }
        resolver
    }

    fn language(&self, file: usize) -> &'static Definition {
        self.files[file].language.definition()
    }

    fn symbol(&self, id: SymbolId) -> &'m Symbol {
        &self.files[id.file()].symbols[id.index()]
    }

    /// Each impl block with its type, and each class with its bases.
    fn links_in(&self, at: usize) -> Vec<(SymbolId, SymbolId)> {
        let file = &self.files[at];
        let impls = file
            .symbols
            .iter()
            .enumerate()
            .filter(|(_, symbol)| symbol.kind == Kind::Impl)
            .map(|(index, symbol)| (index, symbol.name));
        let is_base = |used: &&Use| {
            let is_argument =
                || file.text[..used.chain.start()].trim_end().ends_with(['<', '[', '=', '@']);
            file.symbols.get(used.owner as usize).is_some_and(|class| {
                matches!(class.kind, Kind::Class | Kind::Interface)
                    && (class.name.end()..class.body as usize).contains(&used.chain.start())
                    && !is_argument()
            })
        };
        let bases = file.uses.iter().filter(is_base).map(|used| (used.owner as usize, used.chain));
        let link = |(index, chain): (usize, Span)| {
            Some((
                SymbolId::new(at, index),
                self.type_named(at, file.symbols[index].parent, chain)?,
            ))
        };
        impls.chain(bases).filter_map(link).filter(|(own, other)| own != other).collect()
    }

    /// The type that a chain names, or that it is the constructor of.
    fn type_named(&self, file: usize, owner: u32, chain: Span) -> Option<SymbolId> {
        let mut names = names(chain.of(&self.files[file].text))
            .filter(|name| !["new", "default"].contains(name));
        let first = names.next()?;
        let start = self
            .own_type(file, owner, first)
            .map(Target::Symbol)
            .or_else(|| self.in_scope(file, owner, first, true))?;
        match names
            .try_fold(start, |target, name| self.member(target, name, true, &mut Seen::default()))?
        {
            Target::Symbol(id) => Some(id).filter(|id| self.symbol(*id).kind.has_members()),
            Target::Module(_) => None,
        }
    }

    fn owners(&self, file: usize, owner: u32) -> impl Iterator<Item = (u32, &'m Symbol)> + use<'m> {
        let symbols = &self.files[file].symbols;
        let with_symbol = |at: u32| Some((at, symbols.get(at as usize)?));
        std::iter::successors(with_symbol(owner), move |(_, symbol)| {
            Some((symbol.parent, symbols.get(symbol.parent as usize)?))
        })
        .take(32)
    }

    /// What `self` and its like stand for.
    fn own_type(&self, file: usize, owner: u32, name: &str) -> Option<SymbolId> {
        let words = self.language(file).own_words;
        let (at, class) = words.contains(&name).then(|| {
            self.owners(file, owner)
                .find(|(_, symbol)| symbol.kind.has_members() && symbol.kind != Kind::Type)
        })??;
        let is_named = class.kind == Kind::Impl && self.files[file].name(class) != "Self";
        is_named
            .then(|| self.type_named(file, class.parent, class.name))
            .flatten()
            .or(Some(SymbolId::new(file, at as usize)))
    }

    fn in_scope(
        &self,
        file: usize,
        owner: u32,
        name: &'m str,
        has_more: bool,
    ) -> Option<Target<'m>> {
        self.nested(file, owner, name)
            .unwrap_or_else(|| self.at_top(file, name, has_more, &mut Seen::default()))
    }

    /// `Some` if the name is settled below the top of the file, if only as a variable.
    fn nested(&self, file: usize, owner: u32, name: &'m str) -> Option<Option<Target<'m>>> {
        let (scopes, language) = (&self.scopes[file], self.language(file));
        if language.has_paths && matches!(name, "crate" | "super" | "self") {
            return Some(self.path_anchor(file, owner, name));
        }
        for (at, symbol) in self.owners(file, owner) {
            let id = SymbolId::new(file, at as usize);
            if scopes.variables.contains_key(&(at, name)) {
                return Some(None);
            }
            let inner =
                scopes.symbols.get(&(at, name)).map(|&inner| SymbolId::new(file, inner as usize));
            let found = match symbol.kind {
                _ if language.bare_members == BareMembers::InMethodsToo
                    && symbol.kind.has_members() =>
                {
                    // A class's name is not its constructor.
                    self.member_of_type(id, name, true, MOST_STEPS)
                        .filter(|_| self.files[file].name(symbol) != name)
                        .filter(|member| {
                            let file = &self.files[member.file()];
                            self.symbol(*member).kind != Kind::Field
                                || !file
                                    .is_named_after_its_type(&file.text, self.symbol(*member).name)
                        })
                }
                Kind::Class if language.bare_members == BareMembers::InClassBody && at == owner => {
                    inner
                }
                Kind::Function | Kind::Method | Kind::Module | Kind::Constant => {
                    inner.filter(|inner| self.is_declared(*inner))
                }
                _ => None,
            };
            if let Some(found) = found {
                return Some(Some(Target::Symbol(found)));
            }
        }
        (owner == TOP && scopes.variables.contains_key(&(TOP, name))).then_some(None)
    }

    /// A method of an object literal, or a field of an inline type, is in no scope.
    fn is_declared(&self, id: SymbolId) -> bool {
        let (file, symbol) = (&self.files[id.file()], self.symbol(id));
        let is_property = || {
            let before = file.text[..symbol.name.start()].trim_end();
            symbol.kind == Kind::Function
                && !["function", "*", "const", "let", "var"]
                    .iter()
                    .any(|word| before.ends_with(word))
        };
        symbol.kind != Kind::Field
            && !(file.language.definition().has_object_literals && is_property())
    }

    fn path_anchor(&self, file: usize, owner: u32, name: &str) -> Option<Target<'m>> {
        let mut inline = self
            .owners(file, owner)
            .filter(|(_, symbol)| symbol.kind == Kind::Module)
            .map(|(at, _)| Target::Symbol(SymbolId::new(file, at as usize)));
        let whole = |file| Target::Module(Module::File(file));
        match name {
            "crate" => std::iter::successors(Some(file), |file| self.modules.parent_module(*file))
                .take(64)
                .last()
                .map(whole),
            "self" => inline.next().or(Some(whole(file))),
            _ if inline.next().is_some() => inline.next().or(Some(whole(file))),
            _ => self.modules.parent_module(file).map(whole),
        }
    }

    /// `has_more` says that a member follows, which tells a Rust module from a function of its name.
    fn at_top(
        &self,
        file: usize,
        name: &'m str,
        has_more: bool,
        seen: &mut Seen<'m>,
    ) -> Option<Target<'m>> {
        if !seen.insert((file, name, has_more)) || seen.len() > 2_000 {
            return None;
        }
        let (scopes, has_paths) = (&self.scopes[file], self.language(file).has_paths);
        let own = scopes
            .symbols
            .get(&(TOP, name))
            .map(|&at| SymbolId::new(file, at as usize))
            .filter(|id| self.is_declared(*id));
        if let Some(own) =
            own.filter(|own| !(has_paths && has_more && self.symbol(*own).kind == Kind::Function))
        {
            return Some(Target::Symbol(own));
        }
        if let Some(imports) = scopes.imports.get(name) {
            let is_module = |import: &&&Import| !import.module.is_empty();
            let (first, rest): (Vec<&&Import>, Vec<_>) =
                imports.iter().partition(|import| is_module(import) == has_more);
            // A name that is imported from outside the project is none of ours.
            return first
                .into_iter()
                .chain(rest)
                .find_map(|import| self.imported(file, import, has_more, seen));
        }
        let in_package =
            self.modules.around(file).and_then(|package| self.in_packages.get(&(package, name)));
        in_package
            .map(|id| Target::Symbol(*id))
            .or_else(|| {
                let mut globs = scopes.imports.get(EVERYTHING).into_iter().flatten();
                globs.find_map(|glob| {
                    self.member(
                        self.imported(file, glob, true, &mut Self::fresh_for_glob(seen, file))?,
                        name,
                        has_more,
                        seen,
                    )
                })
            })
            .or_else(|| {
                self.modules.crate_root(name).filter(|_| has_paths && has_more).map(Target::Module)
            })
            .or_else(|| {
                let outermost = self.language(file).has_namespaces.then_some(Module::Named(""))?;
                self.member(Target::Module(outermost), name, has_more, seen)
            })
    }

    /// The way to a glob's module must not count as a search of it, and must still end.
    fn fresh_for_glob(seen: &Seen<'m>, file: usize) -> Seen<'m> {
        seen.iter().copied().filter(|(other, ..)| *other == file).collect()
    }

    fn imported(
        &self,
        file: usize,
        import: &'m Import,
        has_more: bool,
        seen: &mut Seen<'m>,
    ) -> Option<Target<'m>> {
        let (language, mut path) =
            (self.language(file), import.path.iter().map(String::as_str).peekable());
        let mut target = match self.modules.find(file, &import.module) {
            _ if language.has_paths && import.module.is_empty() => match path.next()? {
                anchor @ ("crate" | "super" | "self") => {
                    self.path_anchor(file, import.owner, anchor)?
                }
                first => self
                    .at_top(file, first, has_more || path.peek().is_some(), seen)
                    .or_else(|| self.modules.crate_root(first).map(Target::Module))?,
            },
            // What is imported from may be a class in a package.
            None if matches!(self.modules.around(file), Some(Module::Named(_))) => {
                let (package, class) = import.module.rsplit_once('.')?;
                self.member(Target::Module(self.modules.find(file, package)?), class, true, seen)?
            }
            module => Target::Module(module?),
        };
        while let Some(name) = path.next() {
            target = self.member(target, name, has_more || path.peek().is_some(), seen)?;
        }
        Some(target)
    }

    fn member(
        &self,
        target: Target<'m>,
        name: &'m str,
        has_more: bool,
        seen: &mut Seen<'m>,
    ) -> Option<Target<'m>> {
        match target {
            Target::Module(Module::File(file)) if name == "super" => {
                self.modules.parent_module(file).map(|parent| Target::Module(Module::File(parent)))
            }
            Target::Module(module @ Module::File(file)) => {
                self.at_top(file, name, has_more, seen).or_else(|| self.submodule(module, name))
            }
            Target::Module(module) => {
                let defined = self.in_packages.get(&(module, name)).map(|id| Target::Symbol(*id));
                defined.or_else(|| self.submodule(module, name))
            }
            Target::Symbol(id) if self.symbol(id).kind.is_callable() => None,
            Target::Symbol(id) => {
                self.member_of_type(id, name, !has_more, MOST_STEPS).map(Target::Symbol)
            }
        }
    }

    fn submodule(&self, module: Module<'m>, name: &str) -> Option<Target<'m>> {
        crate::language::submodule(&self.modules, module, name).map(Target::Module)
    }

    /// A Rust type may have a field and a method of one name; `is_called` picks.
    fn member_of_type(
        &self,
        id: SymbolId,
        name: &str,
        is_called: bool,
        steps: usize,
    ) -> Option<SymbolId> {
        let within = |holder: &SymbolId| {
            self.scopes[holder.file()]
                .symbols
                .get(&(holder.index() as u32, name))
                .map(|&at| SymbolId::new(holder.file(), at as usize))
        };
        let of_impls = || self.impls.get(&id)?.iter().find_map(within);
        let own = if is_called {
            of_impls().or_else(|| within(&id))
        } else {
            within(&id).or_else(of_impls)
        };
        own.or_else(|| {
            self.bases
                .get(&id)?
                .iter()
                .take(4)
                .find_map(|base| self.member_of_type(*base, name, is_called, steps.checked_sub(2)?))
        })
    }

    /// The type of `first`, if that is `self` or a variable whose type is known.
    fn type_of_instance(
        &self,
        at: usize,
        used: &Use,
        first: &'m str,
        has_more: bool,
    ) -> Option<SymbolId> {
        let is_path = first == "self" && has_more && self.language(at).has_paths;
        self.own_type(at, used.owner, first).filter(|_| !is_path).or_else(|| {
            let declared =
                |(owner, _)| Some((owner, *self.scopes[at].variables.get(&(owner, first))?));
            let (owner, kind) = self.owners(at, used.owner).find_map(declared)?;
            self.type_named(at, owner, kind)
        })
    }

    pub fn references_in(&self, at: usize) -> Vec<Reference> {
        let (file, mut at_top) = (&self.files[at], FxHashMap::default());
        let Definition { has_commands, has_paths, .. } = *self.language(at);
        let mut resolve = |used: &Use| {
            let chain = used.chain.of(&file.text);
            let mut rest = names(chain).peekable();
            let first = if has_commands {
                rest.by_ref().count().checked_sub(1).map(|_| chain)?
            } else {
                rest.next()?
            };
            let is_called = file.text[used.chain.end()..].starts_with(['(', '!', ':', '<']);
            let has_more =
                rest.peek().is_some() && (!has_paths || chain[first.len()..].starts_with(':'));
            // An instance is no reference to its type; only its members are.
            let (mut target, mut found) = match self.type_of_instance(at, used, first, has_more) {
                Some(class) => (Target::Symbol(class), None),
                None => {
                    let outer = || {
                        *at_top.entry((first, has_more)).or_insert_with(|| {
                            self.at_top(at, first, has_more, &mut Seen::default())
                        })
                    };
                    let target = self.nested(at, used.owner, first).unwrap_or_else(outer)?;
                    (target, Some(target))
                }
            };
            while let Some(name) = rest.next() {
                let is_last = rest.peek().is_none();
                let next = match target {
                    Target::Symbol(id) if !self.symbol(id).kind.is_callable() => self
                        .member_of_type(id, name, is_last && is_called, MOST_STEPS)
                        .map(Target::Symbol),
                    _ => self.member(target, name, !is_last, &mut Seen::default()),
                };
                match next {
                    Some(Target::Symbol(id)) if self.symbol(id).kind == Kind::Field => break,
                    Some(next) => (target, found) = (next, Some(next)),
                    None => break,
                }
            }
            let Some(Target::Symbol(to)) = found else { return None };
            let from = self
                .owners(at, used.owner)
                .find(|(_, symbol)| symbol.kind.is_listed())
                .map(|(owner, _)| SymbolId::new(at, owner as usize));
            (self.symbol(to).kind.is_listed() && Some(to) != from).then_some(Reference {
                file: at as u32,
                line: used.line,
                from,
                to,
            })
        };
        let mut references: Vec<Reference> = file.uses.iter().filter_map(&mut resolve).collect();
        references.dedup();
        references
    }
}

//! The uses and imports whose way to a definition breaks off inside the project.

use gatewright_source::Span;

use super::{MOST_STEPS, Resolver, Seen, Target, names};
use crate::extract::Use;
use crate::imports::{EVERYTHING, Import};
use crate::modules::{Module, folder_of};
use crate::{Holder, Kind, Missing};

impl<'m> Resolver<'m> {
    pub fn missing_in(&self, at: usize) -> Vec<Missing> {
        // Any file that was not read may add to a namespace or a class.
        if self.language(at).has_namespaces {
            return Vec::new();
        }
        let file = &self.files[at];
        let imports = file
            .imports
            .iter()
            .filter_map(|import| Some((import.span, self.break_in_import(at, import)?)));
        let uses =
            file.uses.iter().filter_map(|used| Some((used.chain, self.break_in_use(at, used)?)));
        let missing = |(span, (name, holder)): (Span, (&str, Holder))| {
            let (written, is_part) = (span.of(&file.text), crate::extract::is_name_character);
            let is_whole = |at: &usize| {
                !written[..*at].ends_with(is_part)
                    && !written[at + name.len()..].starts_with(is_part)
            };
            let own = (written.rmatch_indices(name).map(|(at, _)| at).find(is_whole))
                .map(|offset| Span::sized(span.start() + offset, name.len()));
            Missing {
                file: file.path.clone(),
                span: own.unwrap_or(span),
                name: name.into(),
                holder,
            }
        };
        imports.chain(uses).map(missing).collect()
    }

    fn break_in_import(&self, at: usize, import: &'m Import) -> Option<(&'m str, Holder)> {
        let (language, mut path) = (self.language(at), import.path.iter().map(String::as_str));
        let start = match self.modules.find(at, &import.module) {
            _ if language.has_paths && import.module.is_empty() => match path.next()? {
                anchor @ ("crate" | "super" | "self") => {
                    self.path_anchor(at, import.owner, anchor)?
                }
                first => Target::Module(self.modules.crate_root(first)?),
            },
            // What a file exports again from itself is no import.
            Some(_) if import.module.is_empty() => return None,
            Some(module) => Target::Module(module),
            // A static import names a class in place of a package.
            None if language.has_shared_types => {
                let (package, class) = import.module.rsplit_once('.')?;
                let package = Target::Module(self.modules.find(at, package)?);
                return self.break_in_chain(at, package, [class].into_iter().chain(path));
            }
            None => {
                return Some((
                    &import.module,
                    Holder::NoModule((language.expected_place)(&self.modules, at, &import.module)?),
                ));
            }
        };
        self.break_in_chain(at, start, path)
    }

    fn break_in_use(&self, at: usize, used: &Use) -> Option<(&'m str, Holder)> {
        let (file, scopes) = (&self.files[at], &self.scopes[at]);
        let chain = used.chain.of(&file.text);
        let mut rest = names(chain).peekable();
        let first = rest.next()?;
        let has_more = rest.peek().is_some()
            && (!self.language(at).has_paths || chain[first.len()..].starts_with(':'));
        if let Some(class) = self.type_of_instance(at, used, first, has_more) {
            // Fields come and go at run time, so only a call counts.
            let is_call =
                rest.clone().count() == 1 && file.text[used.chain.end()..].starts_with('(');
            let symbol = self.symbol(class);
            let has_defaults = self.files[class.file()].head(symbol).contains("implements")
                || symbol.kind != Kind::Class;
            return self
                .break_in_chain(at, Target::Symbol(class), rest)
                .filter(|_| is_call && !has_defaults);
        }
        let nested = self.nested(at, used.owner, first);
        match nested.unwrap_or_else(|| self.at_top(at, first, has_more, &mut Seen::default())) {
            Some(start) => self.break_in_chain(at, start, rest.take_while(|_| has_more)),
            None if nested.is_some() || scopes.imports.contains_key(first) => None,
            None => {
                let mut globs = scopes.imports.get(EVERYTHING).into_iter().flatten();
                // An enum's variants are capitalised, as the enum is.
                let is_harmless = |path: &[String]| {
                    let is_enum =
                        path.last().is_some_and(|last| last.starts_with(char::is_uppercase));
                    path == ["super"]
                        || is_enum
                            && self.language(at).has_paths
                            && first.starts_with(char::is_lowercase)
                };
                globs.all(|glob| is_harmless(&glob.path)).then_some((first, Holder::Scope))
            }
        }
    }

    fn break_in_chain(
        &self,
        at: usize,
        mut target: Target<'m>,
        rest: impl Iterator<Item = &'m str>,
    ) -> Option<(&'m str, Holder)> {
        let mut rest = rest.peekable();
        while let Some(name) = rest.next() {
            let next = match target {
                Target::Symbol(id) if !self.symbol(id).kind.is_callable() => {
                    self.member_of_type(id, name, true, MOST_STEPS).map(Target::Symbol)
                }
                _ => self.member(target, name, rest.peek().is_some(), &mut Seen::default()),
            };
            match next {
                Some(next) => target = next,
                None => return Some((name, self.holder(at, target)?)),
            }
        }
        None
    }

    fn holder(&self, at: usize, target: Target<'m>) -> Option<Holder> {
        match target {
            // A component is its file's default export, though no script says so.
            Target::Module(Module::File(file)) if self.language(file).uses_in_markup.is_some() => {
                None
            }
            Target::Module(Module::File(file)) => {
                Some(Holder::Module(vec![self.files[file].path.clone()]))
            }
            Target::Module(folder @ Module::Folder(name)) => {
                let is_in_it = |file: &usize| {
                    self.files[*file].language == self.files[at].language
                        && folder_of(&self.files[*file].path) == name
                        && self.modules.around(*file) == Some(folder)
                };
                let files: Vec<String> = (0..self.files.len())
                    .filter(is_in_it)
                    .map(|file| self.files[file].path.clone())
                    .collect();
                (!files.is_empty()).then_some(Holder::Module(files))
            }
            // An annotation adds members only with Lombok, and an interface hands on no static method.
            Target::Symbol(id)
                if self.language(id.file()).has_shared_types
                    && self.symbol(id).kind.has_members() =>
            {
                let (file, class) = (&self.files[id.file()], self.symbol(id));
                let is_closed = !file.head(class).contains("extends")
                    && !file.head(class).contains('(')
                    && !file.text.contains("lombok");
                Some(Holder::Type {
                    name: file.name(class).into(),
                    file: file.path.clone(),
                    is_closed,
                })
            }
            Target::Symbol(id) if self.symbol(id).kind == Kind::Class => {
                let (file, class) = (&self.files[id.file()], self.symbol(id));
                let (language, name) = (self.language(id.file()), file.name(class));
                let is_marked = file.text[..class.name.start()]
                    .lines()
                    .rev()
                    .take(2)
                    .any(|line| line.trim_start().starts_with('@'));
                let is_plain_class = file.text[class.span.start()..class.name.start()]
                    .contains("class ")
                    && file.head(class) == name;
                // Methods may be written in other files, or come with a trait.
                let is_closed = is_plain_class
                    && !is_marked
                    && !language.has_paths
                    && !["__getattr", "setattr"]
                        .iter()
                        .any(|sign| class.span.of(&file.text).contains(sign));
                Some(Holder::Type { name: name.into(), file: file.path.clone(), is_closed })
            }
            _ => None,
        }
    }
}

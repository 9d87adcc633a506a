//! A refined profile with its source and its manifest, as the rules see them.

use std::sync::Arc;

use gatewright_findings::Place;
use gatewright_source::Span;
use gatewright_source::data::{Node, ParseError};

use crate::characteristic::as_key;
use crate::{Characteristic, yaml};

pub(crate) struct Parsed {
    pub path: Arc<str>,
    pub root: Result<Node, ParseError>,
}

pub(crate) enum Source {
    /// `refined_from` names none, or it is not in the project.
    Unknown,
    /// It has changed since the refinement.
    Stale(Parsed),
    Same(Parsed),
}

pub(crate) struct Refined {
    pub profile: Parsed,
    pub source: Source,
    pub manifest: Option<Parsed>,
}

impl Parsed {
    pub fn of(path: Arc<str>, text: &str) -> Self {
        let no_mapping = |span| ParseError { span, message: "the file is not a mapping".into() };
        let root =
            gatewright_source::yaml::parse(text, Span::new(0, text.len())).and_then(|parsed| {
                match parsed.root {
                    Some(root) if root.is_map() => Ok(root),
                    other => Err(no_mapping(other.map(|root| root.span).unwrap_or_default())),
                }
            });
        Self { path, root }
    }

    pub fn root(&self) -> Option<&Node> {
        self.root.as_ref().ok()
    }

    pub fn at(&self, span: Span) -> Place {
        Place { path: self.path.clone(), span }
    }

    /// The value of `key` in `node`, or where it is missing.
    pub fn at_key(&self, node: &Node, key: &str) -> Place {
        self.at(node.span_at(&format!("/{}", key.replace('.', "/"))))
    }
}

/// An entry of the delta log.
pub(crate) struct Logged<'n> {
    pub node: &'n Node,
    /// The whole target before and after, where the log could be replayed. A delta may give only
    /// the part that changes, and "1.2" alone says nothing.
    whole: Option<(String, String)>,
}

impl<'n> Logged<'n> {
    pub fn text(&self, key: &str) -> &'n str {
        yaml::text(self.node, key).unwrap_or("")
    }

    /// `before` or `after`. Other tools give a whole list for `targets`.
    pub fn value(&self, key: &str) -> String {
        yaml::items(self.node, key)
            .iter()
            .filter_map(Node::text)
            .map(str::trim)
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn name(&self) -> &'n str {
        yaml::text(self.node, "id").unwrap_or("a delta")
    }

    pub fn characteristic(&self) -> Option<Characteristic> {
        Characteristic::parse(self.text("characteristic"))
    }

    /// Without any index: `targets[2]` is `targets`.
    pub fn field(&self) -> String {
        as_key(self.text("field").split('[').next().unwrap_or(""))
    }

    /// `None` if a part is missing, which is another rule's finding.
    pub fn change(&self) -> Option<crate::direction::Change> {
        use crate::direction::{Change, Direction, judge};
        let (before, after) =
            self.whole.clone().unwrap_or_else(|| (self.value("before"), self.value("after")));
        let rank = |level: &str| {
            ["not_applicable", "low", "medium", "high"]
                .iter()
                .position(|known| *known == as_key(level).replace("mid", "medium"))
        };
        match self.field().as_str() {
            _ if after.is_empty() || self.node.field("before").is_none() => None,
            "target" | "targets" => Some(judge(&before, &after, self.characteristic())),
            "relevance" => {
                let direction = rank(&after)?.cmp(&rank(&before)?);
                let direction = [Direction::Loosened, Direction::Clarified, Direction::Tightened]
                    [(direction as i8 + 1) as usize];
                Some(Change { direction: Some(direction), ..Change::default() })
            }
            _ => None,
        }
    }
}

impl Refined {
    pub fn log(&self) -> Vec<Logged<'_>> {
        let entries = self.profile.root().and_then(|root| yaml::field(root, "delta_log")?.list());
        let mut log: Vec<Logged<'_>> =
            entries.into_iter().flatten().map(|node| Logged { node, whole: None }).collect();
        if let Some(source) = self.source().and_then(Parsed::root) {
            let wholes = crate::replay::replay(source, &log).wholes;
            log.iter_mut().zip(wholes).for_each(|(delta, whole)| delta.whole = Some(whole));
        }
        log
    }

    pub fn source(&self) -> Option<&Parsed> {
        match &self.source {
            Source::Unknown => None,
            Source::Stale(source) | Source::Same(source) => Some(source),
        }
    }

    pub fn decisions(&self) -> &[Node] {
        let root = self.manifest.as_ref().and_then(Parsed::root);
        root.map_or(&[], |root| yaml::items(crate::manifest::body(root), "decisions"))
    }
}

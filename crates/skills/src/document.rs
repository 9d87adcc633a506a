//! One file, read and parsed once, with all that the rules ask about it.

use std::sync::Arc;

use gatewright_findings::Place;
use gatewright_findings::suppression::{self, MARKER, Suppression};
use gatewright_source::data::{Field, Node, ParseError};
use gatewright_source::files::Content;
use gatewright_source::front_matter::Envelope;
use gatewright_source::markdown::Markdown;
use gatewright_source::text::{Flaw, lines};
use gatewright_source::yaml::{self, Yaml};
use gatewright_source::{Span, Text, json, path, tokens};

use crate::policy::Declared;
use crate::references::Reference;
use crate::repeats::Digests;
use crate::settings::AssetKind;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Skill,
    /// Any other file in a skill's folder.
    Support,
    Agent,
    Command,
    /// `CLAUDE.md`, `AGENTS.md` and their like.
    Instructions,
    /// Renma's shared files, outside any skill.
    Shared,
    Lens,
    Manifest,
}

#[derive(Debug)]
pub struct Document {
    pub path: Arc<str>,
    pub text: Text,
    pub(crate) role: Role,
    /// The index of the skill that it belongs to.
    pub(crate) skill: Option<usize>,
    pub(crate) asset: Option<AssetKind>,
    /// Its size, if that is past the limit. Only the front matter is then kept.
    pub(crate) oversize: Option<u64>,
    pub is_markdown: bool,
    pub(crate) envelope: Envelope,
    /// The front matter, or all of a manifest.
    pub(crate) data: Result<Yaml, ParseError>,
    pub body: Span,
    pub markdown: Markdown,
    pub body_tokens: usize,
    pub(crate) digests: Digests,
    pub references: Vec<Reference>,
    pub(crate) policy: Option<Box<Declared>>,
}

impl Document {
    pub(crate) fn parse(
        real_path: &str,
        role: Role,
        asset: Option<AssetKind>,
        content: Content,
    ) -> Self {
        let oversize = (content.size > content.bytes.len() as u64).then_some(content.size);
        let mut text = Text::decode(&content.bytes);
        if oversize.is_some() {
            // The cut may have split a character.
            text.flaw = None;
        }
        let source = text.as_str();
        let is_markdown = role == Role::Skill || path::is_markdown(real_path);
        let envelope = if is_markdown { Envelope::find(source) } else { Envelope::Absent };
        let data = match envelope {
            Envelope::Closed { yaml, .. } => yaml::parse(source, yaml),
            _ if role == Role::Manifest => json::parse(source, json::Dialect::Strict)
                .map(|root| Yaml { root: Some(root), comments: Vec::new() }),
            _ => Ok(Yaml::default()),
        };
        let body_start = envelope.body_start();
        let body =
            Span::new(body_start, if oversize.is_some() { body_start } else { source.len() });
        let markdown = if is_markdown {
            Markdown::parse(&source[..body.end()], body_start)
        } else {
            Markdown::default()
        };
        let (body_tokens, digests) = match (is_markdown, role) {
            (true, Role::Skill | Role::Support | Role::Shared) => {
                Digests::of(source, body, &markdown)
            }
            _ if asset.is_some() || role == Role::Instructions => {
                (tokens::estimate(body.of(source)), Digests::default())
            }
            _ => (0, Digests::default()),
        };
        Self {
            path: real_path.into(),
            role,
            skill: None,
            asset,
            oversize,
            is_markdown,
            envelope,
            data,
            body,
            markdown,
            body_tokens,
            digests,
            references: Vec::new(),
            policy: None,
            text,
        }
    }

    /// All of it could be read.
    pub fn is_whole(&self) -> bool {
        self.oversize.is_none()
            && self.markdown.too_deep.is_none()
            && self.text.flaw != Some(Flaw::Binary)
    }

    pub fn source(&self) -> &str {
        self.text.as_str()
    }

    pub fn at(&self, span: Span) -> Place {
        Place { path: self.path.clone(), span }
    }

    pub fn folder(&self) -> &str {
        path::parent(&self.path)
    }

    pub fn root(&self) -> Option<&Node> {
        self.data.as_ref().ok()?.root.as_ref()
    }

    pub fn field(&self, key: &str) -> Option<&Field> {
        self.root()?.field(key)
    }

    /// A top-level field's text, if it is not blank.
    pub fn field_text(&self, key: &str) -> Option<&str> {
        self.field(key)?.node.text().map(str::trim).filter(|text| !text.is_empty())
    }

    pub(crate) fn yaml_comments(&self) -> &[Span] {
        self.data.as_ref().map_or(&[], |yaml| &yaml.comments)
    }

    pub fn file_tokens(&self) -> usize {
        tokens::estimate(&self.source()[..self.body.start()]) + self.body_tokens
    }

    /// Where a finding about the whole body points: its first line of text.
    pub fn opening(&self) -> Place {
        let is_text =
            |span: &Span| !span.is_empty() && self.markdown.comment_at(span.start()).is_none();
        let first =
            lines(self.source(), self.body).map(|line| line.trimmed(self.source())).find(is_text);
        self.at(first.unwrap_or_else(|| self.text.line_at(0)))
    }

    pub(crate) fn suppressions(&self) -> Vec<Suppression> {
        let source = self.source();
        if memchr::memmem::find(source.as_bytes(), MARKER.as_bytes()).is_none() {
            return Vec::new();
        }
        let end = if self.is_markdown { self.body.start() } else { source.len() };
        let mut comments = suppression::in_lines(&self.text, end);
        comments.extend(suppression::in_markdown(source, &self.markdown));
        comments
    }
}

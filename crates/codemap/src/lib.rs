//! The code map: symbols, references resolved through imports, tables, and domain clusters.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

mod clusters;
mod extract;
mod impact;
mod imports;
pub mod inspect;
mod language;
mod map;
mod modules;
pub mod reach;
pub mod report;
mod resolve;
mod shape;
mod sketch;
mod syntax;
pub mod tables;
mod testing;
mod unread;

pub use clusters::Cluster;
pub use extract::{Kind, SourceFile, Symbol};
pub use impact::{HIGH_IMPACT, Impact, Stability};
pub use language::Language;
pub use map::{CodeMap, Reference, SymbolId, source_files};
pub use modules::folder_of;
pub use shape::Shape;
pub use sketch::{Holder, Missing, Sketch};
pub use syntax::Code;
pub use testing::{Suite, Switch, Test, is_test_file};
pub use tree_sitter::Tree;
pub use unread::may_be_code;

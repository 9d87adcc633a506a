//! How people's wording is read: words, sentences, negation, quotes and patterns. A rule brings
//! only the words of its own subject.
//!
//! Internal to gatewright. The promised interface is the binary, its JSON and its files.

pub mod negation;
pub mod nothing;
pub mod observable;
mod pattern;
pub mod phrases;
pub mod quote;
pub mod sentences;
pub mod stems;
pub mod words;

pub use pattern::Pattern;

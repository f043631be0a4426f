//! What `suggest` proposes.

use std::sync::Arc;

use crate::formats::config::{Map, Rename};
use crate::model::Kind;

/// One way to clear findings.
#[derive(Debug)]
pub struct Suggestion {
    /// What to add.
    pub rule: Rule,
    /// How many findings it clears, alone or with other renames.
    pub clears: usize,
    /// Where one of them is: a path and a line.
    pub place: (Arc<str>, usize),
    /// That one's upstream and port texts, or paths.
    pub example: [String; 2],
    /// Where the port has kept the old term of a rename, which `fix` would replace.
    pub kept: Vec<Kept>,
}

/// A place at which the port has upstream's term.
#[derive(Debug)]
pub struct Kept {
    /// A path and a line.
    pub place: (Arc<str>, usize),
    pub term: String,
    pub sentence: String,
}

/// What a [`Suggestion`] adds.
#[derive(Debug)]
pub enum Rule {
    /// A `[[rename]]`.
    Rename(Rename),
    /// A `[[map]]`.
    Map(Map),
    /// One row for each occurrence of a finding of this kind.
    Repeated(Kind),
}

/// All suggestions.
#[derive(Debug)]
pub struct Suggested {
    /// Those that clear most come first.
    pub suggestions: Vec<Suggestion>,
    /// How many rows `--write` adds and removes.
    pub rows: (usize, usize),
}

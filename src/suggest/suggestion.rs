//! What `suggest` proposes.

use std::sync::Arc;

use crate::align::FilePair;
use crate::audit::Finding;
use crate::audit::compare::Renamed;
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
    /// In how many places the port has made a rename, also in sentences that differ in other ways.
    pub made: usize,
    /// Where the port has kept the old term of a rename, which `fix` would replace.
    pub kept: Vec<Kept>,
}

impl Suggestion {
    /// One that is not counted yet, and has no example.
    pub fn new(rule: Rule) -> Self {
        let (place, example) = Default::default();
        Self { rule, clears: 0, place, example, made: 0, kept: Vec::new() }
    }

    /// One that clears so many moves, such as that of `pair`.
    pub fn of_moves(rule: Rule, clears: usize, pair: &FilePair) -> Self {
        let example = [pair.upstream_path().unwrap_or_default(), pair.path()].map(str::to_owned);
        Self { clears, made: clears, place: (pair.path().into(), 1), example, ..Self::new(rule) }
    }

    /// One that gives a row to each of `findings`, which are alike.
    pub fn of_repeated(findings: &[&Finding]) -> Self {
        let (first, clears) = (findings[0], findings.len());
        let example = first.texts().map(str::to_owned);
        let place = (first.file.clone(), first.line);
        Self { clears, place, example, ..Self::new(Rule::Repeated(first.kind)) }
    }

    /// Notes the pairs that are `renamed` with its help.
    pub fn note_cleared<'a>(&mut self, renamed: impl Iterator<Item = &'a Renamed> + Clone) {
        /// An example of about so many bytes fits on a line.
        const HANDY: usize = 60;
        self.clears = renamed.clone().count();
        if let Some(it) = renamed.min_by_key(|it| it.upstream.text.len().abs_diff(HANDY)) {
            self.place = (it.port.path.clone(), it.port.line);
            self.example = [&it.upstream, &it.port].map(|side| side.text.to_string());
        }
    }

    /// A rename that clears one finding saves nothing, unless the port has made it in many more.
    pub fn is_worthwhile(&self) -> bool {
        const MANY: usize = 5;
        let is_rare = matches!(self.rule, Rule::Rename(_)) && self.made < MANY;
        self.clears > usize::from(is_rare)
    }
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
    /// The addresses of the map that has this index.
    Urls(usize, Map),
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

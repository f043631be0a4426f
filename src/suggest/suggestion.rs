//! The types that describe what the `suggest` command proposes.

use std::sync::Arc;

use crate::align::FilePair;
use crate::audit::Finding;
use crate::audit::compare::Renamed;
use crate::formats::config::{Map, Rename};
use crate::model::Kind;

/// A proposed addition to the config or the decisions file, which would explain some findings.
#[derive(Debug)]
pub struct Suggestion {
    /// What to add to the config or the decisions file.
    pub rule: Rule,
    /// How many findings this suggestion explains, alone or together with other renames.
    pub clears: usize,
    /// The port path and the line number of one finding that this suggestion explains, shown as an example.
    pub place: (Arc<str>, usize),
    /// The upstream text and the port text of one finding that this suggestion explains.
    /// For a moved file, its two paths.
    pub example: [String; 2],
    /// How often the port has already made the suggested rename, including in sentences that differ in other ways too.
    pub made: usize,
    /// The places where the port still has the old term. The `fix` command would rename the term there.
    pub kept: Vec<Kept>,
}

impl Suggestion {
    /// Creates a suggestion whose counts and example are yet to be filled in.
    pub fn new(rule: Rule) -> Self {
        let (place, example) = Default::default();
        Self { rule, clears: 0, place, example, made: 0, kept: Vec::new() }
    }

    /// Creates a suggestion for a `rule` that explains the paths of moved files.
    /// `clears` is the number of those files, and `pair` is one of them, shown as the example.
    pub fn of_moves(rule: Rule, clears: usize, pair: &FilePair) -> Self {
        let example = [pair.upstream_path().unwrap_or_default(), pair.path()].map(str::to_owned);
        Self { clears, made: clears, place: (pair.path().into(), 1), example, ..Self::new(rule) }
    }

    /// Creates a suggestion to add a row for each of `findings`, which all have the same texts.
    pub fn of_repeated(findings: &[&Finding]) -> Self {
        let first = findings[0];
        let clears = findings.len();
        let example = first.texts().map(str::to_owned);
        let place = (first.file.clone(), first.line);
        Self { clears, place, example, ..Self::new(Rule::Repeated(first.kind)) }
    }

    /// Records how many pairs of sentences this suggestion helps to explain, and picks one as its example.
    /// `renamed` lists those pairs.
    pub fn note_cleared<'a>(&mut self, renamed: impl Iterator<Item = &'a Renamed> + Clone) {
        /// An example of about this length fits on one line.
        const IDEAL_EXAMPLE_BYTES: usize = 60;
        self.clears = renamed.clone().count();
        if let Some(it) =
            renamed.min_by_key(|it| it.upstream.text.len().abs_diff(IDEAL_EXAMPLE_BYTES))
        {
            self.place = (it.port.path.clone(), it.port.line);
            self.example = [&it.upstream, &it.port].map(|side| side.text.to_string());
        }
    }

    /// Whether this suggestion is worth showing.
    /// A rename that explains just one finding saves no work, unless the port has made it in many other places too.
    pub fn is_worthwhile(&self) -> bool {
        const MANY_PLACES: usize = 5;
        let is_rare = matches!(self.rule, Rule::Rename(_)) && self.made < MANY_PLACES;
        self.clears > usize::from(is_rare)
    }
}

/// An occurrence in the port of the upstream term that a suggested rename would replace.
#[derive(Debug)]
pub struct Kept {
    /// The port file's path, and the line number in it.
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
    /// Site URLs for a `[[map]]` that the config already has: its index, and a copy with the URLs filled in.
    Urls(usize, Map),
    /// A row in the decisions file for each of several findings that have the same texts. Holds their kind.
    Repeated(Kind),
}

/// The result of the `suggest` command.
#[derive(Debug)]
pub struct Suggested {
    /// The suggestions. Those that explain the most findings come first.
    pub suggestions: Vec<Suggestion>,
    /// How many rows `suggest --write` adds to the decisions file, and how many it removes.
    pub rows: (usize, usize),
}

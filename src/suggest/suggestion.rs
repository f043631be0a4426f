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
    /// The path and the line of an example among the findings that it clears.
    pub place: (Arc<str>, usize),
    /// The example's upstream text and port text. For a moved file, its two paths.
    pub example: [String; 2],
    /// In how many places the port has made a rename, also in sentences that differ in other ways.
    pub made: usize,
    /// Where the port has kept the old term of a rename, which `fix` would replace.
    pub kept: Vec<Kept>,
}

impl Suggestion {
    /// A suggestion whose counts and example are yet to be filled in.
    pub fn new(rule: Rule) -> Self {
        let (place, example) = Default::default();
        Self { rule, clears: 0, place, example, made: 0, kept: Vec::new() }
    }

    /// A suggestion that explains `clears` moved files, with `pair` as its example.
    pub fn of_moves(rule: Rule, clears: usize, pair: &FilePair) -> Self {
        let example = [pair.upstream_path().unwrap_or_default(), pair.path()].map(str::to_owned);
        Self { clears, made: clears, place: (pair.path().into(), 1), example, ..Self::new(rule) }
    }

    /// A suggestion to add a row for each of `findings`, which all have the same texts.
    pub fn of_repeated(findings: &[&Finding]) -> Self {
        let first = findings[0];
        let clears = findings.len();
        let example = first.texts().map(str::to_owned);
        let place = (first.file.clone(), first.line);
        Self { clears, place, example, ..Self::new(Rule::Repeated(first.kind)) }
    }

    /// Counts the `renamed` pairs that this suggestion helps to explain, and picks one as its example.
    pub fn note_cleared<'a>(&mut self, renamed: impl Iterator<Item = &'a Renamed> + Clone) {
        /// An example of about so many bytes fits on a line.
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
    /// A rename that clears just one finding saves no work, unless the port has made it in many other places too.
    pub fn is_worthwhile(&self) -> bool {
        const MANY_PLACES: usize = 5;
        let is_rare = matches!(self.rule, Rule::Rename(_)) && self.made < MANY_PLACES;
        self.clears > usize::from(is_rare)
    }
}

/// A place where the port still uses upstream's term.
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
    /// Site URLs for an existing map: its index, and the map with the URLs filled in.
    Urls(usize, Map),
    /// One row for each occurrence of a finding of this kind.
    Repeated(Kind),
}

/// All suggestions.
#[derive(Debug)]
pub struct Suggested {
    /// The suggestions, sorted so that those that clear the most findings come first.
    pub suggestions: Vec<Suggestion>,
    /// How many rows `--write` adds and removes.
    pub rows: (usize, usize),
}

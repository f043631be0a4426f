//! The `where` of a row: a place, in short words.
//!
//! `under "Rules" > "Never", as code, after "Find the old tables."`

use std::fmt;

use serde::Serialize;

use crate::model::vocabulary;

vocabulary! {
    /// One thing that a place says. Its name is the words that it starts with.
    Clause {
        /// The headings, lead-ins and items above it, from the outside in.
        Under = "under",
        /// The list item, row or field that it shares with other sentences.
        Item = "in the item",
        /// The tags and directives that are open around it.
        Inside = "inside",
        /// Its container, unless that is a paragraph.
        As = "as",
        /// Its links, tags and other markup that acts.
        With = "with",
        /// The break in the code before it.
        Past = "past",
        /// The break in the code after it.
        Then = "then",
        /// The last carried sentence before it.
        After = "after",
        /// The sentence of the port's own right before it, under the same parent.
        Behind = "behind",
        /// The last carried sentence that it governs.
        Over = "over",
        /// Which of several sentences that start alike it is, or that nothing is above or before it.
        At = "at",
    }
}

/// Where a sentence stands. Two places are the same when their words are.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize)]
pub(crate) struct Place(Box<str>);

impl Place {
    pub fn new(mut clauses: Vec<(Clause, String)>) -> Self {
        clauses.sort_by_key(|clause| clause.0);
        let length = clauses.iter().map(|(clause, text)| clause.name().len() + text.len() + 3);
        let mut words = String::with_capacity(length.sum::<usize>().saturating_sub(2));
        for (clause, text) in &clauses {
            words.extend([if words.is_empty() { "" } else { ", " }, clause.name(), " ", text]);
        }
        Self(words.into())
    }

    /// The place that `cell` spells, if it starts as one does.
    pub fn parse(cell: &str) -> Option<Self> {
        let starts = |clause: &Clause| {
            cell.strip_prefix(clause.name()).is_some_and(|it| it.starts_with(' '))
        };
        Clause::ALL.iter().any(starts).then(|| Self(cell.into()))
    }

    /// What one clause says.
    pub fn get(&self, clause: Clause) -> Option<&str> {
        let mut is_quoted = false;
        let mut clauses = self.0.split(move |c| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        });
        clauses.find_map(|text| text.trim_start().strip_prefix(clause.name())?.strip_prefix(' '))
    }

    /// Whether the two say the same in each of `clauses`.
    pub fn agrees(&self, other: &Self, clauses: &[Clause]) -> bool {
        clauses.iter().all(|&clause| self.get(clause) == other.get(clause))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

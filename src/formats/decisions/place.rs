//! The `where` cell of a row, which describes a sentence's place as a list of clauses:
//!
//! `under "Rules" > "Never", as code, after "Find the old tables."`

use std::fmt;

use serde::Serialize;

use crate::model::vocabulary;

vocabulary! {
    /// A kind of clause in a place. Its name is the words that start the clause.
    Clause {
        /// The headings, lead-ins and list items above the sentence, outermost first.
        Under = "under",
        /// The list item, table row or field that the sentence shares with others.
        Item = "in the item",
        /// The tags and directives that are open around the sentence.
        Inside = "inside",
        /// The sentence's container, such as code or a quote. It is left out for a paragraph.
        As = "as",
        /// The sentence's links, tags and other markup that has an effect.
        With = "with",
        /// In code, what separates the line from the one before it, such as a blank line.
        Past = "past",
        /// In code, what separates the line from the one after it, such as a blank line.
        Then = "then",
        /// The last carried sentence before this one.
        After = "after",
        /// The sentence right before this one under the same parent, if only the port has it.
        Behind = "behind",
        /// The last carried sentence of which this one is a parent.
        Over = "over",
        /// Tells apart several sentences that start alike, or says that nothing is above or before the sentence.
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

    /// Reads `cell` as a place, if it starts with the name of a clause, such as `under `.
    pub fn parse(cell: &str) -> Option<Self> {
        let starts = |clause: &Clause| {
            cell.strip_prefix(clause.name()).is_some_and(|it| it.starts_with(' '))
        };
        Clause::ALL.iter().any(starts).then(|| Self(cell.into()))
    }

    /// The text that follows the name of `clause`, if this place has that clause.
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

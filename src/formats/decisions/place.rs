//! The `where` cell of a row, which describes a sentence's place as a list of clauses:
//!
//! `under "Rules" > "Never", as code, after "Find the old tables."`

use std::fmt;

use serde::Serialize;

use crate::model::vocabulary;

vocabulary! {
    /// The kind of one comma-separated part of a place. For example, `under "Rules", as code` has an `Under` part and
    /// an `As` part. Each variant's string is the words that start the part.
    Clause {
        /// The headings, lead-ins and list items above the sentence, outermost first.
        Under = "under",
        /// The list item, table row or front matter field that holds the sentence. It is left out if the item has no
        /// other sentence.
        Item = "in the item",
        /// The tags and directives that enclose the sentence, such as `<rule>`.
        Inside = "inside",
        /// The kind of block that the sentence is in, such as code or a quote. It is left out for a paragraph.
        As = "as",
        /// The sentence's links, tags and other markup that has an effect.
        With = "with",
        /// In code, what separates the line from the one before it, such as a blank line.
        Past = "past",
        /// In code, what separates the line from the one after it, such as a blank line.
        Then = "then",
        /// The last carried sentence before this one.
        After = "after",
        /// The added sentence right before this one, under the same parent. Without this part, the port could swap two
        /// added sentences unnoticed.
        Behind = "behind",
        /// If the sentence is a parent, such as a heading: the last carried sentence under it.
        Over = "over",
        /// One of three things: `at the top level` if no heading is above the sentence, `at the start` if no carried
        /// sentence precedes it, or which occurrence is meant if an earlier sentence starts with the same words.
        At = "at",
    }
}

/// Where a sentence stands, as the text of a row's `where` cell, such as `under "Rules", after "Back up."`. Two places
/// are equal when their texts are.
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

    /// Reads a row's `where` cell as a place. `None` unless it starts with a keyword such as `under ` or `after `.
    pub fn parse(cell: &str) -> Option<Self> {
        let starts = |clause: &Clause| {
            cell.strip_prefix(clause.name()).is_some_and(|it| it.starts_with(' '))
        };
        Clause::ALL.iter().any(starts).then(|| Self(cell.into()))
    }

    /// Returns the text of one part of this place, without its keyword. For `under "Rules", as code` and `Clause::As`,
    /// that is `code`.
    pub fn get(&self, clause: Clause) -> Option<&str> {
        let mut is_quoted = false;
        let mut clauses = self.0.split(move |c| {
            is_quoted ^= c == '"';
            c == ',' && !is_quoted
        });
        clauses.find_map(|text| text.trim_start().strip_prefix(clause.name())?.strip_prefix(' '))
    }

    /// Whether this place and `other` agree in the given parts. For example, `[Clause::Under]` compares only their
    /// `under` parts.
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

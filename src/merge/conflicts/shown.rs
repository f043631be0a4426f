//! A conflict as it stands in the port now.

use std::ops::Range;

use crate::formats::conflicts::{Base, Conflict};

/// A stored conflict, with its three texts as they are typed.
#[derive(Debug, Clone)]
pub struct OpenConflict {
    pub stored: Conflict,
    pub line: usize,
    pub old: String,
    pub new: String,
    pub port: String,
    /// Both edits of a sentence, merged by word.
    pub merged: Option<String>,
    /// Whether the port has its own words there, so that no diff to them would help.
    pub is_rewritten: bool,
    /// Whether the port has upstream's side by now.
    pub is_taken: bool,
    /// The bytes of `port` in its file. A move or a pair of tags has several places.
    pub(super) places: Vec<Range<usize>>,
    /// The port's own words that taking upstream's side would overwrite.
    pub(super) at_risk: Vec<String>,
}

impl OpenConflict {
    pub(super) fn new(stored: &Conflict, [old, new, port]: [String; 3]) -> Self {
        let stored = stored.clone();
        let places = Vec::new();
        let at_risk = Vec::new();
        Self {
            stored,
            line: 1,
            old,
            new,
            port,
            merged: None,
            is_rewritten: false,
            is_taken: false,
            places,
            at_risk,
        }
    }

    /// Whether it is about text in a file, and not about a whole file.
    pub fn is_in_text(&self) -> bool {
        matches!(self.stored.base, Base::Text(_))
    }

    /// Whether the port has words there now that it did not have at the sync.
    pub fn was_edited(&self) -> bool {
        let letters = |text: &str| text.chars().filter(|c| !c.is_whitespace()).collect::<String>();
        let known = letters(&self.stored.port);
        !self.at_risk.iter().all(|text| known.contains(&letters(text)))
    }
}

impl std::ops::Deref for OpenConflict {
    type Target = Conflict;

    fn deref(&self) -> &Conflict {
        &self.stored
    }
}

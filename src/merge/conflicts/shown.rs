//! A conflict with the port's current text, as it is shown to the user.

use std::ops::Range;

use crate::formats::conflicts::{Base, Conflict};

/// A stored conflict, with the source text of the old upstream, the new upstream and the port.
#[derive(Debug, Clone)]
pub struct OpenConflict {
    pub stored: Conflict,
    pub line: usize,
    pub old: String,
    pub new: String,
    pub port: String,
    /// A text that combines upstream's and the port's edits word by word, if that is possible. The user may accept it.
    pub merged: Option<String>,
    /// Whether the port has rewritten this text, so that a diff against it would not help.
    pub is_rewritten: bool,
    /// Whether the port has been edited to match upstream's side since the sync.
    pub is_taken: bool,
    /// The byte ranges of the conflicting text in the port's file. There can be several, as when the conflict is about
    /// moved text, or about an opening and a closing tag.
    pub(super) places: Vec<Range<usize>>,
    /// The port's own text that would be overwritten if the conflict were resolved in upstream's favour.
    pub(super) at_risk: Vec<String>,
}

impl OpenConflict {
    pub(super) fn new(stored: &Conflict, [old, new, port]: [String; 3]) -> Self {
        Self {
            stored: stored.clone(),
            line: 1,
            old,
            new,
            port,
            merged: None,
            is_rewritten: false,
            is_taken: false,
            places: Vec::new(),
            at_risk: Vec::new(),
        }
    }

    /// Whether the conflict is about text in a file, and not about a whole file.
    pub fn is_in_text(&self) -> bool {
        matches!(self.stored.base, Base::Text(_))
    }

    /// Whether the port's text in conflict was edited after the sync, ignoring whitespace.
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

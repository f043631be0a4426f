//! The edits that a command wants to make, as a value. `store` carries them out.

use super::file::File;
use super::tree::Tree;

/// Edits that take effect together or not at all.
#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Vec<(String, Edit)>,
    pub premises: Vec<Premise>,
}

/// A condition that must still hold when the plan is applied. If someone has saved a file since it was
/// read, nothing is written.
#[derive(Debug)]
pub enum Premise {
    /// This file has not changed since it was read.
    Unchanged(File),
    /// Nothing is at this path.
    Absent(String),
    /// The file at this path (first) has this text (second). A missing file counts as empty text.
    Text(String, String),
}

/// What happens at one path.
#[derive(Debug, Clone)]
pub enum Edit {
    /// The file gets this text, and keeps its encoding and its mode.
    Text(String),
    /// The file gets this text, with the encoding and the mode of the file at `from`.
    Derived {
        /// The path of the file whose encoding and mode are copied.
        from: String,
        /// The text.
        text: String,
        /// The new executable bit, if it is to change.
        executable: Option<bool>,
    },
    /// The file becomes a copy of the given file, with its bytes and its mode.
    Copy(File),
    /// The file is deleted, along with any folders that this leaves empty.
    Remove,
    /// The folder gets exactly these files.
    Tree(Tree),
}

impl Plan {
    /// Adds an edit.
    pub fn push(&mut self, path: impl Into<String>, edit: Edit) {
        self.edits.push((path.into(), edit));
    }

    /// Adds the edit that turns `old` into `new`, if they differ.
    pub fn update(&mut self, path: impl Into<String>, old: Option<&str>, new: String) {
        if old != Some(&new) {
            let path = path.into();
            self.premises.extend(old.map(|old| Premise::Text(path.clone(), old.to_owned())));
            self.push(path, Edit::Text(new));
        }
    }

    /// Like [`update`](Self::update), but removes the file if `new` is `None`.
    pub fn replace(&mut self, path: &str, old: Option<&str>, new: Option<String>) {
        match new {
            Some(new) => self.update(path, old, new),
            None => self.edits.extend(old.map(|_| (path.to_owned(), Edit::Remove))),
        }
    }

    /// The paths that the plan edits.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().map(|(path, _)| &**path)
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }
}

//! What a writing command means to do, as a value. `store` carries it out.

use super::file::File;
use super::tree::Tree;

/// Edits that take effect together or not at all.
#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Vec<(String, Edit)>,
    pub premises: Vec<Premise>,
}

/// What a plan counts on. If someone has saved a file since it was read, nothing is written.
#[derive(Debug)]
pub enum Premise {
    /// This file is as it was read.
    Unchanged(File),
    /// Nothing is at this path.
    Absent(String),
    /// The file at this path has this text; or none, if that is empty.
    Text(String, String),
}

/// What happens at one path.
#[derive(Debug, Clone)]
pub enum Edit {
    /// The file gets this text, and keeps its encoding and its mode.
    Text(String),
    /// The file gets this text, with the encoding and the mode of another.
    Derived {
        /// The path of that other file.
        from: String,
        /// The text.
        text: String,
        /// Its executable bit, if that changes.
        executable: Option<bool>,
    },
    /// The file gets the bytes and the mode of this one.
    Copy(File),
    /// The file goes, and so do the folders that this leaves empty.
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

    /// The same, where `None` is no file.
    pub fn replace(&mut self, path: &str, old: Option<&str>, new: Option<String>) {
        match new {
            Some(new) => self.update(path, old, new),
            None => self.edits.extend(old.map(|_| (path.to_owned(), Edit::Remove))),
        }
    }

    /// The paths that it touches.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().map(|(path, _)| &**path)
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }
}

//! Describes the file edits that a command wants to make. The `store` module writes them to disk.

use super::file::File;
use super::tree::Tree;

/// Edits that take effect together or not at all.
#[derive(Debug, Default)]
pub struct Plan {
    pub edits: Vec<(String, Edit)>,
    pub premises: Vec<Premise>,
}

/// A condition on a file that must still hold when a plan is applied, or else nothing is written. This keeps a command
/// from overwriting a file that someone saved in the meantime.
#[derive(Debug)]
pub enum Premise {
    /// This file has not changed since it was read.
    Unchanged(File),
    /// No file or folder exists at this path.
    Absent(String),
    /// The file at this path (the first field) still has exactly this text (the second). A missing file counts as
    /// empty.
    Text(String, String),
}

/// What a plan does to one file or folder.
#[derive(Debug, Clone)]
pub enum Edit {
    /// The file gets this text, and keeps its encoding and its mode.
    Text(String),
    /// The file gets this text, with the encoding and the mode of the file at `from`.
    Derived {
        /// The path of the file whose encoding and mode are copied.
        from: String,
        /// The file's new content.
        text: String,
        /// The new executable bit, if it is to change.
        executable: Option<bool>,
    },
    /// The file becomes a copy of the given file, with its bytes and its mode.
    Copy(File),
    /// The file is deleted, along with any folders that this leaves empty, except the outermost folder of its path.
    Remove,
    /// The folder's whole content is replaced by these files.
    Tree(Tree),
}

impl Plan {
    /// Adds an edit.
    pub fn push(&mut self, path: impl Into<String>, edit: Edit) {
        self.edits.push((path.into(), edit));
    }

    /// Adds an edit that changes the text at `path` from `old` to `new`. Adds nothing if the two are equal. If `old` is
    /// given, the plan applies only while the file still has that text.
    pub fn update(&mut self, path: impl Into<String>, old: Option<&str>, new: String) {
        if old != Some(&new) {
            let path = path.into();
            self.premises.extend(old.map(|old| Premise::Text(path.clone(), old.to_owned())));
            self.push(path, Edit::Text(new));
        }
    }

    /// Like [`update`](Self::update), but removes the file if `new` is `None`.
    pub fn replace(&mut self, path: &str, old: Option<&str>, new: Option<String>) {
        if let Some(new) = new {
            self.update(path, old, new);
        } else if let Some(old) = old {
            self.premises.push(Premise::Text(path.to_owned(), old.to_owned()));
            self.push(path, Edit::Remove);
        }
    }

    /// Returns the paths that the plan edits.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.edits.iter().map(|(path, _)| &**path)
    }

    /// Whether the plan has no edits.
    pub fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }
}

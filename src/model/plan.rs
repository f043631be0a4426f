//! What a writing command means to do, as a value. `store` carries it out.

use super::file::Blob;
use super::tree::Tree;

/// Edits that take effect together or not at all.
#[derive(Debug, Default)]
pub struct Plan(pub Vec<(String, Edit)>);

/// What happens at one path.
#[derive(Debug)]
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
    /// The file gets these bytes and this mode.
    Blob(Blob),
    /// The file goes, and so do the folders that this leaves empty.
    Remove,
    /// The folder gets exactly these files.
    Tree(Tree),
}

impl Plan {
    /// Adds an edit.
    pub fn push(&mut self, path: impl Into<String>, edit: Edit) {
        self.0.push((path.into(), edit));
    }

    /// Adds the edit that turns `old` into `new`, if they differ.
    pub fn update(&mut self, path: impl Into<String>, old: Option<&str>, new: String) {
        if old != Some(&new) {
            self.push(path, Edit::Text(new));
        }
    }

    /// The paths that it touches.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|(path, _)| &**path)
    }

    /// Whether there is nothing to do.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

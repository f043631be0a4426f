//! A set of files. Whether they came from a folder, a commit or memory makes no difference.

use std::sync::Arc;

use super::file::File;
use super::path;
use super::unicode::composed;

/// Files, sorted by path. A clone shares them.
#[derive(Debug, Clone, Default)]
pub struct Tree(Arc<[File]>);

impl Tree {
    pub fn get(&self, path: &str) -> Option<&File> {
        self.binary_search_by(|file| (*file.path).cmp(path)).ok().map(|index| &self[index])
    }

    /// The files inside `folder`.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a File> {
        self.iter().filter(move |file| path::below(folder, &file.path).is_some())
    }

    /// A tree of these files moved into `folder`, with their names in Unicode normal form C.
    pub fn moved_into(&self, folder: &str) -> Self {
        self.iter().map(|file| file.at(path::join(folder, &composed(&file.path)))).collect()
    }

    /// A copy of the tree without the paths for which `is_gone` is true, and with the `new` files added.
    pub fn replacing(
        &self,
        is_gone: impl Fn(&str) -> bool,
        new: impl IntoIterator<Item = File>,
    ) -> Self {
        self.iter().filter(|file| !is_gone(&file.path)).cloned().chain(new).collect()
    }
}

impl std::ops::Deref for Tree {
    type Target = [File];

    fn deref(&self) -> &[File] {
        &self.0
    }
}

impl FromIterator<File> for Tree {
    fn from_iter<I: IntoIterator<Item = File>>(files: I) -> Self {
        let mut files = Vec::from_iter(files);
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Self(files.into())
    }
}

//! A set of files. Whether they came from a folder, a commit or memory makes no difference.

use std::sync::Arc;

use super::file::File;
use super::path;
use super::unicode::composed;

/// A set of files, sorted by path. Cloning it is cheap, because the clones share one list.
#[derive(Debug, Clone, Default)]
pub struct Tree(Arc<[File]>);

impl Tree {
    pub fn get(&self, path: &str) -> Option<&File> {
        self.binary_search_by(|file| (*file.path).cmp(path)).ok().map(|index| &self[index])
    }

    /// Returns the files inside `folder`, at any depth.
    pub fn below<'a>(&'a self, folder: &str) -> impl Iterator<Item = &'a File> {
        self.iter().filter(move |file| path::below(folder, &file.path).is_some())
    }

    /// Returns the same files with `folder` put in front of each path. Their own paths are converted to Unicode NFC.
    pub fn moved_into(&self, folder: &str) -> Self {
        self.iter().map(|file| file.at(path::join(folder, &composed(&file.path)))).collect()
    }

    /// Returns a copy of the tree without the paths for which `is_gone` is true, and with the `new` files added.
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

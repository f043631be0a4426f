//! Lists and copies the files of the folders that a benchmark is given.

use std::fs;
use std::path::{Path, PathBuf};

/// The paths of all files below `folder`, relative to it.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

/// Copies `from/path` to `to/path`, creating folders as needed.
pub fn copy(path: &Path, from: &Path, to: &Path) {
    fs::create_dir_all(to.join(path).parent().expect("a folder")).expect("a folder");
    fs::copy(from.join(path), to.join(path)).expect("a copy");
}

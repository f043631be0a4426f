//! Files of the ports that a benchmark is given.

use std::fs;
use std::path::{Path, PathBuf};

/// The files below `folder`, by their paths from there.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    let files = entries.filter(|entry| entry.path().is_file());
    files.filter_map(|entry| Some(entry.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

/// Copies the file at `path` below `from` to that path below `to`.
pub fn copy(path: &Path, from: &Path, to: &Path) {
    fs::create_dir_all(to.join(path).parent().expect("a folder")).expect("a folder");
    fs::copy(from.join(path), to.join(path)).expect("a copy");
}

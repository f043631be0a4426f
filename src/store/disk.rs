//! Reads single files from the disk.

use std::borrow::Cow;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::model::{
    Error, File, MAX_FILE_BYTES, Mode, Opened, Result, Storage, decode, with_line_feeds,
};
use crate::text::{Dialect, Document, OverLimit};

/// A file or folder that was found on the disk. Its content has not been read.
#[derive(Debug)]
pub struct Entry {
    pub path: Arc<str>,
    pub disk: PathBuf,
    pub kind: FileType,
    /// Whether the file's executable bit can be trusted. Some file systems show every file as executable.
    pub has_mode: bool,
}

impl Entry {
    /// Looks up the file at `disk`, without following a symbolic link. `path` is its path in the workspace. `None` if
    /// nothing is there.
    pub fn at(disk: PathBuf, path: &str) -> Option<Self> {
        let kind = disk.symlink_metadata().ok()?.file_type();
        Some(Self { path: path.into(), disk, kind, has_mode: true })
    }

    pub fn into_file(self) -> File {
        File::stored(self.path.clone(), self)
    }
}

impl Storage for Entry {
    fn may_be_link(&self) -> bool {
        self.kind.is_symlink()
    }

    fn open(&self) -> io::Result<Opened<'_>> {
        if self.kind.is_symlink() {
            let target = fs::read_link(&self.disk)?;
            let target = target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            let size = target.len();
            let mode = Some(Mode::Link);
            return Ok(Opened { reader: Box::new(io::Cursor::new(target)), size, mode });
        }
        // Opening a named pipe would block for ever.
        if !self.kind.is_file() {
            return Err(io::Error::other(
                "is a pipe, a socket or a device; remove it, or exclude it",
            ));
        }
        let file = fs::File::open(&self.disk)?;
        let metadata = file.metadata()?;
        let mode = match is_executable(&metadata) {
            Some(true) if self.has_mode => Some(Mode::Executable),
            Some(false) if self.has_mode => Some(Mode::Plain),
            _ => None,
        };
        let size = usize::try_from(metadata.len()).unwrap_or(usize::MAX);
        Ok(Opened { reader: Box::new(file), size, mode })
    }
}

#[cfg(unix)]
pub fn is_executable(metadata: &fs::Metadata) -> Option<bool> {
    Some(std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o100 != 0)
}

#[cfg(not(unix))]
pub fn is_executable(_: &fs::Metadata) -> Option<bool> {
    None
}

/// Reads the text of the file at `disk`. `path` is for messages.
///
/// # Errors
/// When the file cannot be read, or is not text.
pub fn read_text(disk: &Path, path: &str) -> Result<String> {
    let unreadable = |error| Error::in_file(path, error);
    if !fs::metadata(disk).map_err(unreadable)?.is_file() {
        return Err(Error::in_file(path, "is not a regular file"));
    }
    decode(&fs::read(disk).map_err(unreadable)?, path).map(Cow::into_owned)
}

/// Reads and parses the file at `path` as Markdown, whatever its extension.
pub fn read_markdown(path: &str) -> Result<Document> {
    let over = |limit| Error::in_file(path, limit);
    if fs::metadata(path).is_ok_and(|found| found.len() > MAX_FILE_BYTES as u64) {
        return Err(over(OverLimit::Size));
    }
    let source = with_line_feeds(&read_text(Path::new(path), path)?).into_owned();
    Document::of_source(source, Dialect::of(path), None).map_err(over)
}

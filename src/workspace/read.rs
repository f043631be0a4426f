//! One file from the disk to a value.

use std::borrow::Cow;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use super::walk::Entry;
use crate::audit::lint;
use crate::blob::decode;
use crate::lock::Mode;
use crate::text::{Document, MAX_FILE_BYTES, OverLimit, is_markdown};
use crate::{Blob, Content, Digest, Error, File, Result, readme_block};

const NOT_A_FILE: &str = "is a pipe, a socket or a device; remove it, or exclude it";

/// The text of the file at `disk`. `path` is for messages.
///
/// # Errors
/// When it cannot be read, or is not text.
pub fn read_text(disk: &Path, path: &str) -> Result<String> {
    let unreadable = |error| Error::in_file(path, error);
    if !fs::metadata(disk).map_err(unreadable)?.is_file() {
        return Err(Error::in_file(path, "is not a regular file"));
    }
    decode(&fs::read(disk).map_err(unreadable)?, path).map(Cow::into_owned)
}

/// How to read a file.
#[derive(Clone, Copy, Default)]
pub struct Reading<'a> {
    /// Keep the text that lints read.
    pub keeps_text: bool,
    /// Keep the source of all Markdown.
    pub keeps_source: bool,
    /// The file that holds the headline block, which is no part of the port's text.
    pub readme: Option<&'a str>,
    /// A file that may have the same text, and so the same sentences.
    pub twin: Option<&'a File>,
}

impl Entry {
    pub fn read(&self, reading: Reading<'_>) -> Result<File> {
        if !self.kind.is_file() || !is_markdown(&self.path) {
            return self.read_unsplit(reading.keeps_text);
        }
        let (file, size, executable) = self.open()?;
        if size > MAX_FILE_BYTES {
            return Err(Error::in_file(&self.path, OverLimit::Size));
        }
        let bytes = self.all_of(file, size)?;
        let text = decode(&bytes, &self.path)?;
        let file = if reading.readme == Some(&self.path) {
            readme_block::left_out(&self.path, &text)?
        } else {
            let keeps_source =
                reading.keeps_source || reading.keeps_text && lint::reads_source(&text);
            let twin = reading.twin.filter(|twin| !keeps_source || twin.text().is_some());
            File::split(&self.path, &text, keeps_source, twin)?
        };
        Ok(File { executable, ..file })
    }

    /// Reads a file that is not compared, and so need not be Markdown that can be split.
    pub fn read_leniently(&self, keeps_text: bool) -> Result<File> {
        self.read(Reading { keeps_text, keeps_source: keeps_text, ..Reading::default() }).or_else(
            |_| {
                let file = self.read_unsplit(false)?;
                Ok(File { digest: self.blob()?.digest(&self.path), ..file })
            },
        )
    }

    fn read_unsplit(&self, keeps_text: bool) -> Result<File> {
        let (path, unreadable) = (self.path.clone(), |error| Error::in_file(&self.path, error));
        if self.kind.is_symlink() {
            return Ok(File {
                path,
                content: Content::Link,
                digest: Digest::of(self.blob()?.bytes),
                executable: None,
            });
        }
        let (file, size, executable) = self.open()?;
        let (digest, text) = if keeps_text && size <= MAX_FILE_BYTES {
            let bytes = self.all_of(file, size)?;
            let text = decode(&bytes, &path).ok().filter(|text| !text.contains('\0'));
            (Digest::of_stream(&bytes[..]), text.map(Arc::from))
        } else {
            (Digest::of_stream(file), None)
        };
        Ok(File {
            path,
            content: Content::Other(text),
            digest: digest.map_err(unreadable)?,
            executable,
        })
    }

    pub fn blob(&self) -> Result<Blob> {
        if self.kind.is_symlink() {
            let target =
                fs::read_link(&self.disk).map_err(|error| Error::in_file(&self.path, error))?;
            let target = target.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            return Ok(Blob { bytes: target.into_bytes(), mode: Mode::Link });
        }
        let (file, size, executable) = self.open()?;
        let mode = if executable == Some(true) { Mode::Executable } else { Mode::Plain };
        Ok(Blob { bytes: self.all_of(file, size)?, mode })
    }

    fn open(&self) -> Result<(fs::File, usize, Option<bool>)> {
        // Opening a pipe would wait for ever.
        if !self.kind.is_file() {
            return Err(Error::in_file(&self.path, NOT_A_FILE));
        }
        let unreadable = |error| Error::in_file(&self.path, error);
        let file = fs::File::open(&self.disk).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        Ok((file, usize::try_from(metadata.len()).unwrap_or(usize::MAX), is_executable(&metadata)))
    }

    fn all_of(&self, file: fs::File, size: usize) -> Result<Vec<u8>> {
        let mut bytes = Vec::with_capacity(size);
        // A bare `File` would ask the system for its size and position once more.
        let read = file.take(size as u64).read_to_end(&mut bytes);
        read.map(|_| bytes).map_err(|error| Error::in_file(&self.path, error))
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

/// Splits the file at `path`, whatever its name.
///
/// # Errors
/// When it cannot be read, is not text, or is past a limit.
pub fn read_markdown(path: &str) -> Result<Document> {
    let over = |limit| Error::in_file(path, limit);
    if fs::metadata(path).is_ok_and(|found| found.len() > MAX_FILE_BYTES as u64) {
        return Err(over(OverLimit::Size));
    }
    Document::parse(read_text(Path::new(path), path)?).map_err(over)
}

//! A file as bytes, on its way from a source or to the disk.

use std::borrow::Cow;
use std::sync::Arc;

use crate::lock::Mode;
use crate::text::is_markdown;
use crate::{Content, Digest, Error, File, Result};

/// A file's bytes, or a symbolic link's target.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blob {
    /// What it holds.
    pub bytes: Vec<u8>,
    /// What it is.
    pub mode: Mode,
}

impl Blob {
    /// The digest that it would have as the file at `path`.
    pub fn digest(&self, path: &str) -> Digest {
        let is_split = self.mode != Mode::Link && is_markdown(path);
        match is_split.then(|| decode(&self.bytes, path).ok()).flatten() {
            Some(text) => Digest::of_text(&text),
            None if self.mode == Mode::Link => Digest::of(&self.bytes),
            None => Digest::of_stream(&self.bytes[..]).expect("memory can be read"),
        }
    }

    /// The file that it would be at `path`.
    ///
    /// # Errors
    /// When it is Markdown that is not text, or is past a limit.
    pub fn to_file(&self, path: &str) -> Result<File> {
        if self.mode == Mode::Link || !is_markdown(path) {
            return Ok(self.to_unsplit_file(path));
        }
        Ok(File {
            executable: self.is_executable(),
            ..File::new(path, decode(&self.bytes, path)?)?
        })
    }

    /// The file that it would be at `path`, if that were not Markdown.
    pub fn to_unsplit_file(&self, path: &str) -> File {
        let content = match self.mode {
            Mode::Link => Content::Link,
            _ => Content::Other(decode(&self.bytes, path).ok().map(Arc::from)),
        };
        File {
            path: path.into(),
            content,
            digest: self.digest(path),
            executable: self.is_executable(),
        }
    }

    fn is_executable(&self) -> Option<bool> {
        (cfg!(unix) && self.mode != Mode::Link).then_some(self.mode == Mode::Executable)
    }
}

/// Bytes to text: UTF-8, or UTF-16 with a byte order mark. `path` is for the message.
///
/// # Errors
/// When they are neither.
pub fn decode<'a>(bytes: &'a [u8], path: &str) -> Result<Cow<'a, str>> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let line = 1 + text.split('\u{FFFD}').next().unwrap_or_default().matches('\n').count();
        return Err(Error::on_line(path, line, "is not UTF-8 or marked UTF-16; save it as UTF-8"));
    }
    Ok(text)
}

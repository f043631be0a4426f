//! A file of upstream or of the port: a path, and a way to read its bytes when they are needed.

use std::fmt;
use std::io::{self, Read};
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::digest::Digest;
use super::error::{Error, Result};
use super::lfs;
use super::line_ends::with_line_feeds;
use super::path::is_markdown;
use super::unicode::decode;

/// The size of the largest text file that is read whole.
pub const MAX_FILE_BYTES: usize = 32 << 20;

/// A file of upstream or of the port.
///
/// A `File` behaves like an immutable value even if its bytes are on disk: each read returns the same
/// content as the first read, or fails.
///
/// ```
/// let file = pstack_parity::File::new("kit/a.md", "Fill the kettle.")?;
/// assert_eq!(&*file.path, "kit/a.md");
/// # Ok::<(), pstack_parity::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct File {
    /// The file's path, with `/` as the separator on every system.
    pub path: Arc<str>,
    shared: Arc<Shared<dyn Storage>>,
}

#[derive(Debug)]
struct Shared<S: ?Sized> {
    /// The file's checksum and mode when it was first read. A later read fails if it finds different ones.
    first_read: OnceLock<(u64, Option<Mode>)>,
    /// The file's digest and mode. They are computed on demand, because most runs never need them for Markdown.
    fingerprint: OnceLock<Fingerprint>,
    storage: S,
}

/// Where the bytes of a [`File`] are kept, such as in memory or on disk.
pub trait Storage: fmt::Debug + Send + Sync {
    fn open(&self) -> io::Result<Opened<'_>>;

    /// Returns false if the storage knows, without opening the file, that it is not a symbolic link.
    fn may_be_link(&self) -> bool {
        true
    }
}

/// A file that is ready to be read.
pub struct Opened<'a> {
    /// Reads the file's bytes or, for a symbolic link, the path that the link points to.
    pub reader: Box<dyn Read + 'a>,
    pub size: usize,
    pub mode: Option<Mode>,
}

/// The content digest and mode of a file, which together show whether it has changed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fingerprint {
    pub digest: Digest,
    /// If the file is a Git LFS pointer, the digest of the large file that it points to.
    pub lfs_target: Option<Digest>,
    /// `None` for a file on a system that keeps no executable bit.
    pub mode: Option<Mode>,
}

/// A file's mode and bytes. For a symbolic link, the bytes are the path that it points to.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Blob {
    pub bytes: Vec<u8>,
    pub mode: Option<Mode>,
}

/// The text of a Markdown file, ready to be split into sentences.
pub struct Markdown {
    /// The file's text, with LF line ends and no byte order mark.
    pub source: String,
    pub checksum: u64,
    /// Whether `source` equals the stored bytes exactly, because nothing had to be converted.
    pub is_as_stored: bool,
}

/// A file's mode, as git spells it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// An ordinary file.
    #[serde(rename = "100644")]
    Plain,
    /// An executable file.
    #[serde(rename = "100755")]
    Executable,
    /// A symbolic link.
    #[serde(rename = "120000")]
    Link,
}

impl Mode {
    /// Parses a git mode such as `100644`. Returns `None` for a folder or a submodule.
    pub fn of_git(octal: &str) -> Option<Self> {
        match octal {
            "120000" => Some(Self::Link),
            "100755" => Some(Self::Executable),
            _ => octal.starts_with("100").then_some(Self::Plain),
        }
    }

    /// Whether the file is executable. `None` for a symbolic link, and on systems other than Unix.
    pub fn executable(self) -> Option<bool> {
        (cfg!(unix) && self != Self::Link).then_some(self == Self::Executable)
    }

    /// Returns the mode as git and the lock file write it, such as `100644`.
    pub fn octal(self) -> &'static str {
        match self {
            Self::Plain => "100644",
            Self::Executable => "100755",
            Self::Link => "120000",
        }
    }
}

impl Storage for Blob {
    fn open(&self) -> io::Result<Opened<'_>> {
        Ok(Opened { reader: Box::new(&self.bytes[..]), size: self.bytes.len(), mode: self.mode })
    }

    fn may_be_link(&self) -> bool {
        self.mode == Some(Mode::Link)
    }
}

impl Fingerprint {
    /// Returns the digest of the file's real content. For a Git LFS pointer, that is the large file that it points to.
    pub fn content(self) -> Digest {
        self.lfs_target.unwrap_or(self.digest)
    }

    /// Whether two fingerprints match, ignoring the executable bit.
    pub fn has_content_of(self, other: Self) -> bool {
        let is_link = |it: Self| it.mode == Some(Mode::Link);
        self.content() == other.content() && is_link(self) == is_link(other)
    }
}

impl File {
    /// Creates a file in memory. The extension of `path` decides whether it is Markdown, which is compared by sentence.
    ///
    /// # Errors
    /// When it is Markdown of more than 32 MiB.
    pub fn new(path: &str, text: impl AsRef<str>) -> Result<Self> {
        let text = text.as_ref();
        if is_markdown(path) && text.len() > MAX_FILE_BYTES {
            return Err(too_large(path));
        }
        Ok(Self::stored(path, Blob { bytes: text.into(), mode: None }))
    }

    pub(crate) fn stored(path: impl Into<Arc<str>>, storage: impl Storage + 'static) -> Self {
        Self {
            path: path.into(),
            shared: Arc::new(Shared {
                first_read: OnceLock::new(),
                fingerprint: OnceLock::new(),
                storage,
            }),
        }
    }

    /// Returns a file that shares this file's content, but has the given `path`.
    pub(crate) fn at(&self, path: String) -> Self {
        Self { path: path.into(), shared: self.shared.clone() }
    }

    /// Whether `self` and `other` share the same storage and have the same path. Equal content is not enough.
    pub(crate) fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shared, &other.shared) && self.path == other.path
    }

    /// Whether both files are already known to have the same path, content and mode. Reads nothing.
    pub(crate) fn is_unchanged_from(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|file| file.shared.fingerprint.get());
        self.is(other) || self.path == other.path && own.is_some() && own == others
    }

    /// Returns the file's mode. `None` if the file has not been read yet, or if its storage keeps no mode.
    pub(crate) fn mode(&self) -> Option<Mode> {
        self.shared.first_read.get().and_then(|&(_, mode)| mode)
    }

    /// Returns the file's digest and mode. Large files other than Markdown are streamed, so they may have any size.
    pub(crate) fn fingerprint(&self) -> Result<Fingerprint> {
        if let Some(&known) = self.shared.fingerprint.get() {
            return Ok(known);
        }
        let opened = self.open()?;
        let mode = opened.mode;
        let (digest, lfs_target) = if is_markdown(&self.path)
            || opened.size < lfs::POINTER_SIZE_LIMIT
            || mode == Some(Mode::Link)
        {
            let blob = self.read(opened)?;
            self.confirm_blob(&blob)?;
            match self.markdown_in(&blob) {
                Some(text) => (Digest::of(text), None),
                None => (self.digest_of(&blob)?, lfs::target(&blob.bytes)),
            }
        } else {
            let digest = Digest::of_stream(opened.reader).map_err(|error| self.error(error))?;
            self.confirm(digest.checksum(), mode).map(|()| (digest, None))?
        };
        Ok(*self.shared.fingerprint.get_or_init(|| Fingerprint { digest, lfs_target, mode }))
    }

    /// Returns the digest and mode of a Markdown file that the caller has already read, without reading it again.
    /// `digest` is called only if the result is not cached yet.
    pub(crate) fn with_digest(&self, digest: impl FnOnce() -> Digest) -> Fingerprint {
        let fingerprint = || Fingerprint { digest: digest(), lfs_target: None, mode: self.mode() };
        *self.shared.fingerprint.get_or_init(fingerprint)
    }

    /// Returns the path that the file points to, if it is a symbolic link.
    pub(crate) fn link_target(&self) -> Option<String> {
        if !self.shared.storage.may_be_link() {
            return None;
        }
        let Blob { bytes, mode } = self.blob().ok()?;
        (mode == Some(Mode::Link)).then(|| String::from_utf8_lossy(&bytes).into_owned())
    }

    /// Reads the file's bytes, with no conversion.
    pub(crate) fn blob(&self) -> Result<Blob> {
        let blob = self.read(self.open()?)?;
        self.confirm_blob(&blob)?;
        Ok(blob)
    }

    /// Reads the file as text, keeping its line ends. `None` for a link, a binary file or one over the
    /// size limit.
    pub(crate) fn text(&self) -> Result<Option<String>> {
        let opened = self.open()?;
        if opened.size > MAX_FILE_BYTES || opened.mode == Some(Mode::Link) {
            return Ok(None);
        }
        let blob = self.read(opened)?;
        self.confirm_blob(&blob)?;
        let text = decode(&blob.bytes, &self.path).ok();
        Ok(text.filter(|text| is_markdown(&self.path) || !text.contains('\0')).map(Into::into))
    }

    /// Reads the file's text if it is Markdown. A Markdown file that is too large or badly encoded is an error here,
    /// whereas [`text`](Self::text) returns `None` for such a file.
    pub(crate) fn markdown(&self) -> Result<Option<Markdown>> {
        if !is_markdown(&self.path) {
            return Ok(None);
        }
        let opened = self.open()?;
        if opened.mode == Some(Mode::Link) {
            return Ok(None);
        }
        if opened.size > MAX_FILE_BYTES {
            return Err(too_large(&self.path));
        }
        let blob = self.read(opened)?;
        let decoded = decode(&blob.bytes, &self.path).map_err(|it| it.or("[[exclude]] it"))?;
        let text = with_line_feeds(&decoded);
        let is_as_stored = std::ptr::eq(text.as_bytes(), &*blob.bytes);
        let checksum = xxh3_64(text.as_bytes());
        self.confirm(checksum, blob.mode)?;
        Ok(Some(Markdown { source: text.into_owned(), checksum, is_as_stored }))
    }

    fn open(&self) -> Result<Opened<'_>> {
        self.shared.storage.open().map_err(|error| self.error(error))
    }

    fn read(&self, Opened { reader, size, mode }: Opened<'_>) -> Result<Blob> {
        let mut bytes = Vec::with_capacity(size);
        reader.take(size as u64).read_to_end(&mut bytes).map_err(|error| self.error(error))?;
        Ok(Blob { bytes, mode })
    }

    /// Decodes the file's bytes to text with LF line ends. Returns `None` if the file is not Markdown, is a symbolic
    /// link, or is badly encoded.
    fn markdown_in(&self, Blob { bytes, mode }: &Blob) -> Option<String> {
        if *mode == Some(Mode::Link) || !is_markdown(&self.path) {
            return None;
        }
        Some(with_line_feeds(&decode(bytes, &self.path).ok()?).into_owned())
    }

    fn digest_of(&self, Blob { bytes, mode }: &Blob) -> Result<Digest> {
        match mode {
            Some(Mode::Link) => Ok(Digest::of(bytes)),
            _ => Digest::of_stream(&bytes[..]).map_err(|error| self.error(error)),
        }
    }

    fn confirm_blob(&self, blob: &Blob) -> Result<()> {
        let checksum = match self.markdown_in(blob) {
            Some(text) => xxh3_64(text.as_bytes()),
            None => self.digest_of(blob)?.checksum(),
        };
        self.confirm(checksum, blob.mode)
    }

    /// Checks that the file has not changed: fails if `checksum` or `mode` differs from that of the file's first read.
    fn confirm(&self, checksum: u64, mode: Option<Mode>) -> Result<()> {
        if *self.shared.first_read.get_or_init(|| (checksum, mode)) != (checksum, mode) {
            return Err(self.error("changed while it was being read; run the command again"));
        }
        Ok(())
    }

    fn error(&self, cause: impl fmt::Display) -> Error {
        Error::in_file(&self.path, cause)
    }
}

fn too_large(path: &str) -> Error {
    Error::in_file(path, format_args!("is over the size limit of {} MiB", MAX_FILE_BYTES >> 20))
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU8, Ordering};

    use super::*;

    #[derive(Debug, Default)]
    struct ChangesOnEachRead(AtomicU8);

    impl Storage for ChangesOnEachRead {
        fn open(&self) -> io::Result<Opened<'_>> {
            let reader = Box::new(io::repeat(b'a' + self.0.fetch_add(1, Ordering::Relaxed)));
            Ok(Opened { reader, size: 1, mode: None })
        }
    }

    #[test]
    fn a_file_that_changes_between_two_reads_is_an_error() {
        let file = File::stored("a.md", ChangesOnEachRead::default());
        assert_eq!(file.markdown().unwrap().unwrap().source, "a");
        assert!(file.text().unwrap_err().to_string().starts_with("a.md: changed while"));
    }
}

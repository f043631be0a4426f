//! The SHA-256 digest that identifies a file's content, for example in the lock file and in reports.

use std::fmt;
use std::io::{self, Read};

use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::line_ends::with_line_feeds;

const BOM: &[u8] = "\u{FEFF}".as_bytes();

/// How many bytes of a file are read and hashed at a time.
const CHUNK_BYTES: u64 = 1 << 16;

/// A chunk may end in the middle of a UTF-8 character. At most this many of the character's bytes are then left over.
const MAX_PARTIAL_CHAR_BYTES: usize = 3;

/// The SHA-256 of a file. Text is hashed with LF line ends and without a byte order mark.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Digest([u8; 32]);

impl Digest {
    /// Hashes exactly these bytes, with no conversion of line ends.
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes `text` after converting its line ends to LF and removing any byte order mark.
    pub(crate) fn of_text(text: &str) -> Self {
        Self::of(&*with_line_feeds(text))
    }

    /// Returns the first 64 bits of the digest, which are enough to notice that a file has changed.
    pub(super) fn checksum(self) -> u64 {
        u64::from_le_bytes(self.0.as_chunks().0[0])
    }

    /// Combines the paths and digests of `files` into one digest. It hashes the lines that `sha256sum` would print for
    /// the files, sorted by path.
    pub(crate) fn of_list<'a>(files: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let mut files = Vec::from_iter(files);
        files.sort_by_key(|&(path, _)| path);
        let lines = files.into_iter().map(|(path, digest)| format!("{digest}  {path}\n"));
        Self::of(lines.collect::<String>())
    }

    /// Hashes a file of any size, reading it in chunks. In text, CRLF is hashed as LF and a leading BOM is skipped.
    ///
    /// A file counts as text if it is UTF-8 with no NUL byte. That is known only after the last chunk, so two hashes
    /// are computed side by side, of the text and of the raw bytes. One of them is returned.
    ///
    /// # Errors
    /// When reading fails.
    pub(crate) fn of_stream(mut reader: impl Read) -> io::Result<Self> {
        let mut exact = Sha256::new();
        let mut text = Some(TextHasher::default());
        let mut chunk = Vec::new();
        loop {
            chunk.clear();
            if reader.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? == 0 {
                let hasher = text.and_then(TextHasher::finish).unwrap_or(exact);
                return Ok(Self(hasher.finalize().into()));
            }
            exact.update(&chunk);
            text = text.and_then(|text| text.update(&chunk));
        }
    }
}

/// Hashes text chunk by chunk, without its byte order mark and with CRLF turned into LF.
#[derive(Default)]
struct TextHasher {
    hasher: Sha256,
    started: bool,
    /// Bytes not hashed yet: a CR or an incomplete character at the end of the last chunk.
    pending: Vec<u8>,
}

impl TextHasher {
    /// Hashes one more chunk. Returns `None` if the file turns out not to be text.
    fn update(mut self, chunk: &[u8]) -> Option<Self> {
        let first = !std::mem::replace(&mut self.started, true);
        self.pending.extend(if first { chunk.strip_prefix(BOM).unwrap_or(chunk) } else { chunk });
        let text = self.pending.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        if self.pending.len() - text.len() > MAX_PARTIAL_CHAR_BYTES || chunk.contains(&0) {
            return None;
        }
        let text = text.strip_suffix('\r').unwrap_or(text);
        self.hasher.update(text.replace("\r\n", "\n"));
        let taken = text.len();
        self.pending.drain(..taken);
        Some(self)
    }

    fn finish(mut self) -> Option<Sha256> {
        self.hasher.update(&self.pending);
        self.pending.is_ascii().then_some(self.hasher)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl fmt::Debug for Digest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl From<Digest> for String {
    fn from(digest: Digest) -> Self {
        digest.to_string()
    }
}

impl TryFrom<String> for Digest {
    type Error = &'static str;

    fn try_from(hex: String) -> Result<Self, Self::Error> {
        let byte = |pair: &[u8]| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok();
        let bytes: Option<Vec<u8>> = hex.as_bytes().chunks_exact(2).map(byte).collect();
        let bytes = if hex.len() == 64 { bytes.and_then(|all| all.try_into().ok()) } else { None };
        bytes.map(Self).ok_or("a digest is 64 hexadecimal digits")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn streamed(bytes: impl AsRef<[u8]>) -> Digest {
        Digest::of_stream(bytes.as_ref()).unwrap()
    }

    #[test]
    fn it_is_sha_256() {
        let known = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        assert_eq!(streamed("abc").to_string(), known);
        assert_eq!(Digest::try_from(known.to_owned()), Ok(Digest::of("abc")));
    }

    #[test]
    fn line_ends_and_the_bom_of_text_do_not_count_wherever_a_chunk_ends() {
        for padding in 0..4 {
            let text = format!("{}{}", "x".repeat(padding), "é\n".repeat(40_000));
            assert_eq!(
                streamed(format!("\u{FEFF}{}", text.replace('\n', "\r\n"))),
                Digest::of(&text)
            );
        }
    }

    #[test]
    fn every_byte_of_a_binary_file_counts() {
        for bytes in [&b"a\r\n\0"[..], b"a\r\n\xFF", b"\xFFa\r\nbcd"] {
            assert_eq!(streamed(bytes), Digest::of(bytes));
        }
    }
}

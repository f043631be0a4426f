//! Helpers for lines and line ends. Text is compared with LF line ends, and written back with those that its file had.

use std::borrow::Cow;
use std::ops::Range;

/// Returns `source` with LF line ends and no byte order mark.
pub fn with_line_feeds(source: &str) -> Cow<'_, str> {
    let source = source.strip_prefix('\u{FEFF}').unwrap_or(source);
    match memchr::memchr(b'\r', source.as_bytes()) {
        Some(_) => source.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => source.into(),
    }
}

/// Converts the line ends of `text` to the kind (LF, CRLF or CR) that ends the first line of `original`.
pub fn with_line_ends_of(original: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    match original.find(['\r', '\n']).map(|at| &original[at..]) {
        Some(rest) if rest.starts_with("\r\n") => text.replace('\n', "\r\n"),
        Some(rest) if rest.starts_with('\r') => text.replace('\n', "\r"),
        _ => text,
    }
}

/// Splits `text` into lines, each with its line feed. Faster than `str::split_inclusive`.
pub fn whole_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1).chain([text.len()]);
    ends.map(move |end| &text[std::mem::replace(&mut start, end)..end])
        .filter(|line| !line.is_empty())
}

/// Returns `text` with each byte range in `edits` replaced by the string beside it. The ranges must ascend and not
/// overlap.
pub fn spliced(
    text: &str,
    edits: impl IntoIterator<Item = (Range<usize>, impl AsRef<str>)>,
) -> String {
    let mut result = String::with_capacity(text.len());
    let mut done = 0;
    for (range, new) in edits {
        result.extend([&text[done..range.start], new.as_ref()]);
        done = range.end;
    }
    result + &text[done..]
}

/// Looks up line numbers for byte offsets in a text.
pub struct LineNumbers<'a> {
    text: &'a str,
    newlines: Vec<usize>,
}

impl<'a> LineNumbers<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect() }
    }

    /// Returns the line number, from 1, of the first character in the range `bytes` that is not whitespace.
    pub fn of(&self, bytes: &Range<usize>) -> usize {
        let first = bytes.end - self.text[bytes.clone()].trim_start().len();
        1 + self.newlines.partition_point(|&at| at < first.min(self.text.len().saturating_sub(1)))
    }
}

//! Text is compared with LF line ends, and written back with those that its file has.

use std::borrow::Cow;

/// `source` with LF line ends and no byte order mark.
pub fn with_line_feeds(source: &str) -> Cow<'_, str> {
    let source = source.strip_prefix('\u{FEFF}').unwrap_or(source);
    match memchr::memchr(b'\r', source.as_bytes()) {
        Some(_) => source.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => source.into(),
    }
}

/// `text` with the line ends that `own` has.
pub fn with_line_ends_of(own: &str, text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    match own.find(['\r', '\n']).map(|at| &own[at..]) {
        Some(rest) if rest.starts_with("\r\n") => text.replace('\n', "\r\n"),
        Some(rest) if rest.starts_with('\r') => text.replace('\n', "\r"),
        _ => text,
    }
}

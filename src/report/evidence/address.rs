//! Builds the URL fragments that link to views of the HTML page. `page/script/address.js` parses them.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::Verdict;
use crate::model::visible::show;

const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// Returns the URL fragment for a view of the HTML page with one parameter, such as `#findings?kind=dropped`.
pub fn address(view: &str, key: &str, value: &str) -> String {
    format!("#{view}?{key}={}", encoded(&with_invisibles_shown(value)))
}

/// Spells out the invisible characters in `text`, as in `<U+200B>`. All user text that is passed to the HTML page's
/// script goes through this function.
///
/// Tabs and line feeds stay as they are, since a page can show them.
pub fn with_invisibles_shown(text: &str) -> Cow<'_, str> {
    match show(text) {
        Cow::Owned(text) => text.replace("<U+0009>", "\t").replace("<U+000A>", "\n").into(),
        plain => plain,
    }
}

/// Percent-encodes `path` for use in a URL, keeping its slashes.
pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, SPECIAL).to_string()
}

/// Returns the URL fragment at which the HTML page shows the sentences with the verdict `name`. `name` may also be
/// `"added"`. For `"verbatim"`, the fragment leads to the list of files, most carried first.
pub fn of_verdict(name: &str) -> String {
    if name == Verdict::Verbatim.name() {
        address("files", "sort", "-carried")
    } else {
        address("findings", "kind", name)
    }
}

//! The addresses of the page's views. `page/script/address.js` reads them.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::Verdict;
use crate::model::visible::show;

const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// `#findings?kind=dropped`.
pub fn address(view: &str, key: &str, value: &str) -> String {
    format!("#{view}?{key}={}", encoded(&spelled(value)))
}

/// Users' text as the script has it. What is invisible is spelled out, but for tabs and line ends,
/// which a page can show.
pub fn spelled(text: &str) -> Cow<'_, str> {
    match show(text) {
        Cow::Owned(text) => text.replace("<U+0009>", "\t").replace("<U+000A>", "\n").into(),
        plain => plain,
    }
}

/// A path, as part of an address.
pub fn encoded(path: &str) -> String {
    utf8_percent_encode(path, SPECIAL).to_string()
}

/// Where to read the sentences that have this verdict, or are `added`.
pub fn of_verdict(name: &str) -> String {
    if name == Verdict::Verbatim.name() {
        address("files", "sort", "-carried")
    } else {
        address("findings", "kind", name)
    }
}

//! The addresses of the page's views. `page/script/address.js` reads them.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::model::Verdict;
use crate::model::visible::show;

const SPECIAL: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_');

/// `#findings?kind=dropped`.
pub fn address(view: &str, key: &str, value: &str) -> String {
    format!("#{view}?{key}={}", encoded(&show(value)))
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

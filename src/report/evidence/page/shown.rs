//! Makes users' text safe to embed in the page's JSON.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use crate::report::evidence::address::with_invisibles_shown;
use crate::report::json;

/// A text that is serialized with its invisible characters made visible.
pub struct Shown<'a>(pub Cow<'a, str>);

impl<'a> Shown<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self(text.into())
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&with_invisibles_shown(&self.0))
    }
}

/// Serializes `value` as JSON for an HTML `script` element. Each `<` is escaped, so that no text can close the element.
pub fn embedded(value: &impl Serialize) -> String {
    let json = json::to_line(value);
    if json.contains('<') { json.replace('<', "\\u003c") } else { json }
}

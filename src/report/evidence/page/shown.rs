//! Users' text in the data of the page.

use std::borrow::Cow;

use serde::{Serialize, Serializer};

use crate::model::visible::show;
use crate::report::json;

/// A text whose invisible characters are spelled out. Tabs and line ends stay: a page can show them.
pub struct Shown<'a>(pub Cow<'a, str>);

impl<'a> Shown<'a> {
    pub fn new(text: impl Into<Cow<'a, str>>) -> Self {
        Self(text.into())
    }
}

impl Serialize for Shown<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match show(&self.0) {
            Cow::Borrowed(text) => serializer.serialize_str(text),
            Cow::Owned(text) => {
                serializer.serialize_str(&text.replace("<U+0009>", "\t").replace("<U+000A>", "\n"))
            }
        }
    }
}

/// `value` as JSON that cannot end the `script` element around it.
pub fn embedded(value: &impl Serialize) -> String {
    let json = json::to_line(value);
    if json.contains('<') { json.replace('<', "\\u003c") } else { json }
}

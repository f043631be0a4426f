//! One row of the decisions file: which findings it covers, and their reason.

use super::place::Place;
use super::reason::Reason;
use crate::model::path::Glob;
use crate::model::{Kind, quoted};

/// One row of the decisions file. It gives a reason to one finding or to several.
#[derive(Debug, Clone)]
pub struct Row {
    /// The row's line number in the decisions file, or 0 if the row is not written yet.
    pub line: usize,
    /// The path of the port's file. If the port lacks the file, the path that it would have. In a waiver, this may be a
    /// glob.
    pub file: String,
    /// Which findings in `file` the row covers.
    pub scope: Scope,
    /// Why the port differs.
    pub reason: Reason,
}

/// The value of the `kind` cell in a row that covers all differences in one section.
pub const SECTION: &str = "section";

/// Which findings a row covers.
#[derive(Debug, Clone)]
pub enum Scope {
    /// One occurrence of one finding.
    Finding {
        /// The kind of the finding.
        kind: Kind,
        /// The finding's text in upstream, in full.
        upstream: String,
        /// The finding's text in the port, in full.
        port: String,
        /// The finding's place. `None` if the row gives none, or if findings of this kind have no place.
        place: Option<Place>,
    },
    /// All differences in one section, but not in its subsections. The row holds only while upstream's section and the
    /// port's still have the recorded digests.
    Section {
        /// The digest of the section in upstream.
        upstream: String,
        /// The digest of the section in the port.
        port: String,
        /// The section's heading, written as a place: `under "Rules"`.
        name: Option<Place>,
    },
    /// All differences in one file. The row holds only while upstream's file and the port's still have the recorded
    /// digests.
    WholeFile {
        /// The digest of the upstream file.
        upstream: String,
        /// The digest of the port file.
        port: String,
    },
    /// Every finding that meets the waiver's conditions, including future findings.
    Waiver(Box<Waiver>),
}

/// The conditions that a finding must meet for a waiver to cover it. `None` matches anything, and is written `*`.
#[derive(Debug, Clone)]
pub struct Waiver {
    /// The glob that the finding's file must match. `None` if the waiver is for one exact path.
    pub glob: Option<Glob>,
    /// The kind that the finding must have. `None` matches any kind.
    pub kind: Option<Kind>,
    /// The upstream text that the finding must have. `None` matches any text.
    pub upstream: Option<String>,
    /// The port text that the finding must have. `None` matches any text.
    pub port: Option<String>,
}

/// The values that are compared to match a finding with the row that was written for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<'a> {
    pub file: &'a str,
    /// The finding's kind, with `altered` replaced by `reworded`, so that a row of either kind matches a finding of
    /// either kind.
    pub kind: Kind,
    pub upstream: &'a str,
    pub port: &'a str,
    pub place: Option<&'a Place>,
}

impl Key<'_> {
    /// Whether an expected value is missing from this key. A finding about a sentence should have a place, and one
    /// about an added or changed file should have a digest.
    pub fn is_incomplete(&self) -> bool {
        match self.kind {
            Kind::FileAdded => self.port.is_empty(),
            Kind::FileChanged => self.upstream.is_empty() || self.port.is_empty(),
            kind => kind.has_place() && self.place.is_none(),
        }
    }
}

impl Row {
    /// Returns the values by which this row is matched with a finding. `None` if the row is a waiver, or covers a whole
    /// section or file.
    pub fn key(&self) -> Option<Key<'_>> {
        let Scope::Finding { kind, upstream, port, place } = &self.scope else { return None };
        Some(Key { file: &self.file, kind: kind.row_kind(), upstream, port, place: place.as_ref() })
    }

    /// Returns the place in this row's `where` cell, if it has one.
    pub fn place(&self) -> Option<&Place> {
        match &self.scope {
            Scope::Section { name, .. } => name.as_ref(),
            _ => self.key()?.place,
        }
    }

    pub fn is_waiver(&self) -> bool {
        matches!(self.scope, Scope::Waiver(_))
    }

    /// Describes what this waiver covers, as in `any added finding in skills/**`. `None` if the row is not a waiver.
    pub fn waiver_in_words(&self) -> Option<String> {
        let Scope::Waiver(waiver) = &self.scope else { return None };
        let kind =
            waiver.kind.map_or("any finding".to_owned(), |kind| format!("any {kind} finding"));
        let side = |name: &str, text: &Option<String>| {
            text.as_ref()
                .map(|text| format!(" where {name} has {}", quoted(text)))
                .unwrap_or_default()
        };
        let file = if matches!(&*self.file, "*" | "**") { "any file" } else { &self.file };
        Some(format!(
            "{kind} in {file}{}{}",
            side("upstream", &waiver.upstream),
            side("the port", &waiver.port)
        ))
    }

    /// Returns the values of this row's `kind`, `upstream` and `port` cells, before they are escaped.
    pub fn cells(&self) -> [&str; 3] {
        match &self.scope {
            Scope::Finding { kind, upstream, port, .. } => [kind.name(), upstream, port],
            Scope::Section { upstream, port, .. } => [SECTION, upstream, port],
            Scope::WholeFile { upstream, port } => ["file", upstream, port],
            Scope::Waiver(waiver) => [
                waiver.kind.map_or("*", Kind::name),
                waiver.upstream.as_deref().unwrap_or("*"),
                waiver.port.as_deref().unwrap_or("*"),
            ],
        }
    }
}

impl Waiver {
    /// Whether this waiver covers the finding that `key` describes. `file` is the `file` cell of the waiver's row.
    pub fn fits(&self, file: &str, key: Key<'_>) -> bool {
        let is_text = |own: &Option<String>, text| own.as_deref().is_none_or(|own| own == text);
        self.glob.as_ref().map_or(file == key.file, |glob| glob.matches(key.file))
            && self.kind.is_none_or(|kind| kind.row_kind() == key.kind)
            && is_text(&self.upstream, key.upstream)
            && is_text(&self.port, key.port)
    }
}

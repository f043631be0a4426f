//! One row: what it covers, and why.

use super::place::Place;
use super::reason::Reason;
use crate::model::path::Glob;
use crate::model::{Kind, quoted};

/// One decision.
#[derive(Debug, Clone)]
pub struct Row {
    /// Its line in the file, or 0 until it is written.
    pub line: usize,
    /// The port's path, or the path that a missing file would have; in a waiver, maybe a glob.
    pub file: String,
    /// Which findings of that file the row covers.
    pub scope: Scope,
    /// Why the port differs.
    pub reason: Reason,
}

/// What the `kind` cell says in the row of a section.
pub const SECTION: &str = "section";

/// Which findings a row covers.
#[derive(Debug, Clone)]
pub enum Scope {
    /// One occurrence of one finding.
    Finding {
        /// Its kind.
        kind: Kind,
        /// The whole upstream text.
        upstream: String,
        /// The whole port text.
        port: String,
        /// Its place, unless that was left out or its kind has none.
        place: Option<Place>,
    },
    /// All differences in a section, without its subsections, for as long as both digests match.
    Section {
        /// The digest of upstream's side.
        upstream: String,
        /// The digest of the port's side.
        port: String,
        /// Its heading.
        name: Option<Place>,
    },
    /// All differences in a file, for as long as both digests match.
    WholeFile {
        /// The digest of the upstream file.
        upstream: String,
        /// The digest of the port file.
        port: String,
    },
    /// Every finding that matches, including future ones.
    Waiver(Box<Waiver>),
}

/// The conditions that a finding must meet for a waiver to cover it. `None` matches anything, and is written `*`.
#[derive(Debug, Clone)]
pub struct Waiver {
    /// The files; `None` when the row names one path.
    pub glob: Option<Glob>,
    /// The kind.
    pub kind: Option<Kind>,
    /// The upstream text.
    pub upstream: Option<String>,
    /// The port text.
    pub port: Option<String>,
}

/// The values by which the row of a single finding is matched with that finding.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key<'a> {
    pub file: &'a str,
    /// The finding's [`Kind::row_kind`], under which related kinds are equal: a `reworded` row also fits `altered`.
    pub kind: Kind,
    pub upstream: &'a str,
    pub port: &'a str,
    pub place: Option<&'a Place>,
}

impl Key<'_> {
    /// Whether it leaves out a place or a digest that its kind has.
    pub fn is_incomplete(&self) -> bool {
        match self.kind {
            Kind::FileAdded => self.port.is_empty(),
            Kind::FileChanged => self.upstream.is_empty() || self.port.is_empty(),
            kind => kind.has_place() && self.place.is_none(),
        }
    }
}

impl Row {
    /// Its key, if it is the row of one finding.
    pub fn key(&self) -> Option<Key<'_>> {
        let Scope::Finding { kind, upstream, port, place } = &self.scope else { return None };
        Some(Key { file: &self.file, kind: kind.row_kind(), upstream, port, place: place.as_ref() })
    }

    /// Its `where` cell.
    pub fn place(&self) -> Option<&Place> {
        match &self.scope {
            Scope::Section { name, .. } => name.as_ref(),
            _ => self.key()?.place,
        }
    }

    pub fn is_waiver(&self) -> bool {
        matches!(self.scope, Scope::Waiver(_))
    }

    /// What it covers, if it is a waiver: `any added finding in skills/**`.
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

    /// Its kind and its two texts, as the file shows them.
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
    /// Whether it covers the finding with this `key`, in a row whose `file` cell is `file`.
    pub fn fits(&self, file: &str, key: Key<'_>) -> bool {
        let is_text = |own: &Option<String>, text| own.as_deref().is_none_or(|own| own == text);
        self.glob.as_ref().map_or(file == key.file, |glob| glob.matches(key.file))
            && self.kind.is_none_or(|kind| kind.row_kind() == key.kind)
            && is_text(&self.upstream, key.upstream)
            && is_text(&self.port, key.port)
    }
}

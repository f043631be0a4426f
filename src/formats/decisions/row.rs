//! One row: what it covers, and why.

use std::sync::Arc;

use serde::Serialize;

use crate::model::Kind;
use crate::model::path::Glob;

/// One decision.
#[derive(Debug, Clone)]
pub struct Row {
    /// Its line in the file, or 0 until it is written.
    pub line: usize,
    /// The port's path, or the path that a missing file would have; in a waiver, maybe a glob.
    pub file: String,
    /// What it covers there.
    pub scope: Scope,
    /// Why.
    pub reason: Reason,
}

/// The three shapes of row.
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
    },
    /// The differences of a file as it stands.
    WholeFile {
        /// The digest of the upstream file.
        upstream: String,
        /// The digest of the port file.
        port: String,
    },
    /// Whatever matches, now or later.
    Waiver(Box<Waiver>),
}

/// What a waiver asks of a finding. `None` is `*`.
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

/// The `reason` and `ref` of a row.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
pub struct Reason {
    /// Why the port differs.
    #[serde(rename = "reason")]
    pub text: Arc<str>,
    /// Where to read more: any number, split by `;`.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
}

/// A ref that must resolve. All others are free text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ref<'a> {
    /// `path:12-20`: the file, and the first and last line.
    Lines(&'a str, usize, usize),
    /// `log.tsv#ID`: the file, and a cell of it.
    Cell(&'a str, &'a str),
}

impl Row {
    /// Its kind and its two texts, as the file shows them.
    pub fn cells(&self) -> [&str; 3] {
        match &self.scope {
            Scope::Finding { kind, upstream, port } => [kind.name(), upstream, port],
            Scope::WholeFile { upstream, port } => ["file", upstream, port],
            Scope::Waiver(waiver) => [
                waiver.kind.map_or("*", Kind::name),
                waiver.upstream.as_deref().unwrap_or("*"),
                waiver.port.as_deref().unwrap_or("*"),
            ],
        }
    }
}

const WAS: &str = "was: ";

impl Reason {
    /// A reason, with refs unless they are blank.
    pub fn new(text: &str, refs: Option<&str>) -> Self {
        let refs = refs.map(str::trim).filter(|refs| !refs.is_empty());
        Self { text: text.trim().into(), refs: refs.map(Into::into) }
    }

    /// No reason, as a conflict has. Whoever resolves it will want the `old` one, so a ref has that.
    pub(crate) fn withdrawn(old: Option<&str>, refs: Option<&str>) -> Self {
        let old = old.map(|old| format!("{WAS}{}", old.replace(';', ",")));
        Self::new("", Some(&old.as_deref().into_iter().chain(refs).collect::<Vec<_>>().join("; ")))
    }

    /// The old reason in the refs of one that was withdrawn.
    pub(crate) fn before_withdrawal(refs: &str) -> Option<Self> {
        let mut parts = refs.strip_prefix(WAS)?.splitn(2, ';');
        Some(Self::new(parts.next()?, parts.next()))
    }

    /// The refs that must resolve.
    pub fn checked_refs(&self) -> impl Iterator<Item = Ref<'_>> {
        self.refs.iter().flat_map(|refs| refs.split(';')).filter_map(|text| Ref::parse(text.trim()))
    }
}

impl<'a> Ref<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        if text.contains("://") || text.contains(' ') {
            return None;
        }
        if let Some((log, id)) = text.split_once('#') {
            let is_log = [".tsv", ".csv"].iter().any(|end| log.to_ascii_lowercase().ends_with(end));
            return is_log.then_some(Self::Cell(log, id));
        }
        let (path, lines) = text.rsplit_once(':').filter(|(path, _)| path.contains(['.', '/']))?;
        let (first, last) = lines.split_once(['-', '–']).unwrap_or((lines, lines));
        Some(Self::Lines(path, first.parse().ok()?, last.parse().ok()?))
    }

    /// The file that it names, by path or by name alone.
    pub fn file(self) -> &'a str {
        match self {
            Self::Lines(file, ..) | Self::Cell(file, _) => file,
        }
    }
}

fn first_word(reason: &str) -> (&str, &str) {
    let reason = reason.trim_start_matches(|c: char| !c.is_alphanumeric());
    reason.split_at(reason.find(|c: char| !c.is_alphanumeric()).unwrap_or(reason.len()))
}

/// Whether a reason says nothing yet: it has no word, or is `TODO`, `TBD` or `UNJUSTIFIED`, alone
/// or with a remark after a colon. "TODO lists are built in" is a reason.
pub fn is_placeholder(reason: &str) -> bool {
    let (word, rest) = first_word(reason);
    let is_marker =
        ["todo", "tbd", "unjustified"].iter().any(|known| word.eq_ignore_ascii_case(known));
    word.is_empty() || is_marker && !rest.trim_start().starts_with(char::is_alphanumeric)
}

/// Whether a reason starts with the word `backlog`: known, not yet reviewed.
pub fn is_backlog(reason: &str) -> bool {
    first_word(reason).0.eq_ignore_ascii_case("backlog")
}

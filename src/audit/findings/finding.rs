//! Defines `Finding`, a difference from upstream or a lint result, and `Location`, the text that it is about.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::position::{LineStart, MoveEnds, Position, Section};
use crate::align::{Anchors, FileLinks, Links};
use crate::formats::decisions::{
    Key, Place, Reason, Row, SECTION, Scope, is_backlog, is_placeholder,
};
use crate::model::{Flag, Id, Kind, Status};
use crate::text::{LoadedFile, Sentence, words};

/// `Location::setting` hashes the start of the parent list item or lead-in: at most this many bytes of it.
const PARENT_BYTES: usize = 80;

/// A line of a file, and the text that a finding is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Location {
    /// The file.
    pub path: Arc<str>,
    /// The line, from 1.
    pub line: usize,
    /// The text that the finding is about, usually a sentence. Empty when the finding is about the whole file.
    pub text: String,
    /// The indices in the file of the sentences that `text` comes from. Empty if it does not come from sentences.
    #[serde(skip)]
    pub(crate) sentences: Range<usize>,
    /// How the text starts: as a heading, a list item, a line of code and so on.
    #[serde(skip)]
    pub(crate) line_start: LineStart,
    /// A hash of two things: whether the text is code, and which list item or lead-in the text is under. The digests in
    /// `section` rows include this hash, so its calculation must not change.
    #[serde(skip)]
    pub(crate) setting: u32,
}

impl Location {
    /// Finds the links that the port has adjusted, so that each leads to the port's version of upstream's target.
    /// `self` is upstream's text. Returns each link's byte range in `self.text`, with the port's spelling of the link.
    pub(crate) fn links_followed_by(
        &self,
        port: &Self,
        links: &Links,
    ) -> Vec<(Range<usize>, String)> {
        let links = FileLinks { links, upstream: self.path.clone(), port: port.path.clone() };
        links.followed(&self.text, &port.text, Anchors::Checked)
    }

    pub(crate) fn new(path: &Arc<str>, line: usize, text: impl Into<String>) -> Self {
        Self {
            path: path.clone(),
            line,
            text: text.into(),
            sentences: 0..0,
            line_start: LineStart::Block,
            setting: 0,
        }
    }

    pub(crate) fn of_file(path: &Arc<str>) -> Self {
        Self::new(path, 1, "")
    }

    /// Returns the location of a line of plain text, in a file that need not be Markdown. A long line is cut short.
    pub(crate) fn of_line(path: &Arc<str>, line: usize, text: &str) -> Self {
        /// The most bytes of the line to keep, since a minified file is one huge line.
        const SHOWN: usize = 400;
        let text = text.trim();
        Self::new(path, line, &text[..text.floor_char_boundary(SHOWN)])
    }

    pub(crate) fn of_run(file: &LoadedFile, sentences: Range<usize>) -> Self {
        let first = file.document().sentence(sentences.start);
        let text = first.container().show(file.document().joined(sentences.clone()));
        let line_start = LineStart::of(first);
        let mut setting = u32::from(line_start.is_code());
        if let Some(parent) = first.parent().filter(|it| it.level() == 0 && first.starts_block()) {
            let start = &parent.text()[..parent.text().floor_char_boundary(PARENT_BYTES)];
            words::hashes(start, |hash| setting = setting.rotate_left(7) ^ hash as u32);
        }
        Self { sentences, line_start, setting, ..Self::new(&file.path, first.line(), text) }
    }

    pub(crate) fn of_sentence(file: &LoadedFile, sentence: Sentence<'_>) -> Self {
        Self::of_run(file, sentence.index()..sentence.index() + 1)
    }
}

/// A difference between upstream and the port, or a lint result. It fails the run unless it has a reason.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The short hash by which the user refers to this finding on the command line.
    pub id: Id,
    /// The kind of difference or lint.
    pub kind: Kind,
    /// Whether it is explained, waived, in the backlog or unexplained.
    pub status: Status,
    /// What differs between upstream's text and the port's, such as a negation, a number or a link.
    pub flags: Vec<Flag>,
    /// How alike upstream's sentence and the port's are, from 0 to 1. Set only for `reworded` and `altered` findings.
    pub similarity: Option<f64>,
    /// The port's path, or the path that a missing file would have.
    pub file: Arc<str>,
    /// The line in `file`. For dropped text, the line at which the port would have it.
    pub line: usize,
    /// The upstream text that the finding is about, and where it is. `None` if upstream has no such text.
    pub upstream: Option<Box<Location>>,
    /// The port's text that the finding is about, and where it is. `None` if the port has no such text.
    pub port: Option<Box<Location>>,
    /// The sentence's place, such as `under "Rules"`. A row stores it in its `where` column.
    #[serde(rename = "where")]
    pub(crate) place: Option<Place>,
    /// An explanation for the user where the texts alone do not show what is wrong, such as `3 sentences moved`.
    pub note: Option<String>,
    /// The reason given by the row that covers this finding.
    pub reason: Option<Arc<str>>,
    /// The `ref` column of the row that covers this finding: references that support the reason, separated by `;`.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
    /// The row that explained this finding until an edit changed its text or place. The user must review that row.
    pub(crate) was: Option<Arc<Reopened>>,
    /// The index of the row that covers this finding. For a `stale` finding, the index of the stale row.
    #[serde(skip)]
    pub(crate) row: Option<usize>,
    /// The `section` row for the heading that this finding is under, even if another row gives its reason.
    #[serde(skip)]
    pub(crate) section_row: Option<SectionRow>,
    /// Whether the row that covers this finding is up to date, or still applies but should be rewritten.
    #[serde(skip)]
    pub(crate) fit: Fit,
    /// The indices of any further rows of this finding. For example, when two sentences are joined into one, the
    /// finding gets the rows of both.
    #[serde(skip)]
    pub(crate) other_rows: Box<[usize]>,
    /// The ids of the unresolved conflicts that this finding's rows, or its rename rule, refer to.
    #[serde(skip)]
    pub(crate) conflicts: Box<[Id]>,
    /// The section and the sentence index in the port's file, if the finding is about a sentence.
    #[serde(skip)]
    pub(crate) position: Position,
    /// For a `moved` finding: where the sentences moved from, and to.
    #[serde(skip)]
    pub(crate) move_ends: Option<Box<MoveEnds>>,
    /// What a row for this finding stores in its `upstream` and `port` columns. `None` means the finding's two texts.
    /// The row of a changed file, for example, stores two digests instead.
    #[serde(skip)]
    pub(in crate::audit) cells: Option<Box<[String; 2]>>,
}

/// How up to date a row is, compared with the row that `accept` would write today. In each case the row still applies.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// The row still applies, but would be written differently today. For example, its place names a neighbouring
    /// sentence that has changed. Any `accept` updates the row.
    Outdated,
    /// The row leaves out its place or a digest. `accept --renew` fills that in.
    Incomplete,
}

/// A reference to a `section` row: a row that gives one reason to all findings under a heading.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SectionRow {
    /// The row's index among the rows of the decisions file.
    pub row: usize,
    /// Whether the row is up to date: the section's name and digests are exactly those that the row recorded.
    pub is_current: bool,
}

/// A row that has stopped applying because its finding was edited. It is shown so that the user can review its reason.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Reopened {
    /// The row's index among the rows of the decisions file.
    #[serde(skip)]
    pub row: usize,
    /// The row's line number in the decisions file.
    pub line: usize,
    /// The path that the row records. It differs from the finding's path if the file was renamed or the sentence moved
    /// to another file.
    pub file: String,
    /// The kind of finding that the row was written for, such as `added`, or `section` for a whole section.
    pub kind: String,
    /// The upstream text or digest that the row recorded.
    pub upstream: String,
    /// The port's text or digest that the row recorded.
    pub port: String,
    /// The place that the row recorded in its `where` column.
    #[serde(rename = "where")]
    pub place: Option<Place>,
    /// What changed in an added file or in a section, if git has the text that the row was written for.
    pub diff: Option<String>,
    /// The row's reason, with the references that support it.
    #[serde(flatten)]
    pub reason: Reason,
}

impl Reopened {
    pub fn is_section(&self) -> bool {
        self.kind == SECTION
    }
}

impl Finding {
    pub(in crate::audit) fn new(
        kind: Kind,
        file: &Arc<str>,
        upstream: Option<Location>,
        port: Option<Location>,
    ) -> Self {
        Self {
            id: Id::default(),
            kind,
            status: Status::Unexplained,
            flags: Vec::new(),
            similarity: None,
            file: file.clone(),
            line: port.as_ref().map_or(1, |place| place.line),
            upstream: upstream.map(Box::new),
            port: port.map(Box::new),
            place: None,
            note: None,
            reason: None,
            refs: None,
            was: None,
            row: None,
            section_row: None,
            fit: Fit::Exact,
            other_rows: Box::default(),
            conflicts: Box::default(),
            position: Position::default(),
            move_ends: None,
            cells: None,
        }
    }

    /// Creates a finding that has no upstream text, such as a lint result.
    pub(in crate::audit) fn in_port(kind: Kind, place: Location, note: impl Into<String>) -> Self {
        Self::new(kind, &place.path.clone(), None, Some(place)).with_note(note)
    }

    pub(in crate::audit) fn with_note(self, note: impl Into<String>) -> Self {
        Self { note: Some(note.into()), ..self }
    }

    pub(in crate::audit) fn with_cells(
        self,
        upstream: impl Into<String>,
        port: impl Into<String>,
    ) -> Self {
        Self { cells: Some(Box::new([upstream.into(), port.into()])), ..self }
    }

    /// Whether this finding is about the language label of a code block, such as the `sh` after the opening fence.
    pub(crate) fn is_label(&self) -> bool {
        self.upstream
            .iter()
            .chain(&self.port)
            .any(|it| it.line_start == LineStart::Code { is_label: true })
    }

    /// Whether this finding is about a table row, or a code block's language label such as `sh`, that the port added.
    pub(crate) fn is_added_label_or_row(&self) -> bool {
        let is_row = self.port.as_ref().is_some_and(|it| it.line_start == LineStart::Row);
        self.kind == Kind::Added && (self.is_label() || is_row)
    }

    /// Returns the path of this finding's port file, and the section of that file that the finding is in.
    pub(crate) fn section(&self) -> (&str, Section) {
        (&self.file, self.position.section)
    }

    /// Whether this finding is unexplained, and so fails the run.
    pub fn is_open(&self) -> bool {
        self.status == Status::Unexplained
    }

    /// Returns this finding's earlier reason, if any. Usually that is the reason of a row that stopped applying after
    /// an edit. If `backlog`, `TODO` or a conflict has replaced a row's reason, it comes from the row's `ref` column.
    pub(crate) fn old_reason(&self) -> Option<Reason> {
        match &self.was {
            Some(was) if !is_placeholder(&was.reason.text) => Some(was.reason.clone()),
            Some(was) => was.reason.restored(),
            None => {
                let now = Reason {
                    text: self.reason.clone().unwrap_or_default(),
                    refs: self.refs.clone(),
                };
                if is_placeholder(&now.text) || is_backlog(&now.text) {
                    now.restored()
                } else {
                    None
                }
            }
        }
    }

    pub(crate) fn is_in_conflict(&self) -> bool {
        !self.conflicts.is_empty()
    }

    /// Returns the file, kind, texts and place that a row must have to match this finding exactly.
    pub(crate) fn key(&self) -> Key<'_> {
        let [upstream, port] = self.cells();
        Key {
            file: &self.file,
            kind: self.kind.row_kind(),
            upstream,
            port,
            place: self.place.as_ref(),
        }
    }

    /// Returns the indices of all rows that cover this finding, or that covered it until it was edited.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        let first = self.row.or(self.was.as_ref().map(|was| was.row));
        first.into_iter().chain(self.other_rows.iter().copied())
    }

    /// Returns upstream's text and the port's text. A side that the finding lacks gives an empty string.
    pub fn texts(&self) -> [&str; 2] {
        [&self.upstream, &self.port].map(|side| side.as_ref().map_or("", |place| &place.text))
    }

    /// Returns what a row for this finding stores in its `upstream` and `port` columns: usually the two texts.
    pub(crate) fn cells(&self) -> [&str; 2] {
        self.cells.as_deref().map_or_else(|| self.texts(), |[upstream, port]| [upstream, port])
    }

    /// Returns the path and line to show the user: in the port if the finding has text there, or else in upstream.
    pub fn location(&self) -> (&str, usize) {
        let side = self.port.as_ref().or(self.upstream.as_ref());
        side.map_or((&self.file, self.line), |place| (&place.path, place.line))
    }

    /// Builds a row that gives `reason` to this finding and to no other.
    pub(crate) fn to_row(&self, reason: Reason) -> Row {
        let [upstream, port] = self.cells().map(str::to_owned);
        let scope = Scope::Finding { kind: self.kind, upstream, port, place: self.place.clone() };
        Row { line: 0, file: self.file.to_string(), scope, reason }
    }
}

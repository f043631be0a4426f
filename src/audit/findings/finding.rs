//! One thing that needs a reason.

use std::ops::Range;
use std::sync::Arc;

use serde::Serialize;

use super::position::{LineStart, MoveEnds, Position, Section};
use crate::align::{FileLinks, Links};
use crate::formats::decisions::{
    Key, Place, Reason, Row, SECTION, Scope, is_backlog, is_placeholder,
};
use crate::model::{Flag, Id, Kind, Status};
use crate::text::{LoadedFile, Sentence, words};

/// How many bytes from the start of a parent's text are hashed into `Location::setting`.
const PARENT_BYTES: usize = 80;

/// A line of a file, and the text that a finding is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Location {
    /// The file.
    pub path: Arc<str>,
    /// The line, from 1.
    pub line: usize,
    /// The sentence; empty when the finding is about the whole file.
    pub text: String,
    /// The indices of the sentences that the text is from, if it is from any.
    #[serde(skip)]
    pub(crate) sentences: Range<usize>,
    /// How the text starts: as a heading, a list item, a line of code and so on.
    #[serde(skip)]
    pub(crate) line_start: LineStart,
    /// A hash of whether the text is code, and of the list item or lead-in that it is under. The digests in `section`
    /// rows include it, so its calculation must not change.
    #[serde(skip)]
    pub(crate) setting: u32,
}

impl Location {
    /// The links in this upstream text that `port` has respelled to lead to the port's counterpart of their target.
    /// Each is a range of this text, with the port's spelling.
    pub(crate) fn links_followed_by(
        &self,
        port: &Self,
        links: &Links,
    ) -> Vec<(Range<usize>, String)> {
        let links = FileLinks { links, upstream: self.path.clone(), port: port.path.clone() };
        links.followed(&self.text, &port.text)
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

    /// A line of text, in a file that may not be Markdown.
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

/// One thing that needs a reason.
#[derive(Debug, Clone, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// Its name on the command line.
    pub id: Id,
    /// The kind of difference or lint.
    pub kind: Kind,
    /// Whether it is explained, waived, in the backlog or unexplained.
    pub status: Status,
    /// What changed in a pair.
    pub flags: Vec<Flag>,
    /// How alike a pair is, from 0 to 1.
    pub similarity: Option<f64>,
    /// The port's path, or the path that a missing file would have.
    pub file: Arc<str>,
    /// The line in `file`. For dropped text, the line at which the port would have it.
    pub line: usize,
    /// Upstream's side.
    pub upstream: Option<Box<Location>>,
    /// The port's side.
    pub port: Option<Box<Location>>,
    /// Its place, as the `where` cell of a row spells it.
    #[serde(rename = "where")]
    pub(crate) place: Option<Place>,
    /// What happened, where the two sides do not show it.
    pub note: Option<String>,
    /// The reason of the row that covers it.
    pub reason: Option<Arc<str>>,
    /// The refs of that row.
    #[serde(rename = "ref")]
    pub refs: Option<Arc<str>>,
    /// The row that explained it until one of its sides changed.
    pub(crate) was: Option<Arc<Reopened>>,
    /// The index of the row that covers this finding. For a `stale` finding, the index of the stale row.
    #[serde(skip)]
    pub(crate) row: Option<usize>,
    /// The `section` row for the heading that this finding is under, even if another row gives its reason.
    #[serde(skip)]
    pub(crate) section_row: Option<SectionRow>,
    /// Whether the row that covers this finding is exact, outdated or incomplete.
    #[serde(skip)]
    pub(crate) fit: Fit,
    /// Further rows of this finding. It has several if, say, two sentences that each had a row were joined.
    #[serde(skip)]
    pub(crate) other_rows: Box<[usize]>,
    /// The open conflicts that its rows name.
    #[serde(skip)]
    pub(crate) conflicts: Box<[Id]>,
    /// Its section and sentence in the port's file, if it is about a sentence.
    #[serde(skip)]
    pub(crate) position: Position,
    /// For a `moved` finding: where the sentences moved from, and to.
    #[serde(skip)]
    pub(crate) move_ends: Option<Box<MoveEnds>>,
    /// The `upstream` and `port` cells of its row, if those are not the two texts. For a file they are digests.
    #[serde(skip)]
    pub(in crate::audit) cells: Option<Box<[String; 2]>>,
}

/// How closely a row that still holds matches the row that would be written for its finding today.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Exact,
    /// A neighbouring sentence has changed, so the row would be worded differently. Any `accept` updates it.
    Outdated,
    /// The row leaves out its place or a digest. `accept --renew` fills that in.
    Incomplete,
}

/// A row for a whole section.
#[derive(Debug, Clone, Copy)]
pub(crate) struct SectionRow {
    /// Its index among the rows.
    pub row: usize,
    /// Whether it would be written the same today.
    pub is_current: bool,
}

/// A row whose finding has changed.
#[derive(Debug, Clone, Serialize)]
pub(crate) struct Reopened {
    /// Its index among the rows.
    #[serde(skip)]
    pub row: usize,
    /// Its line in the decisions file.
    pub line: usize,
    /// Its `file` cell, which differs from the finding's after a rename.
    pub file: String,
    /// Its `kind` cell.
    pub kind: String,
    /// Its `upstream` cell.
    pub upstream: String,
    /// Its `port` cell.
    pub port: String,
    /// Its `where` cell.
    #[serde(rename = "where")]
    pub place: Option<Place>,
    /// What changed in an added file or in a section, if git has the text that the row was written for.
    pub diff: Option<String>,
    /// Its reason and refs.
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

    /// A finding about the port alone.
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

    /// Whether it is about the language label of a code block, such as `sh`, which means nothing without the block.
    pub(crate) fn is_label(&self) -> bool {
        self.upstream
            .iter()
            .chain(&self.port)
            .any(|it| it.line_start == LineStart::Code { is_label: true })
    }

    /// Whether it is about an added language label of a code block, or an added table row.
    pub(crate) fn is_added_label_or_row(&self) -> bool {
        let is_row = self.port.as_ref().is_some_and(|it| it.line_start == LineStart::Row);
        self.kind == Kind::Added && (self.is_label() || is_row)
    }

    /// Its file, and the heading that it is under there.
    pub(crate) fn section(&self) -> (&str, Section) {
        (&self.file, self.position.section)
    }

    /// Whether it fails the run.
    pub fn is_open(&self) -> bool {
        self.status == Status::Unexplained
    }

    /// The reason that this finding had before an edit reopened its row, or before `backlog` or a conflict took the
    /// reason's place.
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

    /// The file, kind, cells and place that a row must have to match this finding exactly.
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

    /// The indices of all rows that cover this finding, or did until they reopened.
    pub(crate) fn rows(&self) -> impl Iterator<Item = usize> {
        let first = self.row.or(self.was.as_ref().map(|was| was.row));
        first.into_iter().chain(self.other_rows.iter().copied())
    }

    /// The texts of its two sides; a missing side is empty.
    pub fn texts(&self) -> [&str; 2] {
        [&self.upstream, &self.port].map(|side| side.as_ref().map_or("", |place| &place.text))
    }

    /// The `upstream` and `port` cells of its row.
    pub(crate) fn cells(&self) -> [&str; 2] {
        self.cells.as_deref().map_or_else(|| self.texts(), |[upstream, port]| [upstream, port])
    }

    /// Where to look: the port's side, or else upstream's.
    pub fn location(&self) -> (&str, usize) {
        let side = self.port.as_ref().or(self.upstream.as_ref());
        side.map_or((&self.file, self.line), |place| (&place.path, place.line))
    }

    /// A new row that gives `reason` to exactly this finding.
    pub(crate) fn to_row(&self, reason: Reason) -> Row {
        let [upstream, port] = self.cells().map(str::to_owned);
        let scope = Scope::Finding { kind: self.kind, upstream, port, place: self.place.clone() };
        Row { line: 0, file: self.file.to_string(), scope, reason }
    }
}

//! A review in progress: the passages that wait, the answers so far, and the way back.

use foldhash::HashSet;

use super::books::{AcceptSession, Answer, RowShape, Texts};
use crate::audit::{Finding, Passage, Section, Selection};
use crate::formats::decisions::{Reason, is_backlog};
use crate::model::{Plan, Result, Status};
use crate::report::score::reasons::{by_reason, reason_of};

pub struct Review<'a> {
    books: &'a AcceptSession,
    /// Last first.
    waiting: Vec<Passage<'a>>,
    turns: Vec<Turn<'a>>,
    /// The sections that are mostly rewritten.
    rewritten: HashSet<(&'a str, Section)>,
    /// The reason that the command line gave.
    given: Option<Reason>,
    /// The reasons of the decisions file, the most used first.
    known: Vec<Reason>,
    /// The files as the last plan left them, and how many answers those hold.
    written: (Texts, usize),
}

/// The passages that one key took from the queue, and what became of them.
struct Turn<'a>(Vec<Passage<'a>>, Fate);

/// What one answer is for.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Passage,
    /// With one row for all of it.
    Section,
    /// The rest of the file.
    File,
}

enum Fate {
    Given(Reason, RowShape),
    Split,
    Skipped,
}

impl<'a> Review<'a> {
    pub fn new(
        books: &'a AcceptSession,
        selection: &Selection,
        given: Option<Reason>,
    ) -> Result<Self> {
        let audit = &books.audit;
        let meant: HashSet<_> =
            selection.spelled_out(audit)?.of(audit)?.iter().map(|it| it.id).collect();
        let mut waiting = Passage::all(&audit.findings, |finding| meant.contains(&finding.id));
        waiting.reverse();
        let explained = by_use(audit.findings.iter().filter(|it| it.status == Status::Explained));
        Ok(Self {
            books,
            waiting,
            turns: Vec::new(),
            rewritten: audit.rewritten_sections(),
            given,
            known: explained,
            written: (books.texts(), 0),
        })
    }

    pub fn next(&self) -> Option<&Passage<'a>> {
        self.waiting.last()
    }

    /// Which passage is next, from 1, and of how many.
    pub fn progress(&self) -> (usize, usize) {
        let passed = self.turns.iter().filter(|turn| !matches!(turn.1, Fate::Split));
        let passed: usize = passed.map(|turn| turn.0.len()).sum();
        (passed + 1, passed + self.waiting.len())
    }

    pub fn findings_left(&self) -> usize {
        self.waiting.iter().map(|passage| passage.findings.len()).sum()
    }

    pub fn findings_answered(&self) -> usize {
        self.answers().count()
    }

    /// The next passage among them.
    pub fn passages_left_in_file(&self) -> usize {
        let file = self.next().map(|next| &next.first().file);
        self.waiting.iter().rev().take_while(|it| Some(&it.first().file) == file).count()
    }

    /// Those of this review, the latest first.
    fn reasons_given(&self) -> impl Iterator<Item = &Reason> {
        let given = self.turns.iter().rev().filter_map(|turn| match &turn.1 {
            Fate::Given(reason, _) => Some(reason),
            Fate::Split | Fate::Skipped => None,
        });
        given.chain(&self.given)
    }

    pub fn last_reason(&self) -> Option<&Reason> {
        self.reasons_given().next()
    }

    /// Those of this review and then those of the decisions file, each once.
    pub fn reasons_used(&self) -> Vec<Reason> {
        let mut seen = HashSet::default();
        let all = self.reasons_given().chain(&self.known);
        all.filter(|it| !is_backlog(&it.text) && seen.insert(&it.text)).cloned().collect()
    }

    /// Answers the next passage, and as many more as are in `reach`.
    pub fn give(&mut self, reason: &Reason, reach: Reach) {
        let (count, shape) = match reach {
            Reach::Passage => (1, RowShape::Exact),
            Reach::Section => (self.gather_section(), RowShape::WholeSection),
            Reach::File => (self.passages_left_in_file(), RowShape::Exact),
        };
        self.take(count, Fate::Given(reason.clone(), shape));
    }

    /// Whether the section of the next passage is mostly rewritten, so that one row would suit it.
    pub fn suits_section_row(&self) -> bool {
        let first = self.next().map(Passage::first).filter(|it| it.kind.has_place());
        first.is_some_and(|it| self.rewritten.contains(&it.section()))
    }

    /// Brings the passages of the next one's section to the head of the queue, and counts them.
    fn gather_section(&mut self) -> usize {
        let section =
            |it: &Passage<'_>| it.first().kind.has_place().then_some(it.first().position.section);
        let own = self.next().map(section);
        let start = self.waiting.len() - self.passages_left_in_file();
        self.waiting[start..].sort_by_key(|it| Some(section(it)) == own);
        self.waiting[start..].iter().filter(|it| Some(section(it)) == own).count()
    }

    pub fn skip(&mut self) {
        self.take(1, Fate::Skipped);
    }

    /// Asks about each finding of the next passage by itself.
    pub fn split(&mut self) {
        let parts = self.next().map(Passage::split).unwrap_or_default();
        self.take(1, Fate::Split);
        self.waiting.extend(parts.into_iter().rev());
    }

    fn take(&mut self, count: usize, fate: Fate) {
        let taken = self.waiting.split_off(self.waiting.len().saturating_sub(count));
        self.turns.push(Turn(taken, fate));
    }

    pub fn can_undo(&self) -> bool {
        !self.turns.is_empty()
    }

    pub fn undo(&mut self) {
        let Some(Turn(taken, fate)) = self.turns.pop() else { return };
        if matches!(fate, Fate::Split) {
            self.waiting.truncate(self.waiting.len() - taken[0].findings.len());
        }
        self.waiting.extend(taken);
    }

    fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let given = self.turns.iter().filter_map(|Turn(passages, fate)| match fate {
            Fate::Given(reason, shape) => Some((passages, reason, *shape)),
            Fate::Split | Fate::Skipped => None,
        });
        given.flat_map(|(all, reason, shape)| {
            let findings = all.iter().flat_map(|it| &it.findings);
            findings.map(move |&finding| Answer { finding, reason: reason.clone(), shape })
        })
    }

    /// The plan that brings the files up to the answers so far. Call it after each turn. It works
    /// from the one audit that the review began with.
    pub fn plan(&mut self) -> Result<Plan> {
        let answers = Vec::from_iter(self.answers());
        let texts = match answers.len() {
            count if count == self.written.1 => return Ok(Plan::default()),
            0 => self.books.texts(),
            _ => self.books.answered(&answers)?.1,
        };
        let plan = self.books.plan(&self.written.0, texts.clone());
        self.written = (texts, answers.len());
        Ok(plan)
    }
}

/// The reasons of `findings`, the most used first. Refs belong to their rows, and are left out.
fn by_use<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Reason> {
    by_reason(findings).iter().map(|group| Reason::new(reason_of(group[0]), None)).collect()
}

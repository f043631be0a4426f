//! The state of an interactive `accept`: the passages still to ask the user about, and the answers so far, which can be
//! undone.

use foldhash::HashSet;

use super::session::{AcceptSession, Answer, FileContents, RowShape};
use crate::audit::{Finding, Passage, Section, Selection};
use crate::formats::decisions::{Reason, is_backlog};
use crate::model::{Plan, Result, Status};
use crate::report::score::reasons::{by_reason, reason_of};

pub struct Review<'a> {
    session: &'a AcceptSession,
    /// The passages still to ask about, in reverse order: the next one is at the end.
    waiting: Vec<Passage<'a>>,
    steps: Vec<ReviewStep<'a>>,
    /// The sections in which most findings are in rewritten blocks, each with the path of its file.
    rewritten: HashSet<(&'a str, Section)>,
    /// The reason from `--reason`, if there is one.
    given: Option<Reason>,
    /// The reasons already in the decisions file, the most used first.
    known_reasons: Vec<Reason>,
    /// The contents of the files that `accept` edits, as of the last call of [`plan`](Self::plan).
    written_texts: FileContents,
    /// How many findings had been given a reason at the last call of `plan`. If the next call finds the same count, it
    /// has nothing to write.
    written_answers: usize,
}

/// One action of the user in an interactive `accept`, with the passages that it took off the queue. It is kept so that
/// the action can be undone.
struct ReviewStep<'a> {
    passages: Vec<Passage<'a>>,
    action: Action,
}

/// Which passages get the reason that the user gives in an interactive `accept`.
#[derive(Clone, Copy, PartialEq)]
pub enum AnswerScope {
    Passage,
    /// The current passage, and the other unanswered passages in its section. They share one row.
    Section,
    /// The current passage, and the other unanswered passages in its file.
    File,
}

enum Action {
    Given(Reason, RowShape),
    Split,
    Skipped,
}

impl<'a> Review<'a> {
    pub fn new(
        session: &'a AcceptSession,
        selection: &Selection,
        given: Option<Reason>,
    ) -> Result<Self> {
        let audit = &session.audit;
        let selected: HashSet<_> =
            selection.with_passages_expanded(audit)?.of(audit)?.iter().map(|it| it.id).collect();
        let mut waiting = Passage::all(&audit.findings, |finding| selected.contains(&finding.id));
        waiting.reverse();
        let explained =
            reasons_by_use(audit.findings.iter().filter(|it| it.status == Status::Explained));
        Ok(Self {
            session,
            waiting,
            steps: Vec::new(),
            rewritten: audit.rewritten_sections(),
            given,
            known_reasons: explained,
            written_texts: session.texts(),
            written_answers: 0,
        })
    }

    pub fn next(&self) -> Option<&Passage<'a>> {
        self.waiting.last()
    }

    /// Returns the number of the next passage to ask about, counted from 1, and the total number of passages. `(3, 10)`
    /// is shown as "3 of 10".
    pub fn progress(&self) -> (usize, usize) {
        let passed = self.steps.iter().filter(|step| !matches!(step.action, Action::Split));
        let passed: usize = passed.map(|step| step.passages.len()).sum();
        (passed + 1, passed + self.waiting.len())
    }

    pub fn findings_left(&self) -> usize {
        self.waiting.iter().map(|passage| passage.findings.len()).sum()
    }

    pub fn findings_answered(&self) -> usize {
        self.answers().count()
    }

    /// Counts the passages still to ask about in the same file as the next one, including that one.
    pub fn passages_left_in_file(&self) -> usize {
        let file = self.next().map(|next| &next.first().file);
        self.waiting.iter().rev().take_while(|it| Some(&it.first().file) == file).count()
    }

    /// Lists the reasons that the user has given so far, the latest first, and then the one from `--reason`.
    fn reasons_given(&self) -> impl Iterator<Item = &Reason> {
        let given = self.steps.iter().rev().filter_map(|step| match &step.action {
            Action::Given(reason, _) => Some(reason),
            Action::Split | Action::Skipped => None,
        });
        given.chain(&self.given)
    }

    pub fn last_reason(&self) -> Option<&Reason> {
        self.reasons_given().next()
    }

    /// Returns the reasons that the user can pick from: those given in this run, then those in the decisions file.
    /// Repeats, and reasons that start with `backlog`, are left out.
    pub fn reasons_used(&self) -> Vec<Reason> {
        let mut seen = HashSet::default();
        let all = self.reasons_given().chain(&self.known_reasons);
        all.filter(|it| !is_backlog(&it.text) && seen.insert(&it.text)).cloned().collect()
    }

    /// Gives `reason` to the next passage, and to the rest of its section or file if `scope` says so.
    pub fn give(&mut self, reason: &Reason, scope: AnswerScope) {
        let (count, shape) = match scope {
            AnswerScope::Passage => (1, RowShape::Exact),
            AnswerScope::Section => (self.gather_section(), RowShape::WholeSection),
            AnswerScope::File => (self.passages_left_in_file(), RowShape::Exact),
        };
        self.take(count, Action::Given(reason.clone(), shape));
    }

    /// Whether to offer one row for the whole section of the next passage. That is so if the section is mostly
    /// rewritten.
    pub fn suits_section_row(&self) -> bool {
        let first = self.next().map(Passage::first).filter(|it| it.kind.has_place());
        first.is_some_and(|it| self.rewritten.contains(&it.section()))
    }

    /// Reorders the queue so that all passages in the next passage's section are asked about first. Returns their
    /// count.
    fn gather_section(&mut self) -> usize {
        let section =
            |it: &Passage<'_>| it.first().kind.has_place().then_some(it.first().position.section);
        let own = self.next().map(section);
        let start = self.waiting.len() - self.passages_left_in_file();
        self.waiting[start..].sort_by_key(|it| Some(section(it)) == own);
        self.waiting[start..].iter().filter(|it| Some(section(it)) == own).count()
    }

    pub fn skip(&mut self) {
        self.take(1, Action::Skipped);
    }

    /// Replaces the next passage in the queue with one passage for each of its findings.
    pub fn split(&mut self) {
        let parts = self.next().map(Passage::split).unwrap_or_default();
        self.take(1, Action::Split);
        self.waiting.extend(parts.into_iter().rev());
    }

    fn take(&mut self, count: usize, action: Action) {
        let passages = self.waiting.split_off(self.waiting.len().saturating_sub(count));
        self.steps.push(ReviewStep { passages, action });
    }

    pub fn can_undo(&self) -> bool {
        !self.steps.is_empty()
    }

    pub fn undo(&mut self) {
        let Some(ReviewStep { passages, action }) = self.steps.pop() else { return };
        if matches!(action, Action::Split) {
            self.waiting.truncate(self.waiting.len() - passages[0].findings.len());
        }
        self.waiting.extend(passages);
    }

    fn answers(&self) -> impl Iterator<Item = Answer<'a>> {
        let given = self.steps.iter().filter_map(|ReviewStep { passages, action }| match action {
            Action::Given(reason, shape) => Some((passages, reason, *shape)),
            Action::Split | Action::Skipped => None,
        });
        given.flat_map(|(all, reason, shape)| {
            let findings = all.iter().flat_map(|it| &it.findings);
            findings.map(move |&finding| Answer { finding, reason: reason.clone(), shape })
        })
    }

    /// Plans the writes that record the reasons which the user has given so far. Call it after each answer or undo.
    ///
    /// The port is not compared with upstream again: every plan uses the findings from the start of the review.
    pub fn plan(&mut self) -> Result<Plan> {
        let answers = Vec::from_iter(self.answers());
        let texts = match answers.len() {
            count if count == self.written_answers => return Ok(Plan::default()),
            0 => self.session.texts(),
            _ => self.session.answered(&answers)?.1,
        };
        let plan = self.session.plan(&self.written_texts, texts.clone());
        self.written_texts = texts;
        self.written_answers = answers.len();
        Ok(plan)
    }
}

/// Returns the distinct reasons of `findings`, the most used first. Each reason's `ref` (where to read more) is left
/// out, since it may not apply to other findings.
fn reasons_by_use<'a>(findings: impl Iterator<Item = &'a Finding>) -> Vec<Reason> {
    by_reason(findings).iter().map(|group| Reason::new(reason_of(group[0]), None)).collect()
}

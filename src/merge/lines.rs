//! The merge of scripts, JSON and other text that is not Markdown: by line, as git does it.

use std::borrow::Cow;
use std::ops::Range;

use super::cause::Cause;
use super::change::MergeDecision;
use super::laws::script::{self, nesting};
use super::laws::{Text, Violation};
use super::renames::scripts::ScriptRenames;
use crate::align::{Renames, lines};
use crate::model::whole_lines;

/// Lines of `old` that upstream changed, with those of the port that touch them.
pub struct Hunk<'a> {
    /// Those of the old, the new and the port's file.
    pub texts: [&'a str; 3],
    /// The new file's, with the port's renames.
    renamed: Cow<'a, str>,
    /// Its bytes in the new file and in the port.
    pub new: Range<usize>,
    pub port: Range<usize>,
    pub decision: MergeDecision,
    /// Whether it stands or falls with the other hunks that are tied.
    pub is_grouped: bool,
}

impl Hunk<'_> {
    pub fn is_ready(&self) -> bool {
        matches!(self.decision, MergeDecision::Ready)
    }

    fn hold_in_group(&mut self, decision: &MergeDecision) {
        self.is_grouped = true;
        if self.is_ready() {
            self.decision = decision.clone();
        }
    }

    /// Whether it opens or closes something, as an `if` does without its `fi`.
    fn changes_nesting(&self) -> bool {
        nesting(self.texts[0]) != nesting(self.texts[1])
    }
}

/// The hunks that upstream changed, and the port does not have already.
pub fn hunks<'a>([old, new, port]: [&'a str; 3], renames: Renames<'_>) -> Vec<Hunk<'a>> {
    let renames = ScriptRenames::new(renames, old, port);
    let starts = [old, new, port].map(|text| {
        let ends = whole_lines(text).scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter(std::iter::once(0).chain(ends))
    });
    // A line that the port has only renamed is not one that it has changed.
    let renamed_old = renames.apply(old);
    let side =
        |side: usize, old, text| lines::hunks(old, text).into_iter().map(move |hunk| (side, hunk));
    let mut all: Vec<_> = side(1, old, new).chain(side(2, &renamed_old, port)).collect();
    all.sort_by_key(|(_, hunk)| hunk.0.start);
    // For each side, a line of `old` and the line that it is there.
    let (mut all, mut level, mut hunks) = (all.into_iter().peekable(), [(0, 0); 3], Vec::new());
    while let Some((_, (first, _))) = all.peek() {
        let line = |level: &[(usize, usize); 3], side: usize, at: usize| {
            starts[side][level[side].1 + at - level[side].0]
        };
        let from = [0, 1, 2].map(|side| line(&level, side, first.start));
        let mut end = first.end;
        while let Some((side, (before, after))) = all.next_if(|(_, hunk)| hunk.0.start <= end) {
            (end, level[side]) = (end.max(before.end), (before.end, after.end));
        }
        let bytes = [0, 1, 2].map(|side| from[side]..line(&level, side, end));
        let texts = [0, 1, 2].map(|side| &[old, new, port][side][bytes[side].clone()]);
        let renamed = renames.apply(texts[1]);
        if texts[1] != texts[0] && texts[1] != texts[2] && renamed != texts[2] {
            hunks.push(Hunk {
                texts,
                renamed,
                new: bytes[1].clone(),
                port: bytes[2].clone(),
                decision: if texts[2] == renames.apply(texts[0]) {
                    MergeDecision::Ready
                } else {
                    MergeDecision::conflict(Cause::BothChanged, None)
                },
                is_grouped: false,
            });
        }
    }
    hunks
}

/// Holds back the hunks that cannot go ahead without those that are held, or that break a law.
pub fn hold_failing_hunks(hunks: &mut [Hunk<'_>], path: &str, texts: [&str; 3]) {
    loop {
        if let Some(unbalanced) = hunks.iter().find(|it| it.changes_nesting() && !it.is_ready()) {
            let decision = unbalanced.decision.clone();
            hunks
                .iter_mut()
                .filter(|it| it.changes_nesting())
                .for_each(|it| it.hold_in_group(&decision));
        }
        let (text, spans) = written(texts[2], hunks);
        let violations = script::check(path, texts, &text);
        let ready = hunks.iter().filter(|it| it.is_ready()).count();
        if violations.is_empty() || ready == 0 {
            return;
        }
        for Violation { cause, subject, culprits, .. } in &violations {
            for (hunk, made) in hunks.iter_mut().zip(&spans) {
                let is_blamed = culprits.iter().any(|(text, at)| match text {
                    Text::New => hunk.new.contains(at),
                    Text::Port => hunk.port.contains(at),
                    Text::Result => made.contains(at),
                });
                if is_blamed {
                    hunk.hold_in_group(&MergeDecision::breaking(*cause, subject));
                }
            }
        }
        if hunks.iter().filter(|it| it.is_ready()).count() == ready {
            let decision = MergeDecision::breaking(violations[0].cause, &violations[0].subject);
            hunks.iter_mut().for_each(|it| it.hold_in_group(&decision));
        }
    }
}

/// The port with the ready hunks made, and the bytes of each hunk in that.
pub fn written(port: &str, hunks: &[Hunk<'_>]) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let mut done = 0;
    let mut spans = Vec::new();
    for hunk in hunks {
        text += &port[done..hunk.port.start];
        let own = if hunk.is_ready() { &hunk.renamed } else { hunk.texts[2] };
        spans.push(text.len()..text.len() + own.len());
        text += own;
        done = hunk.port.end;
    }
    (text + &port[done..], spans)
}

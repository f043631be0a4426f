//! The merge of scripts, JSON and other text that is not Markdown: by line, as git does it.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

use super::cause::Cause;
use super::change::MergeDecision;
use super::laws::script::{self, nesting};
use super::laws::{Text, Violation};
use super::renames::scripts::ScriptRenames;
use crate::align::{Renames, lines};
use crate::model::three_way::{NEW, OLD, PORT};
use crate::model::whole_lines;
use crate::text::words;

/// Consecutive lines that upstream changed, widened to include any overlapping or adjacent lines that the port edited.
pub struct Hunk<'a> {
    pub old_text: &'a str,
    pub new_text: &'a str,
    pub port_text: &'a str,
    /// `new_text` with the port's renames applied.
    renamed: Cow<'a, str>,
    /// The hunk's byte range in the new upstream.
    pub new: Range<usize>,
    /// The hunk's byte range in the port.
    pub port: Range<usize>,
    pub decision: MergeDecision,
    /// Whether this hunk depends on others, as an `if` does on its `fi`. All such hunks of a file form one conflict.
    pub is_grouped: bool,
}

impl<'a> Hunk<'a> {
    /// The hunk's text in the old upstream, the new upstream and the port.
    pub fn texts(&self) -> [&'a str; 3] {
        [self.old_text, self.new_text, self.port_text]
    }

    pub fn is_ready(&self) -> bool {
        matches!(self.decision, MergeDecision::Ready)
    }

    fn hold_in_group(&mut self, decision: &MergeDecision) {
        self.is_grouped = true;
        if self.is_ready() {
            self.decision = decision.clone();
        }
    }

    /// Whether the hunk changes the balance of brackets or shell blocks, such as adding an `if` without its `fi`.
    fn changes_nesting(&self) -> bool {
        nesting(self.old_text) != nesting(self.new_text)
    }
}

/// Finds the runs of lines that upstream changed. Changes that the port already has are left out.
///
/// A hunk is a conflict if the port edited the same lines. A rename does not count as an edit.
pub fn hunks<'a>([old, new, port]: [&'a str; 3], renames: Renames<'_>) -> Vec<Hunk<'a>> {
    let renames = ScriptRenames::new(renames, old, port);
    let starts = [old, new, port].map(|text| {
        let ends = whole_lines(text).scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter(std::iter::once(0).chain(ends))
    });
    // Diff the port against the renamed old text, so that a rename alone does not count as an edit.
    let renamed_old = renames.apply(old);
    let side =
        |side: usize, old, text| lines::hunks(old, text).into_iter().map(move |hunk| (side, hunk));
    let mut all: Vec<_> = side(NEW, old, new).chain(side(PORT, &renamed_old, port)).collect();
    all.sort_by_key(|(_, (before, _))| before.start);
    let mut all = all.into_iter().peekable();
    // For each version (old, new and port), a pair of line numbers that correspond. `(10, 12)` means that line 10 of
    // the old upstream is line 12 of that version. Later lines have the same offset, up to that version's next edit.
    let mut level = [(0, 0); 3];
    let mut hunks = Vec::new();
    while let Some((_, (first, _))) = all.peek() {
        let line = |level: &[(usize, usize); 3], side: usize, at: usize| {
            let (in_old, in_side) = level[side];
            starts[side][in_side + at - in_old]
        };
        let from = [OLD, NEW, PORT].map(|side| line(&level, side, first.start));
        let mut end = first.end;
        while let Some((side, (before, after))) =
            all.next_if(|(_, (before, _))| before.start <= end)
        {
            end = end.max(before.end);
            level[side] = (before.end, after.end);
        }
        let [old_bytes, new_bytes, port_bytes] =
            [OLD, NEW, PORT].map(|side| from[side]..line(&level, side, end));
        let old_text = &old[old_bytes];
        let new_text = &new[new_bytes.clone()];
        let port_text = &port[port_bytes.clone()];
        let renamed = renames.apply(new_text);
        if new_text != old_text && new_text != port_text && renamed != port_text {
            hunks.push(Hunk {
                old_text,
                new_text,
                port_text,
                renamed,
                new: new_bytes,
                port: port_bytes,
                decision: if port_text == renames.apply(old_text) {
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

/// Turns a hunk into a conflict if applying it makes the merged file fail a check. A hunk also becomes a conflict if it
/// depends on a hunk that is not applied, as an added `if` depends on its `fi`.
///
/// `texts` is the file in the old upstream, the new upstream and the port.
pub fn hold_failing_hunks(hunks: &mut [Hunk<'_>], path: &str, texts: [&str; 3]) {
    let [_, _, port] = texts;
    loop {
        if let Some(unbalanced) = hunks.iter().find(|it| it.changes_nesting() && !it.is_ready()) {
            let decision = unbalanced.decision.clone();
            hunks
                .iter_mut()
                .filter(|it| it.changes_nesting())
                .for_each(|it| it.hold_in_group(&decision));
        }
        hold_halves_of_moves(hunks);
        let (text, spans) = written(port, hunks);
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

/// Upstream may have moved lines from one hunk to another. If one of the two is a conflict, this makes the other a
/// conflict too. Otherwise the port would lose those lines, or have them twice.
fn hold_halves_of_moves(hunks: &mut [Hunk<'_>]) {
    fn only_in<'a>(text: &'a str, other: &str) -> Vec<&'a str> {
        let known = HashSet::from_iter(other.lines().map(str::trim));
        let lines = text.lines().map(str::trim).filter(|it| !known.contains(it));
        lines.filter(|it| words::ranges(it).nth(1).is_some()).collect()
    }
    if hunks.iter().all(|it| !it.decision.is_conflict()) {
        return;
    }
    let mut added_by = HashMap::default();
    for (nth, hunk) in hunks.iter().enumerate() {
        added_by.extend(only_in(hunk.new_text, hunk.old_text).into_iter().map(|line| (line, nth)));
    }
    for from in 0..hunks.len() {
        for line in only_in(hunks[from].old_text, hunks[from].new_text) {
            let Some(&to) = added_by.get(line) else { continue };
            let decisions = [from, to].map(|it| hunks[it].decision.clone());
            if let Some(conflict) = decisions.iter().find(|it| it.is_conflict()) {
                [from, to].into_iter().for_each(|it| hunks[it].hold_in_group(conflict));
            }
        }
    }
}

/// Applies to `port` the `hunks` that are neither conflicts nor skipped. Returns the new text, and the byte range of
/// every hunk in it.
pub fn written(port: &str, hunks: &[Hunk<'_>]) -> (String, Vec<Range<usize>>) {
    let mut text = String::new();
    let mut done = 0;
    let mut spans = Vec::new();
    for hunk in hunks {
        text += &port[done..hunk.port.start];
        let own = if hunk.is_ready() { &hunk.renamed } else { hunk.port_text };
        spans.push(text.len()..text.len() + own.len());
        text += own;
        done = hunk.port.end;
    }
    (text + &port[done..], spans)
}

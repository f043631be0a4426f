//! Checks the sentences that both upstream and the port have. Each must be in the right kind of block, and at the right
//! depth in lists and quotes.
//!
//! If upstream converts some text, say from a list to a table, the merge must convert all of that text or none of it.

use std::mem::Discriminant;

use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::Lineage;
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Block, BlockKind, Medium, Role, Sentence};

/// The kind of block that a sentence is in, and what is around that block.
#[derive(Clone, Copy, PartialEq)]
pub struct Nesting {
    medium: Medium,
    role: Discriminant<Role>,
    depth: u8,
    quotes: u8,
    /// Whether the sentence is in a footnote or in the front matter.
    is_unordered: bool,
}

impl Nesting {
    pub fn of(sentence: Sentence<'_>) -> Self {
        let container = sentence.container();
        Self {
            medium: container.medium,
            role: std::mem::discriminant(&container.role),
            depth: sentence.depth(),
            quotes: container.quotes,
            is_unordered: sentence.is_unordered(),
        }
    }
}

/// What the merge did with the nesting of one sentence.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    /// Only upstream changed the nesting, and the merge followed.
    Converted,
    /// Only upstream changed the nesting, and the merge kept the port's.
    NotConverted,
    /// The nesting is one that no side asked for.
    Wrong,
    /// Upstream did not change the nesting, and the merge kept the port's. Or both sides changed the nesting, in which
    /// case any result counts as right.
    Right,
}

/// A sentence that all versions have.
struct Shared<'a> {
    old: Sentence<'a>,
    theirs: Sentence<'a>,
    own: Sentence<'a>,
    merged: Sentence<'a>,
}

impl Shared<'_> {
    fn outcome(&self) -> Outcome {
        let [old, new, port, now] = [self.old, self.theirs, self.own, self.merged].map(Nesting::of);
        match (new != old, port != old) {
            (true, true) => Outcome::Right,
            (false, _) if now == port => Outcome::Right,
            (true, _) if now == port => Outcome::NotConverted,
            (true, _) if now == new => Outcome::Converted,
            _ => Outcome::Wrong,
        }
    }
}

pub fn check(lineage: &Lineage<'_>) -> Vec<Violation> {
    let Lineage { new, port, .. } = lineage;
    let judged =
        new.document.sentences().filter(|it| it.role() != Role::Definition && !is_generic(*it));
    let shared = Vec::from_iter(judged.filter_map(|theirs| {
        let merged = new.to_result.of(theirs)?;
        let own = port.from_result.of(merged)?;
        Some(Shared { old: port.to_old.of(own)?, theirs, own, merged })
    }));
    let is_same_conversion = |a: &Shared<'_>, b: &Shared<'_>| {
        a.outcome() != Outcome::Right
            && b.outcome() != Outcome::Right
            && is_in_section_of(a.theirs, b.theirs)
    };
    let by_upstream = shared.chunk_by(is_same_conversion).filter_map(half_converted);
    let by_port = shared.array_windows().filter_map(|[a, b]| cut_by_upstream(lineage, a, b));
    by_upstream.chain(by_port).collect()
}

/// Checks a `run` of sentences that upstream converted. They must all be converted or all be as the port had them, and
/// text of the port must not cut upstream's new block in two.
fn half_converted(run: &[Shared<'_>]) -> Option<Violation> {
    let is_odd =
        |it: &&Shared<'_>| it.outcome() == Outcome::Wrong || it.outcome() != run[0].outcome();
    let cut = run.array_windows().find(|[a, b]| {
        a.outcome() == Outcome::Converted
            && is_in_one_block(a.theirs, b.theirs)
            && !is_in_one_block(a.merged, b.merged)
    });
    let wrong = run.iter().find(is_odd).or(cut.map(|[_, below]| below))?;
    let theirs = run.iter().map(|it| it.theirs);
    let violation =
        Violation::of(Cause::OtherParagraph, wrong.merged).blaming(Text::New, theirs.clone());
    Some(violation.relating(Text::New, theirs.filter_map(Sentence::parent)))
}

/// Checks two neighbours that the port has converted into one block, such as two paragraphs made into steps. Text that
/// upstream adds between them must not cut that block in two.
fn cut_by_upstream(lineage: &Lineage<'_>, a: &Shared<'_>, b: &Shared<'_>) -> Option<Violation> {
    let is_converted = |it: &Shared<'_>| {
        let [old, new, port] = [it.old, it.theirs, it.own].map(Nesting::of);
        new == old && port != old
    };
    let is_cut = is_converted(a)
        && is_converted(b)
        && is_in_one_block(a.own, b.own)
        && !is_in_one_block(a.merged, b.merged)
        && is_in_section_of(a.merged, b.merged);
    let between =
        is_cut.then(|| lineage.new.document.run(a.theirs.index() + 1..b.theirs.index()))?;
    let added = Vec::from_iter(between.filter(|it| lineage.new.to_old.of(*it).is_none()));
    let first = added.iter().find_map(|it| lineage.new.to_result.of(*it))?;
    Some(Violation::of(Cause::OtherParagraph, first).blaming(Text::New, added))
}

fn is_in_section_of(a: Sentence<'_>, b: Sentence<'_>) -> bool {
    a.heading().map(Sentence::index) == b.heading().map(Sentence::index)
}

/// Whether one list, quote, table, code block or paragraph holds both sentences.
fn is_in_one_block(a: Sentence<'_>, b: Sentence<'_>) -> bool {
    let is_below_section =
        |it: &Block<'_>| !matches!(it.kind(), BlockKind::Section(_) | BlockKind::Document);
    a.block().outward().take_while(is_below_section).any(|it| it.sentences().contains(&b.index()))
}

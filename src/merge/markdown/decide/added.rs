//! Decides what happens to text that upstream added.

use std::ops::Range;

use super::{CLAIMED, Decider};
use crate::align::Similarity;
use crate::formats::decisions::Reason;
use crate::merge::cause::Cause;
use crate::merge::change::MergeDecision;
use crate::merge::markdown::pairs::SegmentPair;
use crate::merge::markdown::region::Region;
use crate::merge::markdown::segments::Segments;
use crate::merge::markdown::versions::Versions;
use crate::merge::renames::renamer::SentenceUsage;
use crate::text::{self, CodeBreak, Role, Sentence};

/// Upstream may add a sentence that the port already has elsewhere in the file. The two count as the same sentence only
/// if they have at least this many words. Shorter sentences may be equal by chance.
const MIN_DISTINCTIVE_WORDS: usize = 4;

/// How many sentences to look back in a paragraph, when checking whether the port has dropped that paragraph.
const MAX_SENTENCES_SEARCHED: usize = 64;

/// To tell whether the port already has a line of code that upstream added, this many lines on each side of that line
/// are compared too.
const NEARBY_CODE_LINES: usize = 2;

impl<'a> Decider<'a> {
    /// Decides whether text that upstream added is inserted, is already in the port, is skipped or is a conflict.
    ///
    /// `after` is the index of the new upstream's first segment after this stretch of added text.
    pub(super) fn added(&mut self, region: &mut Region, after: usize) {
        let Versions { new, port, new_to_port, renamer, .. } = self.versions;
        let pair = new_to_port.of(region.new.start);
        let is_free = |port: &Range<usize>| self.owners[port.clone()].iter().all(Option::is_none);
        let both_added = MergeDecision::conflict(Cause::BothAdded, None);
        // All `</div>` tags look alike. So accept a closing tag of the port only if its opening tag is matched too.
        let has_opener = |at: usize| {
            !port.closes(at)
                || port.enclosure(at).is_some_and(|all| self.owners[all.start].is_some())
        };
        let pair = pair.filter(|it| has_opener(it.to.start) && !self.is_coincidence(it));
        match pair.filter(|pair| region.kind.is_some() || pair.is_in_order) {
            // The port has joined this sentence to the previous one, and the previous region has claimed the result.
            Some(pair)
                if pair.is_plain
                    && pair.from.start < region.new.start
                    && self.owners[pair.to.start] == Some(CLAIMED) =>
            {
                return region.decision = MergeDecision::Taken;
            }
            Some(pair) if is_free(&pair.to) && self.is_near(pair.to.start, region) => {
                let is_in_place = pair.is_in_place && pair.is_in_order;
                // Two link definitions are paired by their label alone.
                let typed = new.source_text(pair.from.clone());
                let has_other_url = region.kind.is_none()
                    && typed.contains("]:")
                    && renamer.renames.apply(typed) != port.source_text(pair.to.clone());
                if pair.is_plain && is_in_place && !has_other_url {
                    return self.claim(region, pair.to.clone(), MergeDecision::Taken);
                }
                // A match elsewhere in the file proves nothing for a line of code or a short sentence such as "Never".
                let is_distinctive = port.sentence(pair.to.start).is_some_and(|it| {
                    it.is_prose()
                        && !it.is_lead_in()
                        && text::words::ranges(it.text()).count() >= MIN_DISTINCTIVE_WORDS
                });
                let is_tag = port.enclosure(pair.to.start).is_some();
                if pair.is_alike && is_in_place && !is_tag || pair.is_plain && is_distinctive {
                    return self.claim(region, pair.to.clone(), both_added);
                }
            }
            _ => {}
        }
        if let Some(field) = self.own_field(region.new.start).filter(is_free) {
            let is_same = new_to_port.plain_run(region.new.clone()) == Some(field.clone());
            self.claim(region, field, if is_same { MergeDecision::Taken } else { both_added });
            return region.is_in_order = false;
        }
        let sentence = new.sentence(region.new.start);
        let waived = sentence.and_then(|it| self.reasons.of_waived(&it.shown()));
        let refusal =
            || self.refusal_around(sentence.filter(|_| region.port_rewrite.is_empty())?, after);
        match waived.or_else(refusal) {
            Some(reason) => {
                self.refused[region.new.clone()].fill(Some(reason.clone()));
                region.decision = MergeDecision::Skipped(reason);
            }
            None if sentence.is_some_and(|it| self.reasons.is_declined(it.text())) => {
                region.decision = MergeDecision::conflict(Cause::Declined, None);
            }
            None => {
                self.inserted[region.new.clone()].fill(true);
                region.text =
                    renamer.renamed_source(new, region.new.clone(), &SentenceUsage::default());
            }
        }
    }

    /// Whether upstream's new text only happens to look like the port's text that it is paired with. That is so for two
    /// table rows with unlike first cells. It is also so if each side has added its own parent above the text, as
    /// when a new "macOS" section and the port's "BSD" section both say "Restart the shell".
    fn is_coincidence(&self, pair: &SegmentPair) -> bool {
        let Versions { new, port, .. } = self.versions;
        let key = |all: &Segments<'a>, at: usize| {
            let first = all.sentence(all.block(at).start).filter(|it| it.role() == Role::Row)?;
            Some(first.text().split_once(" | ")?.0)
        };
        let keys = key(new, pair.from.start).zip(key(port, pair.to.start));
        let renames = &self.versions.renamer.renames;
        keys.is_some_and(|(theirs, own)| {
            Similarity::of(&renames.apply(theirs), own) < Similarity::IN_A_GAP
        }) || new.holders(pair.from.start).any(|it| self.inserted[it])
            && port.holders(pair.to.start).any(|it| self.owners[it].is_none())
    }

    /// If the new upstream's segment `at` starts a front matter field, returns the segments of the port's field with
    /// the same key.
    fn own_field(&self, at: usize) -> Option<Range<usize>> {
        let Versions { new, port, .. } = self.versions;
        let lead = new.sentence(at).filter(|it| matches!(it.role(), Role::Field(_)))?;
        let key = new.document.fields().find(|it| it.lead.index() == lead.index())?.key;
        let own = port.document.fields().find(|it| it.key == key)?;
        port.of_run(port.document.block_of(own.lead))
    }

    /// Takes the new upstream's lines of code in and around `region`, and returns whether most of them are also in the
    /// port's code block at segment `port`. Always true if `region` is not in a code block.
    ///
    /// One equal fence or line is too little to show that two code blocks correspond.
    fn is_near(&self, port: usize, region: &Region) -> bool {
        let Versions { new, new_to_port, .. } = self.versions;
        let Some(delimited_block) = new.code(region.new.start) else { return true };
        let is_there = |at: &usize| {
            let code = |at| self.versions.port.code(at);
            new_to_port
                .of(*at)
                .is_some_and(|pair| pair.is_plain && code(pair.to.start) == code(port))
        };
        let around = delimited_block.start.max(region.new.start.saturating_sub(NEARBY_CODE_LINES))
            ..delimited_block.end.min(region.new.end + NEARBY_CODE_LINES);
        let lines =
            around.filter(|&at| new.sentence(at).is_some_and(|it| it.role() != Role::Label));
        2 * lines.clone().filter(is_there).count() > lines.count()
    }

    /// If upstream added `sentence` inside text that the port has dropped, returns the port's reason for the drop.
    ///
    /// The port must have dropped the previous sentence. One of these must be true as well:
    ///
    /// - `sentence` continues a piece of code whose previous line the port dropped.
    /// - The port dropped the sentences that come before `sentence` in its paragraph.
    /// - The port dropped the parent of `sentence`, and also the text under that parent.
    /// - The port dropped the next sentence after the added text.
    /// - The added text is the last inside a pair of tags, and the port dropped the rest of the text there.
    fn refusal_around(&self, sentence: Sentence<'_>, after: usize) -> Option<Reason> {
        let new = &self.versions.new;
        let at = new.of(sentence);
        let before = (0..at).rfind(|&at| new.sentence(at).is_some())?;
        let reason = self.refused[before].as_ref()?;
        let is_refused = |it: Sentence<'_>| self.refused[new.of(it)].is_some();
        let goes_on_with_code = new.code(at).is_some_and(|code| code.contains(&before))
            && sentence.code_break() == CodeBreak::default()
            && new.sentence(before).is_some_and(|it| it.role() != Role::Label);
        let next = new.sentences(after..new.len()).next();
        // The port may have dropped only the parent, such as a table's header, and kept what is under it.
        let is_in_dropped_parent = sentence.parent().is_some_and(|parent| {
            let is_first_child = new.block(before).contains(&new.of(parent));
            let has_kept_sibling =
                next.is_some_and(|it| !is_refused(it) && new.is_under(new.of(it), new.of(parent)));
            is_refused(parent) && !(is_first_child && has_kept_sibling)
        });
        let is_in_emptied_tag = next.is_some_and(|it| new.closes(new.of(it)))
            && new.opener(at).is_some_and(|opener| {
                new.sentences((opener + 1).max(at.saturating_sub(MAX_SENTENCES_SEARCHED))..at)
                    .all(is_refused)
            });
        let is_inside = goes_on_with_code
            || is_in_emptied_tag
            || !new.starts_block(at)
                && new
                    .sentences(
                        new.block(at).start.max(at.saturating_sub(MAX_SENTENCES_SEARCHED))..at,
                    )
                    .all(is_refused)
            || is_in_dropped_parent
            || !matches!(sentence.role(), Role::Field(_)) && next.is_some_and(is_refused);
        is_inside.then(|| reason.clone())
    }
}

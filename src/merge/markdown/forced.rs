//! Resolves conflicts in upstream's favour, when the user asks for that.

use std::ops::Range;

use foldhash::HashSet;

use super::region::Region;
use super::required;
use super::segments::Segments;
use super::versions::Versions;
use crate::merge::change::{MergeDecision, State};
use crate::merge::reasons::Reasons;
use crate::text::split::margin::after_marker;
use crate::text::{Document, Medium, Role, Sentence};

/// How many runs of emphasis marks in a sentence are tried, in search of the one that has lost its partner.
const MAX_MARKS_TRIED: usize = 16;

/// Resolves every conflicting region in upstream's favour. With `by_word`, a region whose two edits could be combined
/// word by word gets that combined text instead.
pub fn force(
    regions: &mut [Region],
    versions: &Versions<'_>,
    reasons: &Reasons<'_>,
    by_word: bool,
) {
    // A block that the port has rewritten is replaced as a whole, including its unchanged sentences.
    let held = regions.iter().filter(|it| it.decision.is_conflict() && !it.port_rewrite.is_empty());
    let replaced = HashSet::from_iter(held.map(|it| it.port_rewrite.clone()));
    for nth in 0..regions.len() {
        if regions[nth].decision.is_conflict() || replaced.contains(&regions[nth].port_rewrite) {
            let region = &regions[nth];
            let source = region
                .move_partner
                .filter(|_| region.old.is_empty())
                .map_or(region, |it| &regions[it]);
            let proposal = source.proposal.clone().filter(|_| by_word);
            let text = proposal.or_else(|| only_moved(source, region, versions));
            let text = text.or_else(|| recast(region, versions));
            regions[nth].text = text.unwrap_or_else(|| regions[nth].upstreams_text(versions));
            make_ready(&mut regions[nth], versions);
        }
    }
    move_rewritten(regions, versions);
    for nth in required::dropped_by_port(regions, versions, reasons) {
        // The port may have rewritten this text in another form, say by turning a table into prose. The conflict did
        // not show the user that rewrite, so clear `port_rewrite` to stop `make_ready` from deleting it.
        regions[nth].port_rewrite = 0..0;
        regions[nth].text = regions[nth].upstreams_text(versions);
        make_ready(&mut regions[nth], versions);
    }
    for nth in required::removed_by_upstream(regions, versions) {
        regions[nth].decision = MergeDecision::Taken;
    }
}

/// If the port already has upstream's new words for `region`, replaces the port's text with upstream's anyway, so that
/// the region gets upstream's formatting.
pub fn take_formatting(region: &mut Region, versions: &Versions<'_>) {
    let Versions { new, port, renamer, .. } = versions;
    if region.decision.state() == State::Taken
        && !region.only_adds_or_removes()
        && renamer.renames.apply(&new.text(region.new.clone())) == port.text(region.port.clone())
    {
        region.text = region.upstreams_text(versions);
        region.decision = MergeDecision::Ready;
    }
}

/// Removes an unpaired emphasis mark, such as `**`, from an inserted sentence. The mark is left unpaired when emphasis
/// spans several sentences, and the port has dropped the one at the other end.
pub fn remove_half_emphasis(region: &mut Region, Versions { new, renamer, .. }: &Versions<'_>) {
    let is_mark = |c: char| matches!(c, '*' | '_' | '~');
    let wanted = new.text(region.new.clone());
    let wanted = [renamer.renames.apply(&wanted), wanted.as_str().into()];
    let reads_right = |text: &String| {
        Document::parse(text.as_str()).is_ok_and(|it| wanted.contains(&it.joined(0..it.len())))
    };
    if !region.is_ready() || !region.port.is_empty() || reads_right(&region.text) {
        return;
    }
    let text = &region.text;
    let starts = text.match_indices(is_mark).map(|(at, _)| text.split_at(at));
    let starts = starts.filter(|(before, _)| !before.ends_with(is_mark)).take(MAX_MARKS_TRIED);
    let mut candidates =
        starts.map(|(before, rest)| [before, rest.trim_start_matches(is_mark)].concat());
    if let Some(repaired) = candidates.find(reads_right) {
        region.text = repaired;
    }
}

/// If upstream moved text without editing it, returns the port's wording of that text. `source` and `target` are the
/// two ends of the move.
fn only_moved(source: &Region, target: &Region, versions: &Versions<'_>) -> Option<String> {
    let is_same = versions.old_to_new.plain_run(source.old.clone()) == Some(target.new.clone());
    (is_same && !source.port.is_empty() && source.is_whole_in_port(versions))
        .then(|| versions.port.source_text(source.port.clone()).to_owned())
}

/// Keeps the port's wording of a rewritten block that upstream has only moved.
fn move_rewritten(regions: &mut [Region], Versions { old, old_to_new, port, .. }: &Versions<'_>) {
    let target = |it: &Region| {
        let is_same = |move_partner: &usize| {
            old_to_new.plain_run(it.old.clone()) == Some(regions[*move_partner].new.clone())
        };
        // Prose cannot stand in for a table's header.
        let is_header =
            |all: &Segments<'_>, at| all.sentence(at).is_some_and(|it| it.role() == Role::Header);
        let fits = !it.port_rewrite.is_empty()
            && is_header(old, it.old.start) == is_header(port, it.port_rewrite.start);
        it.move_partner.filter(|_| it.is_ready() && fits).filter(is_same)
    };
    let moves = regions.chunk_by(|a, b| a.port_rewrite == b.port_rewrite).filter_map(|block| {
        let targets: Vec<_> = block.iter().map(target).collect::<Option<_>>()?;
        targets.is_sorted_by(|a, b| a + 1 == *b).then(|| (targets, block[0].port_rewrite.clone()))
    });
    for (targets, own) in Vec::from_iter(moves) {
        regions[targets[0]].text = port.source_text(own).to_owned();
        targets[1..].iter().for_each(|&nth| regions[nth].decision = MergeDecision::Taken);
    }
}

/// Handles a region that is prose on one side (upstream or the port), and code or a comment on the other. Returns
/// upstream's new text, renamed and adapted to the port's kind of block. Returns `None` for any other region.
fn recast(region: &Region, versions: &Versions<'_>) -> Option<String> {
    let Versions { old, new, port, renamer, .. } = versions;
    let medium = |all: &Segments<'_>, run: &Range<usize>| {
        Some(all.sentences(run.clone()).next()?.container().medium)
    };
    let (theirs, own) = (medium(new, &region.new)?, medium(port, &region.port)?);
    let text = match (theirs, own) {
        _ if theirs == own => return None,
        (Medium::Code, _) | (_, Medium::Code) => {
            renamer.renames.apply(new.text(region.new.clone()).trim()).into_owned()
        }
        _ if medium(old, &region.old) == Some(theirs) => region.upstreams_text(versions),
        _ => return None,
    };
    // If the port's prose quotes the line of code, only the quote changes.
    let quoted = format!("`{}`", old.text(region.old.clone()).trim());
    let typed = port.source_text(region.port.clone());
    if theirs == Medium::Code && typed.contains(&quoted) && !text.contains('`') {
        return Some(typed.replace(&quoted, &format!("`{text}`")));
    }
    // In code and in comments, a bullet is a part of the text. In prose it is not.
    let start = typed.strip_suffix(old.source_text(region.old.clone()));
    let has_bullet = medium(old, &region.old) == Some(theirs)
        && after_marker(old.source_text(region.old.clone()).trim_start()).is_some();
    let bare = after_marker(&text).filter(|_| own == Medium::Prose && has_bullet);
    Some(start.unwrap_or_default().to_owned() + bare.map_or(&*text, str::trim_start))
}

fn make_ready(region: &mut Region, versions: &Versions<'_>) {
    region.decision = MergeDecision::Ready;
    if !region.port_rewrite.is_empty() {
        region.displaced = region.port_rewrite.clone();
        region.old.end = if region.new.is_empty() { region.old.end } else { region.old.start };
        return;
    }
    let is_field = versions
        .port
        .sentence(region.port.start)
        .is_some_and(|it| matches!(it.role(), Role::Field(_)));
    if region.old.is_empty() && !region.is_in_order && !is_field {
        // The port added the same text at another position. Delete it there.
        region.displaced = std::mem::take(&mut region.port);
    } else if is_made_prose(region, versions) {
        region.displaced = std::mem::take(&mut region.port);
        region.old.end = region.old.start;
    } else if region.port.is_empty() && !region.new.is_empty() {
        // The port had dropped this text, so insert it as if it were new.
        region.old.end = region.old.start;
    } else if let Some(last) = versions.old_to_port.within(region.old.clone()).last()
        && (last.is_plain && !region.port.contains(&last.to.start))
    {
        // Upstream has joined two sentences that the port has apart.
        region.displaced = last.to.clone();
    }
}

/// Whether upstream has `region` as a table row or header, while the port has it outside any table.
fn is_made_prose(region: &Region, Versions { new, port, .. }: &Versions<'_>) -> bool {
    let is_in_table = |it: Sentence<'_>| matches!(it.role(), Role::Row | Role::Header);
    new.sentences(region.new.clone()).next().is_some_and(is_in_table)
        && port.sentences(region.port.clone()).next().is_some_and(|it| !is_in_table(it))
}

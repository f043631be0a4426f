//! Keeps upstream's edits away from the lines that the port added to a code block.

use super::region::{self, Region};
use super::versions::Versions;
use crate::merge::cause::Cause;
use crate::merge::change::MergeDecision;
use crate::merge::laws::script::nesting;

/// Makes conflicts of upstream's unsafe edits next to code lines that the port added. Three edits are unsafe:
///
/// - Adding lines at the same position. Nothing says whose lines must run first.
/// - Removing the code both above and below the port's lines.
/// - Removing one half of a pair of brackets.
pub fn hold_unsafe_edits(regions: &mut [Region], versions: &Versions<'_>) {
    let Versions { old, new, port, .. } = versions;
    let owners = region::owners(regions, versions);
    let own = Vec::from_iter(
        (0..port.len()).filter(|&at| owners[at].is_none() && port.code(at).is_some()),
    );
    for lines in own.chunk_by(|a, b| a + 1 == *b) {
        let code = port.code(lines[0]).unwrap_or_default();
        let ends = [lines[0].wrapping_sub(1), lines[lines.len() - 1] + 1];
        let [before, after] =
            ends.map(|at| owners.get(at).copied().flatten().filter(|_| code.contains(&at)));
        // In a block without fences, the port's lines may be the first or the last. Upstream's new lines at that
        // edge of the block then count as neighbours.
        let is_new_line = |it: &&Region, beside: usize| {
            it.old.is_empty()
                && new
                    .code(regions[beside].new.start)
                    .is_some_and(|code| code.contains(&it.new.start))
        };
        let neighbours = match (before, after) {
            (Some(before), Some(after)) => before..after + 1,
            (Some(before), None) if !code.contains(&ends[1]) => {
                let added = regions[before + 1..].iter().take_while(|it| is_new_line(it, before));
                before..before + 1 + added.count()
            }
            (None, Some(after)) if !code.contains(&ends[0]) => {
                let added = regions[..after].iter().rev().take_while(|it| is_new_line(it, after));
                after - added.count()..after + 1
            }
            _ => continue,
        };
        let around = regions.get_mut(neighbours).unwrap_or_default();
        let is_inside = around.iter().all(|region| region.new.is_empty());
        for region in around.iter_mut().filter(|it| it.is_ready() && it.kind.is_some()) {
            let is_unbalanced = region.new.is_empty()
                && nesting(old.source_text(region.old.clone())) != nesting("");
            if region.old.is_empty() || is_inside || is_unbalanced {
                region.decision = MergeDecision::conflict(Cause::CodeOrder, None);
            }
        }
    }
}

//! A paragraph break is formatting, also inside text that the port added. So the rows of such text
//! go on fitting it when a break cuts one sentence in two, or makes one of several.

use foldhash::HashMap;

use super::refs::Checker;
use crate::audit::compare::reach;
use crate::audit::finding::Finding;
use crate::formats::decisions::{Row, Scope, is_backlog, is_placeholder};
use crate::model::Kind;
use crate::text::flow;

/// One sentence is taken for at most this many.
const MAX_PARTS: usize = 6;

/// The start of a sentence is looked up as a row for this many bytes.
const LONGEST_PART: usize = 1000;

/// The rows that nothing has used, by file and text; descending, so that the first is popped first.
type Spare<'a> = HashMap<(&'a str, &'a str), Vec<usize>>;

/// Gives unbound `added` findings the unused rows that hold the same text, cut otherwise. Of
/// several rows a finding gets the weakest, since every part of it needs its reason.
pub fn bind(
    findings: &[Finding],
    rows: &[Row],
    refs: &mut Checker<'_>,
    bound: &mut [Option<usize>],
    used: &mut [bool],
) {
    let mut spare = Spare::default();
    for (index, row) in rows.iter().enumerate().rev().filter(|&(index, _)| !used[index]) {
        if let Scope::Finding { kind: Kind::Added, upstream, port } = &row.scope
            && upstream.is_empty()
        {
            spare.entry((&row.file, port)).or_default().push(index);
        }
    }
    // Lines of code are flagged, and there a break is no formatting.
    let is_prose = |finding: &Finding| {
        finding.kind == Kind::Added
            && finding.flags.is_empty()
            && reach::is_optional(finding.cells()[0])
    };
    let unbound =
        (0..findings.len()).filter(|&nth| bound[nth].is_none() && is_prose(&findings[nth]));
    let unbound: Vec<_> = unbound.take_while(|_| !spare.is_empty()).collect();
    let adjoin = |&a: &usize, &b: &usize| {
        let places = findings[a].port.as_ref().zip(findings[b].port.as_ref());
        places.is_some_and(|(a, b)| a.path == b.path && a.sentences.end == b.sentences.start)
    };
    for mut run in unbound.chunk_by(adjoin) {
        while let Some(&first) = run.first() {
            let found = (1..=run.len().min(MAX_PARTS)).find_map(|count| {
                let texts: Vec<_> =
                    run[..count].iter().map(|&nth| findings[nth].texts()[1]).collect();
                Some((count, rows_for(&findings[first].file, &texts.join(" "), &spare)?))
            });
            let (count, parts) = found.unwrap_or((1, Vec::new()));
            let row = parts.iter().copied().min_by_key(|&row| {
                let reason = &rows[row].reason;
                let counts = !is_placeholder(&reason.text) && refs.check(reason).is_ok();
                (counts, !is_backlog(&reason.text))
            });
            run[..count].iter().for_each(|&nth| bound[nth] = row);
            for row in parts {
                used[row] = true;
                spare.get_mut(&(&*rows[row].file, rows[row].cells()[2])).and_then(Vec::pop);
            }
            run = &run[count..];
        }
    }
}

/// Unused rows whose texts, one after another, are `text`.
fn rows_for(file: &str, mut text: &str, spare: &Spare<'_>) -> Option<Vec<usize>> {
    let mut parts = Vec::new();
    while !text.is_empty() && parts.len() < MAX_PARTS {
        let breaks = text.match_indices(' ').map(|(at, _)| at).take_while(|&at| at < LONGEST_PART);
        let (end, row) = std::iter::once(text.len()).chain(breaks).find_map(|end| {
            let rows = spare.get(&(file, &text[..end]))?;
            Some((end, *rows.iter().rfind(|row| !parts.contains(*row))?))
        })?;
        parts.push(row);
        text = flow::after_part(text, &text[..end])?;
    }
    text.is_empty().then_some(parts)
}

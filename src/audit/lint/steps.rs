//! Finds outdated references to steps. For example, the port still says "see step 2", but that step has become step 3.

use std::cell::LazyCell;

use crate::align::{Alignment, Placement};
use crate::audit::findings::finding::{Finding, Location};
use crate::model::Kind;
use crate::text::lookup::citations::{Steps, cited, inside};
use crate::text::{Document, LoadedFile, Step};

pub fn check(port: &LoadedFile, alignment: &Alignment<'_>) -> Vec<Finding> {
    let (upstream, own) = alignment.documents();
    // "tep" matches both "step" and "Step".
    let cites = |document: &Document| document.all_text().contains("tep");
    if std::ptr::eq(upstream, own) || !cites(upstream) || !cites(own) {
        return Vec::new();
    }
    let steps = LazyCell::new(|| [upstream, own].map(Steps::of));
    let mut findings = Vec::new();
    for pair in alignment.pairs_here() {
        for (sentence, number) in
            upstream.run(pair.upstream.range()).flat_map(|it| cited(it).map(move |nth| (it, nth)))
        {
            let Some(citing) =
                own.run(pair.port.range()).find(|it| cited(*it).any(|nth| nth == number))
            else {
                continue;
            };
            let [upstream_steps, port_steps] = &*steps;
            let now = upstream_steps
                .meant(sentence, number)
                .and_then(|step| number_in_port(step, port_steps, alignment));
            if let Some(now) = now.filter(|&now| now != number) {
                let note = format!("upstream's step {number} is step {now} in the port");
                let finding =
                    Finding::in_port(Kind::BrokenLink, Location::of_sentence(port, citing), note);
                findings.push(finding.with_cells(format!("step {number} = {now}"), citing.text()));
            }
        }
    }
    findings
}

/// Returns the number that upstream's `step` has in the port. `own` holds the port's steps.
///
/// The step is located by its first sentence that is paired with one in the port's file.
fn number_in_port(step: &Step, own: &Steps<'_>, alignment: &Alignment<'_>) -> Option<u32> {
    let (upstream, port) = alignment.documents();
    let depth = inside(step, upstream).next()?.depth();
    let pair = inside(step, upstream).filter(|it| it.depth() == depth).find_map(|sentence| {
        let pair = alignment
            .pairs
            .get(alignment.pairs.partition_point(|it| it.upstream.end() <= sentence.index()))?;
        (pair.upstream.start() <= sentence.index()
            && !matches!(pair.placement, Placement::Elsewhere(_)))
        .then_some(pair)
    })?;
    let at = port.sentence(pair.port.start()).span().start;
    own.near(port.sentence(pair.port.start()))
        .rfind(|it| it.bytes.contains(&at) && it.list.is_some() == step.list.is_some())
        .map(|it| it.number)
}

//! One finding for each run of sentences that moved together.

use crate::align::{Alignment, Pair, Placement};
use crate::audit::finding::{Finding, Location};
use crate::model::Kind;
use crate::text::{LoadedFile, Sentence};

/// A neighbour is named by this many bytes of its start.
const QUOTED: usize = 60;

pub fn of(upstream: &LoadedFile, file: &Alignment<'_>) -> Vec<Finding> {
    if file.pairs.iter().all(|pair| pair.placement == Placement::Kept) {
        return Vec::new();
    }
    let mut in_port: Vec<_> = file.pairs.iter().collect();
    in_port.sort_by_key(|pair| port_position(pair));
    let rank =
        |pair: &Pair| in_port.partition_point(|other| port_position(other) < port_position(pair));

    let (mut findings, mut rest) = (Vec::new(), file.pairs.iter().peekable());
    while let Some(first) = rest.find(|pair| pair.placement != Placement::Kept) {
        let (mut last, mut count) = (first, first.upstream.range().len());
        // What comes under a moved heading has kept its parent, and does not end the run.
        let belongs = |pair: &Pair| {
            let parent = upstream.document().sentence(pair.upstream.start()).parent();
            pair.placement == first.placement
                || parent.is_some_and(|p| p.index() >= first.upstream.start())
        };
        while let Some(next) = rest.next_if(|next| {
            belongs(next)
                && rank(next) == rank(last) + 1
                && port_position(next).0 == port_position(last).0
        }) {
            count +=
                if next.placement == first.placement { next.upstream.range().len() } else { 0 };
            last = next;
        }
        let Some((_, port)) = file.host(first) else { continue };
        let from = upstream.document().sentence(first.upstream.start());
        let to = port.document().sentence(first.port.start());

        // Neighbours go by upstream's words, which the port's later edits leave alone.
        let here = &in_port[..rank(first)];
        let neighbour = |pair: &Pair| upstream.document().sentence(pair.upstream.start());
        let whither = if matches!(first.placement, Placement::Elsewhere(_)) {
            format!("from {}{}", upstream.path, beside("under", to.parent()))
        } else {
            let mut above = to.ancestors();
            let parent = above.find_map(|parent| {
                let pair =
                    here.get(here.partition_point(|pair| pair.port.end() <= parent.index()))?;
                (pair.port.start() <= parent.index()).then(|| neighbour(pair))
            });
            let before =
                here.last().map(|pair| upstream.document().sentence(pair.upstream.end() - 1));
            match (parent, before) {
                (_, None) => "to the start".to_owned(),
                (Some(parent), Some(before)) if parent.index() == before.index() => {
                    format!("to the start{}", beside("of", Some(parent)))
                }
                (parent, before) => {
                    format!("to{}{}", beside("after", before), beside("under", parent))
                }
            }
        };
        let note = format!("{count} sentence{} moved {whither}", if count == 1 { "" } else { "s" });
        let (from, to) = (Location::of_sentence(upstream, from), Location::of_sentence(port, to));
        let text = from.text.clone();
        findings.push(
            Finding::new(Kind::Moved, &port.path, Some(from), Some(to))
                .noting(&note)
                .bound_by(text, note),
        );
    }
    findings
}

/// Pairs in the file itself come first.
fn port_position(pair: &Pair) -> (Option<u32>, usize) {
    let file = if let Placement::Elsewhere(file) = pair.placement { Some(file) } else { None };
    (file, pair.port.start())
}

pub fn beside(preposition: &str, sentence: Option<Sentence<'_>>) -> String {
    sentence.map_or_else(String::new, |sentence| {
        let text = sentence.text();
        let start = &text[..text.floor_char_boundary(QUOTED)];
        format!(" {preposition} \"{start}{}\"", if start.len() < text.len() { "…" } else { "" })
    })
}

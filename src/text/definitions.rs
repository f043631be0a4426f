//! Link definitions, for which the parser emits nothing. They lie in the gaps between blocks.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::Parser;

use super::builder::Builder;
use super::destination::canonical_destination;
use super::prose::canonical;
use super::record::{Medium, Role};
use super::tree::{BlockKind, TreeBuilder};

#[derive(Default)]
pub struct Definitions {
    /// The text, the bytes and the block of each.
    found: Vec<(String, Range<usize>, u32)>,
    /// Where each definition that a link uses starts.
    pub used: HashSet<usize>,
    /// How many bytes reference links have expanded to.
    pub expanded: usize,
}

impl Definitions {
    /// Finds the definitions in `gap`. `place` turns a range of it into one of the file.
    pub fn scan(
        &mut self,
        gap: &str,
        place: impl Fn(Range<usize>) -> Range<usize>,
        tree: &mut TreeBuilder,
    ) {
        let Some(mut at) = gap.find("]:").and(gap.find('[')) else { return };
        for line in gap[at..].split_inclusive('\n') {
            let rest = line.trim_start_matches(['>', ' ', '\t']);
            let (start, text) = (at + line.len() - rest.len(), rest.trim_end());
            let span = place(start..start + text.len());
            at += line.len();
            match self.found.last_mut() {
                _ if text.is_empty() => {}
                Some((earlier, whole, block)) if !text.starts_with('[') => {
                    earlier.extend([" ", text]);
                    whole.end = span.end;
                    tree.extend(*block, span.end);
                }
                _ => self.found.push((
                    text.to_owned(),
                    span.clone(),
                    tree.add(BlockKind::Definition, span),
                )),
            }
        }
    }

    /// Where the last definition ends, of those found so far.
    pub fn end(&self) -> usize {
        self.found.last().map_or(0, |(_, span, _)| span.end)
    }

    /// Makes a sentence of each definition that no link uses.
    pub fn add_unused(self, builder: &mut Builder) {
        let unused = self.found.into_iter().filter(|(_, span, _)| !self.used.contains(&span.start));
        let mut unused =
            Vec::from_iter(unused.map(|(text, span, block)| (spelled(&text), span, block)));
        unused.sort_by(|a, b| a.0.cmp(&b.0));
        for (text, span, block) in unused {
            builder.tree.resume(block);
            builder.prose.literal(&text, span);
            builder.end_whole(Medium::Prose, Role::Definition);
        }
    }
}

/// A definition in one spelling, however its destination and title are quoted.
fn spelled(typed: &str) -> String {
    let mut parser = Parser::new(typed);
    let is_whole = parser.next().is_none();
    match parser.reference_definitions().iter().next() {
        Some((label, found)) if is_whole => {
            let title =
                found.title.as_ref().map(|title| format!(" \"{title}\"")).unwrap_or_default();
            canonical(&format!("[{label}]: {}{title}", canonical_destination(&found.dest)))
        }
        _ => canonical(typed),
    }
}

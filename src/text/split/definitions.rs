//! Finds link definitions, such as `[label]: url`. The parser emits no event for them, so they are looked
//! for in the text between blocks.

use std::ops::Range;

use foldhash::HashSet;
use pulldown_cmark::Parser;

use super::builder::Builder;
use super::prose::canonical;
use crate::text::lookup::destination::canonical_destination;
use crate::text::tree::nodes::{BlockKind, Node, TreeBuilder};
use crate::text::tree::record::{Medium, Record, Role, widen};

struct Definition {
    text: String,
    span: Range<usize>,
    block: u32,
    /// Whether this link definition is indented at least four columns more than the first one in the same gap between
    /// blocks. Some renderers then read it as code.
    is_indented: bool,
}

#[derive(Default)]
pub struct Definitions {
    found: Vec<Definition>,
    /// The start offset of each definition that some link uses.
    pub used: HashSet<usize>,
    /// How many bytes of URLs and titles the reference links, such as `[text][label]`, have expanded to so far.
    pub expanded: usize,
}

impl Definitions {
    /// Finds the link definitions in `gap`, the text between two blocks, and adds them to `tree`.
    /// `file_range` converts a range of `gap` to a range of the file.
    pub fn scan(
        &mut self,
        gap: &str,
        file_range: impl Fn(Range<usize>) -> Range<usize>,
        tree: &mut TreeBuilder,
    ) {
        let Some(mut at) = gap.find("]:").and(gap.find('[')) else { return };
        let margin = gap[..at].rsplit('\n').next().map_or(0, str::len);
        for line in gap[at..].split_inclusive('\n') {
            let rest = line.trim_start_matches(['>', ' ', '\t']);
            let indent = &line[..line.len() - rest.len()];
            let text = rest.trim_end();
            let span = file_range(at + indent.len()..at + indent.len() + text.len());
            at += line.len();
            match self.found.last_mut() {
                _ if text.is_empty() => {}
                Some(earlier) if !text.starts_with('[') => {
                    earlier.text.extend([" ", text]);
                    earlier.span.end = span.end;
                    tree.extend(earlier.block, span.end);
                }
                _ => self.found.push(Definition {
                    text: text.to_owned(),
                    block: tree.add(BlockKind::Definition, span.clone()),
                    span,
                    is_indented: indent.replace('\t', "    ").len() >= margin + 4,
                }),
            }
        }
    }

    /// The end offset of the last definition found so far.
    pub fn end(&self) -> usize {
        self.found.last().map_or(0, |it| it.span.end)
    }

    /// Adds a sentence for each unused definition. A used definition gets one too if it is indented so far that a
    /// renderer may read it as code, or if it starts a quote that holds only definitions and so renders empty.
    ///
    /// A definition between tags such as `{% if a %}` and `{% endif %}` may apply only sometimes. Such a
    /// definition is always added, and its text starts with the nearest tag above.
    pub fn add_unused(self, builder: &mut Builder) {
        let is_control =
            |it: &&Record| builder.tree.nodes[it.block as usize].kind == BlockKind::Control;
        let controls = Vec::from_iter(builder.records.iter().filter(is_control));
        let unused = self.found.into_iter().filter_map(|found| {
            let next = controls.partition_point(|it| (it.span.start as usize) < found.span.start);
            let is_alone_in_quote = starts_empty_quote(&builder.tree.nodes, found.block);
            let text = if 0 < next && next < controls.len() {
                let tag = &builder.prose.text[widen(&controls[next - 1].text)];
                format!("{tag} {}", normalised(&found.text))
            } else if found.is_indented
                || is_alone_in_quote
                || !self.used.contains(&found.span.start)
            {
                normalised(&found.text)
            } else {
                return None;
            };
            Some(Definition { text, ..found })
        });
        let mut unused = Vec::from_iter(unused);
        unused.sort_by(|a, b| a.text.cmp(&b.text));
        for Definition { text, span, block, is_indented } in unused {
            builder.tree.resume(block);
            builder.prose.literal(&text, span);
            builder.end_as_one_sentence(
                Medium::Prose,
                if is_indented { Role::Body } else { Role::Definition },
            );
            // The blocks around a definition are normally ignored, since it works anywhere in the file. But a reader of
            // the source sees `> [a]: url` as a quotation, so record how many quotes are around it.
            let nodes = &builder.tree.nodes;
            if let Some(added) = builder.records.last_mut() {
                added.container.quotes = nodes[nodes[block as usize].parent as usize].quotes;
            }
        }
    }
}

/// Whether the definition at index `block` is the first in a quote that holds nothing but definitions.
fn starts_empty_quote(nodes: &[Node], block: u32) -> bool {
    let parent = nodes[block as usize].parent;
    let mut inside = nodes[block as usize..].iter().take_while(|it| it.parent >= parent);
    nodes[parent as usize].kind == BlockKind::Quote
        && parent + 1 == block
        && inside.all(|it| it.kind == BlockKind::Definition)
}

/// Normalises a link definition, so that the quoting of its destination and title makes no difference.
fn normalised(typed: &str) -> String {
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

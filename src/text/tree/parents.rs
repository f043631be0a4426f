//! Finds each sentence's parent: its heading, list item, field, table header or lead-in.

use super::nodes::{BlockKind, Node};
use super::record::{Medium, Record, Role, widen};

/// The parents of one block's sentences. A parent is stored as its sentence index plus one, or zero for none.
#[derive(Clone, Copy, Default)]
struct BlockParents {
    /// The parent of the block's first sentence, such as the heading above.
    first: u32,
    /// The parent of the block's other sentences.
    rest: u32,
    /// If the block is a list, a table or code: the sentence that introduces it and ends in a colon.
    lead_in: u32,
    /// How many of the list items around the block have no text of their own, as in `- - Stir.`
    textless_items: u8,
}

/// Whether `text` ends in a colon, and so can introduce the list, table or code below it.
pub fn ends_in_colon(text: &str) -> bool {
    text.ends_with(':') || text.ends_with('：')
}

/// Sets the parent of each sentence in `records`. `nodes` are the file's blocks, and `text` holds the
/// sentences' texts.
pub fn assign(nodes: &[Node], records: &mut [Record], text: &str) {
    let mut all = vec![BlockParents::default(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().skip(1) {
        if node.sentences.is_empty() {
            continue;
        }
        let start = node.sentences.start;
        let mut own = BlockParents::default();
        if !node.kind.is_unordered() {
            let outer = all[node.parent as usize];
            let starts_parent = start == nodes[node.parent as usize].sentences.start;
            let first = if starts_parent { outer.first } else { outer.rest };
            own = BlockParents { first, lead_in: 0, ..outer };
        }
        let mut outer = std::iter::successors(Some(node.parent as usize), |&it| {
            (it > 0).then(|| nodes[it].parent as usize)
        });
        match node.kind {
            // A tag such as `{% endif %}` is parsed as a blank line, so it may land inside the list item
            // above it by accident. Ignore list items, and make the section's heading the tag's parent.
            BlockKind::Control => {
                let section = outer.find(|&it| matches!(nodes[it].kind, BlockKind::Section(_)));
                own.first = section.map_or(0, |section| all[section].rest);
            }
            // The parent of a heading in a quote is the nearest heading of a higher rank.
            BlockKind::Section(level) if node.depth == 0 && node.quotes > 0 => {
                let section = outer
                    .find(|&it| matches!(nodes[it].kind, BlockKind::Section(it) if it < level));
                own.first = section.map_or(0, |section| all[section].rest);
            }
            _ => {}
        }
        let is_led_by_its_start = match node.kind {
            BlockKind::Section(_) | BlockKind::Row | BlockKind::Field => true,
            BlockKind::Table => records[start as usize].container.role == Role::Header,
            // An item's first sentence is normally the parent of the rest of the item. There are two exceptions. In
            // `- - Stir.`, the sentence belongs to the nested item. In `- :::tip`, the first sentence is site generator
            // syntax, which governs nothing.
            kind if kind.is_item() => {
                let first = &records[start as usize];
                nodes[first.block as usize].depth == node.depth
                    && first.container.role != Role::Directive
            }
            _ => false,
        };
        if let Some(lead_in) = lead_in(node, nodes, records, text, &all) {
            own = BlockParents { first: lead_in, rest: lead_in, lead_in, ..own };
        }
        if is_led_by_its_start {
            own.rest = start + 1;
        } else if node.kind.is_item() {
            own.textless_items = own.textless_items.saturating_add(1);
        }
        all[index] = own;
    }
    for (record, index) in records.iter_mut().zip(0..) {
        let own = all[record.block as usize];
        let is_first = index == nodes[record.block as usize].sentences.start;
        record.parent = if is_first { own.first } else { own.rest };
        record.container.textless_items = own.textless_items;
    }
}

/// Finds the lead-in of a list, a table or code: the sentence right before `node`, if that ends in a colon.
/// Returns the lead-in's index plus one.
///
/// A list right after another list shares the first one's lead-in, because cutting a list in two is only formatting.
/// The same holds for two code blocks.
fn lead_in(
    node: &Node,
    nodes: &[Node],
    records: &[Record],
    text: &str,
    known: &[BlockParents],
) -> Option<u32> {
    if !matches!(node.kind, BlockKind::List | BlockKind::Table | BlockKind::Code) {
        return None;
    }
    let start = node.sentences.start;
    let before = &records[start.checked_sub(1)? as usize];
    let mut holder = node;
    while holder.kind != BlockKind::Document && !holder.kind.is_item() {
        holder = &nodes[holder.parent as usize];
    }
    // The lead-in must be inside the same list item as this block.
    if !holder.sentences.contains(&(start - 1)) {
        return None;
    }
    let fits = |lead_in: &Record| match node.kind {
        BlockKind::List => node.quotes >= lead_in.container.quotes,
        _ => node.quotes == lead_in.container.quotes,
    };
    let mut block = before.block as usize;
    if nodes[block].depth == node.depth && before.container.medium == Medium::Prose {
        let is_lead_in =
            before.container.role == Role::Body && ends_in_colon(&text[widen(&before.text)]);
        return (is_lead_in && fits(before)).then_some(start);
    }
    while nodes[block].depth > node.depth {
        block = nodes[block].parent as usize;
    }
    let lead_in = known[block].lead_in;
    let continues = nodes[block].kind == node.kind && node.kind != BlockKind::Table && lead_in > 0;
    (continues && fits(&records[lead_in as usize - 1])).then_some(lead_in)
}

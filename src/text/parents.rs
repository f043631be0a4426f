//! Works out which sentence governs each other one.

use super::record::{Medium, Record, Role, widen};

/// A way in which a sentence governs those that follow it.
#[derive(Clone, Copy)]
enum Reach {
    /// A heading: up to the next one of its level or above.
    Section,
    /// The first sentence of a list item, an admonition or a footnote: the rest of that.
    Item,
    /// The first sentence of a field, a row or a heading in an item: the rest of that block.
    Block,
    /// The header of a table: its rows.
    Table,
    /// A paragraph that ends in a colon: the list, table or code right below it.
    LeadIn(Led),
}

#[derive(Clone, Copy, PartialEq)]
enum Led {
    List,
    Table,
    Code,
}

/// Whether `text` can be a lead-in.
pub fn announces(text: &str) -> bool {
    text.ends_with(':') || text.ends_with('：')
}

/// Sets the parent of each record. `text` holds their texts.
pub fn assign(records: &mut [Record], text: &str) {
    let mut open = Vec::<(usize, Reach)>::new();
    for index in 0..records.len() {
        let record = &records[index];
        if record.starts_block {
            // What is closed closes all that was opened within it.
            let kept =
                open.iter().take_while(|&&(lead, reach)| holds(&records[lead], reach, record));
            open.truncate(kept.count());
            if let Some(before) = index.checked_sub(1)
                && let Some(led) = led_by(&records[before], record)
                && announces(&text[widen(&records[before].text)])
            {
                open.push((before, Reach::LeadIn(led)));
            }
        }
        let parent = open.last().map_or(0, |&(lead, _)| lead as u32 + 1);
        if record.opens > 0 {
            open.push((index, Reach::Item));
        }
        let reach = match record.container.role {
            _ if !record.starts_block => None,
            Role::Heading if record.depth == 0 => Some(Reach::Section),
            Role::Header => Some(Reach::Table),
            Role::Heading | Role::Row | Role::Field(_) => Some(Reach::Block),
            _ => None,
        };
        open.extend(reach.map(|reach| (index, reach)));
        if record.depth > 0 {
            let items = open.iter().filter(|(_, reach)| matches!(reach, Reach::Item)).count() as u8;
            records[index].container.hollow_items = record.depth.saturating_sub(items);
        }
        records[index].parent = parent;
    }
}

/// Whether the block that starts with `next` is still under `lead`.
fn holds(lead: &Record, reach: Reach, next: &Record) -> bool {
    match reach {
        Reach::Section => {
            let is_section = next.container.role == Role::Heading && next.depth == 0;
            !(next.floats || is_section && next.level <= lead.level)
        }
        Reach::Item => next.depth - next.opens >= lead.depth,
        Reach::Block => false,
        Reach::Table => next.container.role == Role::Row,
        Reach::LeadIn(Led::Table) => next.container.role == Role::Row,
        Reach::LeadIn(Led::List) if next.depth - next.opens > lead.depth => true,
        Reach::LeadIn(led) => led_by(lead, next) == Some(led),
    }
}

/// What `next` is, if `lead` is a paragraph and `next` a list, a table or code at its level.
fn led_by(lead: &Record, next: &Record) -> Option<Led> {
    let (own, other) = (lead.container, next.container);
    let is_beside = next.depth - next.opens == lead.depth && lead.floats == next.floats;
    match (other.medium, other.role) {
        _ if (own.medium, own.role) != (Medium::Prose, Role::Body) || !is_beside => None,
        (_, Role::Title) => None,
        _ if next.opens > 0 => (other.quotes >= own.quotes).then_some(Led::List),
        _ if other.quotes != own.quotes => None,
        (_, Role::Header) => Some(Led::Table),
        (Medium::Code, _) => Some(Led::Code),
        _ => None,
    }
}

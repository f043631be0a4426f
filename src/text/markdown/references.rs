//! Reference links, which can expand a small file to any size.

use pulldown_cmark::RefDefs;

use super::walker::{Walker, Whereabouts};
use crate::text::split::limits::{MAX_EXPANSION, OverLimit};

pub fn fuel_needed(text: &str, references: &RefDefs<'_>) -> usize {
    let sizes =
        references.iter().map(|(_, r)| r.dest.len() + r.title.as_deref().map_or(0, str::len));
    sizes.max().map_or(0, |size| size.saturating_mul(text.matches(']').count()))
}

impl Walker<'_, '_> {
    pub(super) fn use_reference(
        &mut self,
        label: &str,
        size: usize,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        let definition = match (references.get(label), self.origin) {
            (Some(own), origin) => Some(origin.place(own.span.clone())),
            (None, Whereabouts::Inner(_, outer, origin)) => {
                outer.get(label).map(|definition| origin.place(definition.span.clone()))
            }
            (None, Whereabouts::File { .. }) => None,
        };
        self.definitions.used.extend(definition.map(|span| span.start));
        self.definitions.expanded += size;
        self.fuel = self.fuel.saturating_sub(size);
        if self.fuel == 0 || self.definitions.expanded >= MAX_EXPANSION {
            Err(OverLimit::Expansion)
        } else {
            Ok(())
        }
    }
}

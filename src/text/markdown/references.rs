//! Limits the expansion of reference links such as `[text][label]`. Each one is replaced with the URL of
//! its definition, so a small file could otherwise grow huge.

use pulldown_cmark::RefDefs;

use super::walker::{Origin, Walker};
use crate::text::split::limits::{MAX_EXPANSION, OverLimit};

/// Each link such as `[text][label]` expands to the URL and title of its definition. Returns an upper bound
/// on the total bytes that the links in `text` expand to.
pub fn expansion_upper_bound(text: &str, references: &RefDefs<'_>) -> usize {
    let sizes =
        references.iter().map(|(_, r)| r.dest.len() + r.title.as_deref().map_or(0, str::len));
    sizes.max().map_or(0, |size| size.saturating_mul(text.matches(']').count()))
}

impl Walker<'_, '_> {
    /// Records that a link uses the definition `label`, whose URL and title take `size` bytes. Fails if the
    /// total for all such links reaches the limit.
    pub(super) fn use_reference(
        &mut self,
        label: &str,
        size: usize,
        references: &RefDefs<'_>,
    ) -> Result<(), OverLimit> {
        let definition = match (references.get(label), self.origin) {
            (Some(own), origin) => Some(origin.file_range(own.span.clone())),
            (None, Origin::Inner { references: outer, file: origin, .. }) => {
                outer.get(label).map(|definition| origin.file_range(definition.span.clone()))
            }
            (None, Origin::File { .. }) => None,
        };
        self.definitions.used.extend(definition.map(|span| span.start));
        self.definitions.expanded += size;
        self.expansion_budget = self.expansion_budget.saturating_sub(size);
        if self.expansion_budget == 0 || self.definitions.expanded >= MAX_EXPANSION {
            Err(OverLimit::Expansion)
        } else {
            Ok(())
        }
    }
}

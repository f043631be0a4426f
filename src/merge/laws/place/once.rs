//! Checks that a merge neither doubles a sentence nor loses one.

use crate::align::is_generic;
use crate::merge::cause::Cause;
use crate::merge::laws::lineage::Lineage;
use crate::merge::laws::violation::{Text, Violation};
use crate::text::{Role, Sentence};

/// Returns a violation if the merged text has both `sentence`, in upstream's wording, and the port's version of it.
pub fn doubled(
    Lineage { new, port, .. }: &Lineage<'_>,
    sentence: Sentence<'_>,
) -> Option<Violation> {
    let theirs = new.source_of(sentence).filter(|_| port.source_of(sentence).is_none())?;
    let own = port.from_old.of(new.to_old.of(theirs)?)?;
    let other = port
        .to_result
        .of(own)
        .filter(|it| port.source_of(*it).is_some() && new.source_of(*it).is_none())?;
    Some(Violation::of(Cause::NotOnce, sentence).blaming(Text::Result, [sentence, other]))
}

/// Returns a violation for each port sentence that the merge wrongly lost. There are two cases:
///
/// - The port added or edited the sentence, and the port's wording is gone.
/// - Neither side changed the sentence, but it is gone.
pub fn lost<'a>(
    Lineage { new, port, .. }: &'a Lineage<'_>,
) -> impl Iterator<Item = Violation> + 'a {
    let own =
        port.document.sentences().filter(|it| it.role() != Role::Definition && !is_generic(*it));
    own.filter_map(|own| {
        let made = port.to_result.of(own);
        let is_lost = match made {
            Some(made) => {
                // Nothing is lost if the port changed only the kind of block, say from a paragraph to a quote, and
                // upstream made the same change.
                let is_converted_alike = own.container() == made.container()
                    && port
                        .to_old
                        .of(own)
                        .is_some_and(|old| old.text() == own.text() && old.has_markup_of(own));
                !port.is_unchanged(own)
                    && !is_converted_alike
                    && port.source_of(made).is_none()
                    && new.source_of(made).is_some()
            }
            None => {
                !port.is_unchanged(own)
                    || port
                        .to_old
                        .of(own)
                        .and_then(|it| new.from_old.of(it))
                        .is_some_and(|it| new.is_unchanged(it))
            }
        };
        let at = made.map_or(own.span().start, |it| it.span().start);
        is_lost.then(|| Violation::at(Cause::NotOnce, own.text(), at).blaming(Text::Port, [own]))
    })
}

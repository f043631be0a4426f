//! Long lists, of which a browser builds only the start.

use maud::{Markup, PreEscaped, html};

use crate::model::number;

/// This many entries of a list are part of the document, and show with no script.
const IN_DOCUMENT: usize = 200;

/// A list, as the entries that are in the document and what follows the list.
///
/// A browser takes seconds to build a manual's findings, and no time to skip them. So the rest wait
/// as lines of text, from which the script shows as many as are asked for.
pub fn paged(mut entries: Vec<String>) -> (Markup, Markup) {
    let (total, rest) = (entries.len(), entries.split_off(entries.len().min(IN_DOCUMENT)));
    let after = html! {
        @if !rest.is_empty() {
            script.rest type="text/plain" { (PreEscaped(rest.join("\n"))) }
            noscript { p { "These are the first " (IN_DOCUMENT) " of " (number(total)) ". Scripts or parity.json show the rest." } }
        }
        p.more hidden { span role="status" {} " " button type="button" { "Show more" } }
    };
    (PreEscaped(entries.join("\n")), after)
}

//! Finds the links and images of a document.

use crate::text::document::Document;
use crate::text::split::html::attributes;
use crate::text::tree::record::MarkKind;
use crate::text::tree::sentence::Sentence;

/// A link, an image, or the `href`, `src` or `srcset` of a tag.
#[derive(Debug, Clone, Copy)]
pub struct Link<'a> {
    /// The URL or path that the link points to, as the sentence's text has it. In a Markdown link, percent escapes have
    /// been normalised.
    pub destination: &'a str,
    /// The sentence that contains the link.
    pub sentence: Sentence<'a>,
}

fn destination(target: &str) -> Option<&str> {
    target.strip_prefix("](")?.strip_suffix(')')?.split(' ').next()
}

impl<'a> Sentence<'a> {
    /// Iterates over the URLs and paths of the sentence's Markdown links and images, without their titles.
    pub(crate) fn addresses(self) -> impl Iterator<Item = &'a str> {
        let targets = self.marked().filter(|(kind, _)| *kind == MarkKind::Target);
        targets.filter_map(|(_, text)| destination(text))
    }
}

impl Document {
    /// Returns the document's links and images in order, including the `href`, `src` and `srcset` of HTML tags.
    pub(crate) fn links(&self) -> Vec<Link<'_>> {
        let mut links = Vec::new();
        for (kind, text, sentence) in self.marked() {
            let link = |destination| Link { destination, sentence };
            match kind {
                MarkKind::Target => links.extend(destination(text).map(link)),
                MarkKind::Tag => {
                    let sets =
                        attributes(text, &["srcset"]).filter(|set| !set.starts_with("data:"));
                    let sources = sets
                        .flat_map(|set| set.split(','))
                        .filter_map(|it| it.split_whitespace().next());
                    links.extend(attributes(text, &["href", "src"]).chain(sources).map(link));
                }
                _ => {}
            }
        }
        links
    }
}

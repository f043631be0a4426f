//! What a document points at, and what can be pointed at in it.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;

use super::document::Document;
use super::record::{MarkKind, Role};
use super::sentence::Sentence;
use super::words::{is_spaceless, joins};

/// A link, an image, or the `href` or `src` of a tag.
#[derive(Debug, Clone, Copy)]
pub struct Link<'a> {
    /// Where it points, as written.
    pub destination: &'a str,
    /// The sentence it stands in.
    pub sentence: Sentence<'a>,
}

fn destination(target: &str) -> Option<&str> {
    target.strip_prefix("](")?.strip_suffix(')')?.split(' ').next()
}

/// The values of the attributes of `tag` that have one of `names`.
fn attributes<'a>(tag: &'a str, names: [&'static str; 2]) -> impl Iterator<Item = &'a str> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#" ([a-zA-Z-]+) ?= ?(?:"([^"]*)"|'([^']*)'|([^ "'>]+))"#).expect("valid")
    });
    let found = tag.contains('=').then(|| ATTRIBUTE.captures_iter(tag)).into_iter().flatten();
    found.filter_map(move |attribute| {
        let (_, [name, value]) = attribute.extract();
        names.iter().any(|wanted| wanted.eq_ignore_ascii_case(name)).then_some(value)
    })
}

impl Document {
    /// Its links and images, in order.
    pub(crate) fn links(&self) -> Vec<Link<'_>> {
        let mut links = Vec::new();
        for (kind, text, sentence) in self.marked() {
            let link = |destination| Link { destination, sentence };
            match kind {
                MarkKind::Target => links.extend(destination(text).map(link)),
                MarkKind::Tag => links.extend(attributes(text, ["href", "src"]).map(link)),
                _ => {}
            }
        }
        links
    }

    /// The names that a `#fragment` can take: headings as GitHub spells them, `{#ids}` after
    /// headings, and the `id` or `name` of tags.
    pub(crate) fn anchors(&self) -> HashSet<String> {
        let mut anchors = HashSet::default();
        let mut seen = HashMap::<String, usize>::default();
        for lead in self.sentences().filter(|s| s.role() == Role::Heading && s.leads()) {
            let written = self.run(self.block_of(lead)).map(|s| self.rendered(s));
            let heading = written.collect::<Vec<_>>().join(" ");
            let custom = heading.strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"));
            anchors.extend(custom.map(|(_, id)| id.to_owned()));
            let slug = slug(&heading);
            let earlier = seen.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
            anchors.insert(if *earlier == 0 { slug } else { format!("{slug}-{earlier}") });
        }
        for (_, tag, _) in self.marked().filter(|(kind, ..)| *kind == MarkKind::Tag) {
            anchors.extend(attributes(tag, ["id", "name"]).map(str::to_owned));
        }
        anchors
    }

    /// A sentence without its tags and link targets.
    fn rendered(&self, sentence: Sentence<'_>) -> String {
        let hidden =
            sentence.marks().filter(|(kind, _)| matches!(kind, MarkKind::Target | MarkKind::Tag));
        let hidden: Vec<_> = hidden.map(|(_, range)| range).collect();
        if hidden.is_empty() && sentence.text().contains(is_spaceless) {
            return self.source().get(sentence.span()).unwrap_or_default().to_owned();
        }
        let starts = std::iter::once(0).chain(hidden.iter().map(|range| range.end));
        let ends = hidden.iter().map(|range| range.start).chain([sentence.text().len()]);
        starts.zip(ends).map(|(start, end)| &sentence.text()[start..end]).collect()
    }
}

fn slug(heading: &str) -> String {
    let kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_') || joins(*c);
    let letters = heading.trim().chars().filter(kept).flat_map(char::to_lowercase);
    letters.map(|c| if c == ' ' { '-' } else { c }).collect()
}

//! Computes the contents of a `section` row, which gives one reason to all findings under a heading.
//!
//! The row holds the section's name, and `text:DIGEST:MARKS` for both upstream and the port. The row applies as long as
//! the digests are unchanged. `MARKS` is a three-digit hash of each finding, called its mark. Once a digest differs,
//! the marks tell which findings have changed.

use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashMap;

use super::names::{brief, counted_name};
use super::row_digest;
use crate::audit::findings::finding::Finding;
use crate::audit::findings::position::Section;
use crate::formats::decisions::{Clause, Place};
use crate::model::Digest;
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{Document, Sentence};

/// The number of hex digits in a mark, which is the short hash that a `section` row stores for each finding. One edit
/// in 4,096 leaves the mark unchanged by chance. The section's digest still shows the edit, but if no other mark has
/// changed either, the user must review the whole section again.
const MARK_LENGTH: usize = 3;

/// The current state of one section: its findings, and the name and digests that a `section` row would store.
/// Subsections are not included.
pub struct SectionState {
    pub section: Section,
    pub name: Place,
    pub cells: [String; 2],
    /// Two lists of finding indices, each in reading order: the findings that have upstream text, and the findings that
    /// have port text.
    pub sides: [Vec<usize>; 2],
}

/// Groups `findings`, which are those of the file `port`, by section, and computes each section's name and digests.
/// Sections with no finding are left out.
pub fn all(findings: &[Finding], port: &Document) -> Vec<SectionState> {
    let mut members = BTreeMap::<_, Vec<_>>::new();
    for (nth, finding) in findings.iter().enumerate().filter(|(_, it)| it.kind.has_place()) {
        members.entry(finding.position.section).or_default().push(nth);
    }
    let texts = texts(port);
    let mut seen = HashMap::<String, u32>::default();
    let state = |(section, members): (Section, Vec<usize>)| {
        let sides = [UPSTREAM, PORT].map(|side| {
            let location =
                |nth: usize| [&findings[nth].upstream, &findings[nth].port][side].as_ref();
            let mut own =
                Vec::from_iter(members.iter().copied().filter(|&it| location(it).is_some()));
            own.sort_by_key(|&nth| location(nth).map(|it| (&it.path, it.sentences.start)));
            own
        });
        // The digest in the row's `upstream` column is a hash of the findings, not of upstream's whole text. So
        // upstream can edit the section without changing the digest, as long as the findings stay the same.
        let mut differences = String::new();
        for finding in sides.iter().flatten().map(|&nth| &findings[nth]) {
            let [upstream, port] = finding.cells();
            let setting = finding.upstream.as_ref().map_or(0, |it| it.setting);
            let _ =
                write!(differences, "{} {setting}\n{upstream}\n{port}\n", finding.kind.row_kind());
        }
        let own = texts.get(&section).map_or(&[][..], Vec::as_slice);
        let digests = [digest(differences), digest_of_port(own)];
        let cells = [UPSTREAM, PORT].map(|side| {
            let marks = sides[side].iter().map(|&nth| mark(&findings[nth], side));
            format!("{}:{}", digests[side], String::from_iter(marks))
        });
        let (clause, name) = match section {
            Section::None => (Clause::At, "the top level".to_owned()),
            Section::Port(lead) => (Clause::Under, name(port, lead as usize)),
            Section::Dropped(_) => {
                let first = sides[UPSTREAM].first();
                (Clause::Under, brief(first.map_or("", |&nth| findings[nth].texts()[UPSTREAM])))
            }
        };
        let earlier = *seen.entry(name.clone()).and_modify(|count| *count += 1).or_default();
        SectionState {
            section,
            name: Place::new(vec![(clause, counted_name(name, earlier))]),
            cells,
            sides,
        }
    };
    members.into_iter().map(state).collect()
}

/// Groups the sentences of `port` by the section that they are directly in.
pub fn texts(port: &Document) -> HashMap<Section, Vec<Sentence<'_>>> {
    let mut texts = HashMap::<_, Vec<_>>::default();
    port.sentences().for_each(|it| texts.entry(Section::of(it)).or_default().push(it));
    texts
}

/// Returns the name of the section whose heading is the sentence at index `lead`, such as `"Rules" > "Never"`. The
/// file's title is left out of the parent headings, since every section is under it.
fn name(port: &Document, lead: usize) -> String {
    let heading = port.sentence(lead);
    let title = |it: Sentence<'_>| brief(&port.joined(it.block().sentences()));
    let is_title = |it: &Sentence<'_>| it.previous().is_none_or(|it| it.heading().is_none());
    let parents = heading.ancestors().filter(|it| it.level() > 0 && !is_title(it));
    let mut titles = Vec::from_iter(std::iter::once(heading).chain(parents).map(title));
    titles.reverse();
    titles.join(" > ")
}

fn digest(text: String) -> String {
    format!("text:{:.24}", Digest::of(text).to_string())
}

/// Returns the digest, as `text:DIGEST`, that a `section` row stores for a port section with these `sentences`.
pub fn digest_of_port(sentences: &[Sentence<'_>]) -> String {
    digest(row_digest::outline(sentences.iter().copied()))
}

fn mark(finding: &Finding, side: usize) -> String {
    let setting = [&finding.upstream, &finding.port][side].as_ref().map_or(0, |it| it.setting);
    format!(
        "{:.MARK_LENGTH$}",
        Digest::of(format!("{setting} {}", finding.texts()[side])).to_string()
    )
}

/// Cuts a `section` row's `text:DIGEST:MARKS` down to `text:DIGEST`. `MARKS` is the short hashes of the findings.
pub fn without_marks(cell: &str) -> &str {
    cell.match_indices(':').nth(1).map_or(cell, |(at, _)| &cell[..at])
}

/// Returns the short hash of each finding from `cell`, which is a `section` row's `text:DIGEST:MARKS`.
pub fn marks(cell: &str) -> impl Iterator<Item = &[u8]> + Clone {
    cell.trim().split(':').nth(2).unwrap_or_default().as_bytes().chunks(MARK_LENGTH)
}

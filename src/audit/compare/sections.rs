//! The contents of a `section` row: the name of the section, and a cell each for upstream and the port.
//!
//! A cell is `text:DIGEST:MARKS`. The digest decides whether the row still holds. The marks are a three-digit hash of
//! each finding: once the digest differs, they tell which findings have changed.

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

/// The hex digits in a mark. One in 4,096 changed findings keeps its mark by chance. If no other mark differs then, the
/// whole section reopens.
const MARK_LENGTH: usize = 3;

/// The findings under one heading, less those of its subsections.
pub struct SectionState {
    pub section: Section,
    pub name: Place,
    pub cells: [String; 2],
    /// The indices of the findings that have upstream text, and of those that have port text, each in reading order.
    pub sides: [Vec<usize>; 2],
}

/// The state of each section that has a finding. `findings` are those of the file `port`.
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
        // The upstream cell hashes the differences themselves, so it changes when an edit upstream changes them.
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

/// The sentences of each section.
pub fn texts(port: &Document) -> HashMap<Section, Vec<Sentence<'_>>> {
    let mut texts = HashMap::<_, Vec<_>>::default();
    port.sentences().for_each(|it| texts.entry(Section::of(it)).or_default().push(it));
    texts
}

/// The name of a section, such as `"Rules" > "Never"`. The title of the file is left out, since every section is under
/// it.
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

/// The `text:DIGEST` part of the port's cell, for a section with these sentences.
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

/// `cell` without its marks.
pub fn without_marks(cell: &str) -> &str {
    cell.match_indices(':').nth(1).map_or(cell, |(at, _)| &cell[..at])
}

/// The marks in `cell`.
pub fn marks(cell: &str) -> impl Iterator<Item = &[u8]> + Clone {
    cell.trim().split(':').nth(2).unwrap_or_default().as_bytes().chunks(MARK_LENGTH)
}

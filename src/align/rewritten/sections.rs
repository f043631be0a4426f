//! Pairs the sections of an upstream file with those of its port file. Sections pair if their headings are paired.
//! The rest pair in order, by how similar their blocks are.

use std::ops::Range;

use super::blocks::Files;
use super::counterparts::Counterparts;
use super::in_order;
use crate::align::sequence::{between, heaviest_chain};
use crate::model::side::{PORT, UPSTREAM};
use crate::text::{Document, Sentence};

/// Added to the match score of two sections whose headings have the same level, and subtracted otherwise.
const SAME_LEVEL_BONUS: i32 = 10;

/// Subtracted from the match score of two sections unless the port is a translation, so that two sections do not pair
/// just because their headings have the same level.
const SAME_LANGUAGE_PENALTY: i32 = 30;

/// In a translation, two neighbouring upstream sections may fit one port section almost equally well.
/// Only the higher-scoring one is paired. The other is a "near miss" if its score is within this margin, since the
/// port section may really be its translation.
const NEAR_MISS_MARGIN: i32 = 2;

/// Returns the range of sentences of each section, without its subsections. Text under no heading is a section too.
fn section_ranges(document: &Document) -> Vec<Range<usize>> {
    let mut sections = Vec::<Range<usize>>::new();
    let mut last = None;
    for sentence in document.sentences() {
        let heading = Some(sentence.heading().map(Sentence::index));
        if std::mem::replace(&mut last, heading) != heading {
            sections.push(sentence.index()..sentence.index());
        }
        sections.last_mut().into_iter().for_each(|section| section.end += 1);
    }
    sections
}

/// Pairs upstream's sections with the port's, and returns the pairs in upstream's order.
/// For a translation, also returns the near misses: the unpaired upstream sections that fit a port section almost as
/// well as the neighbouring section that was paired with it.
pub fn pair(files: &Files<'_>) -> (Vec<Counterparts>, Vec<Range<usize>>) {
    let [upstream, port] = files.documents.map(section_ranges);
    let level =
        |side: usize, section: &Range<usize>| files.documents[side].sentence(section.start).level();
    let by_heading = |(i, section): (usize, &Range<usize>)| {
        let pair =
            files.anchors_in(section).first().filter(|it| it.upstream.start() == section.start)?;
        let j = port.binary_search_by_key(&pair.port.start(), |it| it.start).ok()?;
        (level(UPSTREAM, section) > 0 && level(PORT, &port[j]) > 0).then_some((i, j))
    };
    let mut paired = Vec::from_iter(upstream.iter().enumerate().filter_map(by_heading));
    let mut is_free = [vec![true; upstream.len()], vec![true; port.len()]];
    for &(i, j) in &paired {
        is_free[UPSTREAM][i] = false;
        is_free[PORT][j] = false;
    }

    let sections =
        |i: usize, j: usize| Counterparts { upstream: upstream[i].clone(), port: port[j].clone() };
    let score = |i: usize, j: usize| {
        let both = sections(i, j);
        let levels = [level(UPSTREAM, &both.upstream), level(PORT, &both.port)];
        let penalty = if files.vocabulary.is_translation || levels == [0, 0] {
            0
        } else {
            SAME_LANGUAGE_PENALTY
        };
        files.fit(&both) - penalty
            + if levels[UPSTREAM] == levels[PORT] { SAME_LEVEL_BONUS } else { -SAME_LEVEL_BONUS }
    };
    let chain = heaviest_chain(&Vec::from_iter(paired.iter().map(|&(_, j)| (j, 1))));
    let chain = Vec::from_iter(chain.into_iter().map(|nth| paired[nth]));
    let mut near_misses = Vec::new();
    for (rows, columns) in between(&chain, (upstream.len(), port.len())) {
        let rows = Vec::from_iter(rows.filter(|&i| is_free[UPSTREAM][i]));
        let columns = Vec::from_iter(columns.filter(|&j| is_free[PORT][j]));
        let (found, _) =
            in_order::best((rows.len(), columns.len()), |i, j| score(rows[i], columns[j]));
        for &(i, j) in found.iter().filter(|_| files.vocabulary.is_translation) {
            let is_unpaired = |i: &usize| {
                *i < rows.len() && found.binary_search_by_key(i, |&(row, _)| row).is_err()
            };
            let is_near = |other: &usize| {
                score(rows[*other], columns[j]) + NEAR_MISS_MARGIN >= score(rows[i], columns[j])
            };
            let rivals = [i.wrapping_sub(1), i + 1].into_iter().filter(is_unpaired).filter(is_near);
            near_misses.extend(rivals.map(|i| upstream[rows[i]].clone()));
        }
        paired.extend(found.into_iter().map(|(i, j)| (rows[i], columns[j])));
    }
    paired.sort_unstable();
    (paired.into_iter().map(|(i, j)| sections(i, j)).collect(), near_misses)
}

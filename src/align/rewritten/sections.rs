//! Pairs the sections of two files: by their headings where those are paired, and else by order and
//! by how well their blocks fit.

use std::ops::Range;

use super::blocks::Files;
use super::counterparts::Counterparts;
use super::in_order;
use crate::align::sequence::{between, heaviest_chain};
use crate::text::{Document, Sentence};

/// For two headings of one level; against two of different levels.
const SAME_LEVEL: i32 = 10;

/// In one language, it takes more than a heading of the same level to pair two sections.
const DOUBT: i32 = 30;

/// A section whose score is this near to its neighbour's may be the right one in its place.
const NEARLY: i32 = 2;

/// The sentences under each heading, without those of its subsections. Also those under none.
fn all(document: &Document) -> Vec<Range<usize>> {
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

/// Each two sections that stand for each other, in upstream's order. Then upstream's sections that
/// are left, but fit the counterpart of a neighbour nearly as well as that does.
pub fn pair(files: &Files<'_>) -> (Vec<Counterparts>, Vec<Range<usize>>) {
    let [upstream, port] = files.documents.map(all);
    let level =
        |side: usize, section: &Range<usize>| files.documents[side].sentence(section.start).level();
    let by_heading = |(i, section): (usize, &Range<usize>)| {
        let pair =
            files.anchors_in(section).first().filter(|it| it.upstream.start() == section.start)?;
        let j = port.binary_search_by_key(&pair.port.start(), |it| it.start).ok()?;
        (level(0, section) > 0 && level(1, &port[j]) > 0).then_some((i, j))
    };
    let mut paired = Vec::from_iter(upstream.iter().enumerate().filter_map(by_heading));
    let mut is_free = [vec![true; upstream.len()], vec![true; port.len()]];
    for &(i, j) in &paired {
        is_free[0][i] = false;
        is_free[1][j] = false;
    }

    let sections =
        |i: usize, j: usize| Counterparts { upstream: upstream[i].clone(), port: port[j].clone() };
    let score = |i: usize, j: usize| {
        let both = sections(i, j);
        let levels = [level(0, &both.upstream), level(1, &both.port)];
        let doubt = if files.vocabulary.is_translation || levels == [0, 0] { 0 } else { DOUBT };
        files.fit(&both) - doubt + if levels[0] == levels[1] { SAME_LEVEL } else { -SAME_LEVEL }
    };
    let chain = heaviest_chain(&Vec::from_iter(paired.iter().map(|it| (it.1, 1))));
    let chain = Vec::from_iter(chain.into_iter().map(|nth| paired[nth]));
    let mut passed_over = Vec::new();
    for (rows, columns) in between(&chain, (upstream.len(), port.len())) {
        let rows = Vec::from_iter(rows.filter(|&i| is_free[0][i]));
        let columns = Vec::from_iter(columns.filter(|&j| is_free[1][j]));
        let (found, _) =
            in_order::best((rows.len(), columns.len()), |i, j| score(rows[i], columns[j]));
        for &(i, j) in found.iter().filter(|_| files.vocabulary.is_translation) {
            let is_left =
                |i: &usize| *i < rows.len() && found.binary_search_by_key(i, |it| it.0).is_err();
            let is_near = |other: &usize| {
                score(rows[*other], columns[j]) + NEARLY >= score(rows[i], columns[j])
            };
            let rivals = [i.wrapping_sub(1), i + 1].into_iter().filter(is_left).filter(is_near);
            passed_over.extend(rivals.map(|i| upstream[rows[i]].clone()));
        }
        paired.extend(found.into_iter().map(|(i, j)| (rows[i], columns[j])));
    }
    paired.sort_unstable();
    (paired.into_iter().map(|(i, j)| sections(i, j)).collect(), passed_over)
}

//! Whether a patched text holds exactly the intended sentences, each in its intended place.

use super::hunk::{Hunk, order};
use super::layout::{Layout, Layouts};
use crate::merge::versions::Merge;
use crate::text::{Document, Role, Sentence};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rigour {
    /// Paragraphs and items break where upstream breaks them.
    Exact,
    /// They may break elsewhere, which is formatting.
    BreaksAside,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Shape {
    role: Role,
    level: u8,
    depth: u8,
    /// Whether it starts an item, a heading or a field, and whether it starts a block.
    breaks: (bool, bool),
}

fn shape(sentence: Sentence<'_>) -> Shape {
    Shape {
        role: sentence.role(),
        level: sentence.level(),
        depth: sentence.depth(),
        breaks: (sentence.leads(), sentence.starts_block()),
    }
}

pub fn is_intended(
    result: &Document,
    mut hunks: Vec<(&Hunk, Rigour)>,
    merge: &Merge<'_>,
    layouts: &Layouts<'_>,
) -> bool {
    hunks.sort_by_key(|(hunk, _)| order(hunk));
    let layout = Layout::new(result);
    let mut checker =
        Checker { found: layout.sentences.iter(), merge, layouts, done: 0, seam: None };
    hunks
        .into_iter()
        .all(|(hunk, rigour)| checker.kept_until(hunk.port.start) && checker.written(hunk, rigour))
        && checker.kept_until(layouts.port.sentences.len())
        && checker.found.next().is_none()
}

struct Checker<'a> {
    found: std::slice::Iter<'a, Sentence<'a>>,
    merge: &'a Merge<'a>,
    layouts: &'a Layouts<'a>,
    /// How many of the port's sentences are accounted for.
    done: usize,
    /// After a hunk: its rigour, and the breaks of the first sentence that it removed outright.
    seam: Option<(Rigour, (bool, bool))>,
}

impl Checker<'_> {
    /// The port's sentences up to `end` are as they were.
    fn kept_until(&mut self, end: usize) -> bool {
        let Some(kept) = self.layouts.port.sentences.get(self.done..end) else { return false };
        kept.iter().all(|&own| {
            let Some(&found) = self.found.next() else { return false };
            let mut intended = shape(own);
            match self.seam.take() {
                Some((Rigour::Exact, removed)) => {
                    intended.breaks = self.breaks_after_seam(own, removed);
                }
                Some((Rigour::BreaksAside, removed)) => {
                    let leads = [own.leads(), self.breaks_after_seam(own, removed).0];
                    intended.breaks = (
                        if leads.contains(&found.leads()) { found.leads() } else { own.leads() },
                        found.starts_block(),
                    );
                }
                None => {}
            }
            found.is_same(own) && shape(found) == intended
        })
    }

    /// It follows upstream where it did so before; else it inherits the start of its block.
    fn breaks_after_seam(&self, own: Sentence<'_>, removed: (bool, bool)) -> (bool, bool) {
        let Merge { old, new, origins, .. } = self.merge;
        match origins[own.index()] {
            Some((was, is)) if shape(old.document().sentence(was)).breaks == shape(own).breaks => {
                shape(new.document().sentence(is)).breaks
            }
            _ if own.starts_block() => shape(own).breaks,
            _ => removed,
        }
    }

    /// The new sentences of `hunk` are there, renamed or not, shaped as the port would have them.
    fn written(&mut self, hunk: &Hunk, rigour: Rigour) -> bool {
        let Layouts { old, new, port } = self.layouts;
        let replaced = port.sentences.get(hunk.port.start).filter(|_| !hunk.port.is_empty());
        let shift = self.layouts.heading_shift(hunk.port.start, self.merge);
        let removed = replaced
            .filter(|_| hunk.new.is_empty())
            .map_or((false, false), |&first| shape(first).breaks);
        (self.done, self.seam) = (hunk.port.end, Some((rigour, removed)));
        new.sentences[hunk.new.clone()].iter().enumerate().all(|(nth, &sentence)| {
            let Some(&found) = self.found.next() else { return false };
            let mut intended = shape(sentence);
            if intended.role == Role::Heading {
                intended.level = intended.level.saturating_add_signed(shift);
            }
            // Where upstream changed only words, the port's own form of the block stands.
            if let Some((was, &own)) = hunk.old.as_ref().zip(replaced)
                && shape(old.sentences[was.start]) == shape(new.sentences[hunk.new.start])
            {
                let breaks = if nth == 0 { shape(own).breaks } else { intended.breaks };
                intended = if nth == 0 || !sentence.starts_block() {
                    Shape { breaks, ..shape(own) }
                } else {
                    intended
                };
            }
            if rigour == Rigour::BreaksAside {
                intended.breaks.1 = found.starts_block();
            }
            let is_renamed = || self.merge.renames.explain(sentence.text(), found.text()).is_some();
            found.container() == sentence.container()
                && (found.text() == sentence.text() || is_renamed())
                && shape(found) == intended
        })
    }
}

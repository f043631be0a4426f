//! The last check of a merged text: split again, it must read as each of its parts was meant to.

use std::ops::Range;

use super::draft::Part;
use super::pieces::Pieces;
use super::region::Region;
use super::versions::Versions;
use crate::text::{Medium, Role, Sentence};

pub struct Guard<'a> {
    pub versions: &'a Versions<'a>,
    pub regions: &'a [Region],
    pub parts: &'a [Part<'a>],
    pub merged: &'a Pieces<'a>,
}

impl Guard<'_> {
    /// The pieces of the merged text for each part, whose bytes are `spans`; or else the first
    /// part that came out wrong.
    pub fn check(&self, spans: &[Range<usize>]) -> Result<Vec<Range<usize>>, usize> {
        let (Versions { new, port, .. }, found) = (self.versions, self.found(spans));
        if self.merged.source == new.source {
            return Ok(found);
        }
        let mut from_port = vec![None; port.len()];
        for (nth, part) in self.parts.iter().enumerate() {
            from_port[part.port.clone()].fill(Some(found[nth].clone()));
            if !(self.reads_as_meant(part, found[nth].clone())
                && self.keeps_its_parent(nth, &found, &from_port))
            {
                return Err(nth);
            }
        }
        let is_valid = |all: &Pieces<'_>| {
            let keys = all.document.fields().map(|field| field.key);
            all.document.has_valid_front_matter() && keys.is_sorted_by(|a, b| a != b)
        };
        if !is_valid(self.merged) && is_valid(new) && is_valid(port) { Err(0) } else { Ok(found) }
    }

    fn found(&self, spans: &[Range<usize>]) -> Vec<Range<usize>> {
        let mut end = 0;
        let found = spans.iter().enumerate().map(|(nth, span)| {
            let next = spans.get(nth + 1).map_or(usize::MAX, |next| next.start);
            let is_inside =
                |own: &Range<usize>| own.end <= span.end || own.start < next && own.end <= next;
            let start = end;
            end += (start..self.merged.len())
                .map(|at| self.merged.span(at..at + 1))
                .take_while(is_inside)
                .count();
            start..end
        });
        found.collect()
    }

    fn reads_as_meant(&self, part: &Part<'_>, found: Range<usize>) -> bool {
        let Versions { old, new, port, renamer, .. } = self.versions;
        // A definition is a sentence only while no link uses it.
        let said = |all: &Pieces<'_>, run: &Range<usize>| {
            let sentences = Vec::from_iter(
                all.sentences(run.clone()).filter(|it| it.role() != Role::Definition),
            );
            let setting = sentences.first().map(|it| (it.container(), it.depth()));
            let between =
                if setting.is_some_and(|it| it.0.medium == Medium::Code) { "\n" } else { " " };
            (setting, Vec::from_iter(sentences.into_iter().map(Sentence::text)).join(between))
        };
        let (setting, text) = said(self.merged, &found);
        let [old, new, port] = [(old, &part.old), (new, &part.new), (port, &part.port)]
            .map(|(all, run)| said(all, run));
        let region = part.region.map(|nth| &self.regions[nth]);
        // Where two sentences are one now, only spaces differ. In code, those count.
        let is_code = setting.is_some_and(|it| it.0.medium == Medium::Code);
        let is_alike =
            |a: &str, b: &str| a == b || !is_code && a.replace(' ', "") == b.replace(' ', "");
        let is_new = || is_alike(&text, &new.1) || renamer.renames.explain(&new.1, &text).is_some();
        let markup = |text: &str| text.matches(['*', '`', '[', ']', '"']).count();
        let has_text = match region {
            Some(region) if region.is_blended => {
                markup(&text)
                    <= markup(&new.1).max(markup(&port.1))
                        + markup(&new.1).saturating_sub(markup(&old.1))
            }
            Some(region) if region.twin.is_some() && region.is_ready() => {
                is_new()
                    || region.twin.is_some_and(|it| {
                        is_alike(&text, &said(&self.versions.port, &self.regions[it].port).1)
                    })
            }
            _ if part.new.is_empty() || old.1 == new.1 && !part.port.is_empty() => {
                is_alike(&text, &port.1) || !part.new.is_empty() && is_new()
            }
            _ => {
                is_new()
                    || part.text == self.versions.port.typed(part.port.clone())
                        && is_alike(&text, &port.1)
            }
        };
        let has_setting = match (part.new.is_empty(), part.port.is_empty()) {
            (true, _) => setting == port.0,
            (_, true) => setting == new.0,
            _ => setting == if old.0 == new.0 { port.0 } else { new.0 },
        };
        has_text && has_setting
    }

    /// The port's own text keeps its parent, or goes along with the text before it.
    fn keeps_its_parent(
        &self,
        nth: usize,
        found: &[Range<usize>],
        from_port: &[Option<Range<usize>>],
    ) -> bool {
        let (part, port) = (&self.parts[nth], &self.versions.port);
        if !part.new.is_empty() || found[nth].is_empty() || port.sentence(part.port.start).is_none()
        {
            return true;
        }
        let (was, is) = (port.parent(part.port.start), self.merged.parent(found[nth].start));
        let is_same = match (was, is) {
            (Some(was), Some(is)) => from_port[was].as_ref().is_some_and(|it| it.contains(&is)),
            (was, is) => was.is_none() && is.is_none(),
        };
        let earlier =
            (0..nth).rev().filter(|&it| !self.parts[it].port.is_empty() && !found[it].is_empty());
        let mut siblings = earlier
            .take_while(|&it| Some(self.parts[it].port.start) != was)
            .filter(|&it| port.parent(self.parts[it].port.start) == was);
        is_same || siblings.next().is_some_and(|it| self.merged.parent(found[it].start) == is)
    }
}

//! What upstream did inside one file that the port has too.

use super::context::{Context, Sides};
use crate::align::{Alignment, FilePair};
use crate::audit::Location;
use crate::formats::conflicts::Conflict;
use crate::merge::cause::Cause;
use crate::merge::change::{Change, ChangeKind, Standing};
use crate::merge::conflicts::splice::Noter;
use crate::merge::lines;
use crate::merge::markdown::merge::Merge;
use crate::merge::markdown::summary;
use crate::merge::markdown::versions::Versions;
use crate::merge::renames::renamer::Renamer;
use crate::model::{
    Blob, Error, File, Result, decode, encoded_like, lfs, with_line_ends_of, with_line_feeds,
};
use crate::text::LoadedFile;

/// What the port's file is to hold.
pub enum Content {
    Unchanged,
    Text(String),
    Bytes(Blob),
}

impl Context<'_> {
    /// Appends the changes from `old` to `new` inside the port's file.
    pub fn content(
        &self,
        sides: &Sides<'_>,
        files: [&LoadedFile; 3],
        changes: &mut Vec<Change>,
    ) -> Result<Content> {
        let [old, new, port] = files;
        let is_same =
            |a: &LoadedFile, b: &LoadedFile| a.fingerprint().has_content_of(b.fingerprint());
        if is_same(old, new) {
            return Ok(Content::Unchanged);
        }
        let texts = [old.text()?, new.text()?, port.text()?];
        let text = match &texts {
            [Some(_), Some(_), Some(own)] if files.iter().all(|file| file.is_markdown()) => {
                self.by_sentence(sides, files, &with_line_feeds(own), changes)?
            }
            _ if is_same(port, new) => {
                self.record(sides.change(ChangeKind::FileChanged, Standing::Taken), sides, changes);
                return Ok(Content::Unchanged);
            }
            _ if new.fingerprint().lfs_target.is_some() => {
                self.record(
                    sides.change(ChangeKind::FileChanged, Standing::conflict(Cause::Lfs, None)),
                    sides,
                    changes,
                );
                return Ok(Content::Unchanged);
            }
            [Some(old), Some(new), Some(own)] if !port.is_markdown() => {
                let texts = [old, new, own].map(|text| text.replace("\r\n", "\n"));
                self.by_line(sides, texts.each_ref().map(String::as_str), changes)
            }
            _ => {
                let own = Standing::conflict(Cause::BothChanged, self.given.get(&old.path, None));
                let standing = if is_same(port, old) { Standing::Ready } else { own };
                let is_ready =
                    self.record(sides.change(ChangeKind::FileChanged, standing), sides, changes);
                return Ok(if is_ready { Content::Bytes(new.blob()?) } else { Content::Unchanged });
            }
        };
        let [old_text, new_text, own] = texts.map(Option::unwrap_or_default);
        let ends = |text: &str| text.find(['\r', '\n']).map(|at| text[at..].starts_with('\r'));
        let model =
            if ends(&own) == ends(&old_text) || ends(&own).is_none() { &new_text } else { &own };
        Ok(if text == with_line_feeds(&own) || text == own.replace("\r\n", "\n") {
            Content::Unchanged
        } else if is_same(port, old)
            && with_line_feeds(&text) == with_line_feeds(&new_text)
            && port.blob()?.bytes == old.blob()?.bytes
        {
            Content::Bytes(new.blob()?)
        } else {
            Content::Text(with_line_ends_of(model, &text))
        })
    }

    fn by_line(&self, sides: &Sides<'_>, texts: [&str; 3], changes: &mut Vec<Change>) -> String {
        let mut hunks = lines::hunks(texts);
        if hunks.is_empty() {
            self.record(sides.change(ChangeKind::FileChanged, Standing::Taken), sides, changes);
        }
        let (first, own) = (changes.len(), Noter::new(texts[2]));
        changes.extend(hunks.iter().map(|hunk| {
            let mut change = sides.change(ChangeKind::FileChanged, hunk.standing.clone());
            for (place, text) in
                [&mut change.old, &mut change.new, &mut change.port].into_iter().zip(hunk.texts)
            {
                *place = place
                    .take()
                    .map(|it| Location::new(&it.path, own.line(&hunk.port), text.trim()));
            }
            Change { typed: [0, 1].map(|side| hunk.texts[side].to_owned()), ..change }
        }));
        for (hunk, is_named) in hunks.iter_mut().zip(&self.stamp(changes, sides)[first..]) {
            if let (Some(skip), true) = (&self.skip, is_named) {
                hunk.standing = Standing::Skipped(skip.reason.clone());
            }
        }
        lines::hold_unlawful(&mut hunks, sides.path, texts);

        let ((text, spans), changes) = (lines::written(texts[2], &hunks), &mut changes[first..]);
        let (noter, reason) =
            (Noter::new(&text), sides.old.and_then(|old| self.given.get(&old.path, None)));
        let mut tied =
            Vec::from_iter(changes.iter().zip(&hunks).filter(|it| it.1.is_tied).map(|it| it.0.id));
        for ((change, hunk), bytes) in changes.iter_mut().zip(hunks).zip(spans) {
            let Standing::Conflict { cause, subject, .. } = hunk.standing else {
                change.set(hunk.standing);
                continue;
            };
            change.set(Standing::Conflict { cause, subject, reason: reason.clone() });
            // The first names all the others, and each of those names the first.
            let twins = if hunk.is_tied {
                let first = vec![tied[0]];
                std::mem::replace(&mut tied, first)
            } else {
                Vec::new()
            };
            let [old, new, _] = hunk.texts;
            change.conflict = Some(Conflict { twins, ..noter.conflict(bytes, [old, new], new) });
        }
        text
    }

    fn by_sentence(
        &self,
        sides: &Sides<'_>,
        files: [&LoadedFile; 3],
        own: &str,
        changes: &mut Vec<Change>,
    ) -> Result<String> {
        let ([old, new, port], rules) = (files, &self.snapshot.config.rename);
        let pair = self.ported[&*old.path];
        let pairs = [FilePair::of(old, new), FilePair::of(new, port)];
        let released = Alignment::of(&pairs[0], [old, new], &[]);
        let ported = self.snapshot.aligner().align_held(
            pair,
            &self.audit.pairs,
            &[old.clone(), port.clone()],
        )?;
        let taken = Alignment::of(&pairs[1], [new, port], rules);
        let renamer = Renamer { renames: pair.renames(rules), habits: self.habits };
        let versions = Versions::new([&released, &ported, &taken], own, renamer);
        let reasons = self.given.in_file(&old.path, &port.path);
        let mut merge = Merge::new(&versions, &reasons, &port.path, &self.snapshot.loader);

        let (known, paths) = (changes.len(), files.map(|file| &file.path));
        let mut merged = merge.finish();
        let mut found = summary::changes(&merge, &merged, paths);
        let named = self.stamp(&mut found, sides).into_iter().zip(&found).filter(|it| it.0);
        let declined = Vec::from_iter(named.flat_map(|(_, change)| change.regions.iter().copied()));
        if let Some(skip) = &self.skip
            && !declined.is_empty()
        {
            merge.hold_each(vec![(declined, Standing::Skipped(skip.reason.clone()))]);
            merged = merge.finish();
            found = summary::changes(&merge, &merged, paths);
            self.stamp(&mut found, sides);
        }
        summary::link_twins(&mut found, &merge.regions);
        changes.extend(found);
        let is_untold = merged.text != own && !changes[known..].iter().any(Change::is_ready);
        if is_untold
            && !self.record(sides.change(ChangeKind::Reformatted, Standing::Ready), sides, changes)
        {
            return Ok(own.to_owned());
        }
        Ok(merged.text)
    }

    /// A file of upstream as it enters the port at `path`: with the renames made, and without the
    /// texts that are waived as dropped.
    pub fn adopted(&self, new: &File, path: &str) -> Result<Blob> {
        let (loader, blob) = (&self.snapshot.loader, new.blob()?);
        if lfs::target(&blob.bytes).is_some() {
            return Err(Error::in_file(&new.path, Cause::Lfs.note_on(None).unwrap_or_default()));
        }
        let (new, nothing) = (loader.load(new)?, loader.load(&File::new(path, "")?)?);
        let pairs = [
            FilePair::of(&nothing, &new),
            FilePair::of(&nothing, &nothing),
            FilePair::of(&new, &nothing),
        ];
        let renames = pairs[2].renames(&self.snapshot.config.rename);
        let reasons = self.given.in_file(&new.path, path);
        if !new.is_markdown() || renames.is_empty() && !reasons.waives_any() {
            return Ok(blob);
        }
        let files = [[&nothing, &new], [&nothing, &nothing], [&new, &nothing]];
        let alignments = [0, 1, 2].map(|nth| Alignment::of(&pairs[nth], files[nth], &[]));
        let versions =
            Versions::new(alignments.each_ref(), "", Renamer { renames, habits: self.habits });
        let mut merge = Merge::new(&versions, &reasons, path, loader);
        merge.spread_from(|region| !region.is_ready());
        let text = merge.finish().text;
        // Should a rename break the file, it comes as it is, and the lints can say what is left.
        if text == new.document().source()
            || merge.regions.iter().any(|it| it.standing.is_conflict())
        {
            return Ok(blob);
        }
        let text = with_line_ends_of(&decode(&blob.bytes, &new.path)?, &text);
        Ok(Blob { bytes: encoded_like(&blob.bytes, &text), ..blob })
    }
}

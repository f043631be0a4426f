//! Merges upstream's changes to the content of one file that the port has too.

use super::context::{Context, Sides};
use crate::align::{Alignment, FilePair, Renames};
use crate::audit::Location;
use crate::formats::conflicts::{Base, Hunk};
use crate::merge::cause::Cause;
use crate::merge::change::{Change, ChangeKind, MergeDecision};
use crate::merge::lines;
use crate::merge::markdown::merge::Merge;
use crate::merge::markdown::rewritten::Rewrites;
use crate::merge::markdown::shares::{self, Share};
use crate::merge::markdown::summary;
use crate::merge::markdown::versions::Versions;
use crate::merge::renames::fix;
use crate::merge::renames::renamer::Renamer;
use crate::model::{
    Blob, Error, File, LineNumbers, Result, decode, encoded_like, lfs, with_line_ends_of,
    with_line_feeds,
};
use crate::text::LoadedFile;

/// The changes found in one upstream file.
#[derive(Default)]
pub struct Found {
    pub changes: Vec<Change>,
    /// The changed parts of the upstream file that the port keeps in other files. Each part is merged separately.
    pub shares: Vec<Share>,
    /// Whether upstream's file has a new path and title, and its move is a conflict. The file may be a different page,
    /// so none of its text is merged until the user answers.
    pub may_be_other_page: bool,
}

/// The content of the port's file after the merge.
pub enum Content {
    Unchanged,
    Text(String),
    Bytes(Blob),
}

impl Context<'_> {
    /// Merges the content of one file, by sentence, by line or as a whole. Appends its changes to `found`.
    pub fn content(
        &self,
        sides: &Sides<'_>,
        files: [&LoadedFile; 3],
        found: &mut Found,
    ) -> Result<Content> {
        let [old, new, port] = files;
        let is_same =
            |a: &LoadedFile, b: &LoadedFile| a.fingerprint().has_content_of(b.fingerprint());
        if is_same(old, new) {
            return Ok(Content::Unchanged);
        }
        let texts = [old.text()?, new.text()?, port.text()?];
        let changes = &mut found.changes;
        let text = match &texts {
            [Some(_), Some(_), Some(own)] if files.iter().all(|file| file.is_markdown()) => {
                self.by_sentence(sides, files, &with_line_feeds(own), None, found)?
            }
            _ if is_same(port, new) => {
                self.record(
                    sides.change(ChangeKind::FileChanged, MergeDecision::Taken),
                    sides,
                    changes,
                );
                return Ok(Content::Unchanged);
            }
            _ if new.fingerprint().lfs_target.is_some() => {
                self.record(
                    sides
                        .change(ChangeKind::FileChanged, MergeDecision::conflict(Cause::Lfs, None)),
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
                let own =
                    MergeDecision::conflict(Cause::BothChanged, self.given.get(&old.path, None));
                let decision = if is_same(port, old) { MergeDecision::Ready } else { own };
                let is_ready =
                    self.record(sides.change(ChangeKind::FileChanged, decision), sides, changes);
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
        let paths = [sides.path, sides.new.map_or(sides.path, |it| &it.path)];
        let mut hunks =
            lines::hunks(texts, Renames::for_paths(&self.snapshot.config.rename, &paths));
        if hunks.is_empty() {
            self.record(
                sides.change(ChangeKind::FileChanged, MergeDecision::Taken),
                sides,
                changes,
            );
        }
        let first = changes.len();
        let [_, _, port_text] = texts;
        let lines = LineNumbers::new(port_text);
        changes.extend(hunks.iter().map(|hunk| {
            let mut change = sides.change(ChangeKind::FileChanged, hunk.decision.clone());
            for (place, text) in
                [&mut change.old, &mut change.new, &mut change.port].into_iter().zip(hunk.texts())
            {
                *place = place
                    .take()
                    .map(|it| Location::new(&it.path, lines.of(&hunk.port), text.trim()));
            }
            Change { typed: [hunk.old_text, hunk.new_text].map(str::to_owned), ..change }
        }));
        for (hunk, decision) in hunks.iter_mut().zip(self.identify(changes, sides).drain(first..)) {
            hunk.decision = decision.unwrap_or(hunk.decision.clone());
        }
        lines::hold_failing_hunks(&mut hunks, sides.path, texts);

        let reason = sides.old.and_then(|old| self.given.get(&old.path, None));
        // Hunks that depend on each other (`is_grouped`) form one conflict. `tied` is the index of that conflict in
        // `changes`, once the first such hunk is seen.
        let mut tied = None;
        for (mut change, hunk) in changes.split_off(first).into_iter().zip(&hunks) {
            let MergeDecision::Conflict { cause, subject, .. } = hunk.decision.clone() else {
                change.set(hunk.decision.clone());
                changes.push(change);
                continue;
            };
            let stored = Hunk {
                at: hunk.new.start,
                new: hunk.new_text.to_owned(),
                old: hunk.old_text.to_owned(),
            };
            let nth =
                if hunk.is_grouped { *tied.get_or_insert(changes.len()) } else { changes.len() };
            if let Some(Change { base: Some(Base::Text(all)), .. }) = changes.get_mut(nth) {
                all.push(stored);
            } else {
                change.set(MergeDecision::Conflict { cause, subject, reason: reason.clone() });
                changes.push(Change { base: Some(Base::Text(vec![stored])), ..change });
            }
        }
        lines::written(port_text, &hunks).0
    }

    /// Merges upstream's changes into the text of the port's Markdown file (`own`), and returns the result.
    ///
    /// The port may have moved a part of upstream's file into another file. To merge only that part, pass it as
    /// `share`, and pass the other file as `port`.
    pub fn by_sentence(
        &self,
        sides: &Sides<'_>,
        [old, new, port]: [&LoadedFile; 3],
        own: &str,
        share: Option<&Share>,
        found: &mut Found,
    ) -> Result<String> {
        let rules = &self.snapshot.config.rename;
        let upstream_pair = FilePair::of(old, new);
        let port_pair = FilePair::of(old, port);
        let old_to_new = Alignment::of(&upstream_pair, [old, new], &[]);
        let renamer = Renamer::new(&port_pair, rules, self.usage);
        let renames = &renamer.renames;
        let old_to_port = match share {
            Some(_) => Alignment::with_renames(&port_pair, [old, port], renames),
            None => {
                let held = [old.clone(), port.clone()];
                let mut ported = self.snapshot.aligner().align_with_loaded(
                    self.ported[&*old.path],
                    &self.audit.pairs,
                    &held,
                )?;
                ported.port.get_or_insert_with(|| port.clone());
                ported
            }
        };
        // Align the new upstream with the port, to find the changes that the port already has. Skip this if the port is
        // identical to the old upstream.
        let is_copy = std::ptr::eq(old.document(), port.document());
        let taken = (!is_copy).then(|| Alignment::with_renames(&port_pair, [new, port], renames));
        let mut versions = Versions::new([&old_to_new, &old_to_port], taken.as_ref(), own, renamer);
        if share.is_some() {
            // This port file only received some text moved from upstream's file. The rest of it is unrelated, and must
            // not be treated as a rewrite of upstream's text.
            versions.rewrites = Rewrites::default();
        }
        let reasons = self.given.in_file(&old.path, &port.path);
        let mut merge = Merge::new(&versions, &reasons, &port.path, &self.snapshot.loader);
        match share {
            Some(share) => share.restrict(&mut merge.regions),
            None => found.shares = shares::hand_over(&mut merge.regions, &versions),
        }

        if found.may_be_other_page {
            merge.hold_all(&MergeDecision::conflict(Cause::OwnFile, None));
        }

        let paths = [old, new, port].map(|file| &file.path);
        let mut merged = merge.finish();
        let mut changes = summary::changes(&merge, paths);
        let decisions = self.identify(&mut changes, sides).into_iter().zip(&changes);
        let held = Vec::from_iter(
            decisions.filter_map(|(decision, it)| Some((it.regions.clone(), decision?))),
        );
        if !held.is_empty() {
            merge.hold_each(held);
            merged = merge.finish();
            changes = summary::changes(&merge, paths);
            self.identify(&mut changes, sides);
        }
        let is_unreported = merged.text != own && !changes.iter().any(Change::is_ready);
        found.changes.extend(changes);
        let reformatted = sides.change(ChangeKind::Reformatted, MergeDecision::Ready);
        if is_unreported && !self.record(reformatted, sides, &mut found.changes) {
            // Upstream changed only formatting, and that change was skipped or became a conflict. Keep the port's text.
            // If the change became a conflict, remove it from the list: formatting is not worth asking the user about.
            found.changes.pop_if(|it| it.is_pending());
            return Ok(own.to_owned());
        }
        Ok(merged.text)
    }

    /// Returns the content to write at `path` for upstream's `new` file. In Markdown, the port's renames are applied,
    /// and the sentences that a waiver drops are left out.
    pub fn content_for_new_file(&self, new: &File, path: &str) -> Result<Blob> {
        let loader = &self.snapshot.loader;
        let blob = new.blob()?;
        if lfs::target(&blob.bytes).is_some() {
            return Err(Error::in_file(&new.path, Cause::Lfs.note_on(None).unwrap_or_default()));
        }
        let new = loader.load(new)?;
        let nothing = loader.load(&File::new(path, "")?)?;
        let pair = FilePair::of(&new, &nothing);
        let renamer = Renamer::new(&pair, &self.snapshot.config.rename, self.usage);
        let reasons = self.given.in_new_file(path);
        let is_untouched = renamer.renames.clone().found_in(new.document()).is_none();
        if !new.is_markdown() || is_untouched && !reasons.waives_any() {
            return Ok(blob);
        }
        let [old_to_new, old_to_port] =
            [&new, &nothing].map(|it| Alignment::of(&pair, [&nothing, it], &[]));
        let versions = Versions::new([&old_to_new, &old_to_port], None, "", renamer);
        let mut merge = Merge::new(&versions, &reasons, path, loader);
        merge.hold_dependents_of(|region| !region.is_ready());
        let mut text = merge.finish().text;
        // If a rename would break the file, apply only the safe ones. `fix` reports the rest later.
        if merge.regions.iter().any(|it| it.decision.is_conflict()) {
            text = fix::renamed(&new, &versions.renamer, loader);
        }
        if text == new.document().source() {
            return Ok(blob);
        }
        let text = with_line_ends_of(&decode(&blob.bytes, &new.path)?, &text);
        Ok(Blob { bytes: encoded_like(&blob.bytes, &text), ..blob })
    }
}

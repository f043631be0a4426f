//! Handles text that has moved between files. If the port moved text to another file, upstream's edits to the text are
//! applied in that other file. If upstream moved text that the port left out on purpose, the text is recognized in its
//! new file, so that a sync does not bring it back unasked.

use foldhash::HashSet;

use super::content::Found;
use super::context::{Context, Sides};
use crate::align::FilePair;
use crate::audit::Snapshot;
use crate::merge::change::Change;
use crate::merge::declined::Declined;
use crate::merge::markdown::shares::Share;
use crate::merge::writes::Write;
use crate::model::{File, Result, path, with_line_ends_of, with_line_feeds};
use crate::text::{LoadedFile, Sentence, words};

/// A sentence needs this many words to be recognized after upstream moves it to another file. A shorter sentence could
/// occur in both files by chance.
const MIN_DISTINCTIVE_WORDS: usize = 5;

impl Context<'_> {
    /// Returns an empty file at `path`. It stands in for a version of a file that is missing from a merge.
    fn nothing_at(&self, path: &str) -> Result<LoadedFile> {
        self.snapshot.loader.load(&File::new(path, "")?)
    }

    /// Finds the changed parts of an upstream file that the port keeps in other files.
    ///
    /// Use this when the file itself is not merged, for example because upstream removed it or the port lacks it.
    pub fn shares_of_whole(&self, sides: &Sides<'_>, pair: &FilePair) -> Result<Vec<Share>> {
        let Some(old) = sides.old.filter(|it| it.is_markdown() && pair.has_departures()) else {
            return Ok(Vec::new());
        };
        let nothing = self.nothing_at(&old.path)?;
        let [new, port] = [sides.new, sides.port]
            .map(|file| file.filter(|it| it.is_markdown()).unwrap_or(&nothing));
        let mut found = Found::default();
        self.by_sentence(sides, [old, new, port], port.document().source(), None, &mut found)?;
        Ok(found.shares)
    }

    /// `share` is a part of an upstream file that the port has moved to another file. This merges upstream's changes to
    /// the part into that other file. `old_to_new` is the upstream file that the part came from.
    ///
    /// An earlier write in `writes` may have edited the same port file. The merge then builds on that write and
    /// replaces it.
    pub fn in_host(
        &self,
        old_to_new: &FilePair,
        share: &Share,
        writes: &mut Vec<Write>,
    ) -> Result<Vec<Change>> {
        let loader = &self.snapshot.loader;
        let earlier =
            writes.iter().position(|it| it.before.as_ref().is_some_and(|it| it.path == share.host));
        let original = self.snapshot.port.get(&share.host);
        let current = earlier.map_or(original, |nth| writes[nth].after.as_ref());
        let (Some(old), Some(original), Some(current)) = (&old_to_new.upstream, original, current)
        else {
            return Ok(Vec::new());
        };
        if self.given.of_waived_file(&share.host).is_some() {
            return Ok(Vec::new());
        }
        let [old, host] = [loader.load(old)?, loader.load(current)?];
        let new = old_to_new
            .port
            .as_ref()
            .map_or_else(|| self.nothing_at(&old.path), |it| loader.load(it))?;
        let sides = Sides { old: Some(&old), new: Some(&new), port: Some(&host), path: &host.path };
        let own = host.text()?.unwrap_or_default();
        let mut found = Found::default();
        let text = self.by_sentence(
            &sides,
            [&old, &new, &host],
            &with_line_feeds(&own),
            Some(share),
            &mut found,
        )?;
        if text != with_line_feeds(&own) {
            let executable = host.executable().filter(|_| host.mode() != original.mode());
            let write = if text.trim().is_empty() && self.audit.upstream_of(&host.path).is_none() {
                Write::removal(original)
            } else {
                Write::text(original, &host.path, with_line_ends_of(&own, &text), executable)?
            };
            match earlier {
                Some(nth) => writes[nth] = write,
                None => writes.push(write),
            }
        }
        Ok(found.changes)
    }

    /// Collects the sentences that the port left out on purpose, and that upstream has since removed from their files.
    /// "On purpose" means dropped with a reason, or excluded.
    ///
    /// Upstream may have moved these sentences elsewhere, and a sync must not bring them back unasked.
    pub fn declined_and_gone(&self, old_to_new: &[FilePair], next: &Snapshot) -> Result<Declined> {
        let loader = &self.snapshot.loader;
        let dropping = old_to_new.iter().filter_map(|pair| {
            let old = pair.upstream.as_ref().filter(|it| self.given.has_declined_in(&it.path))?;
            Some((old, pair.port.as_ref(), false))
        });
        let excluded = self.snapshot.excluded.iter().filter(|it| path::is_markdown(&it.path));
        let excluded = excluded.filter(|it| next.excluded.get(&it.path).is_none());
        let files = Vec::from_iter(dropping.chain(excluded.map(|old| (old, None, true))));
        let of_files = loader.pass(&files, |_, &(old, new, is_excluded)| {
            if new.as_ref().is_some_and(|new| new.fingerprint().ok() == old.fingerprint().ok()) {
                return Ok(Vec::new());
            }
            // Ignore a parse error, which may be the very reason that the file is excluded.
            let Ok(old) = loader.load(old) else { return Ok(Vec::new()) };
            let new = new.as_ref().map(|it| loader.load_reusing(it, Some(&old))).transpose()?;
            let kept = HashSet::from_iter(
                new.iter().flat_map(|it| it.document().sentences()).map(Sentence::text),
            );
            let gone =
                old.document().sentences().filter(|it| it.is_prose() && !kept.contains(it.text()));
            let declined =
                gone.filter(|it| is_excluded || self.given.has_declined(&old.path, it.index()));
            let distinctive =
                declined.filter(|it| words::ranges(it.text()).count() >= MIN_DISTINCTIVE_WORDS);
            Ok(distinctive.map(|it| it.text().to_owned()).collect())
        })?;
        Ok(of_files.into_iter().flatten().collect())
    }
}

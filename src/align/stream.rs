//! Aligns two trees a pair of files at a time, so that neither is ever held whole.

use rayon::prelude::*;

use super::across::{self, Leftovers};
use super::alignment::Alignment;
use super::files::{self, FilePair};
use super::pair::Placement;
use crate::formats::config::{Maps, Rename};
use crate::model::{Error, File, Result, Tree};
use crate::text::{LoadedFile, Loader};

/// Two trees, and the rules by which they are paired.
#[derive(Clone, Copy)]
pub struct Aligner<'a> {
    /// Upstream and the port.
    pub trees: [&'a Tree; 2],
    pub maps: &'a Maps,
    pub renames: &'a [Rename],
    pub loader: &'a Loader,
}

impl Aligner<'_> {
    /// Pairs the files, and none of their sentences.
    pub fn pair_files(&self) -> Vec<FilePair> {
        let (mut pairs, alone) = files::by_path(self.trees, self.maps);
        pairs.extend(alone.by_content(self.maps, self.loader).0);
        pairs.sort_by(|a, b| a.path().cmp(b.path()));
        pairs
    }

    /// Aligns each pair of files, and keeps only what `visit` makes of it. Both lists are sorted by
    /// [`FilePair::path`], and are the same on any number of threads.
    ///
    /// Whether a sentence went to another file is known only once all have been seen. That is rare,
    /// so each pair is first visited as if none did, and the few that this was wrong for are
    /// visited again.
    pub fn stream<T: Send>(
        &self,
        visit: impl Fn(&Alignment<'_>) -> Result<T> + Sync,
    ) -> Result<(Vec<FilePair>, Vec<T>)> {
        let first = |pair: &FilePair| {
            let (alignment, leftovers) = self.align_with_leftovers(pair, &[])?;
            Ok((visit(&alignment)?, leftovers))
        };
        let (mapped, alone) = files::by_path(self.trees, self.maps);
        let of_alone = || {
            // While a loaded file is held, it is not split again.
            let (pairs, _held) = alone.by_content(self.maps, self.loader);
            pairs.into_par_iter().map(|pair| (first(&pair), pair)).collect::<Vec<_>>()
        };
        let (mut all, results) =
            rayon::join(of_alone, || self.loader.pass(&mapped, |_, pair| Ok(first(pair))));
        all.splice(..0, results?.into_iter().zip(mapped));
        all.sort_by(|a, b| a.1.path().cmp(b.1.path()));
        let (first, mut files): (Vec<_>, Vec<_>) = all.into_iter().unzip();
        let (mut results, leftovers): (Vec<_>, Vec<_>) = Error::gather(first)?.into_iter().unzip();

        let touched = across::pair(&mut files, leftovers);
        let _held =
            self.loader.pass(&touched, |_, &index| self.load(files[index].port.as_ref()))?;
        let again =
            self.loader.pass(&touched, |_, &index| visit(&self.align(&files[index], &files)?))?;
        touched.into_iter().zip(again).for_each(|(index, result)| results[index] = result);
        Ok((files, results))
    }

    /// Aligns one of the pairs that [`stream`](Self::stream) gave, with the same result.
    pub fn align<'f>(&self, pair: &'f FilePair, all: &'f [FilePair]) -> Result<Alignment<'f>> {
        Ok(self.align_with_leftovers(pair, all)?.0)
    }

    fn align_with_leftovers<'f>(
        &self,
        files: &'f FilePair,
        all: &'f [FilePair],
    ) -> Result<(Alignment<'f>, Leftovers)> {
        let upstream = self.load(files.upstream.as_ref());
        let like = upstream.as_ref().ok().and_then(Option::as_ref);
        let port = files.port.as_ref().map(|port| self.loader.load_like(port, like)).transpose();
        let [upstream, port] = match [upstream, port] {
            [Ok(upstream), Ok(port)] => [upstream, port],
            [Err(first), Err(second)] => return Err(first.and(second)),
            [Err(error), _] | [_, Err(error)] => return Err(error),
        };
        let (alignment, leftovers) = Alignment::new(files, [upstream, port], self.renames);
        Ok((Alignment { hosts: self.hosts(files, all)?, ..alignment }, leftovers))
    }

    fn hosts<'f>(
        &self,
        files: &FilePair,
        all: &'f [FilePair],
    ) -> Result<Vec<(u32, &'f FilePair, LoadedFile)>> {
        let indices = files.departures.iter().filter_map(|pair| match pair.placement {
            Placement::Elsewhere(index) => Some(index),
            Placement::Kept | Placement::Moved => None,
        });
        let mut hosts = Vec::new();
        for index in std::collections::BTreeSet::from_iter(indices) {
            let host = &all[index as usize];
            hosts.extend(self.load(host.port.as_ref())?.map(|port| (index, host, port)));
        }
        Ok(hosts)
    }

    fn load(&self, file: Option<&File>) -> Result<Option<LoadedFile>> {
        file.map(|file| self.loader.load(file)).transpose()
    }
}

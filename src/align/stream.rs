//! Aligns two trees a pair of files at a time, so that neither is ever held whole.

use rayon::prelude::*;

use super::across::{self, Leftovers};
use super::alignment::Alignment;
use super::files::{self, Alone, FilePair};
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
    /// Several aligners go through their files in step, so that a file which they share is split
    /// once. `visit` gets the index of the aligner.
    pub fn stream<T: Send, const N: usize>(
        all: [Self; N],
        visit: impl Fn(usize, &Alignment<'_>) -> Result<T> + Sync,
    ) -> [Result<(Vec<FilePair>, Vec<T>)>; N] {
        let first = |nth: usize, pair: &FilePair, held: &mut Vec<LoadedFile>| {
            let (alignment, leftovers) = all[nth].align_with_leftovers(pair, &[], held)?;
            let result = visit(nth, &alignment)?;
            held.extend([alignment.upstream, alignment.port].into_iter().flatten());
            Ok((result, leftovers))
        };
        let (mut mapped, mut alone) = (Vec::new(), Vec::new());
        for (nth, aligner) in all.iter().enumerate() {
            let (pairs, rest) = files::by_path(aligner.trees, aligner.maps);
            mapped.extend(pairs.into_iter().map(|pair| (nth, pair)));
            alone.push(rest);
        }
        mapped.sort_by(|a, b| a.1.path().cmp(b.1.path()));
        let of_mapped = || {
            let paths = Vec::from_iter(mapped.chunk_by(|a, b| a.1.path() == b.1.path()));
            all[0].loader.each(&paths, |_, pairs| {
                let mut held = Vec::new();
                Vec::from_iter(pairs.iter().map(|(nth, pair)| first(*nth, pair, &mut held)))
            })
        };
        let of_alone = |(nth, alone): (usize, Alone)| {
            // While a loaded file is held, it is not split again.
            let (pairs, _held) = alone.by_content(all[nth].maps, all[nth].loader);
            pairs
                .into_par_iter()
                .map(|pair| (first(nth, &pair, &mut Vec::new()), pair))
                .collect::<Vec<_>>()
        };
        let (alone, results) =
            rayon::join(|| Vec::from_iter(alone.into_iter().enumerate().map(of_alone)), of_mapped);
        let mut visited = [(); N].map(|()| Vec::with_capacity(mapped.len() / N));
        results
            .into_iter()
            .flatten()
            .zip(mapped)
            .for_each(|(result, (nth, pair))| visited[nth].push((result, pair)));
        visited.iter_mut().zip(alone).for_each(|(visited, alone)| visited.extend(alone));
        std::array::from_fn(|nth| {
            all[nth].across_files(std::mem::take(&mut visited[nth]), |it| visit(nth, it))
        })
    }

    /// Whether a sentence went to another file is known only once all have been seen. That is rare,
    /// so each pair was `visited` as if none did, and the few that this was wrong for are visited again.
    fn across_files<T: Send>(
        &self,
        mut visited: Vec<(Result<(T, Leftovers)>, FilePair)>,
        visit: impl Fn(&Alignment<'_>) -> Result<T> + Sync,
    ) -> Result<(Vec<FilePair>, Vec<T>)> {
        visited.sort_by(|a, b| a.1.path().cmp(b.1.path()));
        let (first, mut files): (Vec<_>, Vec<_>) = visited.into_iter().unzip();
        let first =
            Error::gather(first)?.into_iter().map(|(result, leftovers)| (Some(result), leftovers));
        let (mut results, leftovers): (Vec<_>, Vec<_>) = first.unzip();
        let touched = across::pair(&mut files, &leftovers);
        drop(leftovers);
        touched.iter().for_each(|&index| results[index] = None);
        let load = |_, &index: &usize| {
            files[index].port.as_ref().map(|it| self.loader.load(it)).transpose()
        };
        let _held = self.loader.pass(&touched, load)?;
        let again =
            self.loader.pass(&touched, |_, &index| visit(&self.align(&files[index], &files)?))?;
        touched.into_iter().zip(again).for_each(|(index, result)| results[index] = Some(result));
        Ok((files, results.into_iter().flatten().collect()))
    }

    /// Aligns one of the pairs that [`stream`](Self::stream) gave, with the same result.
    pub fn align<'f>(&self, pair: &'f FilePair, all: &'f [FilePair]) -> Result<Alignment<'f>> {
        self.align_held(pair, all, &[])
    }

    /// The same, and sooner if its files are among those that are `held`.
    pub fn align_held<'f>(
        &self,
        pair: &'f FilePair,
        all: &'f [FilePair],
        held: &[LoadedFile],
    ) -> Result<Alignment<'f>> {
        Ok(self.align_with_leftovers(pair, all, held)?.0)
    }

    fn align_with_leftovers<'f>(
        &self,
        files: &'f FilePair,
        all: &'f [FilePair],
        held: &[LoadedFile],
    ) -> Result<(Alignment<'f>, Leftovers)> {
        let load = |file: &Option<File>, like| {
            let load = |file| match held.iter().find(|it| self.loader.can_take(it, file)) {
                Some(held) => Ok(held.clone()),
                None => self.loader.load_like(file, like),
            };
            file.as_ref().map(load).transpose()
        };
        let upstream = load(&files.upstream, None);
        let port = load(&files.port, upstream.as_ref().ok().and_then(Option::as_ref));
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
            if let Some(port) = &host.port {
                hosts.push((index, host, self.loader.load(port)?));
            }
        }
        Ok(hosts)
    }
}

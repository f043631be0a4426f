//! Pairs files: by path through the maps, then what is left by content, helped by name.

use std::cmp::Reverse;

use foldhash::HashMap;
use rayon::prelude::*;

use super::bag::{Bags, id};
use super::index::Index;
use super::similarity::Pattern;
use super::{FilePair, Similarity};
use crate::config::Maps;
use crate::text::words;
use crate::{Digest, File};

/// Two files pair when they share this much of their word triples.
const SAME_FILE: Similarity = Similarity::percent(40);

/// This much is enough when their paths are [`ALIKE_NAMES`].
const SAME_FILE_BY_NAME: Similarity = Similarity::percent(15);
const ALIKE_NAMES: Similarity = Similarity::percent(75);

pub fn unaligned<'a>(
    upstream: Option<&'a File>,
    port: Option<&'a File>,
    destination: Option<String>,
) -> FilePair<'a> {
    FilePair {
        upstream,
        port,
        destination,
        pairs: Vec::new(),
        dropped: Vec::new(),
        added: Vec::new(),
    }
}

pub fn pair<'a>(upstream: &'a [File], port: &'a [File], maps: &Maps) -> Vec<FilePair<'a>> {
    let mut free: HashMap<&str, &File> = port.iter().map(|file| (&*file.path, file)).collect();
    let mut files: Vec<_> = upstream
        .iter()
        .map(|file| unaligned(Some(file), None, maps.destination(&file.path)))
        .collect();
    // Where two maps lead to one port file, the more particular map has it.
    files.sort_by_cached_key(|file| file.upstream.map(|file| maps.precedence(&file.path)));
    for file in &mut files {
        file.port = file.destination.as_deref().and_then(|path| free.remove(path));
    }
    let mut added: Vec<_> =
        port.iter().filter(|file| free.contains_key(&*file.path)).map(Some).collect();
    let mut dropped: Vec<_> = files.iter_mut().filter(|file| file.port.is_none()).collect();
    if !dropped.is_empty() && !added.is_empty() {
        pair_by_content(&mut dropped, &mut added, maps);
    }
    files.extend(added.into_iter().flatten().map(|file| unaligned(None, Some(file), None)));
    files.sort_by(|a, b| a.path().cmp(b.path()));
    files
}

fn pair_by_content<'a>(
    dropped: &mut [&mut FilePair<'a>],
    added: &mut [Option<&'a File>],
    maps: &Maps,
) {
    let port: Vec<_> =
        added.par_iter().flatten().map(|file| Profile::new(file, &file.path, maps)).collect();
    let index = Index::new(port.iter().map(|file| &file.triples[..]).collect(), SAME_FILE_BY_NAME);
    let search = |(from, file): (usize, &&mut FilePair<'_>)| {
        let own = file.upstream.map(|upstream| Profile::new(upstream, file.path(), maps));
        let own = own.unwrap_or_default();
        let candidates = index.candidates(&own.triples, from * port.len() / dropped.len());
        let scored = candidates.into_iter().filter_map(|to| Some((own.fit(&port[to])?, from, to)));
        scored.collect::<Vec<_>>()
    };
    let mut found: Vec<_> = dropped.par_iter().enumerate().flat_map_iter(search).collect();
    found.sort_unstable_by_key(|&(fit, from, to)| (Reverse(fit), from, to));
    for (_, from, to) in found {
        if dropped[from].port.is_none() {
            dropped[from].port = added[to].take();
        }
    }
}

#[derive(Default)]
struct Profile {
    /// Sorted. A file with no triple of words has its digest here, and so pairs only with a copy.
    triples: Vec<u32>,
    name: Vec<u32>,
    digest: Option<Digest>,
    is_markdown: bool,
}

impl Profile {
    fn new(file: &File, path: &str, maps: &Maps) -> Self {
        let (mut triples, mut last, mut count) = (Vec::new(), [0_u64; 2], 0);
        for sentence in file.document().sentences() {
            words::hashes(sentence.text(), |word| {
                count += 1;
                if count > 2 {
                    triples.push(id(last[0].rotate_left(42) ^ last[1].rotate_left(21) ^ word));
                }
                last = [last[1], word];
            });
        }
        triples.sort_unstable();
        triples.dedup();
        if triples.is_empty() && file.digest != Digest::of("") {
            words::hashes(&file.digest.to_string(), |digest| triples.push(id(digest)));
        }
        let own = maps.within_port(path);
        let mut bags = Bags::default();
        bags.push(0, own.rsplit_once('.').map_or(own, |(stem, _)| stem));
        let name = bags.get(0).unwrap_or_default().to_vec();
        Self { triples, name, digest: Some(file.digest), is_markdown: file.is_markdown() }
    }

    /// How well the two fit, if they do. Content counts four times as much as the name.
    fn fit(&self, other: &Self) -> Option<u32> {
        let comparable = self.is_markdown && other.is_markdown || self.digest == other.digest;
        let (mut shared, mut rest) = (0, other.triples.iter().peekable());
        for triple in &self.triples {
            while rest.next_if(|&other| other < triple).is_some() {}
            shared += usize::from(rest.peek() == Some(&triple));
        }
        let content = Similarity::of_shared(shared, self.triples.len() + other.triples.len());
        let name = Pattern::new(&self.name).similarity(&other.name);
        let needed = if name >= ALIKE_NAMES { SAME_FILE_BY_NAME } else { SAME_FILE };
        (comparable && content >= needed).then(|| 4 * content.points() + name.points())
    }
}

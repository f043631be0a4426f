//! Suggests the site URLs at which upstream and the port are published, from the links that the port has changed.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::renames::Ported;
use super::suggestion::{Rule, Suggestion};
use crate::align::FilePair;
use crate::align::links::address::{PORT, Target, UPSTREAM, host_and_path, page};
use crate::audit::{Audit, Finding};
use crate::formats::config::{Map, Maps};
use crate::model::{Flag, path};
use crate::text::destinations;

/// A site URL is suggested only if at least this many changed links imply it.
const MIN_LINKS: usize = 3;

/// The URL prefixes that one changed link implies: `/docs` and `/help` for `/docs/setup` and `/help/setup`.
struct Vote<'a> {
    upstream: &'a str,
    /// The URL prefix of the port's link. `None` if that link is relative.
    port: Option<&'a str>,
}

/// Suggests `upstream-url` and `port-url` for each `[[map]]` of the config that has no `upstream-url`.
/// The URLs are inferred from the links that the port has changed.
pub fn urls(maps: &Maps, audit: &Audit, ported: &[Ported]) -> Vec<Suggestion> {
    let findings =
        Vec::from_iter(audit.findings.iter().filter(|it| it.flags.contains(&Flag::Link)));
    let lacking = maps.0.iter().enumerate().filter(|(_, map)| map.upstream_url.is_none());
    let mut lacking = Vec::from_iter(lacking.filter(|_| !findings.is_empty()));
    lacking.sort_by_key(|(_, map)| map.upstream.len());
    let mut known = maps.clone();
    let learned = lacking.into_iter().filter_map(|(nth, map)| {
        let pages = pages(map, &audit.pairs);
        let votes = Vec::from_iter(findings.iter().flat_map(|it| votes(it, map, &pages)));
        // Skip a URL that an enclosing `[[map]]` already explains. If the folder `docs` is published at `/help`, then
        // `docs/api` needs no entry for `/help/api`.
        let is_unexplained = |url: &&str| {
            let target = Target::of(&format!("{url}/"), "", &known, UPSTREAM);
            target.is_none_or(|it| {
                it.path != map.upstream
                    && it.site.is_some_and(|nth| known.0[nth].upstream != it.path)
            })
        };
        let (folder, _) =
            commonest(votes.iter().map(|it| host_and_path(it.upstream).1).filter(is_unexplained))?;
        let votes =
            Vec::from_iter(votes.iter().filter(|it| host_and_path(it.upstream).1 == folder));
        // Choose between `https://example.com/docs` and plain `/docs`. Include the domain only if the port changed at
        // least half of the links that start with the full URL. Otherwise `sync` would rewrite links that the port
        // means to keep.
        let hosted = commonest(votes.iter().map(|it| it.upstream).filter(|it| *it != folder));
        let hosted = hosted.filter(|&(url, changed)| {
            let link = format!("]({url}/");
            2 * changed >= ported.iter().map(|it| it.text.matches(&link).count()).sum()
        });
        let port = commonest(votes.iter().filter_map(|it| it.port));
        let port = port.filter(|(_, count)| 2 * count > votes.len());
        let typed = |url: &str| if url.is_empty() { "/".to_owned() } else { url.to_owned() };
        let map = Map {
            upstream_url: Some(typed(hosted.map_or(folder, |it| it.0))),
            port_url: map.port_url.clone().or(port.map(|it| typed(it.0))),
            ..map.clone()
        };
        known.0[nth] = map.clone();
        Some(Suggestion::new(Rule::Urls(nth, map)))
    });
    learned.collect()
}

/// Returns the commonest of `values` and its count, or `None` if it occurs fewer than `MIN_LINKS` times.
fn commonest<'a>(values: impl Iterator<Item = &'a str>) -> Option<(&'a str, usize)> {
    let mut counts = BTreeMap::<_, usize>::new();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    counts.into_iter().max_by_key(|it| it.1).filter(|it| it.1 >= MIN_LINKS)
}

/// Lists the ported files in the upstream folder of `map`. Each key is a file's name on a published site (`guide` for
/// `guide.md`), relative to that folder. The value is the path of its port file.
fn pages<'a>(map: &Map, pairs: &'a [FilePair]) -> HashMap<&'a str, &'a str> {
    let paired = pairs.iter().filter(|it| it.port.is_some());
    let pages = paired
        .filter_map(|it| Some((page(path::below(&map.upstream, it.upstream_path()?)?), it.path())));
    pages.collect()
}

fn votes<'a>(finding: &'a Finding, map: &Map, pages: &HashMap<&str, &str>) -> Vec<Vote<'a>> {
    let [upstream, port] = finding.texts();
    let address =
        |text: &'a str| text.split(['#', '?']).next().unwrap_or(text).trim_end_matches('/');
    let links = destinations(upstream).zip(destinations(port));
    let links = links.map(|(theirs, own)| (address(&upstream[theirs]), address(&port[own])));
    let vote = |(theirs, own): (&'a str, &'a str)| {
        let on_site = host_and_path(theirs).1;
        let mut cuts = on_site.match_indices('/').map(|(at, _)| theirs.len() - on_site.len() + at);
        let (cut, file) =
            cuts.find_map(|cut| Some((cut, *pages.get(page(&theirs[cut + 1..]))?)))?;
        let port = match Target::of(own, &finding.file, &Maps::default(), PORT) {
            Some(relative) => (relative.path == file).then_some(None)?,
            None => {
                let rest = page(path::below(&map.port, file)?);
                Some(page(own).strip_suffix(rest)?.strip_suffix('/')?)
            }
        };
        on_site.starts_with('/').then_some(Vote { upstream: &theirs[..cut], port })
    };
    links.filter(|(theirs, own)| theirs != own).filter_map(vote).collect()
}

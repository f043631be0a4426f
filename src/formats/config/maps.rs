//! `[[map]]`: which upstream path belongs at which port path.

use std::cmp::Reverse;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::fields::typed_path;
use super::rename::Rename;
use crate::model::{path, spliced};

/// A folder or a file of upstream, and its place in the port.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Map {
    /// The upstream path.
    #[serde(deserialize_with = "typed_path")]
    pub upstream: String,
    /// The port path.
    #[serde(deserialize_with = "typed_path")]
    pub port: String,
    /// The address at which upstream's folder is published.
    #[serde(default, deserialize_with = "site_url", skip_serializing_if = "Option::is_none")]
    pub upstream_url: Option<String>,
    /// The address at which the port's folder is published.
    #[serde(default, deserialize_with = "site_url", skip_serializing_if = "Option::is_none")]
    pub port_url: Option<String>,
}

impl Map {
    /// A map of folders that are not published.
    pub fn new(upstream: &str, port: &str) -> Self {
        Self { upstream: upstream.into(), port: port.into(), upstream_url: None, port_url: None }
    }
}

fn site_url<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let url = String::deserialize(deserializer)?.trim().to_owned();
    let has_start = ["/", "http://", "https://"].iter().any(|start| url.starts_with(start));
    if has_start && !url.contains([' ', '#', '?', '(', ')', '<', '>', '"']) {
        return Ok(Some(url));
    }
    Err(D::Error::custom(format_args!(
        "`{url}` is not the address of a folder; write it as `https://example.org/docs` or `/docs`"
    )))
}

/// Which upstream path belongs at which port path. The longest match wins.
///
/// ```
/// let maps = pstack_parity::config::Maps::single("kit", "port");
/// assert_eq!(maps.destination("kit/a.md").as_deref(), Some("port/a.md"));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Maps(pub(crate) Vec<Map>);

impl Maps {
    /// One folder or file against another.
    pub fn single(upstream: &str, port: &str) -> Self {
        Self(vec![Map::new(upstream, port)])
    }

    fn reaching<'a>(&self, upstream: &'a str) -> Option<(usize, &Map, &'a str)> {
        let all = self.0.iter().enumerate();
        let reaching =
            all.filter_map(|(nth, map)| Some((nth, map, path::below(&map.upstream, upstream)?)));
        reaching.min_by_key(|&(_, _, rest)| rest.len())
    }

    /// Where an upstream file belongs in the port, if a map reaches it.
    pub fn destination(&self, upstream: &str) -> Option<String> {
        self.reaching(upstream).map(|(_, map, rest)| path::join(&map.port, rest))
    }

    /// The [destination](Self::destination), with those of `renames` made that are for paths. They
    /// change only what lies below the map's own folder, and cannot lead out of that.
    pub(crate) fn renamed_destination(&self, upstream: &str, renames: &[Rename]) -> Option<String> {
        let (_, map, rest) = self.reaching(upstream)?;
        let plain = path::join(&map.port, rest);
        let applies = |rule: &&Rename| {
            rule.is_for_paths() && (rule.applies_to(upstream) || rule.applies_to(&plain))
        };
        let rules = renames.iter().filter(applies);
        // A rule may be written for the part below the map, or name the folders above that too.
        let mut renamed = with_renames(rest, rules.clone(), 0).map(|it| path::join(&map.port, &it));
        renamed = renamed.or_else(|| with_renames(&plain, rules, plain.len() - rest.len()));
        let is_inside = |renamed: &String| {
            path::below(&map.port, renamed.trim_end_matches('/')).is_some_and(path::is_confined)
        };
        Some(renamed.filter(is_inside).unwrap_or(plain))
    }

    /// Sorts the upstream files that share a destination: by the deepest map, then the first.
    pub(crate) fn precedence(&self, upstream: &str) -> Option<(Reverse<usize>, usize)> {
        let depth = |map: &Map| if map.port == "." { 0 } else { map.port.split('/').count() };
        self.reaching(upstream).map(|(nth, map, _)| (Reverse(depth(map)), nth))
    }

    /// A port path without the outermost mapped folder, which all its neighbours share.
    pub(crate) fn within_port<'a>(&self, port: &'a str) -> &'a str {
        let rests = self.0.iter().filter_map(|map| path::below(&map.port, port));
        rests.filter(|rest| !rest.is_empty()).max_by_key(|rest| rest.len()).unwrap_or(port)
    }
}

/// `path` with each rename made that reaches beyond its first `fixed` bytes, if there is any.
fn with_renames<'r>(
    path: &str,
    rules: impl Iterator<Item = &'r Rename>,
    fixed: usize,
) -> Option<String> {
    let mut edits = Vec::from_iter(rules.flat_map(|rule| rule.replacements(path)));
    edits.retain(|(range, _)| range.end > fixed);
    edits.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
    edits.dedup_by(|next, taken| next.0.start < taken.0.end);
    (!edits.is_empty()).then(|| spliced(path, edits))
}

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

    /// The most specific map that covers `upstream`: its index, the map, and the rest of the path below it.
    fn covering<'a>(&self, upstream: &'a str) -> Option<(usize, &Map, &'a str)> {
        let all = self.0.iter().enumerate();
        let covering =
            all.filter_map(|(nth, map)| Some((nth, map, path::below(&map.upstream, upstream)?)));
        covering.min_by_key(|&(_, _, rest)| rest.len())
    }

    /// Where an upstream file belongs in the port, if a map covers it.
    pub fn destination(&self, upstream: &str) -> Option<String> {
        self.covering(upstream).map(|(_, map, rest)| path::join(&map.port, rest))
    }

    /// The [destination](Self::destination) of an upstream file, after the `renames` that apply to paths.
    /// A rename changes only the part below the map's folder, and cannot move the file out of that folder.
    pub(crate) fn renamed_destination(&self, upstream: &str, renames: &[Rename]) -> Option<String> {
        let (_, map, rest) = self.covering(upstream)?;
        let plain = path::join(&map.port, rest);
        let applies = |rule: &&Rename| {
            rule.is_for_paths() && (rule.applies_to(upstream) || rule.applies_to(&plain))
        };
        let rules = renames.iter().filter(applies);
        // Try the rules on the part below the map's folder first, then on the whole path, which a rule may also name.
        let mut renamed = with_renames(rest, rules.clone(), 0).map(|it| path::join(&map.port, &it));
        renamed = renamed.or_else(|| with_renames(&plain, rules, plain.len() - rest.len()));
        let is_inside = |renamed: &String| {
            path::below(&map.port, renamed.trim_end_matches('/')).is_some_and(path::is_confined)
        };
        Some(renamed.filter(is_inside).unwrap_or(plain))
    }

    /// A sort key for upstream files with the same destination: the deepest port path wins, and then the earliest map.
    pub(crate) fn precedence(&self, upstream: &str) -> Option<(Reverse<usize>, usize)> {
        let depth = |map: &Map| if map.port == "." { 0 } else { map.port.split('/').count() };
        self.covering(upstream).map(|(nth, map, _)| (Reverse(depth(map)), nth))
    }

    /// Strips the outermost mapped folder from a port path, since all files of that map have it in common.
    pub(crate) fn within_port<'a>(&self, port: &'a str) -> &'a str {
        let rests = self.0.iter().filter_map(|map| path::below(&map.port, port));
        rests.filter(|rest| !rest.is_empty()).max_by_key(|rest| rest.len()).unwrap_or(port)
    }
}

/// Applies `rules` to `path`, ignoring matches within its first `fixed` bytes. `None` if nothing else matches.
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

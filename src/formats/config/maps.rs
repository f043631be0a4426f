//! `[[map]]`: which upstream path belongs at which port path.

use std::cmp::Reverse;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize};

use super::fields::typed_path;
use super::rename::Rename;
use crate::model::{path, spliced};

/// One `[[map]]` of the config: a folder or a file of upstream, and the path that it has in the port.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Map {
    /// The path of upstream's folder or file, relative to the workspace's root.
    #[serde(deserialize_with = "typed_path")]
    pub upstream: String,
    /// The path of the port's folder or file, relative to the workspace's root.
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
    /// Creates a map from the path `upstream` to the path `port`, with no URL for either.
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

/// The `[[map]]` tables of the config, which say which upstream path belongs at which port path. If several cover a
/// file, the one with the longest upstream path applies.
///
/// ```
/// let maps = pstack_parity::config::Maps::single("kit", "port");
/// assert_eq!(maps.destination("kit/a.md").as_deref(), Some("port/a.md"));
/// ```
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Maps(pub(crate) Vec<Map>);

impl Maps {
    /// Creates a list of one map, which compares the folder or file `upstream` with `port`.
    pub fn single(upstream: &str, port: &str) -> Self {
        Self(vec![Map::new(upstream, port)])
    }

    /// Finds the map that covers a path of upstream. If several do, the most specific one wins. Returns the map's
    /// index, the map, and the rest of the path: `a.md` for the path `kit/a.md` and a map of `kit`.
    fn covering<'a>(&self, upstream: &'a str) -> Option<(usize, &Map, &'a str)> {
        let all = self.0.iter().enumerate();
        let covering =
            all.filter_map(|(nth, map)| Some((nth, map, path::below(&map.upstream, upstream)?)));
        covering.min_by_key(|&(_, _, rest)| rest.len())
    }

    /// Returns the path that the file `upstream` should have in the port. `None` if no map covers the file.
    pub fn destination(&self, upstream: &str) -> Option<String> {
        self.covering(upstream).map(|(_, map, rest)| path::join(&map.port, rest))
    }

    /// Returns the path that the file `upstream` should have in the port, after the `renames` that apply to paths. A
    /// rename changes only the part below the map's port folder, and cannot move the file out of that folder.
    pub(crate) fn renamed_destination(&self, upstream: &str, renames: &[Rename]) -> Option<String> {
        let (_, map, rest) = self.covering(upstream)?;
        let plain = path::join(&map.port, rest);
        let applies = |rule: &&Rename| {
            rule.is_for_paths() && (rule.applies_to(upstream) || rule.applies_to(&plain))
        };
        let rules = renames.iter().filter(applies);
        // Try the renames on the part of the path below the map's port folder first. If none matches, try the whole
        // path, since a rename's term may include the folder's name, as in `port/old.md`.
        let mut renamed = with_renames(rest, rules.clone(), 0).map(|it| path::join(&map.port, &it));
        renamed = renamed.or_else(|| with_renames(&plain, rules, plain.len() - rest.len()));
        let is_inside = |renamed: &String| {
            path::below(&map.port, renamed.trim_end_matches('/')).is_some_and(path::is_confined)
        };
        Some(renamed.filter(is_inside).unwrap_or(plain))
    }

    /// Returns a sort key for choosing between upstream files that map to the same port path. The lowest key wins: that
    /// of the file whose `[[map]]` has the deepest port path or, in a tie, comes first in the config.
    pub(crate) fn precedence(&self, upstream: &str) -> Option<(Reverse<usize>, usize)> {
        let depth = |map: &Map| if map.port == "." { 0 } else { map.port.split('/').count() };
        self.covering(upstream).map(|(nth, map, _)| (Reverse(depth(map)), nth))
    }

    /// Shortens the path `port` by removing the outermost mapped folder that contains it: `port/a.md` becomes `a.md`.
    pub(crate) fn within_port<'a>(&self, port: &'a str) -> &'a str {
        let rests = self.0.iter().filter_map(|map| path::below(&map.port, port));
        rests.filter(|rest| !rest.is_empty()).max_by_key(|rest| rest.len()).unwrap_or(port)
    }
}

/// Applies the renames to `path`. Skips a match that lies wholly within the first `fixed` bytes. Returns `None` if no
/// rename was applied.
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

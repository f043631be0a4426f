//! `[[map]]`: which upstream path belongs at which port path.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};

use super::fields::typed_path;
use crate::model::path;

/// A folder or a file of upstream, and its place in the port.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Map {
    /// The upstream path.
    #[serde(deserialize_with = "typed_path")]
    pub upstream: String,
    /// The port path.
    #[serde(deserialize_with = "typed_path")]
    pub port: String,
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
        Self(vec![Map { upstream: upstream.to_owned(), port: port.to_owned() }])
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

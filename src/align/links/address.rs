//! Converts between the address in a link and the path of the file that it leads to.

use percent_encoding::percent_decode_str;

use crate::formats::config::{Map, Maps};
use crate::model::{composed, path};

/// A function that picks the upstream or the port half of a `[[map]]` entry of the config.
/// It returns that side's folder and the URL at which the folder is published, or `None` if there is no URL.
pub type Published = fn(&Map) -> Option<(&str, &str)>;

pub const UPSTREAM: Published = |map| Some((&map.upstream, map.upstream_url.as_deref()?));
pub const PORT: Published = |map| Some((&map.port, map.port_url.as_deref()?));

/// The file or folder that a link's address leads to.
pub struct Target {
    pub path: String,
    /// The index of the config's `[[map]]` entry whose site URL the link starts with. `None` for a relative link.
    pub site: Option<usize>,
}

impl Target {
    pub fn is_on_site(&self) -> bool {
        self.site.is_some()
    }

    /// Resolves `address`, a link in the file at `from`, to a path. The address must have no query or fragment.
    pub fn of(address: &str, from: &str, maps: &Maps, side: Published) -> Option<Self> {
        if address.contains(['{', '$', '<']) || address.contains("%2F") {
            return None;
        }
        let inside = |folder: &str, rest: &str| {
            let rest = percent_decode_str(rest).decode_utf8_lossy();
            path::tidy(&path::join(folder, &composed(&rest)))
        };
        if is_relative(address) {
            let path = match address {
                "" => from.to_owned(),
                _ => inside(path::split(from).0, address),
            };
            return Some(Self { path, site: None });
        }
        let sites = maps.0.iter().enumerate().filter_map(|(nth, map)| {
            let (folder, url) = side(map)?;
            Some((nth, folder, below(url, address)?))
        });
        let (nth, folder, rest) = sites.min_by_key(|(_, _, rest)| rest.len())?;
        Some(Self { path: inside(folder, rest), site: Some(nth) })
    }
}

fn is_relative(address: &str) -> bool {
    let has_scheme = address.split('/').next().is_some_and(|first| first.contains(':'));
    !has_scheme && !address.starts_with('/')
}

/// Splits `url` into its host name, which may be empty, and its path.
pub fn host_and_path(url: &str) -> (&str, &str) {
    match url.split_once("//").filter(|(scheme, _)| !scheme.contains('/')) {
        Some((_, rest)) => rest.split_at(rest.find('/').unwrap_or(rest.len())),
        None => ("", url),
    }
}

/// Strips the prefix `url` from `address`: `https://x.org/docs` and `https://x.org/docs/a` give `a`.
/// An address with no host name, such as `/docs/a`, matches any host.
fn below<'a>(url: &str, address: &'a str) -> Option<&'a str> {
    let (site, folder) = host_and_path(url);
    let (host, path) = host_and_path(address);
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    let is_on_site = host.is_empty() || host.eq_ignore_ascii_case(site);
    (is_on_site && (rest.is_empty() || rest.starts_with('/'))).then(|| rest.trim_start_matches('/'))
}

/// Returns a file's path as a site generator publishes it: `guide` for `guide.md` and for `guide/index.html`.
pub fn page(file: &str) -> &str {
    let is_page = path::is_markdown(file) || file.ends_with(".html");
    let stem = file.rsplit_once('.').filter(|_| is_page).map_or(file, |(stem, _)| stem);
    match path::split(stem) {
        (folder, "index" | "_index" | "README") => folder,
        _ => stem,
    }
}

/// Percent-encodes the characters of `path` that would break a Markdown link.
pub fn encoded(path: &str) -> String {
    let mut encoded = String::new();
    for c in path.chars() {
        match c {
            ' ' | '%' | '#' | '?' | '(' | ')' | '<' | '>' | '"' => {
                encoded += &format!("%{:02X}", u32::from(c));
            }
            _ => encoded.push(c),
        }
    }
    encoded
}

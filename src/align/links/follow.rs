//! Checks whether a link in the port leads to the same thing as upstream's, and translates upstream's links.

use std::ops::Range;
use std::sync::Arc;

use super::address::{PORT, Target, UPSTREAM, encoded, host_and_path, page};
use super::counterparts::{Counterpart, Links};
use crate::model::path;
use crate::text::destinations;

/// Translates the links of one upstream file for one port file. `upstream` and `port` are their paths.
#[derive(Debug, Clone)]
pub struct FileLinks<'a> {
    pub links: &'a Links,
    pub upstream: Arc<str>,
    pub port: Arc<str>,
}

/// A byte range of upstream's text, and the port's spelling of it.
type Respelling = (Range<usize>, String);

/// The parts of a link's destination, as in `guide.md`, `?plain=1#` and `setup`.
struct Destination<'a> {
    address: &'a str,
    middle: &'a str,
    anchor: &'a str,
}

impl<'a> Destination<'a> {
    fn of(text: &'a str) -> Self {
        let (head, anchor) = text.split_at(text.find('#').map_or(text.len(), |at| at + 1));
        let (address, middle) = head.split_at(head.find(['?', '#']).unwrap_or(head.len()));
        Self { address, middle, anchor }
    }

    /// The edits that give this destination, which is at `range`, a new `address` and maybe a new `anchor`.
    /// The anchor is a separate edit, so that a rename rule can still change an anchor that no paired heading explains.
    fn respelled(
        &self,
        range: Range<usize>,
        address: &str,
        anchor: Option<String>,
    ) -> impl Iterator<Item = Respelling> + use<> {
        let cut = range.end - self.anchor.len();
        let head = (range.start..cut, [address, self.middle].concat());
        std::iter::once(head).chain(anchor.map(|anchor| (cut..range.end, anchor)))
    }
}

impl FileLinks<'_> {
    /// The links in `upstream` that `port` spells in another way, and that lead to the same thing.
    pub fn followed(&self, upstream: &str, port: &str) -> Vec<Respelling> {
        let pairs = destinations(upstream).zip(destinations(port));
        let differing = pairs.filter(|(a, b)| upstream[a.clone()] != port[b.clone()]);
        let followed = differing.filter_map(|(range, own)| {
            let theirs = Destination::of(&upstream[range.clone()]);
            let own = Destination::of(&port[own]);
            let (target, counterpart) = self.resolved(theirs.address)?;
            if theirs.middle != own.middle || !self.leads_to(own.address, &target, &counterpart) {
                return None;
            }
            let anchor = (theirs.anchor != own.anchor)
                .then(|| self.links.changed_anchor(&counterpart, theirs.anchor));
            Some(theirs.respelled(range, own.address, anchor.flatten()))
        });
        followed.flatten().collect()
    }

    /// How the port would spell each link in upstream's `text`.
    /// Links that need no change are included too, which keeps rename rules from changing them.
    pub fn respelled(&self, text: &str) -> Vec<Respelling> {
        let respelled = destinations(text).filter_map(|range| {
            let theirs = Destination::of(&text[range.clone()]);
            let (target, counterpart) = self.resolved(theirs.address)?;
            let address = if self.leads_to(theirs.address, &target, &counterpart) {
                theirs.address.to_owned()
            } else {
                self.address_of(&counterpart, theirs.address, &target)?
            };
            let anchor = (!theirs.anchor.is_empty())
                .then(|| self.links.changed_anchor(&counterpart, theirs.anchor));
            Some(theirs.respelled(range, &address, anchor.flatten()))
        });
        respelled.flatten().collect()
    }

    /// The ranges of the link addresses in upstream's `text` that lead to a file which the port has too.
    pub fn with_counterparts(&self, text: &str) -> Vec<Range<usize>> {
        let known = destinations(text).filter_map(|range| {
            let address = Destination::of(&text[range.clone()]).address;
            self.resolved(address)?.1.files.map(|_| range.start..range.start + address.len())
        });
        known.collect()
    }

    /// Whether the port would spell any link in `text` in another way.
    pub fn changes_any(&self, text: &str) -> bool {
        self.respelled(text).into_iter().any(|(range, own)| text[range] != own)
    }

    /// Resolves an address in upstream's file to its target, and to that target's counterpart in the port.
    fn resolved(&self, address: &str) -> Option<(Target, Counterpart<'_>)> {
        let target = Target::of(address, &self.upstream, &self.links.maps, UPSTREAM)?;
        let counterpart = self.links.counterpart(&target)?;
        Some((target, counterpart))
    }

    /// Whether `address`, in the port's file, leads to the `counterpart` of upstream's target.
    fn leads_to(&self, address: &str, theirs: &Target, counterpart: &Counterpart<'_>) -> bool {
        let Some(own) = Target::of(address, &self.port, &self.links.maps, PORT) else {
            return false;
        };
        // `guide` leads to `guide.md` only on a published site. Accept that short form if the port is
        // published, or if upstream's own relative link uses it.
        let is_page = own.is_on_site()
            || self.site_of(&self.port).is_some()
            || !theirs.is_on_site() && !names_its_file(theirs, counterpart);
        let is_same =
            own.path == counterpart.path || is_page && page(&own.path) == page(&counterpart.path);
        let treats_file_as_folder = address.ends_with('/')
            && counterpart.files.is_some_and(|(_, port)| *port.path == own.path);
        is_same && !treats_file_as_folder && (counterpart.exists || own.is_on_site())
    }

    /// Writes the port's address for `counterpart`, in the style of `typed`, upstream's address for `target`.
    fn address_of(
        &self,
        counterpart: &Counterpart<'_>,
        typed: &str,
        target: &Target,
    ) -> Option<String> {
        let site = self.site_of(&counterpart.path).filter(|_| target.is_on_site());
        let by_page =
            !names_its_file(target, counterpart) && (site.is_some() || !target.is_on_site());
        let path = if by_page { page(&counterpart.path) } else { &counterpart.path };
        let mut address = match site {
            Some((folder, url)) => {
                let has_host = !host_and_path(typed).0.is_empty();
                let start = if has_host { url } else { host_and_path(url).1 };
                let rest = encoded(path::below(folder, path)?);
                let slash = if rest.is_empty() && start.len() > 1 { "" } else { "/" };
                [start.trim_end_matches('/'), slash, &rest].concat()
            }
            None if counterpart.exists => {
                let relative = encoded(&path::relative(path::split(&self.port).0, path));
                let keeps_dot = typed.starts_with("./") && !relative.starts_with('.');
                if keeps_dot { format!("./{relative}") } else { relative }
            }
            None => return None,
        };
        let ending = ["/", ".html"].into_iter().find(|it| by_page && typed.ends_with(it));
        address.extend(ending.filter(|it| !address.ends_with(it)));
        Some(address)
    }

    /// The published folder of the port that holds `path`, and its address.
    fn site_of(&self, path: &str) -> Option<(&str, &str)> {
        let sites = self.links.maps.0.iter().filter_map(PORT);
        sites.filter(|(folder, _)| path::holds(folder, path)).max_by_key(|(folder, _)| folder.len())
    }
}

/// Whether upstream's link has the exact name of its file (`guide.md`), and not a short form (`guide`) or a folder.
fn names_its_file(target: &Target, counterpart: &Counterpart<'_>) -> bool {
    counterpart.files.is_some_and(|(upstream, _)| *upstream.path == target.path)
}

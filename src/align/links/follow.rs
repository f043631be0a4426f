//! Checks whether a link in the port leads to the same thing as upstream's, and rewrites upstream's links for the port.

use std::ops::Range;
use std::sync::Arc;

use super::address::{PORT, Target, UPSTREAM, encoded, host_and_path, page};
use super::counterparts::{Counterpart, Links};
use crate::model::path;
use crate::text::destinations;

/// Rewrites the links of one upstream file so that they work in its port file. `upstream` and `port` are the two paths.
#[derive(Debug, Clone)]
pub struct FileLinks<'a> {
    pub links: &'a Links,
    pub upstream: Arc<str>,
    pub port: Arc<str>,
}

/// How to treat a link whose anchor, the part after `#`, differs in the port.
#[derive(Clone, Copy)]
pub enum Anchors {
    /// Align the linked files, to find the port's version of the heading.
    Checked,
    /// Assume that the port's anchor is right. That is much cheaper.
    Trusted,
}

/// The byte range of part of a link in upstream's text, and the text that the port has or needs there.
type Respelling = (Range<usize>, String);

/// A link's destination in three parts: `guide.md?plain=1#setup` is `guide.md`, `?plain=1#` and `setup`.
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

    /// Returns the edits that give the link destination at `range` a new `address` and maybe a new `anchor`.
    /// The anchor is a separate edit, so that a rename rule can still change it when `anchor` is `None`.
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
    /// Finds the links that the texts `upstream` and `port` write differently, but that lead to corresponding files.
    /// Returns the edits to `upstream` that give those links the port's form.
    pub fn followed(&self, upstream: &str, port: &str, anchors: Anchors) -> Vec<Respelling> {
        let pairs = destinations(upstream).zip(destinations(port));
        let differing = pairs.filter(|(a, b)| upstream[a.clone()] != port[b.clone()]);
        let followed = differing.filter_map(|(range, own)| {
            let theirs = Destination::of(&upstream[range.clone()]);
            let own = Destination::of(&port[own]);
            let (target, counterpart) = self.resolved(theirs.address)?;
            if theirs.middle != own.middle || !self.leads_to(own.address, &target, &counterpart) {
                return None;
            }
            let anchor = match anchors {
                _ if theirs.anchor == own.anchor => None,
                Anchors::Checked => self.links.changed_anchor(&counterpart, theirs.anchor),
                Anchors::Trusted => Some(own.anchor.to_owned()),
            };
            Some(theirs.respelled(range, own.address, anchor))
        });
        followed.flatten().collect()
    }

    /// Returns the edits that give each link in upstream's `text` the form that it needs in the port.
    /// A link that is already right gets an edit that leaves its address as it is. That edit takes precedence over
    /// rename rules, and so keeps them from changing the address.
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

    /// Returns the byte ranges of the link addresses in upstream's `text` that lead to a file which the port has too.
    pub fn with_counterparts(&self, text: &str) -> Vec<Range<usize>> {
        let known = destinations(text).filter_map(|range| {
            let address = Destination::of(&text[range.clone()]).address;
            self.resolved(address)?.1.page.map(|_| range.start..range.start + address.len())
        });
        known.collect()
    }

    /// Whether any link in upstream's `text` needs another address or anchor in the port.
    pub fn changes_any(&self, text: &str) -> bool {
        self.respelled(text).into_iter().any(|(range, own)| text[range] != own)
    }

    /// Returns the upstream path that the link `address` leads to, and the port's counterpart of that path.
    fn resolved(&self, address: &str) -> Option<(Target, Counterpart<'_>)> {
        let target = Target::of(address, &self.upstream, &self.links.maps, UPSTREAM)?;
        let counterpart = self.links.counterpart(&target)?;
        Some((target, counterpart))
    }

    /// Whether the port's link (`address`) leads to the right file or folder.
    /// Upstream's link leads to `theirs`, so the port's link must lead to the port's version of that, `counterpart`.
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
        let treats_file_as_folder =
            address.ends_with('/') && counterpart.page.is_some() && counterpart.path == own.path;
        is_same && !treats_file_as_folder && (counterpart.exists || own.is_on_site())
    }

    /// Returns the address with which the port's file should link to `counterpart`.
    /// `typed` is the address of upstream's link to `target`. The result copies its style where it can: a URL or a
    /// relative path, with or without `.md`.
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

    /// Returns the innermost port folder that holds `path` and has a `port-url` in the config, and that URL.
    fn site_of(&self, path: &str) -> Option<(&str, &str)> {
        let sites = self.links.maps.0.iter().filter_map(PORT);
        sites.filter(|(folder, _)| path::holds(folder, path)).max_by_key(|(folder, _)| folder.len())
    }
}

/// Whether upstream's link has the exact name of its file (`guide.md`), and not a short form (`guide`) or a folder.
fn names_its_file(target: &Target, counterpart: &Counterpart<'_>) -> bool {
    counterpart.page.and_then(|it| it.upstream.as_ref()).is_some_and(|it| *it.path == target.path)
}

//! Finds the references that the port broke: relative links, anchors, and paths in code spans.

use std::cell::LazyCell;

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;

use super::targets::{Lookup, Question};
use crate::align::Alignment;
use crate::align::links::address::{self, Target};
use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::Maps;
use crate::model::{Kind, Result, composed, path};
use crate::text::{Document, LoadedFile, MarkKind, Sentence};

/// The state of the link lint while it checks one file.
pub struct Links<'a> {
    pub snapshot: &'a Snapshot,
    /// The name and the folder of each upstream.
    pub upstreams: &'a [(&'a str, String)],
    pub targets: Lookup<'a>,
}

type TrustsAnchor<'a> = dyn FnMut(&str, &str) -> bool + 'a;

/// Pages of GitHub that a file at the top of a repository can link to as `../../NAME`, such as `../../issues`.
const GITHUB_PAGES: [&str; 10] = [
    "actions",
    "blob",
    "commits",
    "discussions",
    "issues",
    "labels",
    "pulls",
    "releases",
    "security",
    "wiki",
];

/// Resolves the relative link `destination` in the file `from`. Returns the path that it leads to, and the part after
/// `#`. Returns `None` for a link with a template placeholder, such as `{name}`.
pub fn link_target<'d>(from: &str, destination: &'d str) -> Option<(String, &'d str)> {
    if destination.contains(['{', '$', '<']) {
        return None;
    }
    let (file, fragment) = destination.split_once('#').unwrap_or((destination, ""));
    let file = file.split('?').next().unwrap_or_default();
    Some((
        Target::of(&file.replace("%2F", "/"), from, &Maps::default(), address::PORT)?.path,
        fragment,
    ))
}

impl Links<'_> {
    /// Returns a finding for each broken link or path in `port`, except for links that are broken upstream too. If
    /// `trusts_anchor(path, name)` is true, that anchor is assumed to exist, and its file is not read.
    pub fn check(
        &self,
        port: &LoadedFile,
        pair: &Alignment<'_>,
        trusts_anchor: &mut TrustsAnchor<'_>,
    ) -> Result<Vec<Finding>> {
        if port.is_link() {
            let is_as_broken = |it: &LoadedFile| {
                it.fingerprint() == port.fingerprint() && self.targets.find(&it.path).is_none()
            };
            let dangles = self.targets.find(&port.path).is_none()
                && !pair.upstream.as_ref().is_some_and(is_as_broken);
            let location =
                Location::new(&port.path, 1, String::from_utf8_lossy(&port.blob()?.bytes));
            let note = "this symbolic link leads nowhere";
            return Ok(Vec::from_iter(
                dangles.then(|| Finding::in_port(Kind::BrokenLink, location, note)),
            ));
        }
        let (upstream_document, _) = pair.documents();
        // Upstream's links, keyed by each spelling that the port may use: unchanged, and with the renames applied.
        let upstream_links = LazyCell::new(|| {
            self.targets.asked.borrow_mut().push(Question::RENAMES);
            let renames = pair.files.renames(&self.snapshot.config.rename);
            let mut all = HashMap::<_, HashSet<_>>::default();
            for link in upstream_document.links().into_iter().map(|link| link.destination) {
                [link.into(), renames.apply(link)]
                    .into_iter()
                    .for_each(|it| _ = all.entry(it).or_default().insert(link));
            }
            all
        });
        let is_broken_upstream = |link: &str| {
            let is_broken = |link: &&str| {
                pair.upstream.iter().any(|it| self.fault(it, link, &mut |_, _| false).is_some())
            };
            upstream_links.get(link).is_some_and(|all| all.iter().any(is_broken))
        };
        let links = port.document().links().into_iter().filter_map(|link| {
            Some((
                link.destination,
                link.sentence,
                self.fault(port, link.destination, trusts_anchor)?,
            ))
        });
        let links = links.filter(|(link, ..)| !is_broken_upstream(link));
        let paths = pair.upstream.iter().flat_map(|upstream| self.lost_paths(port, upstream));
        let finding = |(link, sentence, note): (&str, Sentence<'_>, String)| {
            let sentences = sentence.index()..sentence.index() + 1;
            let place = Location { sentences, ..Location::new(&port.path, sentence.line(), link) };
            Finding::in_port(Kind::BrokenLink, place, note)
        };
        Ok(links.chain(paths).chain(self.own_paths(port, upstream_document)).map(finding).collect())
    }

    fn fault(
        &self,
        from: &LoadedFile,
        destination: &str,
        trusts_anchor: &mut TrustsAnchor<'_>,
    ) -> Option<String> {
        let (target, fragment) = link_target(&from.path, destination)?;
        let page = target.trim_start_matches("../").split('/').next().unwrap_or_default();
        let Some(target) = self.targets.find_page(&target, &from.path) else {
            let is_github_page = target.starts_with("../../") && GITHUB_PAGES.contains(&page);
            return (!is_github_page).then(|| format!("there is no {target}"));
        };
        let is_line = fragment
            .strip_prefix('L')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if matches!(fragment, "" | "top") || is_line {
            return None;
        }
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        let name = composed(&fragment);
        let name = name.trim_start_matches("user-content-");
        (path::is_markdown(&target)
            && !trusts_anchor(&target, name)
            && !self.targets.anchors(&target)?.contains(name))
        .then(|| format!("{target} has no anchor #{fragment}"))
    }

    /// Finds the code spans in `port`, such as `scripts/run.sh`, that name a path which exists upstream but not in the
    /// port. Returns each with its sentence and a message.
    fn lost_paths<'f>(
        &self,
        port: &'f LoadedFile,
        upstream: &LoadedFile,
    ) -> impl Iterator<Item = (&'f str, Sentence<'f>, String)> {
        let looks_like_path = |code: &str| {
            code.contains(['/', '.'])
                && code.contains(char::is_alphanumeric)
                && !code.starts_with('/')
                && !code.contains([' ', ':', '('])
        };
        let spans = port
            .document()
            .marked()
            .filter(move |&(kind, code, _)| kind == MarkKind::Code && looks_like_path(code));
        let mut tops = self.upstreams.iter().map(|(_, folder)| &**folder);
        let top = tops.find(|folder| path::below(folder, &upstream.path).is_some()).unwrap_or(".");
        spans.filter_map(move |(_, code, sentence)| {
            let found = self.find(code, &upstream.path, top)?;
            let note = || format!("upstream has {found}, and the port has no such path");
            self.find(code, &port.path, ".").is_none().then(|| (code, sentence, note()))
        })
    }

    /// Finds code spans such as `../a.md` that only the port has, and that name a missing file. Paths that do not start
    /// with `../` are skipped, since most of those refer to the reader's own project.
    fn own_paths<'f>(
        &self,
        port: &'f LoadedFile,
        upstream: &Document,
    ) -> impl Iterator<Item = (&'f str, Sentence<'f>, String)> {
        let is_path = |code: &str| {
            let has_extension = code
                .rsplit('/')
                .next()
                .is_some_and(|name| name.trim_start_matches('.').contains('.'));
            code.starts_with("../")
                && has_extension
                && code.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c))
        };
        let spans = port
            .document()
            .marked()
            .filter(move |&(kind, code, _)| kind == MarkKind::Code && is_path(code));
        spans.filter_map(move |(_, code, sentence)| {
            let is_own = !upstream.all_text().contains(code);
            let note = || {
                format!("there is no {}", path::tidy(&path::join(path::split(&port.path).0, code)))
            };
            (is_own && self.find(code, &port.path, ".").is_none()).then(|| (code, sentence, note()))
        })
    }

    /// Resolves a path from a code span (`code`). `from` is the file that mentions the path. Tries that file's folder,
    /// and then each parent folder up to `top`.
    ///
    /// A name with no `/` is tried only in the file's own folder. Further up, `README.md` would match by chance.
    fn find(&self, code: &str, from: &str, top: &str) -> Option<String> {
        let folders = std::iter::successors(Some(path::split(from).0), |&folder| {
            (folder != "." && folder != top).then(|| path::split(folder).0)
        });
        let most_folders = if code.trim_end_matches('/').contains('/') { usize::MAX } else { 1 };
        let mut candidates =
            folders.take(most_folders).map(|folder| path::tidy(&path::join(folder, code)));
        candidates
            .find(|found| path::below(top, found).is_some() && self.targets.find(found).is_some())
    }
}

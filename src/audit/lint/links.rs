//! Relative links, anchors and paths that the port broke.

use std::cell::LazyCell;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};
use percent_encoding::percent_decode_str;

use crate::align::Alignment;
use crate::audit::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::model::{File, Kind, composed, path};
use crate::text::{LoadedFile, MarkKind, Sentence};

pub struct Links<'a> {
    snapshot: &'a Snapshot,
    upstreams: Vec<(&'a str, String)>,
    files: HashMap<&'a str, (&'a File, Anchors)>,
    folders: HashSet<&'a str>,
}

/// The anchors of a file, found when a link first asks. A file that is not Markdown has no list.
type Anchors = OnceLock<Option<HashSet<String>>>;

/// The file that a relative `destination` in the file `from` names, and its fragment.
fn resolve<'d>(from: &str, destination: &'d str) -> Option<(String, &'d str)> {
    let has_scheme = destination.split('/').next().is_some_and(|first| first.contains(':'));
    if has_scheme || destination.starts_with('/') || destination.contains(['{', '$', '<']) {
        return None;
    }
    let (file, fragment) = destination.split_once('#').unwrap_or((destination, ""));
    match file.split('?').next().unwrap_or_default() {
        "" => Some((from.to_owned(), fragment)),
        file => {
            let file = percent_decode_str(file).decode_utf8_lossy();
            Some((path::tidy(&path::join(path::split(from).0, &composed(&file))), fragment))
        }
    }
}

impl<'a> Links<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let (mut files, mut folders) = (HashMap::default(), HashSet::from_iter(["."]));
        for file in snapshot.listing() {
            files.insert(&*file.path, (file, Anchors::new()));
            let mut above = file.path.rmatch_indices('/').map(|(slash, _)| &file.path[..slash]);
            above.all(|folder| folders.insert(folder));
        }
        Self { snapshot, upstreams: snapshot.upstream_folders(), files, folders }
    }

    /// Whether there is such a file or folder, in this letter case.
    fn has(&self, path: &str) -> bool {
        self.files.contains_key(path) || self.folders.contains(path)
    }

    pub fn check(&self, port: &LoadedFile, pair: &Alignment<'_>) -> Vec<Finding> {
        let broken_upstream = LazyCell::new(|| {
            let renames = pair.files.renames(&self.snapshot.config.rename);
            let links = pair.upstream.iter().flat_map(|file| self.broken(file));
            let spellings = links.flat_map(|(link, ..)| [link.into(), renames.apply(link)]);
            spellings.collect::<HashSet<_>>()
        });
        let links = self.broken(port).filter(|(link, ..)| !broken_upstream.contains(*link));
        let paths = pair.upstream.iter().flat_map(|upstream| self.lost_paths(port, upstream));
        let finding = |(link, sentence, note): (&str, Sentence<'_>, String)| {
            let place = Location::new(&port.path, sentence.line(), link);
            Finding::in_port(Kind::BrokenLink, place, note)
        };
        links.chain(paths).map(finding).collect()
    }

    fn broken<'f>(
        &self,
        file: &'f LoadedFile,
    ) -> impl Iterator<Item = (&'f str, Sentence<'f>, String)> {
        let links = file.document().links().into_iter();
        links.filter_map(|link| {
            Some((link.destination, link.sentence, self.fault(file, link.destination)?))
        })
    }

    fn fault(&self, from: &LoadedFile, destination: &str) -> Option<String> {
        let (target, fragment) = resolve(&from.path, destination)?;
        if !self.has(&target) {
            return Some(format!("there is no {target}"));
        }
        let is_line = fragment
            .strip_prefix('L')
            .is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
        if matches!(fragment, "" | "top") || is_line {
            return None;
        }
        let (file, anchors) = self.files.get(&*target)?;
        let anchors = anchors.get_or_init(|| {
            let file = self.snapshot.loader.load(file).ok().filter(LoadedFile::is_markdown)?;
            Some(file.document().anchors())
        });
        let anchors = anchors.as_ref()?;
        let fragment = percent_decode_str(fragment).decode_utf8_lossy();
        (!anchors.contains(&*composed(&fragment)))
            .then(|| format!("{target} has no anchor #{fragment}"))
    }

    /// Code spans that name a file or folder upstream, and none in the port.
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

    /// A path is written from the file's folder or from one above it, up to `top`. A bare name
    /// counts in the file's own folder only: further up, `README.md` is anybody's.
    fn find(&self, code: &str, from: &str, top: &str) -> Option<String> {
        let folders = std::iter::successors(Some(path::split(from).0), |&folder| {
            (folder != "." && folder != top).then(|| path::split(folder).0)
        });
        let reach = if code.trim_end_matches('/').contains('/') { usize::MAX } else { 1 };
        let mut candidates =
            folders.take(reach).map(|folder| path::tidy(&path::join(folder, code)));
        candidates.find(|found| path::below(top, found).is_some() && self.has(found))
    }
}

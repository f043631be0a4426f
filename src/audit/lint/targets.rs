//! Looks up the files, folders and anchors that links lead to.

use std::cell::RefCell;
use std::sync::OnceLock;

use foldhash::{HashMap, HashSet};

use crate::audit::snapshot::Snapshot;
use crate::model::{File, Ids, path};
use crate::text::LoadedFile;

/// A path is followed through at most this many symbolic links.
const MOST_LINKS: usize = 8;

/// An index of the workspace's files and folders, in which the link lint looks up where links lead.
pub struct Targets<'a> {
    snapshot: &'a Snapshot,
    files: HashMap<&'a str, Known<'a>>,
    folders: HashSet<&'a str>,
}

/// A file that links may lead to, with its symbolic link target and its anchors, each read on first use.
struct Known<'a> {
    file: &'a File,
    /// The path that the file points to, if it is a symbolic link.
    link: OnceLock<Option<String>>,
    /// The anchor names that the file defines, such as `setup` for `# Setup`. `None` if it is not Markdown.
    anchors: OnceLock<Option<HashSet<String>>>,
}

impl<'a> Targets<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Self {
        let mut files = HashMap::default();
        let mut folders = HashSet::from_iter(["."]);
        for file in snapshot.listing() {
            files.insert(
                &*file.path,
                Known { file, link: OnceLock::new(), anchors: OnceLock::new() },
            );
            path::folders(&file.path).rev().all(|folder| folders.insert(folder));
        }
        Self { snapshot, files, folders }
    }

    /// Returns the lookups, such as whether a path exists, whose answers may differ from those in `earlier`. Returns
    /// `None` if a symbolic link has changed, since any path may lead through it.
    pub fn changes_since(&self, earlier: &Targets<'_>) -> Option<HashSet<Question>> {
        let mut changes = HashSet::default();
        for (own, other) in [(self, earlier), (earlier, self)] {
            let folders = own.folders.iter().filter(|it| !other.folders.contains(**it));
            changes.extend(folders.map(|folder| Question::is_there(folder)));
            for (path, Known { file, .. }) in &own.files {
                let counterpart = other.files.get(path).map(|it| it.file);
                if counterpart.is_some_and(|it| it.is_unchanged_from(file)) {
                    continue;
                }
                if file.link_target() != counterpart.and_then(File::link_target) {
                    return None;
                }
                changes.insert(Question::anchors_of(path));
                changes.extend(counterpart.is_none().then(|| Question::is_there(path)));
            }
        }
        Some(changes)
    }
}

/// The hash of one lookup made while linting a file, such as "does `a.md` exist?" or "which anchors does `a.md` have?".
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Question(u64);

impl Question {
    /// Recorded when a file's link lint uses the `[[rename]]` rules. If a rule is added, removed or edited, the file is
    /// linted again.
    pub const RENAMES: Self = Self(0);

    fn is_there(path: &str) -> Self {
        Self(Ids::hash(&[path]))
    }

    fn anchors_of(path: &str) -> Self {
        Self(Ids::hash(&[path, "#"]))
    }
}

/// Looks up link targets for the lint of one file. It records each lookup, so that a later audit can tell whether the
/// file must be linted again.
pub struct Lookup<'a> {
    targets: &'a Targets<'a>,
    pub asked: RefCell<Vec<Question>>,
}

impl<'a> Lookup<'a> {
    pub fn new(targets: &'a Targets<'a>) -> Self {
        Self { targets, asked: RefCell::default() }
    }

    /// Returns the path of the file or folder that `path` leads to, following symbolic links. Letter case must match.
    pub fn find(&self, path: &str) -> Option<String> {
        let Targets { snapshot, files, folders } = self.targets;
        let mut path = path.to_owned();
        for _ in 0..MOST_LINKS {
            self.asked.borrow_mut().push(Question::is_there(&path));
            if folders.contains(&*path) {
                return Some(path);
            }
            let mut ends =
                std::iter::once(path.len()).chain(path.rmatch_indices('/').map(|(slash, _)| slash));
            let Some((known, end)) = ends.find_map(|end| Some((files.get(&path[..end])?, end)))
            else {
                let is_outside =
                    path.starts_with("../") && snapshot.surroundings.has_outside(&path);
                return is_outside.then_some(path);
            };
            match known.link.get_or_init(|| known.file.link_target()) {
                // An absolute target differs from one machine to the next, so assume that it exists.
                Some(target) if target.starts_with('/') => return Some(path),
                Some(target) => {
                    path = path::tidy(
                        &(path::join(path::split(&path[..end]).0, target) + &path[end..]),
                    );
                }
                None => return (end == path.len()).then_some(path),
            }
        }
        None
    }

    /// Finds the file or folder at `path`. Failing that, finds the source of a generated page: `a.md` for `a.html`.
    ///
    /// `from` is the file that has the link. Most site generators serve `b.md` as the folder `b/`, so the link is also
    /// tried as if `from` were a folder. For example, `../c` in `docs/b.md` can lead to `docs/c.md`.
    pub fn find_page(&self, path: &str, from: &str) -> Option<String> {
        let source = |page: &str| {
            let stem = page.strip_suffix(".html").unwrap_or(page);
            let is_index = path::split(stem).1 == "index";
            let readme = is_index.then(|| path::join(path::split(stem).0, "README.md"));
            [format!("{stem}.md"), format!("{stem}.mdx")]
                .into_iter()
                .chain(readme)
                .find_map(|it| self.find(&it))
        };
        let deeper = || {
            let (folder, name) = path::split(from);
            let page = path::tidy(&[folder, name, &path::relative(folder, path)].join("/"));
            let is_page = !path::split(path).1.contains('.')
                && !matches!(name, "README.md" | "index.md" | "_index.md" | "SKILL.md");
            if is_page { source(&page) } else { None }
        };
        self.find(path).or_else(|| source(path)).or_else(deeper)
    }

    /// Returns the anchor names that the file at `path` defines. `None` if it is missing, unreadable or not Markdown.
    pub fn anchors(&self, path: &str) -> Option<&HashSet<String>> {
        self.asked.borrow_mut().push(Question::anchors_of(path));
        let Known { file, anchors, .. } = self.targets.files.get(path)?;
        let load = || self.targets.snapshot.loader.load(file).ok().filter(LoadedFile::is_markdown);
        anchors.get_or_init(|| Some(load()?.document().anchors())).as_ref()
    }
}

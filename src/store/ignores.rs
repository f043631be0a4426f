//! What git would leave out: what a `.gitignore` of the folder or of one above it matches, unless
//! it is tracked. Rules that are not committed, such as a user's global ones, do not count.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::disk::Entry;
use super::git::Repository;
use crate::audit::IgnoreRule;
use crate::model::path;

/// The rules that hold in one folder.
#[derive(Clone, Default)]
pub struct Ignores {
    /// The folder, with no link in its path.
    folder: PathBuf,
    innermost: Option<Arc<Rules>>,
    /// The rule that took out the folder itself, which is walked only for what is tracked in it.
    inherited: Option<IgnoreRule>,
    checkout: Option<Arc<Checkout>>,
}

/// One `.gitignore`, by its path from the root, and the next one above it.
struct Rules(Gitignore, String, Option<Arc<Rules>>);

struct Checkout {
    top: PathBuf,
    /// Sorted. Git is asked only once a rule has matched. `None` if it would not say.
    tracked: OnceLock<Option<Vec<String>>>,
}

impl Ignores {
    /// The rules of the folders above `disk`, which goes by `path`: up to the top of its
    /// repository or, outside one, up to `root`.
    pub fn above(disk: &Path, path: &str, root: &Path) -> Self {
        let Ok(folder) = disk.canonicalize() else { return Self::default() };
        let root = root.canonicalize().unwrap_or_default();
        let top = folder.ancestors().position(|it| it.join(".git").exists());
        let levels = top.or_else(|| folder.ancestors().position(|it| it == root)).unwrap_or(0);
        let mut ignores = Self::default();
        for (level, above) in folder
            .ancestors()
            .enumerate()
            .skip(1)
            .take(levels)
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            let path = path::tidy(&path::join(path, &"../".repeat(level)));
            ignores = Self { folder: above.to_owned(), ..ignores }
                .entered(&path, |name| above.join(name).exists());
            // Whoever names an ignored folder, such as a build's output, wants it compared.
            if folder
                .ancestors()
                .nth(level - 1)
                .is_some_and(|next| ignores.matching(next, true).is_some())
            {
                ignores.innermost = None;
            }
        }
        Self { folder, ..ignores }
    }

    /// With what the folder, which goes by `path`, adds itself. `has` says whether it holds a name.
    pub fn entered(mut self, path: &str, has: impl Fn(&str) -> bool) -> Self {
        if has(".git") && self.inherited.is_none() {
            let checkout = Checkout { top: self.folder.clone(), tracked: OnceLock::new() };
            (self.innermost, self.checkout) = (None, Some(checkout.into()));
        }
        let file = self.folder.join(".gitignore");
        if has(".gitignore") && file.symlink_metadata().is_ok_and(|found| found.is_file()) {
            let mut rules = GitignoreBuilder::new(&self.folder);
            // Git too passes over a line that it cannot read. The effect is that more is compared.
            rules.add(file);
            let rules = rules.build().unwrap_or_else(|_| Gitignore::empty());
            self.innermost =
                Some(Rules(rules, path::join(path, ".gitignore"), self.innermost).into());
        }
        self
    }

    /// The rules for what lies in `entry`, or else the rule that takes it out.
    pub fn judge(&self, entry: &Entry) -> Result<Option<Self>, IgnoreRule> {
        let is_dir = entry.kind.is_dir();
        if self.innermost.is_none() && !is_dir {
            return Ok(None);
        }
        let disk = self.folder.join(entry.disk.file_name().unwrap_or_default());
        match self.inherited.clone().or_else(|| self.matching(&disk, is_dir)) {
            Some(rule) if !self.checkout.as_ref().is_some_and(|it| it.tracks(&disk)) => Err(rule),
            inherited => Ok(is_dir.then(|| Self { folder: disk, inherited, ..self.clone() })),
        }
    }

    fn matching(&self, disk: &Path, is_dir: bool) -> Option<IgnoreRule> {
        let mut all = std::iter::successors(self.innermost.as_deref(), |rules| rules.2.as_deref());
        all.find_map(|Rules(rules, file, _)| match rules.matched(disk, is_dir) {
            Match::None => None,
            Match::Whitelist(_) => Some(None),
            Match::Ignore(rule) => {
                Some(Some(IgnoreRule { file: file.clone(), pattern: rule.original().to_owned() }))
            }
        })?
    }
}

impl Checkout {
    /// Whether git tracks the file at `disk`, or one in that folder. In doubt it does, so that
    /// nothing goes uncompared.
    fn tracks(&self, disk: &Path) -> bool {
        let tracked = self.tracked.get_or_init(|| {
            let git = self.top.join(".git");
            let is_empty = git.is_dir() && !git.join("index").exists();
            let mut tracked =
                if is_empty { Vec::new() } else { Repository::local(&self.top).tracked().ok()? };
            tracked.sort_unstable();
            Some(tracked)
        });
        let inside = disk.strip_prefix(&self.top).ok().and_then(Path::to_str).map(path::typed);
        let Some((tracked, inside)) = tracked.as_ref().zip(inside) else { return true };
        let folder = format!("{inside}/");
        let next = tracked.get(tracked.partition_point(|path| *path < folder));
        tracked.binary_search(&inside).is_ok() || next.is_some_and(|path| path.starts_with(&folder))
    }
}

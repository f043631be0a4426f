//! Runs the user's installed `git`, so that their credentials and proxies apply.

use std::io::{BufRead, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use tempfile::TempDir;

use super::credentials::without_credentials;
use crate::model::{Blob, Error, File, Mode, Result, Tree, composed, path};

/// Environment variables that git sets for a hook. This tool may be run from a hook, so it removes them when it calls
/// git. Otherwise every git command would act on the hook's repository instead of the intended one.
const INHERITED: [&str; 6] = [
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_COMMON_DIR",
    "GIT_PREFIX",
];

#[derive(Debug)]
pub struct Repository {
    /// The working directory for git commands.
    folder: PathBuf,
    /// The `--git-dir` of a bare repository. It is passed explicitly, since git can be configured to refuse a bare
    /// repository that it finds by itself.
    git_dir: Option<PathBuf>,
    /// Environment variables for git. Config settings may hold secrets, so they go here and not on the command line,
    /// which other users can read.
    pub(super) settings: Vec<(String, String)>,
    is_partial: OnceLock<bool>,
    _temporary: Option<TempDir>,
}

pub fn is_bare(folder: &Path) -> bool {
    folder.join("HEAD").is_file()
        && folder.join("objects").is_dir()
        && !folder.join(".git").exists()
}

/// One file or submodule of a commit, as `git ls-tree` lists it.
pub struct Listed {
    pub path: String,
    /// The file's mode, or `None` for a submodule.
    pub mode: Option<Mode>,
    pub object: String,
}

impl Repository {
    pub fn local(folder: &Path) -> Self {
        let git_dir = is_bare(folder).then(|| PathBuf::from("."));
        Self {
            folder: folder.to_owned(),
            git_dir,
            settings: Vec::new(),
            is_partial: OnceLock::new(),
            _temporary: None,
        }
    }

    /// In a commit hook, opens the repository at `folder` with the index that is being committed. This matters because
    /// `git commit PATH` and `git commit -a` use a temporary index. `None` outside a commit hook of this repository.
    pub fn committing(folder: &Path) -> Option<Self> {
        let index = std::env::var("GIT_INDEX_FILE").ok()?;
        let mut repository = Self::local(folder);
        let places =
            repository.run(&["rev-parse", "--show-toplevel", "--absolute-git-dir"]).ok()?;
        let (top, git_dir) = places.split_once('\n')?;
        let index = Path::new(top).join(index).canonicalize().ok()?;
        let is_own = index.parent() == Some(&Path::new(git_dir).canonicalize().ok()?);
        repository.settings.push(("GIT_INDEX_FILE".to_owned(), index.to_str()?.to_owned()));
        is_own.then_some(repository)
    }

    /// Opens the bare repository in `temporary`, which is deleted when the result is dropped. Git runs in `folder`.
    pub(super) fn temporary(
        temporary: TempDir,
        folder: &Path,
        settings: Vec<(String, String)>,
    ) -> Self {
        let git_dir = Some(temporary.path().to_owned());
        Self {
            folder: folder.to_owned(),
            git_dir,
            settings,
            is_partial: false.into(),
            _temporary: Some(temporary),
        }
    }

    pub(super) fn run_with(&self, arguments: &[&str], input: Stdio) -> Result<Vec<u8>> {
        let mut git = Command::new("git");
        INHERITED.iter().for_each(|name| _ = git.env_remove(name));
        git.current_dir(&self.folder).arg("--literal-pathspecs");
        git.args(["-c", "protocol.ext.allow=never", "-c", "clone.defaultRemoteName=origin"]);
        if let Some(git_dir) = &self.git_dir {
            git.arg("--git-dir").arg(git_dir);
        }
        // Callers search git's error messages for certain words, so those must be in English.
        git.envs(self.settings.iter().cloned()).env("LANGUAGE", "en");
        let output = git.args(arguments).stdin(input).output();
        let output = output.map_err(|error| Error::new(format_args!("cannot run git: {error}")))?;
        if output.status.success() {
            return Ok(output.stdout);
        }
        let message = String::from_utf8_lossy(&output.stderr);
        let message: Vec<_> = message.split_whitespace().map(without_credentials).collect();
        Err(Error::new(format_args!("git {} failed: {}", arguments[0], message.join(" "))))
    }

    pub(super) fn run(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.run_with(arguments, Stdio::null())?).trim_end().to_owned())
    }

    /// Returns the full hash of the commit at `rev`, if there is one.
    pub fn commit(&self, rev: &str) -> Option<String> {
        self.run(&[
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{rev}^{{commit}}"),
        ])
        .ok()
    }

    /// Returns the path from the top of the repository to the folder in which git runs.
    pub fn prefix(&self) -> Result<String> {
        self.run(&["rev-parse", "--show-prefix"])
    }

    /// Lists the files and submodules that `commit` has at or below `paths`. All paths start at the top of the
    /// repository.
    pub fn list(&self, commit: &str, paths: &[String]) -> Result<Vec<Listed>> {
        let mut arguments = vec!["ls-tree", "-r", "-z", "--full-tree", commit, "--"];
        arguments.extend(paths.iter().map(String::as_str));
        let listing = String::from_utf8(self.run_with(&arguments, Stdio::null())?)
            .map_err(|_| Error::new("a file name in the source is not UTF-8"))?;
        let entries = listing.split('\0').filter_map(|entry| {
            let (about, path) = entry.split_once('\t')?;
            let mode = about.split(' ').next()?;
            let object = about.rsplit(' ').next()?.to_owned();
            Some(Listed { path: path.to_owned(), mode: Mode::of_git(mode), object })
        });
        Ok(entries.collect())
    }

    /// Reads the content of each file in `listed` from git. Submodules are skipped.
    pub fn read(&self, mut listed: Vec<Listed>) -> Result<Vec<File>> {
        listed.retain(|entry| entry.mode.is_some());
        let objects = Vec::from_iter(listed.iter().map(|it| &*it.object));
        self.fetch_missing(&objects)?;
        let answer = self.objects(&objects.join("\n"))?;
        let mut answer = &answer[..];
        let file = |Listed { path, mode, .. }| {
            let bytes = next_object(&mut answer)
                .ok_or_else(|| Error::in_file(&path, "git does not have its content"))?;
            Ok(File::stored(path, Blob { bytes, mode }))
        };
        listed.into_iter().map(file).collect()
    }

    /// Reads the files below `folder` at `commit`. Also returns the paths of the submodules there, which are not read.
    pub fn tree(&self, commit: &str, folder: &str) -> Result<(Tree, Vec<String>)> {
        let inside = |entry: Listed| {
            let path = path::below(folder, &entry.path).filter(|path| !path.is_empty())?.to_owned();
            Some(Listed { path, ..entry })
        };
        let listed = self.list(commit, &[folder.to_owned()])?;
        let listed = Vec::from_iter(listed.into_iter().filter_map(inside));
        let submodules =
            listed.iter().filter(|it| it.mode.is_none()).map(|it| it.path.clone()).collect();
        Ok((Tree::from_iter(self.read(listed)?), submodules))
    }

    /// Returns the output of `git cat-file --batch` for `names`, which has one object name on each line.
    fn objects(&self, names: &str) -> Result<Vec<u8>> {
        self.run_with(&["cat-file", "--batch"], input(names)?)
    }

    /// Reads the files that `commit` has at `paths`, which are relative to the folder in which git runs. An empty
    /// `commit` means the index.
    pub fn files(&self, commit: &str, paths: &[String]) -> Result<Vec<File>> {
        let paths = || paths.iter().filter(|path| !path.contains('\n'));
        let answer =
            self.objects(&String::from_iter(paths().map(|it| format!("{commit}:./{it}\n"))))?;
        let mut answer = &answer[..];
        let file = |path: &String| {
            Some(File::stored(&**path, Blob { bytes: next_object(&mut answer)?, mode: None }))
        };
        Ok(paths().filter_map(file).collect())
    }

    /// Reads the versions of the file at `path`, newest first: from the index, then from the last commits that changed
    /// it.
    pub fn versions(&self, path: &str) -> Result<Vec<File>> {
        const MOST_COMMITS: &str = "--max-count=50";
        let commits = self.run(&["rev-list", MOST_COMMITS, "HEAD", "--", path]).unwrap_or_default();
        let revisions: Vec<_> = std::iter::once("").chain(commits.lines()).collect();
        let answer = self
            .objects(&String::from_iter(revisions.iter().map(|it| format!("{it}:./{path}\n"))))?;
        let mut answer = &answer[..];
        let found = revisions.iter().filter_map(|_| next_object(&mut answer));
        Ok(found.map(|bytes| File::stored(path, Blob { bytes, mode: None })).collect())
    }

    /// Lists the tracked files below the folder in which git runs, with paths relative to that folder.
    pub fn tracked(&self) -> Result<Vec<String>> {
        Ok(self
            .run(&["ls-files", "-z"])?
            .split_terminator('\0')
            .map(|path| composed(path).into_owned())
            .collect())
    }

    /// Returns the paths of the two ignore files that are never committed: the user's global one, then
    /// `.git/info/exclude`, which overrides it. They need not exist.
    pub fn exclude_files(&self) -> Vec<PathBuf> {
        let variable = |name| std::env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let by_default = || {
            let home = || Some(variable("HOME").or_else(std::env::home_dir)?.join(".config"));
            Some(variable("XDG_CONFIG_HOME").or_else(home)?.join("git/ignore"))
        };
        let global = self.run(&["config", "--path", "core.excludesFile"]).ok().map(PathBuf::from);
        let own = if self.folder.join(".git").is_dir() {
            Some(".git/info/exclude".to_owned())
        } else {
            self.run(&["rev-parse", "--git-path", "info/exclude"]).ok()
        };
        global.or_else(by_default).into_iter().chain(own.map(PathBuf::from)).collect()
    }

    /// Whether the commit `old` is `new`, or an ancestor of `new`.
    pub fn is_ancestor(&self, old: &str, new: &str) -> bool {
        self.run(&["merge-base", "--is-ancestor", old, new]).is_ok()
    }

    /// Whether `commit` is one of `tips`, or an ancestor of one. Tips that this repository lacks are skipped.
    pub fn is_reachable<'a>(&self, commit: &str, tips: impl Iterator<Item = &'a str>) -> bool {
        let range = format!("{commit}\n") + &String::from_iter(tips.map(|tip| format!("^{tip}\n")));
        // `--missing` keeps a partial clone from fetching the `tips` that it lacks.
        let arguments =
            ["rev-list", "--max-count=1", "--missing=allow-any", "--ignore-missing", "--stdin"];
        input(&range)
            .and_then(|range| self.run_with(&arguments, range))
            .is_ok_and(|it| it.is_empty())
    }

    /// Whether the repository at `url` has a branch, a tag or another ref of this name.
    pub fn has_ref(&self, url: &str, name: &str) -> bool {
        let refs = self.run(&["ls-remote", "--", url, name]).unwrap_or_default();
        let full =
            ["", "refs/", "refs/tags/", "refs/heads/"].map(|start| format!("\t{start}{name}"));
        refs.lines().any(|line| full.iter().any(|name| line.ends_with(name)))
    }

    /// Returns the object id that git would give each of `files`.
    pub fn object_names(&self, files: &[PathBuf]) -> Result<Vec<String>> {
        let paths = String::from_iter(files.iter().map(|file| format!("{}\n", file.display())));
        let names =
            self.run_with(&["hash-object", "--no-filters", "--stdin-paths"], input(&paths)?)?;
        Ok(String::from_utf8_lossy(&names).lines().map(str::to_owned).collect())
    }

    /// In a partial clone, fetches all missing objects among `names` at once, since `git cat-file` would open a
    /// connection for each. To make git fetch them, this runs `git pack-objects` and discards the output.
    pub fn fetch_missing(&self, names: &[&str]) -> Result<()> {
        let is_partial = || {
            let promisors = r"^extensions\.partialclone$|^remote\..*\.promisor$";
            self.run(&["config", "--get-regexp", promisors]).is_ok()
        };
        if names.len() > 1 && *self.is_partial.get_or_init(is_partial) {
            let arguments = ["pack-objects", "--quiet", "--stdout", "--window=0"];
            self.run_with(&arguments, input(&(names.join("\n") + "\n"))?)?;
        }
        Ok(())
    }

    /// Whether this repository was cloned with only the newest part of its history.
    pub fn is_shallow(&self) -> Result<bool> {
        Ok(self.run(&["rev-parse", "--is-shallow-repository"])? == "true")
    }

    /// Reads the bytes of each git object in `names`. A missing object gives an empty vector.
    pub fn contents(&self, names: &[&str]) -> Result<Vec<Vec<u8>>> {
        let answer = self.objects(&names.join("\n"))?;
        let mut answer = &answer[..];
        Ok(names.iter().map(|_| next_object(&mut answer).unwrap_or_default()).collect())
    }
}

/// Takes the next object from the output of `git cat-file --batch`, where each is `<id> <type> <size>\n<bytes>\n`.
fn next_object(answer: &mut &[u8]) -> Option<Vec<u8>> {
    let mut header = String::new();
    answer.read_line(&mut header).ok()?;
    let size: usize = header.trim_end().rsplit(' ').next()?.parse().ok()?;
    let mut bytes = vec![0; size + 1];
    answer.read_exact(&mut bytes).ok()?;
    bytes.pop();
    Some(bytes)
}

/// Turns `text` into standard input for git. It uses a temporary file, since pipes for both input and output can
/// deadlock.
fn input(text: &str) -> Result<Stdio> {
    let file = tempfile::tempfile().and_then(|mut file| {
        file.write_all(text.as_bytes()).and_then(|()| file.rewind()).map(|()| file)
    });
    Ok(file.map_err(Error::new)?.into())
}

//! Fetches a repository from its URL, using the workspace's git connection settings. A fetch normally connects once, so
//! that credentials are asked for only once.

use std::path::Path;
use tempfile::TempDir;

use super::credentials::without_credentials;
use super::git::Repository;
use crate::model::{Error, Result};

/// Matches the keys of git's config that affect how it connects to a server.
const CONNECTION_SETTINGS: &str =
    r"^(http|url|credential|protocol|ssh)\.|^core\.(sshcommand|askpass|gitproxy)$";

/// The lengths of a full commit hash, in git's two object formats.
const SHA1_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// Part of the error message for a repository that was reached, but lacks the requested revision.
pub const NO_REVISION: &str = "has no revision";

/// Fetches `rev` from `url` into a temporary repository. Unless `wants_history` is set, tries to fetch only that
/// commit.
pub fn fetch(workspace: &Path, url: &str, rev: &str, wants_history: bool) -> Result<Repository> {
    let is_hex = rev.bytes().all(|byte| byte.is_ascii_hexdigit());
    let is_commit = is_hex && matches!(rev.len(), SHA1_DIGITS | SHA256_DIGITS);
    let is_name =
        !is_hex && rev.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte));
    let shallow = match rev {
        _ if wants_history => None,
        "HEAD" => Some(clone(workspace, url, &["--depth=1"])),
        // Use `git fetch` here, and not `git clone --branch`. If a branch and a tag share the name, `--branch` picks
        // the branch, while other git commands pick the tag.
        _ if is_name => Some(one_commit(workspace, url, &format!("{rev}:refs/{rev}"), "sha1")),
        _ if is_commit && rev.len() == SHA1_DIGITS => Some(one_commit(workspace, url, rev, "sha1")),
        _ if is_commit => Some(one_commit(workspace, url, rev, "sha256")),
        _ => None,
    };
    let is_unsupported = |error: &Error| {
        let causes = ["shallow", "unadvertised", "not our ref", "mismatched algorithms"];
        causes.iter().any(|it| error.to_string().contains(it))
    };
    match shallow {
        Some(Err(error)) if error.to_string().contains("couldn't find remote ref") => {
            return Err(Error::in_file(
                &without_credentials(url),
                format!("{NO_REVISION} `{rev}`"),
            ));
        }
        Some(result) if !result.as_ref().is_err_and(is_unsupported) => return result,
        _ => {}
    }
    // A clone fetches only branches and tags, so another ref, such as `pull/1/head`, needs its own refspec. The `*` in
    // the refspec keeps git from failing if there is no such ref.
    let name = rev.split(['~', '^']).next().unwrap_or_default().trim_start_matches("refs/");
    let is_other = name.contains('/')
        && !name.starts_with("heads/")
        && !name.starts_with("tags/")
        && !name.contains([':', '*', ' ', '@']);
    let other = format!("--config=remote.origin.fetch=+refs/{name}*:refs/{name}*");
    let repository = clone(workspace, url, &Vec::from_iter(is_other.then_some(&*other)))?;
    if is_commit && repository.commit(rev).is_none() {
        _ = repository.run(&["fetch", "--quiet", "--", url, rev]);
    }
    Ok(repository)
}

fn clone(workspace: &Path, url: &str, options: &[&str]) -> Result<Repository> {
    created(workspace, &[&["clone", "--quiet", "--bare"], options, &["--", url]].concat())
}

fn one_commit(workspace: &Path, url: &str, refspec: &str, hash: &str) -> Result<Repository> {
    let format = format!("--object-format={hash}");
    let repository = created(workspace, &["init", "--quiet", "--bare", &format])?;
    repository.run(&["fetch", "--quiet", "--depth=1", "--no-tags", "--", url, refspec])?;
    Ok(repository)
}

/// Runs `git clone` or `git init`, with a new temporary folder appended to `command` as its last argument.
fn created(workspace: &Path, command: &[&str]) -> Result<Repository> {
    let folder = TempDir::new()
        .map_err(|error| Error::new(format_args!("cannot make a temporary folder: {error}")))?;
    let mut git = Repository::local(workspace);
    git.settings = own_settings(workspace, folder.path());
    git.run(&[command, &[&folder.path().to_string_lossy()]].concat())?;
    Ok(Repository::temporary(folder, workspace, git.settings))
}

/// Returns, as environment variables, the git connection settings that only the workspace's repository has. An example
/// is the HTTP header that authenticates a CI job. A setting that git also reports in the unrelated folder `elsewhere`
/// is global, and is left out so that git does not apply it twice.
fn own_settings(workspace: &Path, elsewhere: &Path) -> Vec<(String, String)> {
    let [own, common] = [workspace, elsewhere].map(|folder| {
        Repository::local(folder)
            .run(&["config", "-z", "--get-regexp", CONNECTION_SETTINGS])
            .unwrap_or_default()
    });
    let mut common = Vec::from_iter(common.split_terminator('\0'));
    let is_own = |entry: &&str| {
        common.iter().position(|it| it == entry).map(|nth| common.remove(nth)).is_none()
    };
    let first = std::env::var("GIT_CONFIG_COUNT")
        .ok()
        .and_then(|count| count.parse().ok())
        .unwrap_or(0_usize);
    let mut settings = Vec::new();
    for (entry, nth) in own.split_terminator('\0').filter(is_own).zip(first..) {
        let (key, value) = entry.split_once('\n').unwrap_or((entry, "true"));
        settings.extend([
            (format!("GIT_CONFIG_KEY_{nth}"), key.to_owned()),
            (format!("GIT_CONFIG_VALUE_{nth}"), value.to_owned()),
            ("GIT_CONFIG_COUNT".to_owned(), (nth + 1).to_string()),
        ]);
    }
    settings
}

/// Finds a git remote of the local `clone` that has `commit`, and returns the remote's URL as git's config has it.
/// `rev` is what the user called the commit. If it names a remote, as `upstream/main` does, that remote is preferred.
pub fn url_with_commit(clone: &Repository, commit: &str, rev: &str) -> Option<String> {
    let names = clone.run(&["remote"]).ok()?;
    let mut names = Vec::from_iter(names.lines());
    // A fork (usually `origin`) has upstream's commits too, but is the wrong place to sync from. So prefer the remote
    // that `rev` names, then `upstream`.
    let is_named = |name: &str| rev.split('/').rev().skip(1).any(|part| part == name);
    names.sort_by_key(|&name| (!is_named(name), name != "upstream", name != "origin"));
    let is_known_there = |name: &str| {
        let branches = format!("refs/remotes/{name}");
        let found = clone.run(&["for-each-ref", "--count=1", "--contains", commit, &branches]);
        found.is_ok_and(|found| !found.is_empty())
    };
    // A bare clone, or a clone of a single tag, has no remote-tracking branches, so ask the remote itself.
    let is_there = |name: &str| {
        let refs = clone.run(&["ls-remote", "--", name]).unwrap_or_default();
        clone.is_reachable(commit, refs.lines().filter_map(|line| line.split('\t').next()))
    };
    let name = names
        .iter()
        .find(|it| is_known_there(it))
        .or_else(|| names.iter().find(|it| is_there(it)))?;
    clone.run(&["config", &format!("remote.{name}.url")]).ok()
}

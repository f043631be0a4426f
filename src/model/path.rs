//! Helpers for paths. A path is a string that is relative to the project's root and uses `/` on every system.

use std::fmt;

use globset::{GlobBuilder, GlobMatcher};
use serde::{Deserialize, Serialize};

use super::unicode::composed;

/// Joins `folder` and the relative path `rest`. The root folder is written `.`.
pub fn join(folder: &str, rest: &str) -> String {
    match (folder, rest) {
        ("." | "", _) => rest.to_owned(),
        (_, "") => folder.to_owned(),
        _ => [folder.trim_end_matches('/'), "/", rest].concat(),
    }
}

/// Returns the part of `path` below `folder`: `b/c` for `a/b/c` in `a`. Empty if the two are equal, and `None` if
/// `path` is outside `folder`.
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if folder == "." {
        return Some(path);
    }
    let rest = path.strip_prefix(folder.trim_end_matches('/'))?;
    if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` equals `folder` or is inside it. Unlike [`below`], this does not count `../a` as inside the folder
/// `.`.
pub fn holds(folder: &str, path: &str) -> bool {
    below(folder, path).is_some_and(|rest| rest != ".." && !rest.starts_with("../"))
}

/// Returns the relative path from `folder` to `path`. Both must be relative to the same root and contain no `..`.
pub fn relative(folder: &str, path: &str) -> String {
    let parts = |path| str::split(path, '/').filter(|part| !matches!(*part, "" | "."));
    let shared = parts(folder).zip(parts(path)).take_while(|(a, b)| a == b).count();
    let up = parts(folder).skip(shared).map(|_| "..");
    tidy(&Vec::from_iter(up.chain(parts(path).skip(shared))).join("/"))
}

/// Returns the folders that hold `path`, outermost first: `a` and `a/b` for `a/b/c.md`.
pub fn folders(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}

/// Splits `path` into its folder and its file name. The folder is `.` if `path` has no `/`.
pub fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or((".", path))
}

/// Removes `.` and doubled `/` from `path`, and resolves `..` where it can: `a/./b//../c` becomes `a/c`.
pub fn tidy(path: &str) -> String {
    let mut tidy = String::with_capacity(path.len());
    tidy.extend(path.starts_with('/').then_some('/'));
    let root = tidy.len();
    // How many components of `tidy` are not `..`. Each later `..` in `path` removes one of them.
    let mut names = 0;
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part == ".." && names > 0 {
            tidy.truncate(tidy.rfind('/').unwrap_or(0).max(root));
            names -= 1;
        } else {
            tidy.extend([if tidy.len() > root { "/" } else { "" }, part]);
            names += usize::from(part != "..");
        }
    }
    if tidy.is_empty() { ".".to_owned() } else { tidy }
}

/// Normalises a path that a person typed: `\` becomes `/`, Unicode is composed, and the result is [`tidy`].
pub fn typed(path: &str) -> String {
    tidy(&composed(path).replace('\\', "/"))
}

/// Whether `path` has the extension of a Markdown file. Only such files are split into sentences.
pub fn is_markdown(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| {
        ["md", "markdown", "mdx", "mdc", "qmd", "rmd"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}

/// Whether an untrusted path stays inside the folder that it is joined to, and out of `.git`.
pub fn is_confined(path: &str) -> bool {
    let is_git = |part: &str| {
        let name = part.trim_end_matches(['.', ' ']);
        name.eq_ignore_ascii_case(".git") || name.eq_ignore_ascii_case("git~1")
    };
    let has_drive = cfg!(windows) && path.contains(':');
    !has_drive
        && path.split(['/', '\\']).all(|part| !matches!(part, "" | "." | "..") && !is_git(part))
}

/// Selects paths: one file, a folder with everything in it, or a pattern with `*`, `**`, `?` and `{a,b}`.
///
/// Square brackets match literally, because files named `[id].md` are common and character classes are rare.
#[derive(Clone, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Glob {
    text: String,
    matcher: Option<GlobMatcher>,
}

impl Glob {
    /// Whether `text` is a pattern and not a plain path.
    pub fn is_pattern(text: &str) -> bool {
        text.contains(['*', '?'])
    }

    /// Whether `text` holds a choice such as `{a,b}`.
    pub fn has_choice(text: &str) -> bool {
        text.split_once('{')
            .and_then(|(_, rest)| rest.split_once('}'))
            .is_some_and(|(inside, _)| inside.contains(','))
    }

    /// Joins `globs` with commas, for a message.
    pub fn list(globs: &[Self]) -> String {
        Vec::from_iter(globs.iter().map(|glob| &*glob.text)).join(", ")
    }

    /// Whether the glob selects `path`. A lone `*` selects every path.
    pub fn matches(&self, path: &str) -> bool {
        // A glob with no `*` or `?` may also match a folder above `path`. So `{a,b}` selects everything inside the
        // folders `a` and `b`, just as `a` selects everything inside `a`.
        let is_plain = !Self::is_pattern(&self.text);
        let mut folders = folders(path);
        self.matcher.as_ref().is_some_and(|matcher| {
            self.text == "*"
                || matcher.is_match(path)
                || is_plain && folders.any(|it| matcher.is_match(it))
        }) || below(&self.text, path).is_some()
    }

    /// Returns the glob's leading components that have no wildcard: `docs` for `docs/*.md`. Every path that the glob
    /// selects starts with them.
    pub fn base(&self) -> &str {
        match self.text.find(['*', '?', '{']) {
            Some(wild) => self.text[..wild].rsplit_once('/').map_or(".", |(folder, _)| folder),
            None => &self.text,
        }
    }
}

impl std::str::FromStr for Glob {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = typed(text);
        if !Self::is_pattern(&text) && !Self::has_choice(&text) {
            return Ok(Self { text, matcher: None });
        }
        let escaped = text.replace('[', "\\[").replace(']', "\\]");
        match GlobBuilder::new(&escaped).literal_separator(true).backslash_escape(true).build() {
            Ok(glob) => Ok(Self { text, matcher: Some(glob.compile_matcher()) }),
            Err(error) => Err(format!("`{text}` is not a valid glob: {}", error.kind())),
        }
    }
}

impl TryFrom<String> for Glob {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Glob> for String {
    fn from(glob: Glob) -> Self {
        glob.text
    }
}

impl fmt::Display for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl fmt::Debug for Glob {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tidy_path_has_its_steps_up_at_the_start() {
        for (path, tidied) in [
            ("a/./b//../c/", "a/c"),
            ("a/../../b/..", ".."),
            ("/a/..", "/"),
            ("/../a", "/../a"),
            ("a/..", "."),
        ] {
            assert_eq!(tidy(path), tidied);
        }
    }

    #[test]
    fn a_star_stays_in_its_folder_and_brackets_are_literal() {
        let matches = |glob: &str, path| glob.parse::<Glob>().unwrap().matches(path);
        assert!(matches("skills/*/SKILL.md", "skills/a/SKILL.md"));
        assert!(!matches("skills/*.md", "skills/a/b.md"));
        assert!(matches("app/[id]/**", "app/[id]/a.md") && !matches("app/[id]/**", "app/i/a.md"));
        assert!(matches(".\\skills\\", "skills/a/b.md") && !matches("skills", "skills-old/a.md"));
    }

    #[test]
    fn a_confined_path_cannot_climb_or_enter_git() {
        assert!(is_confined("a/.github/b.md"));
        for path in ["../a", "a/../../b", "/etc/a", "a/.GIT/config", "a\\..\\b", ""] {
            assert!(!is_confined(path), "{path}");
        }
    }
}

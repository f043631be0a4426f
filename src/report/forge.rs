//! Builds links to commits, pull requests and files on known git hosts, such as GitHub.

use crate::model::Commit;

/// A repository on a git hosting site whose URL scheme is known, such as GitHub.
pub struct Forge {
    pub repository: String,
    routes: &'static Routes,
}

/// The parts of a URL that differ between git hosting sites, such as `pull` and `-/merge_requests`.
struct Routes {
    host: &'static str,
    commit: &'static str,
    request: &'static str,
    file: &'static str,
    /// The text between the path and the line number in a link to a line: `#lines-` in `a.md#lines-7`.
    line: &'static str,
}

#[rustfmt::skip]
const SITES: [Routes; 4] = [
    Routes { host: "github.com", commit: "commit", request: "pull", file: "blob", line: "?plain=1#L" },
    Routes { host: "gitlab.com", commit: "-/commit", request: "-/merge_requests", file: "-/blob", line: "?plain=1#L" },
    Routes { host: "codeberg.org", commit: "commit", request: "pulls", file: "src/commit", line: "?display=source#L" },
    Routes { host: "bitbucket.org", commit: "commits", request: "pull-requests", file: "src", line: "#lines-" },
];

impl Forge {
    /// Parses an https or ssh git URL. Returns `None` for an unknown host, or a path with unusual characters.
    pub fn of(origin: &str) -> Option<Self> {
        let address = origin.split_once("://").map_or(origin, |(_, rest)| rest);
        let (host, path) = address.rsplit('@').next()?.split_once(['/', ':'])?;
        let routes = SITES.iter().find(|site| site.host.eq_ignore_ascii_case(host))?;
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "._-/".contains(c));
        is_plain.then(|| Self { repository: format!("https://{}/{path}", routes.host), routes })
    }

    pub fn commit(&self, id: &str) -> String {
        format!("{}/{}/{id}", self.repository, self.routes.commit)
    }

    /// Returns the URL of the pull request that contained `commit`, or else the URL of the commit itself.
    pub fn change(&self, commit: &Commit) -> String {
        match commit.pull_request {
            Some(number) => format!("{}/{}/{number}", self.repository, self.routes.request),
            None => self.commit(&commit.id),
        }
    }

    /// Returns `[before, after]`, the fixed parts of a link to a line of a file at `commit`. The whole URL is
    /// `{before}{path}{after}{line}`.
    pub fn source(&self, commit: &str) -> [String; 2] {
        [format!("{}/{}/{commit}/", self.repository, self.routes.file), self.routes.line.to_owned()]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_known_forge_is_linked_however_its_address_is_written() {
        let commit = Commit { pull_request: Some(7), ..Commit::default() };
        let link = |origin| Forge::of(origin).map(|forge| forge.change(&commit));
        for origin in
            ["https://github.com/a/b", "git@github.com:a/b.git", "ssh://git@github.com/a/b.git/"]
        {
            assert_eq!(link(origin).as_deref(), Some("https://github.com/a/b/pull/7"));
        }
        assert_eq!(
            [link("https://example.org/a/b"), link("https://github.com/a/b)[")],
            [None, None]
        );
    }
}

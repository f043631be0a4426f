//! Parses the commit messages that GitHub, GitLab, Codeberg and Bitbucket write when they merge a pull request.

/// Returns the number and the title of the pull request that a merge commit's `message` names.
pub fn pull_request(message: &str) -> Option<(u32, &str)> {
    let mut lines = message.lines().filter(|line| !line.is_empty());
    let subject = lines.next()?;
    let below = lines.next().unwrap_or(subject);
    let github = || Some((subject.strip_prefix("Merge pull request #")?, below));
    let gitlab = || Some((message.split_once("\nSee merge request ")?.1.split_once('!')?.1, below));
    let codeberg = || {
        let (title, rest) = subject.strip_prefix("Merge pull request '")?.rsplit_once("' (#")?;
        Some((rest, title))
    };
    let bitbucket =
        || Some((subject.strip_prefix("Merged in ")?.rsplit_once("(pull request #")?.1, below));
    let (rest, title) = github().or_else(codeberg).or_else(bitbucket).or_else(gitlab)?;
    let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
    Some((digits.parse().ok()?, title))
}

/// Returns the pull request number that a squash merge puts at the end of a subject: 12 for `Fix the oven (#12)`.
pub fn squashed(subject: &str) -> Option<u32> {
    subject.strip_suffix(')')?.rsplit_once("(#")?.1.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::pull_request;

    #[test]
    fn each_forge_gives_its_number_and_its_title() {
        for message in [
            "Merge pull request #7 from a/b\n\nIt's hot (#3)\n",
            "Merge branch 'b' into 'main'\n\nIt's hot (#3)\n\nSee merge request a/b!7\n",
            "Merge pull request 'It's hot (#3)' (#7) from b into main\n\nReviewed-on: x\n",
            "Merged in b (pull request #7)\n\nIt's hot (#3)\n\nApproved-by: x\n",
        ] {
            assert_eq!(pull_request(message), Some((7, "It's hot (#3)")), "{message}");
        }
        assert_eq!(pull_request("Merge branch 'main' into b\n"), None);
    }
}

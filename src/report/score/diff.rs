//! Renders the output of the `diff` command: every difference, word by word, with its reason.

use rayon::prelude::*;

use super::since;
use super::view::Scored;
use crate::audit::compare::Renamed;
use crate::audit::{Audit, Finding, Passage};
use crate::formats::config::Maps;
use crate::model::path::{self, Glob};
use crate::model::visible::show;
use crate::model::{Flag, Result, Status, counted};
use crate::report::display::terminal::{FAINT, STRONG, marked, painted};
use crate::report::json::{self, SinceJson};
use crate::report::passage::{self, Length, Reading};

/// Which differences to show.
#[derive(Debug)]
pub struct Filter<'a> {
    /// Show only files whose upstream or port path matches one of these globs. Empty means all files.
    pub files: Vec<Glob>,
    /// Show only findings with one of these statuses. Empty means any status.
    pub statuses: Vec<Status>,
    /// Show only findings with one of these flags, such as `negation`. Empty means all findings.
    pub flags: Vec<Flag>,
    /// Show at most this many passages, the most serious first.
    pub limit: Option<usize>,
    /// How many sentences of context to show before and after a passage.
    pub context: usize,
    /// The config's pairs of upstream and port folders. They let a glob omit the port's folder, so that `a.md` matches
    /// `port/a.md`.
    pub maps: &'a Maps,
}

impl Filter<'_> {
    /// Whether any of `paths` passes the `files` filter.
    pub fn covers<'a>(&self, paths: impl IntoIterator<Item = &'a str>) -> bool {
        // With `diff ./up ./port`, the compared paths start with `./`. A glob never does, so tidy each path first.
        let matches = |path| {
            let spellings = [&path::tidy(path), self.maps.within_port(path)];
            self.files.iter().any(|glob| spellings.iter().any(|path| glob.matches(path)))
        };
        self.files.is_empty() || paths.into_iter().any(matches)
    }
}

/// Returns the passages that pass `filter`, and how many there were before `filter.limit` was applied.
fn passages<'a>(scored: &'a Scored, filter: &Filter<'_>) -> (Vec<Passage<'a>>, usize) {
    let shows = |finding: &Finding| {
        let upstream = finding.upstream.as_ref().map(|place| &*place.path);
        (filter.statuses.is_empty() || filter.statuses.contains(&finding.status))
            && (filter.flags.is_empty() || finding.flags.iter().any(|it| filter.flags.contains(it)))
            && scored.is_new(finding)
            && filter.covers(upstream.into_iter().chain([&*finding.file]))
    };
    let Some(limit) = filter.limit else {
        let all = Passage::all(&scored.audit.findings, shows);
        let total = all.len();
        return (all, total);
    };
    let mut worst = scored.worst_of(shows);
    let total = worst.len();
    worst.truncate(limit);
    (worst, total)
}

/// Renders the passages for a terminal.
///
/// Renamed sentences are listed too by default. A filter by status or flag, a limit, or `--since` hides them.
pub fn text(scored: &Scored, filter: &Filter<'_>) -> Result<String> {
    let (passages, total) = passages(scored, filter);
    let audit = &scored.audit;
    let length = if filter.files.is_empty() { Length::Bounded } else { Length::Whole };
    let readings = scored.read(&passages, filter.context)?;
    let entry = |it: &Reading<'_>| {
        (it.passage.first().file.clone(), it.passage.line(), passage::text(it, length))
    };
    let mut entries: Vec<_> = readings.par_iter().map(entry).collect();
    let takes_all = filter.statuses.is_empty() && filter.flags.is_empty();
    if takes_all && filter.limit.is_none() && scored.since.is_none() {
        let renamed = audit
            .renamed
            .par_iter()
            .filter(|it| filter.covers([&*it.upstream.path, &it.port.path]));
        entries.par_extend(
            renamed.map(|it| (it.port.path.clone(), it.port.line, renamed_entry(it, audit))),
        );
        entries.sort_by(|(a_file, a_line, _), (b_file, b_line, _)| {
            (a_file, a_line).cmp(&(b_file, b_line))
        });
    }
    let rest = total - passages.len();
    let rest = (rest > 0).then(|| format!("and {}\n", counted(rest, "more passage")));
    let since = scored.since.iter().map(|it| since::text(it, audit));
    let entries = entries.into_iter().map(|(_, _, text)| text);
    Ok(Vec::from_iter(since.chain(entries).chain(rest)).join("\n"))
}

/// Renders the passages as one JSON object, with each passage on its own line.
pub fn json(scored: &Scored, filter: &Filter<'_>) -> Result<String> {
    let (passages, total) = passages(scored, filter);
    let readings = scored.read(&passages, filter.context)?;
    let lines: Vec<_> = readings.par_iter().map(passage::json).collect();
    let since =
        scored.since.as_ref().map(|since| json::to_line(&SinceJson::new(since, &scored.audit)));
    let since = since.map(|since| format!("\"since\":{since},")).unwrap_or_default();
    let schema = json::SCHEMA;
    let lines = lines.join(",\n");
    Ok(format!("{{\"schema\":{schema},\"total\":{total},{since}\"passages\":[\n{lines}\n]}}\n"))
}

fn renamed_entry(pair: &Renamed, audit: &Audit) -> String {
    let place = painted(STRONG, format_args!("{}:{}", show(&pair.port.path), pair.port.line));
    let mut reasons: Vec<_> =
        pair.rules.iter().map(|&rule| show(&audit.renames[rule].rule.reason)).collect();
    reasons.dedup();
    reasons.extend(pair.rules.is_empty().then(|| show(Renamed::LINK_REASON)));
    let kind = painted(FAINT, "renamed");
    let label = painted(FAINT, "rule:");
    format!(
        "{kind} {place}\n  ~ {}\n  {label} {}\n",
        marked(&pair.upstream.text, &pair.port.text, false),
        reasons.join(" ")
    )
}

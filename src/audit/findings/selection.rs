//! Selects findings by command-line arguments: ids, paths, lines, kinds and a text pattern.

use std::ops::RangeInclusive;

use regex::Regex;

use super::finding::Finding;
use super::passage::Passage;
use crate::audit::result::audit::Audit;
use crate::model::path::Glob;
use crate::model::{Error, Id, Kind, PassageId, Result, Status};

/// A command-line argument that selects findings: a finding's id, a passage's id, a path or glob, or a path with lines
/// such as `a.md:3-9`.
#[derive(Debug, Clone)]
pub struct Target {
    typed: String,
    pub id: Option<Id>,
    pub passage: Option<PassageId>,
    pub path: Glob,
    pub lines: Option<RangeInclusive<usize>>,
}

impl std::str::FromStr for Target {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let lines = typed.rsplit_once(':').and_then(|(path, lines)| {
            let (first, last) = lines.split_once('-').unwrap_or((lines, lines));
            Some((path, first.parse().ok()?..=last.parse().ok()?))
        });
        let (path, lines) = lines.map_or((typed, None), |(path, lines)| (path, Some(lines)));
        Ok(Self {
            typed: typed.to_owned(),
            id: Id::parse(typed),
            passage: PassageId::parse(typed),
            path: path.parse()?,
            lines,
        })
    }
}

impl Target {
    /// Whether this argument is `id`, or matches one of `places`, each of which is a path and a line number.
    pub(crate) fn names<'a>(
        &self,
        id: Id,
        mut places: impl Iterator<Item = (&'a str, usize)>,
    ) -> bool {
        let on_line = |line| self.lines.as_ref().is_none_or(|lines| lines.contains(&line));
        self.id == Some(id) || places.any(|(path, line)| self.path.matches(path) && on_line(line))
    }

    pub fn names_finding(&self, finding: &Finding) -> bool {
        // Dropped text is on no line of the port. Line 0 lets it match the port's path, but no range of real lines.
        let line = finding.port.as_ref().map_or(0, |place| place.line);
        let upstream = finding.upstream.as_ref().map(|place| (&*place.path, place.line));
        self.names(finding.id, std::iter::once((&*finding.file, line)).chain(upstream))
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.typed)
    }
}

/// The filters by which a command chooses findings. The default chooses all findings that fail the run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// If not empty, only findings with one of these ids, paths or lines are selected.
    pub targets: Vec<Target>,
    /// If not empty, only findings of these kinds are selected.
    pub kinds: Vec<Kind>,
    /// Only the findings whose upstream or port text matches this pattern.
    pub pattern: Option<Regex>,
    /// Whether to include findings whose reason is `backlog`. If false, such a finding is selected only when the user
    /// gives its id or its line.
    pub backlog: bool,
}

impl Selection {
    /// Returns a copy in which each passage id is replaced by the ids of that passage's findings.
    ///
    /// # Errors
    /// When no passage has such an id.
    pub fn with_passages_expanded(&self, audit: &Audit) -> Result<Self> {
        let ids = self.targets.iter().filter_map(|target| target.passage).collect();
        let passages = Passage::named(&audit.findings, &ids);
        let spelled = |target: &Target| match target.passage.map(|id| passages.get(&id)) {
            None => Ok(vec![target.clone()]),
            Some(None) => Err(Error::new(unknown("passage", target))),
            Some(Some(Passage { findings })) => {
                findings.iter().map(|it| it.id.to_string().parse().map_err(Error::new)).collect()
            }
        };
        Ok(Self {
            targets: Error::gather(self.targets.iter().map(spelled))?.concat(),
            ..self.clone()
        })
    }

    /// Whether `finding` passes the filters by kind, text, id, path and line. Its status is not checked.
    pub fn covers(&self, finding: &Finding) -> bool {
        let matches =
            |it: &Regex| finding.texts().iter().any(|text| !text.is_empty() && it.is_match(text));
        (self.kinds.is_empty() || self.kinds.contains(&finding.kind))
            && self.pattern.as_ref().is_none_or(matches)
            && (self.targets.is_empty()
                || self.targets.iter().any(|target| target.names_finding(finding)))
    }

    /// Whether the user gave the id or the line of `finding`, and not merely its path.
    pub fn names(&self, finding: &Finding) -> bool {
        let names = |it: &Target| {
            it.id == Some(finding.id) || it.lines.is_some() && it.names_finding(finding)
        };
        self.targets.iter().any(names)
    }

    /// Returns the selected findings that `accept` should give a reason to. A finding that is already explained or
    /// waived is included only if the user gave its id.
    ///
    /// # Errors
    /// When an argument matches no finding and no file, or is the id of a finding that cannot be given a reason.
    pub fn of<'a>(&self, audit: &'a Audit) -> Result<Vec<&'a Finding>> {
        Error::gather(self.targets.iter().map(|target| check(target, audit)))?;
        let by_id =
            |finding: &Finding| self.targets.iter().any(|target| target.id == Some(finding.id));
        let wanted = |finding: &&Finding| match finding.status {
            Status::Unexplained => true,
            Status::Backlog => self.backlog || self.names(finding),
            Status::Explained | Status::Waived => by_id(finding),
        };
        Ok(audit
            .findings
            .iter()
            .filter(|f| f.kind.takes_reason() && self.covers(f))
            .filter(wanted)
            .collect())
    }
}

fn check(target: &Target, audit: &Audit) -> Result<()> {
    if let Some(finding) = audit.findings.iter().find(|finding| Some(finding.id) == target.id) {
        let checked =
            if finding.kind.takes_reason() { Ok(finding.kind) } else { finding.kind.explicable() };
        return checked.map(drop).map_err(|cause| Error::new(format_args!("{target}: {cause}")));
    }
    let files = audit
        .files
        .iter()
        .flat_map(|file| file.upstream.as_deref().into_iter().chain([file.path()]));
    let mut paths = files.chain(audit.findings.iter().map(|finding| &*finding.file));
    match paths.any(|path| target.path.matches(path)) {
        true => Ok(()),
        false if target.id.is_some() => Err(Error::new(unknown("finding", target))),
        false => Err(Error::new(format_args!(
            "`{target}` is no compared file; paths start at the folder that holds `parity/`"
        ))),
    }
}

/// Returns the error message for an unknown `id`. `thing` is what was looked for, such as `finding` or `passage`.
pub fn unknown(thing: &str, id: impl std::fmt::Display) -> String {
    format!("no {thing} has the id {id}; `pstack-parity diff` lists them")
}

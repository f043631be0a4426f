//! Which findings a command line means.

use std::ops::RangeInclusive;

use super::finding::{Finding, Location};
use super::run::Audit;
use crate::model::path::Glob;
use crate::model::{Error, Id, Kind, Result, Status};

/// An `ID`, a `PATH` or a `PATH:LINES` on the command line.
#[derive(Debug, Clone)]
pub struct Target {
    typed: String,
    pub id: Option<Id>,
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
        Ok(Self { typed: typed.to_owned(), id: Id::parse(typed), path: path.parse()?, lines })
    }
}

impl Target {
    /// Whether it names this id, or any of these lines of files.
    pub(crate) fn names<'a>(
        &self,
        id: Id,
        mut places: impl Iterator<Item = (&'a str, usize)>,
    ) -> bool {
        let on_line = |line| self.lines.as_ref().is_none_or(|lines| lines.contains(&line));
        self.id == Some(id) || places.any(|(path, line)| self.path.matches(path) && on_line(line))
    }

    pub fn names_finding(&self, finding: &Finding) -> bool {
        // What the port lacks is on none of its lines.
        let line = finding.port.as_ref().map_or(0, |place| place.line);
        let upstream = finding.upstream.as_ref().map(|place: &Location| (&*place.path, place.line));
        self.names(finding.id, std::iter::once((&*finding.file, line)).chain(upstream))
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.typed)
    }
}

/// Which findings are meant. With no targets, all that fail the run.
#[derive(Debug, Clone, Default)]
pub struct Selection {
    /// These ids, paths and lines.
    pub targets: Vec<Target>,
    /// Only these kinds, unless empty.
    pub kinds: Vec<Kind>,
    /// The backlog too. An id or lines always reach it; a path alone does not.
    pub backlog: bool,
}

impl Selection {
    /// Whether `finding` is among those meant, whatever its status.
    pub fn covers(&self, finding: &Finding) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&finding.kind))
            && (self.targets.is_empty()
                || self.targets.iter().any(|target| target.names_finding(finding)))
    }

    /// Whether a target names this very finding, by its id or its line.
    pub fn names(&self, finding: &Finding) -> bool {
        let names = |it: &Target| {
            it.id == Some(finding.id) || it.lines.is_some() && it.names_finding(finding)
        };
        self.targets.iter().any(names)
    }

    /// The findings that it gives a reason to.
    ///
    /// # Errors
    /// When a target names no finding and no file, or a finding that no row can explain.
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
            .filter(|f| (f.kind.is_explicable() || f.kind == Kind::Rename) && self.covers(f))
            .filter(wanted)
            .collect())
    }
}

fn check(target: &Target, audit: &Audit) -> Result<()> {
    if let Some(finding) = audit.findings.iter().find(|finding| Some(finding.id) == target.id) {
        if finding.kind == Kind::Rename {
            return Ok(());
        }
        return finding
            .kind
            .explicable()
            .map(drop)
            .map_err(|cause| Error::new(format_args!("{target}: {cause}")));
    }
    let files = audit
        .files
        .iter()
        .flat_map(|file| file.upstream.as_deref().into_iter().chain([file.path()]));
    let mut paths = files.chain(audit.findings.iter().map(|finding| &*finding.file));
    match paths.any(|path| target.path.matches(path)) {
        true => Ok(()),
        false if target.id.is_some() => Err(Error::new(format_args!(
            "no finding has the id {target}; `pstack-parity diff` lists them"
        ))),
        false => Err(Error::new(format_args!(
            "`{target}` is no compared file; paths start at the folder that holds `parity/`"
        ))),
    }
}

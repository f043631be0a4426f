//! `accept`: records reasons.

use std::ops::RangeInclusive;

use foldhash::HashSet;

use super::rows::RowEdits;
use super::toml_text;
use crate::align::FilePair;
use crate::audit::{Finding, Id, Kind, Place, Status, refs};
use crate::config::CONFIG;
use crate::decisions::{Reason, Row, Scope, Waiver, is_placeholder};
use crate::path::{self, Glob};
use crate::plan::Plan;
use crate::{Audit, Error, Result, Snapshot};

/// An `ID`, a `PATH` or a `PATH:LINES` on the command line.
#[derive(Debug, Clone)]
pub struct Target {
    typed: String,
    id: Option<Id>,
    path: Glob,
    lines: Option<RangeInclusive<usize>>,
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

    fn names_finding(&self, finding: &Finding) -> bool {
        // What the port lacks is on none of its lines.
        let line = finding.port.as_ref().map_or(0, |place| place.line);
        let upstream = finding.upstream.as_ref().map(|place: &Place| (&*place.path, place.line));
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
    fn covers(&self, finding: &Finding) -> bool {
        (self.kinds.is_empty() || self.kinds.contains(&finding.kind))
            && (self.targets.is_empty()
                || self.targets.iter().any(|target| target.names_finding(finding)))
    }

    /// The findings that it gives a reason to.
    ///
    /// # Errors
    /// When a target names no finding and no file, or a finding that no row can explain.
    pub fn of<'a>(&self, audit: &'a Audit) -> Result<Vec<&'a Finding>> {
        Error::gather(self.targets.iter().map(|target| check(target, audit)))?;
        let by_id =
            |finding: &Finding| self.targets.iter().any(|target| target.id == Some(finding.id));
        let by_line = |finding: &Finding| {
            self.targets.iter().any(|t| t.lines.is_some() && t.names_finding(finding))
        };
        let wanted = |finding: &&Finding| match finding.status {
            Status::Unexplained => true,
            Status::Backlog => self.backlog || by_id(finding) || by_line(finding),
            Status::Explained | Status::Waived => by_id(finding),
        };
        Ok(audit
            .findings
            .iter()
            .filter(|f| f.kind.is_explicable() && self.covers(f))
            .filter(wanted)
            .collect())
    }
}

fn check(target: &Target, audit: &Audit) -> Result<()> {
    if let Some(finding) = audit.findings.iter().find(|finding| Some(finding.id) == target.id) {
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

/// The shape of the rows to write.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Shape {
    /// One row for each finding.
    #[default]
    Exact,
    /// One row for each file, as it stands.
    WholeFile,
    /// A row that also covers what differs later.
    Waiver,
}

/// What `accept` is asked to do.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Which findings.
    pub selection: Selection,
    /// Their reason, if they are to get a new one.
    pub reason: Option<Reason>,
    /// The shape of the new rows.
    pub shape: Shape,
    /// Give reopened findings their old reasons.
    pub renew: bool,
    /// Remove stale rows and dead renames.
    pub prune: bool,
}

/// What `accept` will do.
#[derive(Debug)]
pub struct Accepted {
    /// The edits.
    pub plan: Plan,
    /// How many rows they add.
    pub added: usize,
    /// How many rows they remove.
    pub removed: usize,
    /// The dead renames that they remove.
    pub renames_removed: Vec<String>,
}

/// Plans the rows that `request` asks for.
///
/// # Errors
/// When a target names nothing, the reason says nothing, or a ref does not resolve.
pub fn plan(snapshot: &Snapshot, request: &Request) -> Result<Accepted> {
    if let Some(reason) = &request.reason {
        check_reason(reason, snapshot)?;
    }
    let files = snapshot.align();
    let audit = Audit::of_aligned(snapshot, &files)?;
    let mut edits = RowEdits::new(snapshot);
    // A conflict is work that somebody must see, so it is renewed only when it is named.
    let has_old_reason = |finding: &&Finding| {
        finding.old_reason().is_some()
            && (finding.was.is_some() || !request.selection.targets.is_empty())
    };
    let (renewed, mut given): (Vec<_>, Vec<_>) = request
        .selection
        .of(&audit)?
        .into_iter()
        .partition(|finding| request.renew && has_old_reason(finding));
    renewed.iter().for_each(|finding| edits.renew(finding, &files));
    match &request.reason {
        Some(reason) => give(&mut edits, &given, reason, request, (&audit, &files))?,
        None => given.clear(),
    }
    // A reopened whole-file row goes with the last of its findings.
    let done: HashSet<_> = renewed.iter().chain(&given).map(|finding| finding.id).collect();
    let reopened = || {
        audit.findings.iter().filter_map(|finding| Some((finding.was.as_ref()?.row, finding.id)))
    };
    let waiting: HashSet<_> =
        reopened().filter(|(_, id)| !done.contains(id)).map(|(row, _)| row).collect();
    reopened().filter(|(row, _)| !waiting.contains(row)).for_each(|(row, _)| edits.remove(row));

    let (mut plan, mut renames_removed) = (Plan::default(), Vec::new());
    if request.prune {
        let stale = audit.findings.iter().filter(|finding| finding.kind == Kind::Stale);
        stale.filter_map(|finding| finding.row).for_each(|row| edits.remove(row));
        let dead: Vec<_> =
            (0..audit.renames.len()).filter(|&rule| audit.renames[rule].is_dead).collect();
        renames_removed.extend(dead.iter().map(|&rule| audit.renames[rule].rule.to_string()));
        if let Some(config) = snapshot.config_text.as_deref().filter(|_| !dead.is_empty()) {
            plan.update(CONFIG, Some(config), toml_text::without_renames(config, &dead)?);
        }
    }
    let (added, removed) = edits.counts();
    edits.add_to(&mut plan);
    Ok(Accepted { plan, added, removed, renames_removed })
}

/// Whether a row with this reason would count.
///
/// # Errors
/// When it is a placeholder, or has a ref that does not resolve.
pub fn check_reason(reason: &Reason, snapshot: &Snapshot) -> Result<()> {
    if is_placeholder(&reason.text) {
        return Err(Error::new(
            "the reason must say why; for what nobody has reviewed yet, give `backlog`",
        ));
    }
    let checked = refs::Checker::new(&snapshot.listing).check(reason);
    checked.map_err(|cause| Error::new(format_args!("the row would not count: {cause}")))
}

fn give(
    edits: &mut RowEdits<'_>,
    findings: &[&Finding],
    reason: &Reason,
    request: &Request,
    (audit, files): (&Audit, &[FilePair<'_>]),
) -> Result<()> {
    for finding in findings {
        match request.shape {
            Shape::WholeFile if finding.kind.is_content() => {
                edits.explain_file(finding, files, reason);
            }
            Shape::Exact | Shape::WholeFile => edits.explain(finding, reason),
            // A row with no reason holds the gate whatever is waived, and must be answered itself.
            Shape::Waiver => {}
        }
    }
    if request.shape == Shape::Waiver {
        let written = |row: &Row| {
            audit
                .waivers
                .iter()
                .any(|w| w.file == row.file && [&w.kind, &w.upstream, &w.port] == row.cells())
        };
        waivers(&request.selection, audit, reason)?
            .into_iter()
            .filter(|row| !written(row))
            .for_each(|row| edits.add(row));
    }
    Ok(())
}

/// One waiver for each target and kind that has a finding. An id waives its texts in every file.
fn waivers(selection: &Selection, audit: &Audit, reason: &Reason) -> Result<Vec<Row>> {
    let everywhere: Target = "**".parse().map_err(Error::new)?;
    let targets = if selection.targets.is_empty() {
        std::slice::from_ref(&everywhere)
    } else {
        &selection.targets
    };
    let kinds: Vec<_> = selection
        .kinds
        .iter()
        .copied()
        .map(Some)
        .chain(selection.kinds.is_empty().then_some(None))
        .collect();
    let mut rows = Vec::<Row>::new();
    for (target, &kind) in
        targets.iter().flat_map(|target| kinds.iter().map(move |kind| (target, kind)))
    {
        if target.lines.is_some() {
            return Err(Error::new(format_args!(
                "{target}: a waiver holds no line numbers; give the path or an id"
            )));
        }
        let fits = |finding: &&Finding| {
            let named = target.id == Some(finding.id) || target.path.matches(&finding.file);
            named
                && finding.kind.is_explicable()
                && kind.is_none_or(|kind| kind.family() == finding.kind.family())
        };
        let Some(finding) = audit.findings.iter().find(fits) else { continue };
        let (named, given) =
            (target.path.to_string(), |text: &str| (!text.is_empty()).then(|| text.to_owned()));
        let (file, kind, [upstream, port]) = match target.id == Some(finding.id) {
            true if finding.kind.is_wording() => {
                ("**".to_owned(), Some(finding.kind), finding.texts().map(given))
            }
            true => (
                finding.file.to_string(),
                Some(finding.kind),
                [None, given(finding.cells()[1]).filter(|_| finding.kind >= Kind::Moved)],
            ),
            false if named == *finding.file || Glob::is_pattern(&named) => {
                (named, kind, [None, None])
            }
            false => (path::join(&named, "**"), kind, [None, None]),
        };
        let glob = (file != *finding.file).then(|| file.parse()).transpose().map_err(Error::new)?;
        let scope = Scope::Waiver(Box::new(Waiver { glob, kind, upstream, port }));
        let row = Row { line: 0, file, scope, reason: reason.clone() };
        if rows.iter().all(|other| (&other.file, other.cells()) != (&row.file, row.cells())) {
            rows.push(row);
        }
    }
    Ok(rows)
}

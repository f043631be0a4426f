//! The rows of `accept --waive`.

use crate::audit::{Audit, Finding, Selection, Target};
use crate::formats::decisions::{Reason, Row, Scope, Waiver};
use crate::model::path::{self, Glob};
use crate::model::{Error, Result};

/// One waiver for each target and kind that has a finding. An id waives its texts in every file.
pub fn waivers(selection: &Selection, audit: &Audit, reason: &Reason) -> Result<Vec<Row>> {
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
                [None, if finding.kind.is_about_file() { None } else { given(finding.cells()[1]) }],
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

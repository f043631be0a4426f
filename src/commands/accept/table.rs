//! `accept --from`: reads reasons from a TSV or CSV table. Each line has a reason and the id of a finding or a passage.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::session::{AcceptSession, Accepted, Answer, RowShape};
use crate::audit::ledger::refs::Checker;
use crate::audit::{Passage, unknown};
use crate::formats::answers::{self, TableRow};
use crate::model::{Error, Id, PassageId, Plan, Result};
use crate::store::Workspace;

/// Plans to record every reason in a table (`text`). `path` names the table in error messages.
///
/// The table may list both a finding and its passage. The reason given for the finding then wins.
///
/// # Errors
/// When any line of the table is invalid. The error lists every such line, and nothing is written.
pub fn from_table(workspace: &Workspace, path: &str, text: &str) -> Result<(Accepted, Plan)> {
    let rows = answers::parse(path, text)?;
    let session = AcceptSession::open(workspace)?;
    let findings = &session.audit.findings;
    let passages = Passage::named(
        findings,
        &rows.iter().flatten().filter_map(|row| PassageId::parse(&row.id)).collect(),
    );
    let by_id: HashMap<_, _> = findings.iter().map(|finding| (finding.id, finding)).collect();
    let mut checker = Checker::new(&session.snapshot);
    let mut given = BTreeMap::new();
    let mut take = |TableRow { line, id, reason }| -> Result<(), String> {
        let (selected, is_by_finding_id) = match (Id::parse(&id), PassageId::parse(&id)) {
            (Some(own), _) => {
                (vec![*by_id.get(&own).ok_or_else(|| unknown("finding", own))?], true)
            }
            (_, Some(own)) => {
                (passages.get(&own).ok_or_else(|| unknown("passage", own))?.findings.clone(), false)
            }
            _ if id.is_empty() => return Err("the `id` cell is empty".to_owned()),
            _ if id.replace(',', ".").parse::<f64>().is_ok() => {
                return Err(format!(
                    "`{id}` is no id; a spreadsheet may have taken it for a number"
                ));
            }
            _ => return Err(format!("`{id}` is not the id of a finding or of a passage")),
        };
        checker.check_new(&reason)?;
        for finding in selected {
            if !finding.kind.takes_reason() {
                finding.kind.explicable()?;
            }
            let (_, first, other) = given.entry((finding.id, is_by_finding_id)).or_insert((
                finding,
                line,
                reason.clone(),
            ));
            if *other != reason {
                return Err(format!("line {first} gives {} another reason", finding.id));
            }
        }
        Ok(())
    };
    Error::gather(rows.into_iter().map(|row| {
        let row = row?;
        let line = row.line;
        take(row).map_err(|cause| Error::on_line(path, line, cause))
    }))?;
    // A finding may have two reasons in `given`: one by its passage's id, and one by its own id. The second sorts
    // later, so it overwrites the first in this map.
    let answers =
        BTreeMap::from_iter(given.into_values().map(|(it, _, reason)| (it.id, (it, reason))));
    let answer = |(finding, reason)| Answer { finding, reason, shape: RowShape::Exact };
    let (accepted, texts) = session.answered(&Vec::from_iter(answers.into_values().map(answer)))?;
    Ok((accepted, session.plan(&session.texts(), texts)))
}

//! Finds upstream terms that the port always replaces by hand, with no rename rule. Without a rule, a sync copies such
//! a term into the port as it is.

use std::collections::BTreeSet;
use std::sync::Arc;

use regex::Regex;
use serde::Serialize;

use crate::audit::{Audit, Snapshot};
use crate::formats::config::Term;
use crate::merge::writes::Write;
use crate::model::{File, Result};
use crate::suggest::replaced_names;

/// A synced sentence that has an upstream term in it. The port always replaces that term by hand, with no rename rule.
#[derive(Debug, Serialize)]
pub struct Uncovered {
    /// Upstream's term.
    pub term: String,
    /// The port's file.
    pub file: Arc<str>,
    /// The sentence's line in that file, after the sync.
    pub line: usize,
    /// The text of the sentence that contains the term.
    pub text: String,
}

/// Finds the terms that the port always replaces by hand, and lists the newly written sentences that contain them.
pub fn uncovered(snapshot: &Snapshot, audit: &Audit, writes: &[Write]) -> Result<Vec<Uncovered>> {
    let names = if writes.is_empty() { Vec::new() } else { replaced_names(audit) };
    let any_name = Vec::from_iter(names.iter().map(|it| regex::escape(it))).join("|");
    let Some(any_name) = Regex::new(&any_name).ok().filter(|_| !names.is_empty()) else {
        return Ok(Vec::new());
    };
    let source = |file: Option<&File>| -> Result<String> {
        Ok(file.map(File::markdown).transpose()?.flatten().map(|it| it.source).unwrap_or_default())
    };
    // Consider a term only if a write increases its count in the file. The occurrences that the file already had are
    // the port's own choice.
    let new_names = snapshot.loader.pass(writes, |_, write| {
        let before = source(write.before.as_ref())?;
        let after = source(write.after.as_ref())?;
        let found = |text| BTreeSet::from_iter(any_name.find_iter(text).map(|it| it.as_str()));
        let is_new = |name: &&str| after.matches(name).count() > before.matches(name).count();
        Ok(Vec::from_iter(found(&after).into_iter().filter(is_new).map(str::to_owned)))
    })?;
    let always = never_kept(snapshot, audit, new_names.iter().flatten().collect())?;

    let mut found = Vec::new();
    for (write, names) in writes.iter().zip(&new_names) {
        let Some(after) = &write.after else { continue };
        for name in names.iter().filter(|it| always.contains(it)) {
            let before = write.before.as_ref().map(|it| snapshot.loader.load(it)).transpose()?;
            let is_new = |text: &str| {
                before.as_ref().is_none_or(|it| !it.document().all_text().contains(text))
            };
            let term = Term::Literal(name.clone());
            let loaded = snapshot.loader.load(after)?;
            let sentences = term.occurrences(loaded.document()).map(|it| it.0);
            found.extend(sentences.filter(|it| is_new(it.text())).map(|it| Uncovered {
                term: name.clone(),
                file: after.path.clone(),
                line: it.line(),
                text: it.text().to_owned(),
            }));
        }
    }
    found.dedup_by(|a, b| (&a.term, &a.file, a.line) == (&b.term, &b.file, b.line));
    Ok(found)
}

/// Narrows `names` to the upstream terms that the port never keeps. The port keeps a term if both versions of a
/// sentence contain it.
fn never_kept<'a>(
    snapshot: &Snapshot,
    audit: &Audit,
    mut names: BTreeSet<&'a String>,
) -> Result<BTreeSet<&'a String>> {
    for pair in audit.pairs.iter().filter(|it| it.upstream.is_some()) {
        let Some(port) = pair.port.as_ref().filter(|_| !names.is_empty()) else { continue };
        let Some(port) = port.markdown()? else { continue };
        if !names.iter().any(|name| port.source.contains(*name)) {
            continue;
        }
        let alignment = snapshot.aligner().align(pair, &audit.pairs)?;
        let (theirs, own) = alignment.documents();
        names.retain(|&name| {
            let term = Term::Literal(name.clone());
            let has = |text: &str| term.find(text).next().is_some();
            !alignment.pairs_here().any(|it| {
                has(&own.joined(it.port.range())) && has(&theirs.joined(it.upstream.range()))
            })
        });
    }
    Ok(names)
}

//! The `[[forbid]]` rules: terms that the port may not use, and folders whose files it may not copy.

use std::sync::Arc;

use foldhash::HashMap;

use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Expression, Forbid, Forbidden, Term};
use crate::model::{Digest, Kind, Result, Tree, path};
use crate::text::LoadedFile;

/// For each `[[forbid]]` rule, the paths of the files that the port may not copy, keyed by the digest of their content.
pub type Originals = Vec<HashMap<Digest, Arc<str>>>;

pub fn originals(snapshot: &Snapshot) -> Result<Originals> {
    let of_rule = |rule: &Forbid| {
        let Forbidden::CopiesOf(folder) = &rule.what else { return Ok(HashMap::default()) };
        let inside = snapshot.listing().filter(|file| path::below(folder, &file.path).is_some());
        let files: Tree = inside.cloned().collect();
        let digests = snapshot.loader.pass(&files, |_, file| Ok(file.fingerprint()?.digest))?;
        // Skip empty files: they all have the same digest, but are not copies of each other.
        let filled = digests.into_iter().zip(files.iter()).filter(|(d, _)| *d != Digest::of(""));
        Ok(filled.rev().map(|(digest, file)| (digest, file.path.clone())).collect())
    };
    snapshot.config.forbid.iter().map(of_rule).collect()
}

pub fn check(
    file: &LoadedFile,
    text: &str,
    rules: &[Forbid],
    originals: &Originals,
) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, originals) in
        rules.iter().zip(originals).filter(|(rule, _)| rule.applies_to(&file.path))
    {
        let found = match &rule.what {
            Forbidden::Term(term) => leftovers(file, text, term, rule.unless.as_ref()),
            Forbidden::CopiesOf(folder)
                if path::below(folder, &file.path).is_none()
                    && let Some(original) = originals.get(&file.fingerprint().digest) =>
            {
                vec![(Location::of_file(&file.path), format!("a copy of {original}"))]
            }
            Forbidden::CopiesOf(_) => Vec::new(),
        };
        for (place, what) in found {
            let hint = rule.hint.as_ref().map_or_else(String::new, |hint| format!(": {hint}"));
            findings.push(Finding::in_port(Kind::Forbidden, place, what + &hint));
        }
    }
    findings
}

fn leftovers(
    file: &LoadedFile,
    text: &str,
    term: &Term,
    unless: Option<&Expression>,
) -> Vec<(Location, String)> {
    let forbidden = |found: &str| format!("`{}` is forbidden", found.trim());
    let counts = |text: &str| unless.is_none_or(|unless| !unless.0.is_match(text));
    if !file.is_markdown() {
        let first = |(line, number): (&str, usize)| {
            let found = &line[term.find(line).next()?];
            counts(line).then(|| (Location::of_line(&file.path, number, line), forbidden(found)))
        };
        return text.lines().zip(1..).filter_map(first).collect();
    }
    let mut found: Vec<_> =
        term.occurrences(file.document()).filter(|(sentence, _)| counts(sentence.text())).collect();
    found.dedup_by_key(|(sentence, _)| sentence.index());
    found
        .into_iter()
        .map(|(sentence, at)| {
            (Location::of_sentence(file, sentence), forbidden(&sentence.text()[at]))
        })
        .collect()
}

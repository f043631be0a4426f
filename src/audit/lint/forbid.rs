//! `[[forbid]]`: leftover terms, and copies from another tree.

use std::sync::Arc;

use foldhash::HashMap;

use super::line_place;
use crate::audit::{Finding, Kind, Place};
use crate::config::{Forbid, Forbidden, Term};
use crate::text::Document;
use crate::{Digest, File, Snapshot, path};

/// For each rule, the files that may not be copied, by digest.
pub type Originals = Vec<HashMap<Digest, Arc<str>>>;

pub fn originals(snapshot: &Snapshot) -> Originals {
    let of_rule = |rule: &Forbid| {
        let Forbidden::CopiesOf(folder) = &rule.what else { return HashMap::default() };
        let mut paths: Vec<_> =
            snapshot.listing.paths().filter(|file| path::below(folder, file).is_some()).collect();
        paths.sort_by(|a, b| b.cmp(a));
        let files = paths.into_iter().filter_map(|path| snapshot.listing.file(path));
        // All empty files are alike without being copies.
        files
            .filter(|file| file.digest != Digest::of(""))
            .map(|file| (file.digest, file.path.clone()))
            .collect()
    };
    snapshot.config.forbid.iter().map(of_rule).collect()
}

pub fn check(file: &File, rules: &[Forbid], originals: &Originals) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (rule, originals) in
        rules.iter().zip(originals).filter(|(rule, _)| rule.applies_to(&file.path))
    {
        let found =
            match &rule.what {
                Forbidden::Term(term) => leftovers(file, term),
                Forbidden::CopiesOf(folder) => {
                    let original = originals
                        .get(&file.digest)
                        .filter(|_| path::below(folder, &file.path).is_none());
                    Vec::from_iter(original.map(|original| {
                        (Place::of_file(&file.path), format!("a copy of {original}"))
                    }))
                }
            };
        for (place, what) in found {
            let hint = rule.hint.as_ref().map_or_else(String::new, |hint| format!(": {hint}"));
            findings.push(Finding::in_port(Kind::Forbidden, place, what + &hint));
        }
    }
    findings
}

fn leftovers(file: &File, term: &Term) -> Vec<(Place, String)> {
    let first =
        |text: &str| term.find(text).next().map(|range| format!("`{}` is forbidden", &text[range]));
    if !file.is_markdown() {
        let lines = file.text().into_iter().flat_map(str::lines).zip(1..);
        let found =
            |(line, number)| first(line).map(|what| (line_place(&file.path, number, line), what));
        return lines.filter_map(found).collect();
    }
    let document = Some(file.document()).filter(|document| term.may_be_in(document));
    let sentences = document.into_iter().flat_map(Document::sentences);
    sentences
        .filter_map(|s| first(s.text()).map(|what| (Place::of_sentence(file, s), what)))
        .collect()
}

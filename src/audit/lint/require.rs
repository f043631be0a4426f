//! `[[require]]`: files that must exist, how many, and text that they must hold.

use crate::audit::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::Require;
use crate::formats::paths::CONFIG;
use crate::model::path::{self, Glob};
use crate::model::{File, Kind, Result, Tree};
use crate::text::{Document, Medium, canonical, words};

/// The files that a rule can match: all but upstream's.
fn port_files(snapshot: &Snapshot) -> Tree {
    if snapshot.config.require.is_empty() {
        return Tree::default();
    }
    let upstream = snapshot.upstream_folders();
    let is_own =
        |file: &&File| upstream.iter().all(|(_, folder)| path::below(folder, &file.path).is_none());
    snapshot.listing().filter(is_own).cloned().collect()
}

fn is_required(rule: &Require, path: &str) -> bool {
    rule.files.iter().any(|glob| glob.matches(path))
}

pub fn check(snapshot: &Snapshot) -> Result<Vec<Finding>> {
    let mut findings = Vec::new();
    let files = port_files(snapshot);
    let lines = if files.is_empty() { Vec::new() } else { snapshot.config.lines_of("require") };
    for (nth, rule) in snapshot.config.require.iter().enumerate() {
        let hint = rule.hint.as_ref().map_or_else(String::new, |hint| format!(": {hint}"));
        let matching: Vec<_> = files.iter().filter(|file| is_required(rule, &file.path)).collect();
        let mut unmet = |key: String, text: String| {
            let location =
                Location::new(&CONFIG.into(), lines.get(nth).map_or(1, |&line| line), text);
            let note = format!("a [[require]] is not met{hint}");
            findings.push(Finding::in_port(Kind::Required, location, note).bound_by("", key));
        };
        match (rule.count, matching.len()) {
            (Some(count), found) if count != found => {
                let globs = Glob::list(&rule.files);
                unmet(
                    format!("{globs} = {found}"),
                    format!("{globs} matches {found} files, not {count}"),
                );
            }
            (Some(_), _) => {}
            (None, _) => {
                let unmatched = rule
                    .files
                    .iter()
                    .filter(|glob| !matching.iter().any(|file| glob.matches(&file.path)));
                unmatched
                    .for_each(|glob| unmet(glob.to_string(), format!("{glob} matches no file")));
            }
        }
        if rule.text.is_empty() {
            continue;
        }
        for file in matching {
            for text in missing(file, &rule.text)? {
                let (place, note) =
                    (Location::new(&file.path, 1, text), format!("this text is missing{hint}"));
                findings.push(Finding::in_port(Kind::Required, place, note));
            }
        }
    }
    Ok(findings)
}

/// Those of `wanted` that `file` does not hold.
fn missing<'a>(file: &File, wanted: &'a [String]) -> Result<Vec<&'a String>> {
    let text = file.text()?.unwrap_or_default().replace("\r\n", "\n");
    let document =
        path::is_markdown(&file.path).then(|| Document::parse(&text).unwrap_or_default());
    let is_there = |wanted: &str| match &document {
        Some(document) => holds(document, wanted),
        None => text.contains(wanted),
    };
    Ok(wanted.iter().filter(|wanted| !is_there(wanted)).collect())
}

/// In Markdown, formatting does not matter, and text that is struck or commented out is not there.
fn holds(document: &Document, wanted: &str) -> bool {
    let is_live = |index: &usize| {
        let container = document.sentence(*index).container();
        !container.struck && container.medium != Medium::Comment
    };
    let indices: Vec<_> = (0..document.len()).filter(is_live).collect();
    let as_markdown =
        Document::parse(wanted).map(|wanted| wanted.joined(0..wanted.len()).into_owned());
    let spellings = [canonical(wanted), as_markdown.unwrap_or_default()];
    indices.chunk_by(|a, b| a + 1 == *b).any(|run| {
        let text = document.joined(run[0]..run[0] + run.len());
        let mut found = spellings
            .iter()
            .filter(|wanted| !wanted.is_empty())
            .flat_map(|wanted| text.match_indices(wanted));
        found.any(|(at, found)| words::is_whole(&text, &(at..at + found.len())))
    })
}

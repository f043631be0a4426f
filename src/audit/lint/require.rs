//! `[[require]]`: files that must exist, how many, and text that they must hold.

use std::sync::Arc;

use crate::audit::{Finding, Kind, Place};
use crate::config::{CONFIG, Require, line_of};
use crate::text::{Document, Medium, words};
use crate::{File, Snapshot, path};

/// The paths that a rule can match, sorted: all but upstream's.
fn port_paths(snapshot: &Snapshot) -> Vec<Arc<str>> {
    if snapshot.config.require.is_empty() {
        return Vec::new();
    }
    let upstream = snapshot.upstream_folders();
    let is_own =
        |file: &&Arc<str>| upstream.iter().all(|(_, folder)| path::below(folder, file).is_none());
    let mut paths: Vec<_> = snapshot.listing.paths().filter(is_own).cloned().collect();
    paths.sort();
    paths
}

pub fn files_with_text(snapshot: &Snapshot) -> Vec<Arc<str>> {
    let mut paths = port_paths(snapshot);
    paths.retain(|path| {
        snapshot.config.require.iter().any(|rule| !rule.text.is_empty() && is_required(rule, path))
    });
    paths
}

fn is_required(rule: &Require, path: &str) -> bool {
    rule.files.iter().any(|glob| glob.matches(path))
}

pub fn check(snapshot: &Snapshot) -> Vec<Finding> {
    let mut findings = Vec::new();
    let paths = port_paths(snapshot);
    for rule in &snapshot.config.require {
        let hint = rule.hint.as_ref().map_or_else(String::new, |hint| format!(": {hint}"));
        let matching: Vec<_> = paths.iter().filter(|path| is_required(rule, path)).collect();
        let mut of_rule = |glob: &path::Glob, text: String| {
            let line =
                line_of(snapshot.config_text.as_deref().unwrap_or_default(), &glob.to_string());
            let place = Place::new(&CONFIG.into(), line, text);
            findings.push(Finding::in_port(
                Kind::Required,
                place,
                format!("a [[require]] is not met{hint}"),
            ));
        };
        match (rule.count, rule.files.first()) {
            (Some(count), Some(first)) if count != matching.len() => {
                let globs: Vec<_> = rule.files.iter().map(ToString::to_string).collect();
                of_rule(
                    first,
                    format!("{} matches {} files, not {count}", globs.join(", "), matching.len()),
                );
            }
            (Some(_), _) => {}
            (None, _) => {
                let unmatched = rule
                    .files
                    .iter()
                    .filter(|glob| !matching.iter().any(|path| glob.matches(path)));
                unmatched.for_each(|glob| of_rule(glob, format!("{glob} matches no file")));
            }
        }
        for path in matching {
            for text in rule
                .text
                .iter()
                .filter(|text| !snapshot.listing.file(path).is_some_and(|f| holds(f, text)))
            {
                let place = Place::new(path, 1, text);
                findings.push(Finding::in_port(
                    Kind::Required,
                    place,
                    format!("this text is missing{hint}"),
                ));
            }
        }
    }
    findings
}

/// In Markdown, formatting does not matter, and text that is struck or commented out is not there.
fn holds(file: &File, wanted: &str) -> bool {
    if !file.is_markdown() {
        return file.text().is_some_and(|text| text.replace("\r\n", "\n").contains(wanted));
    }
    let document = file.document();
    let is_live = |index: &usize| {
        let container = document.sentence(*index).container();
        !container.struck && container.medium != Medium::Comment
    };
    let indices: Vec<_> = (0..document.len()).filter(is_live).collect();
    let as_markdown =
        Document::parse(wanted).map(|wanted| wanted.joined(0..wanted.len()).into_owned());
    let spellings = [crate::text::canonical(wanted), as_markdown.unwrap_or_default()];
    indices.chunk_by(|a, b| a + 1 == *b).any(|run| {
        let text = document.joined(run[0]..run[0] + run.len());
        let mut found = spellings
            .iter()
            .filter(|wanted| !wanted.is_empty())
            .flat_map(|wanted| text.match_indices(wanted));
        found.any(|(at, found)| words::is_whole(&text, &(at..at + found.len())))
    })
}

//! Checks the `[[require]]` rules: which files the port must have, how many of them, and what text they must contain.

use std::borrow::Cow;
use std::cell::LazyCell;

use regex::Regex;

use crate::audit::findings::finding::{Finding, Location};
use crate::audit::snapshot::Snapshot;
use crate::formats::config::Require;
use crate::formats::paths::CONFIG;
use crate::model::path::{self, Glob};
use crate::model::{File, Kind, Result, Tree};
use crate::text::{Document, Medium, Sentence, canonical, words};

/// Returns the files that a `[[require]]` rule can match: all files of the workspace but upstream's. Empty if there is
/// no such rule.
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
    let lines = LazyCell::new(|| snapshot.config.lines_of("require"));
    for (nth, rule) in snapshot.config.require.iter().enumerate() {
        let hint = rule.hint.as_ref().map_or_else(String::new, |hint| format!(": {hint}"));
        let matching: Vec<_> = files.iter().filter(|file| is_required(rule, &file.path)).collect();
        let mut unmet = |key: String, text: String| {
            let location =
                Location::new(&CONFIG.into(), lines.get(nth).map_or(1, |&line| line), text);
            let note = format!("a [[require]] is not met{hint}");
            findings.push(Finding::in_port(Kind::Required, location, note).with_cells("", key));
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
        if rule.text.is_empty() && rule.pattern.is_empty() {
            continue;
        }
        for file in matching {
            for (text, note) in missing(file, rule)? {
                let place = Location::new(&file.path, 1, text);
                let note = format!("{note}{hint}");
                findings.push(Finding::in_port(Kind::Required, place, note));
            }
        }
    }
    Ok(findings)
}

/// Returns the texts and patterns that `rule` requires and `file` lacks, each with a message for the user.
fn missing<'a>(file: &File, rule: &'a Require) -> Result<Vec<(&'a str, &'static str)>> {
    let source = file.text()?.unwrap_or_default().replace("\r\n", "\n");
    let document =
        path::is_markdown(&file.path).then(|| Document::parse(&source).unwrap_or_default());
    let (runs, parts) = match &document {
        Some(document) => live_text(document),
        None => (vec![Cow::from(&source)], source.lines().collect()),
    };
    let is_there = |wanted: &str| {
        if document.is_some() { holds(&runs, wanted) } else { source.contains(wanted) }
    };
    let texts =
        rule.text.iter().filter(|it| !is_there(it)).map(|it| (&**it, "this text is missing"));
    let matches = |it: &Regex| {
        runs.iter().map(|run| &**run).chain(parts.iter().copied()).any(|text| it.is_match(text))
    };
    let patterns = rule.pattern.iter().filter(|it| !matches(&it.0));
    Ok(texts.chain(patterns.map(|it| (it.0.as_str(), "nothing matches this pattern"))).collect())
}

/// Returns the text of `document` that is neither struck out nor commented out, in two forms: with consecutive
/// sentences joined, and as single sentences.
fn live_text(document: &Document) -> (Vec<Cow<'_, str>>, Vec<&str>) {
    let is_live =
        |it: &Sentence<'_>| !it.container().struck && it.container().medium != Medium::Comment;
    let live = Vec::from_iter(document.sentences().filter(is_live));
    let runs = live.chunk_by(|a, b| a.index() + 1 == b.index());
    let runs = runs.map(|run| document.joined(run[0].index()..run[0].index() + run.len()));
    (runs.collect(), live.iter().map(|it| it.text()).collect())
}

/// Whether one of `runs` contains `wanted` as whole words, ignoring Markdown formatting.
fn holds(runs: &[Cow<'_, str>], wanted: &str) -> bool {
    let as_markdown =
        Document::parse(wanted).map(|wanted| wanted.joined(0..wanted.len()).into_owned());
    let spellings = [canonical(wanted), as_markdown.unwrap_or_default()];
    runs.iter().any(|text| {
        let mut found = spellings
            .iter()
            .filter(|wanted| !wanted.is_empty())
            .flat_map(|wanted| text.match_indices(wanted));
        found.any(|(at, found)| words::is_whole(text, &(at..at + found.len())))
    })
}

//! Applies the user's answer to a conflict that asks what the port calls a new upstream term. Such a conflict arises
//! when upstream replaces a term that the port renames.
//!
//! The answer updates the rename rule in the config, and the chosen word is written wherever the rule was applied.

use foldhash::HashMap;

use super::answer::Answer;
use super::shown::OpenConflict;
use crate::align::{FilePair, Renames};
use crate::audit::Snapshot;
use crate::formats::config::{Config, Rename, edit};
use crate::formats::conflicts::Base;
use crate::formats::decisions::Reason;
use crate::formats::paths::CONFIG;
use crate::merge::renames::fix;
use crate::merge::writes::Write;
use crate::model::{Error, Result, path, whole_lines};

/// Applies the user's answer about what the port calls a new upstream term. Returns the new config and the writes, or
/// `None` for any other kind of conflict.
pub fn answered(
    snapshot: &Snapshot,
    conflict: &OpenConflict,
    answer: &Answer,
    reason: Option<&Reason>,
) -> Result<Option<(Config, Vec<Write>)>> {
    let config = &snapshot.config;
    let Base::Term { new, reason: old_reason, .. } = &conflict.base else { return Ok(None) };
    let Some(index) = config.rename.iter().position(|it| it.conflict() == Some(conflict.id)) else {
        return Ok(None);
    };
    let rule = &config.rename[index];
    let word = match answer {
        Answer::Port => &rule.to,
        Answer::Upstream => new,
        Answer::Text(typed) if typed.trim().lines().count() == 1 => typed.trim(),
        Answer::Text(_) | Answer::Merged => {
            return Err(Error::in_file(
                CONFIG,
                format!("give one line: what the port calls `{new}`"),
            ));
        }
    };
    let text = if word == new {
        edit::without_renames(&config.text, &[index])?
    } else {
        let reason = reason.map(|it| &*it.text).or(old_reason.as_deref());
        let no_reason =
            || Error::in_file(CONFIG, format!("say with --reason why the port renames `{new}`"));
        let text = edit::with_values(&config.text, ["rename", "to"], &[(index, word)])?;
        edit::with_values(&text, ["rename", "reason"], &[(index, reason.ok_or_else(no_reason)?)])?
    };
    let mut writes = Vec::new();
    if word != rule.to {
        let pairs = snapshot.aligner().pair_files();
        writes = fix::retyped(snapshot, &pairs, index, word)?;
        for pair in &pairs {
            writes.extend(retyped_script(pair, &config.rename, index, word)?);
        }
    }
    Ok(Some((Config::parse(&text)?, writes)))
}

/// Like `fix::retyped`, but for one non-Markdown file: replaces the output of `rules[index]` with `word`. Returns
/// `None` if nothing changes.
fn retyped_script(
    pair: &FilePair,
    rules: &[Rename],
    index: usize,
    word: &str,
) -> Result<Option<Write>> {
    let files = pair.upstream.as_ref().zip(pair.port.as_ref());
    let Some((upstream, port)) = files.filter(|(_, it)| !path::is_markdown(&it.path)) else {
        return Ok(None);
    };
    let Some((theirs, own)) = upstream.text()?.zip(port.text()?) else { return Ok(None) };
    let mut answered = rules.to_vec();
    word.clone_into(&mut answered[index].to);
    let mut lines = HashMap::default();
    for line in theirs.lines().filter(|it| rules[index].from.find(it).next().is_some()) {
        for is_used in [|_, _| true, |nth, index| nth == index] {
            let made = |rules| {
                Renames::of_all(rules).only(|nth, _| is_used(nth, index)).apply(line.trim())
            };
            lines.insert(made(rules), made(&answered));
        }
    }
    let retyped = whole_lines(&own).map(|line| match lines.get(line.trim()) {
        Some(new) => line.replacen(line.trim(), new, 1),
        None => line.to_owned(),
    });
    let retyped = String::from_iter(retyped);
    (retyped != own).then(|| Write::text(port, &port.path, retyped, None)).transpose()
}

//! Renders the result of `score` for a terminal, to fit one screen.

use std::fmt::Write;

use super::headline;
use super::remedy::Remedy;
use super::selected::Selected;
use super::since;
use super::view::{CAVEAT, Scored, View};
use crate::audit::{Audit, FileEntry, Passage};
use crate::model::visible::show;
use crate::model::{Result, counted, number};
use crate::report::display::terminal::{FAINT, GREEN, RED, STRONG, YELLOW, clipped, painted};
use crate::report::passage::{self, Length, Reading};

const FILES_SHOWN: usize = 4;

/// The most passages that `score` prints in a terminal, unless `--only` is given.
const PASSAGES_SHOWN: usize = 5;
/// `score` stops printing passages once they have filled this many lines.
const PASSAGE_LINES: usize = 14;

/// Renders the output of `score`: the totals, the most serious passages, the gate's result and the commands to run
/// next. It also lists the files that differ most or, with `--since`, what has changed since that commit.
pub fn render(scored: &Scored, view: &View) -> Result<String> {
    let audit = &scored.audit;
    let selected = Selected::new(scored, view);
    let files = match &scored.since {
        _ if view.files => file_map(audit),
        Some(_) => String::new(),
        None => most_drifted(audit),
    };
    let since = scored.since.iter().map(|since| since::text(since, audit)).collect();
    let result = result(audit, &selected.remedies);
    let sections = [totals(audit), since, files, passages(scored, selected, view)?, result];
    Ok(Vec::from_iter(sections.into_iter().filter(|section| !section.is_empty())).join("\n"))
}

fn totals(audit: &Audit) -> String {
    let summary = &audit.summary;
    let percent = painted(STRONG, summary.sentences.percent());
    let lines =
        [headline::carried(summary), headline::verdicts(summary), headline::statuses(summary)];
    let mut text = format!("{percent} {}\n", lines.join("\n"));
    text.extend(headline::left_out(audit, false).iter().map(|line| format!("{}\n", show(line))));
    text
}

fn percent(file: &FileEntry) -> String {
    if file.sentences.upstream() == 0 {
        "-".to_owned()
    } else {
        file.sentences.percent().to_string()
    }
}

fn most_drifted(audit: &Audit) -> String {
    let rows = audit.most_drifted().into_iter().take(FILES_SHOWN).map(|file| {
        let drift = number(file.sentences.drift());
        let disposition = file.disposition;
        format!("{drift:>6}  {:>7}  {disposition:<8}  {}\n", percent(file), show(file.path()))
    });
    match rows.collect::<String>() {
        rows if rows.is_empty() || audit.files.len() == 1 => String::new(),
        rows => format!("{}\n{rows}", painted(FAINT, " drift  carried  files that drift most")),
    }
}

fn file_map(audit: &Audit) -> String {
    let mut text = painted(FAINT, "          carried  upstream      port          file") + "\n";
    for file in &audit.files {
        let [upstream, port] = [file.upstream_sha256, file.port_sha256]
            .map(|digest| digest.map_or("-".into(), String::from));
        let path = match file.upstream.as_deref() {
            Some(upstream) if upstream != file.path() => format!("{upstream} -> {}", file.path()),
            _ => file.path().to_owned(),
        };
        let _ = write!(
            text,
            "{:<8}  {:>7}  {upstream:<12.12}  {port:<12.12}  {}",
            file.disposition,
            percent(file),
            show(&path)
        );
        if let Some(reason) = &file.reason {
            let excluded = if file.excluded { "excluded: " } else { "" };
            let _ = write!(
                text,
                "  {}",
                painted(FAINT, format_args!("({excluded}{})", show(&clipped(reason, 200))))
            );
        }
        text.push('\n');
    }
    let is_listed = |path: &str| {
        let found = audit.files.binary_search_by_key(&(false, Some(path)), |file| {
            (file.upstream.is_none(), file.upstream.as_deref())
        });
        found.is_ok()
    };
    let excluded = audit.exclusions.iter().flat_map(|used| &used.paths);
    let unlisted = excluded.filter(|path| !is_listed(path));
    text.extend(unlisted.map(|path| format!("excluded  {}\n", show(path))));
    text.extend(audit.ignored.paths.iter().map(|path| format!("ignored   {}\n", show(path))));
    text
}

fn passages(scored: &Scored, selected: Selected<'_>, view: &View) -> Result<String> {
    let brief = |reading: &Reading<'_>| passage::text(reading, Length::Brief);
    let Selected { passages: open, stale, .. } = selected;
    // `--only` lists every passage of those kinds, so keep them in file order instead of worst first.
    if !view.only.is_empty() {
        let named = Passage::all(&scored.audit.findings, |it| view.shows(it) && scored.is_new(it));
        let readings = scored.read(&named, 1)?;
        return Ok(readings.iter().map(|it| passage::text(it, Length::Bounded)).collect());
    }
    let mut text = String::new();
    let mut shown = 0;
    for reading in scored.read(&open[..open.len().min(PASSAGES_SHOWN)], 1)? {
        if text.lines().count() < PASSAGE_LINES {
            text += &brief(&reading);
            shown += 1;
        }
    }
    if shown < open.len() {
        let command =
            view.command("diff") + if view.trees.is_some() { "" } else { " --unexplained" };
        let _ = writeln!(text, "and {}: {command}", counted(open.len() - shown, "more passage"));
    }
    text.extend(stale.map(|stale| format!("{}\n", painted(YELLOW, show(&stale)))));
    Ok(text)
}

fn result(audit: &Audit, remedies: &[Remedy]) -> String {
    let result = if audit.passed() {
        painted(GREEN.bold(), "Passed:")
    } else {
        painted(RED.bold(), "Failed:")
    };
    let mut text = format!("{result} {}. {}\n", headline::gate(audit), painted(FAINT, CAVEAT));
    text.extend(remedies.iter().map(|remedy| format!("{remedy}\n")));
    text
}

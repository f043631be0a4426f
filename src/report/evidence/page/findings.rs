//! The findings, with upstream and port side by side.

use foldhash::HashMap;
use maud::{Markup, html};
use rayon::prelude::*;

use super::paged::paged;
use crate::audit::{Audit, Finding, Location};
use crate::model::visible::show;
use crate::model::{Kind, Status};
use crate::report::marks::{Stretch, marks};
use crate::report::passage::notes;
use crate::report::reasons::reason_of;

/// `groups` are the findings by reason.
pub fn section(audit: &Audit, groups: &[Vec<&Finding>]) -> Markup {
    let group: HashMap<_, _> = groups
        .iter()
        .zip(0..)
        .flat_map(|(all, nth)| all.iter().map(move |f| (f.id, nth)))
        .collect();
    let mut findings: Vec<_> = audit.findings.iter().collect();
    findings.sort_by_key(|finding| !finding.is_open());
    let (shown, after) = paged(
        findings
            .par_iter()
            .map(|finding| card(finding, group[&finding.id]).into_string())
            .collect(),
    );
    let kinds =
        Kind::ALL.iter().filter(|&&kind| findings.iter().any(|finding| finding.kind == kind));
    html! { section #findings {
        h2 { "Findings" }
        @if findings.is_empty() {
            p.empty { "There are none: every difference is formatting or a declared rename." }
        } @else {
            form.filters hidden {
                label { "Kind" select name="kind" { option value="" { "all" } @for kind in kinds { option { (kind) } } } }
                label { "Status" select name="status" { option value="" { "all" } @for status in Status::ALL { option { (status) } } } }
                label.wide { "Path" input name="path" type="search" autocomplete="off"; }
                label.wide { "Text" input name="text" type="search" autocomplete="off"; }
                label { "Group by" select name="group" { option value="" { "file" } option { "reason" } } }
                input name="reason" hidden;
                button type="reset" { "Clear" }
            }
            div.entries { (shown) }
            (after)
        }
    } }
}

/// On one line, with the attributes that the script reads first.
fn card(finding: &Finding, group: usize) -> Markup {
    let [upstream, port] = finding.texts();
    let marks = match finding.kind {
        Kind::Reworded | Kind::Altered => marks(upstream, port),
        Kind::Dropped | Kind::Added => vec![Stretch::Changed(upstream, port)],
        _ => Vec::new(),
    };
    html! { article id=(finding.id) data-kind=(finding.kind) data-status=(finding.status) data-reason=(group) data-path=(show(&finding.file)) {
        h3 {
            b { (finding.kind) }
            @for flag in &finding.flags { " " span.flag { (flag) } }
            " " span.path { (show(&finding.file)) @if finding.port.is_some() && !finding.kind.is_about_file() { ":" (finding.line) } }
            " " span.tag.(finding.status) { (finding.status) }
            " " a href={ "#" (finding.id) } { "#" (finding.id) }
        }
        @if finding.kind.is_wording() {
            div.sides {
                (side("Upstream", finding.upstream.as_ref(), &marks, false))
                (side("Port", finding.port.as_ref(), &marks, true))
            }
        } @else if !port.is_empty() {
            p.text { (show(port)) }
        }
        @for note in notes(finding) { p.note { (show(&note)) } }
        p.why {
            (show(reason_of(finding)))
            @if let Some(refs) = &finding.refs { " " cite { (show(refs)) } }
            @if let Some(was) = &finding.was { " Before it changed: " (show(&was.reason.text)) }
        }
    } }
}

fn side(name: &str, place: Option<&Location>, marks: &[Stretch<'_>], is_port: bool) -> Markup {
    let shown = if place.is_some() { marks } else { &[] };
    html! { div.none[place.is_none()] {
        small { (name) @if let Some(place) = place { ", line " (place.line) } }
        p.text {
            @for mark in shown {
                @match *mark {
                    Stretch::Same(text) => (show(text)),
                    Stretch::Changed(_, text) if is_port => @if !text.is_empty() { ins { (show(text)) } },
                    Stretch::Changed(text, _) => @if !text.is_empty() { del { (show(text)) } },
                }
            }
            @if place.is_none() { "nothing" }
        }
    } }
}

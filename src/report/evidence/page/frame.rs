//! The page as a whole, with its header and footer.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{findings, tables};
use crate::model::visible::show;
use crate::model::{Status, Verdict, counted, number};
use crate::report::evidence::facts::{Evidence, SIGNATURE, Upstream};
use crate::report::headline;
use crate::report::reasons::by_reason;
use crate::report::view::CAVEAT;

const STYLE: &str = include_str!("page.css");
const SCRIPT: &str = include_str!("page.js");

pub fn render(evidence: &Evidence<'_>, charts: &[String; 3]) -> String {
    let (audit, groups) = (evidence.audit, by_reason(&evidence.audit.findings));
    let page = html! {
        (DOCTYPE) "\n"
        (PreEscaped(format!("<!-- {SIGNATURE}. -->\n")))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta name="color-scheme" content="light dark";
                link rel="icon" href="data:,";
                title { (audit.summary.sentences.percent()) " carried: parity with " (show(&evidence.title())) }
                style { (asset(STYLE)) }
            }
            body {
                (header(evidence)) "\n"
                nav aria-label="Sections" {
                    @for name in ["Charts", "Files", "Findings", "Reasons", "Rules"] {
                        a href={ "#" (name.to_lowercase()) } { (name) }
                    }
                }
                main {
                    section #charts aria-label="Charts" {
                        @for chart in charts { figure { (PreEscaped(chart)) } }
                    }
                    (tables::files(audit)) "\n"
                    (findings::section(audit, &groups)) "\n"
                    (tables::reasons(&groups)) "\n"
                    (tables::rules(audit)) "\n"
                }
                (footer(evidence))
                script { (asset(SCRIPT)) }
            }
        }
        "\n"
    };
    page.into_string()
}

/// The same bytes whichever line ends the source was checked out with.
fn asset(text: &str) -> Markup {
    PreEscaped(text.replace("\r\n", "\n"))
}

fn header(evidence: &Evidence<'_>) -> Markup {
    let (audit, summary) = (evidence.audit, &evidence.audit.summary);
    let counts = &summary.sentences;
    html! { header {
        p.eyebrow { "Parity with " @for (nth, upstream) in evidence.upstreams.iter().enumerate() {
            @if nth > 0 { " and " } (source(upstream))
        } }
        div.headline {
            h1 { strong { (counts.percent()) } " carried" }
            @if audit.passed() {
                p.gate.passed { b { "✓ Passed:" } " " (headline::gate(audit)) }
            } @else {
                p.gate.failed { b { "✕ Failed:" } " " (headline::gate(audit)) }
            }
        }
        p.lede {
            "The port carries " (number(counts.carried())) " of " (counted(counts.upstream(), "upstream sentence"))
            @if summary.excluded > 0 { ", with " a href="#rules" { (number(summary.excluded)) " more excluded" } }
            ", and adds " (number(counts.added)) " of its own. " (CAVEAT)
        }
        div.stack aria-hidden="true" {
            @for &verdict in Verdict::ALL.iter().filter(|&&verdict| counts.of(verdict) > 0) {
                span.(verdict) style={ "flex-grow:" (counts.of(verdict)) } {}
            }
        }
        dl.verdicts {
            @for &verdict in Verdict::ALL {
                div { dt { i.(verdict) {} (verdict) } dd { b { (number(counts.of(verdict))) } small { (meaning(verdict)) } } }
            }
        }
        p.statuses {
            (counted(summary.findings, "finding"))
            @for &status in Status::ALL.iter().filter(|&&status| summary.of(status) > 0) {
                " " a.tag.(status) href="#findings" data-filter="status" data-value=(status) { (number(summary.of(status))) " " (status) }
            }
        }
    } }
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Verbatim => "the same but for formatting",
        Verdict::Renamed => "differs only by declared renames",
        Verdict::Reworded => "changed, and still carried",
        Verdict::Altered => "changed too much to count",
        Verdict::Dropped => "not in the port",
    }
}

fn source(upstream: &Upstream<'_>) -> Markup {
    html! {
        @match upstream.origin.filter(|origin| origin.starts_with("https://")) {
            Some(url) => a href=(show(url)) rel="noreferrer" { b { (show(upstream.name)) } },
            None => b { (show(upstream.name)) },
        }
        @if let Some(version) = upstream.version { " " (show(version)) }
        @if let Some(commit) = upstream.commit { " at " code title=(show(commit)) { (show(&format!("{commit:.12}"))) } }
        @if !upstream.pinned { " (not pinned)" }
    }
}

fn footer(evidence: &Evidence<'_>) -> Markup {
    let digests = &evidence.digests;
    html! { footer {
        p {
            "To check that this page is current, run " code { "pstack-parity report --check" } " in the port. "
            a href="parity.json" { "parity.json" } " has the same audit for programs. It was made from these inputs, by SHA-256:"
        }
        dl {
            @for (name, digest) in [("upstream", digests.upstream), ("port", digests.port), ("config", digests.config), ("decisions", digests.decisions)] {
                dt { (name) } dd { code { (digest) } }
            }
        }
    } }
}

//! The Overview tab of the HTML page: counts and charts. Each figure links to the items that it counts.

use maud::{Markup, PreEscaped, html};

use crate::model::{Flag, Status, Verdict, counted, number};
use crate::report::evidence::address::{address, of_verdict};
use crate::report::evidence::facts::Evidence;
use crate::report::evidence::svg::Chart;
use crate::report::score::view::CAVEAT;

pub fn render(evidence: &Evidence<'_>, charts: &[Chart; 3]) -> Markup {
    let summary = &evidence.audit.summary;
    let counts = &summary.sentences;
    html! {
        p.lede {
            "The port carries " (number(counts.carried())) " of " (counted(counts.upstream(), "upstream sentence"))
            @if summary.excluded > 0 {
                ", with " a href=(address("files", "show", "excluded")) { (number(summary.excluded)) " more excluded" }
            }
            ", and " a href=(of_verdict("added")) { "adds " (number(counts.added)) } " of its own. " (CAVEAT)
        }
        // Keyboards and screen readers skip this bar, since the list below has the same links.
        div.stack aria-hidden="true" {
            @for &verdict in Verdict::ALL.iter().filter(|&&verdict| counts.of(verdict) > 0) {
                a.(verdict) href=(of_verdict(verdict.name())) tabindex="-1" style={ "flex-grow:" (counts.of(verdict)) } {}
            }
        }
        div.verdicts {
            @for &verdict in Verdict::ALL {
                a href=(of_verdict(verdict.name())) {
                    span { i.(verdict) {} (verdict) } " " b { (number(counts.of(verdict))) } " " small {
                        (meaning(verdict))
                        @if verdict == Verdict::Dropped && counts.rewritten > 0 { ", or rewritten (" (number(counts.rewritten)) ")" }
                    }
                }
            }
        }
        p.statuses {
            a href="#findings" { (counted(summary.findings, "finding")) }
            @for &status in Status::ALL.iter().filter(|&&status| summary.of(status) > 0) {
                " " a.tag.(status) href=(address("findings", "status", status.name())) { (number(summary.of(status))) " " (status) }
            }
        }
        (changes_of_meaning(evidence))
        div.charts { @for chart in charts { figure { (PreEscaped(chart.with_links())) } } }
    }
}

/// Renders links to the findings in which a negation, a word such as "must", or a number has changed.
fn changes_of_meaning(evidence: &Evidence<'_>) -> Markup {
    let count = |flag| evidence.audit.findings.iter().filter(|it| it.flags.contains(&flag)).count();
    let flags = [Flag::Negation, Flag::Obligation, Flag::Number].map(|flag| (flag, count(flag)));
    html! {
        p.meaning {
            b { "What changed in meaning? " }
            @for (nth, (flag, count)) in flags.into_iter().enumerate() {
                @let words = counted(count, &format!("changed {flag}"));
                @if nth > 0 { ", " }
                @if count == 0 { (words) } @else { a href=(address("findings", "flag", flag.name())) { (words) } }
            }
            "."
        }
    }
}

fn meaning(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Verbatim => "the same but for formatting",
        Verdict::Renamed => "differs only by renames or links",
        Verdict::Reworded => "changed, and still carried",
        Verdict::Altered => "changed too much to count",
        Verdict::Dropped => "not in the port",
    }
}

//! Assembles the whole HTML page: its head, header, tabs and footer, around the content of the tabs.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::keys::Keys;
use super::{assets, data, history, overview, rules};
use crate::model::visible::show;
use crate::model::{Result, counted, number};
use crate::report::evidence::address::encoded;
use crate::report::evidence::facts::{Evidence, SIGNATURE, Upstream};
use crate::report::evidence::provenance::port_name;
use crate::report::evidence::svg::Chart;
use crate::report::forge::Forge;
use crate::report::score::headline;

const VIEWS: [&str; 6] = ["Overview", "Files", "Findings", "Reasons", "Rules", "History"];

pub fn render(evidence: &Evidence<'_>, charts: &[Chart; 3]) -> Result<String> {
    let keys = Keys::new(evidence);
    let percent = evidence.audit.summary.sentences.percent();
    let (data, abridged) = data::json(evidence, &keys)?;
    let name = port_name(evidence.snapshot).unwrap_or("The port".to_owned());
    let start = html! {
        (DOCTYPE) "\n" (PreEscaped(format!("<!-- {SIGNATURE}. -->\n<html lang=\"en\">")))
        head {
            meta charset="utf-8";
            meta name="viewport" content="width=device-width, initial-scale=1";
            meta name="color-scheme" content="light dark";
            link rel="icon" href="data:,";
            title { (show(&name)) ": " (percent) " of " (show(&evidence.title())) " carried" }
            style { (assets::style()) }
            noscript { style { "section[hidden] { display: block } nav { display: none }" } }
        }
        (PreEscaped("<body data-view=\"overview\">"))
        a.skip href="#content" { "Skip to the content" }
        (header(&name, evidence)) "\n"
        nav aria-label="Views" { @for view in VIEWS { a href={ "#" (view.to_lowercase()) } { (view) } } }
        main #content tabindex="-1" {
            noscript { p.notice { "Files, findings and reasons need scripts. parity.json has them too." } }
            section data-view="overview" { (overview::render(evidence, charts)) } "\n"
            section data-view="rules" hidden { (rules::render(evidence, &keys)) } "\n"
            section data-view="history" hidden { (history::render(evidence)) } "\n"
            section #built {}
        }
        (footer(evidence, abridged))
        script type="module" { (assets::script()) }
        (PreEscaped("<script type=\"application/json\" id=\"data\">"))
    };
    // `data` holds the text of every file and can be very large, so copy it only once, in one `concat`.
    let end = "</script></body></html>\n".to_owned();
    Ok(Vec::from_iter([start.into_string()].into_iter().chain(data).chain([end])).concat())
}

fn header(name: &str, evidence: &Evidence<'_>) -> Markup {
    let audit = evidence.audit;
    html! {
        header {
            div.provenance {
                h1 { (show(name)) }
                p {
                    "A port of "
                    @for (nth, upstream) in evidence.upstreams.iter().enumerate() {
                        @if nth > 0 { " and " }
                        (source(upstream))
                    }
                }
                (history::latest_syncs(evidence))
            }
            div.headline {
                p.percent { strong { (audit.summary.sentences.percent()) } " carried" }
                @if audit.passed() {
                    p.gate.passed { b { "✓ Passed:" } " " (headline::gate(audit)) }
                } @else if audit.summary.unexplained > 0 {
                    a.gate.failed href="#findings?status=unexplained" { b { "✕ Failed:" } " " (headline::gate(audit)) }
                } @else {
                    p.gate.failed { b { "✕ Failed:" } " " (headline::gate(audit)) }
                }
            }
        }
    }
}

/// Renders an upstream's name, version, origin and commit, with links where possible.
fn source(upstream: &Upstream<'_>) -> Markup {
    let forge = upstream.origin.and_then(Forge::of);
    let address = forge.as_ref().map(|forge| &*forge.repository).or(upstream.origin);
    html! {
        b { (show(upstream.name)) }
        @if let Some(version) = upstream.version { " " (show(version)) }
        @if let Some(address) = address {
            ", from "
            @match address.strip_prefix("https://") {
                Some(rest) => a href=(show(address)) rel="noreferrer" { (show(rest)) },
                None => (show(address)),
            }
        }
        @if let Some(commit) = upstream.commit {
            @let short = html! { code title=(show(commit)) { (show(&format!("{commit:.12}"))) } };
            " at "
            @match &forge {
                Some(forge) => a href=(forge.commit(&encoded(commit))) rel="noreferrer" { (short) },
                None => (short),
            }
        }
        @if !upstream.pinned { " (not pinned)" }
    }
}

fn footer(evidence: &Evidence<'_>, abridged: usize) -> Markup {
    let digests = &evidence.digests;
    let digests = [
        ("upstream", digests.upstream),
        ("port", digests.port),
        ("config", digests.config),
        ("decisions", digests.decisions),
    ];
    html! {
        footer {
            @if abridged > 0 {
                p {
                    "To stay small, this page has room for " (number(data::WHOLE_SENTENCES)) " sentences of whole files. Of "
                    (counted(abridged, "file")) ", it has only the paragraphs that differ. No finding is left out."
                }
            }
            p {
                "To check that this page is current, run " code { "pstack-parity report --check" } " in the port. "
                a href="parity.json" { "parity.json" } " has the same audit for programs."
            }
            details {
                summary { "Its inputs, by SHA-256" }
                dl { @for (name, digest) in digests { dt { (name) } dd { code { (digest) } } } }
            }
        }
    }
}

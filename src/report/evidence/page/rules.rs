//! The Rules tab of the HTML page: a card for each rename, waiver and `[[exclude]]` rule, headed by its reason.

use maud::{Markup, html};

use super::keys::{KeyedRule, Keys};
use crate::audit::{Audit, ExcludeUse, Finding, RenameUse};
use crate::formats::config::Term;
use crate::model::path::Glob;
use crate::model::visible::show;
use crate::model::{Kind, Verdict, counted, number};
use crate::report::evidence::address::{address, of_verdict};
use crate::report::evidence::facts::Evidence;
use crate::report::score::headline;

pub fn render(evidence: &Evidence<'_>, keys: &Keys<'_>) -> Markup {
    let audit = evidence.audit;
    let (renames, rest) = keys.rules.split_at(audit.renames.len());
    let (waivers, exclusions) = rest.split_at(audit.waivers.len());
    html! {
        h2 { "Rules" }
        h3 { "Renames" }
        @if renames.is_empty() { p.empty { "None are declared." } }
        (how_renames_add_up(audit))
        ul.cards {
            @for (index, (used, keyed)) in audit.renames.iter().zip(renames).enumerate() {
                (card(&used.rule.reason, &describe_rename(used, evidence.example(index)), &count_link("findings", keyed, used.explains, "sentence")))
            }
        }
        h3 { "Waived" }
        ul.cards { @for &kind in &audit.gate.allow { (allowed_kind_card(kind, audit, keys)) } }
        @if waivers.is_empty() && audit.gate.allow.is_empty() { p.empty { "Nothing is waived." } }
        ul.cards {
            @for (used, keyed) in audit.waivers.iter().zip(waivers) {
                (card(&used.reason.text, &html! { "Waives " (show(&used.words)) }, &count_link("findings", keyed, used.waives, "finding")))
            }
        }
        h3 { "Excluded" }
        @for line in headline::left_out(audit, true) { p { (show(&line)) "." } }
        @if exclusions.is_empty() { p.empty { "Nothing is excluded." } }
        ul.cards { @for (used, keyed) in audit.exclusions.iter().zip(exclusions) { (exclusion_card(used, keyed, evidence)) } }
    }
}

/// Renders the total number of renamed sentences, and explains why the counts per rule may not add up to that total.
fn how_renames_add_up(audit: &Audit) -> Markup {
    let sentences = audit.summary.sentences.of(Verdict::Renamed);
    let with_rules =
        |fits: fn(usize) -> bool| audit.renamed.iter().filter(|it| fits(it.rules.len())).count();
    let several = with_rules(|count| count > 1);
    let none = with_rules(|count| count == 0);
    html! {
        @if sentences > 0 {
            p.sum {
                "The port has " a href=(of_verdict("renamed")) { (counted(sentences, "renamed sentence")) } "."
                @if several > 0 { " Of those, " (number(several)) " need several rules, and count for each of them below." }
                @if none > 0 { " For " (number(none)) ", no rule is needed: only a link differs, and follows its target." }
                @if sentences > audit.renamed.len() { " Where the port has joined sentences, they count as one below." }
            }
        }
    }
}

/// Renders the card for a kind of finding that needs no reason to pass the gate.
fn allowed_kind_card(kind: Kind, audit: &Audit, keys: &Keys<'_>) -> Markup {
    let is_allowed = |it: &&Finding| it.kind == kind && !it.is_open() && it.reason.is_none();
    let mut findings = audit.findings.iter().filter(is_allowed).peekable();
    let reason = findings.peek().map(|it| keys.key_of_reason(it));
    let words = counted(findings.count(), "finding");
    let count = html! {
        @match reason {
            Some(key) => a href={ (address("findings", "kind", kind.name())) "&reason=" (key) } { (words) },
            None => span.empty { (words) },
        }
    };
    card(
        "The gate allows this kind.",
        &html! { "Any " (kind) " finding passes with no reason" },
        &count,
    )
}

fn card(reason: &str, what: &Markup, count: &Markup) -> Markup {
    html! { li { div { p { (show(reason)) } div.what { (what) } } (count) } }
}

/// Renders a count such as "3 sentences", as a link to the page's `view` filtered by `rule`. Zero gets no link.
fn count_link(view: &str, rule: &KeyedRule<'_>, count: usize, noun: &str) -> Markup {
    html! {
        @if count == 0 {
            span.empty { (counted(count, noun)) }
        } @else {
            a href=(address(view, "rule", &rule.key.to_string())) { (counted(count, noun)) }
        }
    }
}

fn describe_rename(RenameUse { rule, .. }: &RenameUse, example: Option<[String; 2]>) -> Markup {
    let is_pattern = matches!(rule.from, Term::Pattern(_));
    html! {
        @if let Some([from, to]) = example {
            @if is_pattern { "Such as " }
            del { (show(&from)) } " → " ins { (show(&to)) }
        }
        @if !rule.files.is_empty() { " in " code { (show(&Glob::list(&rule.files))) } }
        @if is_pattern { details { summary { "The pattern" } code { (show(&rule.to_string())) } } }
    }
}

fn exclusion_card(used: &ExcludeUse, keyed: &KeyedRule<'_>, evidence: &Evidence<'_>) -> Markup {
    let upstream =
        used.paths.iter().filter(|path| evidence.snapshot.excluded.get(path).is_some()).count();
    let what = html! {
        "Leaves out " code { (show(&used.globs())) } ": " (counted(used.sentences, "upstream sentence"))
        @if upstream < used.paths.len() { ", and " (counted(used.paths.len() - upstream, "file")) " of the port" }
    };
    card(&used.rule.reason, &what, &count_link("files", keyed, upstream, "upstream file"))
}

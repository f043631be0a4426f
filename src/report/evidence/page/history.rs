//! The History tab of the HTML page: the carried percentage of each release, and the port's past syncs.

use maud::{Markup, html};

use crate::model::number;
use crate::model::visible::show;
use crate::report::evidence::address::encoded;
use crate::report::evidence::facts::Evidence;
use crate::report::evidence::provenance::SyncAudit;

/// How many of the latest syncs the page's header links to.
const SYNCS_IN_HEADER: usize = 3;

pub fn latest_syncs(evidence: &Evidence<'_>) -> Markup {
    let (earlier, latest) =
        evidence.syncs.split_at(evidence.syncs.len().saturating_sub(SYNCS_IN_HEADER));
    html! {
        @if !latest.is_empty() {
            p.syncs {
                "Syncs: "
                @if !earlier.is_empty() { a href="#history" { (number(earlier.len())) " earlier" } ", then " }
                @for (nth, sync) in latest.iter().enumerate() { @if nth > 0 { ", then " } (link(sync)) }
            }
        }
    }
}

pub fn render(evidence: &Evidence<'_>) -> Markup {
    html! {
        h2 { "History" }
        table {
            thead { tr { th scope="col" { "Release" } th.n scope="col" { "Carried" } } }
            tbody { @for (label, percent) in &evidence.history { tr { td { (show(label)) } td.n { (percent) } } } }
        }
        h3 { "Syncs" }
        @if evidence.syncs.is_empty() {
            p.empty { "No sync has saved its audit yet." }
        } @else {
            ol { @for sync in &evidence.syncs { li { (link(sync)) } } }
        }
    }
}

fn link(sync: &SyncAudit<'_>) -> Markup {
    html! { a href=(encoded(sync.name)) { (show(&sync.title)) } }
}

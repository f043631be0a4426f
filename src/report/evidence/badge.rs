//! Draws `badge.svg`, which shows the carried percentage and whether the gate fails.

use maud::{PreEscaped, html};

use super::facts::SIGNATURE;
use super::svg;
use crate::audit::Audit;

pub fn render(audit: &Audit) -> String {
    const NAME: &str = "parity";
    let percent = audit.summary.sentences.percent();
    let (value, colour) = if audit.passed() {
        (format!("{percent} carried"), "#1B5E9E")
    } else {
        (format!("{percent} carried, failing"), "#C2450C")
    };
    // `svg::width` measures 12-pixel text, and the badge uses 11. Each half gets 12 pixels of padding.
    let [left, right] = [NAME, &value].map(|text| svg::width(text) * 11 / 12 + 12);
    let badge = html! {
        svg xmlns="http://www.w3.org/2000/svg" role="img" width=(left + right) height="20" {
            (PreEscaped(format!("<!-- {SIGNATURE}. -->")))
            title { (NAME) ": " (value) }
            rect width=(left + right) height="20" rx="3" fill=(colour) {}
            path d={ "M3 0H" (left) "V20H3A3 3 0 0 1 0 17V3A3 3 0 0 1 3 0" } fill="#444C56" {}
            g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11" text-anchor="middle" {
                text x=(left / 2) y="14" { (NAME) }
                text x=(left + right / 2) y="14" { (value) }
            }
        }
    };
    badge.into_string() + "\n"
}

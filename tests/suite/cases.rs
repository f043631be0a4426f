//! Small inputs with their right results, kept as data.

use pstack_parity::config::Maps;
use pstack_parity::{Audit, File, Snapshot};
use serde::Deserialize;

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    upstream: String,
    port: Option<String>,
    findings: Option<Vec<String>>,
    drift: Option<bool>,
    sentences: Option<usize>,
    carried: Option<usize>,
}

pub fn audit(upstream: &str, port: &str) -> Audit {
    let side = |path, text| vec![File::new(path, text).unwrap()];
    let (upstream, port) = (side("kit/a.md", upstream), side("port/a.md", port));
    Audit::new(&Snapshot::of_trees(Maps::single("kit", "port"), upstream, port)).unwrap()
}

fn is_right(case: &Case, audit: &Audit) -> bool {
    let sorted = |mut kinds: Vec<String>| {
        kinds.sort();
        kinds
    };
    let kinds = sorted(audit.findings.iter().map(|finding| finding.kind.to_string()).collect());
    let counts = audit.summary.sentences;
    case.findings.clone().is_none_or(|expected| sorted(expected) == kinds)
        && case.drift.is_none_or(|drift| drift != audit.passed())
        && case.sentences.is_none_or(|sentences| sentences == counts.upstream())
        && case.carried.is_none_or(|carried| carried == counts.carried())
}

fn check(cases: &str) {
    let mut wrong = String::new();
    for case in toml::from_str::<Cases>(cases).unwrap().case {
        let audit = audit(&case.upstream, case.port.as_ref().unwrap_or(&case.upstream));
        if !is_right(&case, &audit) {
            let found: Vec<_> = audit.findings.iter().map(|f| (f.kind, f.texts())).collect();
            wrong += &format!("{}: {found:?}, {:?}\n", case.name, audit.summary.sentences);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn faults_met_in_similar_tools_are_not_ours() {
    check(include_str!("../data/cases.toml"));
}

#[test]
fn formatting_is_never_drift() {
    check(include_str!("../data/formatting.toml"));
}

#[test]
fn drift_is_always_seen() {
    check(include_str!("../data/drift.toml"));
}

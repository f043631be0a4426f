//! Small inputs with their right results, kept as data. `tests/data/README.md` names the keys.

use std::collections::BTreeMap;

use pstack_parity::config::Maps;
use pstack_parity::{Audit, File, Snapshot};
use serde::Deserialize;
use serde_json::Value;

use crate::sandbox::{CONFIG, Sandbox, list, strings};

const LINTS: [&str; 5] =
    ["broken-link", "conflict-marker", "forbidden", "front-matter", "required"];

#[derive(Deserialize)]
struct Cases {
    case: Vec<Case>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    file: Option<String>,
    upstream: Side,
    port: Option<Side>,
    config: Option<String>,
    #[serde(default)]
    accept: Vec<Vec<String>>,
    edited: Option<Side>,
    release: Option<Side>,
    findings: Option<Vec<String>>,
    count: Option<usize>,
    lints: Option<Vec<String>>,
    drift: Option<bool>,
    unexplained: Option<u64>,
    sentences: Option<u64>,
    carried: Option<u64>,
    open: Option<Vec<String>>,
    conflicts: Option<Vec<String>>,
    resolve: Option<String>,
    merged: Option<Side>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Side {
    Text(String),
    Files(BTreeMap<String, String>),
}

pub fn audit(upstream: &str, port: &str) -> Audit {
    let side = |path, text| vec![File::new(path, text).unwrap()];
    let (upstream, port) = (side("kit/a.md", upstream), side("port/a.md", port));
    Audit::new(&Snapshot::of_trees(Maps::single("kit", "port"), upstream, port)).unwrap()
}

impl Case {
    fn files(&self, side: &Side, folder: &str) -> Vec<(String, String)> {
        let path = |name: &str| format!("{folder}/{name}");
        match side {
            Side::Text(text) => vec![(path(self.file.as_deref().unwrap_or("a.md")), text.clone())],
            Side::Files(files) => {
                files.iter().map(|(name, text)| (path(name), text.clone())).collect()
            }
        }
    }

    /// Takes the case through its steps, and gives the last score and the causes of the conflicts.
    fn run(&self, sandbox: &Sandbox) -> (Value, Vec<String>) {
        let write = |side, folder| {
            self.files(side, folder).iter().for_each(|(path, text)| sandbox.write(path, text));
        };
        write(&self.upstream, "old");
        write(self.port.as_ref().unwrap_or(&self.upstream), "port");
        sandbox.run("pin old --name kit").passes();
        let rules = self.config.as_deref().unwrap_or_default();
        let map = "[[map]]\nupstream = 'upstream/kit'\nport = 'port'\n";
        sandbox
            .write(CONFIG, [if rules.starts_with("[[map]]") { "" } else { map }, rules].concat());
        if self.edited.is_some() || self.release.is_some() {
            for arguments in self.accept.iter().map(|all| all.join(" ")).chain(["--all".to_owned()])
            {
                sandbox.run(&format!("accept {arguments} --reason Ours.")).passes();
            }
        }
        self.edited.iter().for_each(|side| write(side, "port"));
        let mut causes = Vec::new();
        if let Some(release) = &self.release {
            write(release, "new");
            let sync = sandbox.run("sync --to new --apply --force --format json").passes().json();
            let all = list(&sync["changes"]).iter().filter_map(|change| change["cause"].as_str());
            causes.extend(all.map(str::to_owned));
        }
        if let Some(arguments) = &self.resolve {
            sandbox.run(&format!("resolve {arguments}")).passes();
        }
        (sandbox.score(), causes)
    }

    /// What came out, if that is not what the case expects.
    fn fault(&self) -> Option<String> {
        let sandbox = Sandbox::with(&[]);
        let (score, causes) = self.run(&sandbox);
        let (findings, count) =
            (list(&score["findings"]), |key: &str| score["summary"][key].as_u64());
        let sorted = |mut kinds: Vec<String>| {
            kinds.sort();
            kinds
        };
        let open: Vec<_> =
            findings.iter().filter(|it| it["status"] == "unexplained").map(described).collect();
        let port = sandbox
            .files("port")
            .into_iter()
            .map(|(path, bytes)| (path, String::from_utf8(bytes).unwrap()));
        let port: Vec<_> = port.collect();
        let mut lints = sorted(strings(findings, "kind"));
        lints.retain(|kind| LINTS.contains(&&**kind));
        let checks = [
            self.findings.clone().map(|kinds| sorted(kinds) == sorted(strings(findings, "kind"))),
            self.count.map(|count| count == findings.len()),
            self.lints.as_ref().map(|expected| *expected == lints),
            self.drift.map(|drift| score["passed"] != drift),
            self.unexplained.map(|expected| count("unexplained") == Some(expected)),
            self.sentences.map(|expected| count("upstream") == Some(expected)),
            self.carried.map(|expected| count("carried") == Some(expected)),
            self.open.as_ref().map(|expected| *expected == open),
            self.conflicts.as_ref().map(|expected| *expected == causes),
            self.merged.as_ref().map(|merged| self.files(merged, "port") == port),
        ];
        assert!(checks.iter().any(Option::is_some), "{} expects nothing", self.name);
        checks
            .contains(&Some(false))
            .then(|| format!("{}: {causes:?}, {open:?}, {port:?}\n", self.name))
    }
}

/// `altered negation | 3: Never stir. | 4: Stir.`
fn described(finding: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let words = std::iter::once(&finding["kind"]).chain(list(&finding["flags"])).map(text);
    let side = |side: &Value| {
        if side.is_null() {
            "-".to_owned()
        } else {
            format!("{}: {}", side["line"], text(&side["text"]))
        }
    };
    [words.collect::<Vec<_>>().join(" "), side(&finding["upstream"]), side(&finding["port"])]
        .join(" | ")
}

fn check(cases: &str) {
    let cases = toml::from_str::<Cases>(cases).unwrap().case;
    let wrong: String = cases.iter().filter_map(Case::fault).collect();
    assert!(wrong.is_empty(), "{wrong}");
}

#[test]
fn text_is_split_and_paired_as_a_reader_would() {
    check(include_str!("../data/text.toml"));
}

#[test]
fn formatting_is_never_drift() {
    check(include_str!("../data/formatting.toml"));
}

#[test]
fn drift_is_always_seen() {
    check(include_str!("../data/drift.toml"));
}

#[test]
fn a_sync_writes_the_right_bytes_or_leaves_a_conflict() {
    check(include_str!("../data/merge.toml"));
}

#[test]
fn a_conflict_has_its_cause_and_its_answer_is_lawful() {
    check(include_str!("../data/conflicts.toml"));
}

#[test]
fn every_cause_of_a_conflict_has_a_case_and_is_in_the_manual() {
    let cases = toml::from_str::<Cases>(include_str!("../data/conflicts.toml")).unwrap().case;
    let expected = Vec::from_iter(cases.into_iter().filter_map(|case| case.conflicts).flatten());
    let lines = include_str!("../../src/merge/cause.rs").lines();
    let causes =
        Vec::from_iter(lines.filter_map(|it| it.split_once(" = \"")?.1.strip_suffix("\",")));
    assert!(causes.contains(&"both-changed"));
    for cause in causes {
        assert!(expected.iter().any(|it| it == cause), "no case expects {cause}");
        assert!(include_str!("../../docs/sync.md").contains(&format!("`{cause}`")), "{cause}");
    }
}

#[test]
fn a_row_covers_what_it_was_written_for() {
    check(include_str!("../data/gate.toml"));
}

#[test]
fn lints_agree_with_hosts_and_with_github() {
    check(include_str!("../data/lints.toml"));
}

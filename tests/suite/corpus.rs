//! Real upstreams and ports. These tests are ignored unless asked for, and read the folder that
//! `PSTACK_PARITY_CORPUS` names.

use std::collections::BTreeMap;
use std::path::PathBuf;

use fastrand::Rng;
use pstack_parity::audit::Kind;
use pstack_parity::text::{Document, Sentence};
use pstack_parity::{Audit, File, Snapshot, Workspace};

use crate::sandbox::{Sandbox, list, strings};

const PAIRS: [[&str; 2]; 7] = [
    ["pstack/0.11.3", "pstack-claude/after-sync"],
    ["pstack/0.10.0", "pstack-claude/before-sync"],
    ["pstack/0.14.0", "pstack-copilot"],
    ["pstack/0.14.0", "pstack-ronin"],
    ["redis-doc", "valkey-doc"],
    ["trpl-zh/2024", "trpl-zh/2026"],
    ["cpp-docs/2023", "cpp-docs/2026"],
];

fn corpus() -> PathBuf {
    std::env::var_os("PSTACK_PARITY_CORPUS").expect("PSTACK_PARITY_CORPUS names the corpus").into()
}

fn audit(upstream: &str, port: &str) -> Audit {
    Audit::new(&Workspace::at(corpus()).load_trees(upstream, port).unwrap()).unwrap()
}

fn workspace([upstream, port]: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy(corpus().join(port), "port");
    sandbox.run(&format!("pin '{}' --name it", corpus().join(upstream).display())).passes();
    sandbox.run("init upstream/it port").passes();
    sandbox
}

fn count(sandbox: &Sandbox, field: &str) -> f64 {
    sandbox.score()["summary"][field].as_f64().unwrap()
}

#[test]
#[ignore = "needs the corpus"]
fn a_close_port_carries_nearly_all() {
    let audit = audit("pstack/0.11.3/skills", "pstack-claude/after-sync/skills");
    assert!((96.0..=99.5).contains(&audit.summary.sentences.percent().value()));
}

#[test]
#[ignore = "needs the corpus"]
fn renamed_files_are_found() {
    let audit = audit("pstack/0.14.0", "pstack-ronin");
    assert!(audit.findings.iter().filter(|finding| finding.kind == Kind::FileMoved).count() >= 97);
}

#[test]
#[ignore = "needs the corpus"]
fn suggest_clears_a_quarter_of_the_findings() {
    for pair in [PAIRS[0], PAIRS[4]] {
        let sandbox = workspace(pair);
        let before = count(&sandbox, "unexplained");
        sandbox.run("suggest --write").passes();
        assert!(count(&sandbox, "unexplained") <= 0.75 * before, "{pair:?}");
    }
}

/// Whether the gate is green once a sentence of the port, picked at random, is typed otherwise.
fn passes_with(
    snapshot: &Snapshot,
    port: &[(String, Vec<u8>)],
    rng: &mut Rng,
    retype: fn(&str) -> String,
) -> (bool, String) {
    let pick = || {
        let (path, bytes) = &port[rng.usize(..port.len())];
        let document = Document::parse(str::from_utf8(bytes).ok()?).ok()?;
        let sentence = rng.choice(document.sentences().collect::<Vec<_>>())?;
        let span =
            (path.ends_with(".md") && is_plain(&document, sentence)).then(|| sentence.span())?;
        Some((path, document.source().to_owned(), span))
    };
    let picked = std::iter::repeat_with(pick).take(10_000).flatten().next();
    let (path, mut text, span) = picked.expect("the port has plain English sentences");
    let typed = retype(&text[span.clone()]);
    text.replace_range(span, &typed);
    let planted = snapshot.with_port_files(vec![File::new(path, text).unwrap()]);
    (Audit::new(&planted).unwrap().passed(), format!("{path}: {typed}"))
}

/// Whether it is a sentence of prose with no markup.
fn is_plain(document: &Document, sentence: Sentence<'_>) -> bool {
    let typed = &document.source()[sentence.span()];
    sentence.is_prose()
        && typed == sentence.text()
        && typed.starts_with(char::is_alphabetic)
        && typed.contains(' ')
        && typed.ends_with('.')
        && !typed.contains(|c: char| c.is_ascii_punctuation() && !".,".contains(c))
}

#[test]
#[ignore = "needs the corpus"]
fn once_all_is_backlog_any_planted_change_is_red_and_any_reformat_is_green() {
    let changes: [fn(&str) -> String; 5] = [
        |text| format!("{}, unless told otherwise.", text.trim_end_matches('.')),
        |text| text.replacen(' ', " not ", 1),
        |text| text.replacen(' ', "; ", 1),
        |text| format!("~~{text}~~"),
        |text| format!("{text} {text}"),
    ];
    let reformats: [fn(&str) -> String; 3] = [
        |text| text.replace(' ', "  "),
        |text| format!("**{text}**"),
        |text| text.replace('.', "&#46;"),
    ];
    for pair in PAIRS {
        let sandbox = workspace(pair);
        let carried = count(&sandbox, "carried");
        sandbox.run("accept --all --reason backlog").passes();
        sandbox.run("score").passes();
        assert_eq!(count(&sandbox, "carried"), carried);

        // The plants are for English sentences. The oracle mutates the Chinese ones.
        if pair == PAIRS[5] {
            continue;
        }
        let (snapshot, port) =
            (Workspace::at(sandbox.path(".")).load().unwrap(), sandbox.files("port"));
        let (mut rng, rounds) = (Rng::with_seed(1), if pair == PAIRS[6] { 1 } else { 12 });
        let plants = changes.map(|retype| (retype, false)).into_iter();
        for (retype, is_green) in plants.chain(reformats.map(|retype| (retype, true))) {
            for _ in 0..rounds {
                let (passed, planted) = passes_with(&snapshot, &port, &mut rng, retype);
                assert_eq!(passed, is_green, "{pair:?}: {planted}");
            }
        }
    }
}

fn apply(sandbox: &Sandbox, release: &str) -> serde_json::Value {
    let to = corpus().join(release);
    sandbox
        .run(&format!("sync --to '{}' --apply --force --format json", to.display()))
        .passes()
        .json()
}

fn texts(sandbox: &Sandbox, folder: &str) -> BTreeMap<String, Vec<u8>> {
    sandbox
        .files(folder)
        .into_iter()
        .map(|(path, bytes)| (path[folder.len()..].to_owned(), bytes))
        .collect()
}

#[test]
#[ignore = "needs the corpus"]
fn an_exact_copy_ends_as_upstreams_bytes() {
    for [old, new] in [["pstack/0.10.0", "pstack/0.14.0"], PAIRS[4], PAIRS[5], PAIRS[6]] {
        let sandbox = workspace([old; 2]);
        apply(&sandbox, new);
        assert!(texts(&sandbox, "port") == texts(&sandbox, "upstream/it"), "{new}");
        let [verbatim, upstream, port] =
            ["verbatim", "upstream", "port"].map(|it| count(&sandbox, it));
        assert_eq!([verbatim; 2], [upstream, port], "{new}");
        // A copy breaks the lints that upstream itself breaks.
        assert_eq!(sandbox.open(), workspace([new; 2]).open(), "{new}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn an_exact_copy_follows_a_history_commit_by_commit() {
    let sandbox = Sandbox::with(&[]);
    let history = corpus().join("pstack-history");
    let repository = history.to_str().unwrap();
    let commits = sandbox.git(repository, "rev-list --reverse HEAD");
    let (first, rest) = commits.split_once('\n').unwrap();
    sandbox.run(&format!("pin '{repository}' --name it --subdir pstack --rev {first}")).passes();
    sandbox.copy("upstream/it", "port");
    sandbox.run("init upstream/it port").passes();
    for commit in rest.lines() {
        sandbox.run(&format!("sync --to {commit} --apply")).passes();
        assert!(texts(&sandbox, "port") == texts(&sandbox, "upstream/it"), "{commit}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_section_of_the_ports_own_stays_after_upstreams_bytes() {
    let with_own = |bytes: &[u8]| {
        let line_end = if bytes.contains(&b'\r') { "\r\n" } else { "\n" };
        [
            bytes,
            "\n## Our lanterns\n\nWe keep them in the cellar.\n".replace('\n', line_end).as_bytes(),
        ]
        .concat()
    };
    for [old, new] in [["pstack/0.10.0", "pstack/0.14.0"], PAIRS[4], PAIRS[5], PAIRS[6]] {
        let sandbox = workspace([old; 2]);
        let mut pages = texts(&sandbox, "port");
        pages.retain(|path, _| {
            path.ends_with(".md") && corpus().join(format!("{new}{path}")).is_file()
        });
        pages
            .iter()
            .for_each(|(path, bytes)| sandbox.write(&format!("port{path}"), with_own(bytes)));
        sandbox.run("accept --all --reason Ours.").passes();
        apply(&sandbox, new);
        let conflicts = strings(list(&sandbox.run("resolve --format json").json()), "file");
        let (port, upstream) = (texts(&sandbox, "port"), texts(&sandbox, "upstream/it"));
        for path in pages.keys().filter(|path| !conflicts.contains(&format!("port{path}"))) {
            assert!(port[path] == with_own(&upstream[path]), "{new}{path}");
        }
        // A title that gains or loses a negation is a conflict for the port's section under it.
        assert!(conflicts.len() <= pages.len().div_ceil(100), "{conflicts:?}");
    }
}

#[test]
#[ignore = "needs the corpus"]
fn a_real_sync_leaves_little_for_a_person() {
    let sandbox = workspace(["pstack/0.10.0/skills", "pstack-claude/before-sync/skills"]);
    sandbox.run("suggest --write").passes();
    sandbox.run("accept --all --reason backlog").passes();
    let sync = apply(&sandbox, "pstack/0.11.3/skills");
    let changes = list(&sync["changes"]).iter().filter(|change| change["kind"] != "file-added");
    let ready = changes.clone().filter(|change| change["state"] == "ready").count();
    assert!(4 * ready >= 3 * changes.count());
    assert!(count(&sandbox, "unexplained") <= 40.0);
}

#[test]
#[ignore = "needs the corpus"]
fn the_base_of_each_real_port_is_found_or_ties() {
    let history = corpus().join("pstack-history").display().to_string();
    for [upstream, port] in &PAIRS[..3] {
        let sandbox = Sandbox::with(&[]);
        sandbox.copy(corpus().join(port), "port");
        let base = sandbox
            .git(&history, &format!("rev-parse {}^{{commit}}", &upstream["pstack/".len()..]));
        let said = sandbox.run(&format!("pin '{history}' --find-base port")).passes().out;
        assert!(said.split("already taken").next().unwrap().contains(&base[..12]), "{said}");
        assert!(said.contains("from the folder pstack,"), "{said}");
    }
}

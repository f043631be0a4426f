//! Checks the rules that `suggest` finds against the edits that a port's maintainers really made.
//!
//! Rules are learned from half of the files, and `sync` then brings in the other half. Each sentence
//! that `sync` changes is looked up in the real port. Then the two halves swap roles.
//!
//! Run `cargo bench --bench rules -- UPSTREAM PORT...`. Set `PSTACK_PARITY` to check another binary.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[path = "support/folders.rs"]
mod folders;

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use folders::{copy, files};
use pstack_parity::text::Document;
use serde_json::Value;

fn main() {
    let folders = env::args().skip(1).filter(|argument| argument != "--bench");
    let folders = Vec::from_iter(folders.map(|folder| fs::canonicalize(folder).expect("a folder")));
    println!("| Port | Half | Changed | Just so in the port | Left alone there |");
    println!("|---|--:|--:|--:|--:|");
    for [upstream, port] in folders.as_chunks::<2>().0 {
        for half in [1, 2] {
            let Outcome { changed, same_in_port, left_alone } = try_rules(upstream, port, half);
            println!("| {} | {half} | {changed} | {same_in_port} | {left_alone} |", port.display());
        }
    }
}

#[derive(Default)]
struct Outcome {
    /// The sentences that the learned rules changed.
    changed: usize,
    /// The changed sentences that the real port has in exactly the new wording.
    same_in_port: usize,
    /// The changed sentences that the real port still has in upstream's wording.
    left_alone: usize,
}

fn attempt(workspace: &Path, arguments: &str) -> Output {
    let binary = env::var_os("PSTACK_PARITY").unwrap_or(env!("CARGO_BIN_EXE_pstack-parity").into());
    let output = Command::new(binary).current_dir(workspace).args(arguments.split(' ')).output();
    output.expect("the command starts")
}

fn run(workspace: &Path, arguments: &str) -> Vec<u8> {
    let output = attempt(workspace, arguments);
    assert!(
        matches!(output.status.code(), Some(0 | 1)),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

/// The paired Markdown files of a workspace, by their paths below `upstream` and below `port`.
fn pairs(workspace: &Path, upstream: &str) -> Vec<(PathBuf, PathBuf)> {
    let score: Value =
        serde_json::from_slice(&run(workspace, "score --format json")).expect("JSON");
    let pair = |file: &Value| {
        let upstream_path = file["upstream"].as_str()?.strip_prefix(upstream)?;
        let port_path = file["port"].as_str()?.strip_prefix("port/")?;
        (file["sentences"]["upstream"] != 0).then(|| (upstream_path.into(), port_path.into()))
    };
    score["files"].as_array().expect("a list").iter().filter_map(pair).collect()
}

fn sentences(file: &Path) -> Vec<String> {
    let document = Document::parse(fs::read_to_string(file).expect("text")).expect("Markdown");
    document.sentences().map(|sentence| sentence.text().to_owned()).collect()
}

/// Learns rules from every second file, and tries them on the rest. `known_half` is 1 or 2.
fn try_rules(upstream: &Path, port: &Path, known_half: usize) -> Outcome {
    let folder = tempfile::tempdir().expect("a temporary folder");
    let [whole, half] = ["whole", "half"].map(|name| folder.path().join(name));
    files(upstream).iter().for_each(|path| copy(path, upstream, &whole.join("it")));
    files(port).iter().for_each(|path| copy(path, port, &whole.join("port")));
    run(&whole, "init it port");
    let all = pairs(&whole, "it/");
    let mut paths = files(upstream);
    paths.sort();
    let known = HashSet::<_>::from_iter(paths.into_iter().skip(known_half - 1).step_by(2));
    let (known, unknown): (Vec<_>, Vec<_>) =
        all.iter().partition(|(upstream_path, _)| known.contains(upstream_path));
    for (upstream_path, port_path) in known {
        copy(upstream_path, upstream, &half.join("old"));
        copy(port_path, port, &half.join("port"));
    }
    all.iter().for_each(|(upstream_path, _)| copy(upstream_path, upstream, &half.join("new")));
    for arguments in [
        "pin old --name it",
        "init upstream/it port",
        "suggest --write --reason Ours.",
        "accept --all --reason Ours.",
        "sync --to new --apply",
    ] {
        run(&half, arguments);
    }
    // One at a time, since a new file is refused if another upstream file goes to the same path.
    let conflicts: Vec<Value> =
        serde_json::from_slice(&run(&half, "resolve --format json")).expect("JSON");
    for id in conflicts.iter().filter_map(|conflict| conflict["id"].as_str()) {
        let output = attempt(&half, &format!("resolve {id} --take upstream --reason Ours."));
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() || error.contains("is also where"), "{error}");
    }

    let mut outcome = Outcome::default();
    for (upstream_path, written) in pairs(&half, "upstream/it/") {
        let Some((_, real)) = unknown.iter().find(|(path, _)| *path == upstream_path) else {
            continue;
        };
        let real = HashSet::<_>::from_iter(sentences(&port.join(real)));
        let before = sentences(&upstream.join(upstream_path));
        let after = sentences(&half.join("port").join(written));
        let changed = before.iter().zip(&after).filter(|(old, new)| old != new);
        for (old, new) in changed.filter(|_| before.len() == after.len()) {
            outcome.changed += 1;
            outcome.same_in_port += usize::from(real.contains(new));
            outcome.left_alone += usize::from(!real.contains(new) && real.contains(old));
        }
    }
    outcome
}

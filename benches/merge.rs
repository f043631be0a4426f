//! Replays real syncs, and compares the conflicts of `sync` with those of `git merge-file`.
//!
//! Run `cargo bench --bench merge -- OLD NEW BEFORE AFTER...`, with four folders for each sync.
//! `OLD` and `NEW` are two upstream releases. `BEFORE` is the port based on `OLD`, and `AFTER` is
//! the port as its maintainer committed it for `NEW`.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[path = "support/folders.rs"]
mod folders;

use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::{env, fs};

use folders::{copy, files};
use serde_json::Value;

const BINARY: &str = env!("CARGO_BIN_EXE_pstack-parity");

fn main() {
    let folders = env::args().skip(1).filter(|argument| argument != "--bench");
    let folders = Vec::from_iter(folders.map(|folder| fs::canonicalize(folder).expect("a folder")));
    println!(
        "| Port | Files | Conflicts | git's | In files | git's | As maintained | git's | Only git's |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
    let mut total = [0; 8];
    for sync in folders.as_chunks::<4>().0 {
        let [_, _, before, _] = sync;
        let counts = counts(sync);
        total.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        print_row(&before.display().to_string(), counts);
    }
    print_row("all", total);
}

fn print_row(name: &str, counts: [usize; 8]) {
    println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
}

fn run(command: &mut Command) -> Output {
    command.output().expect("the command starts")
}

/// Replays one sync, and returns its row of the table. Only files that both sides changed count.
fn counts([old, new, before, after]: &[PathBuf; 4]) -> [usize; 8] {
    let workspace = tempfile::tempdir().expect("a temporary folder");
    let port = workspace.path().join("port");
    files(before).iter().for_each(|path| copy(path, before, &port));
    let run_binary = |arguments: &str, folder: Option<&Path>| {
        let output = run(Command::new(BINARY)
            .current_dir(&workspace)
            .args(arguments.split(' '))
            .args(folder));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    run_binary("pin --name it", Some(old));
    for arguments in ["init upstream/it port", "suggest --write", "accept --all --reason Ours."] {
        run_binary(arguments, None);
    }
    run_binary("sync --apply --to", Some(new));
    let conflicts: Vec<Value> =
        serde_json::from_slice(&run_binary("resolve --format json", None)).expect("JSON");

    let mut counts = [0; 8];
    for path in files(old) {
        let [old_bytes, new_bytes, port_bytes, maintained, merged] =
            [old, new, before, after, &port].map(|side| fs::read(side.join(&path)).ok());
        if [&new_bytes, &port_bytes].iter().any(|side| side.is_none() || **side == old_bytes) {
            continue;
        }
        let git = run(Command::new("git")
            .args(["merge-file", "--stdout"])
            .args([before, old, new].map(|side| side.join(&path))));
        let git_conflicts = git.status.code().expect("a count") as usize;
        let is_in_this_file = |it: &&Value| {
            it["file"].as_str().is_some_and(|file| *file == *Path::new("port").join(&path))
        };
        let our_conflicts = conflicts.iter().filter(is_in_this_file).count();
        let as_maintained = [
            our_conflicts == 0 && merged == maintained,
            git_conflicts == 0 && Some(git.stdout) == maintained,
        ];
        let [we_match, git_matches] = as_maintained.map(usize::from);
        let row = [
            1,
            our_conflicts,
            git_conflicts,
            our_conflicts.min(1),
            git_conflicts.min(1),
            we_match,
            git_matches,
            git_matches.saturating_sub(we_match),
        ];
        counts.iter_mut().zip(row).for_each(|(sum, count)| *sum += count);
    }
    counts
}

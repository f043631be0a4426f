//! Counts the conflicts of real syncs beside those of `git merge-file`:
//! `cargo bench --bench merge -- OLD NEW BEFORE AFTER...`, with four folders for each sync.
//! The port `BEFORE` took upstream from `OLD` to `NEW`, and its maintainer committed `AFTER`.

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
        let counts = counts(sync);
        total.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        print_row(&sync[2].display().to_string(), counts);
    }
    print_row("all", total);
}

fn print_row(name: &str, counts: [usize; 8]) {
    println!("| {name} | {} |", counts.map(|count| count.to_string()).join(" | "));
}

fn run(command: &mut Command) -> Output {
    command.output().expect("the command starts")
}

/// The columns of the table, over the files that both sides changed.
fn counts([old, new, before, after]: &[PathBuf; 4]) -> [usize; 8] {
    let workspace = tempfile::tempdir().expect("a temporary folder");
    let port = workspace.path().join("port");
    files(before).iter().for_each(|path| copy(path, before, &port));
    let ours = |arguments: &str, folder: Option<&Path>| {
        let output = run(Command::new(BINARY)
            .current_dir(&workspace)
            .args(arguments.split(' '))
            .args(folder));
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        output.stdout
    };
    ours("pin --name it", Some(old));
    for arguments in ["init upstream/it port", "suggest --write", "accept --all --reason Ours."] {
        ours(arguments, None);
    }
    ours("sync --apply --to", Some(new));
    let conflicts: Vec<Value> =
        serde_json::from_slice(&ours("resolve --format json", None)).expect("JSON");

    let mut counts = [0; 8];
    for path in files(old) {
        let [was, is, own, maintained, merged] =
            [old, new, before, after, &port].map(|side| fs::read(side.join(&path)).ok());
        if [&is, &own].iter().any(|side| side.is_none() || **side == was) {
            continue;
        }
        let git = run(Command::new("git")
            .args(["merge-file", "--stdout"])
            .args([before, old, new].map(|side| side.join(&path))));
        let theirs = git.status.code().expect("a count") as usize;
        let is_here = |it: &&Value| {
            it["file"].as_str().is_some_and(|file| *file == *Path::new("port").join(&path))
        };
        let ours = conflicts.iter().filter(is_here).count();
        let as_maintained =
            [ours == 0 && merged == maintained, theirs == 0 && Some(git.stdout) == maintained];
        let [we_match, git_matches] = as_maintained.map(usize::from);
        let row = [
            1,
            ours,
            theirs,
            ours.min(1),
            theirs.min(1),
            we_match,
            git_matches,
            git_matches.saturating_sub(we_match),
        ];
        counts.iter_mut().zip(row).for_each(|(sum, count)| *sum += count);
    }
    counts
}

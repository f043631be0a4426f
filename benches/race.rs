//! Races the binary against the floor, git and RapidFuzz on any two folders:
//! `cargo bench --bench race -- UPSTREAM PORT`. With no folders it takes the example.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[path = "support/measure.rs"]
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{BINARY, command, once, side_by_side};
use pulldown_cmark::{Options, Parser};
use rayon::prelude::*;

// The floor gets every advantage that the binary has.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const PEER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/rapidfuzz_peer.py");

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor", upstream, port] => println!("{}", floor(&[upstream, port])),
        [upstream, port] => race(upstream, port),
        _ => race("upstream/galley", "parity/port"),
    }
}

fn markdown_files(folder: &Path) -> Vec<PathBuf> {
    let entries: Vec<_> = fs::read_dir(folder).expect("a folder").flatten().collect();
    let below = |entry: fs::DirEntry| {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            markdown_files(&entry.path())
        } else {
            Vec::from_iter(
                entry
                    .file_name()
                    .to_str()
                    .filter(|name| name.ends_with(".md"))
                    .map(|_| entry.path()),
            )
        }
    };
    entries.into_par_iter().flat_map_iter(below).collect()
}

/// Walks, reads and parses both trees, and does nothing else.
fn floor(folders: &[&str]) -> usize {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    let files: Vec<_> =
        folders.par_iter().flat_map(|folder| markdown_files(Path::new(folder))).collect();
    files
        .par_iter()
        .map(|file| Parser::new_ext(&fs::read_to_string(file).unwrap_or_default(), options).count())
        .sum()
}

/// A pinned upstream, a row for every finding, and the lints on.
fn workspace(root: &Path, upstream: &str, port: &str) -> Command {
    let inside = |arguments: &[&str]| {
        let mut command = command(BINARY, arguments);
        command.current_dir(root);
        command
    };
    let absolute = |folder: &str| fs::canonicalize(folder).expect("a folder").display().to_string();
    once(&mut command("cp", &["-R", &absolute(port), &root.join("port").display().to_string()]));
    once(&mut inside(&["pin", &absolute(upstream), "--name", "it"]));
    let config = "[[map]]\nupstream = 'upstream/it'\nport = 'port'\n\
                  [[forbid]]\ntext = '.cursor/'\n\
                  [lint]\nlinks = true\nskills = true\nconflict-markers = true\n";
    fs::write(root.join("parity/config.toml"), config).expect("a writable folder");
    once(&mut inside(&["accept", "--all", "--reason", "backlog"]));
    inside(&["score"])
}

fn race(upstream: &str, port: &str) {
    let files = [upstream, port].map(|folder| markdown_files(Path::new(folder))).concat();
    let megabytes =
        files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum::<u64>()
            as f64
            / 1e6;
    let root = tempfile::tempdir().expect("a temporary folder");
    let mut runners = vec![
        (
            "floor: walk, read, parse",
            command(env::current_exe().expect("a path"), &["--floor", upstream, port]),
        ),
        ("`score`", command(BINARY, &["score", upstream, port])),
        ("`score --threads 1`", command(BINARY, &["score", upstream, port, "--threads", "1"])),
        ("`score` in a workspace", workspace(root.path(), upstream, port)),
        (
            "`git diff --word-diff`",
            command("git", &["diff", "--no-index", "--word-diff", upstream, port]),
        ),
    ];
    let python = env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    match Command::new(&python).args(["-c", "import numpy, rapidfuzz"]).output() {
        Ok(found) if found.status.success() => {
            runners.push(("Python and RapidFuzz", command(&python, &[PEER, upstream, port])));
        }
        _ => println!("RapidFuzz is left out: `{python}` (set PYTHON) lacks rapidfuzz or numpy.\n"),
    }
    let (names, mut commands): (Vec<_>, Vec<_>) = runners.into_iter().unzip();
    let rounds = if megabytes > 10.0 { 11 } else { 51 };
    let costs = side_by_side(&mut commands, rounds);

    println!(
        "{megabytes:.1} MB of Markdown in {} files; medians of {rounds} rounds.\n",
        files.len()
    );
    println!("| | Time | × floor | × `score` | Peak memory | × input |\n|---|--:|--:|--:|--:|--:|");
    for (name, cost) in names.iter().zip(&costs) {
        let [to_floor, to_score] = [0, 1].map(|other| cost.seconds / costs[other].seconds);
        let (time, memory) = (cost.seconds * 1e3, cost.megabytes);
        println!(
            "| {name} | {time:.0} ms | {to_floor:.2} | {to_score:.2} | {memory:.0} MB | {:.1} |",
            memory / megabytes
        );
    }
}

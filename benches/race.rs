//! Times every command on two folders, next to git, RapidFuzz and the "floor".
//!
//! The floor is the least work that any such tool must do: walk, read and parse the files.
//! Run `cargo bench --bench race -- UPSTREAM PORT`. The default is this repository's example.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[path = "support/commands.rs"]
mod commands;
#[path = "support/measure.rs"]
mod measure;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use measure::{BINARY, Runner, command, side_by_side};
use pstack_parity::text::Document;
use pulldown_cmark::{Options, Parser};
use rayon::prelude::*;

// The floor uses the same allocator as the binary, so that the comparison is fair.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const RAPIDFUZZ_SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/rapidfuzz_peer.py");

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["--floor", upstream, port] => println!("{}", sum_over_files(&[upstream, port], parse)),
        ["--split", upstream, port] => println!("{}", sum_over_files(&[upstream, port], split)),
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
                    .filter(|name| [".md", ".mdx"].iter().any(|end| name.ends_with(end)))
                    .map(|_| entry.path()),
            )
        }
    };
    entries.into_par_iter().flat_map_iter(below).collect()
}

/// Reads every Markdown file in `folders`, and adds up the results of `count`.
fn sum_over_files(folders: &[&str], count: fn(&str) -> usize) -> usize {
    let files: Vec<_> =
        folders.par_iter().flat_map(|folder| markdown_files(Path::new(folder))).collect();
    files.par_iter().map(|file| count(&fs::read_to_string(file).unwrap_or_default())).sum()
}

fn parse(markdown: &str) -> usize {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_TASKLISTS;
    Parser::new_ext(markdown, options).count()
}

fn split(markdown: &str) -> usize {
    Document::parse(markdown).map_or(0, |document| document.len())
}

fn race(upstream: &str, port: &str) {
    let files = [upstream, port].map(|folder| markdown_files(Path::new(folder))).concat();
    let megabytes =
        files.iter().filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum::<u64>()
            as f64
            / 1e6;
    let root = tempfile::tempdir().expect("a temporary folder");
    let this_benchmark =
        |flag| command(env::current_exe().expect("a path"), &[flag, upstream, port]);
    let floor = || this_benchmark("--floor");
    let score = |more: &[&str]| command(BINARY, &[&["score", upstream, port], more].concat());
    // A machine that has idled is slow to hand out fresh memory.
    let pause = || command("sleep", &[if megabytes > 10.0 { "4" } else { "1" }]);
    // Run git outside this repository. Here, our `.gitattributes` would slow it down by converting line ends.
    let mut git = command("git", &["diff", "--no-index", "--word-diff"]);
    git.args([upstream, port].map(|it| fs::canonicalize(it).expect("a folder")));
    git.current_dir(root.path());
    let mut runners = vec![Runner::new("floor: walk, read, parse", floor())];
    runners.extend(commands::all(root.path(), upstream, port));
    runners.extend([
        Runner::new("walk, read, split into sentences", this_benchmark("--split")),
        Runner::new("floor, after a pause", floor()).after(pause()),
        Runner::new("`score`, after a pause", score(&[])).after(pause()),
        Runner::new("`score --threads 1`", score(&["--threads", "1"])),
        Runner::new("`git diff --word-diff`", git),
    ]);
    let python = env::var("PYTHON").unwrap_or_else(|_| "python3".to_owned());
    match Command::new(&python).args(["-c", "import numpy, rapidfuzz"]).output() {
        Ok(found) if found.status.success() => {
            runners.push(Runner::new(
                "Python and RapidFuzz",
                command(&python, &[RAPIDFUZZ_SCRIPT, upstream, port]),
            ));
        }
        _ => println!("RapidFuzz is left out: `{python}` (set PYTHON) lacks rapidfuzz or numpy.\n"),
    }

    let rounds = if megabytes > 10.0 { 7 } else { 15 };
    let costs = side_by_side(&mut runners, rounds);
    let [floor_cost, score_cost, ..] = costs[..] else { unreachable!("these two run first") };

    println!(
        "{megabytes:.1} MB of Markdown in {} files; medians of {rounds} rounds.\n",
        files.len()
    );
    println!("| | Time | × floor | × `score` | Peak memory | × input |\n|---|--:|--:|--:|--:|--:|");
    for (Runner { name, .. }, cost) in runners.iter().zip(&costs) {
        let to_floor = cost.seconds / floor_cost.seconds;
        let to_score = cost.seconds / score_cost.seconds;
        let time = cost.seconds * 1e3;
        let memory = cost.megabytes;
        println!(
            "| {name} | {time:.0} ms | {to_floor:.2} | {to_score:.2} | {memory:.0} MB | {:.1} |",
            memory / megabytes
        );
    }
}

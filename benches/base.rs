//! Times `pin --find-base`.
//!
//! `cargo bench --bench base -- REPOSITORY PORT` compares it with exporting and scoring every
//! commit. With no arguments, the benchmark runs on generated histories of several sizes.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[expect(dead_code, reason = "shared with the other benchmarks")]
#[path = "support/generate.rs"]
mod generate;
#[expect(dead_code, reason = "shared with the other benchmarks")]
#[path = "support/measure.rs"]
mod measure;

use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use generate::{Writer, markdown};
use measure::{BINARY, Runner, command, once, side_by_side};

/// The number of commits and of files in each generated history. Each commit changes one file.
const HISTORIES: [[usize; 2]; 4] = [[500, 100], [5_000, 100], [500, 1_000], [5_000, 1_000]];
const SENTENCES_PER_FILE: usize = 40;

/// The baseline, as a shell script. `$0` is the binary, `$1` the repository and `$2` the port.
const EVERY_COMMIT: &str = r#"for commit in $(git -C "$1" rev-list HEAD); do
  rm -rf export && mkdir export && git -C "$1" archive "$commit" | tar -x -C export
  "$0" score export "$2" --exit-zero
done"#;

fn main() {
    let arguments: Vec<_> = env::args().skip(1).filter(|argument| argument != "--bench").collect();
    match &arguments[..] {
        [repository, port] => race(repository, port),
        _ => time_generated_histories(),
    }
}

fn find_base(root: &Path, repository: &str, port: &str) -> Command {
    let mut find = command(BINARY, &["pin", repository, "--name", "it", "--find-base", port]);
    find.current_dir(root);
    find
}

fn race(repository: &str, port: &str) {
    let [repository, port] =
        [repository, port].map(|it| fs::canonicalize(it).expect("a folder").display().to_string());
    let root = tempfile::tempdir().expect("a temporary folder");
    let mut every = command("sh", &["-c", EVERY_COMMIT, BINARY, &repository, &port]);
    every.current_dir(root.path());
    let costs = side_by_side(
        &mut [find_base(root.path(), &repository, &port), every].map(|it| Runner::new("", it)),
        3,
    );
    let [find, every] = costs[..] else { unreachable!("one cost for each runner") };
    let [find, every] = [find, every].map(|cost| cost.seconds * 1e3);
    println!("--find-base {find:.0} ms; every commit {every:.0} ms; ratio {:.3}", find / every);
}

/// Writes a repository, and a port based on its middle commit. Returns that commit's subject.
fn generate(root: &Path, [commits, files]: [usize; 2]) -> std::io::Result<String> {
    once(command("git", &["init", "--quiet", "--initial-branch=main", "origin"]).current_dir(root));
    let mut import = command("git", &["-C", "origin", "fast-import", "--quiet"]);
    let mut import = import.current_dir(root).stdin(Stdio::piped()).spawn()?;
    let mut input = std::io::BufWriter::new(import.stdin.take().expect("a pipe"));
    let mut writer = Writer::seeded(1);
    let mut pages = Vec::from_iter((0..files).map(|_| writer.sentences(SENTENCES_PER_FILE)));
    for commit in 0..commits {
        let changed = commit % files;
        // Start at the second sentence. The port rewords the first one of each file, so a change
        // to that one would not help to find the base.
        pages[changed][1 + commit / files % (SENTENCES_PER_FILE - 1)] =
            writer.sentences(1).remove(0);
        writeln!(
            input,
            "commit refs/heads/main\ncommitter bench <> {commit} +0000\ndata <<END\nchange {commit}\nEND"
        )?;
        for file in if commit == 0 { 0..files } else { changed..changed + 1 } {
            writeln!(
                input,
                "M 644 inline kit/{file}.md\ndata <<END\n{}END",
                markdown(&pages[file])
            )?;
        }
        if commit == commits / 2 {
            fs::create_dir(root.join("port"))?;
            for (file, page) in pages.iter().enumerate() {
                fs::write(
                    root.join(format!("port/{file}.md")),
                    markdown(&writer.edited(page, 10)),
                )?;
            }
        }
    }
    drop(input);
    import.wait().map(|_| format!("change {}\n", commits / 2))
}

fn time_generated_histories() {
    println!(
        "| Commits | Files | Distinct files | Time | For each distinct file | Found |\n|--:|--:|--:|--:|--:|---|"
    );
    let roots = HISTORIES.map(|_| tempfile::tempdir().expect("a temporary folder"));
    let find = |root: &tempfile::TempDir| find_base(root.path(), "origin", "port");
    let found = Vec::from_iter(roots.iter().zip(HISTORIES).map(|(root, size)| {
        let subject = generate(root.path(), size).expect("a writable folder");
        let stdout = find(root).stdout(Stdio::piped()).output().expect("the command starts").stdout;
        String::from_utf8_lossy(&stdout)
            .split("already taken")
            .take(1)
            .any(|it| it.contains(&subject))
    }));
    let costs = side_by_side(&mut roots.each_ref().map(|root| Runner::new("", find(root))), 5);
    for (([commits, files], cost), found) in HISTORIES.into_iter().zip(costs).zip(found) {
        let distinct = commits + files - 1;
        let time = cost.seconds * 1e3;
        println!(
            "| {commits} | {files} | {distinct} | {time:.0} ms | {:.3} ms | {found} |",
            time / distinct as f64
        );
    }
}

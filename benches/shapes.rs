//! Measures how each command scales to ten times the input, on inputs that can make matching quadratic.
//!
//! `cargo bench --bench shapes` takes a quarter of an hour. Add `-- WORDS...` to run only the rows
//! whose names contain one of the words.

#![expect(clippy::print_stdout, reason = "the table is the result")]

#[path = "support/commands.rs"]
mod commands;
#[path = "support/generate.rs"]
mod generate;
#[path = "support/measure.rs"]
mod measure;

use std::fs;
use std::path::Path;

use generate::{Writer, markdown};
use measure::{command, side_by_side};

const SIZES: [usize; 2] = [10_000, 100_000];
const SENTENCES_PER_FILE: usize = 100;

const SHAPES: [&str; 7] = [
    "nothing in common",
    "every sentence edited and shuffled",
    "all sentences nearly alike",
    "two sentences repeated throughout",
    "every file renamed",
    "every second section dropped",
    "a script with every tenth line edited",
];

/// Generates the sentences of upstream and the port. `shape` is an index into [`SHAPES`].
fn sides(shape: usize, size: usize) -> [Vec<String>; 2] {
    let mut writer = Writer::seeded(1);
    let plain = writer.sentences(size);
    match shape {
        0 => [plain, writer.sentences(size)],
        1 => {
            let edited = writer.edited(&plain, 1);
            [plain, writer.shuffled(edited)]
        }
        2 => ["before", "after"].map(|when| {
            let line = |nth| {
                format!(
                    "Check the {} valve of tank {nth} {when} the pump starts to fill it.",
                    writer.word()
                )
            };
            let lines = (0..size).map(line).collect();
            writer.shuffled(lines)
        }),
        3 => [(); 2]
            .map(|()| writer.shuffled(plain[..2].iter().cycle().take(size).cloned().collect())),
        4 | 6 => [writer.edited(&plain, 10), plain],
        _ => {
            let section = |(nth, text)| format!("\n\n## Part {nth}\n\n{text}");
            let all = Vec::from_iter(plain.into_iter().enumerate().map(section));
            let kept = all.iter().step_by(2).cloned().collect();
            [all, kept]
        }
    }
}

fn write(root: &Path, shape: usize, size: usize, per_file: usize) {
    for (side, sentences) in ["upstream", "port"].into_iter().zip(sides(shape, size)) {
        fs::create_dir_all(root.join(side)).expect("a writable folder");
        // The commands refuse a workspace that has no Markdown at all.
        if shape == 6 {
            fs::write(root.join(side).join("index.md"), "Run the script.\n")
                .expect("a writable folder");
        }
        let prefix = if shape == 4 { side } else { "" };
        for (nth, part) in sentences.chunks(per_file).enumerate() {
            let (extension, text) =
                if shape == 6 { ("sh", part.join("\n")) } else { ("md", markdown(part)) };
            fs::write(root.join(format!("{side}/{prefix}{nth}.{extension}")), text)
                .expect("a writable folder");
        }
    }
}

fn main() {
    // A child's peak memory starts from its parent's, so the input is made in a process of its own.
    if let [_, flag, root, numbers @ ..] = &std::env::args().collect::<Vec<_>>()[..]
        && flag == "--write"
    {
        let numbers: Vec<usize> = numbers.iter().flat_map(|number| number.parse()).collect();
        return write(Path::new(root), numbers[0], numbers[1], numbers[2]);
    }
    let [small_size, large_size] = SIZES;
    println!("{large_size} sentences a side, over {small_size}: × time / × memory.\n");
    let wanted = Vec::from_iter(std::env::args().skip(1).filter(|argument| argument != "--bench"));
    let mut has_header = false;
    for (shape, name) in SHAPES.iter().enumerate() {
        for (layout, per_file) in [("many files", SENTENCES_PER_FILE), ("one file", usize::MAX)] {
            let row = format!("{name}, {layout}");
            if !wanted.is_empty() && !wanted.iter().any(|words| row.contains(words)) {
                continue;
            }
            let folder = tempfile::tempdir().expect("a temporary folder");
            let [small, large] = SIZES.map(|size| {
                let root = folder.path().join(size.to_string()).display().to_string();
                let [shape, size, per_file] =
                    [shape, size, per_file].map(|number| number.to_string());
                let this = std::env::current_exe().expect("a path");
                measure::once(&mut command(this, &["--write", &root, &shape, &size, &per_file]));
                commands::all(
                    Path::new(&root),
                    &format!("{root}/upstream"),
                    &format!("{root}/port"),
                )
            });
            if !std::mem::replace(&mut has_header, true) {
                let names = Vec::from_iter(small.iter().map(|runner| runner.name));
                println!("| Shape | {} |\n|---|{}", names.join(" | "), "--:|".repeat(names.len()));
            }
            let ratios = small.into_iter().zip(large).map(|(small, large)| {
                let costs = side_by_side(&mut [small, large], 3);
                let [small, large] = costs[..] else { unreachable!("one cost for each runner") };
                format!(
                    "{:.1} / {:.1}",
                    large.seconds / small.seconds,
                    large.megabytes / small.megabytes
                )
            });
            println!("| {row} | {} |", Vec::from_iter(ratios).join(" | "));
        }
    }
}

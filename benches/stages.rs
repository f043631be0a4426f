//! Times each stage alone on one thread, next to an all-pairs baseline: `cargo bench --bench stages`.

#[path = "support/generate.rs"]
mod generate;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use generate::{Writer, markdown};
use pstack_parity::config::Maps;
use pstack_parity::text::Document;
use pstack_parity::{Audit, File, Snapshot};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The number of sentences on each side. It is small because the baseline takes quadratic time.
const SIZE: usize = 1000;

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool yet");
    divan::main();
}

/// Generates upstream, and a port with every `nth` sentence edited. If `nth` is 1, it is also shuffled.
fn sides(size: usize, nth: usize) -> [Vec<String>; 2] {
    let mut writer = Writer::seeded(1);
    let upstream = writer.sentences(size);
    let port = writer.edited(&upstream, nth);
    [upstream, if nth == 1 { writer.shuffled(port) } else { port }]
}

fn snapshot([upstream, port]: &[Vec<String>; 2]) -> Snapshot {
    let file = |path, sentences| vec![File::new(path, markdown(sentences)).expect("within limits")];
    Snapshot::of_trees(Maps::single("u", "p"), file("u/a.md", upstream), file("p/a.md", port))
}

#[divan::bench]
fn split(bencher: Bencher) {
    let [upstream, _] = sides(SIZE, 1);
    let text = markdown(&upstream);
    bencher.counter(BytesCount::of_str(&text)).bench(|| Document::parse(&*text));
}

#[divan::bench]
fn audit_exact(bencher: Bencher) {
    let [upstream, _] = sides(SIZE, SIZE);
    let port = [&upstream[SIZE / 3..], &upstream[..SIZE / 3]].concat();
    let snapshot = snapshot(&[upstream, port]);
    bencher.counter(ItemsCount::new(SIZE)).bench(|| Audit::new(&snapshot));
}

#[divan::bench]
fn audit_fuzzy(bencher: Bencher) {
    let snapshot = snapshot(&sides(SIZE, 1));
    bencher.counter(ItemsCount::new(SIZE)).bench(|| Audit::new(&snapshot));
}

/// The baseline for `audit_fuzzy`: compares each upstream sentence with every port sentence, by words.
#[divan::bench(sample_count = 3)]
fn fuzzy_all_pairs_strsim(bencher: Bencher) {
    let sides = sides(SIZE, 1);
    let [upstream, port] = sides
        .each_ref()
        .map(|side| Vec::from_iter(side.iter().map(|text| Vec::from_iter(text.split(' ')))));
    let nearest = |words| {
        (0..port.len()).min_by_key(|&other| strsim::generic_levenshtein(words, &port[other]))
    };
    bencher
        .counter(ItemsCount::new(SIZE))
        .bench(|| upstream.iter().map(nearest).collect::<Vec<_>>());
}

/// Parses a decisions file with a row for every port sentence, and runs an audit with it.
#[divan::bench(args = [10_000, 100_000], sample_count = 5)]
fn ledger(bencher: Bencher, rows: usize) {
    let mut writer = Writer::seeded(1);
    let upstream = writer.sentences(1);
    let port = writer.sentences(rows);
    let row = |text| format!("p/a.md\tadded\t\t{text}\tbacklog\n");
    let text = "file\tkind\tupstream\tport\treason\n".to_owned()
        + &String::from_iter(port.iter().map(row));
    let snapshot = snapshot(&[upstream, port]);
    bencher
        .counter(ItemsCount::new(rows))
        .bench(|| Audit::new(&snapshot.clone().with_decisions(&*text)?));
}

#[divan::bench]
fn json(bencher: Bencher) {
    let audit = Audit::new(&snapshot(&sides(SIZE, 2))).expect("upstream has sentences");
    bencher.counter(ItemsCount::new(audit.findings.len())).bench(|| audit.to_json());
}

//! Each stage alone, on one thread, beside an all-pairs baseline: `cargo bench --bench stages`.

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

/// Sentences a side. The baseline is quadratic, and sets the limit.
const SIZE: usize = 1000;

fn main() {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()
        .expect("no pool yet");
    divan::main();
}

/// Upstream, and a port in which every `nth` sentence is edited, shuffled if all are.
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
    let text = markdown(&sides(SIZE, 1)[0]);
    bencher.counter(BytesCount::of_str(&text)).bench(|| Document::parse(&*text));
}

#[divan::bench]
fn audit_exact(bencher: Bencher) {
    let mut sides = sides(SIZE, SIZE);
    sides[1] = [&sides[0][SIZE / 3..], &sides[0][..SIZE / 3]].concat();
    let snapshot = snapshot(&sides);
    bencher.counter(ItemsCount::new(SIZE)).bench(|| Audit::new(&snapshot));
}

#[divan::bench]
fn audit_fuzzy(bencher: Bencher) {
    let snapshot = snapshot(&sides(SIZE, 1));
    bencher.counter(ItemsCount::new(SIZE)).bench(|| Audit::new(&snapshot));
}

/// The same input as `audit_fuzzy`: for each upstream sentence, the nearest of all, by words.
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

/// Reads a row for every sentence, and audits with them.
#[divan::bench(args = [10_000, 100_000], sample_count = 5)]
fn ledger(bencher: Bencher, rows: usize) {
    let mut writer = Writer::seeded(1);
    let sides = [writer.sentences(1), writer.sentences(rows)];
    let row = |text| format!("p/a.md\tadded\t\t{text}\tbacklog\n");
    let text = "file\tkind\tupstream\tport\treason\n".to_owned()
        + &String::from_iter(sides[1].iter().map(row));
    let snapshot = snapshot(&sides);
    bencher
        .counter(ItemsCount::new(rows))
        .bench(|| Audit::new(&snapshot.clone().with_decisions(&*text)?));
}

#[divan::bench]
fn json(bencher: Bencher) {
    let audit = Audit::new(&snapshot(&sides(SIZE, 2))).expect("upstream has sentences");
    bencher.counter(ItemsCount::new(audit.findings.len())).bench(|| audit.to_json());
}

//! Each stage alone, on one thread, beside an all-pairs baseline: `cargo bench --bench stages`.

#[path = "support/generate.rs"]
mod generate;

use divan::Bencher;
use divan::counter::{BytesCount, ItemsCount};
use generate::{Writer, markdown};
use pstack_parity::config::Maps;
use pstack_parity::decisions::{Decisions, Reason};
use pstack_parity::edit::accept::{self, Request};
use pstack_parity::plan::Edit;
use pstack_parity::report::{View, diff, json};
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
fn exact_match(bencher: Bencher) {
    let mut sides = sides(SIZE, SIZE);
    sides[1] = [&sides[0][SIZE / 3..], &sides[0][..SIZE / 3]].concat();
    let snapshot = snapshot(&sides);
    bencher.counter(ItemsCount::new(SIZE)).bench(|| snapshot.align());
}

#[divan::bench]
fn fuzzy_match(bencher: Bencher) {
    let snapshot = snapshot(&sides(SIZE, 1));
    bencher.counter(ItemsCount::new(SIZE)).bench(|| snapshot.align());
}

/// The same input as `fuzzy_match`: for each upstream sentence, the nearest of all, by words.
#[divan::bench(sample_count = 3)]
fn fuzzy_match_all_pairs_strsim(bencher: Bencher) {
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
    let mut snapshot = snapshot(&[writer.sentences(1), writer.sentences(rows)]);
    let request = Request { reason: Some(Reason::new("backlog", None)), ..Request::default() };
    let plan = accept::plan(&snapshot, &request).expect("a plan").plan;
    let [(_, Edit::Text(text))] = &plan.0[..] else { panic!("the plan is one file") };
    let unchanged = snapshot.clone();
    let files = unchanged.align();
    bencher.counter(ItemsCount::new(rows)).bench_local(|| {
        snapshot.decisions = Decisions::parse("decisions.tsv", text.clone()).expect("valid rows");
        Audit::of_aligned(&snapshot, &files)
    });
}

#[divan::bench(args = ["diff", "json"])]
fn render(bencher: Bencher, format: &str) {
    let snapshot = snapshot(&sides(SIZE, 2));
    let audit = Audit::new(&snapshot).expect("upstream has sentences");
    let filter = diff::Filter { files: Vec::new(), unexplained: false, maps: &snapshot.config.map };
    bencher.counter(ItemsCount::new(audit.findings.len())).bench(|| match format {
        "diff" => diff::render(&audit, &filter),
        _ => json::render(&audit, &View::default()),
    });
}

//! What holds for any page. Each seed gives one page, the same on every run.

mod edit;
mod laws;
mod merge;
mod page;
mod style;

use fastrand::Rng;
use pstack_parity::text::{BlockKind, Document};

use crate::cases::audit;
use crate::sandbox::Sandbox;
use page::Page;
use style::render;

fn seeds(count: u64) -> impl Iterator<Item = Rng> {
    (0..count).map(Rng::with_seed)
}

/// Scraps of Markdown in no order, with a word of its own between each two.
fn jumble(rng: &mut Rng) -> (String, usize) {
    #[rustfmt::skip]
    const SCRAPS: &[&str] = &[
        " ", " ", ". ", "\n", "\n\n", "\n# ", "\n- ", "\n  - ", "\n1. ", "\n> ", "\n    ", "\n```", "\n```\n",
        "\n---\n", "\n+++\n", ": ", " | ", "\n|-|-|\n", "`", "*", "**", "~~", " [", "](", ") ", "] ", "\n[a]: ",
        " [a] ", "[^n] ", "\n[^n]: ", "<", ">", "\n<b>\n", "</b>", "<!-- ", " -->", "\n<pre>", " \"", "' ", "\\",
        "。", " #", " = ", "![", "\t", "\r\n", "{{ ", " }}", "\n{% if a %}\n", "\n{% endif %}\n", "{% ", " %}",
        "\n{{< code >}}\n", "\n{{< /code >}}\n", "\n{: .a }\n", "\n: ", "\n/// note\n", "\n!!! note\n", "\n> [!tip] ",
        "\n--8<--\n", "\n</b>\n", "\n<!--\n",
    ];
    let start = ["", "---\n", "+++\n"][rng.usize(..3)].to_owned();
    let count = rng.usize(1..25);
    let word = |nth| format!("w{nth}x{}", SCRAPS[rng.usize(..SCRAPS.len())]);
    (start + &(0..count).map(word).collect::<String>(), count)
}

#[test]
fn no_word_of_a_file_is_missing_from_its_sentences() {
    for (markdown, count) in seeds(6000).map(|mut rng| jumble(&mut rng)) {
        let document = Document::parse(&markdown).unwrap();
        let text = document.joined(0..document.len());
        // The label of a reference only says which definition is meant.
        let is_label = |word: &str| document.definitions().any(|(label, _)| label.contains(word));
        let mut words = (0..count).map(|nth| format!("w{nth}x"));
        let lost = words.find(|word| !text.contains(word) && !is_label(word));
        assert_eq!(lost, None, "{markdown:?} gives {text:?}");
    }
}

#[test]
fn the_blocks_of_any_file_nest_and_cover_its_bytes() {
    for (markdown, _) in seeds(20_000).map(|mut rng| jumble(&mut rng)) {
        let document = Document::parse(&markdown).unwrap();
        let source = document.source();
        let context = || format!("{markdown:?}: {:?}", Vec::from_iter(document.blocks()));
        // For each block, where its last child so far ends.
        let mut ends = Vec::from_iter(document.blocks().map(|block| block.span().start));
        let mut uncovered = source.as_bytes().to_vec();
        for block in document.blocks().skip(1) {
            let (parent, span) = (block.parent().unwrap(), block.span());
            let is_inside = ends[parent.index()] <= span.start && span.end <= parent.span().end;
            assert!(span.is_empty() || is_inside, "{block:?} of {}", context());
            ends[parent.index()] = span.end;
            if !matches!(block.kind(), BlockKind::Section(_)) {
                uncovered[span].fill(b' ');
            }
        }
        assert!(uncovered.trim_ascii().is_empty(), "{}", context());
        for sentence in document.sentences() {
            let block = sentence.block();
            assert!(block.sentences().contains(&sentence.index()), "{}", context());
            assert!(block.span().start <= sentence.span().start, "{sentence:?} of {}", context());
        }
    }
}

#[test]
fn long_files_that_keep_half_of_their_text_are_found_among_many() {
    let mut rng = Rng::with_seed(1);
    let mut text = || {
        String::from_iter((0..40).map(|_| {
            let words = Vec::from_iter((0..10).map(|_| format!("w{}", rng.u16(..))));
            words.join(" ") + ".\n\n"
        }))
    };
    let sandbox = Sandbox::with(&[]);
    for nth in 0..60 {
        let kept = text();
        sandbox.write(&format!("kit/old{nth}.md"), text() + &kept);
        sandbox.write(&format!("port/new{nth}.md"), kept + &text());
    }
    let score = sandbox.run("score kit port --format json").json();
    let findings = score["findings"].as_array().unwrap().iter();
    let moved = findings.filter(|it| it["kind"] == "file-moved");
    let is_right = |it: &&serde_json::Value| {
        it["upstream"]["path"].as_str().unwrap().replace("kit/old", "port/new") == it["file"]
    };
    assert_eq!(moved.filter(is_right).count(), 60);
}

#[test]
fn formatting_gives_no_finding() {
    for mut rng in seeds(500) {
        let page = Page::random(&mut rng);
        let (upstream, port) = (render(&page, &mut rng), render(&page, &mut rng));
        let findings = audit(&upstream, &port).findings;
        assert!(findings.is_empty(), "{upstream}\n=====\n{port}\n{findings:#?}");
    }
}

#[test]
fn any_change_gives_a_finding() {
    for mut rng in seeds(1500) {
        let page = Page::random(&mut rng);
        let changed = edit::changed(&page, &mut rng);
        let (upstream, port) = (render(&page, &mut rng), render(&changed, &mut rng));
        assert!(!audit(&upstream, &port).passed(), "{upstream}\n=====\n{port}");
    }
}

/// Pages in `old`, and in `new` after a few edits each, typed in one style.
fn releases(pages: u64) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (nth, mut rng) in seeds(pages).enumerate() {
        let old = Page::random(&mut rng);
        let new = (0..rng.usize(..5)).fold(old.clone(), |page, _| edit::changed(&page, &mut rng));
        sandbox.write(&format!("old/{nth}.md"), render(&old, &mut rng.clone()));
        sandbox.write(&format!("new/{}.md", nth + nth / 50 * 1000), render(&new, &mut rng));
    }
    sandbox
}

#[test]
fn one_thread_and_many_give_the_same_bytes() {
    let sandbox = releases(100);
    let json = |threads| sandbox.run(&format!("score old new --format json --threads {threads}"));
    let [one, two, many] = [1, 2, 7].map(|threads| json(threads).fails().out);
    assert!(one == two && one == many);
}

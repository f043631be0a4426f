//! Odd files, limits, and an output that fails.

use crate::sandbox::{DECISIONS, Sandbox};

/// Far more than linear work needs in a debug build, and far less than quadratic work would.
const CAPS: &str = "ulimit -t 60; (ulimit -d 3000000) 2>/dev/null && ulimit -d 3000000;";

#[test]
fn bytes_that_are_not_text_are_refused_and_marked_utf_16_is_read() {
    let sandbox = Sandbox::pair("Café.\n", "");
    sandbox.write("port/a.md", b"Fine.\nCaf\xE9.\n");
    sandbox.run("score").refuses(&["port/a.md:2", "UTF-8"]);
    let marked = "\u{FEFF}Café.\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    sandbox.write("port/a.md", marked.collect::<Vec<_>>());
    sandbox.run("score").passes();
}

#[test]
fn past_a_limit_the_file_and_the_limit_are_named() {
    let references = format!("[a]: {}\n\n{}", "x".repeat(100_000), "[a] ".repeat(100_000));
    for (text, limit) in [
        ("x".repeat((32 << 20) + 1), "32 MiB"),
        (">".repeat(100_000) + " x", "200 levels"),
        ("- ".repeat(100_000) + "x", "200 levels"),
        (references, "16 MiB"),
    ] {
        let run = Sandbox::pair("Stir.", &text).shell(&format!("{CAPS} pstack-parity score"));
        run.refuses(&["port/a.md", limit]);
    }
}

#[test]
fn below_the_limits_hard_shapes_are_compared() {
    let aliases = (1..30).map(|nth| format!("k{nth}: &a{nth} [*a{0}, *a{0}, *a{0}]\n", nth - 1));
    for text in [
        format!("---\nk0: &a0 [x]\n{}---\n", aliases.collect::<String>()),
        format!("+++\n[{}]\n{}+++\n", "t".repeat(100_000), "k = 1\n".repeat(50_000)),
        "[".repeat(100_000),
        "<a>".repeat(50_000),
        format!("é.{}", ")".repeat(400_000)),
        (0..100_000).map(|nth| format!("w{} ", nth % 977)).collect(),
    ] {
        let sandbox = Sandbox::pair(&format!("{text} old"), &format!("{text} new"));
        sandbox.shell(&format!("{CAPS} pstack-parity score")).fails();
    }
}

#[test]
fn links_are_not_followed_and_loops_and_pipes_do_not_hang() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write("secret.md", "Private words.");
    sandbox.shell("ln -s ../secret.md port/b.md && ln -s . port/loop").passes();
    assert_eq!(sandbox.open(), ["file-added"; 2]);
    assert!(!sandbox.run("diff").out.contains("Private"));
    sandbox.shell("mkfifo port/pipe.md && pstack-parity score").refuses(&["port/pipe.md"]);
}

#[test]
fn names_pair_up_in_any_script_and_normal_form() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write("kit/caf\u{E9} 汤/a b.MD", "Boil.");
    sandbox.write("port/cafe\u{301} 汤/a b.MD", "Boil.");
    sandbox.run("score").passes().says("2 of 2");
}

#[test]
fn a_closed_pipe_is_no_panic_and_leaves_the_gate_red() {
    let added: String = (0..3000).map(|nth| format!("Step {nth}.\n\n")).collect();
    let script = "set -o pipefail; pstack-parity score --format json | true";
    assert_eq!(Sandbox::pair("Stir.", &added).shell(script).fails().error, "");
}

#[test]
fn a_write_that_fails_leaves_the_old_file_whole() {
    let added: String = (0..300).map(|nth| format!("Step {nth}.\n\n")).collect();
    let sandbox = Sandbox::pair("Stir.", &added);
    sandbox.run("accept --kind dropped --reason Ours.").passes();
    let before = sandbox.files(".");
    // To the writer, a cap on the size of files is a disk that fills up.
    let full = "trap '' XFSZ; ulimit -f 2; pstack-parity";
    sandbox.shell(&format!("{full} accept --all --reason Ours.")).refuses(&[DECISIONS]);
    sandbox.shell(&format!("{full} report")).refuses(&["evidence/"]);
    assert!(sandbox.files(".") == before);
}

#[test]
fn a_code_span_may_start_with_a_space_right_after_a_stop() {
    let sandbox = Sandbox::pair("Stop.` m` now here.\n", "Stop.` m` now there.\n");
    assert_eq!(sandbox.open(), ["reworded"]);
}

#[test]
fn an_mdx_file_with_too_many_deep_fences_is_refused() {
    let blocks = |count: usize| "```sh\nsow\n    ```\n\nWater it.\n\n".repeat(count);
    let score = |text: &str| {
        let sandbox = Sandbox::pair("Stir.", "Stir.");
        sandbox.write("kit/b.mdx", blocks(1));
        sandbox.write("port/b.mdx", text);
        sandbox.run("score")
    };
    score(&blocks(100)).fails();
    score(&blocks(101)).refuses(&["port/b.mdx", "100 closing fences"]);
}

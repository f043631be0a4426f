//! What a sync does about renames: successors, scripts, and terms that no rule covers.

use super::sync::before_sync;
use crate::sandbox::{CONFIG, Sandbox, list, strings};

const PLAN: &str =
    "Plan with `oven-1` or grill-1, and think it through.\n\nLet oven-1 check the plan too.\n";
const SHIP: &str = "Ship it with oven-1 once the tests pass.\n\n```\nrun oven-1\n```\n";
const RUN: &str = "set -e\nbake --with oven-1\n";
const RULES: &str = "[[rename]]\nfrom = 'oven-1'\nto = 'stove'\nreason = 'Our model.'\n\
                     [[rename]]\nfrom = 'grill-1'\nto = 'stove'\nreason = 'Our model.'\n";

/// The port's files, if it calls the oven `word`.
fn files(word: &str) -> [(&'static str, String); 4] {
    let ship = SHIP.replace("once the tests pass", "once all of our tests pass");
    let files =
        [("plan.md", PLAN), ("ship.md", &ship), ("run.sh", RUN), ("new.md", "Rest oven-1.\n")];
    files.map(|(path, text)| (path, text.replace("oven-1", word).replace("grill-1", "stove")))
}

/// A sync in which upstream has replaced `oven-1` everywhere, and added a file.
fn synced() -> Sandbox {
    let old = [("plan.md", PLAN), ("ship.md", SHIP), ("run.sh", RUN)];
    let new = old.map(|(path, text)| (path, text.replace("oven-1", "oven-2")));
    let mut new = Vec::from_iter(new.iter().map(|(path, text)| (*path, text.as_str())));
    new.push(("new.md", "Rest oven-2.\n"));
    let port = files("stove");
    let sandbox =
        before_sync(&old, &port.each_ref().map(|(path, text)| (*path, &**text))[..3], &new);
    sandbox.append(CONFIG, RULES);
    sandbox.run("accept --renew").passes();
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.run("score").passes();
    let line = sandbox.read(CONFIG).lines().position(|it| it == "from = 'oven-1'").unwrap() + 1;
    sandbox.run("sync --to new --apply").passes().says(&format!("{CONFIG}:{line} "));
    sandbox
}

fn assert_calls_it(sandbox: &Sandbox, word: &str) {
    for (path, text) in files(word) {
        assert_eq!(sandbox.read(&format!("port/{path}")), text);
    }
}

#[test]
fn a_successor_is_one_conflict_and_its_answer_is_the_new_rule() {
    for (answer, word) in [
        ("--take port", "stove"),
        ("--take upstream", "oven-2"),
        ("parity/config.toml --text word", "range"),
    ] {
        let sandbox = synced();
        assert_calls_it(&sandbox, "stove");
        sandbox.run("score").fails().says("resolve");
        let open = sandbox.run("resolve --format json").json();
        let [conflict] = list(&open) else { panic!("{open}") };
        assert_eq!(["old", "new", "port"].map(|it| &conflict[it]), ["oven-1", "oven-2", "stove"]);
        sandbox.write("word", "range\n");
        sandbox.run(&format!("resolve {answer}")).passes();
        assert_calls_it(&sandbox, word);
        sandbox.run("score").passes();
        let rules = sandbox.score()["renames"].clone();
        let expected = if word == "oven-2" { &["stove"][..] } else { &["stove", word] };
        assert_eq!(strings(list(&rules), "to"), expected);
        assert!(strings(list(&rules), "reason").iter().all(|it| it == "Our model."));
        assert!(!sandbox.has("parity/conflicts.toml"));
    }
}

#[test]
fn a_successor_outlives_a_second_sync_and_no_allowance_passes_it() {
    let sandbox = synced();
    sandbox.append("new/new.md", "\nWake oven-2.\n");
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("accept port --waive --reason Anything.");
    sandbox.run("score").fails();
    sandbox.run("resolve --take upstream").passes();
    assert_eq!(sandbox.read("port/new.md"), "Rest oven-2.\n\nWake oven-2.\n");
}

#[test]
fn a_script_gets_the_renames_that_the_port_has_made_in_it() {
    let old = "cd .kit/bin\n\n\n\nkit start\n";
    let new = "cd .kit/bin || exit\nls .kit/lib\n\n\n\nkit start\nkit stop\n";
    let other = "echo one\n";
    let sandbox = before_sync(
        &[("a.md", "Use kit in .kit/bin."), ("a.sh", old), ("b.sh", other)],
        &[
            ("a.md", "Use box in .box/bin."),
            ("a.sh", &old.replace(".kit", ".box")),
            ("b.sh", other),
        ],
        &[("a.md", "Use kit in .kit/bin."), ("a.sh", new), ("b.sh", "echo one\nls .kit/\n")],
    );
    let rule = |from, to| format!("[[rename]]\nfrom = '{from}'\nto = '{to}'\nreason = 'Ours.'\n");
    sandbox.append(CONFIG, &(rule(".kit/", ".box/") + &rule("kit", "box")));
    sandbox.run("accept --renew").passes();
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/a.sh"), new.replace(".kit", ".box"));
    assert_eq!(sandbox.read("port/b.sh"), "echo one\nls .kit/\n");
    sandbox.run("score").passes();
}

#[test]
fn a_look_lists_new_text_with_a_term_that_the_port_has_always_replaced() {
    let old = "Open the file in KitEdit and read it through.\n\nThen ask KitEdit for the list of changes.\n\n\
               Push it to GitForge when all is well.\n\nTell GitForge about the release too.\n\nWait for GitForge.\n";
    let port = "Open the file in your editor and read it through.\n\nThen ask git for the list of changes.\n\n\
                Push it to origin when all is well.\n\nTell us about the release too.\n\nWait for GitForge.\n";
    let new = format!("{old}\nClose KitEdit and GitForge.\n");
    let sandbox = before_sync(&[("a.md", old)], &[("a.md", port)], &[("a.md", &new)]);
    sandbox.run("sync --to new").says("KitEdit at port/a.md:11: Close KitEdit and GitForge.");
    let look = sandbox.run("sync --to new --format json").json();
    assert_eq!(strings(list(&look["uncovered"]), "term"), ["KitEdit"]);
}

#[test]
fn a_term_that_takes_over_from_another_does_not_bring_its_own_rule() {
    let text = |big, small| {
        format!(
            "Plan with {big} first.\n\nCheck with {big} too.\n\nTidy up with {small} at the end.\n"
        )
    };
    let port = text("stove", "candle");
    let sandbox =
        super::sync::one_file(&text("oven-2", "oven-1"), &port, &text("oven-3", "oven-2"));
    let rule = |from, to| format!("[[rename]]\nfrom = '{from}'\nto = '{to}'\nreason = 'Ours.'\n");
    sandbox.append(CONFIG, &(rule("oven-2", "stove") + &rule("oven-1", "candle")));
    sandbox.run("accept --prune").passes();
    sandbox.run("sync --to new --apply").passes().says("2 conflicts");
    assert_eq!(sandbox.read("port/a.md"), port);
}

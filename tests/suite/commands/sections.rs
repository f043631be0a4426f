use serde_json::Value;

use super::sync::before_sync;
use crate::sandbox::{DECISIONS, Sandbox, list, strings};

const BOOK: &str = "# Kettle\n\nAlways unplug the kettle before you fill it.\n\nDescale it every month with `acid`.\n\n\
    ## Cups\n\nWarm the cups first. Dry them with a towel.\n\n## Pots\n\nNever scrub a clay pot with soap, sand or wire.\n\n\
    Let it dry in the shade, with its lid off, for 2 days.\n\n## Trays\n\nWipe them.\n";
const TRANSLATION: &str = "# 水壶\n\n加水之前务必拔掉水壶的插头。\n\n每月用 `acid` 除垢。\n\n\
    ## 杯子\n\n先把杯子温热。用毛巾擦干。\n\n## 托盘\n\n擦干净。\n";

/// A translation that lacks one section, with a row for each section, and upstream's copy in `new`.
fn translated() -> Sandbox {
    let sandbox = before_sync(&[("a.md", BOOK)], &[("a.md", BOOK)], &[("a.md", BOOK)]);
    sandbox.write("port/a.md", TRANSLATION);
    sandbox.run("accept --all --whole-section --reason Translated.").passes().says("Added 4 rows");
    sandbox.run("score").passes();
    sandbox
}

fn kinds_of_rows(sandbox: &Sandbox) -> Vec<String> {
    let text = sandbox.read(DECISIONS);
    text.lines().skip(1).filter_map(|row| row.split('\t').nth(1)).map(str::to_owned).collect()
}

fn open_texts(sandbox: &Sandbox) -> Vec<String> {
    let text = |it: &Value| {
        it["port"]["text"].as_str().or(it["upstream"]["text"].as_str()).unwrap().to_owned()
    };
    sandbox.findings("unexplained").iter().map(text).collect()
}

#[test]
fn what_is_rewritten_is_counted_apart_and_stands_beside_its_counterpart() {
    let sandbox = Sandbox::pair(BOOK, TRANSLATION);
    sandbox.run("init kit port").passes().says("--whole-section");
    sandbox.run("score").fails().says("and 8 more rewritten").says("11 dropped (8 rewritten)");
    assert_eq!(sandbox.score()["summary"]["carried"], 0);
    sandbox
        .run("diff")
        .says("- Warm the cups first. Dry them with a towel.\n  + 先把杯子温热。用毛巾擦干。");
}

#[test]
fn a_section_reopens_where_it_has_changed() {
    for (from, to, open) in [
        (
            "务必",
            "不要",
            &["加水之前不要拔掉水壶的插头。", "Always unplug the kettle before you fill it."][..],
        ),
        ("用毛巾擦干。", "", &["先把杯子温热。", "Warm the cups first.", "Dry them with a towel."]),
        ("## 托盘", "## 盘子", &["盘子", "Trays"]),
    ] {
        let sandbox = translated();
        sandbox.replace("port/a.md", from, to);
        assert_eq!(open_texts(&sandbox), open);
        sandbox.run("accept --renew").passes();
        sandbox.run("score").passes();
        assert_eq!(kinds_of_rows(&sandbox), ["section"; 4]);
    }
}

#[test]
fn new_wrapping_reopens_nothing_and_git_shows_the_old_words() {
    let sandbox = translated();
    sandbox.commit(".", "Translate");
    sandbox.replace("port/a.md", "温热。", "温热。\n");
    sandbox.run("score").passes();
    sandbox.replace("port/a.md", "毛巾", "纸巾");
    sandbox.run("diff --unexplained").says("-用毛巾擦干。").says("old reason: Translated.");
}

#[test]
fn one_finding_may_get_its_own_reason_and_hides_no_other_change() {
    let sandbox = translated();
    sandbox.replace("port/a.md", "每月用", "> 我们的话。\n\n每周用");
    sandbox.run("accept --match 我们 --reason Ours.").passes();
    sandbox.run("score").fails();
    sandbox.run("accept --renew").passes();
    sandbox.run("score").passes();
    assert_eq!(kinds_of_rows(&sandbox), ["added", "section", "section", "section", "section"]);
}

#[test]
fn a_row_may_be_typed_without_digests() {
    let sandbox = translated();
    sandbox.write(DECISIONS, "file\tkind\tupstream\tport\treason\twhere\nport/a.md\tSection\t\t\tOurs.\tunder \"杯子\"\n");
    assert_eq!(strings(&sandbox.findings("explained"), "reason").len(), 6);
    sandbox.run("accept --renew").passes();
    sandbox.replace("port/a.md", "毛巾", "纸巾");
    assert!(sandbox.findings("explained").len() < 6);
}

#[test]
fn an_answer_by_text_or_by_hand_renews_the_row() {
    let sandbox = translated();
    let more = BOOK.replace("Always", "Never").replace("towel", "cloth");
    sandbox.write("new/a.md", more + "\n## Spoons\n\nCount them. Lock them up.\n");
    sandbox.run("sync --to new --apply").passes().says("3 conflict");
    let conflicts = sandbox.run("resolve --format json").json();
    assert_eq!(
        strings(list(&conflicts), "port"),
        ["加水之前务必拔掉水壶的插头。", "先把杯子温热。用毛巾擦干。", ""]
    );
    assert_eq!(conflicts[1]["new"], "Warm the cups first. Dry them with a cloth.");
    let ids = strings(list(&conflicts), "id");
    for (id, text) in
        [(&ids[0], "加水之前不要拔掉水壶的插头。"), (&ids[2], "## 勺子\n\n数一数。锁起来。")]
    {
        sandbox.write("answer", text);
        sandbox.run(&format!("resolve {id} --text answer")).passes();
    }
    sandbox.replace("port/a.md", "毛巾", "布");
    sandbox.run("resolve --take port").passes();
    let expected = TRANSLATION.replace("务必", "不要").replace("毛巾", "布")
        + "\n## 勺子\n\n数一数。锁起来。\n";
    assert_eq!(sandbox.read("port/a.md"), expected);
    sandbox.run("score").passes();
    assert_eq!(kinds_of_rows(&sandbox), ["section"; 5]);
}

#[test]
fn resolve_can_put_one_row_in_place_of_those_of_a_section() {
    let new = BOOK.replace("towel", "cloth");
    let sandbox = before_sync(&[("a.md", BOOK)], &[("a.md", TRANSLATION)], &[("a.md", &new)]);
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("resolve").passes().says("--whole-section");
    sandbox.run("resolve --take port --whole-section").passes();
    assert!(!sandbox.read(DECISIONS).contains("added\t\t先把杯子温热。"));
    sandbox.run("score").passes();
}

#[cfg(unix)]
#[test]
fn the_review_offers_one_row_for_a_rewritten_section() {
    let sandbox = Sandbox::pair(BOOK, TRANSLATION);
    sandbox.run("init kit port").passes();
    let mut command = sandbox.command(crate::sandbox::BINARY);
    command.args(["accept", "--color=never"]).stdin(std::process::Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    for (prompt, key) in [("[w]hole section", "w"), ("[w] back", "b"), ("[q]uit", "q")] {
        terminal.exp_string(prompt).unwrap();
        terminal.send(key).and_then(|_| terminal.flush()).unwrap();
    }
    terminal.exp_string("Gave reasons").unwrap();
    assert_eq!(kinds_of_rows(&sandbox), ["section"]);
}

#[test]
fn a_row_reopens_when_its_text_comes_under_another_lead_in() {
    let page = |always: &str, never: &str| {
        format!("# Tea\n\nAlways:\n\n- Stir.\n{always}\nNever:\n\n{never}- Boil.\n")
    };
    let sandbox = Sandbox::pair(&page("- Add milk.\n", ""), &page("", ""));
    sandbox.run("init kit port").passes();
    sandbox.run("accept --all --whole-section --reason Ours.").passes();
    sandbox.write("kit/a.md", page("", "- Add milk.\n"));
    assert_eq!(open_texts(&sandbox), ["Add milk."]);
}

use crate::sandbox::{CONFIG, DECISIONS, Sandbox};

const DISHES: [&str; 6] = ["soup", "rice", "bread", "stew", "salad", "pie"];

/// The same edit in six files.
fn edited(upstream: &str, port: &str) -> Sandbox {
    let sandbox = Sandbox::pair("Cook.", "Cook.");
    for dish in DISHES {
        sandbox.write(&format!("kit/{dish}.md"), upstream.replace("DISH", dish));
        sandbox.write(&format!("port/{dish}.md"), port.replace("DISH", dish));
    }
    sandbox
}

#[test]
fn a_rename_replaces_the_rows_that_it_makes_needless_and_comments_stay() {
    let sandbox = edited("Ask OvenBot about the DISH first.", "Ask StoveBot about the DISH first.");
    sandbox.append(CONFIG, "# mine\n");
    sandbox.run("accept port/pie.md --reason backlog").passes();
    let before = sandbox.files(".");
    sandbox.run("suggest").passes().says("OvenBot -> StoveBot");
    assert!(sandbox.files(".") == before);
    sandbox.run("suggest --write --reason 'Our name.'").passes();
    sandbox.run("score").passes().says("6 renamed").says("no findings");
    assert!(sandbox.read(CONFIG).contains("# mine\n"));
}

#[test]
fn a_repeated_finding_gets_a_row_each_and_no_waiver() {
    let sandbox = edited("Cook the DISH. Ring the bell twice.", "Cook the DISH.");
    sandbox.run("suggest --write --reason 'No bell.'").passes();
    sandbox.run("score").passes().says("0 waived, 6 explained");
    assert!(!sandbox.read(DECISIONS).contains('*'));
}

#[test]
fn what_changes_the_meaning_is_never_a_rename() {
    for (from, to) in [("must", "may"), ("never", "always"), ("30", "10"), ("before", "after")] {
        let text = |word| format!("Salt the DISH {word} you serve it to guests.");
        let sandbox = edited(&text(from), &text(to));
        sandbox.run("suggest --write").passes();
        assert_eq!(sandbox.score()["renames"], serde_json::json!([]), "{from}");
    }
}

#[test]
fn a_waiver_that_a_lint_needs_outlives_a_new_rename() {
    let text = "Open the OldTool now and wait.\n\nThen call OldTool again for this step.\n";
    let sandbox = Sandbox::pair(text, &text.replace("Old", "New"));
    sandbox.append(crate::sandbox::CONFIG, "[[forbid]]\ntext = 'NewTool'\n");
    sandbox.run("accept port/a.md --waive --reason Ours").passes();
    sandbox.run("suggest --write --reason Ours").passes().says("OldTool -> NewTool");
    sandbox.run("score").passes();
}

#[test]
fn the_language_of_a_fence_is_never_offered_alone() {
    let blocks = |language: &str| {
        String::from_iter((0..9).map(|nth| format!("```{language}\nstir pot {nth}\n```\n\n")))
    };
    for upstream in ["", "potsh"] {
        let said = Sandbox::pair(&blocks(upstream), &blocks("pansh")).run("suggest").passes().out;
        assert!(!said.contains("pansh"), "{said}");
    }
}

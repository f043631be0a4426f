use serde_json::json;

use crate::sandbox::{CONFIG, Sandbox, list, strings};

const UPSTREAM: &str = "# Soup\n\nPeel the leek. Never burn the onion.\nServe it hot.\n";
const PORT: &str = "# Soup\n\nPeel the leek.\n\nBurn the onion.\nServe it hot.\n";

#[test]
fn a_tree_carries_all_of_itself() {
    let run = Sandbox::example().run("score upstream upstream").passes();
    run.says("100.00% carried").says("no findings").says("measures wording, not behaviour");
}

#[test]
fn the_json_has_the_fields_that_are_promised() {
    let score = Sandbox::pair(UPSTREAM, PORT).run("score kit port --format json").fails().json();
    assert_eq!((&score["schema"], &score["passed"]), (&json!(1), &json!(false)));
    assert_eq!(score["summary"]["carried_percent"], 75.0);
    assert_eq!(score["files"][0]["disposition"], "adapted");
    let finding = &score["findings"][0];
    assert_eq!(finding["flags"], json!(["negation"]));
    assert_eq!(finding["port"], json!({"path": "port/a.md", "line": 5, "text": "Burn the onion."}));
    assert_eq!(finding["upstream"]["line"], 3);
}

#[test]
fn an_id_comes_from_content_and_not_from_lines() {
    let [a, b] = ["", "\n\n"].map(|top| Sandbox::pair(UPSTREAM, &(top.to_owned() + PORT)).score());
    assert_eq!(a["findings"][0]["id"], b["findings"][0]["id"]);
}

#[test]
fn only_changes_what_is_shown_and_never_the_exit_code() {
    let score =
        Sandbox::pair(UPSTREAM, PORT).run("score --only added --format json").fails().json();
    assert_eq!(score["findings"], json!([]));
}

#[test]
fn allow_floor_and_exit_zero_move_the_gate() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("score --allow reworded").fails();
    sandbox.run("score --allow altered --floor 75").passes().says("1 waived");
    sandbox.run("score --allow altered --floor 75.01").fails().says("under the floor");
    sandbox.run("score --exit-zero").passes().says("Failed");
    sandbox.run("score kit nowhere --exit-zero").refuses(&["nowhere"]);
    sandbox.run("score --allow stale").refuses(&["stale"]);
}

#[test]
fn the_percentage_is_rounded_down() {
    Sandbox::pair("Peel it. Boil it. Serve it.", "Peel it. Boil it.").run("score").says("66.66%");
}

#[test]
fn an_upstream_with_no_sentences_is_never_a_pass() {
    Sandbox::pair("\n", "\n").run("score").refuses(&["no sentences"]);
}

#[test]
fn a_long_result_fits_a_screen_and_says_how_to_see_the_rest() {
    let added: String = (0..500).map(|nth| format!("Extra step number {nth}.\n\n")).collect();
    let run = Sandbox::pair("Peel it.", &added).run("score").fails().says("pstack-parity diff");
    assert!(run.out.lines().count() <= 40 && !run.out.contains('\x1b'), "{}", run.out);
}

#[test]
fn files_pair_by_content_and_sentences_across_files() {
    let text = "Rinse the rice until the water runs clear. Leave it to drain for a while.\n";
    let moved = "Toast the spices in a dry pan over a low flame.\n";
    let sandbox = Sandbox::pair(&format!("{UPSTREAM}\n{moved}"), UPSTREAM);
    sandbox.write("kit/rice.md", text);
    sandbox.write("port/.hidden/grain.md", format!("{text}\n{moved}"));
    assert_eq!(sandbox.open(), ["file-moved", "moved"]);
    assert_eq!(sandbox.score()["summary"]["carried_percent"], 100.0);
}

#[test]
fn other_files_are_compared_whole_but_for_line_ends() {
    let sandbox = Sandbox::pair(UPSTREAM, UPSTREAM);
    sandbox.write("kit/run.sh", "stir\nserve\n");
    sandbox.write("port/run.sh", "stir\r\nserve\r\n");
    sandbox.run("score").passes();
    sandbox.append("port/run.sh", " ");
    assert_eq!(sandbox.open(), ["file-changed"]);
}

#[test]
fn what_a_gitignore_takes_out_is_reported() {
    let sandbox = Sandbox::pair(UPSTREAM, UPSTREAM);
    ["kit", "port"].iter().for_each(|side| sandbox.write(&format!("{side}/.gitignore"), "out/\n"));
    sandbox.write("port/out/b.md", "Built.");
    assert_eq!(sandbox.run("score --format json").passes().json()["ignored"], json!(["port/out"]));
}

#[test]
fn the_file_map_has_every_upstream_file_once() {
    let sandbox = Sandbox::example();
    let score = sandbox.run("score --format json").passes().json();
    let mut mapped = strings(list(&score["files"]), "upstream");
    mapped.retain(|path| !path.is_empty());
    assert_eq!(mapped, Vec::from_iter(sandbox.files("upstream").into_iter().map(|file| file.0)));
    sandbox.run("score --files").says("Claude Code has no modes.");
}

#[test]
fn paths_are_from_the_root_in_any_folder_of_the_workspace() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    let mut score = sandbox.command(crate::sandbox::BINARY);
    let inside = score.current_dir(sandbox.path("port")).arg("score").output().unwrap();
    assert_eq!(String::from_utf8(inside.stdout).unwrap(), sandbox.run("score").out);
    sandbox.write(CONFIG, "not toml");
    sandbox.run("score kit/a.md port/a.md").fails().says("port/a.md:5");
}

#[test]
fn formats_for_github_keep_to_its_limits_and_name_the_remedy() {
    let added: String =
        (0..400).map(|nth| format!("Add {nth}{}.\n\n", " salt".repeat(99))).collect();
    let sandbox = Sandbox::pair("Peel it.", &format!("Peel it.\n\n{added}"));
    let annotations = sandbox.run("score --format github").fails().says("accept").out;
    assert!(annotations.starts_with("::error file=port/a.md,line=3,"), "{annotations}");
    assert_eq!(annotations.lines().count(), 10);
    assert!(annotations.lines().all(|line| line.len() <= 4096));
    let summary = sandbox.run("score --format markdown").fails().says("accept").says("more").out;
    assert!(summary.chars().count() <= 65_536);
}

#[test]
fn diff_marks_words_and_sentences_shows_the_split() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("diff --file a.md").passes().says("[-Never burn-]{+Burn+} the onion.");
    sandbox.run("diff --file b.md").refuses(&["--file"]);
    let sentences = sandbox.run("sentences kit/a.md --format json").passes().json();
    assert_eq!(sentences[3], json!({"line": 4, "text": "Serve it hot."}));
    sandbox.run("completions bash").passes().says("--whole-file");
}

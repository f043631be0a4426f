use serde_json::Value;

use crate::sandbox::{DECISIONS, HEADER, Sandbox, list, strings};

const UPSTREAM: &str = "# Soup\n\nWash the leeks. Cut them into rings. Melt some butter. Sweat them gently.\n\n\
    Add the stock.\n\n# Bread\n\nKnead the dough. Never open the oven door early.\n";
const PORT: &str = "# Soup\n\nOpen a tin. Warm what is inside. Nobody will know.\n\n\
    Add the stock.\n\n# Bread\n\nKnead the dough. Always open the oven door early.\n";

fn passages(sandbox: &Sandbox, flags: &str) -> Vec<Value> {
    list(&sandbox.run(&format!("diff --format json {flags}")).passes().json()["passages"]).to_vec()
}

fn sizes(passages: &[Value]) -> Vec<usize> {
    passages.iter().map(|passage| list(&passage["findings"]).len()).collect()
}

#[test]
fn a_rewritten_paragraph_reads_as_the_old_one_and_the_new_one() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    let body = "under \"Soup\"\n  - Wash the leeks. Cut them into rings. Melt some butter. Sweat them gently.\n  \
        + Open a tin. Warm what is inside. Nobody will know.\n    Add the stock.\n";
    sandbox.run("diff").says("4 dropped, 3 added (rewritten) port/a.md:3 p").says(body);
    sandbox.run("score").says(body);
    sandbox
        .run("score --format markdown")
        .says("<ins>Open a tin. Warm what is inside. Nobody will know.</ins>");
    assert_eq!(sandbox.run("score --format github").out.matches("::error file").count(), 2);
    let all = passages(&sandbox, "");
    assert_eq!(
        (sizes(&all), strings(&all, "section")),
        (vec![7, 1], vec!["Soup".into(), "Bread".into()])
    );
    assert_eq!(all[1]["before"], "Knead the dough.");
    assert!(passages(&sandbox, "--context 0")[1]["before"].is_null());
    assert_eq!(sandbox.score()["summary"]["findings"], 8);
}

#[test]
fn a_replaced_heading_stays_with_its_text_and_a_dropped_section_stands_alone() {
    let upstream =
        "# Soup\n\nStir it.\n\n## Toppings\n\nAdd chives.\n\n## Serving\n\nUse warm bowls.\n";
    let all = passages(
        &Sandbox::pair(upstream, "# Soup\n\nStir it.\n\n## At table\n\nUse warm bowls.\n"),
        "",
    );
    assert_eq!(sizes(&all), [2, 1]);
    assert_eq!(strings(&all, "section"), ["Toppings", "At table"]);
}

#[test]
fn code_and_scripts_read_as_diffs_of_lines() {
    let sandbox = Sandbox::pair(
        "```sh\nset -e\nmake all now\nexit\n```\n",
        "```sh\nset -e\nmake test now\nexit\n```\n",
    );
    sandbox.write("kit/run.sh", "a\nb\n");
    sandbox.write("port/run.sh", "a\n````\n");
    sandbox
        .run("diff")
        .says("    set -e\n  - make all now\n  + make test now\n    exit\n")
        .says("   a\n  -b\n  +````\n");
    sandbox
        .run("score --format markdown")
        .says("> `````diff\n> @@ -1,2 +1,2 @@\n>  a\n> -b\n> +````\n> `````\n");
    assert!(passages(&sandbox, "")[1]["diff"].as_str().unwrap().contains("-b\n"));
}

#[test]
fn no_passage_is_longer_than_two_screens() {
    let lines = String::from_iter((0..500).map(|nth| format!("line {nth}\n")));
    let sandbox = Sandbox::pair("Stir.\n", &format!("Stir.\n\n```\n{lines}```\n"));
    sandbox.write("kit/run.sh", "");
    sandbox.write("port/run.sh", &lines);
    assert!(sandbox.run("diff").out.split("\n\n").all(|passage| passage.lines().count() < 80));
    assert_eq!(sizes(&passages(&sandbox, "")).iter().sum::<usize>(), 501);
    sandbox.run("diff --file run.sh").says("+line 499");
}

#[test]
fn the_worst_comes_first_and_stale_rows_are_one_line() {
    let sandbox = Sandbox::pair(UPSTREAM, &UPSTREAM.replace("Never", "Always"));
    (0..12).for_each(|nth| sandbox.write(&format!("port/{nth}.txt"), nth.to_string()));
    let stale =
        String::from_iter((0..9).map(|nth| format!("port/a.md\tadded\t\tGone {nth}!\tOurs.\n")));
    sandbox.write(DECISIONS, HEADER.to_owned() + &stale);
    for format in ["text", "markdown", "github"] {
        let run = sandbox.run(&format!("score --format {format}")).fails().says("9 stale rows at");
        assert!(
            run.out.find("Always") < run.out.find("0.txt") && run.out.contains("Always"),
            "{}",
            run.out
        );
        assert!(!run.out.contains("Gone 3"));
    }
    let cut = sandbox.run("diff --limit 1 --format json").json();
    assert_eq!((&cut["total"], &cut["passages"][0]["section"]), (&14.into(), &"Bread".into()));
}

#[test]
fn a_passage_is_answered_by_its_id_which_other_answers_leave_alone() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    let ids = strings(&passages(&sandbox, ""), "id");
    sandbox.run(&format!("accept {} --reason backlog", ids[1])).passes();
    sandbox.run(&format!("accept {} --reason Tinned.", ids[0])).says("Added 7 rows");
    assert_eq!(strings(&passages(&sandbox, "--status backlog"), "id"), ids[1..]);
    sandbox.replace("port/a.md", "Nobody", "Everybody");
    sandbox.run(&format!("accept {} --reason Tinned.", ids[0])).refuses(&["no passage has the id"]);
    assert_eq!(sizes(&passages(&sandbox, "--unexplained")), [1]);
}

#[test]
fn a_pattern_selects_by_the_text_of_either_side() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("accept --match 'leeks|\\btin\\b' --reason backlog").says("Added 2 rows");
    sandbox.run("accept --match leeks --reason Ours.").says("add --backlog");
    sandbox.run("accept --match leeks --backlog --reason Ours.").says("Added 1 row");
    sandbox.run("accept --match '(' --reason Ours.").refuses(&["--match"]);
}

#[test]
fn a_table_is_taken_whole_in_any_usual_form() {
    let all = passages(&Sandbox::pair(UPSTREAM, PORT), "");
    let ([soup, bread], one) =
        ([0, 1].map(|nth| all[nth]["id"].as_str().unwrap()), &all[0]["findings"][0]["id"]);
    let one = one.as_str().unwrap();
    for table in [
        format!(
            "id\treason\tref\n{soup}\tTinned, mostly.\t\n{bread}\tOurs.\tthe thread\n{one}\tClean.\n"
        ),
        format!("{one}\tClean.\n{soup}\tTinned, mostly.\n\n{bread}\tOurs.\tthe thread"),
        format!(
            "\u{FEFF}My answers\r\nReason,ID,Ref\r\n\"Tinned, mostly.\",{soup},\r\nOurs.,{bread},the thread\r\nClean.,{one},\r\n,,\r\n"
        ),
    ] {
        let sandbox = Sandbox::pair(UPSTREAM, PORT);
        sandbox.write("answers", table);
        sandbox.run("accept --from answers").passes();
        let rows = sandbox.read(DECISIONS);
        let counts = ["\tTinned, mostly.\t", "\tClean.\t", "\tOurs.\tthe thread"]
            .map(|it| rows.matches(it).count());
        assert_eq!(counts, [6, 1, 1]);
        sandbox.run("score").passes();
    }
}

#[test]
fn a_table_with_a_bad_row_writes_nothing_and_names_them_all() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    let id = &strings(&passages(&sandbox, ""), "id")[0];
    let rows = format!(
        "{id}\tOurs.\n00000000\tOurs.\n{id}\tTODO\n{id}\tOurs.\tgone.md:1\n{id}\tTheirs.\n1.2E+07\tOurs.\n{id}\ta\tb\tc\n"
    );
    sandbox.write("t.tsv", format!("id\treason\tref\n{rows}"));
    let causes = [
        ":3: no finding",
        ":4: the reason must",
        ":5: the row would not",
        ":6: line 2 gives",
        ":7: `1.2E+07`",
        ":8: too many",
    ];
    sandbox.run("accept --from t.tsv").refuses(&causes);
    sandbox.write("t.tsv", "Just some words.\n");
    sandbox.run("accept --from t.tsv").refuses(&["expected a table"]);
    assert!(!sandbox.has(DECISIONS));
}

#[test]
fn a_reason_is_reworded_in_rows_and_rules_and_keeps_its_refs() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.append(
        "parity/config.toml",
        "[[rename]]\nfrom = 'stock'\nto = 'broth'\nreason = 'Tined.'\n",
    );
    sandbox.run("accept --all --reason Tined. --ref 'the thread'").passes();
    let before = sandbox.read(DECISIONS);
    sandbox.run("accept --reword Tind. --reason Tinned.").refuses(&["the nearest is `Tined.`"]);
    sandbox.run("accept --reword Tined. --reason Tinned.").says("8 rows").says("1 rule");
    assert_eq!(sandbox.read(DECISIONS), before.replace("Tined.", "Tinned."));
    assert!(sandbox.read("parity/config.toml").contains("Tinned."));
}

/// Two branches that each explain one passage. The second is checked out.
fn branches() -> Sandbox {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.write(DECISIONS, HEADER);
    sandbox.commit(".", "Start");
    for (branch, id) in ["one", "two"].into_iter().zip(strings(&passages(&sandbox, ""), "id")) {
        sandbox.git(".", &format!("switch --quiet --create {branch} main"));
        sandbox.run(&format!("accept {id} --reason {branch}")).passes();
        sandbox.commit(".", branch);
    }
    sandbox
}

#[test]
fn branches_that_explain_different_lines_merge() {
    let sandbox = branches();
    sandbox.git(".", "merge --quiet --no-edit one");
    sandbox.run("score").passes().says("8 explained");
}

#[cfg(unix)]
#[test]
fn conflict_markers_are_named_and_one_command_keeps_both_sides() {
    for style in ["merge", "diff3"] {
        let sandbox = branches();
        sandbox.write(".git/info/attributes", "* merge=text\n");
        sandbox.shell(&format!("git -c user.name=a -c user.email=a@example.com -c merge.conflictStyle={style} merge one")).fails();
        sandbox.run("score").refuses(&["decisions.tsv:2: a merge left", "accept --keep-both"]);
        sandbox.run("accept --keep-both").passes();
        sandbox.run("score").passes().says("8 explained");
    }
}

#[cfg(unix)]
#[test]
fn the_review_goes_by_single_keys_on_a_terminal() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.write("port/b.md", "Our own page.\n");
    sandbox.write("port/c.md", "And another one.\n");
    let mut command = sandbox.command(crate::sandbox::BINARY);
    command.args(["accept", "--color=never"]).stdin(std::process::Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    // Gives the rows that were saved before the keys are pressed.
    let mut press = |shown: &str, prompt: &str, keys: &str| {
        terminal.exp_string(shown).and_then(|_| terminal.exp_string(prompt)).unwrap();
        let rows = if sandbox.has(DECISIONS) {
            sandbox.read(DECISIONS).lines().skip(1).count()
        } else {
            0
        };
        terminal.send(keys).and_then(|_| terminal.flush()).unwrap();
        rows
    };
    press("1 of 4  4 dropped, 3 added", "[q]uit", "b");
    assert_eq!(press("2 of 4  altered", "[q]uit", "z"), 7);
    assert_eq!(press("1 of 4", "[q]uit", "x"), 0);
    press("1 of 10  dropped", "[q]uit", "z");
    press("1 of 4", "[q]uit", "x");
    press("1 of 10", "[q]uit", "r");
    press("Reason", ": ", "Clean.\n");
    assert_eq!(press("2 of 10", "[q]uit", "s"), 1);
    press("3 of 10", "[q]uit", "f");
    press("6 passages left in this file", "back", "r");
    press("Reason", ": ", "Tinned.\n");
    assert_eq!(press("9 of 10  file-added", "[q]uit", "p"), 7);
    press("[2] Clean.", "back", "2");
    press("10 of 10", "[q]uit", "l");
    terminal.exp_string("Gave reasons to 9 findings.").unwrap();
    assert_eq!(sandbox.read(DECISIONS).matches("\tClean.\t").count(), 3);
    assert_eq!(sandbox.open(), ["dropped"]);
}

#[test]
fn waiving_all_leaves_the_other_files_under_the_gate() {
    let sandbox = Sandbox::pair("Stir.\n", "Stir. Ours.\n");
    ["kit/b.md", "port/b.md"].into_iter().for_each(|path| sandbox.write(path, "Never boil.\n"));
    sandbox.run("accept --all --waive --reason Ours").passes();
    sandbox.append("port/a.md", "\nMore.\n");
    sandbox.run("score").passes();
    sandbox.write("port/b.md", "Boil.\n");
    sandbox.run("score").fails();
}

#[test]
fn of_two_rows_for_one_finding_no_reason_is_lost() {
    for (other, kept) in [("backlog", "\tOurs\t\t"), ("Theirs", "\tTheirs\twas: \"Ours\"\t")] {
        let sandbox = Sandbox::pair("Stir.\n", "Stir. Taste.\n");
        sandbox.run(&format!("accept --all --reason {other}")).passes();
        let rows = sandbox.read("parity/decisions.tsv");
        let twin = rows.lines().last().unwrap().replace(other, "Ours");
        sandbox.append("parity/decisions.tsv", &format!("{twin}\n"));
        sandbox.run("diff").says("but what the row on line");
        sandbox.run("accept --prune").passes();
        sandbox.run("score").passes().says("1 explained");
        assert!(sandbox.read("parity/decisions.tsv").contains(kept), "{other}");
    }
}

#[test]
fn a_table_of_answers_is_read_as_it_is_meant_or_refused() {
    let sandbox = Sandbox::pair("Stir.\n", "Stir. Taste.\n");
    let json: serde_json::Value =
        serde_json::from_str(&sandbox.run("diff --format json").out).unwrap();
    let id = json["passages"][0]["findings"][0]["id"].as_str().unwrap();
    for (table, cause) in [
        (format!("id\tfile\twhy\n{id}\ta.md\tOurs\n"), "t:1: the header has no `reason`"),
        (format!("id,reason,ref\n{id},Ours, for now\n"), "t:2: too many cells"),
    ] {
        sandbox.write("t", table);
        sandbox.run("accept --from t").refuses(&[cause]);
    }
    sandbox.write("t", format!("```\n| id | reason |\n|---|:--|\n| {id} | Ours, for now |\n```\n"));
    sandbox.run("accept --from t").passes();
    sandbox.run("diff").says("explained: Ours, for now");
}

#[test]
fn imported_reasons_may_be_quoted_as_a_spreadsheet_does() {
    let sandbox = Sandbox::pair("Stir.\n", "Stir. Taste it.\n\n\"Hot. Very.\"\n");
    let header = "\"file\"\t\"sentence-prefix\"\t\"reason\"\n";
    sandbox
        .write("t", format!("{header}\"a.md\"\tTaste\t\"Said \"\"no\"\"\"\na.md\t\"Hot\tAt 5\"\n"));
    sandbox.run("init --import t").passes().says("2 of 2 rows count");
    sandbox.run("diff").says("explained: Said \"no\"").says("explained: At 5\"");
}

#[test]
fn diff_can_be_limited_to_a_flag() {
    let upstream =
        "Never stir the pot.\n\n# Time\n\nWait 5 minutes.\n\n# End\n\nServe the soup hot.\n";
    let port = upstream.replace("Never stir", "Stir").replace('5', "6").replace("soup", "stew");
    let sandbox = Sandbox::pair(upstream, &port);
    let shown = |flags: &str| sandbox.run(&format!("diff --flag {flags}")).passes().out;
    assert!(shown("negation").contains("Never") && !shown("negation").contains("minutes"));
    assert!(
        shown("negation,number").contains("minutes") && !shown("negation,number").contains("stew")
    );
    sandbox.run("diff --flag link").passes().says("No such finding has that flag.");
    sandbox.run("diff --flag never").refuses(&["negation"]);
}

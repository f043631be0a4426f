//! No reason is lost, and none is made up.

use crate::sandbox::{CONFIG, DECISIONS, HEADER, Sandbox, repository, strings};

const WHY: &str = "Pans; never \"pots\".";

fn explained() -> Sandbox {
    let sandbox = Sandbox::pair(
        "Stir the pot well. Taste it. Serve it hot.",
        "Stir the pan well. Taste it. Serve it hot.",
    );
    sandbox.write("why.md", "Because.\n");
    sandbox
        .run(&format!("accept --all --reason '{WHY}' --ref why.md:1 --ref 'was: the wiki'"))
        .passes();
    sandbox
}

fn reasons(sandbox: &Sandbox) -> [Vec<String>; 2] {
    ["reason", "ref"].map(|key| strings(&sandbox.findings("explained"), key))
}

#[test]
fn a_reason_that_gives_way_to_the_backlog_comes_back_to_the_letter() {
    let reopen: fn(&Sandbox) = |sandbox| sandbox.replace("port/a.md", "pan", "wok");
    for unsettle in [reopen, |sandbox| sandbox.remove("why.md")] {
        let sandbox = explained();
        let before = reasons(&sandbox);
        unsettle(&sandbox);
        sandbox.run("accept --all --reason backlog").passes();
        sandbox.run("score").passes().says("1 backlog");
        sandbox.write("why.md", "Because.\n");
        sandbox.run("accept --backlog --renew").passes();
        assert_eq!(reasons(&sandbox), before);
    }
}

#[test]
fn only_naming_the_finding_discards_its_reason() {
    for (target, keeps) in [
        ("port/a.md", true),
        ("port/a.md --whole-file", true),
        ("port --waive", true),
        ("port/a.md:1", false),
    ] {
        let sandbox = explained();
        sandbox.replace("port/a.md", "pan", "wok");
        sandbox.run(&format!("accept {target} --reason Woks.")).passes();
        sandbox.run("score").passes();
        assert_eq!(sandbox.read(DECISIONS).contains("Pans; never"), keeps, "{target}");
    }
}

#[test]
fn renew_follows_a_renamed_file() {
    let sandbox = explained();
    let before = reasons(&sandbox);
    sandbox.write("port/own.sh", "stir");
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.shell("mv port/a.md port/b.md && mv port/own.sh port/mine.sh").passes();
    assert_eq!(sandbox.open(), ["file-added", "file-moved", "reworded"]);
    sandbox.run("accept --renew").passes();
    assert_eq!(sandbox.open(), ["file-moved"]);
    assert_eq!(reasons(&sandbox)[0], [&before[0][0], "Ours."]);
}

#[test]
fn a_row_that_a_neighbours_change_excused_still_holds_once_that_is_settled() {
    let sandbox =
        Sandbox::pair("Log in. Find the tables. Drop them.", "Log in. Make a backup. Drop them.");
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.replace("port/a.md", "Make", "Find the tables. Make");
    sandbox.run("accept --prune").passes();
    sandbox.run("score").passes();
    sandbox.write("port/a.md", "Log in. Make a backup. Find the tables. Drop them.");
    sandbox.run("score").fails().says("it is now after \"Log in.\"");
}

#[cfg(unix)]
#[test]
fn a_reopened_added_file_shows_what_changed_and_offers_both_remedies() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write("port/start.sh", "set -e\necho hello\n");
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.commit(".", "first");
    sandbox.shell("chmod +x port/start.sh && pstack-parity score").fails();
    sandbox.replace("port/start.sh", "echo hello", "git push --force");
    sandbox.commit(".", "second");
    let run = sandbox.run("score").fails().says("-echo hello").says("+git push --force");
    run.says("accept --renew").says("accept port/start.sh --waive");
}

#[test]
fn a_rule_with_no_reason_is_backlog_until_it_gets_one_and_retires_no_reason_unsaid() {
    let text = |name| format!("Run the soup with {name} first. Run the rice with {name} next.");
    let sandbox = Sandbox::pair(&text("OvenBot"), &text("StoveBot"));
    sandbox.run("accept port/a.md:1 --reason 'We are in a hurry.'").passes();
    sandbox.run("suggest --write").passes();
    let rule = &sandbox.findings("backlog")[0];
    assert!(
        ["OvenBot", "StoveBot"].iter().all(|term| rule["reason"].as_str().unwrap().contains(term))
    );
    assert!(sandbox.read(DECISIONS).contains("We are in a hurry."));
    sandbox.append(CONFIG, "[gate]\nmax-backlog = 0\n");
    sandbox.run("score").fails();
    sandbox.run(&format!("accept {} --reason Reviewed.", rule["id"])).passes();
    sandbox.run("score").passes().says("no findings");
}

#[test]
fn a_waiver_takes_a_choice_or_a_path_of_upstream_and_replaces_the_backlog() {
    for target in ["'port/{a,b}.md'", "kit/a.md", "kit", "'kit/*.md'"] {
        let sandbox = Sandbox::pair("Stir the pot well.", "Stir the pan well.");
        sandbox.run("accept --all --reason backlog").passes();
        sandbox.run(&format!("accept {target} --backlog --waive --reason Ours.")).passes();
        sandbox.append("port/a.md", " Wash up.");
        sandbox.run("score").passes().says("0 backlog, 2 waived");
    }
}

#[test]
fn a_typed_row_binds_by_the_rest_until_it_is_completed() {
    let sandbox = Sandbox::pair("Stir.", "Stir. Salt it.");
    sandbox.write("port/b.sh", "stir");
    sandbox.write(
        DECISIONS,
        format!("{HEADER}port/a.md\tadded\t\tSalt it.\tOurs.\nport/b.sh\tfile-added\t\t\tOurs.\n"),
    );
    sandbox.run("score").passes().says("2 rows with no place or digest");
    sandbox.run("accept --renew").passes();
    assert_eq!(sandbox.score()["summary"]["incomplete_rows"], 0);
    sandbox.write("port/a.md", "Salt it. Stir.");
    sandbox.write("port/b.sh", "burn");
    assert_eq!(sandbox.open(), ["added", "file-added"]);
}

#[test]
fn a_workspace_of_the_first_release_opens_whole() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy(repository().join("tests/data/format1"), ".");
    // One is the conflict of a sync. The other is for text under a new heading, which has not moved.
    assert_eq!(sandbox.open(), ["altered", "stale"]);
    let before = reasons(&sandbox);
    assert_eq!(before[0].len(), 15);
    sandbox.run("accept --renew").passes();
    assert!(sandbox.read(DECISIONS).ends_with("--renew`: Ours; for now. (port/notes.md:1)\n"));
    assert_eq!(
        (reasons(&sandbox), sandbox.score()["summary"]["incomplete_rows"].as_u64()),
        (before, Some(0))
    );
    sandbox.run("accept port/soup.md --renew").passes();
    sandbox.run("score").passes();
    assert!(sandbox.read(DECISIONS).contains("\tOur stove is slow.\tthe thread\t"));
    sandbox.run("report").passes();
    assert_eq!(sandbox.read("evidence/history.tsv").lines().count(), 3);
}

#[test]
fn a_workspace_of_the_second_release_opens_whole() {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy(repository().join("tests/data/format2"), ".");
    sandbox.run("accept --renew").passes();
    // The conflict of a sync is still open, and still has all that `resolve` needs.
    assert_eq!(sandbox.open().len(), 1);
    let decisions = sandbox.read(DECISIONS);
    assert!(decisions.contains("\tStep 2: Pour\tStep 3: Pour\tOur stove is slow.\tthe thread\t"));
    assert!(decisions.contains("\tadded\t\t{{< warning >}}\tOurs.\t"));
    assert!(decisions.contains("# Retired by `accept --renew`: Our stove is slow. (the thread)"));
    sandbox.run("resolve --take upstream").passes();
    assert!(sandbox.read("port/soup.md").contains("Simmer the stock for two hours."));
    sandbox.run("score").passes();
    sandbox.run("report").passes();
    assert_eq!(sandbox.read("evidence/history.tsv").lines().count(), 3);
}

#[test]
fn a_conflict_that_an_edit_ends_keeps_its_earlier_reason_as_a_comment() {
    let sandbox = Sandbox::with(&[
        ("kit/a.md", "Boil it for one hour.\n"),
        ("port/a.md", "Boil it for two hours.\n"),
    ]);
    sandbox.run("pin kit --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("accept --all --reason Slow. --ref thread").passes();
    sandbox.write("next/a.md", "Boil it for three hours.\n");
    sandbox.run("sync --to next --apply").passes();
    sandbox.write("port/a.md", "Boil it for three hours.\n");
    sandbox.run("accept --renew").passes();
    let decisions = sandbox.read(DECISIONS);
    assert!(!decisions.contains("TODO"), "{decisions}");
    assert!(
        decisions.contains("# Retired by the end of a conflict: Slow. (thread)"),
        "{decisions}"
    );
}

#[test]
fn tags_and_code_keep_the_reason_of_the_sentence_that_they_were_part_of() {
    let sandbox =
        Sandbox::pair("Hi.", "Hi.\n\n{{< highlight go >}}\nx := 1\ny := 2\n{{< /highlight >}}\n");
    sandbox.run("init kit port").passes();
    let row = |text| format!("port/a.md\tadded\t\t{text}\tOurs.\t\tafter \"Hi.\"\n");
    let rows = ["{{< highlight go >}} x := 1 y := 2", "{{< /highlight >}}"].map(row);
    sandbox.append(DECISIONS, &rows.concat());
    sandbox.run("accept --renew").passes();
    sandbox.run("score").passes();
    assert!(sandbox.read(DECISIONS).contains("\ty := 2\tOurs.\t"));
}

#[test]
fn a_dead_rename_is_reported_on_its_own_line() {
    let sandbox = Sandbox::pair("Ask PotBot.", "Ask PanBot.");
    let rule = |from, to| format!("[[rename]]\nfrom = '{from}'\nto = '{to}'\nreason = 'Ours.'\n");
    sandbox.append(CONFIG, &(rule("PotBot", "PanBot") + &rule("PanBot", "WokBot")));
    sandbox.run("score").fails().says("config.toml:9\n");
}

#[cfg(target_os = "linux")]
#[test]
fn a_killed_write_leaves_nothing_beside_the_decisions() {
    let added: String = (0..300).map(|nth| format!("Step {nth}.\n\n")).collect();
    let sandbox = Sandbox::pair("Stir.", &added);
    sandbox.run("init kit port").passes();
    let before = sandbox.files(".");
    let run = sandbox.shell("ulimit -c 0 -f 2; exec pstack-parity accept --all --reason Ours.");
    assert!(run.code.is_none() && sandbox.files(".") == before, "{run:?}");
}

#[test]
fn a_new_move_does_not_inherit_the_reason_of_one_in_another_section() {
    let soup = [
        "# Soup\n\nPeel the roots.\n\nBoil the stock.\n\n",
        "# Soup\n\nBoil the stock.\n\nPeel the roots.\n\n",
    ];
    let cake = [
        "# Cake\n\nSift the flour.\n\nBeat the eggs.\n",
        "# Cake\n\nBeat the eggs.\n\nSift the flour.\n",
    ];
    let sandbox = Sandbox::pair(&[soup[0], cake[0]].concat(), &[soup[1], cake[0]].concat());
    sandbox.run("accept --all --reason 'Stock takes longer.'").passes();
    sandbox.write("port/a.md", [soup[0], cake[1]].concat());
    let open = sandbox.findings("unexplained");
    assert_eq!(strings(&open, "kind"), ["stale", "moved"]);
    assert!(open[1]["was"].is_null());
}

use crate::sandbox::{CONFIG, DECISIONS, Sandbox, list, strings};

/// A port of `old` with a reason for every difference, and the next release in `new`.
pub fn before_sync(old: &[(&str, &str)], port: &[(&str, &str)], new: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (folder, files) in [("old", old), ("port", port), ("new", new)] {
        files.iter().for_each(|(path, text)| sandbox.write(&format!("{folder}/{path}"), text));
    }
    sandbox.run("pin old --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox
}

pub fn one_file(old: &str, port: &str, new: &str) -> Sandbox {
    before_sync(&[("a.md", old)], &[("a.md", port)], &[("a.md", new)])
}

fn states(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let sync = sandbox.run(&format!("sync --to new --format json {arguments}")).json();
    strings(list(&sync["changes"]), "state")
}

const OLD: &str = "Peel the leek first. Then wait. Stir the pot well. Rest now. \
                   Ring the old bell twice. Sit down. Serve the soup hot.\n";
const NEW: &str = "Peel the onion first. Then wait. Stir the pot often. Rest now. \
                   Ring the old bell once. Sit down. Serve the soup warm.\n";
const PORT: &str = "Peel the leek first. Then wait. Stir the pan well. Rest now. \
                    Sit down. Serve the soup warm.\n";

#[test]
fn each_change_gets_its_state_and_a_look_writes_nothing() {
    let sandbox = one_file(OLD, PORT, NEW);
    let before = sandbox.files(".");
    assert_eq!(states(&sandbox, ""), ["ready", "conflict", "skipped", "taken"]);
    sandbox.run("sync --to new").fails().says("pan").says("often");
    sandbox.run("sync --to old").passes();
    assert!(sandbox.files(".") == before);
}

#[test]
fn a_conflict_keeps_the_port_as_it_is_and_the_gate_red_whatever_is_allowed() {
    let sandbox = one_file(OLD, PORT, NEW);
    sandbox.run("accept port --waive --reason Anything.").passes();
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/a.md"), PORT.replace("leek", "onion"));
    assert_eq!(sandbox.read("upstream/kit/a.md"), NEW);
    assert_eq!(sandbox.files("evidence").len(), 1);
    sandbox.run("score --allow reworded,altered").fails().says("1 unexplained");
    sandbox.run("accept --all --reason 'Still ours.'").passes();
    assert!(sandbox.open().iter().all(|kind| kind == "stale"));
}

#[test]
fn the_port_keeps_its_markup_wrapping_line_ends_and_renames() {
    let sandbox = one_file(
        "1. Ask PotBot to peel the leek.\n2. Stir the pot well. Serve it hot.\n",
        "* Ask PanBot to peel\r\n  the **leek**.\r\n* Stir the _pot_ well.  Serve it hot.\r\n",
        "1. Ask PotBot to peel the leek.\n2. Thank PotBot.\n3. Stir the pot often. Serve it hot.\n",
    );
    sandbox.append(CONFIG, "[[rename]]\nfrom = 'PotBot'\nto = 'PanBot'\nreason = 'Ours.'\n");
    sandbox.run("accept --prune").passes();
    sandbox.run("sync --to new --apply").passes();
    let expected = "* Ask PanBot to peel\r\n  the **leek**.\r\n* Thank PanBot.\r\n\
                    * Stir the _pot_ often.  Serve it hot.\r\n";
    assert_eq!(sandbox.read("port/a.md"), expected);
    sandbox.run("score").passes();
}

#[test]
fn files_are_added_renamed_changed_and_removed_unless_the_port_has_text_in_them() {
    let rice = "Rinse the rice until the water runs clear.";
    let old = [("gone.md", "Gone."), ("ours.md", "Old."), ("rice.md", rice), ("run.sh", "1")];
    let port = [old[0], ("ours.md", "Old. Ours too."), old[2], old[3]];
    let sandbox =
        before_sync(&old, &port, &[("b.md", "New."), ("grain.md", rice), ("run.sh", "2")]);
    sandbox.run("sync --to new --apply --force").passes();
    let expected = [("b.md", "New."), ("grain.md", rice), port[1], ("run.sh", "2")];
    assert_eq!(
        sandbox.files("port"),
        expected.map(|(path, text)| (format!("port/{path}"), text.into()))
    );
    assert_eq!(sandbox.open(), ["file-added"]);
}

#[test]
fn a_skipped_change_is_recorded_and_remembered() {
    let sandbox = one_file("Peel it.\n", "Peel it.\n", "Peel it.\n\nRing the old bell twice.\n");
    sandbox.run("sync --to new --skip 00000000 --reason 'No bell.'").refuses(&["00000000"]);
    let id = sandbox.run("sync --to new --format json").json()["changes"][0]["id"].clone();
    assert_eq!(states(&sandbox, &format!("--skip {id} --reason 'No bell.' --apply")), ["skipped"]);
    sandbox.replace("new/a.md", "twice", "loudly");
    assert_eq!(states(&sandbox, "--apply"), ["skipped"]);
    assert_eq!(sandbox.read("port/a.md"), "Peel it.\n");
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["No bell."]);
    sandbox.run("score").passes();
}

#[test]
fn a_whole_file_row_is_carried_over() {
    let (old, new) = ("Peel the leek well.\n", "Peel the onion well.\n");
    let sandbox = one_file(old, old, new);
    sandbox.append("port/a.md", "\nWash up.\n");
    sandbox.run("accept port/a.md --whole-file --reason Ours.").passes();
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("score").passes().says("1 explained");
}

#[test]
fn apply_needs_a_pinned_upstream() {
    let sandbox = Sandbox::pair(OLD, OLD);
    sandbox.write("new/a.md", NEW);
    sandbox.run("sync --to new").fails();
    sandbox.run("sync --to new --apply").refuses(&["not pinned"]);
    assert_eq!(sandbox.read("port/a.md"), OLD);
}

#[test]
fn an_error_part_way_leaves_a_state_that_the_same_command_finishes() {
    let sandbox = one_file(OLD, OLD, NEW);
    sandbox.write("evidence", "A file where the audit's folder must go.");
    sandbox.run("sync --to new --apply").refuses(&["evidence"]);
    sandbox.run("score").refuses(&["run it again"]);
    sandbox.remove("evidence");
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/a.md"), NEW);
    sandbox.run("score").passes();
}

#[test]
fn the_ports_own_text_is_never_left_without_what_it_belongs_to() {
    let list = "- Drain it.\n- Peel the leek.\n- Boil the rice.\n";
    for (old, own, new) in [
        (list, " Ours.", "- Peel the leek.\n- Boil the rice.\n- Drain it.\n"),
        (list, "\n  - Ours.", "- Peel the leek.\n- Boil the rice.\n"),
        ("Drain it.\n\nPeel it. Boil it.\n", " Ours.", "Peel it. Boil it.\n\nDrain it.\n"),
    ] {
        let port = old.replace("Drain it.", &format!("Drain it.{own}"));
        let sandbox = one_file(old, &port, new);
        assert_eq!(states(&sandbox, "--apply"), ["conflict"], "{port}");
        assert_eq!(sandbox.read("port/a.md"), port);
        sandbox.run("score").fails();
    }
}

#[test]
fn a_refusal_reaches_new_text_only_inside_what_was_refused() {
    for (old, state) in
        [("Peel it. Ring the bell.", "ready"), ("Peel it.\n\nRing the bell.", "skipped")]
    {
        let sandbox = one_file(old, "Peel it.", &format!("{old} Never leave a stove on."));
        assert_eq!(states(&sandbox, ""), [state], "{old}");
    }
    for (dropped, state) in [("cut/x.md", "conflict"), ("cut/SKILL.md", "skipped")] {
        let files =
            [("a.md", "Peel it."), (dropped, "Ring the bell."), ("cut/new/b.md", "Be safe.")];
        assert_eq!(
            states(&before_sync(&files[..2], &files[..1], &files), ""),
            [state],
            "{dropped}"
        );
    }
}

#[test]
fn a_conflict_keeps_its_old_reason_and_ref_for_whoever_names_it() {
    let sandbox = one_file("Stir the pot well.", "Stir the pan well.", "Stir the pot often.");
    sandbox.replace("parity/decisions.tsv", "Ours.\t", "Ours.\tthe thread");
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("accept --renew").passes();
    sandbox.run("score").fails().says(r#"was: "Ours." ("the thread")"#).says("--renew");
    sandbox.run("accept port/a.md --renew").passes();
    assert_eq!(strings(&sandbox.findings("explained"), "ref"), ["the thread"]);
}

#[test]
fn a_renamed_file_keeps_its_rows_and_its_encoding() {
    let port = format!("\u{FEFF}{PORT}");
    let sandbox = before_sync(&[("a.md", OLD)], &[("a.md", &port)], &[("b.md", OLD)]);
    sandbox.run("sync --to new --apply --force").passes();
    assert_eq!(sandbox.read("port/b.md"), port);
    sandbox.run("score").passes();
}

#[test]
fn front_matter_stays_valid() {
    let old = "---\nabout: 'Use it on a cold day.'\n---\n";
    let sandbox = one_file(old, &old.replace('\'', ""), &old.replace("it on", "it when: on"));
    sandbox.run("sync --to new --apply").passes();
    assert!(!sandbox.read("port/a.md").contains("about: Use it when:"));
}

#[test]
fn a_last_block_comes_and_goes_with_its_blank_line() {
    let texts = ["Peel it.\n", "Peel it.\n\n# Rice\n\nBoil it.\n"];
    for [old, new] in [texts, [texts[1], texts[0]]] {
        let sandbox = one_file(old, &format!("Ours.\n\n{old}"), new);
        sandbox.run("sync --to new --apply").passes();
        assert_eq!(sandbox.read("port/a.md"), format!("Ours.\n\n{new}"));
    }
}

#[test]
fn a_text_that_is_waived_as_dropped_stays_out_of_new_files() {
    let (old, new) = ("Peel it.\n\nTip the cook.\n", "Boil it.\n\nTip the cook.\n\nServe it.\n");
    let sandbox =
        before_sync(&[("a.md", old)], &[("a.md", "Peel it.\n")], &[("a.md", old), ("b.md", new)]);
    sandbox.append(DECISIONS, "**\tdropped\tTip the cook.\t*\tNo tips here.\n");
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/b.md"), "Boil it.\n\nServe it.\n");
    sandbox.run("score").passes();
}

#[test]
fn a_presets_rule_learns_the_names_of_new_skills() {
    let sandbox = Sandbox::with(&[
        ("old/skills/peel/SKILL.md", "Run /peel now.\n"),
        ("port/skills/peel/SKILL.md", "Run /skill:peel now.\n"),
        ("new/skills/peel/SKILL.md", "Run /peel now.\n"),
        ("new/skills/boil/SKILL.md", "Run /boil after /peel, in /tmp.\n"),
    ]);
    sandbox.run("pin old --name kit").passes();
    sandbox.run("init upstream/kit port --preset pi").passes();
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(
        sandbox.read("port/skills/boil/SKILL.md"),
        "Run /skill:boil after /skill:peel, in /tmp.\n"
    );
    assert!(!sandbox.open().contains(&"reworded".to_owned()));
}

#[test]
fn the_patch_is_what_apply_writes() {
    let old = [
        ("a.md", "Peel it.\r\n\r\nBoil it."),
        ("gone.md", "Gone.\n"),
        ("b c.md", OLD),
        ("run.sh", "1\n"),
    ];
    let new = [
        ("a.md", "Peel it.\r\n\r\nBoil it well."),
        ("new.md", "New.\n"),
        ("d.md", OLD),
        ("run.sh", "2\n"),
    ];
    let sandbox = before_sync(&old, &old, &new);
    sandbox.write("the.patch", sandbox.run("sync --to new --patch").fails().out);
    sandbox.copy("port", "twin/port");
    sandbox.git("twin", "apply ../the.patch");
    sandbox.run("sync --to new --apply").passes();
    let texts = |folder| Vec::from_iter(sandbox.files(folder).into_iter().map(|file| file.1));
    assert_eq!(texts("twin/port"), texts("port"));
    assert_eq!(texts("port"), texts("new"));
}

#[test]
fn a_look_names_the_lints_that_would_fail() {
    let sandbox = one_file("Peel it.\n", "Peel it.\n", "Peel it. Ask PotBot.\n");
    sandbox.append(CONFIG, "[[forbid]]\ntext = 'PotBot'\n");
    sandbox.run("sync --to new").fails().says("1 lint will fail").says("forbidden port/a.md:1");
}

#[test]
fn a_tree_at_the_wrong_level_is_refused_and_the_right_one_is_named() {
    let files = [("skills/a.md", "Peel it.\n"), ("skills/b.md", "Boil it.\n")];
    let sandbox = before_sync(
        &files,
        &files,
        &[("kit/skills/a.md", "Peel it all.\n"), ("kit/skills/b.md", files[1].1)],
    );
    let before = sandbox.files(".");
    sandbox.run("sync --to new --apply").refuses(&["0 of the 2", "--subdir kit"]);
    sandbox.run("sync --to new/kit/skills --apply").refuses(&["only the folder `skills`"]);
    sandbox.run("sync --to . --apply --force").refuses(&["this workspace"]);
    assert!(sandbox.files(".") == before);
    sandbox.run("sync --to new --subdir kit --apply").passes();
    assert_eq!(sandbox.read("port/skills/a.md"), "Peel it all.\n");
}

/// A copy of the repository `origin` at its first commit, and the two commits after that.
fn behind_by_two_commits() -> (Sandbox, [String; 2]) {
    let sandbox = Sandbox::with(&[
        ("origin/a.md", "Peel it.\n\nBoil it.\n"),
        ("port/a.md", "Peel it.\n\nBoil it.\n"),
    ]);
    sandbox.commit("origin", "Start");
    sandbox.git("origin", "tag first");
    sandbox.run("pin origin --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    let commits = [
        ("Peel it.", "Peel it thinly.", "Thinner (#7)"),
        ("Boil it.", "Boil it.\n\nRing the bell.", "A bell"),
    ];
    let commits = commits.map(|(from, to, subject)| {
        sandbox.replace("origin/a.md", from, to);
        sandbox.commit("origin", subject)
    });
    (sandbox, commits)
}

#[test]
fn each_change_names_its_commit_and_is_declined_by_it() {
    let (sandbox, commits) = behind_by_two_commits();
    let changes =
        |arguments: &str| sandbox.run(&format!("sync --to main --format json {arguments}")).json();
    assert_eq!(strings(list(&changes("")["changes"]), "commit"), commits);
    let states = |arguments: &str| strings(list(&changes(arguments)["changes"]), "state");
    assert_eq!(states("--skip '#7' --reason No."), ["skipped", "ready"]);
    assert_eq!(states(&format!("--skip {:.7} --reason No.", commits[1])), ["ready", "skipped"]);
    sandbox.run("sync --to main --skip '#8' --reason No.").refuses(&["#8"]);
    let audit = sandbox.run("sync --to main --skip '#7' --reason 'Too thin.' --format markdown");
    audit
        .says("| `#7` | Thinner (<span>#</span>7) | skipped | Too thin. |")
        .says("| A bell | ready |");
}

#[test]
fn a_merged_pull_request_is_one_row() {
    let (sandbox, _) = behind_by_two_commits();
    sandbox.git("origin", "switch --quiet --detach first");
    sandbox.git(
        "origin",
        "merge --quiet --no-ff main --message 'Merge pull request #9 from a/b' --message 'Both'",
    );
    sandbox.git("origin", "update-ref refs/pull/9/merge HEAD");
    sandbox
        .run("sync --to refs/pull/9/merge --format markdown")
        .says("| `#9` | Both | ready |  |\n\n");
}

#[test]
fn pull_requests_keep_their_rows_when_the_main_line_is_a_second_parent() {
    let (sandbox, _) = behind_by_two_commits();
    sandbox.git("origin", "switch --quiet --create real first");
    sandbox.git(
        "origin",
        "merge --quiet --no-ff main --message 'Merged in b (pull request #9)' --message Both",
    );
    sandbox.git("origin", "switch --quiet --create old first");
    sandbox.write("origin/b.md", "Wash up.\n");
    sandbox.commit("origin", "Late (#10)");
    sandbox.git("origin", "merge --quiet --no-edit real");
    let run = sandbox.run("sync --to old --format markdown").says("| `#9` | Both | ready |  |\n");
    assert_eq!(run.says("| `#10` | Late").out.matches("\n| `").count(), 2);
}

#[cfg(unix)]
#[test]
fn a_ref_that_a_clone_leaves_out_is_fetched() {
    let (sandbox, commits) = behind_by_two_commits();
    sandbox.git("origin", &format!("update-ref refs/pull/7/head {}", commits[0]));
    let url = format!("file://{}", sandbox.path("origin").display());
    sandbox.run(&format!("pin {url} --name kit --rev first")).passes();
    sandbox.run("sync --to refs/pull/7/head --apply").passes();
    assert_eq!(sandbox.read("port/a.md"), "Peel it thinly.\n\nBoil it.\n");
}

#[test]
fn an_older_commit_needs_force_and_a_name_that_is_two_things_is_refused() {
    let (sandbox, _) = behind_by_two_commits();
    sandbox.run("sync --to main --apply").passes();
    sandbox.run("sync --to first --apply").refuses(&["older", "--force"]);
    sandbox.write("main/a.md", "Peel it.\n");
    sandbox.run("sync --to main --apply --force").refuses(&["both a folder and a revision"]);
    sandbox.run("sync --to first --apply --force").passes();
    assert_eq!(sandbox.read("port/a.md"), "Peel it.\n\nBoil it.\n");
}

#[test]
fn the_saved_audit_lists_each_reason_that_was_retired() {
    let sandbox = one_file("Peel it.\n\nRing the bell.\n", "Peel it.\n", "Peel it.\n");
    sandbox.replace(DECISIONS, "Ours.\t", "We have no bell.\tthe thread");
    sandbox.run("sync --to new --apply").passes();
    let audit = String::from_utf8(sandbox.files("evidence").remove(0).1).unwrap();
    assert!(audit.contains("1 row of port/a.md: We have no bell. (the thread)"), "{audit}");
}

#[test]
fn commits_are_told_apart_within_a_script_and_across_a_moved_folder() {
    let sandbox =
        Sandbox::with(&[("origin/kit/a.md", "Dig.\n"), ("origin/kit/run.sh", "a\nb\nc\nd\n")]);
    sandbox.commit("origin", "Start");
    sandbox.copy("origin/kit", "port");
    sandbox.run("pin origin --subdir kit --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    for (from, to, subject) in [("a", "first", "One (#1)"), ("d", "last", "Two (#2)")] {
        sandbox.replace("origin/kit/run.sh", from, to);
        sandbox.commit("origin", subject);
    }
    sandbox.git("origin", "mv kit box");
    sandbox.commit("origin", "Move");
    sandbox.run("sync --to main").refuses(&["--subdir box"]);
    sandbox.run("sync --to main --subdir box --skip '#2' --reason No. --apply").passes();
    assert_eq!(sandbox.read("port/run.sh"), "first\nb\nc\nd\n");
    sandbox.run("score").passes();
}

/// A sync that was cut off before it saved its audit, with its journal in place.
fn cut_off() -> Sandbox {
    let sandbox = one_file(OLD, OLD, NEW);
    sandbox.write("evidence", "A file where the audit's folder must go.");
    sandbox.run("sync --to new --apply").refuses(&["evidence"]);
    sandbox.remove("evidence");
    sandbox
}

#[test]
fn a_journal_from_another_folder_is_not_carried_out() {
    let copy = Sandbox::with(&[]);
    let sandbox = cut_off();
    copy.copy(sandbox.path("."), ".");
    let before = copy.files(".");
    copy.run("sync --to new --apply").refuses(&["was not written in this folder"]);
    assert!(copy.files(".") == before);
}

#[test]
fn a_journal_never_overwrites_what_was_saved_since() {
    let sandbox = cut_off();
    let journal = sandbox.read("parity/.pending/journal.json");
    let audit = journal.split('"').find(|it| it.starts_with("evidence/sync-")).unwrap();
    sandbox.write(audit, "Later work.");
    sandbox.run("sync --to new --apply").refuses(&["changed after a write to it had begun"]);
    assert_eq!(sandbox.read(audit), "Later work.");
}

#[test]
fn with_no_target_every_origin_is_looked_at() {
    let sandbox = Sandbox::with(&[("one/a.md", "Dig.\n"), ("two/b.md", "Sow.\n")]);
    let mut config = String::new();
    for name in ["one", "two"] {
        sandbox.copy(sandbox.path(name), &format!("port/{name}"));
        sandbox.commit(name, "First");
        sandbox.run(&format!("pin {name} --rev HEAD --name {name}")).passes();
        config += &format!("[[map]]\nupstream = 'upstream/{name}'\nport = 'port/{name}'\n");
    }
    sandbox.write(CONFIG, config);
    sandbox.run("sync").passes();
    sandbox.append("two/b.md", "\nWater it.\n");
    sandbox.commit("two", "Second");
    sandbox.run("sync").fails().says("Water it.");
    sandbox.run("sync --apply").passes();
    assert_eq!(sandbox.read("port/two/b.md"), "Sow.\n\nWater it.\n");
}

#[test]
fn a_map_follows_its_folder_and_one_that_is_gone_stops_nothing() {
    let old = [("x/a.md", "Dig the bed.\n"), ("y/b.md", "Sow the peas.\n"), ("z/c.md", "Rest.\n")];
    let sandbox = Sandbox::with(&[("new/w/a.md", "Dig the bed.\n"), ("new/z/c.md", "Rest.\n")]);
    let mut config = String::new();
    for (path, text) in old {
        sandbox.write(&format!("old/{path}"), text);
        sandbox.write(&format!("port/{path}"), text);
        config +=
            &format!("[[map]]\nupstream = 'upstream/kit/{0}'\nport = 'port/{0}'\n", &path[..1]);
    }
    sandbox.run("pin old --name kit").passes();
    sandbox.write(CONFIG, config);
    sandbox.run("sync --to new --apply --force").passes();
    assert!(sandbox.read(CONFIG).contains("upstream/kit/w"));
    assert!(sandbox.has("port/x/a.md") && !sandbox.has("port/y/b.md"));
    sandbox.run("score").passes();
}

#[test]
fn the_command_in_the_audit_makes_the_same_sync() {
    let (sandbox, _) = behind_by_two_commits();
    let sync = "sync --to main --force --skip '#7' --reason \"It's thin.\" --format markdown";
    let audit = sandbox.run(sync).out;
    let command = audit.lines().find_map(|line| line.strip_prefix("    pstack-parity ")).unwrap();
    sandbox.run(command).passes();
    assert!(sandbox.read(DECISIONS).contains("It's thin."));
}

#[test]
fn a_new_file_that_cannot_be_read_is_named_with_a_remedy_that_works() {
    let sandbox = one_file("Stir the pot.\n", "Stir the pot.\n", "Stir the big pot.\n");
    sandbox.write("new/b.md", b"Caf\xe9.\n");
    sandbox.run("sync --to new --apply").refuses(&["b.md:1", "[[exclude]] it"]);
    assert_eq!(sandbox.read("port/a.md"), "Stir the pot.\n");
    sandbox.append(CONFIG, "[[exclude]]\nfiles = ['upstream/*/b.md']\nreason = 'Not text.'\n");
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/a.md"), "Stir the big pot.\n");
}

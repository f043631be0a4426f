use crate::sandbox::{CONFIG, Sandbox, list, strings};

/// A port of `old` with a reason for every difference, and the next release in `new`.
fn before_sync(old: &[(&str, &str)], port: &[(&str, &str)], new: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    for (folder, files) in [("old", old), ("port", port), ("new", new)] {
        files.iter().for_each(|(path, text)| sandbox.write(&format!("{folder}/{path}"), text));
    }
    sandbox.run("pin old --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox
}

fn one_file(old: &str, port: &str, new: &str) -> Sandbox {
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
    sandbox.run("sync --to new --apply").passes();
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
    let sections = "# A\n\nDrain it.\n\n# B\n\nPeel the leek. Boil the rice.\n";
    for (old, own, new) in [
        (list, " Ours.", "- Peel the leek.\n- Boil the rice.\n- Drain it.\n"),
        (list, "\n  - Ours.", "- Peel the leek.\n- Boil the rice.\n"),
        (sections, "\n\nOurs.", "# B\n\nPeel the leek. Boil the rice.\n\n# A\n\nDrain it.\n"),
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
    for (dropped, state) in [("cut/x.md", "ready"), ("cut/SKILL.md", "skipped")] {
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
    sandbox.run("sync --to new --apply").passes();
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

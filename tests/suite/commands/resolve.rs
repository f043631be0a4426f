use super::sync::{before_sync, one_file};
use crate::sandbox::{CONFIG, DECISIONS, Sandbox, list, strings};

const CONFLICTS: &str = "parity/conflicts.toml";
const OLD: &str = "# Oven\n\nWait **ten** minutes.\n\n# Sink\n\nRinse the blue cup well.\n";

/// A workspace with a conflict in each section.
fn in_conflict() -> Sandbox {
    let port = OLD.replace("ten", "two").replace("blue", "red");
    synced(one_file(OLD, &port, &OLD.replace("ten", "five").replace("blue", "green")))
}

fn synced(sandbox: Sandbox) -> Sandbox {
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("score").fails().says("resolve");
    sandbox
}

fn listed(sandbox: &Sandbox, key: &str) -> Vec<String> {
    strings(list(&sandbox.run("resolve --format json").passes().json()), key)
}

#[test]
fn conflicts_are_listed_as_typed_and_settled_by_flags() {
    let sandbox = in_conflict();
    assert_eq!(listed(&sandbox, "new"), ["Wait **five** minutes.", "Rinse the green cup well."]);
    sandbox.run("resolve").passes().says("port:     ~ Wait **[-ten-]{+two+}** minutes.");
    let ids = listed(&sandbox, "id");
    sandbox.run(&format!("resolve {} --take upstream", ids[0])).passes().says("1 conflict is open");
    sandbox.run(&format!("resolve {} --take upstream", ids[0])).refuses(&["no open conflict"]);
    sandbox.run("resolve port/a.md --take port").passes();
    assert_eq!(sandbox.read("port/a.md"), OLD.replace("ten", "five").replace("blue", "red"));
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["Ours."]);
    sandbox.run("score").passes();
    assert!(!sandbox.has(CONFLICTS));
}

#[test]
fn a_text_goes_in_where_the_conflict_is_now() {
    let sandbox = in_conflict();
    sandbox.write("port/a.md", "Wait **two** minutes.\n\n".to_owned() + &sandbox.read("port/a.md"));
    sandbox.run("accept --kind added --reason Twice.").passes();
    sandbox.write("answer", "Wait three minutes.\n");
    sandbox.run("resolve port/a.md --text answer").refuses(&["one conflict"]);
    sandbox
        .run(&format!("resolve {} --text answer --reason Between.", listed(&sandbox, "id")[0]))
        .passes();
    assert!(
        sandbox
            .read("port/a.md")
            .starts_with("Wait **two** minutes.\n\n# Oven\n\nWait three minutes.\n\n#")
    );
    assert!(strings(&sandbox.findings("explained"), "reason").contains(&"Between.".to_owned()));
}

#[test]
fn a_conflict_that_is_edited_to_upstreams_text_closes_by_itself() {
    let sandbox = in_conflict();
    sandbox.replace("port/a.md", "two", "five");
    assert_eq!(listed(&sandbox, "port"), ["Rinse the red cup well."]);
    sandbox.replace("port/a.md", "red", "green");
    sandbox.run("score").passes();
    sandbox.run("accept --prune").passes();
    assert!(!sandbox.has(CONFLICTS) && !sandbox.read(DECISIONS).contains("TODO"));
}

#[test]
fn conflicts_outlast_the_next_sync() {
    let sandbox = in_conflict();
    sandbox.replace("new/a.md", "five", "six");
    sandbox.run("sync --to new --apply").passes();
    let mut new = listed(&sandbox, "new");
    new.sort();
    assert_eq!(new, ["Rinse the green cup well.", "Wait **six** minutes."]);
    sandbox.run("resolve --take port").passes();
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["Ours."; 2]);
}

#[test]
fn taking_upstreams_side_keeps_the_ports_own_blocks_and_says_where_they_are() {
    const OWN: &str = "- Drop it all.\n";
    for (old, own, new, merged) in [
        ("Do:\n\n- Test.\n\nNever:\n\n- Push.\n", OWN, "Do:\n\n- Test.\n", OWN),
        ("Always do:\n\n- Test.\n", OWN, "Never do:\n\n- Guess.\n", OWN),
        (
            "# Dig\n\nDig.\n\n# Sow\n\nSow.\n",
            "\nDrop it all.\n",
            "# Dig\n\nDig.\n",
            "\nDrop it all.\n",
        ),
    ] {
        let sandbox = synced(one_file(old, &format!("{old}{own}"), new));
        sandbox.run("resolve --take upstream").passes().says(": \"Drop it all.\"");
        assert_eq!(sandbox.read("port/a.md"), format!("{new}{merged}"));
        sandbox.run("score").fails();
        sandbox.run("accept port/a.md --renew").passes();
        sandbox.run("score").passes();
    }
}

#[test]
fn each_conflict_of_a_script_waits_for_its_own_answer() {
    let script = |first, last| format!("echo {first}\n\n\n\necho {last}\n");
    let [old, port, new] = [script(1, 2), script(3, 4), script(5, 6)];
    let side = |script| [("a.md", "Dig.\n"), ("run.sh", script)];
    let sandbox = synced(before_sync(&side(&*old), &side(&*port), &side(&*new)));
    sandbox.run("resolve port/run.sh:1 --take upstream").passes();
    sandbox.run("score").fails();
    sandbox.run("resolve --take port").passes();
    assert_eq!(sandbox.read("port/run.sh"), script(5, 4));
    sandbox.run("score").passes();
}

#[test]
fn a_file_that_stayed_out_comes_in_on_request() {
    let old = [("skills/a.md", "Dig.\n"), ("NEWS.md", "Our news.\n")];
    let new = [old[0], old[1], ("TEAM.md", "Our rules.\n"), ("ci/job.yml", "on: push\n")];
    let sandbox = synced(before_sync(&old, &old[..1], &new));
    sandbox.run("resolve port/ci --take port").refuses(&["--reason"]);
    sandbox.run("resolve port/ci --take port --reason 'We have our own.'").passes();
    sandbox
        .run("resolve port/TEAM.md upstream/kit/NEWS.md --take upstream")
        .passes()
        .says("brought in 1 file");
    assert_eq!([sandbox.read("port/TEAM.md"), sandbox.read("port/NEWS.md")], [new[2].1, new[1].1]);
    assert!(!sandbox.has("port/ci"));
    sandbox.run("score").passes();
}

#[cfg(unix)]
#[test]
fn on_a_terminal_single_keys_take_undo_skip_and_edit() {
    let sandbox = in_conflict();
    let mut command = sandbox.command(crate::sandbox::BINARY);
    command.args(["resolve", "--color=never"]).env("EDITOR", "sed -i.old s/red/pink/");
    command.stdin(std::process::Stdio::inherit());
    let mut terminal = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    let mut answer = |shown: &str, key: &str| {
        terminal.exp_string(shown).unwrap();
        terminal.exp_string("[q]uit").unwrap();
        let port = sandbox.read("port/a.md");
        terminal.send(key).and_then(|_| terminal.flush()).unwrap();
        port
    };
    let before = answer("1  # Oven", "u");
    assert!(answer("2 of 2", "z").contains("five"));
    assert_eq!(answer("1 of 2", "s"), before);
    answer("2 of 2", "z");
    answer("1 of 2", "p");
    answer("2 of 2", "e");
    terminal.exp_string("No conflict is open.").unwrap();
    assert_eq!(sandbox.read("port/a.md"), before.replace("red", "pink"));
    sandbox.run("score").passes();
}

#[test]
fn upstreams_side_is_whole_markdown() {
    for [old, port, new] in [
        [
            "| K | U |\n|-|-|\n| a | Adds. |\n",
            "| Key | U |\n|-|-|\n| a | Adds. |\n",
            "| K | M | U |\n|-|-|-|\n| a | x | Adds. |\n",
        ],
        [
            "**Run it. Save it.** Stop it.\n",
            "**Run it fast. Save it.** Stop it.\n",
            "**Run it.** Stop it.\n",
        ],
        [
            "**Run the whole job now. Save it.** Then stop each `*.log` file.\n",
            "> **Run the whole job now. Save it.** Then stop each `*.log` file.\n",
            "> **Run the whole job now.** Then stop each `*.log` file.\n",
        ],
    ] {
        let sandbox = synced(one_file(old, port, new));
        sandbox.run("resolve --take upstream").passes();
        assert_eq!(sandbox.read("port/a.md"), new);
        sandbox.run("score").passes();
    }
}

#[test]
fn restoring_a_table_header_deletes_none_of_the_ports_text() {
    let start = "# Menu\n\nWash your hands before you start to cook.";
    let soup = "| Dish | Step |\n|-|-|\n| Soup | Serve it warm in a bowl |\n";
    let old = format!(
        "{start}\n\n{soup}| Bread | Slice it thin on a board |\n| Salad | Toss it with oil and salt |\n"
    );
    // The port's own sentence is paired with the header, as a rewritten block.
    let port = format!("{start} Ask our chef about the rest.\n");
    let sandbox = synced(one_file(&old, &port, &old.replace("warm", "hot")));
    assert_eq!(listed(&sandbox, "port"), [""]);
    sandbox.run("resolve --take upstream").passes();
    assert_eq!(sandbox.read("port/a.md"), format!("{port}\n{}", soup.replace("warm", "hot")));
}

#[test]
fn text_that_was_edited_since_the_sync_is_not_overwritten() {
    let old = "# Oven\n\nWait 30 minutes.\n\n# Sink\n\nWait 10 minutes.\n";
    let sandbox = synced(one_file(old, &old.replace("30", "10"), &old.replace("30", "45")));
    sandbox.write("port/a.md", old.replace("30", "15"));
    sandbox.run("resolve --take upstream").refuses(&["edited since"]);

    let old = [("a.md", "Dig."), ("b.md", "Sow.")];
    let sandbox = synced(before_sync(&old, &[old[0], ("b.md", "Sow. Ours.")], &old[..1]));
    sandbox.append("port/b.md", " Later work.");
    sandbox.run("resolve --take upstream").refuses(&["edited since"]);
}

#[test]
fn a_conflict_follows_its_file_and_gives_way_to_a_later_one() {
    let side = |page, script| [("a.md", page), ("b.md", "Dig."), ("run.sh", script)];
    let (port, new) = (OLD.replace("ten", "two"), OLD.replace("ten", "five"));
    let sandbox =
        synced(before_sync(&side(OLD, "x=1\n"), &side(&port, "x=2\n"), &side(&new, "x=3\n")));
    sandbox.remove("new/a.md");
    sandbox.write("new/c.md", &new);
    sandbox.write("new/run.sh", "x=4\n");
    let sandbox = synced(sandbox);
    sandbox.run("resolve --take upstream").passes().says("Settled 2 conflicts");
    assert_eq!([sandbox.read("port/c.md"), sandbox.read("port/run.sh")], [&*new, "x=4\n"]);
}

fn saved_audit(sandbox: &Sandbox) -> String {
    String::from_utf8(sandbox.files("evidence").remove(0).1).unwrap()
}

#[test]
fn the_saved_audit_gets_each_answer_and_the_result_of_the_gate() {
    let sandbox = in_conflict();
    assert!(saved_audit(&sandbox).contains("pstack-parity sync"));
    let open = saved_audit(&sandbox);
    sandbox.run("resolve --take port --reason 'Our oven is hot.'").passes();
    let settled = saved_audit(&sandbox);
    assert_eq!(settled.matches("Our oven is hot.").count(), 2, "{settled}");
    assert!(open.contains("red") && settled.contains("green"), "{open}{settled}");
}

#[test]
fn a_path_that_was_kept_before_can_be_kept_for_good() {
    let side = |version| [("a.md", "Dig.\n"), ("v.json", version)];
    let sandbox = synced(before_sync(&side("[1]\n"), &side("[7]\n"), &side("[2]\n")));
    sandbox.run("resolve --take port").passes();
    sandbox.write("new/v.json", "[3]\n");
    let sandbox = synced(sandbox);
    sandbox.run("resolve").passes().says("resolve port/v.json --take port --always");
    sandbox.run("resolve port/v.json --take port --always").passes();
    sandbox.write("new/v.json", "[4]\n");
    sandbox.run("sync --to new --apply").passes().says("0 conflict");
    assert_eq!(sandbox.read("port/v.json"), "[7]\n");
    sandbox.run("score").passes();
}

#[test]
fn a_conflict_with_no_stored_texts_is_explained() {
    let sandbox = in_conflict();
    sandbox.remove(CONFLICTS);
    sandbox.run("resolve").passes().says("no stored texts");
}

#[test]
fn a_text_with_half_a_pair_of_tags_is_refused() {
    let sandbox = in_conflict();
    let id = &listed(&sandbox, "id")[0];
    for half in ["{% if wet %}", "{% endif %}", "<Note>", "</Note>", ":::tip", "```"] {
        sandbox.write("answer", format!("Wait.\n\n{half}\n"));
        sandbox.run(&format!("resolve {id} --text answer")).refuses(&["would break"]);
    }
}

#[test]
fn a_conflict_that_the_next_sync_skips_no_longer_waits_for_an_answer() {
    let old = "Stir the pot. Taste the soup.\n";
    let sandbox =
        synced(one_file(old, "> Stir the pot.\n", &old.replace("soup.", "soup. Add salt.")));
    sandbox.write("next/a.md", "Stir the pot.\n\nTaste the soup. Add salt.\n");
    sandbox.run("sync --to next --apply").passes();
    assert!(!sandbox.has(CONFLICTS));
    sandbox.run("score").passes();
}

#[test]
fn a_sentence_comes_back_into_bold_text_that_the_port_had_closed_early() {
    let old = "**Mind the pot. Stir it well.** Wash up after that.\n";
    let sandbox = one_file(old, &old.replace(" Stir it well.", ""), &format!("> {old}"));
    sandbox.replace(DECISIONS, "Ours.", "TODO");
    sandbox.run("sync --to new --apply --force").passes();
    sandbox.run("resolve --take upstream").passes();
    assert_eq!(sandbox.read("port/a.md"), format!("> {old}"));
}

#[test]
fn a_new_file_never_replaces_the_ports_copy_of_another() {
    let cats = ("g/c.md", "# Cats\n\nFeed the cats at noon.\n");
    let cows = ("h/c.md", "# Cows\n\nMilk them all by dawn.\n");
    let top = ("a.md", "Stir the pot.\n");
    let sandbox = before_sync(&[top, cats], &[top, (cows.0, cats.1)], &[top, cats, cows]);
    sandbox.append(CONFIG, "[[map]]\nupstream = 'upstream/kit/g'\nport = 'port/h'\n");
    sandbox.run("accept --prune").passes();
    let sandbox = synced(sandbox);
    sandbox.run("resolve --take upstream").refuses(&["also where upstream/kit/g/c.md goes"]);
    assert_eq!(sandbox.read("port/h/c.md"), cats.1);
}

#[test]
fn a_conflict_that_upstream_undoes_gives_the_old_reasons_back() {
    let first = "# Soup\n\nStir the pot. Taste the soup.\n\n";
    let why = "**Why:** Heat spoils it fast. Cold keeps it long.\n";
    let list = "**Steps:**\n- Wait a bit.\n- Pour it out.\n";
    let old = format!("{first}{why}\n{list}");
    let new = format!("{why}\n{first}{list}");
    let sandbox = synced(one_file(&old, &format!("{first}> {why}"), &new));
    sandbox.run("sync --to old --apply").passes();
    assert!(!sandbox.has(CONFLICTS));
    assert!(!sandbox.read(DECISIONS).contains("TODO"));
    sandbox.run("score").passes();
}

#[test]
fn a_paragraph_that_a_conflict_never_showed_is_kept() {
    let (start, end) = ("# Oven\n\nHeat it up first.\n\n", "Serve it all at once.\n");
    let old = format!("{start}Wait until the crust of the bread is brown and hard.\n\n{end}");
    let sandbox =
        before_sync(&[("a.md", &old)], &[("a.md", &old)], &[("a.md", &old.replace("hard", "dry"))]);
    sandbox.write("port/a.md", [start, end].concat());
    sandbox.run("sync --to new --apply --force").passes();
    let own = "Our timer rings when a loaf has turned brown, with a hard crust.\n\n";
    sandbox.write("port/a.md", [start, own, end].concat());
    sandbox.run("resolve --take upstream").passes();
    let port = sandbox.read("port/a.md");
    assert!(port.contains(own) && port.contains("brown and dry"), "{port}");
}

#[test]
fn each_section_of_a_long_new_text_is_a_conflict_of_its_own() {
    let old =
        "# Oven\n\nHeat the oven well before the bread goes in. Wait until the crust is brown.\n";
    let port = "# Oven\n\nDen Ofen gut vorheizen, bevor das Brot hineinkommt. Warten, bis die Kruste braun ist.\n";
    let section = |name: &str| {
        let steps = (0..25).map(|nth| format!("- Wipe shelf {nth} of the {name}.\n"));
        format!("\n## The {name}\n\n{}", String::from_iter(steps))
    };
    let added = section("sink") + &section("larder");
    let sandbox = synced(one_file(old, port, &format!("{old}{added}")));
    let ids = listed(&sandbox, "id");
    assert_eq!(ids.len(), 2);
    for id in ids.iter().rev() {
        sandbox.run(&format!("resolve {id} --take upstream")).passes();
    }
    assert_eq!(sandbox.read("port/a.md"), format!("{port}{added}"));
}

#[test]
fn taking_upstream_gives_no_reason_to_a_heading_that_was_typed_since() {
    let old = "# Oven\n\nWait 30 minutes.\n";
    let sandbox = synced(one_file(old, &old.replace("30", "10"), &old.replace("30", "45")));
    sandbox.write("port/a.md", "# Oven\n\n## Never do this\n\nWait 10 minutes.\n");
    sandbox.run("resolve --take upstream").passes();
    sandbox.run("score").fails().says("Never do this");
}

#[test]
fn of_two_conflicts_below_a_comment_each_can_be_taken_alone() {
    let [start, comment] = ["# Kiln\n\n## Firing\n\n", "<!-- How hot does the kiln get? -->\n"];
    let port = [start, "Ours stays cool to the touch.\n\n### Our notes\n\n", comment].concat();
    let code = "\n```sh\nfire --now\n```\n";
    let old = [start, comment, "\n## Other options\n"].concat();
    let sandbox = one_file(&old, &port, &[start, comment, code].concat());
    sandbox.run("sync --to new --apply").passes();
    let conflicts = sandbox.run("resolve --format json").json();
    let added = conflicts.as_array().unwrap().iter().find(|it| it["old"] == "").unwrap();
    sandbox.run(&format!("resolve {} --take upstream", added["id"].as_str().unwrap())).passes();
    assert_eq!(sandbox.read("port/a.md"), port + code);
}

#[test]
fn a_tag_comes_back_without_its_waived_sentence() {
    let tab =
        |title: &str, text: &str| format!("Intro.\n\n<Tab title=\"{title}\">\n\n{text}</Tab>\n");
    let all = "Boil the leeks well.\n\nAsk in the panel.\n\n";
    let sandbox = one_file(&tab("Old", all), "Intro.\n", &tab("New", all));
    sandbox.write(
        DECISIONS,
        "file\tkind\tupstream\tport\treason\tref\n**\tdropped\tAsk in the panel.\t*\tNo panel.\t\n",
    );
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("resolve --take upstream").passes();
    assert_eq!(sandbox.read("port/a.md"), tab("New", "Boil the leeks well.\n\n"));
}

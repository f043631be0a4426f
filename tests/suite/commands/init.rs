use crate::sandbox::{CONFIG, DECISIONS, HEADER, Sandbox, strings};

fn trees(port: &str) -> Sandbox {
    Sandbox::with(&[("kit/a.md", "# Soup\n\nStir the pot well.\n"), ("port/a.md", port)])
}

#[test]
fn three_commands_give_a_green_gate_and_then_new_drift_is_red() {
    let sandbox = trees("# Soup\n\nStir the pan well.\n");
    sandbox.write("port/CHANGELOG.md", "Ours.");
    sandbox.run("init kit port").passes().says("accept port/CHANGELOG.md --waive");
    assert_eq!(sandbox.read(DECISIONS), HEADER);
    sandbox.run("accept --all --reason backlog").passes();
    sandbox.run("score").passes();
    sandbox.replace("port/a.md", "well", "well, or not");
    sandbox.run("score").fails();
}

#[test]
fn it_overwrites_nothing() {
    let sandbox = trees("Ours.");
    sandbox.run("init kit port").passes();
    sandbox.append(CONFIG, "# mine\n");
    let before = sandbox.files(".");
    sandbox.run("init kit port").passes();
    sandbox.run("init port kit").refuses(&[CONFIG]);
    assert!(sandbox.files(".") == before);
}

#[test]
fn a_folder_that_moved_becomes_a_map() {
    let sandbox = trees("# Soup\n\nStir the pot well.\n");
    for (name, text) in
        [("b", "Rinse the rice until it is clear."), ("c", "Toast all spices in a pan.")]
    {
        sandbox.write(&format!("kit/guides/{name}.md"), text);
        sandbox.write(&format!("port/docs/{name}.md"), text);
    }
    sandbox.run("init kit port").passes();
    sandbox.run("score").passes();
}

#[test]
fn the_reasons_of_the_pi_port_are_imported_beside_its_own_log() {
    let sandbox = trees("# Soup\n\nStir the pot well.\n\n- **Wash** the `pan` after. Dry it.\n");
    let log = "id\tdecision\twhy\tevidence\tresult\nU3\tWash\tDirt\t\tdone\n";
    sandbox.write(DECISIONS, log);
    sandbox.write(
        "reasons.tsv",
        "file\tsentence-prefix\treason\tdecision-ref\n\
         port/a.md\t**Wash** the `pan` af\t\"Clean\" matters.\tdecisions.tsv#U3\n\
         port/a.md\tDry it.\tUNJUSTIFIED\t\n\
         port/a.md\tNo such start\tGone.\t\n",
    );
    sandbox.run("init kit port --import reasons.tsv").refuses(&["--decisions"]);
    let run = sandbox.run("init kit port --import reasons.tsv --decisions parity/why.tsv");
    run.passes().says("reasons.tsv:4");
    let explained = sandbox.findings("explained");
    assert_eq!(strings(&explained, "reason"), ["\"Clean\" matters."]);
    assert_eq!(strings(&explained, "ref"), ["decisions.tsv#U3"]);
    assert_eq!(sandbox.open(), ["added"]);
    assert_eq!(sandbox.read(DECISIONS), log);
}

const IMPORTED: &str = "file\tsentence-prefix\treason\tdecision-ref\n";

#[test]
fn an_import_says_which_rows_count_and_a_rotten_ref_keeps_its_reason() {
    let sandbox = trees("# Soup\n\nStir the pot well.\n\nWash up. Dry it. Go home.\n");
    sandbox.write("notes/decisions.tsv", "id\tdecision\n1\tQ15 kept the wait\n");
    sandbox.write("notes/old/decisions.tsv", "id\tdecision\n");
    sandbox.write("notes/runtime.md", "One line.\n");
    let rows = "a.md\tWash up\tDirt.\tdecisions.tsv#Q15; runtime.md:1\n\
                a.md\tDry it\tRust.\truntime.md:5-7\n\
                a.md\tGo home\tLate.\tdecisions.tsv#Q1\n\
                a.md\tStir the pot\tCarried.\t\n";
    sandbox.write("notes/reasons.tsv", IMPORTED.to_owned() + rows);
    let run = sandbox.run("init kit port --import notes/reasons.tsv").passes();
    run.says("1 of 4 rows count").says("lines 5-7").says("`Q1`").says("needs no reason");
    assert_eq!(sandbox.open(), ["added"; 2]);
    sandbox.append("notes/runtime.md", &"More.\n".repeat(6));
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["Dirt.", "Rust."]);
}

#[test]
fn the_reason_of_one_sentence_does_not_pass_an_added_file() {
    for (rows, open) in
        [("own.md\tWash\tDirt.\t\n", 1), ("own.md\tWash\tDirt.\t\nown.md\tDry\tRust.\t\n", 0)]
    {
        let sandbox = trees("# Soup\n\nStir the pot well.\n");
        sandbox.write("port/own.md", "Wash up. Dry it.\n");
        sandbox.write("reasons.tsv", IMPORTED.to_owned() + rows);
        sandbox.run("init kit port --import reasons.tsv").passes();
        assert_eq!(sandbox.open().len(), open);
        assert!(sandbox.read(DECISIONS).contains("Dirt."));
    }
}

#[test]
fn the_lints_that_any_host_needs_are_on() {
    let sandbox = trees("[Rice](rice.md)\n\n<<<<<<< ours\n");
    sandbox.write("port/stir/SKILL.md", "Stir.\n");
    sandbox.run("init kit port").passes();
    let open = sandbox.open();
    for kind in ["broken-link", "conflict-marker", "front-matter"] {
        assert!(open.iter().any(|it| it == kind), "{kind}");
    }
}

#[test]
fn a_copy_never_takes_the_place_of_a_port() {
    let sandbox = trees("Ours.");
    sandbox.run("init kit port --copy").refuses(&["port/a.md", "fix"]);
    sandbox.run("init kit new").refuses(&["--copy"]);
    assert!(sandbox.read("port/a.md") == "Ours." && !sandbox.has(CONFIG));
}

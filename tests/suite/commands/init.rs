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

use crate::sandbox::{CONFIG, Sandbox, repository};

const HISTORY: &str = "evidence/history.tsv";
const SKILL: &str = "parity/port/skills/roll-back/SKILL.md";

#[test]
fn the_same_input_gives_the_committed_bytes_in_any_folder() {
    let sandbox = Sandbox::example();
    let committed = sandbox.files("evidence");
    sandbox.remove("evidence");
    sandbox.run("report --check").fails().says("missing: evidence/index.html");
    assert!(!sandbox.has("evidence"));
    sandbox.run("report").passes();
    assert!(sandbox.files("evidence") == committed, "run `report` and commit the result");
}

#[test]
fn check_names_each_file_that_was_edited_or_is_out_of_date() {
    let sandbox = Sandbox::example();
    sandbox.run("report --check").passes();
    sandbox.replace("evidence/badge.svg", "88.73", "99.99");
    assert_eq!(sandbox.run("report --check -q").fails().out, "out of date: evidence/badge.svg\n");
    sandbox.replace(SKILL, "Do not delete", "Delete");
    sandbox.run("report --check").fails().says("evidence/parity.json").says(": README.md");
}

#[test]
fn a_red_gate_gets_an_honest_report_that_keeps_to_the_schema() {
    let schema = std::fs::read_to_string(repository().join("docs/parity.schema.json")).unwrap();
    let schema = jsonschema::validator_for(&serde_json::from_str(&schema).unwrap()).unwrap();
    let sandbox = Sandbox::example();
    sandbox.replace(SKILL, "permission to push", "leave to push");
    sandbox.run("report").passes();
    assert!(sandbox.read("README.md").contains("The gate fails: 1 unexplained finding."));
    assert!(sandbox.read("evidence/index.html").contains("Failed:"));
    let mut json = serde_json::from_str(&sandbox.read("evidence/parity.json")).unwrap();
    schema.validate(&json).unwrap();
    json["findings"][0]["kind"] = "other".into();
    assert!(!schema.is_valid(&json));

    // With every setting that the example leaves out.
    sandbox.replace(CONFIG, "to = \"Agent\"", "to = 'Agent'\nin = 'prose'\nfiles = '**'");
    sandbox.replace(CONFIG, "hint = \"Use .claude/.\"", "unless = 'was'");
    sandbox.replace(CONFIG, "count = 3", "pattern = 'name'");
    sandbox.replace(CONFIG, "skills = true", "skills-allow = 'no-name'");
    sandbox.append(CONFIG, "name = 'Ours'\n");
    sandbox.run("report").passes();
    schema.validate(&serde_json::from_str(&sandbox.read("evidence/parity.json")).unwrap()).unwrap();
}

#[test]
fn a_run_rewrites_its_own_row_of_the_history_and_loses_no_other() {
    let sandbox = Sandbox::example();
    let first = sandbox.read(HISTORY);
    sandbox.run("report --label later").passes();
    sandbox.replace(SKILL, "Do not delete", "Delete");
    sandbox.run("report --label later").passes();
    let own = sandbox.read(HISTORY).strip_prefix(&first).unwrap().to_owned();
    assert!(own.starts_with("later\t87.32\t") && own.lines().count() == 1, "{own}");
    sandbox.run("report --check").passes();
    sandbox.replace(HISTORY, "88.73", "98.73");
    sandbox.run("report --check").fails().says(HISTORY);
}

#[test]
fn files_of_the_user_are_safe() {
    let sandbox = Sandbox::example();
    sandbox.write("evidence/notes.md", "Mine.");
    sandbox.write("evidence/README.md", "Mine too.");
    sandbox.run("report").refuses(&["evidence/README.md"]);
    assert_eq!(sandbox.read("evidence/README.md"), "Mine too.");
    sandbox.remove("evidence/README.md");
    sandbox.run("report").passes();
    assert_eq!(sandbox.read("evidence/notes.md"), "Mine.");
}

#[test]
fn the_headline_block_alone_is_left_out_of_the_comparison() {
    let sandbox = Sandbox::pair("# Kit\n", "# Kit\n\n<!-- parity:begin -->\n<!-- parity:end -->\n");
    sandbox.append(CONFIG, "[report]\nreadme = 'port/a.md'\n");
    sandbox.run("report").passes();
    assert!(sandbox.read("port/a.md").contains("**100.00%** carried"));
    sandbox.run("report --check").passes();
    sandbox.run("score").passes();
    sandbox.append("port/a.md", "\nOurs.\n");
    assert_eq!(sandbox.open(), ["added"]);
}

#[test]
fn no_path_of_the_machine_is_published() {
    let sandbox = Sandbox::with(&[("origin/a.md", "Stir."), ("port/a.md", "Stir.")]);
    let origin = sandbox.path("origin").display().to_string();
    sandbox.run(&format!("pin '{origin}' --name kit")).passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.append("origin/a.md", " Boil.");
    sandbox.run(&format!("sync --to '{origin}' --apply")).passes();
    sandbox.run("report").passes();
    assert!(sandbox.files("evidence").iter().all(|file| !sandbox.read(&file.0).contains(&origin)));
}

#[test]
fn only_the_real_block_of_a_readme_is_rewritten() {
    const BLOCK: &str = "<!-- parity:begin -->\n<!-- parity:end -->\n";
    for own in
        [format!("```\n{BLOCK}```\n\nMine.\n\n"), "<!-- parity:begin -->\nMine.\n\n".to_owned()]
    {
        let sandbox = Sandbox::example();
        sandbox.write("README.md", format!("{own}{BLOCK}"));
        sandbox.run("report").passes();
        assert!(sandbox.read("README.md").strip_prefix(&own).unwrap().contains("carried"));
    }
}

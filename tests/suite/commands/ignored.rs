//! What git tracks is compared, and what is left out is said.

use crate::sandbox::{Sandbox, list, strings};

#[test]
fn a_tracked_file_counts_whatever_rule_matches_it() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write("port/dist/rules.md", "Burn it.");
    sandbox.commit(".", "first");
    sandbox.write(".gitignore", "dist/\n*.log\n");
    sandbox.write("port/dist/built.md", "Built.");
    sandbox.write("port/run.log", "Ran.");
    assert_eq!(sandbox.open(), ["file-added"]);
    let ignored = sandbox.git(".", "ls-files --others --ignored --exclude-standard");
    assert_eq!(sandbox.score()["ignored"], serde_json::json!(Vec::from_iter(ignored.lines())));
}

#[test]
fn a_folder_that_is_named_is_compared_though_it_is_ignored() {
    let sandbox = Sandbox::with(&[
        (".gitignore", "*\n"),
        ("out/kit/a.md", "Stir."),
        ("out/port/a.md", "Burn."),
    ]);
    sandbox.git(".", "init --quiet");
    sandbox.run("score out/kit out/port").fails().says("Burn.");
}

#[test]
fn every_format_says_what_is_left_out_and_the_evidence_names_no_private_file() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write(".gitignore", "*.local\n");
    sandbox.write("port/secret-plan.local", "Hush.");
    for format in ["text", "json", "markdown", "github"] {
        sandbox.run(&format!("score --format {format}")).passes().says("secret-plan");
    }
    sandbox.run("report").passes();
    for file in ["README.md", "index.html", "parity.json"] {
        let text = sandbox.read(&format!("evidence/{file}"));
        assert!(text.contains(".local") && !text.contains("secret-plan"), "{file}");
    }
    sandbox.remove("port/secret-plan.local");
    sandbox.run("report --check").passes();
}

#[test]
fn init_advises_no_waiver_that_could_cover_instructions() {
    let own =
        ["CHANGELOG.md", ".github/workflows/ci.yml", ".github/skills/a/SKILL.md", "security/a.md"];
    let sandbox = Sandbox::with(&[("kit/a.md", "Stir."), ("port/a.md", "Stir.")]);
    own.iter().for_each(|path| sandbox.write(&format!("port/{path}"), path));
    sandbox
        .run("init kit port")
        .passes()
        .says("accept port/.github/workflows/ci.yml port/CHANGELOG.md --waive");
}

#[test]
fn every_rule_of_git_counts_and_only_a_committed_one_is_named() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write(".gitignore", "shared.md\n!kept.md\n");
    sandbox.commit(".", "first");
    sandbox.git(".", "worktree add --quiet linked");
    sandbox.write(".git/info/exclude", "own.md\nkept.md\n");
    sandbox.write("home/git/ignore", "global.md\n");
    sandbox.write("set", "set.md\n");
    for top in [".", "linked"] {
        sandbox.write(&format!("{top}/port/.gitignore"), ".gitignore\nnear.md\n");
        for name in ["shared", "kept", "own", "global", "set", "near"] {
            sandbox.write(&format!("{top}/port/{name}.md"), "Hush.");
        }
    }
    for setting in
        ["user.name test", &format!("core.excludesFile '{}'", sandbox.path("set").display())]
    {
        sandbox.git(".", &format!("config {setting}"));
        for top in [".", "linked"] {
            let ignored = sandbox.git(top, "ls-files --others --ignored --exclude-standard port");
            let score = sandbox.run(&format!("-C {top} score --format json")).json();
            assert_eq!(score["ignored"], serde_json::json!(Vec::from_iter(ignored.lines())));
            assert_eq!(strings(list(&score["ignore_rules"]), "pattern"), ["shared.md"]);
        }
    }
}

#[cfg(unix)]
#[test]
fn a_written_file_that_git_ignores_is_named_with_the_command_that_carries_it() {
    let sandbox = Sandbox::with(&[("origin/a.md", "Stir.\n"), ("origin/dist/b.md", "Boil.\n")]);
    sandbox.commit("origin", "One");
    sandbox.write("origin/.gitignore", "dist/\n*.log\n");
    sandbox.commit("origin", "Two");
    sandbox.git(".", "init --quiet work");
    sandbox.run("-C work pin ../origin --name kit").passes();
    sandbox.write("origin/c.log", "Hot.\n");
    sandbox.git("origin", "add --force c.log");
    sandbox.commit("origin", "Three");
    for command in ["init upstream/kit . --copy", "sync --to main --apply"] {
        let said = sandbox.run(&format!("-C work {command}")).passes().out;
        assert!(!said.contains("no findings"), "{said}");
        sandbox.run("-C work score").fails();
        let remedy = said.split_once("or run: ").unwrap().1.lines().next().unwrap();
        sandbox.shell(&format!("cd work && {remedy} && pstack-parity score")).passes();
    }
}

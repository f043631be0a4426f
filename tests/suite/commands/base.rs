//! `pin --find-base`.

use crate::sandbox::Sandbox;

fn page(topic: &str, lines: usize) -> String {
    (0..lines).map(|nth| format!("Step {nth} of the {topic} needs care.\n\n")).collect()
}

/// The commits of a repository whose folder `kit` grows, with the port copied after the third.
fn history() -> (Sandbox, Vec<String>) {
    let (sandbox, mut commits) =
        (Sandbox::with(&[("origin/other/a.md", &page("other", 90))]), Vec::new());
    let steps = [
        ("skills/soup/SKILL.md", page("soup", 10)),
        ("skills/rice/SKILL.md", page("rice", 10)),
        ("skills/soup/SKILL.md", page("soup", 14)),
        ("drafts/cake.md", page("cake", 30)),
        ("skills/rice/SKILL.md", page("risotto", 3) + &page("rice", 6)),
        ("skills/soup/SKILL.md", page("broth", 2) + &page("soup", 12)),
        ("skills/bread/SKILL.md", page("bread", 20)),
    ];
    for (nth, (path, text)) in steps.iter().enumerate() {
        sandbox.write(&format!("origin/kit/{path}"), text);
        commits.push(sandbox.commit("origin", &format!("Change {nth}")));
        if nth == 2 {
            sandbox.copy("origin/kit/skills/soup", "port/skills/my-soup");
            sandbox.copy("origin/kit/skills/rice", "port/skills/my-rice");
        }
    }
    (sandbox, commits)
}

#[test]
fn of_equal_commits_the_oldest_is_pinned_in_the_folder_that_fits() {
    let (sandbox, commits) = history();
    let run = sandbox.run("pin origin --find-base port").passes();
    let (base, ties) = run.out.split_once("tie with it").unwrap();
    assert!(base.contains("Change 2") && base.contains("high") && ties.contains("Change 3"));
    assert!(!ties.contains("Change 4"));
    let lock = sandbox.read("parity/upstream.lock");
    assert!(lock.contains(&commits[2]) && lock.contains("subdir = \"kit\""), "{lock}");
    sandbox.run("init upstream/kit port").passes().says("100.00%");
}

#[test]
fn a_large_later_change_that_the_port_took_does_not_move_the_base() {
    let (sandbox, commits) = history();
    sandbox.copy("origin/kit/skills/bread", "port/skills/bread");
    sandbox.append("port/skills/my-soup/SKILL.md", &page("port", 5));
    let run = sandbox.run("pin origin --find-base port").passes();
    assert!(run.out.split_once("already taken").unwrap().1.contains("Change 6 (20 sentences)"));
    assert!(sandbox.read("parity/upstream.lock").contains(&commits[2]));
}

#[test]
fn a_port_of_something_else_pins_nothing() {
    let (sandbox, _) = history();
    sandbox.write("mine/a.md", page("moon", 9));
    sandbox.run("pin origin --find-base mine").refuses(&["mine", "no sentence"]);
    sandbox.run("pin port --find-base port").refuses(&["git"]);
    assert!(!sandbox.has("parity") && !sandbox.has("upstream"));
}

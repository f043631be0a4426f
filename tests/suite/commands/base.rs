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

#[test]
fn a_base_that_no_first_parent_leads_to_is_found() {
    let (sandbox, commits) = history();
    sandbox.git("origin", &format!("switch --quiet --create old {}", commits[0]));
    sandbox.write("origin/kit/late.md", page("dessert", 2));
    sandbox.commit("origin", "Late");
    sandbox.git("origin", "merge --quiet --no-edit main");
    sandbox.run("pin origin --find-base port").passes().says("high");
    assert!(sandbox.read("parity/upstream.lock").contains(&commits[2]));
}

#[test]
fn what_upstream_removed_and_restored_has_no_say() {
    let sandbox = Sandbox::with(&[("origin/README.md", &page("kitchen", 2))]);
    sandbox.write("origin/old/soup.md", page("soup", 20));
    sandbox.commit("origin", "First");
    for nth in 0..8 {
        sandbox.append("origin/old/soup.md", &page(&format!("remark {nth}"), 1));
        sandbox.commit("origin", "Remark");
    }
    sandbox.remove("origin/old");
    sandbox.commit("origin", "Remove");
    sandbox.write("origin/new/soup.md", page("soup", 20));
    sandbox.commit("origin", "Restore");
    sandbox.append("origin/new/soup.md", &page("broth", 1));
    let base = sandbox.commit("origin", "Broth");
    sandbox.copy("origin/new", "port/new");
    sandbox.write("port/README.md", page("kitchen", 2) + &page("port", 2));
    sandbox.write("origin/new/soup.md", page("soup", 18) + &page("broth", 3));
    sandbox.commit("origin", "Later");
    sandbox.run("pin origin --find-base port").passes().says("high");
    assert!(sandbox.read("parity/upstream.lock").contains(&base));
}

#[test]
fn an_exact_copy_of_any_commit_gets_the_files_of_that_commit() {
    let (sandbox, commits) = history();
    sandbox.write("origin/kit/skills/bread/SKILL.md", page("bread", 15));
    let shorter = sandbox.commit("origin", "Shorter");
    for commit in commits.iter().chain([&shorter]) {
        sandbox.git("origin", &format!("switch --quiet --detach {commit}"));
        sandbox.copy("origin/kit", &format!("{commit}/port"));
        let pin = format!("pin origin --rev {shorter} --subdir kit --find-base {commit}/port");
        sandbox.run(&pin).passes().says(&format!("The base is {commit:.12}")).says("high");
    }
}

#[test]
fn a_removal_that_the_port_has_followed_counts_though_it_has_text_of_its_own() {
    let (sandbox, _) = history();
    sandbox.write("origin/kit/skills/bread/SKILL.md", page("bread", 9));
    let shorter = sandbox.commit("origin", "Shorter");
    sandbox.copy("origin/kit", "copy");
    sandbox.append("copy/drafts/cake.md", &page("port", 1));
    sandbox.run("pin origin --find-base copy").passes().says(&format!("base is {shorter:.12}"));
}

#[test]
fn a_rival_that_is_much_nearer_lowers_the_confidence() {
    let (sandbox, commits) = history();
    sandbox.copy("origin/kit/skills/bread", "port/skills/bread");
    let run = sandbox.run("pin origin --find-base port").passes().says("Confidence is low");
    run.says(&format!("rival, {:.12}", commits[6]));
}

#[test]
fn a_shallow_clone_is_never_trusted() {
    let (sandbox, _) = history();
    let url = format!("file://{}", sandbox.path("origin").display());
    for (depth, confidence) in [(2, "low"), (6, "medium")] {
        sandbox.git(".", &format!("clone --quiet --depth={depth} '{url}' depth-{depth}"));
        let run = sandbox.run(&format!("pin depth-{depth} --name kit --find-base port")).passes();
        run.says(&format!("Confidence is {confidence}")).says("--unshallow");
    }
}

#[cfg(unix)]
#[test]
fn a_partial_clone_gets_what_it_lacks_at_once() {
    let (sandbox, commits) = history();
    sandbox.git("origin", "config uploadpack.allowFilter true");
    let script = "git clone -q --filter=blob:none --no-checkout file://$PWD/origin partial && \
                  GIT_TRACE=$PWD/trace pstack-parity pin partial --name kit --find-base port";
    sandbox.shell(script).passes().says(&commits[2][..12]);
    assert_eq!(sandbox.read("trace").matches("built-in: git fetch").count(), 1);
}

#[test]
fn a_port_that_shares_too_little_to_tell_pins_nothing() {
    let (sandbox, _) = history();
    let shared = sandbox.read("port/skills/my-soup/SKILL.md");
    let shared = Vec::from_iter(shared.split_inclusive('.').take(3)).concat();
    sandbox.write("mine/a.md", shared + "\n\n" + &page("moon", 20));
    sandbox.run("pin origin --find-base mine").refuses(&["too little text", "--rev"]);
    assert!(!sandbox.has("parity"));
}

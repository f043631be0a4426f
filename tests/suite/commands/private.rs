//! Text that git does not track, or that is excluded, gets into nothing that is committed.

use super::sync::before_sync;
use crate::sandbox::{CONFIG, Sandbox};

const SECRET: &str = "hush";
const NEXT: &str = "sync --to new --apply";
const WRITERS: [&str; 13] = [
    "report",
    "suggest --write",
    "fix",
    "accept --all --match . --waive --reason Ours.",
    "accept --all --reason Ours.",
    "accept --all --whole-file --reason Ours.",
    "accept --renew",
    NEXT,
    "resolve --take port --reason Ours.",
    "init --preset pi",
    "pin old --name kit",
    "pin",
    "report",
];

const PAGE: &str = "# Soup\n\nStir the pot with a Ladle.\n\nWait for the Ladle to cool.\n";
const OWN_PAGE: &str = "# Soup hush\n\nStir the pot with a Xhush.\n\nWait for the Xhush to cool.\n";

/// A committed port that lacks upstream's `b.md` and `.env`, both of which the next release changes.
fn committed() -> Sandbox {
    let old = [("a.md", "Boil the water.\n"), ("b.md", PAGE), (".env", "KEY=one\n")];
    let page = PAGE.replace("Stir", "Shake");
    let new = [old[0], ("b.md", &page), (".env", "KEY=two\n"), ("c.cfg", "KEY=new\n")];
    let sandbox = before_sync(&old, &old[..1], &new);
    sandbox.append(CONFIG, "[[forbid]]\ntext = 'tin'\n");
    sandbox.commit(".", "Port");
    sandbox
}

/// The files that a command can write, and that hold the secret. `planted` does not count.
fn leaks(sandbox: &Sandbox, planted: &str) -> Vec<String> {
    let folders = ["parity", "upstream", "evidence"].into_iter().filter(|it| sandbox.has(it));
    let files = folders.flat_map(|folder| sandbox.files(folder));
    let leaking = files
        .filter(|(path, bytes)| path != planted && String::from_utf8_lossy(bytes).contains(SECRET));
    leaking.map(|(path, _)| path).collect()
}

#[test]
fn no_command_writes_the_text_of_an_untracked_ignored_or_excluded_file() {
    let exclusion = "[[exclude]]\nreason = 'Ours.'\nfiles = '{}'\n";
    let hidings = [
        ("notes.txt", ""),
        (".gitignore", "/{}\n"),
        (".git/info/exclude", "/{}\n"),
        ("home/git/ignore", "/{}\n"),
        (CONFIG, exclusion),
    ];
    let secrets = [
        ("port/b.md", OWN_PAGE),
        ("port/draft.md", "A tin of [hush](hush.md).\n"),
        ("port/.env", "KEY=hush\n"),
        ("port/c.cfg", "KEY=hush\n"),
        ("port/keys.txt", "tin hush\n"),
        ("port/package.json", "{\"name\": \"hush\"}"),
        ("upstream/kit/draft.md", "Say hush.\n"),
    ];
    std::thread::scope(|scope| {
        for (rules, rule) in hidings {
            scope.spawn(move || {
                for (path, text) in secrets {
                    let sandbox = committed();
                    let before =
                        if sandbox.has(rules) { sandbox.read(rules) } else { String::new() };
                    sandbox.write(rules, before + &rule.replace("{}", path));
                    sandbox.write(path, text);
                    for command in WRITERS {
                        let run = sandbox.run(command);
                        assert!(leaks(&sandbox, path).is_empty(), "{command}: {path}, {rules}");
                        let is_refused = run.error.contains("git does not track");
                        assert!(!is_refused || run.error.contains(path), "{run:?}");
                        let is_left_out = !rule.is_empty() && path.starts_with("port");
                        assert!(!(is_refused && is_left_out), "{command}: {run:?}");
                    }
                }
            });
        }
    });
}

#[test]
fn a_refusal_names_the_remedy_which_then_works() {
    let sandbox = committed();
    sandbox.write("port/b.md", OWN_PAGE);
    let commands = ["report", "accept --all --reason Ours.", NEXT];
    for command in commands {
        sandbox.run(command).refuses(&["port/b.md", "`git add`"]);
    }
    sandbox.run("sync --to new").fails();
    sandbox.git(".", "add --intent-to-add port/b.md");
    for command in commands {
        sandbox.run(command).passes();
    }
    assert!(leaks(&sandbox, "").contains(&"evidence/index.html".to_owned()));
}

#[test]
fn an_edit_that_git_was_told_to_overlook_is_private() {
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let sandbox = committed();
        sandbox.write("port/.env", "KEY=ours\n");
        sandbox.commit(".", "Template");
        sandbox.git(".", &format!("update-index {flag} port/.env"));
        sandbox.run("report").passes();
        sandbox.write("port/.env", "KEY=hush\n");
        sandbox.run("report").refuses(&["port/.env"]);
    }
}

#[test]
fn the_evidence_quotes_no_old_row_of_an_excluded_file() {
    let sandbox = Sandbox::pair("Boil it.\n", "Boil it.\n");
    sandbox.write("kit/README.md", PAGE.to_owned() + "\nUpstream says hush.\n");
    sandbox.write("port/README.md", OWN_PAGE);
    let id = &sandbox.findings("unexplained")[1]["id"];
    sandbox.run(&format!("accept {id} --waive --reason Ours.")).passes();
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.append(CONFIG, "[[exclude]]\nfiles = '*/README.md'\nreason = 'Private.'\n");
    sandbox.run("diff").says(SECRET);
    sandbox.run("report").passes();
    assert_eq!(leaks(&sandbox, ""), ["parity/decisions.tsv"]);
}

#[test]
fn what_a_sync_adds_and_moves_can_be_reported_before_it_is_committed() {
    let steps =
        "# Steps\n\n1. Wash the leeks with the Ladle.\n2. Slice them.\n3. Fry them in oil.\n";
    let own = steps.replace("Ladle", "Spoon").replace("in oil", "in our own butter");
    let next = steps.replace("1. Wash the leeks", "1. Buy leeks.\n2. Rinse the leeks");
    let next = next.replace("3. Fry", "4. Fry").replace("2. Slice", "3. Slice");
    let script = "#!/bin/sh\nwash\nslice\nfry\nserve\n";
    let sandbox = before_sync(
        &[("a.md", steps), ("a.sh", script)],
        &[("a.md", &own), ("a.sh", &script.replace("serve", "plate"))],
        &[("b.md", &next), ("b.sh", script), ("c.md", "Lay the table.\n")],
    );
    sandbox.commit(".", "Port");
    sandbox.run(&format!("{NEXT} --force")).passes();
    assert!(sandbox.read("port/b.md").contains("butter") && sandbox.has("port/c.md"));
    sandbox.run("report").passes();
    sandbox.commit(".", "Sync");
    sandbox.run("report --check").passes();
}

#[test]
fn a_plain_folder_is_pinned_without_what_git_would_not_commit() {
    let sandbox = Sandbox::with(&[
        ("clone/kit/a.md", "Stir.\n"),
        ("clone/kit/.gitignore", "cache/\n"),
        ("work/.gitignore", ".env\n"),
        ("work/port/a.md", "Stir.\n"),
    ]);
    sandbox.commit("clone", "One");
    sandbox.copy("clone/kit", "plain");
    sandbox.commit("work", "Port");
    for path in ["plain/cache/b.md", "plain/.env", "clone/kit/draft.md", "clone/kit/cache/b.md"] {
        sandbox.write(path, SECRET);
    }
    for (source, named) in [("clone/kit", "cache, draft.md."), ("plain", ".env, cache.")] {
        sandbox.run(&format!("-C work pin ../{source} --name kit")).passes().says(named);
        sandbox.run("-C work init upstream/kit port").passes();
        sandbox.run(&format!("-C work sync --to ../{source} --apply")).passes().says(named);
        sandbox.remove("work/upstream/kit");
        sandbox.run("-C work pin").passes();
        let pinned = Vec::from_iter(sandbox.files("work/upstream/kit").into_iter().map(|it| it.0));
        assert_eq!(pinned, ["work/upstream/kit/.gitignore.vendored", "work/upstream/kit/a.md"]);
    }
}

#[test]
fn a_pinned_file_that_a_rule_matches_is_not_taken_for_removed() {
    let sandbox = Sandbox::with(&[("origin/a.md", "Stir.\n"), ("origin/dist/b.md", "Boil.\n")]);
    sandbox.copy("origin", "port");
    sandbox.copy("origin", "next");
    sandbox.commit("origin", "One");
    sandbox.write("next/.gitignore", ".gitignore\ndist/\n");
    sandbox.run("pin origin --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("sync --to next").passes().says("0 changes");
}

#[test]
fn a_port_that_is_untracked_or_ignored_as_a_whole_keeps_its_secrets() {
    let sandbox = committed();
    sandbox.git(".", "rm -r --quiet --cached port");
    sandbox.write("port/.env", "KEY=hush\n");
    sandbox.run(NEXT).refuses(&["port/.env"]);
    sandbox.write(".gitignore", "port/\n");
    sandbox.write(".git/info/exclude", ".env\n");
    for command in [NEXT, "report"] {
        sandbox.run(command).passes();
    }
    assert_eq!(leaks(&sandbox, ""), [""; 0]);
}

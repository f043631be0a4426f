//! What is pinned holds after a commit and a clone, however git is set up.
#![cfg(unix)]

use crate::sandbox::{Sandbox, repository};

const GIT: &str =
    "git() { command git -c user.name=test -c user.email=test@example.com \"$@\"; }; set -e;";

/// Runs `script` in `folder`, and stops at the first command that fails.
#[track_caller]
fn shell(sandbox: &Sandbox, folder: &str, script: &str) -> String {
    sandbox.shell(&format!("{GIT} cd {folder}; {script}")).passes().out
}

/// A green port in `work`, of the repository `origin`, which has every file whatever it ignores.
fn ported(files: &[(&str, &str)], in_origin: &str) -> Sandbox {
    let sandbox = Sandbox::with(files);
    sandbox.write("origin/a.md", "Stir.\n");
    sandbox.write("work/port/a.md", "Stir.\n");
    shell(
        &sandbox,
        "origin",
        &format!("git init -q; {in_origin}; git add -f .; git commit -qm One"),
    );
    let start = "git init -q; pstack-parity pin ../origin --name kit; \
                 pstack-parity init upstream/kit port; pstack-parity accept --all --reason Ours.";
    shell(&sandbox, "work", start);
    sandbox
}

#[track_caller]
fn holds_in_a_clone(sandbox: &Sandbox, options: &str) {
    shell(sandbox, "work", "git add .; git commit -qm Port; pstack-parity score");
    shell(
        sandbox,
        ".",
        &format!("git clone -q {options} work clone; cd clone; pstack-parity score"),
    );
    assert_eq!(shell(sandbox, "clone", "pstack-parity -q pin; git status --short"), "");
}

#[test]
fn the_ignore_rules_of_the_port_leave_pinned_files_alone() {
    let files = [
        ("origin/dist/b.md", "Boil.\n"),
        ("origin/c.log", "Hot"),
        ("work/.gitignore", "dist/\n*.log\n"),
    ];
    holds_in_a_clone(&ported(&files, ":"), "");
}

#[test]
fn the_rules_of_upstream_do_not_act_on_the_port() {
    let files = [
        ("origin/.gitignore", "*.md\n"),
        ("origin/docs/.gitattributes", "*.txt ident export-ignore\n"),
        ("origin/docs/b.txt", "$Id$\n"),
        ("work/.gitattributes", "*.txt ident\n"),
    ];
    let sandbox = ported(&files, ":");
    holds_in_a_clone(&sandbox, "");
    assert!(
        shell(&sandbox, "clone", "pstack-parity score --files").contains("upstream/kit/.gitignore")
    );
}

#[test]
fn links_hold_where_git_checks_them_out_as_files() {
    let sandbox = ported(
        &[],
        "ln -s a.md b.md; ln -s a.md ../work/port/b.md; ln -s a.md ../work/port/own.md",
    );
    holds_in_a_clone(&sandbox, "--config core.symlinks=false");
    assert!(!sandbox.path("clone/port/b.md").is_symlink());
}

#[test]
fn a_pointer_of_git_lfs_equals_its_file_and_can_be_pushed() {
    let sandbox = Sandbox::with(&[("origin/a.md", "Stir.\n"), ("origin/pot.png", "\0pot")]);
    sandbox.copy("origin", "work/port");

    let of_pot = "d3334e64f318afb5fbd24a3280a5891f2d1378ee110df1bfb2c668398b5378fd";
    for (path, digest) in [("origin/pot.png", of_pot), ("origin/big.png", &"7".repeat(64))] {
        sandbox.write(
            path,
            format!("version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 4\n"),
        );
    }
    sandbox.write("origin/.gitattributes", "*.png filter=lfs -text\n");
    sandbox.commit("origin", "One");
    shell(
        &sandbox,
        "work",
        "git init -q; pstack-parity pin ../origin --name kit; pstack-parity init upstream/kit port",
    );
    let findings =
        shell(&sandbox, "work", "pstack-parity diff; pstack-parity accept --all --reason Ours.");
    assert!(findings.contains("big.png") && !findings.contains("pot.png"), "{findings}");

    // The rest needs Git LFS itself, which `.ci/run` installs.
    if sandbox.shell("git lfs version").code == Some(0) {
        let push = "git lfs install; git lfs track '*.png'; git add .; git commit -qm Port; \
                    git init -q --bare ../hub; git remote add origin file://$PWD/../hub; \
                    git push -q origin HEAD; git clone -q ../hub ../clone; cd ../clone; pstack-parity score";
        shell(&sandbox, "work", push);
    }
}

#[test]
fn a_bare_repository_serves_under_safe_bare_repository_and_no_path_is_locked() {
    let sandbox = ported(&[], ":");
    let script = "git config --global safe.bareRepository explicit; git clone -q --bare ../origin ../bare.git; \
                  for source in $PWD/../bare.git file://$PWD/../bare.git; do \
                  pstack-parity pin $source --name kit; pstack-parity sync --to HEAD; cat parity/upstream.lock; done";
    let said = shell(&sandbox, "work", script);
    assert_eq!(said.matches("origin = \"../bare.git\"").count(), 2, "{said}");
}

#[test]
fn a_scratch_file_fails_the_gate_and_not_the_hook() {
    let sandbox = ported(&[], ":");
    sandbox.write("work/port/scratch.md", "Mine.");
    let hooks = std::fs::read_to_string(repository().join(".pre-commit-hooks.yaml")).unwrap();
    let hook = hooks.lines().find_map(|line| line.strip_prefix("  entry: ")).unwrap();
    shell(&sandbox, "work", &format!("git add . ':!*scratch*'; {hook}"));
    sandbox.shell("cd work; pstack-parity score").fails();
    sandbox.shell(&format!("cd work; git add .; {hook}")).fails();
}

#[test]
fn a_tree_with_the_rules_of_upstream_under_their_own_names_is_still_valid() {
    let sandbox = ported(&[("origin/.gitignore", "*.log\n")], ":");
    let as_in_0_1_0 =
        "mv upstream/kit/.gitignore.vendored upstream/kit/.gitignore; rm upstream/.git*";
    shell(&sandbox, "work", as_in_0_1_0);
    holds_in_a_clone(&sandbox, "");
}

#[test]
fn the_hook_judges_the_commit_that_is_being_made() {
    let sandbox = Sandbox::with(&[
        ("docs/parity/config.toml", "[[map]]\nupstream = 'kit'\nport = 'port'\n"),
        ("docs/kit/a.md", "Stir.\n"),
        ("docs/port/a.md", "Stir.\n"),
        ("docs/kit/inner/a.md", "Boil.\n"),
        ("docs/port/inner/a.md", "Boil.\n"),
        ("other", "0"),
    ]);
    sandbox.commit("docs/port/inner", "A submodule");
    sandbox.commit(".", "One");
    sandbox.write(".git/hooks/pre-commit", "#!/bin/sh\npstack-parity score --tracked -C docs\n");
    shell(&sandbox, ".", "chmod +x .git/hooks/pre-commit");
    let draft = "echo Draft. > docs/port/b.md";
    let drift = "echo Burn. > docs/port/a.md";
    for (script, passes) in [
        (format!("{draft}; git add docs; git commit -qm Two other"), true),
        (format!("{draft}; git add docs; git commit -qm Two"), false),
        (format!("{drift}; git add other; git commit -qm Two"), true),
        (format!("{drift}; git commit -qam Two"), false),
        (format!("{drift}; git add .; echo Stir. > docs/port/a.md; git commit -qm Two"), false),
    ] {
        let run = sandbox.shell(&format!("{GIT} git reset -q --hard; echo 1 >> other; {script}"));
        assert_eq!(run.error.contains("Passed"), passes, "{script}: {run:?}");
        assert_eq!(run.code == Some(0), passes, "{script}: {run:?}");
    }
}

#[test]
fn the_encoding_of_pinned_files_is_reset_and_not_unset() {
    let sandbox =
        ported(&[("work/.gitattributes", "upstream/kit/a.md working-tree-encoding=UTF-16\n")], ":");
    let attribute = sandbox.git("work", "check-attr working-tree-encoding upstream/kit/a.md");
    assert!(attribute.ends_with(": unspecified"), "{attribute}");
}

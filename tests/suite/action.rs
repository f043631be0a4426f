//! The scripts of the GitHub Action, against a stand-in for `gh` and a bare repository.
#![cfg(unix)]

use crate::sandbox::{BINARY, Run, Sandbox, repository};

/// Keeps comments and one pull request as files beside itself, and logs each call.
const GH: &str = r#"#!/bin/bash
state=$(dirname "$0")
echo "$*" >> "$state/log"
last=${!#}
case "$*" in
  "api user"*) exit 1 ;;
  api*) [ -e "$state/read-only" ] && exit 1 ;;&
  *--paginate*)
    [ -e "$state/comment" ] || exit 0
    printf '7\tstranger\tUser\t%s\n8\tactions\tBot\t%s\n9\tstranger\tUser\t%s\n' "$(head -1 "$state/comment")"{,,} ;;
  *"POST repos/o/r/issues/5/comments "* | *"PATCH repos/o/r/issues/comments/8 "*) cp "${last#body=@}" "$state/comment" ;;
  "pr list"*) [ ! -e "$state/pull" ] || echo 3 ;;
  "pr create"* | "pr edit 3 "*) cp "$last" "$state/pull" ;;
  "release download v1.0.0 --repo o/tool "*) cp "$state"/release/* . ;;
  *) exit 1 ;;
esac
"#;

fn with_gh(sandbox: Sandbox) -> Sandbox {
    sandbox.write("gh/gh", GH);
    sandbox.shell("chmod +x gh/gh").passes();
    sandbox
}

/// Runs the last step of the action in `folder`.
fn act(sandbox: &Sandbox, folder: &str, inputs: &[(&str, &str)]) -> Run {
    let action = std::fs::read_to_string(repository().join("action.yml")).unwrap();
    let step = action.rsplit("run: |\n").next().unwrap();
    assert!(!step.contains("${{"), "inputs reach the shell through the environment only");
    let script = format!("export PATH=$PWD/gh:$PATH; cd {folder}\n{step}");
    let mut bash = sandbox.command("bash");
    bash.args(["-eo", "pipefail", "-c", &script]).env("GITHUB_ACTION_PATH", repository());
    bash.env("GITHUB_STEP_SUMMARY", sandbox.path("summary.md")).env("GITHUB_REPOSITORY", "o/r");
    bash.envs(inputs.iter().copied()).output().unwrap().into()
}

fn calls(sandbox: &Sandbox, words: &str) -> usize {
    sandbox.read("gh/log").matches(words).count()
}

/// A green port of the repository `kit`, in `work` and pushed to `origin.git`.
fn pushed_port() -> Sandbox {
    let text = "# Oven\n\nWait 30 minutes.\n\nStir the pot well.\n";
    let sandbox = with_gh(Sandbox::with(&[("kit/a.md", text)]));
    sandbox.commit("kit", "First");
    sandbox.write("work/port/a.md", text.replace("30", "10"));
    let start = "pstack-parity pin ../kit --name kit && pstack-parity init upstream/kit port";
    sandbox
        .shell(&format!("cd work && {start} && pstack-parity accept --all --reason Quick."))
        .passes();
    sandbox.commit("work", "Port");
    sandbox.git(".", "clone --quiet --bare work origin.git");
    sandbox.git("work", "remote add origin ../origin.git");
    sandbox
}

fn check_out(sandbox: &Sandbox, branch: &str) {
    let origin = sandbox.path("origin.git").display().to_string();
    sandbox
        .shell(&format!("rm -rf job; git clone -q --depth=1 -b {branch} file://{origin} job"))
        .passes();
}

#[test]
fn the_check_annotates_summarises_and_fails_with_the_gate() {
    let sandbox = Sandbox::example();
    let act = |inputs: &[(&str, &str)]| act(&sandbox, ".", inputs);
    act(&[("RESTORE", "true"), ("CHECK_REPORT", "true")]).passes().says("::notice ");
    act(&[("FLOOR", "99")]).fails();
    act(&[("FLOOR", "1; touch ran")]).refuses(&["--floor"]);
    act(&[("CHECK_REPORT", "yes")]).refuses(&[]);
    act(&[("MODE", "../x")]).refuses(&[]);
    assert!(!sandbox.has("ran"));

    sandbox.append("parity/port/agents/reviewer.md", "\nBe brief.\n");
    act(&[]).fails().says("::error file=parity/port/agents/reviewer.md,line=8,");
    assert!(sandbox.read("summary.md").contains("Be brief."));
    act(&[("ALLOW", "added, moved")]).passes();
    act(&[("ALLOW", "added"), ("CHECK_REPORT", "true")]).fails().says("out of date");
}

#[test]
fn the_check_holds_the_lock_against_its_origin() {
    let sandbox = pushed_port();
    act(&sandbox, "work", &[]).passes().says("matches commit");
    sandbox.replace("work/parity/upstream.lock", "commit =", "version = '9'\ncommit =");
    act(&sandbox, "work", &[]).fails().says("the lock differs");
    act(&sandbox, "work", &[("CHECK_PIN", "false")]).passes();
    sandbox.remove("kit");
    act(&sandbox, "work", &[]).passes().says("::warning::upstream is not pinned from a URL");
    // Git refuses this protocol before it reaches anything.
    sandbox.replace("work/parity/upstream.lock", "../kit", "ext::kit");
    act(&sandbox, "work", &[]).refuses(&["git"]);
}

#[test]
fn a_pull_request_is_shown_what_it_changed_in_one_comment() {
    let sandbox = pushed_port();
    let base = sandbox.git("work", "rev-parse HEAD");
    sandbox.replace("work/port/a.md", "\nStir the pot well.\n", "");
    sandbox.commit("work", "Cut");
    sandbox.git("work", "push --quiet origin HEAD:cut");
    check_out(&sandbox, "cut");
    let inputs = [("BASE", &*base), ("PULL_REQUEST", "5"), ("COMMENT", "true")];
    act(&sandbox, "job", &inputs).fails();
    assert!(sandbox.read("gh/comment").contains("33.33% carried, down from 66.66%"));

    sandbox.shell("cd job && pstack-parity accept --all --reason 'No pot.'").passes();
    act(&sandbox, "job", &inputs).passes();
    let comment = sandbox.read("gh/comment");
    assert!(comment.contains("No pot.") && !comment.contains("Quick."), "{comment}");
    assert_eq!([calls(&sandbox, "POST"), calls(&sandbox, "PATCH")], [1, 1]);

    sandbox.write("gh/read-only", "");
    act(&sandbox, "job", &inputs).passes().says("::warning::the comment");
    act(&sandbox, "job", &[("BASE", &"0".repeat(40))]).passes().says("could not be fetched");
}

#[test]
fn a_scheduled_sync_keeps_one_pull_request_and_what_people_pushed_to_it() {
    let sandbox = pushed_port();
    let sync = || {
        check_out(&sandbox, "main");
        act(&sandbox, "job", &[("MODE", "sync")]).passes()
    };
    sandbox.git("kit", "commit --quiet --allow-empty --message Nothing");
    sync().says("nothing new");

    sandbox.replace("kit/a.md", "30", "45");
    sandbox.commit("kit", "Wait longer");
    sync();
    let body = sandbox.read("gh/pull");
    assert!(body.starts_with("**Parity failed") && body.contains("Wait longer"), "{body}");
    assert_eq!(sandbox.git("job", "status --porcelain --branch"), "## main...origin/main");
    sync().says("nothing new");

    sandbox.git("work", "pull --quiet origin parity/sync");
    sandbox.shell("cd work && pstack-parity resolve --take upstream").passes();
    sandbox.commit("work", "Resolve");
    sandbox.git("work", "push --quiet origin HEAD:parity/sync");
    sandbox.append("kit/a.md", "\nServe it hot.\n");
    sandbox.commit("kit", "Serve");
    sync();
    let body = sandbox.read("gh/pull");
    assert!(
        body.starts_with("**Parity passed")
            && body.contains("Wait longer")
            && body.contains("Serve")
    );
    assert_eq!(
        sandbox.git("origin.git", "show parity/sync:port/a.md") + "\n",
        sandbox.read("kit/a.md")
    );
    assert_eq!([calls(&sandbox, "pr create"), calls(&sandbox, "pr edit")], [1, 1]);

    sandbox.write("job/scratch.txt", "");
    act(&sandbox, "job", &[("MODE", "sync")]).refuses(&[]).says("has changes");
}

#[test]
fn a_released_binary_is_used_only_with_its_digest() {
    /// As on Windows.
    const TEMP: &str = r"D:\a\temp";
    let sandbox = with_gh(Sandbox::with(&[("pack/pstack-parity", "#!/bin/sh\n")]));
    let archive = "pstack-parity-x86_64-unknown-linux-gnu.tar.gz";
    let pack = format!(
        "chmod +x pack/*; mkdir gh/release; cd gh/release; tar -czf {archive} -C ../../pack ."
    );
    sandbox.shell(&format!("{pack}; shasum -a 256 {archive} > SHA256SUMS")).passes();
    let is_built = |reference: &str| {
        let own = std::path::Path::new(BINARY).parent().unwrap().display();
        let script = format!(
            "rm -rf \"$RUNNER_TEMP\"; : > output; PATH=$PWD/gh:${{PATH#{own}:}} bash $GITHUB_ACTION_PATH/action/look.sh"
        );
        let mut bash = sandbox.command("bash");
        bash.args(["-c", &script])
            .env("GITHUB_ACTION_PATH", repository())
            .env("ACTION_REF", reference);
        bash.envs([
            ("RUNNER_OS", "Linux"),
            ("RUNNER_ARCH", "X64"),
            ("ACTION_REPOSITORY", "o/tool"),
        ]);
        bash.envs(
            [("RUNNER_TEMP", TEMP), ("GITHUB_PATH", "path"), ("GITHUB_OUTPUT", "output")]
                .map(|(name, path)| (name, sandbox.path(path))),
        );
        Run::from(bash.output().unwrap()).passes();
        let is_built = sandbox.read("output").starts_with("key=pstack-parity-Linux-X64-");
        assert_ne!(is_built, sandbox.has(&format!("{TEMP}/pstack-parity/bin/pstack-parity")));
        is_built
    };
    assert!(!is_built("v1.0.0") && is_built("v1") && is_built("main"));
    sandbox.shell(&format!("echo >> gh/release/{archive}")).passes();
    assert!(is_built("v1.0.0"));
}

#[test]
fn a_scheduled_sync_holds_workflows_back_and_leaves_no_backlinks() {
    let sandbox = with_gh(Sandbox::with(&[
        ("kit/a.md", "Stir.\n"),
        ("kit/.github/workflows/ci.yml", "on: push\n"),
    ]));
    sandbox.copy("kit", "work");
    sandbox.commit("kit", "First");
    let url = "https://github.com/up/kit";
    sandbox.git(
        ".",
        &format!("config --global url.'file://{}'.insteadOf {url}", sandbox.path("kit").display()),
    );
    for command in [&format!("pin {url}"), "init upstream/kit .", "report"] {
        sandbox.run(&format!("-C work {command}")).passes();
    }
    sandbox.commit("work", "Port");
    sandbox.git(".", "clone --quiet --bare work origin.git");
    sandbox.write("home/git/ignore", "*.patch\n");
    sandbox.append("kit/.github/workflows/ci.yml", "# Newer.\n");
    sandbox.write("kit/.github/workflows/new.yml", "on: fork\n");
    sandbox.append("kit/a.md", "\nBoil.\n");
    sandbox.commit("kit", "Boil, fixes GH-12 (#21)");
    let sync = || {
        check_out(&sandbox, "main");
        act(&sandbox, "job", &[("MODE", "sync")]).passes()
    };
    sync();
    sync().says("nothing new");
    sandbox.replace("kit/.github/workflows/ci.yml", "Newer", "Newest");
    sandbox.commit("kit", "Again");
    sync();

    let pushed = sandbox.git("origin.git", "diff --name-only main parity/sync -- a.md .github");
    assert_eq!(pushed, "a.md");
    let body = sandbox.read("gh/pull");
    assert!(
        body.starts_with("**Parity failed") && body.contains("`parity/workflows.patch`"),
        "{body}"
    );
    assert!(body.contains("https://redirect.github.com/up/kit/pull/21"), "{body}");
    assert!(!body.contains("//github.com/up/kit/pull") && !body.contains("GH-12"), "{body}");

    sandbox.git("work", "pull --quiet ../origin.git parity/sync");
    sandbox.git("work", "apply parity/workflows.patch");
    sandbox.run("-C work score").passes();
}

//! The commands that the manual shows, and the script of the GitHub Action, run as they stand.
#![cfg(unix)]

use crate::sandbox::{Sandbox, repository};

fn read(path: &str) -> String {
    std::fs::read_to_string(repository().join(path)).unwrap()
}

/// Each `$ command` in the `console` blocks of a page, with the lines shown under it.
fn transcript(page: &str) -> Vec<(&str, Vec<&str>)> {
    let mut commands = Vec::<(_, Vec<_>)>::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|line| *line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => commands.push((command, Vec::new())),
                None => commands.last_mut().unwrap().1.push(line),
            }
        }
    }
    commands
}

/// A line of three dots stands for any lines.
fn fits(shown: &[&str], output: &[&str]) -> bool {
    match shown {
        [] => output.is_empty(),
        ["...", rest @ ..] => (0..=output.len()).any(|skipped| fits(rest, &output[skipped..])),
        [line, rest @ ..] => output.first() == Some(line) && fits(rest, &output[1..]),
    }
}

/// Runs a page in one shell, starting in `folder` beside or at a checkout.
fn follow(page: &str, folder: &str) {
    const NEXT: &str = "-- next command --\n";
    let sandbox = Sandbox::with(&[]);
    for path in ["parity", "upstream", "evidence", "docs", "README.md"] {
        sandbox.copy(repository().join(path), &format!("pstack-parity/{path}"));
    }
    let page = read(page).replace("$ cargo run --release --", "$ pstack-parity");
    let commands = transcript(&page);
    let script: String =
        commands.iter().map(|step| format!("printf -- '{NEXT}'; {}\n", step.0)).collect();
    let run = sandbox.shell(&format!("exec 2>&1; cd {folder}\n{script}"));
    let outputs: Vec<_> = run.out.split(NEXT).skip(1).collect();
    assert!(!commands.is_empty() && outputs.len() == commands.len(), "{}", run.out);
    for ((command, shown), output) in commands.iter().zip(outputs) {
        assert!(fits(shown, &Vec::from_iter(output.lines())), "$ {command}\n{output}");
    }
}

#[test]
fn the_readme_shows_real_output() {
    follow("README.md", "pstack-parity");
}

#[test]
fn getting_started_can_be_followed() {
    follow("docs/getting-started.md", ".");
}

#[test]
fn the_sync_can_be_repeated() {
    follow("docs/sync.md", "pstack-parity");
}

#[test]
fn the_action_annotates_summarises_and_fails_with_the_gate() {
    let action = read("action.yml");
    let script = action.rsplit("run: |\n").next().unwrap();
    assert!(!script.contains("${{"), "inputs reach the shell through the environment only");
    let sandbox = Sandbox::example();
    let act = |inputs: &[(&str, &str)]| -> crate::sandbox::Run {
        let mut bash = sandbox.command("bash");
        bash.args(["-eo", "pipefail", "-c", script]).env("GITHUB_STEP_SUMMARY", "summary.md");
        bash.envs(inputs.iter().copied()).output().unwrap().into()
    };
    act(&[("RESTORE", "true"), ("CHECK_REPORT", "true")]).passes().says("::notice ");
    act(&[("FLOOR", "99")]).fails();
    act(&[("FLOOR", "1; touch ran")]).refuses(&["--floor"]);
    act(&[("CHECK_REPORT", "yes")]).refuses(&[]);
    assert!(!sandbox.has("ran"));

    sandbox.append("parity/port/agents/reviewer.md", "\nBe brief.\n");
    act(&[]).fails().says("::error file=parity/port/agents/reviewer.md,line=8,");
    assert!(sandbox.read("summary.md").contains("Be brief."));
    act(&[("ALLOW", "added, moved")]).passes();
    act(&[("ALLOW", "added"), ("CHECK_REPORT", "true")]).fails().says("out of date");
}

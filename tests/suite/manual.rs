//! The commands that the manual and the skill show, run as they stand.
#![cfg(unix)]

use crate::sandbox::{CONFIG, Sandbox, repository};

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
fn the_split_is_as_shown() {
    follow("docs/sentences.md", ".");
}

#[test]
fn the_review_can_be_repeated() {
    follow("docs/review.md", "pstack-parity");
}

#[test]
fn the_sync_can_be_repeated() {
    follow("docs/sync.md", "pstack-parity");
}

#[test]
fn the_skill_passes_the_lints_and_its_commands_do_what_it_says() {
    let skill = read("skills/pstack-parity/SKILL.md");
    let linted = Sandbox::pair("Stir.\n", "Stir.\n");
    linted.append(CONFIG, "[lint]\nskills = true\nlinks = true\nconflict-markers = true\n");
    linted.write("port/pstack-parity/SKILL.md", &skill);
    assert_eq!(linted.open(), ["file-added"]);

    let blocks = skill.split("```sh\n").skip(1);
    let commands = blocks.flat_map(|block| block.lines().take_while(|line| *line != "```"));
    let text = "# A\n\nWait 1 hour.\n\n# B\n\nAdd 2 eggs.\n\n# C\n\nUse 3 pans.\n";
    let sandbox =
        Sandbox::with(&[("kit/a.md", text), ("port/a.md", &text.replace(['1', '2', '3'], "5"))]);
    sandbox.write("next/a.md", text.replace(['1', '2', '3'], "7"));
    sandbox.run("pin kit --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("accept port/a.md:5-11 --reason Ours.").passes();
    let codes = commands.map(|command| {
        let id = &sandbox.run("diff --unexplained --format json").json()["passages"][0]["id"];
        let conflict = &sandbox.run("resolve --format json").json()[0]["id"];
        let values = format!(
            "ID={id} CONFLICT={conflict} REASON=Ours. REF= RELEASE=next TEXT='Use 6 pans.'"
        );
        sandbox.shell(&format!("{values}; {command}")).code.unwrap()
    });
    assert_eq!(Vec::from_iter(codes), [1, 0, 0, 1, 0, 0, 0, 0, 0]);
    assert_eq!(
        sandbox.read("port/a.md"),
        text.replace('1', "7").replace('2', "5").replace('3', "6")
    );
    sandbox.run("score").passes();
}

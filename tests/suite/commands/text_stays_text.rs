//! Users' text in a terminal, a workflow log, a page, a chart and a table.

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::sandbox::Sandbox;

const MARKUP: &str =
    "</script><script>x()</script> | [a](b) ![c](d) &lt; \x1b[31m \u{202E} ##[error]";

fn hostile() -> Sandbox {
    let sandbox = Sandbox::pair("Stir.\n", &format!("Stir.\n\n```\n{MARKUP}\n::error::x\n```\n"));
    let folder = if cfg!(unix) { "<script>|\n::stop-commands::\x07" } else { "plain" };
    sandbox.write(&format!("kit/{folder}/b.md"), "Boil.");
    sandbox.run(&format!("accept port/a.md:5 --reason '{MARKUP}'")).passes();
    sandbox
}

fn has_control(text: &str) -> bool {
    text.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t') || c == '\u{202E}')
}

#[test]
fn no_output_holds_a_control_character_or_starts_a_workflow_command() {
    let sandbox = hostile();
    for command in [
        "score",
        "score --files",
        "score --format json",
        "score --format markdown",
        "score --format github",
        "diff",
        "suggest",
        "sentences port/a.md",
        "sync --to port",
    ] {
        let out = sandbox.run(command).out;
        let is_own = |line: &str| command.ends_with("github") && line.contains("title=Parity");
        let is_command = |line: &str| line.trim_start().starts_with("::") && !is_own(line);
        assert!(!out.is_empty() && !has_control(&out) && !out.contains("##["), "{command}: {out}");
        assert!(!out.lines().any(is_command), "{command}: {out}");
    }
    sandbox.run("diff").says("<U+202E>");
}

#[test]
fn no_file_of_the_evidence_takes_it_for_markup() {
    let sandbox = hostile();
    sandbox.run(&format!("report --label '={MARKUP}'")).passes();
    for (path, _) in sandbox.files("evidence") {
        let text = sandbox.read(&path);
        assert!(!has_control(&text), "{path}");
        let own_scripts = if path.ends_with(".html") { 2 } else { 0 };
        assert!(
            path.ends_with(".json")
                || path.ends_with(".tsv")
                || text.matches("<script").count() == own_scripts,
            "{path}"
        );
    }
    assert!(sandbox.read("evidence/history.tsv").contains("\n'=</script>"));
    for markdown in [sandbox.read("evidence/README.md"), sandbox.run("score --format markdown").out]
    {
        let mut shown = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    assert!(dest_url.len() > 1, "{markdown}");
                }
                Event::Text(text) => shown += &text,
                _ => {}
            }
        }
        assert!(
            shown.contains("</script><script>x()</script> | [a](b) ![c](d) &lt;"),
            "{markdown}"
        );
    }
}

#[test]
fn only_a_line_that_the_runner_would_obey_is_spelled_otherwise() {
    for (line, is_obeyed) in [
        (":::note", false),
        (":::my-tab a::b", false),
        ("::video[Soup]{#a-b}", false),
        ("::std::vector<int> pots;", false),
        ("::ERROR file=a::b", true),
        ("::add-mask::pot", true),
    ] {
        let text = |last| format!("```\n{line}\n{last}\n```\n");
        let out = Sandbox::pair(&text("stir"), &text("stir well")).run("diff").out;
        assert_eq!(out.contains(line), !is_obeyed, "{out}");
        assert!(out.contains(&line[1..]), "{out}");
    }
}

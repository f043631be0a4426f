//! The example upstream ported to each host: green, and red for each thing that its port checks.

use crate::sandbox::{CONFIG, Sandbox, repository, strings};

const SKILL: &str = "port/skills/cut-release/SKILL.md";
const SKILLS: [&str; 3] = ["cut-release", "write-notes", "roll-back"];

/// `call` is how the host spells the `/` that calls a skill.
fn ported(host: &str, call: &str, renames: &[(&str, &str)], config: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.copy(repository().join("upstream/galley"), "origin");
    sandbox.commit("origin", "First");
    sandbox.run("pin origin --name galley").passes();
    sandbox.copy("upstream/galley", "port");
    for (path, _) in sandbox.files("port").iter().filter(|file| file.0.ends_with(".md")) {
        let mut text = sandbox.read(path);
        SKILLS
            .iter()
            .for_each(|name| text = text.replace(&format!("`/{name}"), &format!("`{call}{name}")));
        renames.iter().for_each(|(from, to)| text = text.replace(from, to));
        sandbox.write(path, text);
    }
    sandbox.run(&format!("init upstream/galley port --preset {host}")).passes();
    sandbox.append(CONFIG, config);
    sandbox
}

/// Makes each edit in turn, and undoes it.
#[track_caller]
fn each_is_found(sandbox: &Sandbox, edits: &[(&str, &str, &str, &str)]) {
    sandbox.run("score").passes();
    for &(path, from, to, kind) in edits {
        let before = sandbox.read(path);
        sandbox.replace(path, from, to);
        assert!(sandbox.open().iter().any(|open| open == kind), "{to}: {:?}", sandbox.open());
        sandbox.write(path, before);
    }
}

#[test]
fn pi() {
    let renames = [
        ("AskQuestion", "questionnaire"),
        ("TodoWrite", "todo"),
        ("~/.cursor/", "~/.pi/agent/"),
        (".cursor/skills", ".pi/skills"),
    ];
    let config = "[[forbid]]\ncopies-of = 'older'\n[gate]\nfloor = 98.91\n";
    let sandbox = ported("pi", "/skill:", &renames, config);
    sandbox.write("older/notes.md", "From an older tree.");
    assert_eq!(sandbox.open(), ["forbidden"]);
    sandbox.append(SKILL, "\nPi asks before it pushes.\n");
    sandbox.run("accept --all --reason Ours.").passes();
    each_is_found(
        &sandbox,
        &[
            (SKILL, "## When", "Ours alone.\n\n## When", "added"),
            (SKILL, "Pi asks before it pushes.", "", "stale"),
            (SKILL, "## When to stop", "", "dropped"),
            (SKILL, "4. Run `/skill:write-notes` for that version.\n", "", "dropped"),
            (SKILL, "Cuts a release", "Ships a release", "reworded"),
            (SKILL, "questionnaire", "AskQuestion", "forbidden"),
            (SKILL, "(checklist.md)", "(list.md)", "broken-link"),
        ],
    );
    sandbox.copy("older/notes.md", "port/notes.md");
    assert_eq!(sandbox.open(), ["file-added", "forbidden"]);
    sandbox.remove("port/notes.md");

    sandbox.append("origin/agents/reviewer.md", "\nBe brief.\n");
    sandbox.commit("origin", "Second");
    sandbox.run("sync --to main").fails().says("Be brief.");

    sandbox.replace(SKILL, "Never tag", "Tag");
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.run("score").fails().says("under the floor");
}

#[test]
fn hermes() {
    let renames = [
        ("`Task`", "`delegate_task`"),
        ("~/.cursor/", "~/.hermes/"),
        (".cursor/skills", "skills"),
        ("agent-transcripts", "session_search"),
        ("mode: true\nreminder: Finish the release before you start other work.\n", ""),
    ];
    let config = "[[require]]\nfiles = ['port/skills/*/SKILL.md']\ncount = 4\n\
                  [[require]]\nfiles = ['port/skills/cut-release/SKILL.md']\n\
                  text = 'Never tag a commit whose checks have not finished.'\n";
    let sandbox = ported("hermes", "galley:", &renames, config);
    assert_eq!(sandbox.open(), ["dropped", "dropped", "reworded"]);
    sandbox.run("accept --all --reason 'Not on Hermes.'").passes();
    each_is_found(
        &sandbox,
        &[
            ("upstream/galley/README.md", "green", "red", "upstream-modified"),
            (SKILL, "name:", "mode: true\nname:", "front-matter"),
            (SKILL, "(checklist.md)", "(Checklist.md)", "broken-link"),
            (SKILL, "delegate_task", "Task", "forbidden"),
            (SKILL, "Never tag", "Tag", "required"),
        ],
    );
    let commit = sandbox.git("origin", "rev-parse HEAD");
    assert!(sandbox.read("parity/upstream.lock").contains(&commit));
    #[cfg(unix)]
    {
        sandbox.shell("chmod -x port/scripts/tag.sh").passes();
        assert_eq!(sandbox.open(), ["file-mode"]);
    }
    sandbox.remove("port/skills/roll-back");
    assert!(sandbox.open().iter().any(|kind| kind == "required"));
    sandbox.run("score --files").says("omitted").says("port/skills/roll-back/SKILL.md");
}

#[test]
fn devin() {
    let renames = [
        ("`Task`", "`run_subagent`"),
        ("~/.cursor/", "$HOME/.config/devin/"),
        (".cursor/skills", ".devin/skills"),
    ];
    let sandbox = ported("devin", "/galley:", &renames, "");
    assert_eq!(sandbox.open(), ["forbidden"]);
    sandbox.remove("port/skills/release-mode");
    sandbox.run("accept --all --reason 'Cut on purpose.'").passes();
    each_is_found(&sandbox, &[(SKILL, "(checklist.md)", "(../checklist.md)", "broken-link")]);

    sandbox.append("origin/skills/release-mode/SKILL.md", "\nSay when the mode ends.\n");
    sandbox.append("origin/agents/reviewer.md", "\nBe brief.\n");
    sandbox.append("origin/skills/roll-back/SKILL.md", "\nRun `/write-notes` too.\n");
    sandbox.commit("origin", "Three edits");
    let sync = "sync --to main --skip port/agents --reason 'Too terse.' --apply --format markdown";
    sandbox.run(sync).passes().says("Three edits").says("Cut on purpose.").says("Too terse.");
    assert!(sandbox.read("port/skills/roll-back/SKILL.md").contains("`/galley:write-notes` too"));
    sandbox.run("score").passes();
}

#[test]
fn on_every_host_a_copy_has_only_lints_and_fix_gives_the_same_bytes() {
    for (host, call) in [
        ("pi", "`/skill:write-notes`"),
        ("hermes", "`galley:write-notes`"),
        ("devin", "`/galley:write-notes`"),
        ("claude-code", "`/write-notes`"),
        ("codex", "`$write-notes`"),
        ("opencode", "`/write-notes`"),
        ("copilot", "`/write-notes`"),
        ("gemini", "`/write-notes`"),
    ] {
        let [copied, fixed] = [(); 2].map(|()| {
            let sandbox = Sandbox::with(&[]);
            sandbox.copy(repository().join("upstream/galley"), "origin");
            sandbox.run("pin origin --name up").passes();
            sandbox
        });
        copied
            .run(&format!("init upstream/up port --copy --preset {host}"))
            .passes()
            .says("Left for you");
        assert!(copied.open().iter().all(|kind| kind == "forbidden" || kind == "front-matter"));
        assert!(copied.read(SKILL).contains(call), "{host}");

        fixed.copy("upstream/up", "port");
        fixed.run(&format!("init upstream/up port --preset {host}")).passes();
        fixed.run("fix --check").fails();
        fixed.run("fix").passes();
        assert!(fixed.files("port") == copied.files("port"), "{host}");
        fixed.run("fix --check").passes();
    }
}

#[test]
fn a_preset_forbids_leftovers_only_in_skills_and_agents() {
    let text = "Run /plan, but not /plan-b or src/plan. See `.cursor/rules`.\n";
    let sandbox = Sandbox::with(&[("kit/skills/plan/SKILL.md", text), ("kit/README.md", text)]);
    sandbox.copy("kit", "port");
    sandbox.run("init kit port --preset pi").passes();
    let mut found = sandbox.findings("unexplained");
    found.retain(|finding| finding["kind"] == "forbidden");
    assert_eq!(strings(&found, "file"), ["port/skills/plan/SKILL.md"; 2]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/README.md"), text.replace("Run /", "Run /skill:"));
}

#[test]
fn a_preset_leaves_words_links_and_routes_that_only_look_like_its_terms() {
    let text = "---\nname: plan\ndescription: Plans.\n---\n\nTask 1 is on [this page](/plan), at `GET /plan`.\n\n\
                Use the Task tool, `Task` or /plan, with `$HOME/.cursor/skills` or `.cursor/skills`.\n";
    let sandbox = Sandbox::with(&[("kit/skills/plan/SKILL.md", text)]);
    sandbox.run("init kit port --copy --preset copilot").passes();
    let folders = |user, project| format!("with `$HOME/{user}/skills` or `{project}/skills`.\n");
    let start = &text[..text.find("Use the").unwrap()];
    let expected =
        format!("{start}Use the task tool, `task` or /plan, {}", folders(".copilot", ".github"));
    assert_eq!(sandbox.read("port/skills/plan/SKILL.md"), expected);

    let sandbox = Sandbox::with(&[("kit/skills/plan/SKILL.md", text)]);
    sandbox.run("init kit port --copy --preset codex").passes();
    let expected = format!(
        "{start}Use the spawn_agent tool, `spawn_agent` or $plan, {}",
        folders(".agents", ".agents")
    );
    assert_eq!(sandbox.read("port/skills/plan/SKILL.md"), expected);
}

#[test]
fn the_pi_preset_finds_leftovers_and_passes_what_explains_them() {
    let left = [
        "Ask `gpt-9-high-fast` or composer-9 about it.",
        "Start a Cursor cloud agent.",
        "Set `notify_on_output` too.",
        "Run /brew next.",
        "Read `~/.cursor/rules`, and log to `.pi/log`.",
        "| Tool | Use |\n|-|-|\n| grep | Search `agent-transcripts` |",
    ];
    let explained = "Use `.pi/rules` instead of `~/.cursor/rules`. Ask gpt-9.\n\n| Cursor | Pi |\n|-|-|\n\
                     | `agent-transcripts` | the sessions folder |\n| `cursor-team-kit` skills | bundled |\n";
    let sandbox = Sandbox::with(&[
        ("kit/skills/plan/SKILL.md", "Plan."),
        ("port/skills/plan/SKILL.md", explained),
        ("port/skills/brew/SKILL.md", &left.join("\n\n")),
    ]);
    sandbox.run("init kit port --preset pi").passes();
    let mut found = sandbox.findings("unexplained");
    found.retain(|finding| finding["kind"] == "forbidden");
    assert_eq!(strings(&found, "file"), ["port/skills/brew/SKILL.md"; 6]);
}

use crate::sandbox::{CONFIG, DECISIONS, Sandbox};

const DISHES: [&str; 6] = ["soup", "rice", "bread", "stew", "salad", "pie"];

/// The same edit in six files.
fn edited(upstream: &str, port: &str) -> Sandbox {
    let sandbox = Sandbox::pair("Cook.", "Cook.");
    for dish in DISHES {
        sandbox.write(&format!("kit/{dish}.md"), upstream.replace("DISH", dish));
        sandbox.write(&format!("port/{dish}.md"), port.replace("DISH", dish));
    }
    sandbox
}

#[test]
fn a_rename_replaces_the_rows_that_it_makes_needless_and_comments_stay() {
    let sandbox = edited("Ask OvenBot about the DISH first.", "Ask StoveBot about the DISH first.");
    sandbox.append(CONFIG, "# mine\n");
    sandbox.run("accept port/pie.md --reason backlog").passes();
    let before = sandbox.files(".");
    sandbox.run("suggest").passes().says("OvenBot -> StoveBot");
    assert!(sandbox.files(".") == before);
    sandbox.run("suggest --write --reason 'Our name.'").passes();
    sandbox.run("score").passes().says("6 renamed").says("no findings");
    assert!(sandbox.read(CONFIG).contains("# mine\n"));
}

#[test]
fn a_repeated_finding_gets_a_row_each_and_no_waiver() {
    let sandbox = edited("Cook the DISH. Ring the bell twice.", "Cook the DISH.");
    sandbox.run("suggest --write --reason 'No bell.'").passes();
    sandbox.run("score").passes().says("0 waived, 6 explained");
    assert!(!sandbox.read(DECISIONS).contains('*'));
}

#[test]
fn what_changes_the_meaning_is_never_a_rename() {
    for (from, to) in [("must", "may"), ("never", "always"), ("30", "10"), ("before", "after")] {
        let text = |word| format!("Salt the DISH {word} you serve it to guests.");
        let sandbox = edited(&text(from), &text(to));
        sandbox.run("suggest --write").passes();
        assert_eq!(sandbox.score()["renames"], serde_json::json!([]), "{from}");
    }
}

#[test]
fn a_waiver_that_a_lint_needs_outlives_a_new_rename() {
    let text = "Open the OldTool now and wait.\n\nThen call OldTool again for this step.\n";
    let sandbox = Sandbox::pair(text, &text.replace("Old", "New"));
    sandbox.append(crate::sandbox::CONFIG, "[[forbid]]\ntext = 'NewTool'\n");
    sandbox.run("accept port/a.md --waive --reason Ours").passes();
    sandbox.run("suggest --write --reason Ours").passes().says("OldTool -> NewTool");
    sandbox.run("score").passes();
}

#[test]
fn the_language_of_a_fence_is_never_offered_alone() {
    let blocks = |language: &str| {
        String::from_iter((0..9).map(|nth| format!("```{language}\nstir pot {nth}\n```\n\n")))
    };
    for upstream in ["", "potsh"] {
        let said = Sandbox::pair(&blocks(upstream), &blocks("pansh")).run("suggest").passes().out;
        assert!(!said.contains("pansh"), "{said}");
    }
}

/// The rules that `suggest --write` adds, each as it is listed.
fn suggested(sandbox: &Sandbox) -> Vec<String> {
    let said = sandbox.run("suggest --write --reason Ours.").passes().out;
    let rules = said
        .lines()
        .filter_map(|line| line.split_once("  rename ").or(line.split_once("  links ")));
    rules.map(|(_, rule)| rule.to_owned()).collect()
}

#[test]
fn versions_options_and_upstreams_own_names_are_no_renames() {
    for (from, to) in [
        ("-O2", "-O3"),
        ("v1.2", "v1.6"),
        ("!ready", "ready"),
        ("a.svg", "a.png"),
        ("the-2nd-book", "the-3rd-book"),
        ("cc /MT /c", "cc /c"),
        ("HMIX", "HSTIR"),
        ("HMPUT", "HPUT"),
        ("--check", "--no-check"),
        ("--dry-run", "--force"),
        ("safe_mode", "unsafe_mode"),
        ("wait_seconds", "wait_minutes"),
    ] {
        let text =
            |word| format!("Use `HSTIR` for the DISH.\n\nBuild the DISH with `{word}` as before.");
        assert_eq!(suggested(&edited(&text(from), &text(to))), [""; 0], "{from}");
    }
}

#[test]
fn a_rule_is_narrowed_to_where_the_port_makes_it() {
    let text = |word| {
        format!(
            "Ask the {word} about the DISH.\n\nThe {word} tastes the DISH.\n\nRun `ROLE Chef` for the DISH."
        )
    };
    let sandbox = edited(&text("Chef"), &text("Cook"));
    assert_eq!(suggested(&sandbox), ["Chef -> Cook, in prose"]);
    sandbox.run("fix --check").passes();

    let text = |word| {
        format!("Turn on the {word} Timer for the DISH. The Oven heats the DISH. So does an Oven.")
    };
    assert_eq!(suggested(&edited(&text("Oven"), &text("Egg"))), ["Oven Timer -> Egg Timer"]);
}

#[test]
fn one_rule_serves_a_family() {
    let cases = [
        (
            "A Helper stirs the DISH. Then the helper rests, as helpers do with DISH.",
            "An Agent stirs the DISH. Then the agent rests, as agents do with DISH.",
            "helper -> agent, in all forms",
        ),
        (
            "Call `pot.DISH` now and wait.",
            "Call `pan.DISH` now and wait.",
            r"pot\.(\w+) -> pan.${1}",
        ),
        ("Run /DISH now and wait.", "Run $DISH now and wait.", "/(stew|soup|salad|rice|pie|bread)"),
        (
            "Read make-DISH now and wait.",
            "Read my-make-DISH now and wait.",
            "(make-stew|make-soup|",
        ),
        (
            "---\ntitle: The best DISH\n---\nA title sells.",
            "---\nlabel: The best DISH\n---\nA title sells.",
            "^title: -> label:",
        ),
        (
            "```cli\nCOOK DISH now\n```\n```\nCOOK name\n```",
            "```cli\npot> COOK DISH now\n```\n```\nCOOK name\n```",
            "^(COOK) -> pot> ${1}, in blocks",
        ),
    ];
    for (upstream, port, rule) in cases {
        let sandbox = edited(upstream, port);
        let rules = suggested(&sandbox);
        assert!(rules.len() == 1 && rules[0].contains(rule), "{rules:?}");
        sandbox.run("score").passes().says("no findings");
        sandbox.run("fix --check").passes();
    }
}

#[test]
fn a_prefix_of_folders_and_the_addresses_of_two_sites_are_learned() {
    let sandbox = Sandbox::pair("Cook.", "Cook.");
    for dish in DISHES {
        let text = |link| {
            format!("Cook the {dish} for as long as {dish} takes.\n\nServe [it]({link}) hot.")
        };
        sandbox.write(&format!("kit/{dish}/how.md"), text(format!("/old/docs/{dish}/how")));
        sandbox.write(&format!("port/my-{dish}/how.md"), text(format!("/guide/my-{dish}/how")));
    }
    assert_eq!(
        suggested(&sandbox),
        ["^port/([^/]+)/ -> port/my-${1}/, in paths", "/old/docs -> /guide"]
    );
    sandbox.run("score").passes().says("no findings");
}

#[test]
fn a_learned_pattern_stays_in_the_kind_of_place_that_it_was_learned_from() {
    for (upstream, port, other) in [
        ("```\nkit DISH --now\n```", "```\n$ kit DISH --now\n```", "```python\nkit = 3\n```\n"),
        ("Run /DISH now and wait.", "Run $DISH now and wait.", "See [it](/pie), or `GET /pie`.\n"),
        ("Call `pot.DISH()` now.", "Call `pan.DISH()` now.", "Edit `pot.conf` now.\n"),
        ("Set `POT_DISH` now.", "Set `PAN_DISH` now.", "POTATOES are extra.\n"),
    ] {
        let sandbox = edited(upstream, port);
        assert_eq!(suggested(&sandbox).len(), 1, "{port}");
        ["kit", "port"]
            .into_iter()
            .for_each(|side| sandbox.write(&format!("{side}/new.md"), other));
        sandbox.run("fix --check").passes();
    }
}

use crate::sandbox::{CONFIG, Sandbox, strings};

/// The notes of the unexplained findings of one kind.
fn notes(sandbox: &Sandbox, kind: &str) -> Vec<String> {
    let mut findings = sandbox.findings("unexplained");
    findings.retain(|finding| finding["kind"] == kind);
    strings(&findings, "note")
}

fn linted(upstream: &str, port: &str, config: &str) -> Sandbox {
    let sandbox = Sandbox::pair(upstream, port);
    sandbox.append(CONFIG, config);
    sandbox
}

#[test]
fn an_unknown_lint_is_refused_at_the_line_that_sets_it() {
    let sandbox = linted("Stir.", "Stir.", "# Check each link.\n[lint]\nlink = true\n");
    sandbox.run("score").refuses(&["config.toml:6", "the nearest is `links`"]);
}

#[test]
fn a_leftover_is_found_in_a_verbatim_sentence_and_a_row_can_explain_it() {
    let text = "Look in `.old/notes` first.";
    let sandbox = linted(text, text, "[[forbid]]\ntext = '.old/'\nhint = 'Use .new/'\n");
    assert_eq!(notes(&sandbox, "forbidden"), ["`.old/` is forbidden: Use .new/"]);
    sandbox.run("accept --all --reason 'Read for upgrades.'").passes();
    sandbox.run("score").passes();
}

#[test]
fn links_need_their_file_their_anchor_and_their_letter_case() {
    let port = "[a](b.md#stock-base) [b](B.md) [c](b.md#gone) ![d](no.png) [e](old.md) \
                [f](https://example.com/x) [g](b.md#汤-stock) [h](../notes/c%20d.md#why)";
    let sandbox = linted("[e](old.md)", port, "[lint]\nlinks = true\n");
    sandbox.write("port/b.md", "# Stock & base\n\n## Stock base\n\n## 汤 stock\n");
    sandbox.write("notes/c d.md", "# Why\n");
    let expected =
        ["there is no port/B.md", "port/b.md has no anchor #gone", "there is no port/no.png"];
    assert_eq!(notes(&sandbox, "broken-link"), expected);
}

#[test]
fn a_path_in_code_must_resolve_if_it_does_upstream() {
    let text = "Run `tools/stir.sh`, not `tools/none.sh`.";
    let sandbox = linted(text, text, "[lint]\nlinks = true\n");
    sandbox.write("kit/tools/stir.sh", "stir");
    assert_eq!(notes(&sandbox, "broken-link").len(), 1);
}

#[test]
fn a_skill_needs_a_valid_name_of_its_own_and_a_description() {
    let long = "x".repeat(1025);
    for (folder, fields, note) in [
        ("stir", "name: Stir\ndescription: a", "not lower-case"),
        ("stir", "name: boil\ndescription: a", "not that of its folder"),
        ("stir", "name: stir", "needs a `description`"),
        ("stir", &format!("name: stir\ndescription: {long}"), "over 1024"),
        (&long[..65], &format!("name: {long:.65}\ndescription: a"), "over 64"),
        ("z/peel", "name: peel\ndescription: a", "has the name `peel` too"),
    ] {
        let sandbox = linted("Stir.", "Stir.", "[lint]\nskills = true\n");
        sandbox.write("port/peel/SKILL.md", "---\nname: peel\ndescription: Peels.\n---\n");
        sandbox.write(&format!("port/{folder}/SKILL.md"), format!("---\n{fields}\n---\n"));
        let notes = notes(&sandbox, "front-matter");
        assert!(matches!(&notes[..], [only] if only.contains(note)), "{notes:?}");
    }
}

#[test]
fn a_conflict_marker_is_found_and_a_setext_underline_is_not_one() {
    let config = "[lint]\nconflict-markers = true\n";
    linted("Soup\n=======\n", "Soup\n=======\n", config).run("score").passes();
    let text = "<<<<<<< ours\nStir.\n=======\nBoil.\n>>>>>>> theirs\n";
    assert_eq!(notes(&linted("Stir.\n", text, config), "conflict-marker").len(), 1);
}

#[test]
fn required_text_may_be_reformatted_but_not_struck_or_commented_out() {
    let config = "[[require]]\nfiles = ['port/a.md']\ntext = 'Never leave the stove.'\n";
    for (text, missing) in [
        ("**Never** leave\nthe stove.", 0),
        ("~~Never leave the stove.~~", 1),
        ("<!-- Never leave the stove. -->", 1),
    ] {
        assert_eq!(notes(&linted(text, text, config), "required").len(), missing, "{text}");
    }
}

#[cfg(unix)]
#[test]
fn a_symbolic_link_must_lead_somewhere_and_links_go_through_it() {
    let sandbox = linted("Stir.", "Stir. [Rice](more/rice.md#wash)", "[lint]\nlinks = true\n");
    sandbox.write("port/docs/rice.md", "# Wash\n");
    sandbox.shell("ln -s docs port/more && ln -s nowhere.md port/gone.md").passes();
    assert_eq!(notes(&sandbox, "broken-link"), ["this symbolic link leads nowhere"]);
}

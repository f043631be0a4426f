use crate::sandbox::{CONFIG, Sandbox};

fn with_rules(upstream: &str, port: &str, rules: &str) -> Sandbox {
    let sandbox = Sandbox::pair(upstream, port);
    sandbox.append(CONFIG, rules);
    sandbox
}

fn rename(rule: &str) -> String {
    format!("[[rename]]\n{rule}\nreason = 'Ours.'\n")
}

#[test]
fn a_mistake_is_named_with_its_line_and_the_nearest_valid_name() {
    for (rules, words) in [
        ("[gate]\nflor = 9", &["config.toml:5", "`floor`"][..]),
        ("[gate]\nfloor = 101", &["config.toml:5"]),
        ("[gate]\nallow = ['adde']", &["config.toml:5", "added"]),
        ("[[map]]\nupstream = 'kits'\nport = 'port'", &["config.toml:5", "`kit`"]),
        ("[[exclude]]\nfiles = ['a']", &["reason"]),
        (&rename("from = 'a'\nto = ''"), &["`to` is empty"]),
        (&rename("pattern = '('\nto = 'b'"), &["not a valid pattern"]),
        (&rename("pattern = '(a)'\nto = '$1_b'"), &["no group `1_b`"]),
    ] {
        with_rules("Stir.", "Stir.", rules).run("score").refuses(words);
    }
}

#[test]
fn a_rename_applies_in_prose_code_links_and_front_matter_and_is_not_demanded() {
    let text =
        "---\ntool: Pot\n---\nUse Pot, not Pots, then Pot.\n\n[Go](Pot.md)\n\n```\nPot()\n```\n";
    let port = text.replace("Pot", "Pan").replace("Pans, then Pan", "Pots, then Pot");
    let sandbox = with_rules(text, &port, &rename("from = 'Pot'\nto = 'Pan'"));
    let score = sandbox.run("score --format json").passes().json();
    assert_eq!(score["summary"]["renamed"], 4);
    assert_eq!(score["renames"][0]["explains"], 4);
}

#[test]
fn a_rename_explains_nothing_beyond_its_words_direction_and_files() {
    let rule = "from = 'Pot'\nto = 'Pan'";
    for (upstream, port, rule) in [
        ("Use the Pot with a lid.", "Use the Pan with a cap.", rule),
        ("Use the Pot or the Pots.", "Use the Pan or the Pans.", rule),
        ("Use the Pot or the Pan.", "Use the Pot or the Pot.", rule),
        ("Use the Pot.", "Use the Pan.", &format!("{rule}\nfiles = ['port/b.md']")),
        ("You must stir it.", "You may stir it.", "from = 'must'\nto = 'may'"),
        ("You can't stir it.", "You can'x stir it.", "from = 't'\nto = 'x'"),
    ] {
        with_rules(upstream, port, &rename(rule)).run("score").fails();
    }
}

#[test]
fn a_pattern_puts_its_groups_in_to() {
    let rule = rename("pattern = '/([a-z]+)'\nto = '/skill:$1'");
    with_rules("Run /stir now.", "Run /skill:stir now.", &rule).run("score").passes();
    with_rules("Run /stir now.", "Run /skill:boil now.", &rule).run("score").fails();
}

#[test]
fn a_rename_of_nothing_is_stale_until_it_is_pruned() {
    let sandbox = with_rules("Stir.", "Stir.", &rename("from = 'Pot'\nto = 'Pan'"));
    assert_eq!(sandbox.open(), ["stale"]);
    sandbox.run("accept --prune").passes();
    sandbox.run("score").passes();
}

#[test]
fn the_longest_map_wins_and_an_exclusion_is_counted_in_the_headline() {
    let rules = "[[map]]\nupstream = 'kit/sub/b.md'\nport = 'port/c.md'\n\
                 [[exclude]]\nfiles = ['kit/drafts/**']\nreason = 'Unfinished.'\n";
    let sandbox = with_rules("Stir.", "Stir.", rules);
    sandbox.write("kit/sub/b.md", "Boil.");
    sandbox.write("port/c.md", "Boil.");
    sandbox.write("kit/drafts/d.md", "Peel it. Chop it.");
    sandbox.run("score").passes().says("2 of 2 upstream sentences, with 2 more excluded");
}

#[test]
fn a_term_may_be_typed_with_its_backticks() {
    let rules = rename("from = 'the `Pot`'\nto = 'the `Pan`'") + "[[forbid]]\ntext = '`Lid`'\n";
    assert_eq!(
        with_rules("Use the `Pot` and `Lid`.", "Use the `Pan` and `Lid`.", &rules).open(),
        ["forbidden"]
    );
}

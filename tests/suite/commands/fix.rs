use crate::sandbox::{CONFIG, Sandbox, strings};

fn renaming(upstream: &str, port: &str, [from, to]: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::pair(upstream, port);
    sandbox
        .append(CONFIG, &format!("[[rename]]\nfrom = '{from}'\nto = '{to}'\nreason = 'Ours.'\n"));
    sandbox
}

#[test]
fn only_the_term_in_carried_text_changes() {
    let upstream =
        "# The Oven\n\nHeat the Oven well. Shut the `Oven` door.\n\n```\nOven.heat()\n```\n";
    let port = "\u{feff}The Oven\r\n===\n\nHeat   the **Oven**\r\nwell. Shut the `Oven` door.\n\n\
                Upstream says Oven for it.\n\n~~~\nOven.heat()\n~~~";
    let sandbox = renaming(upstream, port, ["Oven", "Stove"]);
    sandbox.run("fix --check").fails().says("3 sentences of 1 file");
    assert_eq!(sandbox.read("port/a.md"), port);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), port.replacen("Oven", "Stove", 3));
}

#[test]
fn a_rename_that_holds_its_old_term_is_made_once() {
    let text = "Install kit first.\n";
    let sandbox = renaming(text, text, ["kit", "my kit"]);
    (0..2).for_each(|_| _ = sandbox.run("fix").passes());
    assert_eq!(sandbox.read("port/a.md"), "Install my kit first.\n");
}

#[test]
fn a_reason_stays_with_its_sentence() {
    let upstream = "Heat the Oven before you start on the dough.\n";
    let sandbox = renaming(upstream, &upstream.replace("dough", "crust"), ["Oven", "Stove"]);
    sandbox.run("accept --all --reason Pies.").passes();
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), "Heat the Stove before you start on the crust.\n");
    sandbox.run("score").passes();
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["Pies."]);
}

#[test]
fn a_rename_that_would_break_the_front_matter_is_left_to_a_person() {
    let text = "---\ndescription: Oven heats it\n---\nShut the Oven.\n";
    let sandbox = renaming(text, text, ["Oven", "@stove"]);
    sandbox.run("fix").passes().says("left as it is");
    assert_eq!(sandbox.read("port/a.md"), text.replace("the Oven", "the @stove"));
}

#[test]
fn paths_choose_the_files() {
    let sandbox = renaming("Heat the Oven.", "Heat the Oven.", ["Oven", "Stove"]);
    ["kit/b.md", "port/b.md"].iter().for_each(|path| sandbox.write(path, "Shut the Oven."));
    sandbox.run("fix port/c.md").refuses(&["port/c.md"]);
    sandbox.run("fix port/b.md").passes();
    assert_eq!(
        sandbox.read("port/a.md") + &sandbox.read("port/b.md"),
        "Heat the Oven.Shut the Stove."
    );
}

#[test]
fn a_term_is_left_in_a_kept_phrase_and_outside_its_sites() {
    let text = "import Pot from 'oven/pot';\n\n<Pot src=\"oven.svg\" title=\"An oven\" />\n\n\
                Heat the oven, and wear an oven glove. Run `oven` now.\n";
    let sandbox = Sandbox::pair("Cook.", "Cook.");
    ["kit/b.mdx", "port/b.mdx"].iter().for_each(|path| sandbox.write(path, text));
    let rule = "from = 'oven'\nto = 'urn'\nin = 'prose'\nkeep = ['oven glove']\nreason = 'Ours.'";
    sandbox.append(CONFIG, &format!("[[rename]]\n{rule}\n"));
    sandbox.run("fix").passes();
    assert_eq!(
        sandbox.read("port/b.mdx"),
        text.replace("An oven", "An urn").replace("the oven", "the urn")
    );
    sandbox.replace("port/b.mdx", "oven glove", "urn glove");
    assert_eq!(sandbox.open().len(), 1);
}

#[test]
fn a_second_fix_changes_nothing() {
    const WORDS: [&str; 9] =
        ["large", "medium", "small", "bin/", ".kit/bin/", "kit", "my kit", "pot", "`pot`"];
    let mut rng = fastrand::Rng::with_seed(26);
    let mut changed = 0;
    for _ in 0..40 {
        let mut word = || WORDS[rng.usize(..WORDS.len())];
        let text = String::from_iter((0..8).map(|nth| {
            format!("Step {nth} takes {} and {} or {} too.\n\n", word(), word(), word())
        }));
        let sandbox = Sandbox::pair(&text, &text);
        for _ in 0..3 {
            let rule = format!("from = '{}'\nto = '{}'\nreason = 'Ours.'", word(), word());
            sandbox.append(CONFIG, &format!("[[rename]]\n{rule}\n"));
        }
        sandbox.run("fix").passes();
        let once = sandbox.read("port/a.md");
        sandbox.run("fix").passes();
        assert_eq!(sandbox.read("port/a.md"), once, "{}{text}", sandbox.read(CONFIG));
        changed += usize::from(once != text);
    }
    assert!(changed > 30, "{changed}");
}

#[test]
fn forms_follow_letter_case_number_and_article() {
    let text = "A helper calls a helper. Helpers obey the HELPER, and two helpers a HELPER.\n\n\
                The helpership stays. So does `ASK HELPER`. Sell the entry, an entry, or Entries.\n";
    let sandbox = renaming(text, text, ["helper", "agent"]);
    sandbox.append(CONFIG, "forms = true\nkeep = ['ASK HELPER']\n");
    sandbox
        .append(CONFIG, "[[rename]]\nfrom = 'entry'\nto = 'box'\nforms = true\nreason = 'Ours.'\n");
    sandbox.run("fix").passes();
    assert_eq!(
        sandbox.read("port/a.md"),
        "An agent calls an agent. Agents obey the AGENT, and two agents an AGENT.\n\n\
         The helpership stays. So does `ASK HELPER`. Sell the box, a box, or Boxes.\n"
    );
    sandbox.run("score").passes();
    sandbox.replace(CONFIG, "from = 'entry'", "pattern = 'entry'");
    sandbox.run("score").refuses(&["config.toml:", "`forms` goes with `from`"]);
}

#[test]
fn the_name_of_somebody_elses_project_stays_with_its_address() {
    let text = "Use kit-cli, or [kit-rb](https://example.org/Kit-rb), with [kit](https://example.org/kit).\n";
    let sandbox = renaming(text, text, ["kit", "box"]);
    sandbox.run("fix").passes();
    assert_eq!(
        sandbox.read("port/a.md"),
        text.replace("kit-cli", "box-cli").replace("[kit]", "[box]")
    );
}

#[test]
fn only_a_real_article_changes_and_markup_may_stand_behind_it() {
    let text = "Use a **helper**, a `helper`, a [helper](x) or a \"helper\".\n\nA HELPER IS LOUD.\n\n\
                Plan A helper runs `git commit -a helper`.\n";
    let sandbox = renaming(text, text, ["helper", "agent"]);
    sandbox.append(CONFIG, "forms = true\n");
    sandbox.run("fix").passes();
    assert_eq!(
        sandbox.read("port/a.md"),
        "Use an **agent**, an `agent`, an [agent](x) or an \"agent\".\n\nAN AGENT IS LOUD.\n\n\
         Plan A agent runs `git commit -a agent`.\n"
    );
}

#[test]
fn a_link_follows_a_heading_that_the_same_run_renames() {
    let text = "## Use the Oven\n\nSee [above](#use-the-oven).\n";
    let sandbox = renaming(text, text, ["Oven", "Stove"]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), "## Use the Stove\n\nSee [above](#use-the-stove).\n");
}

#[test]
fn sentences_that_differ_only_by_chained_terms_are_renamed_once() {
    for text in [
        "Use the {1} pot.\n\nUse the {2} pot.\n",
        "| Size | Use |\n|-|-|\n| {1} | Soup |\n| {2} | Rice |\n",
    ] {
        let with = |first, second| text.replace("{1}", first).replace("{2}", second);
        let upstream = with("large", "medium");
        let sandbox = renaming(&upstream, &upstream, ["large", "medium"]);
        sandbox.append(CONFIG, "[[rename]]\nfrom = 'medium'\nto = 'small'\nreason = 'Ours.'\n");
        sandbox.run("fix").passes();
        assert_eq!(sandbox.read("port/a.md"), with("medium", "small"));
        sandbox.run("fix --check").passes();
        sandbox.run("score").passes();
    }
}

#[test]
fn the_ports_own_links_follow_a_renamed_heading() {
    let text = "## Use the Oven\n\nHeat it.\n";
    let own = "See [it](a.md#use-the-oven) or [that][a].\n\n[a]: ./a.md#use-the-oven\n\n\
               ```md\n[it](a.md#use-the-oven)\n```\n";
    let sandbox = renaming(text, text, ["Oven", "Stove"]);
    sandbox.write("port/ours.md", own);
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/ours.md"), own.replacen("oven", "stove", 2));
    sandbox.run("score").passes();
}

#[test]
fn each_kind_of_link_follows_its_own_heading_wherever_it_is() {
    let text = "## Oven\n\nHeat it.\n\n## Stove\n\nLight it.\n\n## Oven 门\n\nShut it.\n";
    let own = |[oven, stove, door]: [&str; 3]| {
        format!(
            "See [it][a], [that](../a.md#{stove}) and <a href=\"../a.md#{door}\">this</a>.[^1]\n\n\
             Type `[it](../a.md#oven)`.\n\n[a]: ../a.md#{oven}\n\n[^1]: [it](../a.md#{oven})\n"
        )
    };
    let sandbox = renaming(text, text, ["Oven", "Stove"]);
    sandbox.append(CONFIG, "[[rename]]\nfrom = 'Stove'\nto = 'Hob'\nreason = 'Ours.'\n");
    sandbox.write("port/more/ours.md", own(["oven", "stove", "oven-%E9%97%A8"]));
    sandbox.run("fix port/a.md").passes();
    assert_eq!(sandbox.read("port/more/ours.md"), own(["stove", "hob", "stove-门"]));
}

#[test]
fn a_term_stays_where_the_port_has_its_renamed_sentence_too() {
    let port = "# Stove\n\nHeat it well.\n\n# Oven\n\nThat is the older one.\n";
    let sandbox = renaming("# Oven\n\nHeat it well.\n", port, ["Oven", "Stove"]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), port);
}

#[test]
fn a_rename_does_not_double_an_item_that_upstream_has_too() {
    let text = "- Oven\n- Stove\n";
    let sandbox = renaming(text, text, ["Oven", "Stove"]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), text);
}

#[test]
fn a_repeated_sentence_that_is_half_renamed_is_finished() {
    let text = "Light the Oven now.\n\nWait.\n\nLight the Oven now.\n";
    let sandbox = renaming(text, &text.replacen("Oven", "Stove", 1), ["Oven", "Stove"]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), text.replace("Oven", "Stove"));
}

#[test]
fn many_doubling_renames_do_not_stop_a_harmless_one() {
    let lists = String::from_iter((0..70).map(|nth| format!("## S{nth}\n\n- Oven\n- Stove\n\n")));
    let text = format!("{lists}Light the Oven.\n");
    let sandbox = renaming(&text, &text, ["Oven", "Stove"]);
    sandbox.run("fix").passes();
    assert_eq!(sandbox.read("port/a.md"), format!("{lists}Light the Stove.\n"));
}

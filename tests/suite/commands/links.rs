//! Links follow their targets, and paths can be renamed.

use super::sync::before_sync;
use crate::sandbox::{CONFIG, Sandbox, strings};

const SOUP: &str = "# Soup\n\n## Stock\n\nBoil the bones for an hour, and skim the pot twice.\n";
const BROTH: &str = "# Soup\n\n## Broth\n\nBoil the bones for an hour, and skim the pot twice.\n";
const PREFIX: &str =
    "[[rename]]\npattern = '^([^/]+)/'\nto = 'my-$1/'\nin = ['paths']\nreason = 'Ours.'\n";

/// Whether `own` passes for `theirs`, where the port has moved `soup.md` and changed its heading.
fn follows(theirs: &str, own: &str, urls: &str) -> bool {
    let sandbox =
        Sandbox::pair(&format!("Read {theirs} first.\n"), &format!("Read {own} first.\n"));
    sandbox.write("kit/food/soup.md", SOUP);
    sandbox.write("port/hot/soup.md", BROTH);
    sandbox.write("kit/gone.md", "Nothing of this is left.");
    sandbox.write("port/other.md", "The port's own page.");
    sandbox.append(CONFIG, urls);
    !strings(&sandbox.findings("unexplained"), "file").contains(&"port/a.md".to_owned())
}

#[test]
fn a_link_to_the_counterpart_is_renamed_and_any_other_is_a_finding() {
    let upstream = "upstream-url = 'https://kit.example/docs/'\n";
    let both = &format!("{upstream}port-url = '/guide'\n");
    for (theirs, own, urls, expected) in [
        ("food/soup.md", "hot/soup.md", "", true),
        ("food/soup.md#stock", "./hot/soup.md#broth", "", true),
        ("food/soup.md#soup", "hot/soup.md#soup", "", true),
        ("food/soup", "hot/soup", "", true),
        ("food/soup.md#soup", "hot/soup.md#broth", "", false),
        ("food/soup.md#stock", "hot/soup.md", "", false),
        ("food/soup.md", "hot/soup", "", false),
        ("food/soup.md", "hot/soup.md?raw", "", false),
        ("food/soup.md", "other.md", "", false),
        ("gone.md", "other.md", "", false),
        ("gone.md", "./gone.md", "", false),
        ("/docs/food/soup/", "hot/soup.md", "", false),
        ("/docs/food/soup/", "hot/soup.md", upstream, true),
        ("https://kit.example/docs/food/soup#stock", "hot/soup.md#broth", upstream, true),
        ("https://else.example/docs/food/soup", "hot/soup.md", upstream, false),
        ("/docs/food/soup", "/guide/hot/soup", upstream, false),
        ("/docs/food/soup", "/guide/hot/soup", both, true),
        ("/docs/food/soup", "/guide/food/soup", both, false),
        ("/docs/made-by-the-site", "/guide/made-by-the-site", both, true),
        ("/docs/gone", "/guide/gone", both, false),
    ] {
        let links = [theirs, own].map(|it| format!("[it]({it})"));
        assert_eq!(follows(&links[0], &links[1], urls), expected, "{theirs} {own} {urls}");
    }
    assert!(follows("<a href=\"food/soup.md\">it</a>", "<a href=\"hot/soup.md\">it</a>", ""));
    assert!(!follows("`[it](food/soup.md)`", "`[it](hot/soup.md)`", ""));
}

#[test]
fn fix_and_sync_write_links_as_the_port_must_spell_them() {
    let old = "See [the stock](food/soup.md#stock) and [more][ref].\n\n[ref]: ./food/soup.md\n";
    let more =
        "\nAlso [here](/docs/food/soup/), [new](/docs/food/tea) and `[code](food/soup.md)`.\n";
    let tea = "Serve with [soup](soup.md#stock), or [go back](../a.md).\n";
    let sandbox = before_sync(
        &[("a.md", old), ("food/soup.md", SOUP)],
        &[("a.md", old), ("hot/soup.md", BROTH)],
        &[("a.md", &[old, more].concat()), ("food/soup.md", SOUP), ("food/tea.md", tea)],
    );
    sandbox.replace(CONFIG, "port = \"port\"\n", "port = \"port\"\nupstream-url = \"/docs\"\n");
    (0..2).for_each(|_| _ = sandbox.run("fix").passes());
    let fixed = "See [the stock](hot/soup.md#broth) and [more][ref].\n\n[ref]: ./hot/soup.md\n";
    assert_eq!(sandbox.read("port/a.md"), fixed);
    sandbox.run("sync --to new --apply").passes();
    let more = "\nAlso [here](hot/soup.md), [new](food/tea.md) and `[code](food/soup.md)`.\n";
    assert_eq!(sandbox.read("port/a.md"), [fixed, more].concat());
    let tea = tea.replace("soup.md#stock", "../hot/soup.md#broth");
    assert_eq!(sandbox.read("port/food/tea.md"), tea);
    sandbox.run("score").passes();
}

#[test]
fn an_address_that_is_no_folder_is_refused() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.append(CONFIG, "port-url = 'example.org/docs'\n");
    sandbox.run("score").refuses(&["config.toml:4", "https://example.org/docs"]);
}

#[test]
fn a_rule_for_paths_pairs_files_and_names_new_ones() {
    let old = [("soup/recipe.md", SOUP), ("tea/recipe.md", "Steep it.\n")];
    let pie = "Bake it, and serve it after [the soup](../soup/recipe.md) from `soup/`.\n";
    let sandbox = before_sync(
        &old,
        &[("my-soup/recipe.md", SOUP), old[1]],
        &[old[0], old[1], ("pie/recipe.md", pie)],
    );
    sandbox.append(CONFIG, PREFIX);
    sandbox.run("accept --prune").passes();
    assert!(sandbox.findings("explained").is_empty());
    sandbox.run("sync --to new --apply").passes();
    assert_eq!(sandbox.read("port/my-pie/recipe.md"), pie.replace("../soup", "../my-soup"));
    sandbox.run("score").passes();
}

#[test]
fn a_rule_for_paths_cannot_lead_out_of_its_map() {
    let sandbox = Sandbox::pair("Stir.", "Stir.");
    sandbox.write("kit/pie/b.md", "Bake.");
    sandbox.append(CONFIG, &PREFIX.replace("my-$1", "../$1"));
    let dropped = sandbox.findings("unexplained");
    assert_eq!(strings(&dropped, "file"), ["parity/config.toml", "port/pie/b.md"]);
}

#[test]
fn a_word_rule_passes_no_link_to_another_file() {
    let sandbox = Sandbox::pair("See [it](soup.md).", "See [it](stew.md).");
    ["kit", "port"]
        .into_iter()
        .for_each(|side| sandbox.write(&format!("{side}/soup.md"), "Boil the soup."));
    sandbox.append(CONFIG, "[[rename]]\nfrom = 'soup'\nto = 'stew'\nreason = 'Ours.'\n");
    assert_eq!(sandbox.open(), ["reworded"]);
}

#[test]
fn new_links_follow_new_headings_and_moved_folders_however_they_are_typed() {
    let more = "\n## Use the Oven\n\nSee [it](#use-the-oven), [all](food/), [this](<food/a b.md>) and [that][r].\n\n\
                [r]: food/soup.md\n";
    let (start, tea) =
        ("Heat the Oven.\n", "Steep the tea for a while, and pour it into the cups.\n");
    let sandbox = before_sync(
        &[("a.md", start), ("food/soup.md", SOUP), ("food/a b.md", tea)],
        &[("a.md", "Heat the Stove.\n"), ("hot/soup.md", SOUP), ("hot/a b.md", tea)],
        &[("a.md", &[start, more].concat()), ("food/soup.md", SOUP), ("food/a b.md", tea)],
    );
    sandbox.append(CONFIG, "[[rename]]\nfrom = 'Oven'\nto = 'Stove'\nreason = 'Ours.'\n");
    sandbox.run("accept --prune").passes();
    sandbox.run("sync --to new --apply").passes();
    let expected = [start, more]
        .concat()
        .replace("Oven", "Stove")
        .replace("-oven", "-stove")
        .replace("food/", "hot/");
    assert_eq!(sandbox.read("port/a.md"), expected);
    sandbox.run("score").passes();
}

#[test]
fn resolve_says_when_a_new_heading_takes_the_anchor_of_the_ports_link() {
    let linux = "## Linux\n\n### Install\n\nUse the package.\n";
    let mac = "## Mac\n\n### Install\n\nDrag the icon.\n\n";
    let sandbox = before_sync(
        &[("a.md", linux)],
        &[("a.md", linux), ("b.md", "See [the package](a.md#install) first.\n")],
        &[("a.md", &[mac, linux].concat())],
    );
    sandbox.run("sync --to new --apply").passes();
    let resolve = sandbox.run("resolve --take upstream");
    resolve.passes().says("port/b.md:1: \"#install\" now leads to another heading");
}

#[test]
fn resolve_says_when_it_removes_a_file_that_the_port_includes() {
    let part = ("b.md", "Sow the peas.\n");
    let sandbox = before_sync(
        &[("a.md", "Dig the bed.\n"), part],
        &[("a.md", "Dig the bed.\n\n{% include \"b.md\" %}\n"), part],
        &[("a.md", "Dig the bed.\n")],
    );
    sandbox.run("sync --to new --apply").passes();
    sandbox.run("resolve --take upstream").passes().says("port/a.md:3: \"b.md\" leads nowhere");
    sandbox.run("score").fails();
}

//! What holds for the sync of any page. The judges are bytes, a renderer and git.

use fastrand::Rng;
use pulldown_cmark::{Options, Parser, html};

use super::page::Page;
use super::style::render;
use super::{edit, releases, seeds};
use crate::sandbox::{DECISIONS, Sandbox, list, strings};

/// Syncs `port` from `old` to `new`, and gives the files that have a conflict.
pub fn sync(sandbox: &Sandbox) -> Vec<String> {
    sandbox.run("pin old --name kit").passes();
    sandbox.run("init upstream/kit port").passes();
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.run("sync --to new --apply --force").passes();
    strings(list(&sandbox.run("resolve --format json").json()), "file")
}

/// Takes `side` in every conflict. Gives the files in which that is refused, as when upstream's
/// prose would go into the port's code. Those keep the port's side.
pub fn settle(sandbox: &Sandbox, side: &str) -> Vec<String> {
    let mut refused = Vec::new();
    loop {
        let run = sandbox.run(&format!("resolve --take {side} --reason Settled."));
        if !run.error.contains("would break the file") {
            run.passes().says("No conflict is open");
            return refused;
        }
        let path = run.error.split([' ', ':']).find(|it| it.starts_with("port/")).unwrap();
        sandbox.run(&format!("resolve {path} --take port --reason Settled.")).passes();
        refused.push(path.to_owned());
    }
}

fn html(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_STRIKETHROUGH
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut page = String::new();
    html::push_html(&mut page, Parser::new_ext(markdown.trim_start_matches('\u{FEFF}'), options));
    Vec::from_iter(page.split_whitespace()).join(" ")
}

#[test]
fn an_exact_copy_ends_as_upstreams_bytes_and_a_second_sync_changes_nothing() {
    let sandbox = releases(300);
    sandbox.copy("old", "port");
    assert_eq!(sync(&sandbox), [""; 0]);
    for (path, _) in sandbox.files("new") {
        assert_eq!(sandbox.read(&path.replace("new/", "port/")), sandbox.read(&path));
    }
    let once = sandbox.files(".");
    sandbox.run("sync --to new --apply").passes();
    assert!(sandbox.files(".") == once);
}

/// For each seed, `old`, `new` and `port` as `type_out` makes them of a page before and after some
/// edits. Gives what the port is to be after the sync.
fn ports(
    count: u64,
    type_out: impl Fn([&Page; 2], &mut Rng) -> [String; 4],
) -> (Sandbox, Vec<(String, String)>) {
    let sandbox = Sandbox::with(&[]);
    let expected = seeds(count).enumerate().map(|(nth, mut rng)| {
        let old = Page::random(&mut rng);
        let new = (0..rng.usize(1..4)).fold(old.clone(), |page, _| edit::changed(&page, &mut rng));
        let [old, new, port, expected] = type_out([&old, &new], &mut rng);
        for (folder, text) in [("old", old), ("new", new), ("port", port)] {
            sandbox.write(&format!("{folder}/{nth}.md"), text.replace("\r\n", "\n"));
        }
        (format!("port/{nth}.md"), expected.replace("\r\n", "\n"))
    });
    let expected = expected.collect();
    (sandbox, expected)
}

/// Each file is as expected by `view`, or has a conflict; at most `percent` of them have one.
fn check(
    (sandbox, expected): (Sandbox, Vec<(String, String)>),
    view: fn(&str) -> String,
    percent: usize,
) {
    let conflicts = sync(&sandbox);
    let clean = Vec::from_iter(expected.iter().filter(|(path, _)| !conflicts.contains(path)));
    for (path, expected) in &clean {
        let (old, merged) = (sandbox.read(&path.replace("port/", "old/")), sandbox.read(path));
        assert_eq!(view(&merged), view(expected), "{path} was\n{old}");
    }
    assert!(100 * clean.len() >= (100 - percent) * expected.len(), "{conflicts:?}");
    for finding in sandbox.findings("unexplained") {
        assert!(conflicts.iter().any(|file| finding["file"] == **file), "{finding:#}");
    }
}

#[test]
fn a_copy_with_a_section_of_its_own_ends_as_upstreams_bytes_and_that_section() {
    const OWN: &str = "\n# Our own\n\nThis closing remark stays put.\n";
    let type_out = |pages: [&Page; 2], rng: &mut Rng| {
        let [old, new] = pages.map(|page| render(page, &mut rng.clone()));
        [old.clone(), new.clone(), old + OWN, new + OWN]
    };
    check(ports(300, type_out), str::to_owned, 1);
}

#[test]
fn a_port_that_is_wrapped_anew_renders_as_upstream_does() {
    let type_out = |pages: [&Page; 2], rng: &mut Rng| {
        let [old, new] = pages.map(|page| render(page, &mut rng.clone()));
        let is_plain = |line: &str| {
            ["Then ", "Now ", "Always ", "Gently ", "First "].iter().any(|it| line.starts_with(it))
        };
        let wrap = |(nth, paragraph): (usize, &str)| {
            let is_prose = is_plain(paragraph)
                && nth > 0
                && !paragraph.contains("\n=")
                && !paragraph.contains("\n-");
            if is_prose { paragraph.replacen(' ', "\n", 1) } else { paragraph.to_owned() }
        };
        let port = Vec::from_iter(old.split("\n\n").enumerate().map(wrap)).join("\n\n");
        [old, new.clone(), port, new]
    };
    check(ports(300, type_out), html, 1);
}

#[test]
fn edits_of_different_sections_both_arrive() {
    let type_out = |[old, new]: [&Page; 2], rng: &mut Rng| {
        let rest = Page { fields: Vec::new(), ..Page::random(rng) };
        let own = Page { fields: Vec::new(), ..edit::changed(&rest, rng) };
        let typed = |first: &Page, second: &Page| {
            let [first, second] =
                [first, second].map(|page| render(page, &mut rng.clone()).replace('\u{FEFF}', ""));
            // Each half has its own labels for links.
            format!(
                "{first}\n# The second half\n\nIt starts here.\n\n{}",
                second.replace("[r", "[s")
            )
        };
        [typed(old, &rest), typed(new, &rest), typed(old, &own), typed(new, &own)]
    };
    check(ports(300, type_out), html, 3);
}

#[test]
fn any_conflict_can_be_settled_either_way() {
    for side in ["upstream", "port"] {
        let (sandbox, _) = ports(400, |[old, new], rng| {
            let own = (0..3).fold(old.clone(), |page, _| edit::changed(&page, rng));
            let [old, new, port] = [old, new, &own].map(|page| render(page, &mut rng.clone()));
            [old, new, port, String::new()]
        });
        assert!(sync(&sandbox).len() > 40);
        let refused = settle(&sandbox, side);
        assert!(refused.len() <= 3, "{refused:?}");
        let fences = |text: String| {
            html(&text).matches("<pre>").count() - html(&text).matches("language-sh").count()
        };
        for (path, _) in sandbox.files("port") {
            assert_eq!(fences(sandbox.read(&path)), 0, "a fence has lost its partner in {path}");
        }
        assert!(!sandbox.read(DECISIONS).contains("TODO") && !sandbox.has("parity/conflicts.toml"));
    }
}

#[test]
fn a_script_merges_as_git_merges_it() {
    let sandbox =
        Sandbox::with(&[("old/a.md", "Dig."), ("new/a.md", "Dig."), ("port/a.md", "Dig.")]);
    for (nth, mut rng) in seeds(60).enumerate() {
        for side in ["old", "new", "port"] {
            let line = |line: usize| match rng.usize(..if side == "old" { 1 } else { 24 }) {
                1 => String::new(),
                2 => format!("echo {side} {line}\n"),
                3 => format!("echo {side} {line}\necho {line}\n"),
                _ => format!("echo {line}\n"),
            };
            sandbox.write(&format!("{side}/{nth}.sh"), String::from_iter((0..16).map(line)));
        }
    }
    let by_git = Vec::from_iter((0..60).map(|nth| {
        let files = ["port", "old", "new"].map(|side| format!("{side}/{nth}.sh"));
        (
            sandbox.command("git").args(["merge-file", "--stdout"]).args(&files).output().unwrap(),
            files,
        )
    }));
    let conflicts = sync(&sandbox);
    for (git, [path, ..]) in by_git {
        assert_eq!(conflicts.contains(&path), !git.status.success(), "{path}");
        assert!(!git.status.success() || sandbox.read(&path).as_bytes() == git.stdout, "{path}");
    }
}

use serde_json::json;

use crate::sandbox::{CONFIG, Sandbox, list, strings};

const TEXT: &str = "# Soup\n\nWash the leeks.\n\nAdd the stock.\n\nServe it hot.\n";

/// A committed workspace with one explained finding.
fn committed() -> (Sandbox, String) {
    let sandbox = Sandbox::pair(TEXT, &format!("{TEXT}\nWash up.\n"));
    sandbox.run("accept --all --reason Tidy.").passes();
    let commit = sandbox.commit(".", "Port");
    (sandbox, commit)
}

#[test]
fn it_says_what_fell_what_is_new_and_what_is_gone() {
    let (sandbox, commit) = committed();
    sandbox.write("port/a.md", "# Soup\n\nServe it hot.\n");
    sandbox.run("score --since HEAD").fails();
    sandbox.run("accept --all --reason Tinned. --prune").passes();
    sandbox.commit(".", "Cut");
    let score = sandbox.run("score --since HEAD~ --format json").passes().json();
    let (since, ids) = (&score["since"], strings(list(&score["findings"]), "id"));
    assert_eq!(
        [&since["commit"], &since["carried_percent"], &since["new"], &since["gone"]],
        [&json!(commit), &json!(100.0), &json!(ids), &json!(1)]
    );
    let run = sandbox
        .run("score --since HEAD~ --format markdown")
        .says("50.00% carried, down from 100.00%");
    run.says("**100.00% to 50.00%**: port/a.md")
        .says("**2 explained**: Tinned.")
        .says("<ins>Wash up.</ins>");
    sandbox.run("score --since HEAD").passes().says("No finding is new, and none is gone.");
    assert_eq!(sandbox.git(".", "status --porcelain"), "");
}

#[test]
fn diff_shows_only_what_is_new_and_that_part_can_be_answered() {
    let sandbox = Sandbox::pair(TEXT, &format!("{TEXT}\nWash up.\n"));
    sandbox.commit(".", "Port");
    sandbox.append("port/a.md", "\nSweep the floor. Lock the door.\n");
    let diff = sandbox.run("diff --since HEAD --format json").json();
    assert_eq!((&diff["total"], list(&diff["passages"][0]["findings"]).len()), (&json!(1), 2));
    sandbox
        .run(&format!("accept {} --reason Ours.", diff["passages"][0]["id"]))
        .says("Added 2 rows");
    assert_eq!(sandbox.open(), ["added"]);
}

#[test]
fn all_that_loosens_the_gate_is_named_and_nothing_that_tightens_it() {
    let (sandbox, _) = committed();
    let maps = sandbox.read(CONFIG);
    let strict = "[[forbid]]\ntext = 'tin'\n[[require]]\nfiles = 'port/a.md'\ntext = 'Serve'\n[lint]\nlinks = true\n[gate]\nfloor = 90\nmax-backlog = 0\n";
    sandbox.append(CONFIG, strict);
    let loosened = || {
        sandbox.run("score --since HEAD --allow moved --format json").json()["since"]["loosened"]
            .clone()
    };
    assert_eq!(loosened(), json!([]));
    sandbox.commit(".", "Strict");
    let loose = "[[exclude]]\nfiles = 'port/x'\nreason = 'Ours.'\n[[rename]]\nfrom = 'stock'\nto = 'broth'\nreason = 'Ours.'\n[gate]\nfloor = 80\nallow = 'dropped'\n";
    sandbox.write(CONFIG, maps + loose);
    sandbox.run("accept port --kind added --waive --reason Free.").passes();
    let expected = json!([
        "The floor fell from 90.00% to 80.00%",
        "max-backlog = 0 is gone",
        "allow lets dropped pass with no reason",
        "The lint of links is off",
        "New waiver of any added finding in port/**: Free.",
        "New exclusion of port/x: Ours.",
        "New rename of stock -> broth: Ours.",
        "No longer forbidden: tin",
        "No longer required: \"Serve\" in port/a.md",
        "No longer required: port/a.md",
    ]);
    assert_eq!(loosened(), expected);
}

#[cfg(unix)]
#[test]
fn the_past_is_audited_as_it_was_whatever_the_layout() {
    for (port, ignored) in [(".", ""), ("port", "upstream/\n")] {
        let sandbox = Sandbox::with(&[("kit/a.md", TEXT), ("top/sub/.gitignore", ignored)]);
        let run = |command: &str| sandbox.shell(&format!("cd top/sub && pstack-parity {command}"));
        sandbox.commit("kit", "First");
        sandbox.write(
            &format!("top/sub/{port}/a.md"),
            TEXT.replace("Add the stock.", "[Up](../../README.md)"),
        );
        sandbox.write("top/README.md", "Ours.\n");
        run("pin ../../kit --name kit").passes();
        run(&format!("init upstream/kit {port}")).passes();
        let then = run("score --format json").json();
        sandbox.commit("top", "Port");
        sandbox.append("kit/a.md", "\nEat it slowly.\n");
        sandbox.commit("kit", "Second");
        run("pin ../../kit --name kit").passes();
        let since = &run("score --since HEAD --format json").json()["since"];
        assert_eq!(since["carried_percent"], then["summary"]["carried_percent"]);
        assert_eq!((list(&since["new"]).len(), &since["gone"]), (1, &json!(0)), "{since}");
        assert!(since["loosened"][0].as_str().unwrap().starts_with("The pin of kit moved"));
    }
}

#[cfg(unix)]
#[test]
fn a_past_that_cannot_be_audited_gets_a_plain_answer() {
    let sandbox = Sandbox::pair(TEXT, TEXT);
    sandbox.run("score --since HEAD").refuses(&["repository"]);
    let config = sandbox.read(CONFIG);
    sandbox.remove(CONFIG);
    sandbox.commit(".", "Before");
    sandbox.write(CONFIG, "broken");
    sandbox.commit(".", "Broken");
    sandbox.write(CONFIG, config);
    sandbox.commit(".", "Mended");
    sandbox.run("score --since HEAD~2").passes().says("there was no workspace yet");
    sandbox.run("score --since HEAD~").passes().says("could not be audited (parity/config.toml:1");
    sandbox.run("score --since gone").refuses(&["no commit `gone`"]);
    let shallow =
        "git clone -q --depth=1 file://$PWD job && cd job && pstack-parity score --since HEAD~";
    sandbox.shell(shallow).refuses(&["shallow", "git fetch --unshallow"]);
}

#[cfg(unix)]
#[test]
fn in_a_partial_clone_only_the_workspace_is_fetched_and_all_at_once() {
    let sandbox = Sandbox::with(&[(
        "mono/docs/parity/config.toml",
        "[[map]]\nupstream = '../kit'\nport = 'port'\n",
    )]);
    for version in ["Stir.", "Stir well."] {
        for nth in 0..9 {
            sandbox.write(&format!("mono/kit/{nth}.md"), format!("Pot {nth}.\nStir."));
            sandbox.write(&format!("mono/docs/port/{nth}.md"), format!("Pot {nth}. {version}"));
            sandbox.write(&format!("mono/docs/notes/{nth}.txt"), format!("note {nth} {version}"));
            sandbox.write(&format!("mono/app/{nth}.c"), format!("code {nth} {version}"));
        }
        sandbox.commit("mono", version);
        sandbox.git("mono", "config uploadpack.allowFilter true");
    }
    let script = "git clone -q --filter=blob:none --sparse file://$PWD/mono job && cd job && \
                  git sparse-checkout set docs kit && \
                  GIT_TRACE=$PWD/../trace pstack-parity -C docs score --since HEAD^";
    sandbox.shell(script).fails().says("9 new findings");
    assert_eq!(sandbox.read("trace").matches("built-in: git fetch").count(), 1);
    let missing = sandbox.git("job", "rev-list --objects --missing=print HEAD");
    assert_eq!(missing.matches('?').count(), 18 + 9);
}

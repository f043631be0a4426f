use crate::sandbox::{CONFIG, Sandbox};

const LOCK: &str = "parity/upstream.lock";
const FILE: &str = "upstream/kit/a.md";

/// A repository in `origin`: `v1` is its first commit, which is returned, and `main` its second.
fn with_origin() -> (Sandbox, String) {
    let sandbox = Sandbox::with(&[
        ("origin/kit/a.md", "First.\n"),
        ("origin/kit/.claude-plugin/plugin.json", r#"{"version": "1.0.0"}"#),
        ("origin/other.md", "Other.\n"),
    ]);
    let first = sandbox.commit("origin", "One");
    sandbox.git("origin", "tag --annotate v1 --message v1");
    sandbox.git("origin", "branch old");
    sandbox.write("origin/kit/a.md", "Second.\n");
    sandbox.commit("origin", "Two");
    (sandbox, first)
}

fn pinned() -> Sandbox {
    let (sandbox, _) = with_origin();
    sandbox.run("pin origin --name kit --subdir kit").passes();
    sandbox.copy("upstream/kit", "port");
    sandbox.run("init upstream/kit port").passes();
    sandbox
}

#[test]
fn a_tag_a_branch_or_a_commit_is_pinned_from_a_folder_or_a_url() {
    let (sandbox, first) = with_origin();
    let url = format!("'file://{}'", sandbox.path("origin").display());
    for (source, rev) in
        ["origin", &url].iter().flat_map(|s| ["v1", "old", &first[..9]].map(|r| (s, r)))
    {
        sandbox.run(&format!("pin {source} --name kit --subdir kit")).passes();
        assert_eq!(sandbox.read(FILE), "Second.\n");
        sandbox.run(&format!("pin {source} --name kit --subdir kit --rev {rev}")).passes();
        assert_eq!(sandbox.read(FILE), "First.\n");
        let lock = sandbox.read(LOCK);
        assert!(lock.contains(&first) && lock.contains("1.0.0") && !lock.contains("other.md"));
    }
}

#[test]
fn a_failed_pin_leaves_everything_as_it_was() {
    let sandbox = pinned();
    sandbox.write("upstream/mine/notes.md", "Mine.");
    let before = [sandbox.files("upstream"), sandbox.files("parity")];
    for (arguments, word) in [
        ("origin --name kit --rev v9", "v9"),
        ("origin --name kit --subdir nowhere", "nowhere"),
        ("origin --name kit --subdir ../port", "inside"),
        ("origin --name kit --rev=--output=x", "option"),
        ("origin --name ../port", "name"),
        ("origin --name mine", "upstream/mine"),
        ("nowhere --name kit", "nowhere"),
    ] {
        sandbox.run(&format!("pin {arguments}")).refuses(&[word]);
    }
    assert!([sandbox.files("upstream"), sandbox.files("parity")] == before);
}

#[test]
fn editing_both_sides_hides_nothing_and_pin_restores_the_tree() {
    let sandbox = pinned();
    sandbox.write(FILE, "Second.\r\n");
    sandbox.run("score").passes();
    for path in ["a.md", "extra.md"] {
        ["upstream/kit", "port"]
            .iter()
            .for_each(|side| sandbox.write(&format!("{side}/{path}"), "New."));
    }
    ["upstream/kit", "port"]
        .iter()
        .for_each(|side| sandbox.remove(&format!("{side}/.claude-plugin")));
    assert_eq!(sandbox.open(), ["upstream-modified"; 3]);
    sandbox.run("accept --all --reason Ours.").passes();
    sandbox.run("score").fails().says("pstack-parity pin");

    sandbox.remove("upstream");
    sandbox.write("origin/kit/a.md", "Third.\n");
    sandbox.commit("origin", "Three");
    sandbox.run("score").refuses(&["pstack-parity pin"]);
    sandbox.run("pin").passes();
    assert_eq!(sandbox.read(FILE), "Second.\n");
}

#[test]
fn a_pinned_file_that_no_map_reaches_is_dropped() {
    let sandbox = pinned();
    sandbox.write("second/b.md", "One. Two.");
    sandbox.run("pin second --name more").passes();
    assert_eq!(sandbox.open(), ["file-dropped"]);
    sandbox.append(CONFIG, "[[exclude]]\nfiles = 'upstream/more'\nreason = 'Not taken.'\n");
    sandbox.run("score").passes().says("2 more excluded");
}

#[test]
fn a_lock_of_a_later_format_is_refused() {
    let sandbox = pinned();
    sandbox.replace(LOCK, "format = 1", "format = 2");
    sandbox.run("score").refuses(&["format 2"]);
}

#[cfg(unix)]
#[test]
fn links_stay_links_and_modes_are_kept() {
    let (sandbox, _) = with_origin();
    sandbox.shell("cd origin/kit && ln -s ../../secret link.md && chmod +x a.md").passes();
    sandbox.write("secret", "Private.");
    sandbox.commit("origin", "Three");
    sandbox.run("pin origin --name kit --subdir kit").passes();
    sandbox
        .shell("cd upstream/kit && test -x a.md && readlink link.md")
        .passes()
        .says("../../secret");
    assert!(["120000", "100755"].iter().all(|mode| sandbox.read(LOCK).contains(mode)));
}

#[test]
fn without_its_lock_a_score_says_that_upstream_is_not_pinned() {
    let sandbox = pinned();
    assert!(!sandbox.run("score").out.contains("not pinned"));
    sandbox.remove(LOCK);
    sandbox.run("score").says("upstream/kit is not pinned");
}

#[test]
fn a_folder_with_the_same_files_leaves_the_commit_in_the_lock() {
    let sandbox = pinned();
    let lock = sandbox.read(LOCK);
    sandbox.run("sync --to port --apply").passes();
    assert_eq!(sandbox.read(LOCK), lock);
}

#[test]
fn a_clone_is_locked_by_its_remote_if_that_has_the_commit() {
    let (sandbox, _) = with_origin();
    let url = "https://example.com/kit";
    let stand_in = format!("url.'file://{}'.insteadOf {url}", sandbox.path("origin").display());
    sandbox.git(".", &format!("config --global {stand_in}"));
    let clones = [("whole", ""), ("bare", "--bare"), ("tag", "--depth=1 --branch v1")];
    for (clone, options) in clones {
        sandbox.git(".", &format!("clone --quiet {options} {url} {clone}"));
        sandbox.run(&format!("pin {clone} --subdir kit")).passes();
        assert!(sandbox.read(LOCK).contains(&format!("kit]\norigin = \"{url}\"")), "{clone}");
    }
    sandbox.run("pin whole/kit --rev HEAD").passes();
    assert!(sandbox.read(LOCK).contains(url) && sandbox.read(LOCK).contains("subdir = \"kit\""));

    sandbox.git(".", "clone --quiet whole fork");
    sandbox.git("fork", &format!("remote add -f source {url}"));
    sandbox.run("pin fork --rev source/main --subdir kit --name kit").passes();
    assert!(sandbox.read(LOCK).contains(url));

    sandbox.write("whole/kit/a.md", "Unpushed.\n");
    sandbox.commit("whole", "Three");
    sandbox.run("pin whole --subdir kit --name kit").passes();
    assert!(sandbox.read(LOCK).contains("origin = \"whole\""));
}

#[test]
fn only_the_origin_can_tell_that_the_lock_was_edited_too() {
    let sandbox = pinned();
    sandbox.run("pin --check").passes().says("matches commit");
    let honest = sandbox.read(LOCK);
    sandbox.write(FILE, "Other.\n");
    sandbox.run("pin --check").fails().says("the copy differs from the lock in a.md");

    // The digests of the two texts, by `sha256sum`.
    let second = "2afb80cbbc29227e19f3de1605d87e5bfd561ca689835abf92096a66af79f600";
    let other = "3b09895c90b8d91c40add01d76fb8766d11fb9249cf8def9cbbabfb68580d9d6";
    sandbox.write("port/a.md", "Other.\n");
    sandbox.replace(LOCK, second, other);
    sandbox.run("score").passes();
    sandbox.run("pin --check").fails().says("the lock differs from its commit in a.md");

    sandbox.write(FILE, "Second.\n");
    let commit = sandbox.git("origin", "rev-parse HEAD");
    for (from, to) in
        [(&*commit, "main"), (&commit, &"7".repeat(40)), ("1.0.0", "2.0.0"), ("\"kit\"", "\"no\"")]
    {
        sandbox.write(LOCK, honest.replace(from, to));
        sandbox.run("pin --check").fails();
    }
    sandbox.write(LOCK, honest.replace("\"origin\"\ncommit", "\"ext::origin\"\n# commit"));
    sandbox.run("pin --check").fails().says("does not name");
    sandbox.write(LOCK, honest);
    sandbox.remove("origin");
    sandbox.run("pin --check").refuses(&["origin", "another machine"]);
}

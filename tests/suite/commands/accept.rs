use crate::sandbox::{BINARY, DECISIONS, HEADER, Sandbox, strings};

const UPSTREAM: &str = "Stir the pot well.\n\nTaste the soup often.\n\nServe it hot.\n";
const PORT: &str = "Stir the pan well.\n\nTaste the soup often.\n\nServe it hot.\n\nWash up.\n";

#[test]
fn findings_are_chosen_by_id_lines_kind_or_path() {
    let id = &strings(&Sandbox::pair(UPSTREAM, PORT).findings("unexplained"), "id")[0];
    for (target, left) in [
        (id.as_str(), &["added"][..]),
        ("port/a.md:5-9", &["reworded"]),
        ("--kind added", &["reworded"]),
        ("port", &[]),
        ("--all", &[]),
    ] {
        let sandbox = Sandbox::pair(UPSTREAM, PORT);
        let before = sandbox.score()["summary"]["carried"].clone();
        sandbox.run(&format!("accept {target} --reason Ours.")).passes();
        assert_eq!(sandbox.open(), left, "{target}");
        assert_eq!(sandbox.score()["summary"]["carried"], before);
    }
}

#[test]
fn nothing_is_written_for_a_bad_request_and_it_never_waits() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("accept").refuses(&["no terminal"]);
    sandbox.run("accept 00000000 --reason Ours.").refuses(&["00000000"]);
    sandbox.run("accept port/b.md --reason Ours.").refuses(&["port/b.md"]);
    sandbox.run("accept --all --reason TODO").refuses(&["must say why"]);
    sandbox.run("accept --all --reason Ours. --ref gone.md:1").refuses(&["gone.md"]);
    assert!(!sandbox.has(DECISIONS));
}

#[test]
fn a_whole_file_row_outlasts_formatting_and_nothing_else() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("accept port/a.md --whole-file --reason Rewritten.").passes();
    assert_eq!(sandbox.read(DECISIONS).lines().count(), 2);
    sandbox.replace("port/a.md", "well.\n\n", "**well**. ");
    sandbox.run("score").passes();
    sandbox.replace("port/a.md", "Wash up", "Dry up");
    sandbox.run("score").fails().says("Rewritten.");
    sandbox.run("accept --renew").passes();
    sandbox.run("score").passes();
    assert_eq!(sandbox.read(DECISIONS).lines().count(), 2);
}

#[test]
fn a_waiver_covers_what_comes_later_and_only_its_kind() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("accept port --kind added --waive --reason Ours.").passes();
    sandbox.append("port/a.md", "\nSweep the floor.\n");
    assert_eq!(sandbox.findings("waived").len(), 2);
    assert_eq!(sandbox.open(), ["reworded"]);
}

#[test]
fn renew_keeps_the_reason_and_prune_removes_only_stale_rows() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    sandbox.run("accept --all --reason Ours. --ref 'the thread'").passes();
    sandbox.write("port/a.md", UPSTREAM.replace("pot", "wok"));
    sandbox.run("accept --renew --prune").passes();
    let row = "port/a.md\treworded\tStir the pot well.\tStir the wok well.\tOurs.\tthe thread\tat the top level\n";
    assert_eq!(sandbox.read(DECISIONS), format!("{HEADER}{row}"));
}

#[test]
fn renew_gives_both_halves_of_a_split_sentence_its_reason() {
    let sandbox = Sandbox::pair("Stir.\n", "Stir.\n\n-u lid\n: The lid to put on the pot.\n");
    let row = "port/a.md\tadded\t\t-u lid : The lid to put on the pot.\tOurs.\t\tafter \"Stir.\"\n";
    sandbox.write(DECISIONS, format!("{HEADER}{row}"));
    sandbox.run("accept --renew").passes();
    assert_eq!(strings(&sandbox.findings("explained"), "reason"), ["Ours.", "Ours."]);
}

#[test]
fn renew_gives_an_item_in_a_comment_the_reason_of_the_whole_list() {
    let sandbox = Sandbox::pair(
        "Stir.\n\n<!--\n- leek\n- rice\n-->\n",
        "Stir.\n\n<!--\n- leek\n- egg\n-->\n",
    );
    let texts = "<!-- - leek - rice -->\t<!-- - leek - egg -->";
    sandbox.write(
        DECISIONS,
        format!("{HEADER}port/a.md\treworded\t{texts}\tOurs.\t\tat the top level\n"),
    );
    sandbox.run("accept --renew").passes();
    sandbox.run("score").passes();
}

#[test]
fn rows_go_in_sorted_and_the_rest_of_the_file_stays() {
    let sandbox = Sandbox::pair(UPSTREAM, PORT);
    let top = "# Ours\r\nowner\tfile\tkind\tupstream\tport\treason\tref\twhere\r\n# First\r\n";
    let last = "me\tport/z.txt\tfile-added\t\t\t Kept  as typed. \t\r\n";
    sandbox.write(DECISIONS, format!("{top}{last}"));
    sandbox.write("port/z.txt", "z");
    sandbox.run("accept --kind added --reason Ours.").passes();
    let text = sandbox.read(DECISIONS);
    assert!(text.ends_with(last), "{text}");
    assert_eq!(
        text.replace("\tport/a.md\tadded\t\tWash up.\tOurs.\t\tafter \"Serve it hot.\"\r\n", ""),
        [top, last].concat()
    );
}

#[test]
fn odd_texts_bind_again_and_make_no_formula_and_no_waiver() {
    let code = "```\n=SUM(A1)\n+1\n-1\n@me\n*\n\tif\t\"a\"\n  'b\n\"c\"\n# d\n<U+0009>\n007\n```\n";
    let sandbox = Sandbox::pair(UPSTREAM, &format!("{UPSTREAM}\n{code}"));
    sandbox.write("port/[id].md", "Ours.");
    sandbox.run("accept --all --reason =1+1").passes();
    sandbox.run("score").passes().says("0 waived, 12 explained");
    let text = sandbox.read(DECISIONS);
    assert!(text.split(['\t', '\n']).all(|cell| !cell.starts_with(['=', '+', '-', '@'])), "{text}");
}

#[test]
fn runs_at_once_lose_no_row() {
    let sandbox = Sandbox::pair(UPSTREAM, UPSTREAM);
    let paths: Vec<_> = (0..12).map(|nth| format!("port/{nth}.txt")).collect();
    paths.iter().for_each(|path| sandbox.write(path, path));
    let start =
        |path| sandbox.command(BINARY).args(["accept", "-q", "--reason=Ours.", path]).spawn();
    let runs: Vec<_> = paths.iter().map(|path| start(path).unwrap()).collect();
    runs.into_iter().for_each(|mut run| assert!(run.wait().unwrap().success()));
    sandbox.run("score").passes().says("12 explained");
}

#[test]
fn a_row_that_is_replaced_keeps_its_other_columns() {
    let sandbox = Sandbox::pair(UPSTREAM, &UPSTREAM.replace("pot", "wok"));
    let row = "port/a.md\treworded\tStir the pot well.\tStir the pan well.\tOurs.\tcook\n";
    sandbox.write(DECISIONS, HEADER.replace("ref", "owner") + row);
    sandbox.run("accept --renew").passes();
    assert!(
        sandbox
            .read(DECISIONS)
            .ends_with(&row.replace("pan", "wok").replace('\n', "\tat the top level\n"))
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_is_written_behind_its_link_and_never_outside_the_workspace() {
    let (sandbox, outside) = (Sandbox::pair(UPSTREAM, PORT), Sandbox::with(&[("d.tsv", HEADER)]));
    std::os::unix::fs::symlink(outside.path("d.tsv"), sandbox.path(DECISIONS)).unwrap();
    sandbox.run("accept --all --reason Ours.").refuses(&["is a link"]);
    sandbox.write("d.tsv", HEADER);
    sandbox.shell("ln -sf ../d.tsv parity/decisions.tsv").passes();
    sandbox.run("accept --all --reason Ours.").passes();
    assert!(sandbox.path(DECISIONS).is_symlink() && sandbox.read("d.tsv").contains("Ours."));
}

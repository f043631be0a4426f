use crate::sandbox::{CONFIG, DECISIONS, HEADER, Sandbox, strings};

const ADDED: &str = "\"Hot\" means 90, or more; no less.";

fn with_rows(rows: impl AsRef<str>) -> Sandbox {
    let sandbox = Sandbox::pair("Stir the pot well.", &format!("Stir the pan well.\n\n{ADDED}"));
    sandbox.write(DECISIONS, HEADER.to_owned() + rows.as_ref());
    sandbox
}

fn reworded(reason: &str, refs: &str) -> String {
    format!("port/a.md\treworded\tStir the pot well.\tStir the pan well.\t{reason}\t{refs}\t\n")
}

fn added() -> String {
    format!("port/a.md\tadded\t\t{ADDED}\tOurs.\t\t\n")
}

#[test]
fn the_file_reads_the_same_however_it_was_saved() {
    let clean = [HEADER.to_owned(), reworded("No pots.", ""), added()].concat();
    let cells = |change: &dyn Fn(Vec<String>) -> String| -> String {
        let split = |line: &str| line.split('\t').map(str::to_owned).collect();
        clean.lines().map(|line| change(split(line)) + "\n").collect()
    };
    let quoted = |separator: &str| {
        let quote = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
        cells(&|row| row.iter().map(quote).collect::<Vec<_>>().join(separator))
    };
    let utf_16 = |bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{FEFF}{clean}").encode_utf16().flat_map(bytes).collect()
    };
    let texts = [
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        format!("\u{FEFF}{clean}"),
        format!("Our reasons\n\n{}", clean.replace('\n', "\n\t\t\t\n\n# a comment\n")),
        clean.replace(HEADER, &HEADER.to_uppercase()).replace("added", "Added"),
        clean.replace("\t\n", "\n").trim_end().to_owned(),
        cells(&|row| row.into_iter().rev().collect::<Vec<_>>().join("\t")),
        cells(&|row| format!("extra\t{}", row.join("\t"))),
        quoted("\t"),
        quoted(","),
        quoted(";"),
    ];
    let sandbox = with_rows(reworded("No pots.", "") + &added());
    let expected = sandbox.run("score --format json").passes().out;
    let encodings = [utf_16(u16::to_le_bytes), utf_16(u16::to_be_bytes)];
    for bytes in texts.map(String::into_bytes).into_iter().chain(encodings) {
        sandbox.write(DECISIONS, &bytes);
        let saved = String::from_utf8_lossy(&bytes);
        assert_eq!(sandbox.run("score --format json").out, expected, "{saved}");
        // A row that is added takes the file's own form.
        sandbox.write("port/b.md", "Ours, \"all\" of it; truly.");
        sandbox.run("accept --all --reason 'A, \"b\"; c.'").passes();
        assert_eq!(strings(&sandbox.findings("explained"), "reason")[2], "A, \"b\"; c.", "{saved}");
        sandbox.remove("port/b.md");
    }
}

#[test]
fn every_bad_row_is_reported_in_one_run() {
    let rows = "port/a.md\tadde\t\tA.\tWhy.\n\nport/a.md added A. Why.\n\tadded\t\tA.\tWhy.\n\
                port/a.md\tadded\t\tA.\tWhy.\t\t\tmore\nport/a.md\tstale\t\t\tWhy.\n";
    let words = [".tsv:2", "`added`", ".tsv:4", ".tsv:5", ".tsv:6", ".tsv:7"];
    with_rows(rows).run("score").refuses(&words);
}

#[test]
fn an_unclosed_quote_swallows_no_row() {
    with_rows(reworded("\"Pans only", "") + &added().replace("Ours.", "Ours\""))
        .run("score")
        .passes();
}

#[test]
fn a_placeholder_is_no_reason_whatever_waiver_fits() {
    for reason in ["", "TODO", "tbd", "UNJUSTIFIED"] {
        let sandbox = with_rows(reworded(reason, "") + "**\t*\t*\t*\tAnything goes.\n");
        assert_eq!(sandbox.open(), ["reworded"], "{reason}");
    }
}

#[test]
fn a_row_covers_one_occurrence_and_one_that_covers_none_is_stale() {
    let sandbox = with_rows(reworded("No pots.", "") + &added());
    sandbox.append("port/a.md", &format!("\n\n{ADDED}"));
    assert_eq!(sandbox.open(), ["added"]);
    sandbox.write("port/a.md", "Stir the pan well.");
    assert_eq!(sandbox.open(), ["stale"]);
}

#[test]
fn an_edited_sentence_reopens_as_one_problem_with_its_old_reason() {
    let sandbox = with_rows(reworded("No pots.", "") + &added());
    sandbox.replace("port/a.md", "pan well", "pan well and often");
    assert_eq!(sandbox.open(), ["reworded"]);
    sandbox.run("score").fails().says("No pots.").says("accept --renew");
}

#[test]
fn backlog_passes_up_to_its_ceiling() {
    let sandbox = with_rows(reworded("Backlog: pans?", "") + &added());
    sandbox.run("score").passes().says("1 backlog");
    sandbox.append(CONFIG, "[gate]\nmax-backlog = 0\n");
    sandbox.run("score").fails().says("max-backlog");
}

#[test]
fn a_ref_must_resolve() {
    for (refs, resolves) in [
        ("notes/why.md:1-2; log.tsv#U3; see the thread", true),
        ("why.md:2", true),
        ("why.md:3", false),
        ("log.tsv#U4", false),
        ("gone.md:1", false),
    ] {
        let sandbox = with_rows(reworded("No pots.", refs) + &added());
        sandbox.write("notes/why.md", "One.\nTwo.\n");
        sandbox.write("notes/log.tsv", "id\twhy\nU3\tPans.\n");
        assert_eq!(sandbox.open().is_empty(), resolves, "{refs}");
    }
}

#[test]
fn added_text_stays_explained_when_its_paragraphs_break_elsewhere() {
    let texts = ["Stir.\n\nOur note:\nsalt it.\n", "Stir.\n\nOur note:\n\nsalt it.\n"];
    for [before, after] in [texts, [texts[1], texts[0]]] {
        let sandbox = Sandbox::pair("Stir.", before);
        sandbox.run("accept --all --reason Ours.").passes();
        sandbox.write("port/a.md", after);
        sandbox.run("score").passes();
        sandbox.replace("port/a.md", "salt", "burn");
        sandbox.run("score").fails();
    }
}

#[test]
fn an_explained_heading_tag_or_item_cannot_come_over_other_text_of_upstream() {
    const UPSTREAM: &str = "Boil it.\n\n- Stir it.\n";
    for (before, after) in [
        ("Boil it.\n\n- Stir it.\n\n# Never\n", "Boil it.\n\n# Never\n\n- Stir it.\n"),
        ("# Never\n\nBoil it.\n\n- Stir it.\n", "Boil it.\n\n# Never\n\n- Stir it.\n"),
        (
            "<del>\n\n</del>\n\nBoil it.\n\n- Stir it.\n",
            "<del>\n\nBoil it.\n\n</del>\n\n- Stir it.\n",
        ),
        ("Boil it.\n\n- Never:\n- Stir it.\n", "Boil it.\n\n- Never:\n  - Stir it.\n"),
    ] {
        let sandbox = Sandbox::pair(UPSTREAM, before);
        sandbox.run("accept --all --reason Ours.").passes();
        sandbox.run("score").passes();
        sandbox.write("port/a.md", after);
        assert_eq!(sandbox.open(), ["added"], "{after}");
        sandbox.run("score").says("it is now").says("Ours.");
    }
}

#[test]
fn a_typed_row_for_an_added_heading_needs_only_its_text() {
    let sandbox = Sandbox::pair("Stir it.", "# Soup\n\nStir it.");
    sandbox.write(DECISIONS, format!("{HEADER}port/a.md\tadded\t\tSoup\tOurs.\t\n"));
    sandbox.run("score").passes();
}

#[test]
fn joined_sentences_are_no_better_explained_than_the_worst_of_them() {
    for (second, status) in [("backlog\t", "backlog"), ("Ours.\tgone.md:1", "unexplained")] {
        let sandbox = Sandbox::pair("Stir.", "Stir.\n\nOur note: salt it.");
        let rows = format!(
            "port/a.md\tadded\t\tOur note:\tOurs.\t\nport/a.md\tadded\t\tsalt it.\t{second}\n"
        );
        sandbox.write(DECISIONS, format!("{HEADER}{rows}"));
        assert_eq!(strings(&sandbox.findings(status), "kind"), ["added"], "{second}");
    }
}

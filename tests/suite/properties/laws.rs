//! The four laws, on pages with templates and MDX. The judge is a reader of lines that shares no
//! code with the product. Each sentence has a mark of its own, such as `w17u`.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::merge::{settle, sync};
use super::seeds;
use crate::sandbox::{Sandbox, list};

/// What opens and closes each kind of enclosure. `@` stands for a mark.
const ENCLOSURES: [[&str; 2]; 4] = [
    ["{% if @ %}", "{% endif %}"],
    ["{{% note title=\"@\" %}}", "{{% /note %}}"],
    ["<Tip id=\"@\">", "</Tip>"],
    ["<details id=\"@\">", "</details>"],
];
const ELSE: &str = "{% else %}";

/// Writes blocks whose marks end in `side`.
struct Author {
    rng: Rng,
    side: char,
    marks: usize,
}

impl Author {
    fn mark(&mut self) -> String {
        self.marks += 1;
        format!("w{}{}", self.marks, self.side)
    }

    fn sentence(&mut self) -> String {
        let words =
            Vec::from_iter((0..4).map(|_| String::from_iter((0..5).map(|_| self.rng.lowercase()))));
        format!("Now {} {}.", self.mark(), words.join(" "))
    }

    fn edit(&mut self, page: &mut Vec<String>) {
        let at = self.rng.usize(..=page.len());
        let is_text = page.get(at).is_some_and(|block| block.starts_with(['N', '-', '`', '#']));
        match self.rng.usize(..11) {
            0 => page.insert(at, format!("## {}", self.sentence().trim_end_matches('.'))),
            1 => page.insert(at, format!("```sh\nrun {}\n```", self.mark())),
            2 => page.insert(at, format!("- {}\n- {}", self.sentence(), self.sentence())),
            3 if is_text => drop(page.remove(at)),
            4 if is_text => page[at] = page[at].replacen("Now ", "Now slowly ", 1),
            5 if is_text => {
                let block = page.remove(at);
                page.insert(self.rng.usize(..=page.len()), block);
            }
            6 | 7 if is_text => {
                let [open, close] = ENCLOSURES[self.rng.usize(..ENCLOSURES.len())];
                page.insert(at + 1, close.to_owned());
                page.insert(at, self.sentence());
                page.insert(at, open.replace('@', &self.mark()));
            }
            8 if at > 1
                && page[at - 2].starts_with("{% if")
                && !page.contains(&ELSE.to_owned()) =>
            {
                if page[at - 1].starts_with('N') {
                    page.insert(at, ELSE.to_owned());
                }
            }
            9 if !page.iter().any(|block| block.starts_with("import")) => {
                page.insert(0, format!("import Map from './{}';", self.side));
            }
            _ => page.insert(at, self.sentence()),
        }
    }

    fn edited(rng: &mut Rng, side: char, page: &[String], edits: usize) -> Vec<String> {
        let mut author = Self { rng: rng.fork(), side, marks: 0 };
        let mut page = page.to_vec();
        (0..edits).for_each(|_| author.edit(&mut page));
        page
    }
}

/// For each mark, the lines that open what it is inside. Panics unless all is whole and there once.
fn places(text: &str) -> BTreeMap<&str, Vec<&str>> {
    let mut open = Vec::<&str>::new();
    let mut places = BTreeMap::new();
    for line in text.lines() {
        let is_mark =
            |word: &&str| word.starts_with('w') && word.contains(|c: char| c.is_ascii_digit());
        for mark in line.split([' ', '"']).filter(is_mark) {
            assert!(places.insert(mark, open.clone()).is_none(), "{mark} is twice in\n{text}");
        }
        if let Some([opener, _]) = ENCLOSURES.iter().find(|[_, close]| *close == line) {
            open.pop_if(|last| *last == ELSE);
            assert!(open.pop().is_some_and(|last| last[..4] == opener[..4]), "{line} in\n{text}");
        } else if line == "```" {
            assert_eq!(open.pop(), Some("```sh"), "{text}");
        } else if line.starts_with(['{', '<', '`']) {
            open.push(line);
        }
    }
    assert!(open.is_empty(), "{open:?} in\n{text}");
    places
}

#[test]
fn what_a_sync_and_an_answer_write_obeys_the_laws() {
    const PAGES: u64 = 400;
    let sandbox = Sandbox::with(&[]);
    let mut pages = Vec::new();
    for (nth, mut rng) in seeds(PAGES).enumerate() {
        let old = Author::edited(&mut rng, 'o', &[], 10);
        let new = Author::edited(&mut rng, 'u', &old, 3);
        let port = Author::edited(&mut rng, 'p', &old, 3);
        let [old, new, port] = [old, new, port].map(|blocks| blocks.join("\n\n") + "\n");
        for (folder, text) in [("old", &old), ("new", &new), ("port", &port)] {
            sandbox.write(&format!("{folder}/{nth}.mdx"), text);
        }
        pages.push((format!("port/{nth}.mdx"), new, port));
    }

    let conflicts = sync(&sandbox);
    assert!(conflicts.len() > 40);
    for (path, new, port) in &pages {
        let text = sandbox.read(path);
        let [in_new, in_port, in_result] = [new, port, &text].map(|text| places(text));
        for (mark, place) in &in_result {
            let is_on_one_side = in_new.contains_key(mark) != in_port.contains_key(mark);
            let known = [&in_new, &in_port].map(|side| side.get(mark));
            let is_among_moved = mark.ends_with('u') && in_port.values().any(|it| it == place);
            let is_right = !is_on_one_side || known.contains(&Some(place)) || is_among_moved;
            assert!(is_right, "{mark} of {path}:\n{new}\n=====\n{port}\n=====\n{text}");
        }
        assert!(text.matches("import Map").count() < 2, "{path}");
    }
    for finding in sandbox.findings("unexplained") {
        assert!(conflicts.iter().any(|file| finding["file"] == **file), "{finding:#}");
    }

    // Taking upstream's side gives up what the conflict shows as the port's.
    let shown = sandbox.run("resolve --format json").json();
    let is_shown = |path: &str, mark: &str| {
        list(&shown)
            .iter()
            .any(|it| it["file"] == path && it["port"].as_str().unwrap().contains(mark))
    };
    let refused = settle(&sandbox, "upstream");
    assert!(refused.len() <= 4, "{refused:?}");
    for (path, new, port) in &pages {
        let text = sandbox.read(path);
        let in_result = places(&text);
        let own = places(port).into_keys().filter(|mark| mark.ends_with('p'));
        let lost = Vec::from_iter(
            own.filter(|mark| !in_result.contains_key(mark) && !is_shown(path, mark)),
        );
        assert!(lost.is_empty(), "{lost:?} of {path}:\n{new}\n=====\n{port}\n=====\n{text}");
    }
    sandbox.run("score").passes();
}

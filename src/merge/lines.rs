//! The merge of scripts, JSON and other text that is not Markdown: by line, as git does it.

use std::ops::Range;

use super::change::Standing;
use crate::align::lines;
use crate::model::whole_lines;
use crate::text::yaml_values::is_sound_yaml;

/// Lines of `old` that upstream changed, with those of the port that touch them.
pub struct Hunk<'a> {
    /// Those of the old, the new and the port's file.
    pub texts: [&'a str; 3],
    /// Its bytes in the port.
    pub port: Range<usize>,
    pub standing: Standing,
    /// Whether it stands or falls with the other hunks that are tied.
    pub is_tied: bool,
}

impl Hunk<'_> {
    fn tie(&mut self, standing: &Standing) {
        self.is_tied = true;
        if matches!(self.standing, Standing::Ready) {
            self.standing = standing.clone();
        }
    }

    /// Whether it opens or closes something, as an `if` does without its `fi`.
    fn is_half(&self) -> bool {
        nesting(self.texts[0]) != nesting(self.texts[1])
    }
}

/// The hunks that upstream changed, and the port does not have already.
pub fn hunks([old, new, port]: [&str; 3]) -> Vec<Hunk<'_>> {
    let starts = [old, new, port].map(|text| {
        let ends = whole_lines(text).scan(0, |end, line| {
            *end += line.len();
            Some(*end)
        });
        Vec::from_iter(std::iter::once(0).chain(ends))
    });
    let side =
        |side: usize, text| lines::hunks(old, text).into_iter().map(move |hunk| (side, hunk));
    let mut all: Vec<_> = side(1, new).chain(side(2, port)).collect();
    all.sort_by_key(|(_, hunk)| hunk.0.start);
    // For each side, a line of `old` and the line that it is there.
    let (mut all, mut level, mut hunks) = (all.into_iter().peekable(), [(0, 0); 3], Vec::new());
    while let Some((_, (first, _))) = all.peek() {
        let line = |level: &[(usize, usize); 3], side: usize, at: usize| {
            starts[side][level[side].1 + at - level[side].0]
        };
        let (from, mut end) = ([0, 1, 2].map(|side| line(&level, side, first.start)), first.end);
        while let Some((side, (before, after))) = all.next_if(|(_, hunk)| hunk.0.start <= end) {
            (end, level[side]) = (end.max(before.end), (before.end, after.end));
        }
        let bytes = [0, 1, 2].map(|side| from[side]..line(&level, side, end));
        let texts = [0, 1, 2].map(|side| &[old, new, port][side][bytes[side].clone()]);
        if texts[1] != texts[0] && texts[1] != texts[2] {
            hunks.push(Hunk {
                texts,
                port: bytes[2].clone(),
                standing: if texts[2] == texts[0] {
                    Standing::Ready
                } else {
                    Standing::Conflict(None, None)
                },
                is_tied: false,
            });
        }
    }
    hunks
}

/// Holds back the hunks that cannot go ahead without those that are held already.
pub fn grow(hunks: &mut [Hunk<'_>], path: &str, texts: [&str; 3]) {
    if let Some(half) =
        hunks.iter().find(|it| it.is_half() && !matches!(it.standing, Standing::Ready))
    {
        let standing = half.standing.clone();
        hunks.iter_mut().filter(|it| it.is_half()).for_each(|it| it.tie(&standing));
    }
    let merged = written(texts[2], hunks).0;
    if validators(path)
        .iter()
        .any(|is_valid| texts.iter().all(|text| is_valid(text)) && !is_valid(&merged))
    {
        let standing = Standing::blocked("the merged file would not be valid");
        hunks.iter_mut().for_each(|it| it.tie(&standing));
    }
}

/// The port with the ready hunks made, and the bytes of each hunk in that.
pub fn written(port: &str, hunks: &[Hunk<'_>]) -> (String, Vec<Range<usize>>) {
    let (mut text, mut done, mut spans) = (String::new(), 0, Vec::new());
    for hunk in hunks {
        text += &port[done..hunk.port.start];
        let own = hunk.texts[if matches!(hunk.standing, Standing::Ready) { 1 } else { 2 }];
        spans.push(text.len()..text.len() + own.len());
        text += own;
        done = hunk.port.end;
    }
    (text + &port[done..], spans)
}

/// For each kind of bracket and shell block, how many more some code opens than it closes.
pub fn nesting(code: &str) -> [isize; 6] {
    const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];
    const BLOCKS: [[&str; 2]; 3] = [["if", "fi"], ["case", "esac"], ["do", "done"]];
    let mut open = [0; 6];
    for line in code.lines().filter(|line| !line.trim_start().starts_with('#')) {
        let line = line.split_once(" #").map_or(line, |(code, _)| code);
        let commands =
            || line.split([';', '&', '|']).filter_map(|command| command.split_whitespace().next());
        let brackets = BRACKETS.map(|ends| ends.map(|end| line.matches(end).count()));
        let blocks =
            BLOCKS.map(|ends| ends.map(|end| commands().filter(|word| *word == end).count()));
        for (open, [opens, closes]) in open.iter_mut().zip(brackets.into_iter().chain(blocks)) {
            *open += opens as isize - closes as isize;
        }
    }
    open
}

/// The checks that a file of this name can pass. Only the one for YAML sees a key that comes twice.
fn validators(path: &str) -> &'static [fn(&str) -> bool] {
    match path.rsplit_once('.').map(|(_, extension)| extension) {
        Some("json") => &[
            |text| serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok(),
            |text| is_sound_yaml(&text.replace('\t', " ")),
        ],
        Some("toml") => &[|text| text.parse::<toml::Table>().is_ok()],
        Some("yml" | "yaml") => &[is_sound_yaml],
        _ => &[],
    }
}

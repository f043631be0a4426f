//! The laws for scripts, JSON and other text that is not Markdown.

use super::code::{CodeNames, without_comment};
use super::violation::Violation;
use crate::merge::cause::Cause;
use crate::model::whole_lines;
use crate::text::yaml_values::is_sound_yaml;

/// Where the `result` for the file at `path` breaks a law.
pub fn check(path: &str, [old, new, port]: [&str; 3], result: &str) -> Vec<Violation> {
    if result == port || result == new && port == old {
        return Vec::new();
    }
    let is_invalid =
        |is_valid: &fn(&str) -> bool| is_valid(new) && is_valid(port) && !is_valid(result);
    let [in_old, in_new, in_port, in_result] = [old, new, port, result].map(nesting);
    let is_half_open = |kind: usize| {
        let both = in_port[kind] + in_new[kind] - in_old[kind];
        in_new[kind] == in_port[kind] && ![in_port[kind], both].contains(&in_result[kind])
    };
    if validators(path).iter().any(is_invalid) || (0..in_result.len()).any(is_half_open) {
        return vec![Violation::at(Cause::NotWhole, path, 0)];
    }
    names(result).violations(&names(new), &names(port))
}

fn names(code: &str) -> CodeNames<'_> {
    CodeNames::of(whole_lines(code).scan(0, |end, line| {
        *end += line.len();
        Some((line, *end - line.len(), !line.starts_with([' ', '\t'])))
    }))
}

/// For each kind of bracket and shell block, how many more some code opens than it closes.
pub fn nesting(code: &str) -> [isize; 6] {
    const BRACKETS: [[char; 2]; 3] = [['(', ')'], ['[', ']'], ['{', '}']];
    const BLOCKS: [[&str; 2]; 3] = [["if", "fi"], ["case", "esac"], ["do", "done"]];
    let mut open = [0; 6];
    for line in code.lines().map(without_comment) {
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

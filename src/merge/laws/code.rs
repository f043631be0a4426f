//! Finds the names that lines of code define and use, by heuristics that fit most common languages.

use foldhash::HashMap;

use super::violation::{Text, Violation};
use crate::merge::cause::Cause;
use crate::text::words;

/// Keywords that declare the name after them. Such a name may be declared only once in its scope.
const DECLARATIONS: [&str; 7] = ["def", "function", "fn", "func", "class", "const", "import"];

/// The keywords that start a function, which are the first four of `DECLARATIONS`.
const FUNCTION_KEYWORDS: &[&str] = DECLARATIONS.split_at(4).0;

/// The lines of code that mention one identifier, each given by its byte offset.
#[derive(Default)]
struct Mentions {
    assigned: Vec<usize>,
    /// The lines that declare the identifier in a way that must not be repeated, such as a top-level `def` or
    /// `const`.
    declared: Vec<usize>,
    used: Vec<usize>,
}

#[derive(Default)]
pub struct CodeNames<'a>(HashMap<&'a str, Mentions>);

impl<'a> CodeNames<'a> {
    /// Collects the names in `lines`, given as `(text, byte offset, whether the line is at file scope)`.
    pub fn of(lines: impl Iterator<Item = (&'a str, usize, bool)>) -> Self {
        let mut names = Self::default();
        lines.for_each(|(line, at, is_global)| names.read(line, at, is_global));
        names
    }

    fn read(&mut self, line: &'a str, at: usize, is_global: bool) {
        let code = without_comment(line);
        let is_import = code.starts_with("import ") && code.contains(" from ");
        let is_signature = code.split(' ').any(|word| FUNCTION_KEYWORDS.contains(&word));
        let mut rest = code;
        let mut before = "";
        while let Some(start) = rest.find(is_in_name) {
            let is_member = rest[..start].ends_with(['.', '-', '/']);
            let name;
            (name, rest) = rest[start..]
                .split_at(rest[start..].find(|c| !is_in_name(c)).unwrap_or(rest.len() - start));
            if !is_member {
                let is_imported = is_import
                    && rest.contains(" from ")
                    && !rest.starts_with(" as ")
                    && !["import", "as", "type"].contains(&name);
                let is_declared = is_imported
                    || !is_import && DECLARATIONS.contains(&before)
                    || before.is_empty() && rest.starts_with("() {");
                let value = rest.trim_start_matches([' ', ':']).strip_prefix('=');
                let head = code[..code.len() - rest.len() - name.len()].trim_end();
                let is_parameter =
                    is_signature && head.ends_with(['(', ',']) && !head.contains(')');
                let is_assigned = is_declared
                    || is_parameter
                    || ["for", "as", "let", "var"].contains(&before)
                    || value.is_some_and(|it| !it.starts_with(['=', '>', '~']));
                let mentions = self.0.entry(name).or_default();
                if is_assigned { &mut mentions.assigned } else { &mut mentions.used }.push(at);
                mentions.declared.extend((is_declared && is_global).then_some(at));
            }
            before = name;
        }
    }

    /// Records a use of `name` outside code, such as the component in an MDX tag `<Tabs>`.
    pub fn note_use(&mut self, name: &'a str, at: usize) {
        self.0.entry(name).or_default().used.push(at);
    }

    /// Returns a violation for each identifier that the merged file, `self`, declares twice or uses without defining.
    /// A fault that `new` or `port` already had is allowed.
    pub fn violations(&self, new: &CodeNames<'_>, port: &CodeNames<'_>) -> Vec<Violation> {
        let is_unset = |it: &Mentions| it.assigned.is_empty() && !it.used.is_empty();
        let violations = self.0.iter().filter_map(|(&name, made)| {
            let sides = [(Text::New, new), (Text::Port, port)];
            let sides =
                sides.into_iter().filter_map(|(text, names)| Some((text, names.0.get(name)?)));
            let known = sides.clone().map(|(_, mentions)| mentions);
            let is_twice =
                made.declared.len() > known.clone().map(|it| it.declared.len()).fold(1, usize::max);
            let is_gone = is_unset(made)
                && known.clone().any(|it| !it.assigned.is_empty())
                && !known.clone().any(is_unset);
            let (cause, lines) = match (is_twice, is_gone) {
                (true, _) => (Cause::NameTwice, &made.declared),
                (_, true) => (Cause::NameGone, &made.used),
                _ => return None,
            };
            // If the identifier is undefined, count every line that mentions it in upstream or the port as a cause.
            // Undoing only some of those edits could leave it half renamed, which would break the code.
            let mut culprits = Vec::from_iter(lines.iter().map(|&at| (Text::Result, at)));
            for (text, Mentions { assigned, used, .. }) in sides.filter(|_| is_gone) {
                culprits.extend(assigned.iter().chain(used).map(|&at| (text, at)));
            }
            Some(Violation { culprits, ..Violation::at(cause, name, lines[0]) })
        });
        let mut violations = Vec::from_iter(violations);
        violations.sort_by(|a, b| (a.at, &a.subject).cmp(&(b.at, &b.subject)));
        violations
    }
}

fn is_in_name(c: char) -> bool {
    words::joins(c) || c == '_'
}

pub fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with('#') || line.trim_start().starts_with("//") {
        return "";
    }
    [" #", " //"].into_iter().fold(line, |code, sign| code.split_once(sign).map_or(code, |it| it.0))
}

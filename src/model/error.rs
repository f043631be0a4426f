//! The error type, which says why a command could not run. A difference from upstream is a finding, never an error.

use std::fmt;

use super::visible::show;

/// The result of anything that can fail to run.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// One or more problems, each with its file and line where those are known.
#[derive(Debug)]
pub struct Error {
    problems: Vec<String>,
}

impl Error {
    /// Creates an error that is about no particular file.
    pub(crate) fn new(message: impl fmt::Display) -> Self {
        Self { problems: vec![message.to_string()] }
    }

    /// Creates an error about the file at `path`.
    pub(crate) fn in_file(path: &str, message: impl fmt::Display) -> Self {
        Self::new(format_args!("{path}: {message}"))
    }

    /// Creates an error about one line of the file at `path`.
    pub(crate) fn on_line(path: &str, line: usize, message: impl fmt::Display) -> Self {
        Self::new(format_args!("{path}:{line}: {message}"))
    }

    /// Appends `, or REMEDY` to each problem's message. Use it when the messages already end with advice, to offer a
    /// second way out.
    pub(crate) fn or(mut self, remedy: &str) -> Self {
        self.problems.iter_mut().for_each(|problem| problem.extend([", or ", remedy]));
        self
    }

    /// Combines the problems of two errors.
    pub(crate) fn and(mut self, other: Self) -> Self {
        self.problems.extend(other.problems);
        self
    }

    /// Returns all the values if every result is `Ok`. Otherwise returns all the problems, so that one run reports
    /// every mistake.
    pub(crate) fn gather<T>(results: impl IntoIterator<Item = Result<T>>) -> Result<Vec<T>> {
        let results = results.into_iter();
        let mut values = Vec::with_capacity(results.size_hint().0);
        let mut problems = Vec::new();
        for result in results {
            match result {
                Ok(value) => values.push(value),
                Err(error) => problems.extend(error.problems),
            }
        }
        if problems.is_empty() { Ok(values) } else { Err(Self { problems }) }
    }

    /// Returns each problem as one line, with control characters escaped so that it is safe to print.
    pub fn problems(&self) -> impl Iterator<Item = impl fmt::Display> {
        self.problems.iter().map(|problem| show(problem))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lines: Vec<_> = self.problems().map(|problem| problem.to_string()).collect();
        f.write_str(&lines.join("\n"))
    }
}

impl std::error::Error for Error {}

/// Returns a suffix for an error message that suggests the name in `known` closest to `typed`. The suffix is empty if
/// `known` is empty.
pub fn nearest(typed: &str, known: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    /// The most characters of a mistyped name to compare with the known names. Longer input would make that slow.
    const MAX_TYPED_CHARS: usize = 200;
    let typed: String = typed.to_lowercase().chars().take(MAX_TYPED_CHARS).collect();
    let distance = |name: &str| strsim::damerau_levenshtein(&typed, &name.to_lowercase());
    let best =
        known.into_iter().map(|name| (distance(name.as_ref()), name.as_ref().to_owned())).min();
    best.map_or_else(String::new, |(_, name)| format!("; the nearest is `{name}`"))
}

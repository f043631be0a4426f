//! Finds the stored conflicts in the port's current text, and computes the file edits for the user's answer to them.

use super::in_text::{Checked, TextConflicts};
use super::shown::OpenConflict;
use super::whole_file::{self, check_free, new_files, text_of};
use crate::audit::Snapshot;
use crate::audit::compare::brief;
use crate::formats::conflicts::{Base, Conflict};
use crate::merge::files::context::Context;
use crate::merge::renames::usage::RenameUsage;
use crate::merge::writes::Write;
use crate::model::{Error, File, LineNumbers, Result, with_line_ends_of, with_line_feeds};

/// The user's answer to a conflict: which text the port should have.
#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Upstream,
    Port,
    /// The text that combines upstream's edit and the port's edit word by word. Not every conflict has one.
    Merged,
    Text(String),
}

/// The file edits and the warnings that result from the user's answer to conflicts.
#[derive(Default)]
pub struct Answered {
    pub writes: Vec<Write>,
    pub warnings: Vec<Warning>,
}

/// A problem that the user's answer to a conflict causes, such as a link label defined twice. The answer is
/// applied anyway.
pub struct Warning {
    pub file: String,
    pub line: usize,
    /// What the warning is about: a sentence, or a name such as a link label.
    pub subject: String,
    /// What happened to the subject, such as "is now defined twice".
    pub effect: &'static str,
}

pub struct Resolver<'a> {
    pub snapshot: &'a Snapshot,
    pub usage: &'a RenameUsage,
}

/// Returns the key by which conflicts are sorted and grouped. Conflicts about text get the same key if they have the
/// same port file and upstream file, so that one merge handles them all.
fn merge_key(conflict: &Conflict) -> (&str, bool, &str) {
    (&conflict.file, !matches!(conflict.base, Base::Text(_)), &conflict.upstream)
}

impl Resolver<'_> {
    /// Looks up the current texts of the `stored` conflicts. The result is sorted by file and line.
    pub fn open(&self, mut stored: Vec<&Conflict>) -> Result<Vec<OpenConflict>> {
        stored.sort_by_key(|it| merge_key(it));
        let groups = Vec::from_iter(stored.chunk_by(|a, b| merge_key(a) == merge_key(b)));
        let open = self.snapshot.loader.pass(&groups, |_, group| {
            let port = text_of(self.snapshot.port.get(&group[0].file))?;
            #[expect(clippy::redundant_closure_for_method_calls, reason = "it needs any lifetime")]
            match self.in_text(group, &port, |it| it.open())? {
                Some(open) => Ok(open),
                None => group.iter().map(|it| self.without_texts(it)).collect(),
            }
        })?;
        let mut open = open.concat();
        open.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
        Ok(open)
    }

    fn without_texts(&self, stored: &Conflict) -> Result<OpenConflict> {
        if !matches!(stored.base, Base::Text(_)) {
            return whole_file::open(stored, self.snapshot);
        }
        let (old, new) = stored.hunks().iter().map(|it| (&*it.old, &*it.new)).unzip();
        Ok(OpenConflict::new(stored, [old, new, stored.port.clone()]))
    }

    /// Runs `work` on a `group` of conflicts in one file, whose current text is `port`.
    ///
    /// Returns `None` if one of the conflicts is not about text within the file. Also returns `None` if the pinned
    /// upstream file no longer has the upstream text that one of the conflicts recorded.
    fn in_text<T>(
        &self,
        group: &[&Conflict],
        port: &str,
        work: impl FnOnce(&TextConflicts<'_>) -> Result<T>,
    ) -> Result<Option<T>> {
        let Self { snapshot, usage } = self;
        if group.iter().any(|it| it.hunks().is_empty()) {
            return Ok(None);
        }
        let pinned = text_of(snapshot.upstream.get(&group[0].upstream))?;
        let fits = group.iter().all(|it| it.fits(&pinned));
        let conflicts =
            TextConflicts { snapshot, usage, conflicts: group.to_vec(), pinned: &pinned, port };
        fits.then(|| work(&conflicts)).transpose()
    }

    /// Computes the writes that apply `answer` to the `chosen` conflicts. `all` lists every open conflict.
    pub fn answer(
        &self,
        all: &[OpenConflict],
        mut chosen: Vec<&OpenConflict>,
        answer: &Answer,
        context: &Context<'_>,
    ) -> Result<Answered> {
        let mut answered = Answered::default();
        if *answer == Answer::Port {
            return Ok(answered);
        }
        for conflict in &chosen {
            check_answerable(conflict, answer)?;
        }
        chosen.retain(|it| !matches!(it.base, Base::Term { .. }));
        chosen.sort_by_key(|it| merge_key(it));
        for in_file in chosen.chunk_by(|a, b| a.file == b.file) {
            let path = &*in_file[0].file;
            let mut wholes =
                in_file.iter().filter(|it| matches!(it.base, Base::Nothing | Base::File(_)));
            if let Some(whole) = wholes.next() {
                if let Some(other) = wholes.find(|it| it.upstream != whole.upstream) {
                    return Err(belongs_to(path, &other.upstream));
                }
                answered.writes.extend(self.replace(whole, answer, context)?);
                continue;
            }
            let port = self
                .snapshot
                .port
                .get(path)
                .ok_or_else(|| Error::in_file(path, "is gone since the sync"))?;
            let mut text = text_of(Some(port))?;
            let mut new_path = path;
            for group in in_file.chunk_by(|a, b| merge_key(a) == merge_key(b)) {
                if let Base::Path(to) = &group[0].base {
                    check_free(to, self.snapshot)?;
                    new_path = to;
                    continue;
                }
                let others = Vec::from_iter(
                    all.iter()
                        .map(|it| &it.stored)
                        .filter(|it| merge_key(it) == merge_key(group[0])),
                );
                let violations;
                (text, violations) = self.write(&others, group, &text, answer, context)?;
                let lines = LineNumbers::new(&text);
                for violation in &violations {
                    if violation.is_final() {
                        let near = brief(&violation.subject);
                        return Err(by_hand(
                            group[0],
                            &format!("that would break the file at {near}"),
                        ));
                    }
                    let warning = |effect| Warning {
                        file: path.to_owned(),
                        line: lines.of(&(violation.at..violation.at)),
                        subject: violation.subject.clone(),
                        effect,
                    };
                    answered.warnings.extend(violation.cause.effect().map(warning));
                }
            }
            let text = with_line_ends_of(&port.text()?.unwrap_or_default(), &text);
            answered.writes.push(Write::text(port, new_path, text, None)?);
        }
        Ok(answered)
    }

    fn write(
        &self,
        all: &[&Conflict],
        chosen: &[&OpenConflict],
        port: &str,
        answer: &Answer,
        context: &Context<'_>,
    ) -> Result<Checked> {
        let waivers = context.given.in_new_file(&chosen[0].file);
        let checked = self.in_text(all, port, |conflicts| match answer {
            Answer::Text(typed) => {
                conflicts.typing(chosen[0], &with_line_feeds(typed))?.ok_or_else(|| {
                    by_hand(chosen[0], "this conflict is in several places, and --text fills one")
                })
            }
            _ => conflicts.taking(chosen, &waivers, *answer == Answer::Merged),
        })?;
        checked.ok_or_else(|| {
            by_hand(chosen[0], "the pinned upstream no longer has the text of this conflict")
        })
    }

    /// Returns the writes that apply `answer` to a conflict about a whole file or folder.
    fn replace(
        &self,
        conflict: &OpenConflict,
        answer: &Answer,
        context: &Context<'_>,
    ) -> Result<Vec<Write>> {
        let path = &*conflict.file;
        let port = self.snapshot.port.get(path);
        let adopted = |upstream: &File, path: &str| {
            let port = self.snapshot.port.get(path);
            let Snapshot { upstream: all, config, .. } = self.snapshot;
            let is_rival = |it: &&File| {
                it.path != upstream.path && config.destination(&it.path).as_deref() == Some(path)
            };
            if port.is_none() {
                check_free(path, self.snapshot)?;
            } else if conflict.base == Base::Nothing
                && let Some(rival) = all.iter().find(is_rival)
            {
                return Err(belongs_to(path, &rival.path));
            }
            Ok(Write::blob(port, path, context.content_for_new_file(upstream, path)?))
        };
        match (answer, self.snapshot.upstream.get(&conflict.upstream), port) {
            (Answer::Text(text), _, Some(port)) => {
                Ok(vec![Write::text(port, path, text.clone(), None)?])
            }
            (Answer::Text(text), Some(_), None) => {
                check_free(path, self.snapshot)?;
                Ok(vec![Write::blob(None, path, File::new(path, text)?.blob()?)])
            }
            (Answer::Text(_), None, None) => {
                Err(Error::in_file(path, "is a folder, and has no text"))
            }
            (_, Some(upstream), _) => Ok(vec![adopted(upstream, path)?]),
            (_, None, Some(port)) => Ok(vec![Write::removal(port)]),
            (_, None, None) => new_files(conflict, self.snapshot)
                .map(|(file, path)| adopted(file, &path))
                .collect(),
        }
    }
}

fn check_answerable(conflict: &OpenConflict, answer: &Answer) -> Result<()> {
    let refusal = |message| Err(Error::on_line(&conflict.file, conflict.line, message));
    match answer {
        Answer::Merged if conflict.merged.is_none() => {
            refusal("this conflict has no proposal to take")
        }
        Answer::Text(_) if matches!(conflict.base, Base::Path(_)) => {
            refusal("this conflict is about its name, and has no text")
        }
        Answer::Upstream if conflict.was_edited() => {
            Err(by_hand(conflict, "the text in conflict was edited since the sync"))
        }
        _ => Ok(()),
    }
}

fn belongs_to(path: &str, upstream: &str) -> Error {
    let remedy = "give one of the two a [[map]] of its own, or keep it out with --take port";
    Error::in_file(path, format_args!("is also where {upstream} goes; {remedy}"))
}

fn by_hand(conflict: &OpenConflict, cause: &str) -> Error {
    let remedy = "edit the file by hand, and keep that with --take port";
    Error::on_line(&conflict.file, conflict.line, format!("{cause}; {remedy}"))
}

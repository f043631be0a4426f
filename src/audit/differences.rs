//! The findings and counts of one pair of files.

use std::sync::Arc;

use rayon::prelude::*;

use super::reach::Reach;
use super::verdict::{Passage, judge};
use super::{Counts, Finding, Flag, Kind, Place, Renamed, Verdict, moves, row_digest};
use crate::align::{FilePair, Pair, Placement, Run};
use crate::config::Rename;
use crate::text::{Medium, Sentence};
use crate::{Content, File};

#[derive(Default)]
pub struct Differences {
    pub findings: Vec<Finding>,
    pub counts: Counts,
    pub renamed: Vec<Renamed>,
}

pub fn of(file: &FilePair<'_>, all: &[FilePair<'_>], renames: &[Rename]) -> Differences {
    let mut found = Differences::default();
    let path: Arc<str> = file.port.map_or_else(|| file.path().into(), |port| port.path.clone());
    found.counts.port = file.documents().1.len();
    found.counts.added = file.added.len();
    found.counts.count(Verdict::Dropped, file.dropped.len());
    found.whole_file(file, &path);
    if let Some(upstream) = file.upstream {
        let judge = |mut found: Differences, pair: &Pair| {
            let host = host(pair, file, all);
            match (pair.similarity, host.port) {
                (Some(_), Some(port)) => found.pair(pair, (upstream, port), host, renames),
                _ => found.counts.count(Verdict::Verbatim, pair.upstream.range().len()),
            }
            found
        };
        // A manual can be one file.
        let pairs = file.pairs.par_iter().with_min_len(4096).fold(Differences::default, judge);
        let (judged, moved) =
            rayon::join(|| pairs.collect::<Vec<_>>(), || moves::of(upstream, file, all));
        let unpaired = file.port.map_or(0, |_| file.dropped.len() + file.added.len());
        let paired: usize = judged.iter().map(|part| part.findings.len()).sum();
        found.findings.reserve_exact(paired + moved.len() + unpaired);
        for part in judged {
            found.counts += part.counts;
            found.findings.extend(part.findings);
            found.renamed.extend(part.renamed);
        }
        found.findings.extend(moved);
        if let Some(port) = file.port.filter(|port| port.is_markdown() && upstream.is_markdown()) {
            found.unpaired(file, upstream, port);
        }
    }
    found
}

/// The pair of files whose port holds `pair`.
pub fn host<'f, 'a>(
    pair: &Pair,
    own: &'f FilePair<'a>,
    all: &'f [FilePair<'a>],
) -> &'f FilePair<'a> {
    match pair.placement {
        Placement::Elsewhere(index) => &all[index as usize],
        Placement::Kept | Placement::Moved => own,
    }
}

impl Differences {
    fn whole_file(&mut self, file: &FilePair<'_>, path: &Arc<str>) {
        let place = |file: Option<&File>| file.map(|file| Place::of_file(&file.path));
        let finding = |kind| Finding::new(kind, path, place(file.upstream), place(file.port));
        let sentences = |count: usize, file: &File| match (file.is_markdown(), count) {
            (false, _) => String::new(),
            (true, 1) => " (1 sentence)".to_owned(),
            (true, count) => format!(" ({count} sentences)"),
        };
        match (file.upstream, file.port) {
            (Some(upstream), None) => {
                let cause = if file.destination.is_some() {
                    "not in the port"
                } else {
                    "no map reaches it"
                };
                let note = format!("{cause}{}", sentences(upstream.document().len(), upstream));
                self.findings.push(finding(Kind::FileDropped).noting(note));
            }
            (None, Some(port)) => {
                let note = format!("not in upstream{}", sentences(port.document().len(), port));
                let digest = if port.is_markdown() { row_digest(port) } else { String::new() };
                self.findings.push(finding(Kind::FileAdded).noting(note).bound_by("", digest));
            }
            (Some(upstream), Some(port)) => {
                if file.is_moved() {
                    let note = format!("was {}", upstream.path);
                    self.findings
                        .push(finding(Kind::FileMoved).noting(note).bound_by(&*upstream.path, ""));
                }
                let is_link = |file: &File| matches!(file.content, Content::Link);
                let note = match (upstream.is_markdown(), port.is_markdown()) {
                    _ if is_link(upstream) != is_link(port) => {
                        Some("only one side is a symbolic link")
                    }
                    (true, true) => None,
                    (false, false) => {
                        (upstream.digest != port.digest).then_some("its content differs")
                    }
                    _ => Some("only one side is Markdown"),
                };
                let changed = |note| {
                    finding(Kind::FileChanged)
                        .noting(note)
                        .bound_by(row_digest(upstream), row_digest(port))
                };
                self.findings.extend(note.map(changed));
                if let Some((before, after)) = upstream.executable.zip(port.executable)
                    && before != after
                {
                    let note = if after {
                        "executable in the port only"
                    } else {
                        "executable upstream only"
                    };
                    self.findings.push(finding(Kind::FileMode).noting(note));
                }
            }
            (None, None) => {}
        }
    }

    fn pair(
        &mut self,
        pair: &Pair,
        files: (&File, &File),
        host: &FilePair<'_>,
        renames: &[Rename],
    ) {
        let similarity = pair.similarity.unwrap_or_default();
        let upstream = Passage::new(files.0.document(), pair.upstream);
        let port = Passage::new(files.1.document(), pair.port);
        let judgement = judge(&upstream, &port, similarity, &host.renames(renames));
        self.counts.count(judgement.verdict, pair.upstream.range().len());
        let changes_medium = upstream.container.medium != port.container.medium;
        let place = |file: &File, run: Run, side: Passage<'_>| {
            // Otherwise a row would go on fitting its sentence when that enters a code block.
            let text = match side.container.medium {
                Medium::Code if changes_medium => format!("``` {}", side.text).into(),
                Medium::FrontMatter if changes_medium => format!("--- {}", side.text).into(),
                _ => side.text,
            };
            let line = file.document().sentence(run.start()).line();
            Place {
                sentences: run.range(),
                ..Place::new(&file.path, line, side.container.show(text))
            }
        };
        let (upstream, port) =
            (place(files.0, pair.upstream, upstream), place(files.1, pair.port, port));
        let kind = match judgement.verdict {
            Verdict::Reworded => Kind::Reworded,
            Verdict::Altered => Kind::Altered,
            Verdict::Renamed => {
                return self.renamed.push(Renamed { upstream, port, rules: judgement.rules });
            }
            Verdict::Verbatim | Verdict::Dropped => return,
        };
        let finding = Finding::new(kind, &files.1.path, Some(upstream), Some(port));
        self.findings.push(Finding {
            flags: judgement.flags,
            similarity: Some(similarity.ratio()),
            ..finding
        });
    }

    fn unpaired(&mut self, file: &FilePair<'_>, upstream: &File, port: &File) {
        let mut kept =
            file.pairs.iter().filter(|pair| pair.placement == Placement::Kept).peekable();
        let mut last = None;
        for &index in &file.dropped {
            while let Some(pair) = kept.next_if(|pair| pair.upstream.start() < index) {
                last = Some(pair.port.end() - 1);
            }
            let sentence = upstream.document().sentence(index);
            let line = last.map_or(1, |last| port.document().sentence(last).line());
            let finding = Finding::new(
                Kind::Dropped,
                &port.path,
                Some(Place::of_sentence(upstream, sentence)),
                None,
            );
            self.findings.push(Finding { line, flags: flags(sentence), ..finding });
        }
        let reach = Reach::new(file);
        for sentence in file.added.iter().map(|&index| port.document().sentence(index)) {
            let finding = Finding::new(
                Kind::Added,
                &port.path,
                None,
                Some(Place::of_sentence(port, sentence)),
            );
            let cells =
                reach.of(sentence).map(|reach| Box::new([reach, finding.texts()[1].to_owned()]));
            self.findings.push(Finding { flags: flags(sentence), cells, ..finding });
        }
    }
}

fn flags(unpaired: Sentence<'_>) -> Vec<Flag> {
    Vec::from_iter((unpaired.container().medium == Medium::Code).then_some(Flag::Code))
}

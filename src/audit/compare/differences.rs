//! The findings and counts of one pair of files.

use rayon::prelude::*;

use super::reach::Reach;
use super::verdict::{PairSide, judge};
use super::{moves, row_digest};
use crate::align::{Alignment, Pair, Placement, Renames, Run};
use crate::audit::counts::Counts;
use crate::audit::finding::{Finding, Location};
use crate::formats::config::Rename;
use crate::model::{Flag, Kind, Verdict};
use crate::text::{LoadedFile, Medium, Sentence};

#[derive(Default)]
pub struct Differences {
    pub findings: Vec<Finding>,
    pub counts: Counts,
    pub renamed: Vec<Renamed>,
}

/// A pair whose every difference is an instance of a rename.
#[derive(Debug, Clone)]
pub struct Renamed {
    /// Upstream's side.
    pub upstream: Location,
    /// The port's side.
    pub port: Location,
    /// The indices of the rules that explain it.
    pub rules: Vec<usize>,
}

impl Differences {
    pub fn of(alignment: &Alignment<'_>, renames: &[Rename]) -> Self {
        let mut found = Self::default();
        found.counts.port = alignment.documents().1.len();
        found.counts.added = alignment.added.len();
        found.counts.count(Verdict::Dropped, alignment.dropped.len());
        found.whole_file(alignment);
        let Some(upstream) = &alignment.upstream else { return found };
        let judge = |mut found: Self, pair: &Pair| {
            match pair.similarity.and_then(|_| alignment.host(pair)) {
                Some((host, port)) => found.pair(pair, (upstream, port), &host.renames(renames)),
                None => found.counts.count(Verdict::Verbatim, pair.upstream.range().len()),
            }
            found
        };
        // A manual can be one file.
        let parts = alignment.pairs.par_iter().with_min_len(4096).fold(Self::default, judge);
        for part in parts.collect::<Vec<_>>() {
            found.counts += part.counts;
            found.findings.extend(part.findings);
            found.renamed.extend(part.renamed);
        }
        found.findings.extend(moves::of(upstream, alignment));
        if let Some(port) = &alignment.port
            && (port.is_markdown() && upstream.is_markdown())
        {
            found.unpaired(alignment, upstream, port);
        }
        found.findings.shrink_to_fit();
        found
    }

    fn whole_file(&mut self, alignment: &Alignment<'_>) {
        let (file, path) = (alignment.files, &alignment.path());
        let (upstream, port) = (alignment.upstream.as_ref(), alignment.port.as_ref());
        let place = |file: Option<&LoadedFile>| file.map(|file| Location::of_file(&file.path));
        let finding = |kind| Finding::new(kind, path, place(upstream), place(port));
        let sentences = |count: usize, file: &LoadedFile| match (file.is_markdown(), count) {
            (false, _) => String::new(),
            (true, 1) => " (1 sentence)".to_owned(),
            (true, count) => format!(" ({count} sentences)"),
        };
        match (upstream, port) {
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
                let digest = if port.is_markdown() { row_digest::of(port) } else { String::new() };
                self.findings.push(finding(Kind::FileAdded).noting(note).bound_by("", digest));
            }
            (Some(upstream), Some(port)) => {
                if file.is_moved() {
                    let note = format!("was {}", upstream.path);
                    self.findings
                        .push(finding(Kind::FileMoved).noting(note).bound_by(&*upstream.path, ""));
                }
                let (before, after) = (upstream.fingerprint, port.fingerprint);
                let note = match (upstream.is_markdown(), port.is_markdown()) {
                    _ if before.is_link() != after.is_link() => {
                        Some("only one side is a symbolic link")
                    }
                    (true, true) => None,
                    (false, false) => {
                        (before.digest != after.digest).then_some("its content differs")
                    }
                    _ => Some("only one side is Markdown"),
                };
                let changed = |note| {
                    finding(Kind::FileChanged)
                        .noting(note)
                        .bound_by(row_digest::of(upstream), row_digest::of(port))
                };
                self.findings.extend(note.map(changed));
                if let Some((before, after)) = before.executable().zip(after.executable())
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

    fn pair(&mut self, pair: &Pair, files: (&LoadedFile, &LoadedFile), renames: &Renames<'_>) {
        let similarity = pair.similarity.unwrap_or_default();
        let upstream = PairSide::new(files.0.document(), pair.upstream);
        let port = PairSide::new(files.1.document(), pair.port);
        let judgement = judge(&upstream, &port, similarity, renames);
        self.counts.count(judgement.verdict, pair.upstream.range().len());
        let changes_medium = upstream.container.medium != port.container.medium;
        let place = |file: &LoadedFile, run: Run, side: PairSide<'_>| {
            // Otherwise a row would go on fitting its sentence when that enters a code block.
            let text = match side.container.medium {
                Medium::Code if changes_medium => format!("``` {}", side.text).into(),
                Medium::FrontMatter if changes_medium => format!("--- {}", side.text).into(),
                _ => side.text,
            };
            let line = file.document().sentence(run.start()).line();
            Location {
                sentences: run.range(),
                ..Location::new(&file.path, line, side.container.show(text))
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

    fn unpaired(&mut self, file: &Alignment<'_>, upstream: &LoadedFile, port: &LoadedFile) {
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
                Some(Location::of_sentence(upstream, sentence)),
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
                Some(Location::of_sentence(port, sentence)),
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

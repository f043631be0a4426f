//! Runs an audit: compares and lints each pair of files, and then matches the findings to their reasons.

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

use super::memory::{Compared, Detail, Memory, Wanted};
use super::pinned;
use super::rules::{self, Excluded, LiveRenames};
use crate::align::{Alignment, Earlier, FilePair, Links, Streamed};
use crate::audit::compare::Differences;
use crate::audit::findings::finding::Finding;
use crate::audit::ledger::{self, BindContext};
use crate::audit::lint::Lints;
use crate::audit::result::audit::Audit;
use crate::audit::result::counts::{Counts, Summary};
use crate::audit::result::file_map::FileEntry;
use crate::audit::snapshot::Snapshot;
use crate::model::{Error, Ids, Kind, Result};
use crate::text::LoadedFile;

impl Audit {
    /// Compares the upstream and port files of `snapshot`, and matches the findings to the snapshot's reasons.
    ///
    /// # Errors
    /// When a file cannot be read or split into sentences. Also when upstream has no sentences, since reporting 100%
    /// carried would hide a wrong path.
    pub fn new(snapshot: &Snapshot) -> Result<Self> {
        Self::with(snapshot, Detail::Digests)
    }

    /// Audits `snapshot`. Less `detail` makes it faster.
    pub(crate) fn with(snapshot: &Snapshot, detail: Detail) -> Result<Self> {
        let pairs = snapshot.aligner().pair_files();
        let run = Auditor::new(snapshot, &pairs, detail, false)?;
        let streamed = snapshot.aligner().stream(pairs, None, |it| run.compare(it))?;
        run.finish(streamed)
    }

    /// Audits `snapshot`, and keeps the results of each pair of files for [`after`](Self::after) to reuse. Also calls
    /// `observe` on each pair while it is in memory, and returns what those calls returned.
    pub(crate) fn remembering<T: Send>(
        snapshot: &Snapshot,
        detail: Detail,
        observe: impl Fn(&Alignment<'_>) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        snapshot.loader.keep_documents();
        let pairs = snapshot.aligner().pair_files();
        let run = Auditor::new(snapshot, &pairs, detail, true)?;
        let Streamed { pairs, results } =
            snapshot.aligner().stream(pairs, None, |it| Ok((run.compare(it)?, observe(it))))?;
        let (results, observed) = results.into_iter().unzip();
        Ok((run.finish(Streamed { pairs, results })?, observed))
    }

    /// Audits `next`, a snapshot in which a few files or rules have changed since this audit. If this audit kept its
    /// results, only the pairs of files that the change affects are compared again.
    pub(crate) fn after(&self, next: &Snapshot) -> Result<Self> {
        if self.memory.is_none() {
            return Self::new(next);
        }
        let nothing = vec![(); self.pairs.len()];
        Ok(self.after_observing(next, &nothing, |_| ())?.0)
    }

    /// Audits `next` as [`after`](Self::after) does, and also returns a value for each pair of files. `observed` holds
    /// the values that [`remembering`](Self::remembering) returned. A reused pair takes its value from `observed`, and
    /// any other pair gets a new one from `observe`.
    pub(crate) fn after_observing<T: Clone + Send + Sync>(
        &self,
        next: &Snapshot,
        observed: &[T],
        observe: impl Fn(&Alignment<'_>) -> T + Sync,
    ) -> Result<(Self, Vec<T>)> {
        let Some(memory) = &self.memory else {
            return Self::remembering(next, Detail::Digests, observe);
        };
        let pairs = next.aligner().pair_files();
        let mut run = Auditor::new(next, &pairs, memory.detail, true)?;
        // Earlier results can be reused only if both audits compute the same optional data, such as digests. So also
        // compute whatever the earlier audit did.
        run.wanted = run.wanted.or(memory.wanted);
        let change = memory.change_to(next, run.wanted, &run.lints)?;
        let result = |index: usize| {
            let compared = &memory.compared[index];
            let followed = |links: &Links| compared.differences.followed_links(links);
            let reused = change.as_ref()?.applied_to(compared)?;
            (followed(&self.links) == followed(&run.links))
                .then(|| (reused, observed[index].clone()))
        };
        let has_same_renames = |index: usize| {
            change.as_ref().is_some_and(|it| !it.may_rename_in(&memory.compared[index]))
        };
        let earlier =
            Earlier { pairs: &self.pairs, has_same_renames: &has_same_renames, result: &result };
        let Streamed { pairs, results } = next
            .aligner()
            .stream(pairs, Some(earlier), |it| Ok((run.compare(it)?, observe(it))))?;
        let (results, observed): (Vec<_>, _) = results.into_iter().unzip();
        let renamed = results.iter().flat_map(|it| &it.differences.renamed);
        let new_indices = change.iter().flat_map(|it| &it.rule_indices).zip(&self.renames);
        let known_dead = new_indices.filter_map(|(index, it)| index.filter(|_| it.is_dead));
        run.live_renames.search(next, &pairs, renamed, known_dead)?;
        Ok((run.finish(Streamed { pairs, results })?, observed))
    }
}

/// What an audit needs while it is under way.
struct Auditor<'a> {
    snapshot: &'a Snapshot,
    detail: Detail,
    wanted: Wanted,
    remembers: bool,
    excluded: Vec<Excluded<'a>>,
    lints: Lints<'a>,
    links: Links,
    live_renames: LiveRenames<'a>,
}

impl<'a> Auditor<'a> {
    fn new(
        snapshot: &'a Snapshot,
        pairs: &[FilePair],
        detail: Detail,
        remembers: bool,
    ) -> Result<Self> {
        Ok(Self {
            snapshot,
            detail,
            wanted: Wanted::new(detail, snapshot),
            remembers,
            excluded: snapshot
                .loader
                .pass(&snapshot.excluded, |_, file| Excluded::of(file, snapshot))?,
            lints: Lints::new(snapshot)?,
            links: snapshot.aligner().links(pairs),
            live_renames: LiveRenames::new(&snapshot.config),
        })
    }

    fn compare(&self, alignment: &Alignment<'_>) -> Result<Arc<Compared>> {
        let config = &self.snapshot.config;
        let differences =
            Differences::of(alignment, &config.rename, &self.links, self.wanted.places);
        let mut entry = FileEntry::compared(alignment, &differences, config);
        let digest = |file: &Option<LoadedFile>, is_wanted: bool| {
            file.as_ref().filter(|_| is_wanted).map(|it| it.fingerprint().content())
        };
        entry.upstream_sha256 = digest(&alignment.upstream, self.wanted.upstream_digests);
        entry.port_sha256 = digest(&alignment.port, self.wanted.port_digests);
        let (upstream, _) = alignment.documents();
        self.live_renames.note(alignment.files, upstream);
        let mut linted = self.lints.of_pair(alignment)?;
        if !self.remembers {
            linted.asked = Vec::new();
        }
        let renamable_text = if !self.remembers {
            "".into()
        } else if alignment.files.renames(&config.rename).may_chain_in(upstream) {
            // With chained rules, the renames decide how even identical sentences pair.
            upstream.all_text().into()
        } else {
            alignment.inexact_text().into()
        };
        Ok(Arc::new(Compared { entry, differences, linted, renamable_text }))
    }

    fn finish(self, streamed: Streamed<Arc<Compared>>) -> Result<Audit> {
        let Streamed { pairs, results } = streamed;
        let memory = self.remembers.then(|| Memory {
            snapshot: self.snapshot.clone(),
            detail: self.detail,
            wanted: self.wanted,
            compared: results.clone(),
        });
        let Self { snapshot, excluded, lints, links, live_renames, .. } = self;
        let config = &snapshot.config;
        let rows = snapshot.decisions.rows();
        let anchors = Vec::from_iter(results.iter().map(|it| &it.linted.anchors));
        let checked_links = lints.check_anchors(&pairs, &anchors)?;
        let mut sentences = Counts::default();
        let mut entries = Vec::with_capacity(results.len());
        let mut renamed = Vec::new();
        let mut skills = Vec::new();
        let mut arrivals = HashMap::default();
        let mut groups = Vec::new();
        for ((pair, compared), checked) in pairs.iter().zip(results).zip(checked_links) {
            let Compared { entry, differences, linted, .. } = Arc::unwrap_or_clone(compared);
            sentences += entry.sentences;
            entries.push(entry);
            groups.extend(
                [differences.findings, checked.unwrap_or(linted.links), linted.findings]
                    .into_iter()
                    .filter(|it| !it.is_empty()),
            );
            renamed.extend(differences.renamed);
            skills.extend(linted.skill);
            arrivals.extend(
                differences.arrivals.into_iter().map(|(at, place)| ((pair.path(), at), place)),
            );
        }
        if sentences.upstream() == 0 {
            return Err(no_sentences(snapshot));
        }
        let renames = live_renames.uses(&renamed, &snapshot.upstream);
        groups.extend([
            lints.of_whole_port(skills)?,
            pinned::modified(snapshot)?,
            rules::rename_findings(&renames, config),
        ]);
        let mut findings = Vec::with_capacity(groups.iter().map(Vec::len).sum());
        findings.extend(groups.into_iter().flatten());
        findings.par_sort_by_cached_key(|it| (it.file.clone(), order(it)));
        for finding in findings.iter_mut().filter(|it| it.kind == Kind::Moved && it.place.is_none())
        {
            finding.place = finding
                .port
                .as_ref()
                .and_then(|to| arrivals.get(&(&*to.path, to.sentences.start)))
                .cloned();
        }
        explain(&mut findings, BindContext { snapshot, pairs: &pairs })?;

        entries.par_iter_mut().for_each(|entry| entry.note_findings(&findings));
        entries.extend(excluded.iter().map(|file| FileEntry::excluded(file, config)));
        entries.sort_by(|a, b| {
            (a.upstream.is_none(), &a.upstream).cmp(&(b.upstream.is_none(), &b.upstream))
        });
        let left_out = excluded.iter().map(|file| file.sentences).sum();
        Ok(Audit {
            summary: Summary::new(sentences, left_out, &findings),
            gate: config.gate.clone(),
            files: entries,
            renamed,
            renames,
            waivers: rules::waivers(rows, &findings),
            exclusions: rules::exclusions(snapshot, &excluded),
            ignored: snapshot.ignored.clone(),
            unpinned: snapshot.unpinned.clone(),
            findings,
            pairs,
            links: links.into(),
            memory,
        })
    }
}

/// Gives each finding its status and its id. Also adds a `stale` finding for each row that matches no finding.
fn explain(findings: &mut Vec<Finding>, context: BindContext<'_>) -> Result<()> {
    let stale = ledger::bind(findings, context)?;
    let at = findings.partition_point(|it| *it.file <= *context.snapshot.config.decisions);
    findings.splice(at..at, stale);
    let hash = |finding: &Finding| {
        let [upstream, port] = finding.cells();
        Ids::hash(&[&finding.file, finding.kind.row_kind().name(), upstream, port])
    };
    let hashes: Vec<_> = findings.par_iter().map(hash).collect();
    let mut ids = Ids::with_capacity(findings.len());
    findings.iter_mut().zip(hashes).for_each(|(finding, hash)| finding.id = ids.claim(hash));
    Ok(())
}

/// Returns the sort key of `finding` within its file. Findings about the whole file come first, and the rest go by
/// line. Dropped text comes after the other findings of its line.
fn order(finding: &Finding) -> (bool, usize, bool, Kind) {
    (
        !finding.kind.is_about_file(),
        finding.line,
        finding.kind == Kind::Dropped,
        finding.kind.row_kind(),
    )
}

fn no_sentences(snapshot: &Snapshot) -> Error {
    let folders: Vec<_> = snapshot.config.map.0.iter().map(|map| &*map.upstream).collect();
    let cause = match (snapshot.excluded.is_empty(), snapshot.ignored.paths.is_empty()) {
        (false, _) => "that an [[exclude]] leaves in",
        (_, false) => "that a .gitignore leaves in",
        _ => "(.md, .markdown, .mdx, .mdc, .qmd, .Rmd)",
    };
    Error::in_file(
        &folders.join(", "),
        format!("upstream has no sentences in any Markdown file {cause}"),
    )
}

#[cfg(test)]
mod tests {
    use proptest::collection::{btree_map, vec};
    use proptest::option;
    use proptest::prelude::*;
    use proptest::sample::{select, subsequence};

    use super::*;
    use crate::formats::config::Config;
    use crate::model::{File, Tree};
    use crate::testing::seeded;

    const CONFIG: &str = "map = [{ upstream = 'kit', port = 'port' }]\nlint.links = true\n";
    const RENAMES: &[(&str, &str)] =
        &[("ladle", "pan"), ("pot", "pan"), ("sub/c", "pan"), ("pan", "wok")];

    /// The blocks that test files are made of. They include sentences long enough to be paired across files, and links,
    /// whose findings depend on other files.
    #[rustfmt::skip]
    const BLOCKS: &[&str] = &[
        "# Soup", "# Stew", "Stir the pot.", "Stir the pan.", "Hang up the ladle.",
        "Stir the pot. Stir the pan.", "Stir the pan. Stir the wok.",
        "Peel all of the roots before they go in the pot.", "Peel all of the roots before they go in the pan.",
        "Leave the stock to cool for an hour or two.", "See [it](a.md#soup).", "See [it](b.md).",
        "See [it](sub/c.md#stew).", "See [it](pan.md#stew).", "See [it](d.md).", "See [it](a.md#stew).",
        "Read `sub/c.md` or [all](sub).",
    ];

    type Edit = (&'static str, Option<Vec<&'static str>>);

    fn edits(most: usize) -> impl Strategy<Value = Vec<Edit>> {
        let paths =
            &["kit/a", "kit/b", "kit/sub/c", "port/a", "port/b", "port/sub/c", "port/d"][..];
        let text = option::weighted(0.8, vec(select(BLOCKS), 0..5));
        btree_map(select(paths), text, 0..most).prop_map(Vec::from_iter)
    }

    fn edited(mut snapshot: Snapshot, edits: Vec<Edit>, renames: &[(&str, &str)]) -> Snapshot {
        for (name, blocks) in edits {
            let path = format!("{name}.md");
            let file = blocks.map(|blocks| File::new(&path, blocks.join("\n\n")).unwrap());
            let tree =
                if name.starts_with("kit") { &mut snapshot.upstream } else { &mut snapshot.port };
            *tree = tree.replacing(|it| it == path, file);
        }
        let rule = |(from, to): &(_, _)| {
            format!("[[rename]]\nfrom = '{from}'\nto = '{to}'\nreason = 'Ours.'\n")
        };
        let rules = String::from_iter(renames.iter().map(rule));
        Snapshot { config: Config::parse(&(CONFIG.to_owned() + &rules)).unwrap(), ..snapshot }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 1500, ..seeded() })]

        #[test]
        fn an_audit_that_follows_a_change_is_a_fresh_one(
            start in edits(8),
            changes in vec((edits(3), subsequence(RENAMES, 0..=RENAMES.len())), 1..4),
        ) {
            let upstream = Tree::from_iter([File::new("kit/z.md", "Serve.").unwrap()]);
            let mut snapshot = edited(Snapshot { upstream, ..Snapshot::default() }, start, &RENAMES[1..2]);
            let (mut audit, _) = Audit::remembering(&snapshot, Detail::Digests, |_| ()).unwrap();
            for (edits, renames) in changes {
                snapshot = edited(snapshot, edits, &renames);
                audit = audit.after(&snapshot).unwrap();
                let shown = |it: &Audit| format!("{:#?}", (it.summary, &it.files, &it.findings, &it.renamed, &it.renames));
                prop_assert_eq!(shown(&audit), shown(&Audit::new(&snapshot).unwrap()));
            }
        }

        #[test]
        fn a_saved_search_gives_the_same_alignment_as_a_new_one(files in edits(8)) {
            let snapshot = edited(Snapshot::default(), files, &RENAMES[1..2]);
            for pair in snapshot.aligner().pair_files() {
                let align = || snapshot.aligner().align(&pair, &[]).unwrap();
                let [new, saved] = [align(), align()].map(|it| (it.inexact_text(), it.pairs, it.added));
                prop_assert_eq!(new, saved);
            }
        }
    }

    #[test]
    fn a_pair_that_no_change_touches_is_not_compared_again() {
        let files =
            ["kit/a", "kit/b", "port/a", "port/b"].map(|it| (it, Some(vec!["Stir the pot."])));
        let snapshot = edited(Snapshot::default(), files.into(), &[]);
        let (before, _) = Audit::remembering(&snapshot, Detail::Places, |_| ()).unwrap();
        let next = edited(snapshot, vec![("port/b", Some(vec!["Stir the pan."]))], &RENAMES[1..2]);
        let [after, before] =
            [before.after(&next).unwrap(), before].map(|it| it.memory.unwrap().compared);
        assert!(Arc::ptr_eq(&before[0], &after[0]) && !Arc::ptr_eq(&before[1], &after[1]));
    }

    #[test]
    fn a_new_rule_that_continues_another_is_followed_into_sentences_that_were_identical() {
        let files = vec![
            ("kit/a", Some(vec!["Stir the pot. Stir the pan."])),
            ("port/a", Some(vec!["Stir the pan. Stir the wok."])),
        ];
        let snapshot = edited(Snapshot::default(), files, &[("pot", "pan")]);
        let (before, _) = Audit::remembering(&snapshot, Detail::Places, |_| ()).unwrap();
        let next = edited(snapshot, Vec::new(), &[("pot", "pan"), ("pan", "wok")]);
        assert!(!before.findings.is_empty());
        assert!(before.after(&next).unwrap().findings.is_empty());
    }

    #[test]
    fn a_rule_that_matches_nothing_changes_no_finding() {
        let findings = |renames| {
            let files = vec![
                ("kit/a", Some(vec!["Stir the pan.", "Stir the wok.", "Dry the pan."])),
                ("port/a", Some(vec!["Stir the wok.", "Dry the wok."])),
            ];
            let all = Audit::new(&edited(Snapshot::default(), files, renames)).unwrap().findings;
            Vec::from_iter(all.iter().filter(|it| it.kind.is_difference()).map(|it| it.id))
        };
        assert_eq!(findings(&[("pan", "wok")]), findings(&[("pot", "pan"), ("pan", "wok")]));
    }
}

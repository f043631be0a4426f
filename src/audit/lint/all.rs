//! Runs the lints that the config turns on.

use foldhash::HashSet;
use rayon::prelude::*;

use super::anchors::{Anchors, Offered};
use super::forbid::{self, Originals};
use super::links::Links;
use super::port_file::{FileLint, PortFile};
use super::skills::{self, SkillName};
use super::targets::{Lookup, Question, Targets};
use super::{FILE_LINTS, require, steps};
use crate::align::{Alignment, FilePair};
use crate::audit::findings::finding::Finding;
use crate::audit::snapshot::Snapshot;
use crate::formats::config::{Config, Lint};
use crate::formats::paths::CONFIG;
use crate::model::{Error, Result, nearest};

/// The lints that the config turns on, with the data that they share across files.
pub struct Lints<'a> {
    snapshot: &'a Snapshot,
    /// The entries of `FILE_LINTS` that the config turns on.
    file_lints: Vec<&'static FileLint>,
    originals: Originals,
    upstreams: Vec<(&'a str, String)>,
    /// The files and folders that links can lead to. `None` if the link lint is off.
    targets: Option<Targets<'a>>,
}

/// The results of the lints for one port file.
#[derive(Debug, Clone, Default)]
pub struct Linted {
    /// The file's broken links. They are kept apart from `findings`, because the later check of anchors may replace
    /// them.
    pub links: Vec<Finding>,
    pub findings: Vec<Finding>,
    pub anchors: Anchors,
    /// The lookups that the link lint made in other files. If an answer changes, this file must be linted again.
    pub asked: Vec<Question>,
    /// The name of the skill, if the file is a `SKILL.md`.
    pub skill: Option<SkillName>,
}

/// Fails if the config's `[lint]` table has an unknown key.
pub fn check_keys(config: &Config) -> Result<()> {
    let known = || Lint::KEYS.into_iter().chain(FILE_LINTS.iter().map(|lint| lint.key));
    let Some(key) = config.lint.switches.keys().find(|key| known().all(|it| it != *key)) else {
        return Ok(());
    };
    let line = config.line_of_key("lint", key);
    Err(Error::on_line(CONFIG, line, format!("unknown key `{key}`{}", nearest(key, known()))))
}

impl<'a> Lints<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Result<Self> {
        let targets = snapshot.config.lint.links.then(|| Targets::new(snapshot));
        let upstreams = snapshot.upstream_folders();
        let switches = &snapshot.config.lint.switches;
        let is_on = |lint: &&FileLint| switches.get(lint.key) == Some(&true);
        let file_lints = FILE_LINTS.iter().filter(is_on).collect();
        Ok(Self {
            snapshot,
            file_lints,
            originals: forbid::originals(snapshot)?,
            upstreams,
            targets,
        })
    }

    fn links(&self) -> Option<Links<'_>> {
        let targets = Lookup::new(self.targets.as_ref()?);
        Some(Links { snapshot: self.snapshot, upstreams: &self.upstreams, targets })
    }

    /// Returns the link lint's lookups that have a different answer than in `earlier`, such as "does `a.md` exist?".
    /// Returns `None` if all files must be linted again. `self` and `earlier` must have the same config.
    pub fn changes_since(&self, earlier: &Lints<'_>) -> Option<HashSet<Question>> {
        if self.originals != earlier.originals || self.upstreams != earlier.upstreams {
            return None;
        }
        match self.targets.as_ref().zip(earlier.targets.as_ref()) {
            Some((now, then)) => now.changes_since(then),
            None => Some(HashSet::default()),
        }
    }

    /// Runs the lints that look at one port file and its upstream.
    pub fn of_pair(&self, alignment: &Alignment<'_>) -> Result<Linted> {
        let Config { lint, forbid, .. } = &self.snapshot.config;
        let Some(port) = &alignment.port else { return Ok(Linted::default()) };
        let has_text_lints = !self.file_lints.is_empty() || !forbid.is_empty();
        let reads_text = has_text_lints && !port.is_markdown();
        let other_text = if reads_text { port.text()? } else { None };
        let text = other_text.as_deref().unwrap_or(port.document().source());

        let mut findings = forbid::check(port, text, forbid, &self.originals);
        findings.extend(skills::unsupported_fields(port, &lint.unsupported_fields));
        let mut links = Vec::new();
        let mut anchors = Anchors::default();
        let mut asked = Vec::new();
        if let Some(lint) = self.links() {
            anchors = Anchors::offered_by(port);
            links = lint.check(port, alignment, &mut |path, name| {
                anchors.cite(path, name);
                true
            })?;
            findings.extend(steps::check(port, alignment));
            asked = lint.targets.asked.into_inner();
        }
        let file = PortFile { port, text, upstream: alignment.upstream.as_ref() };
        for lint in &self.file_lints {
            findings.extend((lint.check)(&file)?);
        }
        let skill =
            if lint.skills { skills::check(port, &lint.skills_allow, &mut findings) } else { None };
        Ok(Linted { links, findings, anchors, asked, skill })
    }

    /// Checks links to anchors, such as `a.md#setup`. `of_pair` only records such links, and assumes that each anchor
    /// exists. A file is read again here only if it links to an anchor whose definition is not listed in `anchors`.
    ///
    /// Returns one element for each of `pairs`: all broken links of the file if it was read again, or else `None`.
    pub fn check_anchors(
        &self,
        pairs: &[FilePair],
        anchors: &[&Anchors],
    ) -> Result<Vec<Option<Vec<Finding>>>> {
        let offered = Offered::by(anchors.iter().copied());
        let check = |(pair, anchors): (&FilePair, &&Anchors)| {
            let Some(lint) = self.links().filter(|_| !offered.has_all_cited_in(anchors)) else {
                return Ok(None);
            };
            let alignment = self.snapshot.aligner().align(pair, pairs)?;
            let check =
                |port| lint.check(port, &alignment, &mut |path, name| offered.has(path, name));
            alignment.port.as_ref().map(check).transpose()
        };
        Error::gather(pairs.par_iter().zip(anchors).with_max_len(16).map(check).collect::<Vec<_>>())
    }

    /// Runs the lints that look at all files together.
    pub fn of_whole_port(&self, skills: Vec<SkillName>) -> Result<Vec<Finding>> {
        let mut findings = skills::duplicate_names(skills);
        if self.snapshot.config.lint.skills {
            findings.extend(skills::without_their_file(self.snapshot));
        }
        findings.extend(require::check(self.snapshot)?);
        Ok(findings)
    }
}

//! Runs the lints that the config turns on.

use rayon::prelude::*;

use super::anchors::{Anchors, Offered};
use super::forbid::{self, Originals};
use super::links::Links;
use super::skills::{self, SkillName};
use super::{conflict_markers, require, steps};
use crate::align::{Alignment, FilePair};
use crate::audit::finding::Finding;
use crate::audit::snapshot::Snapshot;
use crate::formats::config::Config;
use crate::model::{Error, Result};

/// The lints of one run.
pub struct Lints<'a> {
    snapshot: &'a Snapshot,
    originals: Originals,
    links: Option<Links<'a>>,
}

/// What the lints keep of one port file.
#[derive(Default)]
pub struct Linted {
    /// Its broken links, which come before its other findings.
    pub links: Vec<Finding>,
    pub findings: Vec<Finding>,
    anchors: Anchors,
    /// The name that it takes, if it is a skill.
    pub skill: Option<SkillName>,
}

impl<'a> Lints<'a> {
    pub fn new(snapshot: &'a Snapshot) -> Result<Self> {
        let links = snapshot.config.lint.links.then(|| Links::new(snapshot));
        Ok(Self { snapshot, originals: forbid::originals(snapshot)?, links })
    }

    /// The lints that look at one port file, beside its upstream.
    pub fn of_pair(&self, alignment: &Alignment<'_>) -> Result<Linted> {
        let Config { lint, forbid, .. } = &self.snapshot.config;
        let Some(port) = &alignment.port else { return Ok(Linted::default()) };
        let reads_text = !port.is_markdown() && (lint.conflict_markers || !forbid.is_empty());
        let other_text = if reads_text { port.text()? } else { None };
        let text = other_text.as_deref().unwrap_or(port.document().source());

        let mut findings = forbid::check(port, text, forbid, &self.originals);
        findings.extend(skills::unsupported_fields(port, &lint.unsupported_fields));
        let (mut links, mut anchors) = (Vec::new(), Anchors::default());
        if let Some(lint) = &self.links {
            anchors = Anchors::offered_by(port);
            links = lint.check(port, alignment, &mut |path, name| {
                anchors.cite(path, name);
                true
            })?;
            findings.extend(steps::check(port, alignment));
        }
        if lint.conflict_markers {
            findings.extend(conflict_markers::check(port, text, alignment.upstream.as_ref())?);
        }
        let skill =
            if lint.skills { skills::check(port, &lint.skills_allow, &mut findings) } else { None };
        Ok(Linted { links, findings, anchors, skill })
    }

    /// Checks the links of those files again whose anchors were wrongly taken on trust.
    pub fn check_anchors(&self, pairs: &[FilePair], linted: &mut [&mut Linted]) -> Result<()> {
        let Some(lint) = &self.links else { return Ok(()) };
        let offered = Offered::by(linted.iter().map(|it| &it.anchors));
        let check = |(pair, linted): (&FilePair, &mut &mut Linted)| {
            if !offered.has_all_cited_in(&linted.anchors) {
                let alignment = self.snapshot.aligner().align(pair, pairs)?;
                let Some(port) = &alignment.port else { return Ok(()) };
                linted.links =
                    lint.check(port, &alignment, &mut |path, name| offered.has(path, name))?;
            }
            Ok(())
        };
        Error::gather(pairs.par_iter().zip(linted).with_max_len(16).map(check).collect::<Vec<_>>())
            .map(drop)
    }

    /// The lints that look at all files together.
    pub fn of_whole_port(&self, skills: Vec<SkillName>) -> Result<Vec<Finding>> {
        let mut findings = skills::doubled(skills);
        if self.snapshot.config.lint.skills {
            findings.extend(skills::without_their_file(self.snapshot));
        }
        findings.extend(require::check(self.snapshot)?);
        Ok(findings)
    }
}

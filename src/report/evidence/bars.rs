//! Groups the files for the bar chart of verdicts, which has one bar for each group.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::address::address;
use super::facts::Evidence;
use crate::audit::{Counts, FileEntry};
use crate::model::{counted, path};

/// The most bars in a chart; more would be hard to read. If the verdicts chart has more groups of files than this, its
/// last bar combines those that do not fit.
pub const MOST_BARS: usize = 14;

/// The files that one bar of the verdicts chart sums up.
pub struct Group<'a> {
    pub label: String,
    /// The URL fragment that makes the HTML page show just these files.
    pub address: String,
    /// Whether `address` selects the files by the bar's label instead of by a path. A bar such as "5 other folders"
    /// needs this, because no single path covers exactly its files.
    pub is_listed_by_name: bool,
    pub files: Vec<&'a FileEntry>,
}

impl<'a> Group<'a> {
    fn by_name(label: String, files: Vec<&'a FileEntry>) -> Self {
        Self { address: address("files", "bar", &label), label, is_listed_by_name: true, files }
    }

    pub fn counts(&self) -> Counts {
        let mut sum = Counts::default();
        self.files.iter().for_each(|file| sum += file.sentences);
        sum
    }
}

/// Groups the files into the bars of the verdicts chart. Files are grouped by skill. A file's skill is the nearest
/// enclosing folder with a `SKILL.md`. Files outside any skill are grouped by top-level folder. If all files fall into
/// one group, each file gets its own bar instead.
///
/// Also returns the noun for the chart's title, such as "folder".
pub fn of<'a>(evidence: &Evidence<'a>) -> (Vec<Group<'a>>, &'static str) {
    let maps = &evidence.snapshot.config.map;
    let files =
        Vec::from_iter(evidence.audit.files.iter().filter(|it| it.sentences.upstream() > 0));
    let skills =
        HashSet::from_iter(files.iter().filter_map(|it| it.path().strip_suffix("/SKILL.md")));
    let mut by_folder = BTreeMap::<_, Vec<_>>::new();
    for &file in &files {
        let whole = file.path();
        let inside = maps.within_port(file.path());
        let skill = path::folders(whole).rev().find(|folder| skills.contains(folder));
        let top = inside.split_once('/').map(|(_, rest)| &whole[..whole.len() - rest.len() - 1]);
        by_folder.entry(skill.or(top)).or_default().push(file);
    }
    let holds_others =
        HashSet::from_iter(by_folder.keys().flatten().flat_map(|it| path::folders(it)));
    let of_folder = |(folder, files): (Option<&str>, Vec<&'a FileEntry>)| {
        let Some(folder) = folder else { return Group::by_name("(top level)".to_owned(), files) };
        let label =
            path::split(folder).1.to_owned() + if skills.contains(folder) { "" } else { "/" };
        if holds_others.contains(folder) {
            return Group::by_name(format!("{label} (the rest)"), files);
        }
        Group {
            label,
            address: address("files", "folder", folder),
            is_listed_by_name: false,
            files,
        }
    };
    let of_file = |file: &'a FileEntry| Group {
        label: maps.within_port(evidence.path_of(file)).to_owned(),
        address: address("file", "path", evidence.path_of(file)),
        is_listed_by_name: false,
        files: vec![file],
    };
    let (mut groups, noun): (Vec<_>, _) = if by_folder.len() > 1 {
        (by_folder.clone().into_iter().map(of_folder).collect(), "folder")
    } else {
        (files.into_iter().map(of_file).collect(), "file")
    };
    groups.sort_by_cached_key(|it| {
        let counts = it.counts();
        (
            std::cmp::Reverse((counts.upstream() - counts.carried(), counts.drift())),
            it.label.clone(),
        )
    });
    if groups.len() > MOST_BARS {
        let rest = groups.split_off(MOST_BARS - 1);
        let label = counted(rest.len(), &format!("other {noun}"));
        groups.push(Group::by_name(label, rest.into_iter().flat_map(|it| it.files).collect()));
    }
    (groups, if skills.is_empty() || noun == "file" { noun } else { "skill or folder" })
}

//! Finds the waivers that cover a finding.

use foldhash::HashMap;

use crate::audit::findings::finding::Finding;
use crate::formats::decisions::{Row, Scope, Waiver};
use crate::model::path;

/// The waivers, indexed by the file or folder that they cover, and by the upstream and port text that they require, if
/// any.
pub struct Waivers<'a>(HashMap<WaiverKey<'a>, Vec<(usize, &'a Row, &'a Waiver)>>);

type WaiverKey<'a> = (&'a str, Option<&'a str>, Option<&'a str>);

impl<'a> Waivers<'a> {
    pub fn new(rows: &'a [Row]) -> Self {
        let mut waivers = HashMap::<_, Vec<_>>::default();
        for (index, row) in rows.iter().enumerate() {
            if let Scope::Waiver(waiver) = &row.scope {
                let base = waiver.glob.as_ref().map_or(&*row.file, path::Glob::base);
                let key = (base, waiver.upstream.as_deref(), waiver.port.as_deref());
                waivers.entry(key).or_default().push((index, row, &**waiver));
            }
        }
        Self(waivers)
    }

    /// Returns the row indices of the waivers that cover `finding`, the most specific first. Waivers are ranked by how
    /// many of the two texts they require, then by the length of their path, then by whether they require a kind.
    pub fn fitting(&self, finding: &Finding) -> Vec<usize> {
        if self.0.is_empty() {
            return Vec::new();
        }
        let file = &*finding.file;
        let [upstream, port] = finding.cells();
        let folders = path::folders(file).chain([".", file]);
        let texts = [
            (Some(upstream), Some(port)),
            (Some(upstream), None),
            (None, Some(port)),
            (None, None),
        ];
        let keys =
            folders.flat_map(|folder| texts.map(|(upstream, port)| (folder, upstream, port)));
        let mut fitting: Vec<_> = keys
            .filter_map(|key| self.0.get(&key))
            .flatten()
            .filter(|(_, row, waiver)| waiver.fits(&row.file, finding.key()))
            .collect();
        fitting.sort_by_key(|(index, row, waiver)| {
            let wild_texts = u8::from(waiver.upstream.is_none()) + u8::from(waiver.port.is_none());
            let named = waiver.glob.as_ref().map_or(row.file.len(), |glob| glob.base().len());
            (wild_texts, std::cmp::Reverse(named), waiver.kind.is_none(), *index)
        });
        fitting.into_iter().map(|(index, ..)| *index).collect()
    }
}

//! Ids for findings and for the changes of a sync.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// The id by which the command line names a finding. It is a hash of the finding's content, so edits
/// elsewhere do not change it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(u32);

impl Id {
    /// Parses an id of eight hexadecimal digits.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() == 8 { u32::from_str_radix(text, 16).ok().map(Self) } else { None }
    }
}

/// Makes ids by hashing text. Each id is unique, even if the same text is given twice or two hashes collide.
#[derive(Default)]
pub struct Ids {
    used: foldhash::HashSet<Id>,
    repeats: foldhash::HashMap<u64, u64>,
}

impl Ids {
    pub fn with_capacity(count: usize) -> Self {
        let mut ids = Self::default();
        ids.used.reserve(count);
        ids
    }

    pub fn next(&mut self, content: &[&str]) -> Id {
        self.claim(Self::hash(content))
    }

    /// Hashes `content` for [`claim`](Self::claim). This is the costly part of [`next`](Self::next),
    /// and needs no shared state, so it can run on any thread.
    pub fn hash(content: &[&str]) -> u64 {
        content.iter().fold(0, |seed, part| xxh3_64_with_seed(part.as_bytes(), seed))
    }

    /// Turns a [hash](Self::hash) into an id that has not been handed out before. On a collision, hashes again.
    pub fn claim(&mut self, hash: u64) -> Id {
        let mut id = Id(hash as u32);
        while !self.used.insert(id) {
            let repeat = self.repeats.entry(hash).or_default();
            *repeat += 1;
            id = Id(xxh3_64_with_seed(&repeat.to_le_bytes(), hash) as u32);
        }
        id
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:08x}", self.0)
    }
}

impl Serialize for Id {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Id {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = Self::parse(&String::deserialize(deserializer)?);
        id.ok_or_else(|| serde::de::Error::custom("an id is eight hexadecimal digits"))
    }
}

/// The id by which the command line names a passage: `p` and ten hexadecimal digits.
///
/// The id is a hash of the ids of the passage's findings, so it changes when the passage gains or loses a finding. A
/// user who types an id from an earlier run therefore cannot select a finding that was not shown in that run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PassageId(u64);

impl PassageId {
    /// The number of bits in a passage's id, which is printed as ten hexadecimal digits.
    const BITS: u32 = 40;

    pub fn parse(text: &str) -> Option<Self> {
        let digits = text.strip_prefix(['p', 'P']).filter(|digits| digits.len() == 10)?;
        u64::from_str_radix(digits, 16).ok().map(Self)
    }

    /// Returns the id that the passage has once `finding` is appended to it.
    pub fn and(self, finding: Id) -> Self {
        Self(xxh3_64_with_seed(&finding.0.to_le_bytes(), self.0) >> (u64::BITS - Self::BITS))
    }
}

impl fmt::Display for PassageId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "p{:010x}", self.0)
    }
}

//! Percentages that compare exactly, with no floating-point error.

use std::fmt;

use serde::{Deserialize, Serialize, Serializer};

/// A percentage, stored as whole millionths so that comparing it with a threshold is exact.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(u32);

impl Percent {
    /// Returns `part` as a percentage of `whole`, rounded down. Zero of zero is 0%.
    pub fn of(part: usize, whole: usize) -> Self {
        Self((part as u64 * 1_000_000 / whole.max(1) as u64) as u32)
    }

    /// Returns the percentage as a number from 0 to 100, rounded down to two decimals.
    pub fn value(self) -> f64 {
        f64::from(self.0 / 100) / 100.0
    }
}

impl TryFrom<f64> for Percent {
    type Error = String;

    fn try_from(value: f64) -> Result<Self, String> {
        if (0.0..=100.0).contains(&value) {
            Ok(Self((value * 10_000.0).round() as u32))
        } else {
            Err(format!("{value} is not a percentage from 0 to 100"))
        }
    }
}

impl std::str::FromStr for Percent {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let value = text.trim_end_matches('%').trim().parse::<f64>();
        value.map_err(|_| format!("`{text}` is not a number such as 98.5"))?.try_into()
    }
}

impl fmt::Display for Percent {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{:.2}%", self.value()))
    }
}

impl Serialize for Percent {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.value())
    }
}

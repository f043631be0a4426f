//! Searches for several rare byte patterns in one pass, sixteen bytes at a time. Most texts are one
//! line long, so setting up a separate search for each pattern would cost more than running it.

use wide::u8x16;

/// How many offsets are tested at once.
const LANES: usize = 16;

/// How many bytes are read to test `LANES` offsets at once. The test of an offset also sees the two bytes after it.
const WINDOW: usize = LANES + 2;

/// Sixteen consecutive bytes in a SIMD vector. Each comparison returns a vector that says which of the
/// bytes passed.
#[derive(Clone, Copy)]
pub struct Bytes(u8x16);

impl Bytes {
    pub fn are(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    pub fn are_those_of(self, other: Self) -> u8x16 {
        self.0.simd_eq(other.0)
    }

    pub fn are_outside(self, first: u8, last: u8) -> u8x16 {
        let offset = self.0 - u8x16::splat(first);
        !offset.min(u8x16::splat(last - first)).simd_eq(offset)
    }
}

/// The offsets in `text` that pass `test`. For each offset, `test` gets the byte there and the two
/// after it. Bytes past the end are zero.
#[inline]
pub fn positions(text: &str, test: impl Fn([Bytes; 3]) -> u8x16) -> impl Iterator<Item = usize> {
    let mut next = 0;
    let mut found = 0_u32;
    std::iter::from_fn(move || {
        while found == 0 {
            let rest = text.as_bytes().get(next..).filter(|rest| !rest.is_empty())?;
            let of = |window: &[u8; WINDOW]| {
                let from = |at: usize| {
                    Bytes(u8x16::from_array(std::array::from_fn(|nth| window[at + nth])))
                };
                test([from(0), from(1), from(2)]).to_bitmask()
            };
            found = rest.first_chunk().map_or_else(
                || {
                    let mut padded = [0; WINDOW];
                    padded[..rest.len()].copy_from_slice(rest);
                    of(&padded) & ((1 << rest.len()) - 1)
                },
                of,
            );
            next += LANES;
        }
        let at = next - LANES + found.trailing_zeros() as usize;
        found &= found - 1;
        Some(at)
    })
}

/// Whether a short `text` holds `byte`.
pub fn has(text: &str, byte: u8) -> bool {
    positions(text, |[own, ..]| own.are(byte)).next().is_some()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    proptest::proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn it_finds_what_a_loop_over_the_bytes_finds(text in "[ab.é]{0,50}") {
            let byte = |at: usize| text.as_bytes().get(at).copied().unwrap_or(0);
            let plain = (0..text.len()).filter(|&at| {
                !byte(at).is_ascii_lowercase() && byte(at + 1) == byte(at + 2) || byte(at) == b'b'
            });
            let fast = positions(&text, |[own, second, third]| {
                own.are_outside(b'a', b'z') & second.are_those_of(third) | own.are(b'b')
            });
            assert_eq!(Vec::from_iter(fast), Vec::from_iter(plain));
        }
    }
}

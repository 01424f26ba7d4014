use std::fmt;
use std::ops::{Deref, Range};

/// One word, or a prefix and its suffix. It reads as a slice of `u32`, and prints in hex.
///
/// Inside this module an encoding is a `u64` whose high half is the prefix, or zero without one.
/// A field of the suffix thus lies where it does in a one-word instruction.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Words {
    both: [u32; 2],
    prefixed: bool,
}

impl Words {
    pub(super) const fn new(bits: u64, prefixed: bool) -> Self {
        Self { both: [(bits >> 32) as u32, bits as u32], prefixed }
    }
}

impl Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.both[usize::from(!self.prefixed)..]
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if self.prefixed {
            write!(f, "{:08x} ", self.both[0])?;
        }
        write!(f, "{:08x}", self.both[1])
    }
}

impl fmt::Debug for Words {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Words({self})")
    }
}

/// The last two words as one encoding.
pub(super) fn joined(words: &[u32]) -> u64 {
    words.iter().fold(0, |bits, &word| (bits << 32) + u64::from(word))
}

/// Bits `first` to `last` of the only word, or of the suffix.
pub(super) const fn mask(first: u32, last: u32) -> u64 {
    ((u32::MAX >> first) & (u32::MAX << (31 - last))) as u64
}

/// The runs of set bits, numbered from the start of the instruction.
pub(super) fn runs(mask: u64, prefixed: bool) -> impl Iterator<Item = Range<usize>> {
    let mut rest = if prefixed { mask } else { mask << 32 };
    std::iter::from_fn(move || {
        let start = rest.leading_zeros();
        let end = start + rest.checked_shl(start)?.leading_ones();
        rest &= u64::MAX.unbounded_shr(end);
        Some(start as usize..end as usize)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_print_prefix_first() {
        assert_eq!(Words::new(0x0400_0000_e464_0008, true).to_string(), "04000000 e4640008");
        assert_eq!(format!("{:?}", Words::new(0x60, false)), "Words(00000060)");
    }

    #[test]
    fn runs_count_from_the_first_word() {
        let split = mask(6, 10) | mask(31, 31);
        assert_eq!(runs(split, false).collect::<Vec<_>>(), [6..11, 31..32]);
        assert_eq!(runs(split, true).collect::<Vec<_>>(), [38..43, 63..64]);
    }
}

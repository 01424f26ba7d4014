//! What a compiler hands to the table.

use std::fmt::{self, Write};
use std::str::FromStr;

use super::Error;

/// The unit in which a site's position is counted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionWidth {
    /// One byte, as on IA-32.
    Byte,
    /// Four bytes, as on PowerPC.
    Word,
}

impl InstructionWidth {
    /// The width whose base-2 logarithm is `log`.
    pub fn from_log(log: u32) -> Result<Self, Error> {
        match log {
            0 => Ok(Self::Byte),
            2 => Ok(Self::Word),
            _ => Err(Error::InstructionWidth(log)),
        }
    }

    /// The width in bytes.
    pub fn bytes(self) -> u64 {
        match self {
            Self::Byte => 1,
            Self::Word => 4,
        }
    }
}

/// What a site says about one slot. A plain site records only [`Mark::Reference`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// `.`: as the caller left it.
    Unchanged,
    /// `r`: a reference.
    Reference,
    /// `n`: neither a reference nor a return address.
    NonReference,
    /// `a`: the return address of a `jsr`.
    ReturnAddress,
}

impl Mark {
    /// Every mark.
    pub const ALL: [Self; 4] = [Self::Unchanged, Self::Reference, Self::NonReference, Self::ReturnAddress];

    /// The character that stands for the mark.
    pub fn symbol(self) -> char {
        match self {
            Self::Unchanged => '.',
            Self::Reference => 'r',
            Self::NonReference => 'n',
            Self::ReturnAddress => 'a',
        }
    }
}

/// A mark for each slot from 0 on, written as a character each. Later slots are unchanged.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks(pub Vec<Mark>);

impl FromStr for Marks {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mark =
            |symbol| Mark::ALL.into_iter().find(|mark| mark.symbol() == symbol).ok_or(Error::Mark(symbol));
        text.chars().map(mark).collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for Marks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|mark| f.write_char(mark.symbol()))
    }
}

/// A place where a collection can happen.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    /// The position in instructions. Several sites may share one.
    pub at: u64,
    /// The slots.
    pub marks: Marks,
    /// In a subroutine, the slot that holds its return address.
    pub return_slot: Option<usize>,
}

impl Site {
    /// A site outside any subroutine.
    pub fn plain(at: u64, marks: Marks) -> Self {
        Self { at, marks, return_slot: None }
    }

    /// A site in a subroutine whose return address is in `return_slot`.
    pub fn subroutine(at: u64, marks: Marks, return_slot: usize) -> Self {
        Self { at, marks, return_slot: Some(return_slot) }
    }
}

//! Names, lengths and boundaries of JVM and Dex instructions.
//!
//! Offsets and lengths are in bytes for both formats. Listing is one linear pass: it refuses an unknown
//! opcode and anything that runs past the end, and does not judge operands, padding or branch targets.
//!
//! ```
//! use jit_encoders::bytecode::Format;
//!
//! let listed = Format::Jvm.list(&[0x2a, 0xc4, 0x3a, 0x01, 0x00, 0xb1])?;
//! let listed: Vec<_> = listed.iter().map(|i| (i.offset, i.name, i.length)).collect();
//! assert_eq!(listed, [(0, "aload_0", 1), (1, "wide", 4), (5, "return", 1)]);
//!
//! assert_eq!(Format::Dex.name(0x6e)?, "invoke-virtual");
//! assert_eq!(Format::Dex.offset(7)?, 14);
//! # Ok::<(), jit_encoders::bytecode::Error>(())
//! ```

pub mod dex;
pub mod jvm;

/// An instruction set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Format {
    /// The code of a class file.
    Jvm,
    /// The code of an Android Dex file.
    Dex,
}

/// Where an instruction lies, and what it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// Bytes from the start of the code.
    pub offset: usize,
    /// The mnemonic.
    pub name: &'static str,
    /// The length in bytes, padding and payload included.
    pub length: usize,
}

impl Format {
    /// The instructions of a method.
    pub fn list(self, code: &[u8]) -> Result<Vec<Instruction>, Error> {
        let mut instructions = Vec::new();
        let mut offset = 0;
        while offset < code.len() {
            let instruction = match self {
                Self::Jvm => jvm::decode(code, offset)?.instruction(),
                Self::Dex => dex::decode(code, offset)?,
            };
            offset += instruction.length;
            instructions.push(instruction);
        }
        Ok(instructions)
    }

    /// What a tracer calls an opcode. A few opcodes that no file may hold have names too.
    pub fn name(self, opcode: u64) -> Result<&'static str, Error> {
        let lookup = match self {
            Self::Jvm => jvm::name,
            Self::Dex => dex::name,
        };
        u8::try_from(opcode).ok().and_then(lookup).ok_or(Error::Unnamed(opcode))
    }

    /// The byte offset of a JVMTI location, which counts bytes on the JVM and 16-bit units in Dex.
    pub fn offset(self, location: u64) -> Result<u64, Error> {
        match self {
            Self::Jvm => Ok(location),
            Self::Dex => location.checked_mul(dex::UNIT_BYTES as u64).ok_or(Error::Location(location)),
        }
    }
}

/// Why code or a number was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes at an offset are no instruction.
    #[error(transparent)]
    Code(#[from] Malformed),
    /// The opcode has no name.
    #[error("opcode {0:#04x} has no name")]
    Unnamed(u64),
    /// The location's byte offset needs more than 64 bits.
    #[error("location {0} is too large")]
    Location(u64),
}

/// What keeps bytes from being an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Defect {
    /// No file may hold this opcode.
    #[error("opcode {0:#04x} is not defined")]
    Opcode(u8),
    /// The code ends inside the instruction.
    #[error("the instruction runs past the end of the code")]
    Truncated,
    /// `wide` precedes this opcode, which takes no local variable.
    #[error("wide cannot modify opcode {0:#04x}")]
    Wide(u8),
    /// A `tableswitch` has no entry.
    #[error("tableswitch runs from {low} down to {high}")]
    EmptyRange {
        /// The first key.
        low: i32,
        /// The last key.
        high: i32,
    },
    /// A `lookupswitch` has this negative number of pairs.
    #[error("lookupswitch has {0} pairs")]
    NegativeCount(i32),
}

/// An instruction that could not be decoded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("offset {offset}: {defect}")]
pub struct Malformed {
    /// Where the instruction starts.
    pub offset: usize,
    /// What is wrong with it.
    pub defect: Defect,
}

/// The bytes that are left of a method's code.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn at(code: &'a [u8], offset: usize) -> Self {
        Self(code.get(offset..).unwrap_or_default())
    }

    /// Takes a 64-bit count, since a hostile count times an entry's size overflows 32 bits.
    fn bytes(&mut self, count: u64) -> Result<&'a [u8], Defect> {
        let split = usize::try_from(count).ok().and_then(|count| self.0.split_at_checked(count));
        let (taken, rest) = split.ok_or(Defect::Truncated)?;
        self.0 = rest;
        Ok(taken)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N], Defect> {
        let (taken, rest) = self.0.split_first_chunk().ok_or(Defect::Truncated)?;
        self.0 = rest;
        Ok(*taken)
    }
}

#[cfg(test)]
mod tests;

use crate::cpindex;

/// Why a snippet cannot be emitted, decoded or resolved. Each message begins with the input's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages say it")]
pub enum Error {
    #[error(transparent)]
    Word(#[from] cpindex::Error),
    #[error("{input}: {value:#x} does not fit in 32 bits")]
    TooWide { input: &'static str, value: u64 },
    #[error("{input}: {address:#x} is out of a call's reach")]
    OutOfReach { input: &'static str, address: u64 },
    #[error("trampoline_address: needed, because the code is relocatable or the helper is out of reach")]
    NoTrampoline,
    #[error("instruction: a length of {0} leaves no room for the 5 bytes of a call")]
    ShortInstruction(usize),
    #[error("instruction: a length of {0} does not fit in the descriptor's four bits")]
    LongInstruction(usize),
    #[error("data_offset: {0} does not fit in the descriptor's four bits")]
    DataOffset(i64),
    #[error("following: with the instruction it must make 8 bytes, not {0}")]
    Following(usize),
    #[error("{input}: ends after {length} bytes, and {needed} are needed")]
    Truncated { input: &'static str, length: usize, needed: usize },
    #[error("snippet: byte {offset} is {found:02x}, which is not the opcode of {wanted}")]
    Opcode { offset: usize, found: u8, wanted: &'static str },
    #[error("snippet: the word {0:#010x} is a static's or a constant's, but lacks patch8")]
    NoPatch8(u32),
}

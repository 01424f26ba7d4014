//! Power fields and instructions.

/// The oldest processor, of those that the oracle tells apart, that has an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Isa {
    /// ISA 2.07 and earlier.
    Power8,
    /// ISA 3.0.
    Power9,
    /// ISA 3.1.
    Power10,
}

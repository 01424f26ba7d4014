use super::Numbers;

/// A version of Graal's byte format. The bytes do not say which one they are in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// The Graal in OpenJDK 11: LEB128 numbers, node references among them.
    Jdk11,
    /// The Graal in OpenJDK 16: base-64 numbers, node references of a fixed width, and the guards stage
    /// after the table of contents. Taken from its source, and never run.
    Jdk16,
    /// GraalVM 22.3: as [`Jdk16`](Self::Jdk16), but the guards stage precedes the table of contents, and
    /// a call with a handler no longer repeats the `next` of its `next`.
    GraalVm22,
}

impl Dialect {
    /// How this dialect writes numbers.
    pub fn numbers(self) -> Numbers {
        match self {
            Self::Jdk11 => Numbers::Leb128,
            Self::Jdk16 | Self::GraalVm22 => Numbers::Base64,
        }
    }

    /// Whether a graph's trailer names its guards stage.
    pub fn has_guards_stage(self) -> bool {
        self != Self::Jdk11
    }

    /// The bytes in a node reference of a graph with so many slots, or `None` if it is a number.
    ///
    /// Graal's limits are `1 << 8 - 1` and `1 << 16 - 1`, where the subtraction binds first.
    pub(super) fn reference_width(self, slots: usize) -> Option<usize> {
        match (self, slots) {
            (Self::Jdk11, _) => None,
            (_, ..=128) => Some(1),
            (_, ..=32768) => Some(2),
            _ => Some(4),
        }
    }
}

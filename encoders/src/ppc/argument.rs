use std::fmt;
use std::str::FromStr;

use super::Error;

/// What an operand's number stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(
    feature = "serde",
    derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema),
    serde(rename_all = "lowercase")
)]
pub enum Kind {
    /// A general-purpose register, `r0` to `r31`.
    Gpr,
    /// A floating-point register, `f0` to `f31`. `fN` is also `vsN`.
    Fpr,
    /// A vector register, `v0` to `v31`. `vN` is also `vs(32+N)`.
    Vr,
    /// A vector-scalar register, `vs0` to `vs63`.
    Vsr,
    /// An accumulator, `a0` to `a7`.
    Acc,
    /// A field of the condition register, `cr0` to `cr7`.
    Cr,
    /// A bit of the condition register, 0 to 31.
    CrBit,
    /// A plain number.
    Imm,
    /// The byte offset of `D(RA)`. Its base register is the next operand.
    Disp,
    /// A branch target, in bytes from the branch.
    Rel,
    /// A branch target, as an address.
    Abs,
}

/// The names of the four bits of a condition field.
pub(super) const CONDITIONS: [&str; 4] = ["lt", "gt", "eq", "so"];

impl Kind {
    /// The letters before a register's number, if this is a class of registers.
    pub fn register_prefix(self) -> Option<&'static str> {
        match self {
            Self::Gpr => Some("r"),
            Self::Fpr => Some("f"),
            Self::Vr => Some("v"),
            Self::Vsr => Some("vs"),
            Self::Acc => Some("a"),
            Self::Cr => Some("cr"),
            Self::CrBit | Self::Imm | Self::Disp | Self::Rel | Self::Abs => None,
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Gpr => "a general-purpose register",
            Self::Fpr => "a floating-point register",
            Self::Vr => "a vector register",
            Self::Vsr => "a vector-scalar register",
            Self::Acc => "an accumulator",
            Self::Cr => "a condition field",
            Self::CrBit => "a condition bit",
            Self::Imm => "a number",
            Self::Disp => "a displacement",
            Self::Rel => "a relative target",
            Self::Abs => "an address",
        })
    }
}

/// A value with its kind. It prints and parses by name: `vs40`, `4*cr7+eq`, `.+8`, `-1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Argument {
    /// What the value stands for.
    pub kind: Kind,
    /// The register's number, or the number itself.
    pub value: i64,
}

impl Argument {
    /// A plain number.
    pub const fn number(value: i64) -> Self {
        Self { kind: Kind::Imm, value }
    }

    /// The number of the same register in another class, where the register files overlap.
    pub fn as_kind(self, kind: Kind) -> Option<i64> {
        match (self.kind, kind, self.value) {
            (own, _, value) if own == kind => Some(value),
            (Kind::Fpr, Kind::Vsr, n @ 0..32) | (Kind::Vsr, Kind::Fpr, n @ 0..32) => Some(n),
            (Kind::Vr, Kind::Vsr, n @ 0..32) => Some(n + 32),
            (Kind::Vsr, Kind::Vr, n @ 32..64) => Some(n - 32),
            _ => None,
        }
    }
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.kind, self.value) {
            (Kind::Rel, distance) => write!(f, ".{distance:+}"),
            (Kind::CrBit, bit @ 0..4) => f.write_str(CONDITIONS[bit as usize]),
            (Kind::CrBit, bit @ 4..32) => write!(f, "4*cr{}+{}", bit / 4, CONDITIONS[bit as usize % 4]),
            (kind, value @ 0..) => write!(f, "{}{value}", kind.register_prefix().unwrap_or_default()),
            (_, value) => write!(f, "{value}"),
        }
    }
}

impl FromStr for Argument {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        super::syntax::Reader::new(text).only_argument()
    }
}

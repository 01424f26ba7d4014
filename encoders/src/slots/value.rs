//! What a slot can hold.

use std::fmt;

/// The type of a value, as far as the JVM's instructions tell types apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// `int`, and the narrower types that are computed as one.
    Int,
    /// `float`.
    Float,
    /// `long`, in two slots.
    Long,
    /// `double`, in two slots.
    Double,
    /// An object, an array or `null`.
    Reference,
}

impl Kind {
    /// The kind of a field with this descriptor.
    pub fn parse(descriptor: &[u8]) -> Option<Self> {
        Self::split(descriptor).filter(|(_, rest)| rest.is_empty()).map(|(kind, _)| kind)
    }

    /// The type that starts a descriptor, and what follows it.
    pub(super) fn split(descriptor: &[u8]) -> Option<(Self, &[u8])> {
        let dimensions = descriptor.iter().position(|&byte| byte != b'[')?;
        let (element, rest) = match descriptor[dimensions..].split_first()? {
            (b'B' | b'C' | b'I' | b'S' | b'Z', rest) => (Self::Int, rest),
            (b'F', rest) => (Self::Float, rest),
            (b'J', rest) => (Self::Long, rest),
            (b'D', rest) => (Self::Double, rest),
            (b'L', rest) => (Self::Reference, &rest[rest.iter().position(|&byte| byte == b';')? + 1..]),
            _ => return None,
        };
        Some((if dimensions == 0 { element } else { Self::Reference }, rest))
    }

    /// The slots that a value of this kind fills.
    pub(super) fn slots(self) -> &'static [Value] {
        match self {
            Self::Int => &[Value::INT],
            Self::Float => &[Value::FLOAT],
            Self::Long => &[Value::LONG, Value::SECOND_HALF],
            Self::Double => &[Value::DOUBLE, Value::SECOND_HALF],
            Self::Reference => &[Value::REFERENCE],
        }
    }
}

/// What one slot holds on every path to an instruction. It is a byte, so that frames merge in bulk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value(u8);

impl Value {
    /// Nothing was stored, or paths disagree.
    pub const UNUSABLE: Self = Self(0);
    /// An `int`.
    pub const INT: Self = Self(1);
    /// A `float`.
    pub const FLOAT: Self = Self(2);
    /// The first slot of a `long`.
    pub const LONG: Self = Self(3);
    /// The first slot of a `double`.
    pub const DOUBLE: Self = Self(4);
    /// The second slot of a `long` or `double`.
    pub const SECOND_HALF: Self = Self(5);
    /// A reference.
    pub const REFERENCE: Self = Self(6);
    /// The return address of a subroutine that has been left.
    pub const SPENT_ADDRESS: Self = Self(7);

    /// The return address of the running subroutine that is `depth` calls deep, from 1.
    pub(super) fn address(depth: u8) -> Self {
        Self(Self::SPENT_ADDRESS.0 + depth)
    }

    /// For the return address of a running subroutine, how many calls deep that is.
    pub(super) fn depth(self) -> Option<u8> {
        self.0.checked_sub(Self::SPENT_ADDRESS.0).filter(|&depth| depth > 0)
    }

    /// Whether `astore` takes it.
    pub(super) fn is_pointer(self) -> bool {
        self.0 >= Self::REFERENCE.0
    }

    /// Keeps in `slots` what `other` agrees with, and says whether anything was lost.
    pub(super) fn meet(slots: &mut [Self], other: &[Self]) -> bool {
        let mut changed = false;
        for (slot, &other) in slots.iter_mut().zip(other) {
            let met = if *slot == other { other } else { Self::UNUSABLE };
            changed |= met != *slot;
            *slot = met;
        }
        changed
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::UNUSABLE => "no usable value",
            Self::INT => "an int",
            Self::FLOAT => "a float",
            Self::LONG => "a long",
            Self::DOUBLE => "a double",
            Self::SECOND_HALF => "the second half of a long or double",
            Self::REFERENCE => "a reference",
            Self::SPENT_ADDRESS => "the return address of a subroutine that has been left",
            _ => "a return address",
        })
    }
}

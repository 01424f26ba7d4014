//! The ISA's instruction forms, as far as they say where the opcodes lie.

use crate::ppc::words::mask;

/// The bits that identify a row, and which part of the opcode each belongs to.
#[derive(Clone, Copy)]
pub struct Opcode {
    pub bits: u64,
    pub prefix: u64,
    pub primary: u64,
    pub extended: u64,
}

const fn placed(first: u32, last: u32, value: u64) -> u64 {
    let bits = value << (31 - last);
    assert!(bits & !mask(first, last) == 0, "an opcode overflows its field");
    bits
}

impl Opcode {
    /// Adds opcode bits at `first..=last`.
    pub const fn and(self, first: u32, last: u32, value: u64) -> Self {
        Self {
            bits: self.bits + placed(first, last, value),
            extended: self.extended + mask(first, last),
            ..self
        }
    }

    /// Adds an expanded opcode, in the place of RA.
    pub const fn eo(self, value: u64) -> Self {
        self.and(11, 15, value)
    }

    /// Sets the record bit, in a row that has no variant without it.
    pub const fn dot(self) -> Self {
        self.and(31, 31, 1)
    }

    /// Puts a prefix in front: opcode 1, the type, and a subtype at `8..=last`.
    const fn prefixed(self, prefix_type: u64, last: u32, subtype: u64) -> Self {
        let prefix = placed(0, 5, 1) + placed(6, 7, prefix_type) + placed(8, last, subtype);
        Self { bits: self.bits + (prefix << 32), prefix: mask(0, last) << 32, ..self }
    }
}

/// The forms with a primary opcode alone: D, I, B and M.
pub const fn op(primary: u64) -> Opcode {
    Opcode { bits: placed(0, 5, primary), prefix: 0, primary: mask(0, 5), extended: 0 }
}

/// The suffix of `plxv` and `pstxv`, where a register takes the opcode's last bit.
pub const fn op5(primary: u64) -> Opcode {
    Opcode { bits: placed(0, 4, primary), prefix: 0, primary: mask(0, 4), extended: 0 }
}

/// The suffix of `pnop`.
pub const fn nothing() -> Opcode {
    Opcode { bits: 0, prefix: 0, primary: 0, extended: 0 }
}

macro_rules! extended_opcode_at {
    ($($form:ident $first:literal - $last:literal),* $(,)?) => {$(
        pub const fn $form(primary: u64, extended: u64) -> Opcode {
            op(primary).and($first, $last, extended)
        }
    )*};
}

extended_opcode_at! {
    x   21-30, // and XL, XFX, XFL, XX1
    xo  22-30, // and Z22
    xs  21-29, // and XX2
    xx3 21-28,
    xc  22-28, // XX3 with a record bit
    xx4 26-27,
    z23 23-30,
    a   26-30, // and DX
    md  27-29,
    mds 27-30,
    ds  30-31,
    dq  29-31,
    dq4 28-31,
    vx  21-31,
    vc  22-31,
    va  26-31,
}

/// The VX form of binary-coded decimal, which keeps bit 22 for the sign.
pub const fn bcd(extended: u64) -> Opcode {
    op(4).and(21, 21, 1).and(23, 31, extended)
}

/// Eight-byte load or store.
pub const fn ls8(suffix: Opcode) -> Opcode {
    suffix.prefixed(0, 8, 0)
}

/// Eight-byte register to register.
pub const fn rr8(suffix: Opcode) -> Opcode {
    suffix.prefixed(1, 11, 0)
}

/// Modified load or store.
pub const fn mls(suffix: Opcode) -> Opcode {
    suffix.prefixed(2, 8, 0)
}

/// Modified register to register.
pub const fn mrr(suffix: Opcode) -> Opcode {
    suffix.prefixed(3, 11, 0)
}

/// Modified masked immediate register to register.
pub const fn mmirr(suffix: Opcode) -> Opcode {
    suffix.prefixed(3, 11, 9)
}

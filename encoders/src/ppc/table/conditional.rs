//! The extended branch mnemonics, nearly a third of all, from one rule: `b`, a test, a
//! destination, `l` to link, `a` for an address, and a hint.

use super::operands::{BD, BD_ABS, BH, BI, BO, BO_CTR, CR};
use super::{Alias, Sink};
use crate::ppc::{Operand, Values};

type Operands = &'static [&'static Operand];

/// A row in one of its variants.
struct Destination {
    base: &'static str,
    suffix: &'static str,
    /// The operands, by [`Reads`].
    operands: [Operands; 3],
    /// The operands where BO is written out, after `+` and after `-`.
    hinted: [Operands; 2],
}

macro_rules! destination {
    ($suffix:literal, $last:ident, $likely:ident, $unlikely:ident) => {
        Destination {
            base: concat!("bc", $suffix),
            suffix: $suffix,
            operands: [&[&$last], &[&BI, &$last], &[&CR, &$last]],
            hinted: [&[&$likely, &BI, &$last], &[&$unlikely, &BI, &$last]],
        }
    };
}

// A BO that is written out must have no hint yet, or the same one.
const LIKELY: Operand = BO.among(&[4, 7, 12, 15, 16, 18, 25, 27]);
const UNLIKELY: Operand = BO.among(&[4, 6, 12, 14, 16, 18, 24, 26]);
const LIKELY_CTR: Operand = BO_CTR.among(&[4, 7, 12, 15]);
const UNLIKELY_CTR: Operand = BO_CTR.among(&[4, 6, 12, 14]);

#[rustfmt::skip]
const DESTINATIONS: [Destination; 10] = [
    destination!("",     BD,     LIKELY,     UNLIKELY),
    destination!("l",    BD,     LIKELY,     UNLIKELY),
    destination!("a",    BD_ABS, LIKELY,     UNLIKELY),
    destination!("la",   BD_ABS, LIKELY,     UNLIKELY),
    destination!("lr",   BH,     LIKELY,     UNLIKELY),
    destination!("lrl",  BH,     LIKELY,     UNLIKELY),
    destination!("ctr",  BH,     LIKELY_CTR, UNLIKELY_CTR),
    destination!("ctrl", BH,     LIKELY_CTR, UNLIKELY_CTR),
    destination!("tar",  BH,     LIKELY,     UNLIKELY),
    destination!("tarl", BH,     LIKELY,     UNLIKELY),
];

/// What a test needs to be told of the condition register.
#[derive(Clone, Copy)]
enum Reads {
    Nothing,
    Bit,
    Field,
}

const IF_FALSE: i64 = 4;
const IF_TRUE: i64 = 12;
const ALWAYS: i64 = 20;

/// Each test's name, BO, bit within its field, and operand. Of two names for one test,
/// disassembly shows the first.
#[rustfmt::skip]
const TESTS: [(&str, i64, i64, Reads); 21] = [
    ("",     ALWAYS,   0, Reads::Nothing),
    ("dnz",  16,       0, Reads::Nothing),
    ("dz",   18,       0, Reads::Nothing),
    ("lt",   IF_TRUE,  0, Reads::Field),
    ("gt",   IF_TRUE,  1, Reads::Field),
    ("eq",   IF_TRUE,  2, Reads::Field),
    ("so",   IF_TRUE,  3, Reads::Field),
    ("un",   IF_TRUE,  3, Reads::Field),
    ("ge",   IF_FALSE, 0, Reads::Field),
    ("nl",   IF_FALSE, 0, Reads::Field),
    ("le",   IF_FALSE, 1, Reads::Field),
    ("ng",   IF_FALSE, 1, Reads::Field),
    ("ne",   IF_FALSE, 2, Reads::Field),
    ("ns",   IF_FALSE, 3, Reads::Field),
    ("nu",   IF_FALSE, 3, Reads::Field),
    ("t",    IF_TRUE,  0, Reads::Bit),
    ("f",    IF_FALSE, 0, Reads::Bit),
    ("dnzf", 0,        0, Reads::Bit),
    ("dzf",  2,        0, Reads::Bit),
    ("dnzt", 8,        0, Reads::Bit),
    ("dzt",  10,       0, Reads::Bit),
];

/// The bits of BO for `+` and for `-`, if it has room for a hint. They lie elsewhere in a test of
/// the counter than in a test of a condition.
fn hint_bits(bo: i64) -> Option<[i64; 2]> {
    match bo & ALWAYS {
        4 => Some([0b00011, 0b00010]),
        16 => Some([0b01001, 0b01000]),
        _ => None,
    }
}

/// The hint for a BO that is written out.
fn hint<const WHICH: usize>(&[bo, ..]: &Values) -> u64 {
    hint_bits(bo).map_or(0, |bits| BO.place(bits[WHICH]))
}

pub fn derive_branches(sink: Sink) {
    for Destination { base, suffix, operands, hinted } in DESTINATIONS {
        for (test, bo, bit, reads) in TESTS {
            let operands = operands[reads as usize];
            let decrements_its_target = bo & 4 == 0 && suffix.starts_with("ctr");
            let has_own_opcode = bo == ALWAYS && operands != [&BH];
            if decrements_its_target || has_own_opcode {
                continue;
            }
            let alias = |bo| Alias::new(base, operands, BO.place(bo) + BI.place(bit));
            sink(&["b", test, suffix], &alias(bo));
            for (sign, bits) in ["+", "-"].into_iter().zip(hint_bits(bo).into_iter().flatten()) {
                sink(&["b", test, suffix, sign], &alias(bo + bits));
            }
        }
        sink(&[base, "+"], &Alias { formula: Some(hint::<0>), ..Alias::new(base, hinted[0], 0) });
        sink(&[base, "-"], &Alias { formula: Some(hint::<1>), ..Alias::new(base, hinted[1], 0) });
    }
}

//! Fixed-point compares and traps.

use super::operands::{RA, RB, SI, TO};
use super::{Alias, Sink};

rows! {
    "compare":
    // mnemonic  opcodes     operands           flags  reserved    level
    "cmp"        x(31, 0)    (BF, L10, RA, RB)  []     {9, 31}     Power8;
    "cmpeqb"     x(31, 224)  (BF, RA, RB)       []     {9-10, 31}  Power9;
    "cmpi"       op(11)      (BF, L10, RA, SI)  []     {9}         Power8;
    "cmpl"       x(31, 32)   (BF, L10, RA, RB)  []     {9, 31}     Power8;
    "cmpli"      op(10)      (BF, L10, RA, UI)  []     {9}         Power8;
    "cmprb"      x(31, 192)  (BF, L10, RA, RB)  []     {9, 31}     Power9;
    "td"         x(31, 68)   (TO, RA, RB)       []     {31}        Power8;
    "tdi"        op(2)       (TO, RA, SI)       []     {}          Power8;
    "tw"         x(31, 4)    (TO, RA, RB)       []     {31}        Power8;
    "twi"        op(3)       (TO, RA, SI)       []     {}          Power8;
}

aliases! {
    // mnemonic  base     operands          flags  other fields
    "cmpw"       "cmp"    (BF_OPT, RA, RB)  []     {L10 = 0};
    "cmpd"       "cmp"    (BF_OPT, RA, RB)  []     {L10 = 1};
    "cmpwi"      "cmpi"   (BF_OPT, RA, SI)  []     {L10 = 0};
    "cmpdi"      "cmpi"   (BF_OPT, RA, SI)  []     {L10 = 1};
    "cmplw"      "cmpl"   (BF_OPT, RA, RB)  []     {L10 = 0};
    "cmpld"      "cmpl"   (BF_OPT, RA, RB)  []     {L10 = 1};
    "cmplwi"     "cmpli"  (BF_OPT, RA, UI)  []     {L10 = 0};
    "cmpldi"     "cmpli"  (BF_OPT, RA, UI)  []     {L10 = 1};
    "trap"       "tw"     ()                []     {TO = 31, RA = 0, RB = 0};
}

/// The conditions of a trap, and their TO. Of two names for one, disassembly shows the first.
#[rustfmt::skip]
const TRAP_CONDITIONS: [(&str, i64); 15] = [
    ("eq", 4),  ("ne", 24), ("u", 31),
    ("lt", 16), ("le", 20), ("gt", 8),  ("ge", 12), ("nl", 12), ("ng", 20),
    ("llt", 2), ("lle", 6), ("lgt", 1), ("lge", 5), ("lnl", 5), ("lng", 6),
];

/// `tweq`, `tdlgti` and the like.
pub fn derive_traps(sink: Sink) {
    for (condition, to) in TRAP_CONDITIONS {
        for (register, immediate) in [("tw", "twi"), ("td", "tdi")] {
            sink(&[register, condition], &Alias::new(register, &[&RA, &RB], TO.place(to)));
            sink(&[register, condition, "i"], &Alias::new(immediate, &[&RA, &SI], TO.place(to)));
        }
    }
}

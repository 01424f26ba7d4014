//! Moves to and from special-purpose registers.

use super::operands::{RS, RT, SPR};
use super::{Alias, Sink};
use crate::ppc::Isa::{self, Power8, Power9, Power10};

rows! {
    "spr":
    // mnemonic  opcodes     operands   flags  reserved  level
    "mfspr"      x(31, 339)  (RT, SPR)  []     {31}      Power8;
    "mtspr"      x(31, 467)  (SPR, RS)  []     {31}      Power8;
}

aliases! {
    // mnemonic  base     operands    flags  other fields
    "mftb"       "mfspr"  (RT, TBR)   []     {};
    "mfsprg"     "mfspr"  (RT, SPRG)  []     {SPR = 272};
    "mtsprg"     "mtspr"  (SPRG, RS)  []     {SPR = 272};
    "mfibatu"    "mfspr"  (RT, BAT)   []     {SPR = 528};
    "mtibatu"    "mtspr"  (BAT, RS)   []     {SPR = 528};
    "mfibatl"    "mfspr"  (RT, BAT)   []     {SPR = 529};
    "mtibatl"    "mtspr"  (BAT, RS)   []     {SPR = 529};
    "mfdbatu"    "mfspr"  (RT, BAT)   []     {SPR = 536};
    "mtdbatu"    "mtspr"  (BAT, RS)   []     {SPR = 536};
    "mfdbatl"    "mfspr"  (RT, BAT)   []     {SPR = 537};
    "mtdbatl"    "mtspr"  (BAT, RS)   []     {SPR = 537};
}

/// A direction: the mnemonic's first letters, and what it abbreviates.
type Move = (&'static str, Alias);

const FROM: Move = ("mf", Alias::new("mfspr", &[&RT], 0));
const TO: Move = ("mt", Alias::new("mtspr", &[&RS], 0));
const READ: &[Move] = &[FROM];
const WRITE: &[Move] = &[TO];
const BOTH: &[Move] = &[FROM, TO];

/// `mflr`, `mtctr` and the like.
pub fn derive_moves(sink: Sink) {
    for &(register, number, moves, isa) in REGISTERS {
        for &(direction, alias) in moves {
            sink(&[direction, register], &Alias { fixed: SPR.place(number), isa, ..alias });
        }
    }
}

/// The registers that have mnemonics, and the processor from which GNU as knows each name.
/// Some are read under one number and written under another.
#[rustfmt::skip]
const REGISTERS: &[(&str, i64, &[Move], Isa)] = &[
    ("xer",        1, BOTH,  Power8),
    ("udscr",      3, BOTH,  Power9),
    ("rtcu",       4, READ,  Power8),
    ("rtcl",       5, READ,  Power8),
    ("lr",         8, BOTH,  Power8),
    ("ctr",        9, BOTH,  Power8),
    ("uamr",      13, BOTH,  Power9),
    ("dscr",      17, BOTH,  Power8),
    ("dsisr",     18, BOTH,  Power8),
    ("dar",       19, BOTH,  Power8),
    ("rtcu",      20, WRITE, Power8),
    ("rtcl",      21, WRITE, Power8),
    ("dec",       22, BOTH,  Power8),
    ("sdr1",      25, BOTH,  Power8),
    ("srr0",      26, BOTH,  Power8),
    ("srr1",      27, BOTH,  Power8),
    ("cfar",      28, BOTH,  Power8),
    ("amr",       29, BOTH,  Power8),
    ("pidr",      48, BOTH,  Power10),
    ("iamr",      61, BOTH,  Power10),
    ("tfhar",    128, WRITE, Power9),
    ("tfiar",    129, WRITE, Power9),
    ("texasr",   130, WRITE, Power9),
    ("texasru",  131, WRITE, Power9),
    ("ctrl",     136, READ,  Power8),
    ("ctrl",     152, WRITE, Power8),
    ("fscr",     153, BOTH,  Power10),
    ("uamor",    157, BOTH,  Power8),
    ("pspb",     159, BOTH,  Power10),
    ("dpdes",    176, BOTH,  Power10),
    ("dawr0",    180, BOTH,  Power10),
    ("dawr1",    181, BOTH,  Power10),
    ("rpr",      186, BOTH,  Power10),
    ("ciabr",    187, BOTH,  Power10),
    ("dawrx0",   188, BOTH,  Power10),
    ("dawrx1",   189, BOTH,  Power10),
    ("hfscr",    190, BOTH,  Power10),
    ("vrsave",   256, BOTH,  Power8),
    ("usprg3",   259, READ,  Power10),
    ("tbl",      268, READ,  Power8),
    ("tbu",      269, READ,  Power8),
    ("sprg0",    272, BOTH,  Power8),
    ("sprg1",    273, BOTH,  Power8),
    ("sprg2",    274, BOTH,  Power8),
    ("sprg3",    275, BOTH,  Power8),
    ("asr",      280, BOTH,  Power8),
    ("ear",      282, BOTH,  Power8),
    ("tbl",      284, WRITE, Power8),
    ("tbu",      285, WRITE, Power8),
    ("tbu40",    286, WRITE, Power10),
    ("pvr",      287, READ,  Power8),
    ("hsprg0",   304, BOTH,  Power10),
    ("hsprg1",   305, BOTH,  Power10),
    ("hdisr",    306, BOTH,  Power10),
    ("hdar",     307, BOTH,  Power10),
    ("spurr",    308, BOTH,  Power10),
    ("purr",     309, BOTH,  Power10),
    ("hdec",     310, BOTH,  Power10),
    ("hrmor",    313, BOTH,  Power10),
    ("hsrr0",    314, BOTH,  Power10),
    ("hsrr1",    315, BOTH,  Power10),
    ("lpcr",     318, BOTH,  Power10),
    ("lpidr",    319, BOTH,  Power10),
    ("hmer",     336, BOTH,  Power8),
    ("hmeer",    337, BOTH,  Power8),
    ("pcr",      338, BOTH,  Power10),
    ("heir",     339, BOTH,  Power10),
    ("amor",     349, BOTH,  Power8),
    ("tir",      446, READ,  Power10),
    ("ptcr",     464, BOTH,  Power10),
    ("usprg0",   496, BOTH,  Power10),
    ("usprg1",   497, BOTH,  Power10),
    ("urmor",    505, BOTH,  Power10),
    ("usrr0",    506, BOTH,  Power10),
    ("usrr1",    507, BOTH,  Power10),
    ("smfctrl",  511, BOTH,  Power10),
    ("usier2",   736, READ,  Power10),
    ("sier2",    736, READ,  Power10),
    ("usier3",   737, READ,  Power10),
    ("sier3",    737, READ,  Power10),
    ("ummcr3",   738, READ,  Power10),
    ("mmcr3",    738, READ,  Power10),
    ("sier2",    752, WRITE, Power10),
    ("sier3",    753, WRITE, Power10),
    ("mmcr3",    754, WRITE, Power10),
    ("usier",    768, READ,  Power10),
    ("sier",     768, READ,  Power10),
    ("ummcr2",   769, BOTH,  Power9),
    ("mmcr2",    769, BOTH,  Power9),
    ("ummcra",   770, BOTH,  Power9),
    ("mmcra",    770, READ,  Power8),
    ("upmc1",    771, BOTH,  Power9),
    ("pmc1",     771, READ,  Power8),
    ("upmc2",    772, BOTH,  Power9),
    ("pmc2",     772, READ,  Power8),
    ("upmc3",    773, BOTH,  Power9),
    ("pmc3",     773, READ,  Power8),
    ("upmc4",    774, BOTH,  Power9),
    ("pmc4",     774, READ,  Power8),
    ("upmc5",    775, BOTH,  Power9),
    ("pmc5",     775, READ,  Power8),
    ("upmc6",    776, BOTH,  Power9),
    ("pmc6",     776, READ,  Power8),
    ("ummcr0",   779, BOTH,  Power9),
    ("mmcr0",    779, READ,  Power8),
    ("usiar",    780, READ,  Power9),
    ("siar",     780, READ,  Power9),
    ("usdar",    781, READ,  Power9),
    ("sdar",     781, READ,  Power9),
    ("ummcr1",   782, READ,  Power9),
    ("mmcr1",    782, READ,  Power8),
    ("sier",     784, WRITE, Power10),
    ("mmcra",    786, WRITE, Power8),
    ("pmc1",     787, WRITE, Power8),
    ("pmc2",     788, WRITE, Power8),
    ("pmc3",     789, WRITE, Power8),
    ("pmc4",     790, WRITE, Power8),
    ("pmc5",     791, WRITE, Power8),
    ("pmc6",     792, WRITE, Power8),
    ("mmcr0",    795, WRITE, Power8),
    ("siar",     796, WRITE, Power10),
    ("sdar",     797, WRITE, Power10),
    ("mmcr1",    798, WRITE, Power8),
    ("bescrs",   800, BOTH,  Power9),
    ("bescrsu",  801, BOTH,  Power9),
    ("bescrr",   802, BOTH,  Power9),
    ("bescrru",  803, BOTH,  Power9),
    ("ebbhr",    804, BOTH,  Power9),
    ("ebbrr",    805, BOTH,  Power9),
    ("bescr",    806, BOTH,  Power9),
    ("tar",      815, BOTH,  Power9),
    ("asdr",     816, BOTH,  Power10),
    ("psscr",    823, BOTH,  Power10),
    ("ic",       848, BOTH,  Power8),
    ("vtb",      849, BOTH,  Power8),
    ("hpsscr",   855, BOTH,  Power10),
    ("ppr",      896, BOTH,  Power8),
    ("ppr32",    898, BOTH,  Power8),
    ("pir",     1023, READ,  Power10),
];

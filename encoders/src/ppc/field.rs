use super::table::operands::*;
use super::words::{joined, mask, runs};
use super::{Argument, Error, Kind, Operand, Words};
use crate::Span;

/// One field on its own, under the name that Eclipse OMR's encoder gives it.
#[derive(Debug, PartialEq, Eq)]
pub struct Field {
    operand: Operand,
    /// Bits that are stored complemented.
    inverted: u64,
}

const fn field(name: &'static str, operand: Operand) -> Field {
    Field { operand: operand.named(name), inverted: 0 }
}

#[rustfmt::skip]
static FIELDS: [Field; 62] = [
    field("RT",    RT),
    field("RTP",   RTP),
    field("RS",    RS),
    field("RSP",   RSP),
    field("RA",    RA),
    field("RB",    RB),
    field("RC",    RC),
    field("FRT",   FRT),
    field("FRS",   FRS),
    field("FRA",   FRA),
    field("FRB",   FRB),
    field("FRC",   FRC),
    field("VRT",   VRT),
    field("VRS",   VRS),
    field("VRA",   VRA),
    field("VRB",   VRB),
    field("VRC",   VRC),
    field("XT",    XT),
    field("XT28",  XT28),
    field("XT5",   XT5),
    field("XS",    XS),
    field("XS28",  XS28),
    field("XS5",   XS5),
    field("XA",    XA),
    field("XB",    XB),
    field("XC",    XC),
    field("BI",    BFA),
    field("BF",    BF),
    field("BFA",   BFA),
    field("BFB",   condition_field("", 16)),
    field("BFC",   condition_field("", 21)),
    field("BIBit", unsigned("", 14, 15)),
    field("BFAI",  unsigned("", 11, 13)),
    field("U",     U),
    // FPSCR fields 0 to 7 lie in the word that W = 1 selects.
    Field { operand: number("BFW", 0, 15).at(6, 8).at(15, 15), inverted: mask(15, 15) },
    field("FLM",   FLM),
    field("FXM",   FXM),
    field("FXM1",  FXM1),
    field("DCM",   DCM),
    field("SH5",   SH),
    field("SH6",   SH6),
    field("SI5",   SI5),
    field("SIM",   SIM),
    field("UIM2",  UIM2),
    field("UIM3",  UIM3),
    field("UIM4",  UIM4),
    field("D16",   D),
    field("SI16",  SI),
    field("UI16",  UI),
    field("DS",    DS),
    field("DQ",    DQ),
    field("D34",   D34),
    field("D32",   number("", -0x8000_0000, 0x7fff_ffff).at(16, 31).in_prefix(16, 31)),
    field("R",     PCREL),
    field("MB",    MB),
    field("ME",    ME),
    field("MDM",   MB6),
    field("RMC",   RMC),
    field("SHB",   SHB),
    field("DM",    DM),
    field("SHW",   SHW),
    field("IMM8",  IMM8),
];

impl Field {
    /// All 62 fields.
    pub fn all() -> &'static [Self] {
        &FIELDS
    }

    /// The field of exactly this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        FIELDS.iter().find(|field| field.name() == name)
    }

    /// Its name, such as `XT28`.
    pub fn name(&self) -> &'static str {
        self.operand.name()
    }

    /// Its kind, domain and bits.
    pub fn operand(&self) -> &Operand {
        &self.operand
    }

    /// Places a value in zeroed words. A register field takes a register, by any of its names,
    /// and every other field takes a plain number.
    pub fn place(&self, argument: Argument) -> Result<Words, Error> {
        let operand = &self.operand;
        let wanted = if operand.kind().register_prefix().is_some() { operand.kind() } else { Kind::Imm };
        let value = argument.as_kind(wanted).ok_or_else(|| operand.wrong_kind(argument))?;
        operand.check(value)?;
        Ok(Words::new(operand.place(value) ^ self.inverted, self.is_prefixed()))
    }

    /// Where it lies.
    pub fn spans(&self) -> Vec<Span> {
        runs(self.operand.mask(), self.is_prefixed()).map(|bits| Span::bits(self.name(), bits)).collect()
    }

    /// The value that it has in these words, whatever the other bits are.
    pub fn read(&self, words: &[u32]) -> Argument {
        Argument { kind: self.operand.kind(), value: self.operand.extract(joined(words) ^ self.inverted) }
    }

    fn is_prefixed(&self) -> bool {
        self.operand.mask() > u32::MAX.into()
    }
}

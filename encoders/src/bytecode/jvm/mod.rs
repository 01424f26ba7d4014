//! JVM instructions with their operands.
//!
//! ```
//! use jit_encoders::bytecode::jvm::{self, Operand};
//!
//! let increment = jvm::decode(&[0xc4, 0x84, 0x01, 0x00, 0xff, 0xfe], 0)?;
//! assert_eq!((increment.operation(), increment.wide), ("iinc", true));
//! assert_eq!(increment.operand, Operand::Increment { local: 256, by: -2 });
//! # Ok::<(), jit_encoders::bytecode::Malformed>(())
//! ```

mod table;

pub use table::{Layout, OPCODES, RESERVED};

use super::{Defect, Instruction, Malformed, Reader};

/// The opcode of the `wide` prefix.
pub const WIDE: u8 = 0xc4;

/// One instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decoded<'a> {
    /// Bytes from the start of the code.
    pub offset: usize,
    /// The length in bytes.
    pub length: usize,
    /// Whether a `wide` prefix is part of it.
    pub wide: bool,
    /// What follows the opcode.
    pub operand: Operand<'a>,
    /// Always a row of [`OPCODES`].
    opcode: u8,
}

/// The operands of an instruction. Branches are relative to the instruction's own offset.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operand<'a> {
    /// There is none.
    None,
    /// A number to push.
    Number(i16),
    /// A local variable.
    Local(u16),
    /// The operands of `iinc`.
    Increment {
        /// The local variable.
        local: u16,
        /// What is added to it.
        by: i16,
    },
    /// An index into the constant pool.
    Constant(u16),
    /// The operands of `multianewarray`.
    Dimensions {
        /// The array's class in the constant pool.
        class: u16,
        /// How many lengths are on the stack.
        count: u8,
    },
    /// The code of `newarray`'s element type.
    ArrayType(u8),
    /// A displacement.
    Branch(i32),
    /// The targets of either kind of switch.
    Switch(Switch<'a>),
}

/// The targets of a switch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Switch<'a> {
    /// The displacement taken when no key matches.
    pub default: i32,
    /// The first key of a `tableswitch`, whose keys are not stored.
    low: Option<i32>,
    words: &'a [[u8; 4]],
}

impl<'a> Switch<'a> {
    /// Each key with its displacement.
    pub fn cases(self) -> impl Iterator<Item = (i32, i32)> + 'a {
        let entries = self.words.chunks_exact(if self.low.is_some() { 1 } else { 2 });
        entries.enumerate().map(move |(index, entry)| match self.low {
            Some(low) => (low.wrapping_add(index as i32), i32::from_be_bytes(entry[0])),
            None => (i32::from_be_bytes(entry[0]), i32::from_be_bytes(entry[1])),
        })
    }
}

impl Decoded<'_> {
    /// The opcode, or after `wide` the one that it modifies.
    pub fn opcode(&self) -> u8 {
        self.opcode
    }

    /// The name of [`Decoded::opcode`].
    pub fn operation(&self) -> &'static str {
        OPCODES[usize::from(self.opcode)].1
    }

    /// The instruction as a listing has it, where a prefixed one is called `wide`.
    pub fn instruction(&self) -> Instruction {
        let name = if self.wide { "wide" } else { self.operation() };
        Instruction { offset: self.offset, name, length: self.length }
    }
}

/// The instruction at `offset`.
#[inline]
pub fn decode(code: &[u8], offset: usize) -> Result<Decoded<'_>, Malformed> {
    let mut reader = Reader::at(code, offset);
    let (opcode, operand) = read(&mut reader, offset).map_err(|defect| Malformed { offset, defect })?;
    let length = code.len() - offset - reader.0.len();
    Ok(Decoded { offset, length, wide: code[offset] == WIDE, operand, opcode })
}

pub(super) fn name(opcode: u8) -> Option<&'static str> {
    let reserved = || RESERVED.iter().find(|row| row.0 == opcode).map(|row| row.1);
    OPCODES.get(usize::from(opcode)).map(|row| row.1).or_else(reserved)
}

fn layout(opcode: u8) -> Option<Layout> {
    OPCODES.get(usize::from(opcode)).map(|row| row.2)
}

#[inline]
fn read<'a>(reader: &mut Reader<'a>, offset: usize) -> Result<(u8, Operand<'a>), Defect> {
    let opcode = reader.u8()?;
    let operand = match layout(opcode).ok_or(Defect::Opcode(opcode))? {
        Layout::Bare => Operand::None,
        Layout::Byte => Operand::Number(reader.i8()?),
        Layout::Short => Operand::Number(reader.i16()?),
        Layout::Local => Operand::Local(reader.u8()?.into()),
        Layout::Increment => Operand::Increment { local: reader.u8()?.into(), by: reader.i8()? },
        Layout::NarrowConstant => Operand::Constant(reader.u8()?.into()),
        Layout::Constant => Operand::Constant(reader.u16()?),
        Layout::Call => {
            let [high, low, _, _] = reader.array()?;
            Operand::Constant(u16::from_be_bytes([high, low]))
        }
        Layout::Dimensions => Operand::Dimensions { class: reader.u16()?, count: reader.u8()? },
        Layout::ArrayType => Operand::ArrayType(reader.u8()?),
        Layout::Branch => Operand::Branch(reader.i16()?.into()),
        Layout::FarBranch => Operand::Branch(reader.i32()?),
        layout @ (Layout::TableSwitch | Layout::LookupSwitch) => {
            Operand::Switch(switch(reader, offset, layout)?)
        }
        Layout::Wide => return wide(reader),
    };
    Ok((opcode, operand))
}

fn wide(reader: &mut Reader<'_>) -> Result<(u8, Operand<'static>), Defect> {
    let opcode = reader.u8()?;
    match layout(opcode) {
        Some(Layout::Local) => Ok((opcode, Operand::Local(reader.u16()?))),
        Some(Layout::Increment) => {
            Ok((opcode, Operand::Increment { local: reader.u16()?, by: reader.i16()? }))
        }
        _ => Err(Defect::Wide(opcode)),
    }
}

fn switch<'a>(reader: &mut Reader<'a>, offset: usize, layout: Layout) -> Result<Switch<'a>, Defect> {
    // The operands start at a multiple of four from the start of the code.
    reader.bytes(3 - offset as u64 % 4)?;
    let default = reader.i32()?;
    let (low, words) = if layout == Layout::TableSwitch {
        let (low, high) = (reader.i32()?, reader.i32()?);
        if high < low {
            return Err(Defect::EmptyRange { low, high });
        }
        (Some(low), u64::from(high.abs_diff(low)) + 1)
    } else {
        let pairs = reader.i32()?;
        (None, 2 * u64::try_from(pairs).map_err(|_| Defect::NegativeCount(pairs))?)
    };
    Ok(Switch { default, low, words: reader.bytes(4 * words)?.as_chunks().0 })
}

/// Big-endian numbers.
impl Reader<'_> {
    fn u8(&mut self) -> Result<u8, Defect> {
        self.array().map(u8::from_be_bytes)
    }

    /// A signed byte, widened.
    fn i8(&mut self) -> Result<i16, Defect> {
        self.array().map(i8::from_be_bytes).map(i16::from)
    }

    fn u16(&mut self) -> Result<u16, Defect> {
        self.array().map(u16::from_be_bytes)
    }

    fn i16(&mut self) -> Result<i16, Defect> {
        self.array().map(i16::from_be_bytes)
    }

    fn i32(&mut self) -> Result<i32, Defect> {
        self.array().map(i32::from_be_bytes)
    }
}

//! Dex instructions: little-endian 16-bit units, with the opcode in the low byte of the first.
//!
//! ```
//! use jit_encoders::bytecode::dex;
//!
//! // Three elements of one byte each, and a byte of padding.
//! let payload = dex::decode(&[0x00, 0x03, 1, 0, 3, 0, 0, 0, 7, 8, 9, 0], 0)?;
//! assert_eq!((payload.name, payload.length), ("array-data", 12));
//! # Ok::<(), jit_encoders::bytecode::Malformed>(())
//! ```

mod table;

pub use table::{OPCODES, UNUSED};

use super::{Defect, Instruction, Malformed, Reader};

/// The size of a code unit.
pub const UNIT_BYTES: usize = 2;

/// The instruction or payload at `offset`.
pub fn decode(code: &[u8], offset: usize) -> Result<Instruction, Malformed> {
    let mut reader = Reader::at(code, offset);
    let name = skip(&mut reader).map_err(|defect| Malformed { offset, defect })?;
    Ok(Instruction { offset, name, length: code.len() - offset - reader.0.len() })
}

pub(super) fn name(opcode: u8) -> Option<&'static str> {
    let unused = || UNUSED.iter().find(|row| row.0 == opcode).map(|row| row.1);
    row(opcode).map(|row| row.1).or_else(unused)
}

fn row(opcode: u8) -> Option<(u8, &'static str, u8)> {
    OPCODES.binary_search_by_key(&opcode, |row| row.0).ok().map(|index| OPCODES[index])
}

/// Passes over one instruction and names it. Payloads share the opcode of `nop`.
fn skip(reader: &mut Reader<'_>) -> Result<&'static str, Defect> {
    let first_unit = reader.array()?;
    let mut unit = || reader.array().map(|bytes| u64::from(u16::from_le_bytes(bytes)));
    let (name, units_left) = match first_unit {
        // A first key, then a target for each entry; all are 32 bits wide.
        [0x00, 0x01] => ("packed-switch-data", 2 + 2 * unit()?),
        // A key and a target for each entry.
        [0x00, 0x02] => ("sparse-switch-data", 4 * unit()?),
        [0x00, 0x03] => {
            let (element_bytes, count) = (unit()?, unit()? + (unit()? << 16));
            ("array-data", (element_bytes * count).div_ceil(UNIT_BYTES as u64))
        }
        [opcode, _] => {
            let (_, name, units) = row(opcode).ok_or(Defect::Opcode(opcode))?;
            (name, u64::from(units) - 1)
        }
    };
    reader.bytes(units_left * UNIT_BYTES as u64)?;
    Ok(name)
}

//! GNU as as a witness of x86 instructions.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

//! Witnesses of bytecode and reference maps.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

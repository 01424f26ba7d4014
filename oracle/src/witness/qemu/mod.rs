//! QEMU runs the code that the cases describe.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

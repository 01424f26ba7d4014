//! The real Graal as a witness of encoded graphs.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

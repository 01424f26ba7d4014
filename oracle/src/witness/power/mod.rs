//! Assemblers as witnesses of the Power suites.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

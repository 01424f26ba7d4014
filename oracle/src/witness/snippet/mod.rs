//! Witnesses of the cpIndex word, the snippet and its patch.

use super::Witness;

pub static WITNESSES: &[Witness] = &[];

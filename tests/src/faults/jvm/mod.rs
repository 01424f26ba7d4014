//! Faults in reference maps and bytecode decoders.

mod bytecode;
mod refmap;

pub use refmap::published;

use super::Fault;

pub fn systematic() -> Vec<Fault> {
    refmap::systematic().into_iter().chain(bytecode::systematic()).collect()
}

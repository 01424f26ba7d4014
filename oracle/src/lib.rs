//! A conformance suite for JIT back ends.

pub mod execute;
pub mod jvm;
pub mod listing;
pub mod patch;
pub mod x86;

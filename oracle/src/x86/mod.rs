//! x86 instructions.

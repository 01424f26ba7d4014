//! The suites, and their registry.

pub mod bytecode;
pub mod cpindex;
pub mod graph;
pub mod ppc_field;
pub mod ppc_insn;
pub mod refmap;
pub mod x86_insn;
pub mod x86_patch;
pub mod x86_snippet;

use anyhow::{Context, Result};

use crate::suite::AnySuite;

pub static SUITES: &[&dyn AnySuite] = &[
    &ppc_field::PpcField,
    &ppc_insn::PpcInsn,
    &cpindex::CpIndex,
    &x86_snippet::X86Snippet,
    &x86_patch::X86Patch,
    &x86_insn::X86Insn,
    &refmap::RefMap,
    &bytecode::Bytecode,
    &graph::Graph,
    &graph::GraphJdk16,
    &graph::GraphGraalVm22,
];

pub fn named(name: &str) -> Result<&'static dyn AnySuite> {
    SUITES.iter().copied().find(|suite| suite.name().eq_ignore_ascii_case(name)).with_context(|| {
        let names: Vec<_> = SUITES.iter().map(|suite| suite.name()).collect();
        format!("there is no suite {name:?}; the suites are {}", names.join(", "))
    })
}

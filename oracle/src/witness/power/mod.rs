//! Assemblers as witnesses of the Power suites.
//!
//! Each gets text that is made from a case's input alone, and its answer is judged as a back end's
//! would be. A field is tested inside a carrier instruction.

pub mod assembler;
mod carrier;
mod instruction;

use anyhow::Result;

use self::assembler::{Assembler, GNU_BIG, GNU_LITTLE, LLVM, LLVM_MC};
use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::suite::Suite;
use crate::suites::ppc_field::PpcField;
use crate::suites::ppc_insn::PpcInsn;
use crate::system::tool::{PPC64_AS, PPC64LE_AS};

pub static WITNESSES: &[Witness] = &[
    Witness {
        name: "gnu-as-ppc64",
        suites: &[PpcField::NAME, PpcInsn::NAME],
        tools: &[&PPC64_AS],
        version: None,
        tier: Tier::Standard,
        excuses: concat!(include_str!("carriers.toml"), include_str!("gnu_as.toml")),
        method: Method::Cases(|hearing| examine(&GNU_BIG, hearing)),
    },
    Witness {
        name: "gnu-as-ppc64le",
        suites: &[PpcField::NAME, PpcInsn::NAME],
        tools: &[&PPC64LE_AS],
        version: None,
        tier: Tier::Standard,
        excuses: concat!(
            include_str!("carriers.toml"),
            include_str!("gnu_as.toml"),
            include_str!("gnu_as_little_endian.toml")
        ),
        method: Method::Cases(|hearing| examine(&GNU_LITTLE, hearing)),
    },
    Witness {
        name: "llvm-mc",
        suites: &[PpcField::NAME, PpcInsn::NAME],
        tools: &[&LLVM_MC],
        version: None,
        tier: Tier::Long,
        excuses: concat!(include_str!("carriers.toml"), include_str!("llvm_mc.toml")),
        method: Method::Cases(|hearing| examine(&LLVM, hearing)),
    },
];

fn examine(assembler: &Assembler, hearing: &Hearing) -> Result<Vec<Testimony>> {
    match hearing.suite {
        PpcField::NAME => carrier::examine(assembler, hearing.cases),
        _ => instruction::examine(assembler, hearing.cases),
    }
}

//! The witnesses that put x86 snippets under our glue.

use anyhow::Result;
use jit_encoders::snippet::Request;
use rustc_hash::FxHashSet;

use super::{claims, permitted, testify};
use crate::execute::x86::{self, Claim, Mode, Processor, Shape};
use crate::execute::{self, NotRun};
use crate::suite::Suite;
use crate::suites::cpindex::CpIndex;
use crate::suites::x86_patch::X86Patch;
use crate::suites::x86_snippet::X86Snippet;
use crate::witness::{Hearing, Testimony};

/// The glue reads each case as data, so this needs no `--execute`.
pub fn read(hearing: &Hearing) -> Result<Vec<Testimony>> {
    x86::run(&x86_claims(hearing), Mode::Read, Processor::Qemu).map(testify)
}

pub fn run(hearing: &Hearing) -> Result<Vec<Testimony>> {
    x86::run(&permitted(hearing, x86_claims(hearing)), Mode::Run, Processor::Qemu).map(testify)
}

pub fn race_under_qemu(hearing: &Hearing) -> Result<Vec<Testimony>> {
    race(hearing, Mode::Race { rounds: 4 }, Processor::Qemu)
}

pub fn race_natively(hearing: &Hearing) -> Result<Vec<Testimony>> {
    race(hearing, Mode::Race { rounds: 16 }, Processor::Native)
}

/// Races through the first site of each shape, which bounds the run whatever the number of cases.
fn race(hearing: &Hearing, mode: Mode, processor: Processor) -> Result<Vec<Testimony>> {
    let mut claims = permitted(hearing, x86_claims(hearing));
    let mut raced = FxHashSet::default();
    for slot in &mut claims {
        let Ok(claim @ Claim::Snippet { request: request @ Request { site: Some(_), .. }, .. }) = &*slot
        else {
            continue;
        };
        let shape = Shape::of(request);
        if raced.contains(&shape) {
            *slot = Err("threads race through one site of each shape");
        } else if let Some(why) = claim.obstacle(mode) {
            *slot = Err(why);
        } else {
            raced.insert(shape);
        }
    }
    x86::run(&claims, mode, processor).map(testify)
}

fn x86_claims<'a>(hearing: &Hearing<'a>) -> Vec<Result<Claim<'a>, NotRun>> {
    match hearing.suite {
        CpIndex::NAME => claims::<CpIndex, _>(hearing, execute::claims::word),
        X86Snippet::NAME => claims::<X86Snippet, _>(hearing, execute::claims::snippet),
        _ => claims::<X86Patch, _>(hearing, execute::claims::prediction),
    }
}

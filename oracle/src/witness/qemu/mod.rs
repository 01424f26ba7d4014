//! QEMU, and the host's processor, run the code that the cases describe.

mod power;
mod x86;

use anyhow::Result;

use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::case::Case;
use crate::execute::{NotRun, Outcome};
use crate::suite::{Fault, Suite};
use crate::system::Tool;
use crate::system::tool::{
    PPC64_AS, PPC64_LD, PPC64LE_AS, PPC64LE_LD, QEMU_I386, QEMU_PPC64, QEMU_PPC64LE, QEMU_X86_64, X86_AS,
    X86_LD,
};

static X86_TOOLS: [&Tool; 4] = [&QEMU_X86_64, &QEMU_I386, &X86_AS, &X86_LD];
const POWER_SUITES: &[&str] = &["ppc-field", "ppc-insn"];

pub static WITNESSES: &[Witness] = &[
    witness("qemu-glue", &["cpindex", "x86-snippet", "x86-patch"], &X86_TOOLS, x86::read),
    witness("qemu-x86", &["x86-snippet", "x86-patch"], &X86_TOOLS, x86::run),
    witness("qemu-race", &["x86-snippet"], &X86_TOOLS, x86::race_under_qemu),
    Witness {
        version: Some("this host's processor"),
        ..witness("native-race", &["x86-snippet"], &[&X86_AS, &X86_LD], x86::race_natively)
    },
    witness("qemu-ppc64le", POWER_SUITES, &[&QEMU_PPC64LE, &PPC64LE_AS, &PPC64LE_LD], power::little_endian),
    witness("qemu-ppc64", POWER_SUITES, &[&QEMU_PPC64, &PPC64_AS, &PPC64_LD], power::big_endian),
];

const fn witness(
    name: &'static str,
    suites: &'static [&'static str],
    tools: &'static [&'static Tool],
    examine: fn(&Hearing) -> Result<Vec<Testimony>>,
) -> Witness {
    Witness {
        name,
        suites,
        tools,
        version: None,
        tier: Tier::Standard,
        excuses: "",
        method: Method::Cases(examine),
    }
}

/// What each case's expected answer claims.
fn claims<'a, S: Suite, T>(
    hearing: &Hearing<'a>,
    claim: impl Fn(&'a S::Input, &'a S::Output) -> Result<T, NotRun>,
) -> Vec<Result<T, NotRun>> {
    let of_case = |case: &'a Case| {
        let case = case.typed::<S>();
        claim(&case.input, case.expected.as_ref().map_err(|_| "a refusal has nothing to run")?)
    };
    hearing.cases.iter().map(of_case).collect()
}

/// Takes out the claims whose own bytes would run, unless the user allows that.
fn permitted<T>(hearing: &Hearing, claims: Vec<Result<T, NotRun>>) -> Vec<Result<T, NotRun>> {
    let permit = |(claim, case): (Result<T, NotRun>, &Case)| match claim {
        Ok(_) if !hearing.may_run(case) => Err("code from a file runs only under --execute"),
        _ => claim,
    };
    claims.into_iter().zip(hearing.cases).map(permit).collect()
}

fn testify(outcomes: Vec<Outcome>) -> Vec<Testimony> {
    let testimony = |outcome| match outcome {
        Outcome::Works => Testimony::Confirmed,
        Outcome::Fails(how) => Testimony::Objection(Fault::in_fields(["execution"]).note(how)),
        Outcome::NotRun(why) => Testimony::not_covered(why),
    };
    outcomes.into_iter().map(testimony).collect()
}

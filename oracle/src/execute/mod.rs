//! Runs patched code, under QEMU or natively. `docs/execution.md` says what that shows.
//!
//! qemu-user is no sandbox. Every guest runs in a temporary folder, with an empty environment and limits
//! on time and memory, and callers see to it that foreign bytes run only under `--execute`.

pub mod claims;
mod guest;
pub mod power;
mod trial;
pub mod x86;

use anyhow::Result;
pub use guest::ByteOrder;
use power::Loads;
pub use trial::{NotRun, Outcome};
use x86::{Claim, Mode, Processor};

use crate::case::{Case, Reply};
use crate::suite::Suite;
use crate::suites::cpindex::CpIndex;
use crate::suites::ppc_field::PpcField;
use crate::suites::ppc_insn::PpcInsn;
use crate::suites::x86_patch::X86Patch;
use crate::suites::x86_snippet::X86Snippet;

/// For `verify --execute`: what would happen if each back end's answer ran, or None for a case
/// that has nothing to run.
pub fn consequences(failures: &[(&Case, &Reply)]) -> Result<Vec<Option<String>>> {
    let mut notes = vec![None; failures.len()];
    note::<CpIndex>(failures, &mut notes, |answers| on_x86(answers, claims::word))?;
    note::<X86Snippet>(failures, &mut notes, |answers| on_x86(answers, claims::snippet))?;
    note::<X86Patch>(failures, &mut notes, |answers| on_x86(answers, claims::aftermath))?;
    note::<PpcField>(failures, &mut notes, |answers| on_power(answers, claims::carried_field))?;
    note::<PpcInsn>(failures, &mut notes, |answers| on_power(answers, claims::instruction))?;
    Ok(notes)
}

/// Runs the answers of one suite.
fn note<S: Suite>(
    failures: &[(&Case, &Reply)],
    notes: &mut [Option<String>],
    run: impl FnOnce(&[(&S::Input, S::Output)]) -> Result<Vec<Outcome>>,
) -> Result<()> {
    let (mut answers, mut places) = (Vec::new(), Vec::new());
    for ((case, reply), place) in failures.iter().zip(notes).filter(|((case, _), _)| case.suite() == S::NAME)
    {
        if let Reply::Output(output) = reply
            && let Ok(output) = serde_json::from_str(output.get())
        {
            answers.push((&case.typed::<S>().input, output));
            places.push(place);
        }
    }
    for (place, outcome) in places.into_iter().zip(run(&answers)?) {
        *place = Some(match outcome {
            Outcome::Works => "if executed: it happens to work in this run".to_owned(),
            Outcome::Fails(how) => format!("if executed: {how}"),
            Outcome::NotRun(why) => format!("not executed: {why}"),
        });
    }
    Ok(())
}

fn on_x86<'a, I, O>(
    answers: &'a [(&I, O)],
    claim: impl Fn(&'a I, &'a O) -> Result<Claim<'a>, NotRun>,
) -> Result<Vec<Outcome>> {
    let claims: Vec<_> = answers.iter().map(|(input, output)| claim(input, output)).collect();
    x86::run(&claims, Mode::Run, Processor::Qemu)
}

fn on_power<I, O>(
    answers: &[(&I, O)],
    claim: impl Fn(&I, &O) -> Result<Loads, NotRun>,
) -> Result<Vec<Outcome>> {
    let loads: Vec<_> = answers.iter().map(|(input, output)| claim(input, output)).collect();
    power::run(&loads, ByteOrder::Little)
}

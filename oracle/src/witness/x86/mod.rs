//! GNU as as a witness of x86 instructions.
//!
//! It gets each case's text, and its answer is judged as a back end's would be. It shares nothing with iced-x86, from which
//! both the reference and the judge come.

use anyhow::Result;

use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::case::{Case, Origin};
use crate::hex::Bytes;
use crate::listing::x86::assembler::{Assembled, assemble};
use crate::listing::x86::statement::{Statement, Syntax};
use crate::suite::{Fault, Suite};
use crate::suites::x86_insn::{Output, X86Insn};
use crate::system::tool::X86_AS;
use crate::x86::{Comparison, Mode, compare};

pub static WITNESSES: &[Witness] = &[Witness {
    name: "gnu-as-x86",
    suites: &[X86Insn::NAME],
    tools: &[&X86_AS],
    version: None,
    tier: Tier::Standard,
    excuses: include_str!("excuses.toml"),
    method: Method::Cases(examine),
}];

fn examine(hearing: &Hearing) -> Result<Vec<Testimony>> {
    let sources: Vec<_> =
        hearing.cases.iter().map(|case| source(&case.typed::<X86Insn>().input.asm)).collect();
    let mut testimonies: Vec<_> =
        sources.iter().map(|source| source.as_ref().err().map(|why| Testimony::not_covered(*why))).collect();
    for mode in [Mode::Bits32, Mode::Bits64] {
        let is_in_mode = |index: &usize| hearing.cases[*index].typed::<X86Insn>().input.bits == mode;
        let batch = (0..sources.len())
            .filter(is_in_mode)
            .filter_map(|index| Some((index, sources[index].as_ref().ok()?)));
        let (indexes, statements): (Vec<_>, Vec<_>) = batch.unzip();
        for (index, answer) in indexes.into_iter().zip(assemble(mode, &statements)?) {
            testimonies[index] =
                Some(answer.map_or_else(Testimony::refused, |code| testimony(&hearing.cases[index], code)));
        }
    }
    Ok(testimonies.into_iter().flatten().collect())
}

/// The text rebuilt from its tokens, so that it can be no directive and no second statement.
fn source(asm: &str) -> Result<(Syntax, String), &'static str> {
    let asm = asm.trim().to_ascii_lowercase();
    if asm.contains(['\n', '\r']) {
        return Err("the text has more than one line");
    }
    let code = asm.split('#').next().unwrap_or_default().trim_end();
    Ok((Syntax::Intel, Statement::new(code).source(Syntax::Intel)?))
}

fn testimony(case: &Case, code: Assembled) -> Testimony {
    if !code.relocations.is_empty() {
        return Testimony::not_covered("the text holds a symbol");
    }
    // `--shortest` measures against our bytes, so their length needs a witness too. A user's may be any valid encoding.
    let typed = case.typed::<X86Insn>();
    if let Ok(Output { bytes: Bytes(ours) }) = &typed.expected
        && case.origin != Origin::User
        && ours.len() != code.bytes.len()
        && compare(typed.input.bits, ours, &code.bytes) == Comparison::Equivalent
    {
        let note = format!("GNU as gives {}, of another length", Bytes(code.bytes));
        return Testimony::Objection(Fault::in_fields(["length"]).note(note));
    }
    Testimony::output(&Output { bytes: Bytes(code.bytes) })
}

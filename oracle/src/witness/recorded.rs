//! The answers that were recorded from the original implementations, as a witness.

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::case::Case;
use crate::corpus;

pub static WITNESSES: &[Witness] = &[Witness {
    name: "recorded",
    suites: &["ppc-field", "ppc-insn", "cpindex", "x86-snippet", "x86-patch", "refmap", "bytecode", "graph"],
    tools: &[],
    version: Some("see recorded/README.md in the corpus"),
    tier: Tier::Standard,
    excuses: "",
    method: Method::Cases(recall),
}];

fn recall(hearing: &Hearing) -> Result<Vec<Testimony>> {
    let recorded = corpus::recorded(hearing.suite)?;
    let by_input: FxHashMap<_, _> = recorded.iter().map(|case| (case.input_json(), case)).collect();
    let recall = |case: &Case| match by_input.get(&case.input_json()) {
        Some(recording) => Testimony::Answer(recording.expected()),
        None => Testimony::not_covered("no answer was recorded for this input"),
    };
    Ok(hearing.cases.iter().map(recall).collect())
}

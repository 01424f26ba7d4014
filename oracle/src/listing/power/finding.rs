//! Findings on Power rows.

use jit_encoders::{Span, ppc};
use serde_json::{Value, json};

use crate::listing::row::{Row, split_mnemonic};
use crate::listing::tally::Outcome;
use crate::picture::{Comparison, Picture};
use crate::report::{Example, Verdict};
use crate::suite::Fault;

const SUITE: &str = "ppc-insn";

/// `spans` are the fields of `wanted`.
pub fn wrong(form: &str, wanted: &[u32], spans: Vec<Span>, got: &[u32]) -> Outcome {
    let bytes: Vec<u8> = got.iter().flat_map(|word| word.to_be_bytes()).collect();
    let comparison = Comparison::new(&Picture::words("words", wanted, spans), &bytes);
    let fault = if got.iter().map(|word| word.swap_bytes()).eq(wanted.iter().copied()) {
        Fault::in_fields(["byte order"]).note("each word's bytes are reversed; is --arch right?")
    } else {
        Fault::in_fields(comparison.wrong_fields())
    };
    let example = Example { expected: output(wanted), comparisons: vec![comparison], ..example(got) };
    Outcome::failed(SUITE, form, Verdict::Wrong, fault, example)
}

/// The text should have been refused.
pub fn accepted(row: &Row, got: &[u32], operand: Option<&str>, why: &str) -> Outcome {
    let example = Example { expected: json!({"reject": why}), ..example(got) };
    Outcome::failed(
        SUITE,
        split_mnemonic(&row.text).0,
        Verdict::WronglyAccepted,
        Fault::in_fields(operand),
        example,
    )
}

fn example(got: &[u32]) -> Example {
    let meaning =
        ppc::decode(got).map_or_else(|error| error.to_string(), |decoded| decoded.simplified().to_string());
    Example { actual: output(got), actual_meaning: Some(meaning), ..Example::default() }
}

fn output(words: &[u32]) -> Value {
    json!({"words": words.iter().map(|word| format!("{word:08x}")).collect::<Vec<_>>()})
}

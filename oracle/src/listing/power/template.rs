//! Judges a row of an opcode table: an instruction with zero in every operand's field.

use jit_encoders::ppc::{self, Instruction, Mnemonic, Statement, Words};

use super::{finding, omr};
use crate::listing::tally::Outcome;

pub fn judge(name: &str, got: &[u32]) -> Outcome {
    let Some((template, specimen)) = gnu_template(&omr::gnu_spelling(name)).or_else(|| omr_template(name))
    else {
        return Outcome::Unchecked("the mnemonic is not one of Power ISA 3.1".into());
    };
    // A table may also hold what an extended mnemonic gives for zeros: `slwi` then has 31 in ME.
    let mnemonic = specimen.mnemonic();
    let zeros = vec![0; mnemonic.operands().iter().filter(|operand| !operand.is_optional()).count()];
    let is_for_zeros = mnemonic.name().eq_ignore_ascii_case(name)
        && mnemonic.encode(&zeros).is_ok_and(|it| *it.words() == *got);
    if *template == *got || is_for_zeros {
        Outcome::Passed
    } else if ppc::equivalent(&template, got) {
        Outcome::Equivalent
    } else {
        finding::wrong(name, &template, specimen.spans(), got)
    }
}

fn gnu_template(name: &str) -> Option<(Words, Instruction)> {
    let mnemonic = Mnemonic::named(name)?;
    Some((mnemonic.template(), specimen(mnemonic)?))
}

fn omr_template(name: &str) -> Option<(Words, Instruction)> {
    let instruction = Statement::parse(&omr::template(name)?).ok()?.encode().ok()?;
    Some((instruction.words(), instruction))
}

/// Any valid instruction of this mnemonic, to name the fields. Zeros may be an invalid form.
fn specimen(mnemonic: &'static Mnemonic) -> Option<Instruction> {
    (0..32).find_map(|spacing| {
        let values = mnemonic.operands().iter().zip(1..).map(|(operand, place)| {
            Some(spacing * place % 32)
                .filter(|&value| operand.domain().contains(value))
                .unwrap_or(operand.domain().min)
        });
        mnemonic.encode(&values.collect::<Vec<_>>()).ok()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_mnemonic_has_a_specimen() {
        let lacking: Vec<_> =
            Mnemonic::all().iter().filter(|mnemonic| specimen(mnemonic).is_none()).collect();
        assert!(lacking.is_empty(), "{lacking:?}");
    }
}

//! Witnesses of the cpIndex word, the snippet and its patch.

mod assembler;
mod emitted;
mod interleavings;
mod resolved;

use anyhow::Result;
use iced_x86::{ConstantOffsets, Decoder, DecoderOptions, Instruction};
use jit_encoders::cpindex::Width;
use rayon::prelude::*;

use super::{Hearing, Method, Testimony, Tier, Witness};
use crate::patch::disassembly;
use crate::suite::{Fault, Suite};
use crate::suites::cpindex::CpIndex;
use crate::suites::x86_patch::X86Patch;
use crate::suites::x86_snippet::X86Snippet;
use crate::system::tool::X86_AS;

pub static WITNESSES: &[Witness] = &[
    Witness {
        name: "iced-x86",
        suites: &[X86Snippet::NAME, X86Patch::NAME],
        tools: &[],
        version: Some("1.22"),
        tier: Tier::Standard,
        excuses: "",
        method: Method::Cases(|hearing| match hearing.suite {
            X86Snippet::NAME => inspect_outputs::<X86Snippet>(hearing, emitted::inspect),
            _ => inspect_outputs::<X86Patch>(hearing, resolved::inspect),
        }),
    },
    Witness {
        name: "gnu-as",
        suites: &[CpIndex::NAME, X86Snippet::NAME],
        tools: &[&X86_AS],
        version: None,
        tier: Tier::Standard,
        excuses: "",
        method: Method::Cases(assembler::hear),
    },
    Witness {
        name: "patch-checker",
        suites: &[X86Patch::NAME],
        tools: &[],
        version: None,
        tier: Tier::Standard,
        excuses: "",
        method: Method::Cases(|hearing| inspect_outputs::<X86Patch>(hearing, interleavings::inspect)),
    },
];

/// An inspection ends early with any testimony but a confirmation.
type Inspection<T = ()> = Result<T, Testimony>;

/// Hears a witness that examines expected outputs, and has no answer of its own.
fn inspect_outputs<S: Suite>(
    hearing: &Hearing,
    inspect: fn(&S::Input, &S::Output) -> Inspection,
) -> Result<Vec<Testimony>> {
    let testimonies = hearing.cases.par_iter().map(|case| {
        let case = case.typed::<S>();
        match &case.expected {
            Ok(output) => inspect(&case.input, output).err().unwrap_or(Testimony::Confirmed),
            Err(_) => Testimony::not_covered("a refusal has no bytes to examine"),
        }
    });
    Ok(testimonies.collect())
}

/// Objects to this field unless the claim holds.
fn require(claim: bool, field: &str, why: impl FnOnce() -> String) -> Inspection {
    if claim { Ok(()) } else { Err(Testimony::Objection(Fault::in_fields([field]).note(why()))) }
}

/// One instruction, as iced-x86 reads it.
struct Decoded {
    instruction: Instruction,
    offsets: ConstantOffsets,
}

impl Decoded {
    /// The instruction at `offset` of the bytes that lie at `address`.
    fn at(width: Width, address: u64, bytes: &[u8], offset: usize) -> Self {
        let (bytes, address) = (bytes.get(offset..).unwrap_or_default(), address.wrapping_add(offset as u64));
        let mut decoder = Decoder::with_ip(width.bits(), bytes, address, DecoderOptions::NONE);
        let instruction = decoder.decode();
        Self { offsets: decoder.get_constant_offsets(&instruction), instruction }
    }

    /// Ends the inspection unless this instruction has this length, and an operand to patch there.
    fn is_site(&self, length: usize, data_offset: usize) -> Inspection {
        let Self { instruction, offsets } = self;
        let operands = [
            (offsets.displacement_offset(), offsets.displacement_size()),
            (offsets.immediate_offset(), offsets.immediate_size()),
        ];
        let has_operand = operands.iter().any(|&(offset, size)| offset == data_offset && size >= 4);
        if !instruction.is_invalid() && instruction.len() == length && has_operand {
            return Ok(());
        }
        Err(Testimony::not_covered("the site is not one instruction with an operand at its data offset"))
    }
}

/// The instructions that begin in the `length` bytes at `offset`, as text in quotes.
fn quoted(width: Width, code: &[u8], offset: usize, length: usize) -> String {
    let inside = instructions(width, code, offset).take_while(|(at, _)| *at < offset + length);
    let end = inside.last().map_or(offset, |(at, instruction)| at + instruction.len());
    format!("`{}`", disassembly(width.into(), 0, code.get(offset..end).unwrap_or_default()))
}

/// The instructions from `start` on, with their offsets.
fn instructions(width: Width, code: &[u8], start: usize) -> impl Iterator<Item = (usize, Instruction)> {
    let decoded =
        move |at: usize| (at < code.len()).then(|| (at, Decoded::at(width, 0, code, at).instruction));
    std::iter::successors(decoded(start), move |(at, instruction)| decoded(at + instruction.len().max(1)))
}

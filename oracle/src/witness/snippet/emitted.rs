//! iced-x86 follows an emitted site into its snippet, and reads the copy there.

use iced_x86::{Code, Mnemonic};
use jit_encoders::cpindex::{Form, Width};

use super::{Decoded, Inspection, quoted, require};
use crate::suites::x86_snippet::{Input, Output};
use crate::witness::Testimony;

pub fn inspect(input: &Input, output: &Output) -> Inspection {
    let Some(instruction) = &input.instruction else {
        return Err(Testimony::not_covered("without a site there is nothing to decode"));
    };
    let (width, form, snippet) = (input.access.bits, input.access.kind.form(), &output.snippet.0);
    let site = Decoded::at(width, input.site_address.0, &output.site.0, 0).instruction;
    require(
        site.is_call_near() && site.near_branch_target() == input.snippet_address.0,
        "site_target",
        || format!("the site does not call the snippet at {}", input.snippet_address),
    )?;
    let mut at = inspect_header(input, snippet)?;

    let original = Decoded::at(width, 0, &instruction.0, 0);
    let (length, data_offset) = (instruction.0.len(), input.data_offset.unwrap_or(-1) as usize);
    original.is_site(length, data_offset)?;
    if width == Width::Bits32 || form == Form::Field {
        let described = snippet.get(at).map(|byte| (usize::from(byte >> 4), usize::from(byte & 15)));
        let field = if described.is_some_and(|it| it.0 == length) { "data_offset" } else { "length" };
        require(described == Some((length, data_offset)), field, || {
            format!("the instruction has {length} bytes, and its operand at byte {data_offset}")
        })?;
        at += 1;
    }

    // The glue finishes the instruction with what the call left of the site. It never reads
    // the value that the call covers, so the original's stands in for that.
    let kept = snippet.iter().skip(at).take(length);
    let covered = instruction.0.iter().take(5).chain(output.site.0.iter().skip(5));
    let rebuilt: Vec<u8> = kept.clone().chain(covered.skip(kept.len())).copied().collect();
    require(Decoded::at(width, 0, &rebuilt, 0).instruction == original.instruction, "copy", || {
        let [got, wanted] = [&rebuilt, &instruction.0].map(|code| quoted(width, code, 0, length));
        format!("the copy and the site make {got}, not {wanted}")
    })?;
    let after = Decoded::at(width, 0, snippet, at + length).instruction;
    require(form != Form::Static || after.mnemonic() == Mnemonic::Ret, "ret", || {
        "a thread that runs the copy while the class initialises does not return from it".into()
    })
}

/// Gives the offset of what follows the header.
fn inspect_header(input: &Input, snippet: &[u8]) -> Inspection<usize> {
    let width = input.access.bits;
    let mut at = 0;
    let mut next = || {
        let instruction = Decoded::at(width, input.snippet_address.0, snippet, at).instruction;
        at += instruction.len();
        instruction
    };
    if width == Width::Bits32 {
        let (word, pool) = (next(), next());
        require(matches!(word.code(), Code::Pushd_imm8 | Code::Pushd_imm32), "push", || {
            "the snippet does not begin by pushing a number".into()
        })?;
        let pushes_pool =
            pool.code() == Code::Pushd_imm32 && u64::from(pool.immediate32()) == input.cp_address.0;
        require(pushes_pool, "cp_address", || {
            format!("the second instruction does not push {}", input.cp_address)
        })?;
    }
    let call = next();
    require(call.is_call_near(), "call", || "the snippet does not call its helper".into())?;

    let (helper, target) = (input.helper_address.0, call.near_branch_target());
    let distance = helper.wrapping_sub(call.next_ip()).cast_signed();
    let is_direct = width == Width::Bits32 || (!input.relocatable && i32::try_from(distance).is_ok());
    let trampoline = input.trampoline_address.map(|address| address.0);
    require(Some(target) == if is_direct { Some(helper) } else { trampoline }, "call_target", || {
        match is_direct {
            true if Some(target) == trampoline => {
                format!(
                    "the call takes the trampoline needlessly: the helper is {distance} bytes away, which rel32 reaches"
                )
            }
            true => format!("the call lands at {target:#x}, not on the helper at {helper:#x}"),
            false if input.relocatable => {
                format!("the call lands at {target:#x}, but relocatable code needs the trampoline")
            }
            false => format!(
                "the call lands at {target:#x}: the helper is {distance} bytes away, beyond rel32, so it needs the trampoline"
            ),
        }
    })?;
    Ok(if width == Width::Bits32 { at } else { at + 8 + 4 })
}

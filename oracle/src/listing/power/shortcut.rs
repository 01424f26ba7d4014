//! A short way through the bulk of a large listing: objdump's lines of one word that are right.
//!
//! It can only pass a line. Whatever it does not pass takes the ordinary way, which says why.

use std::hash::BuildHasher;

use arrayvec::ArrayVec;
use jit_encoders::ppc::{Kind, Statement};
use rustc_hash::FxBuildHasher;

use crate::listing::Arch;
use crate::listing::code::{hex_digit, hex_number, leading_hex};

/// Most lines of a program repeat. This many are remembered, in less than a megabyte.
const REMEMBERED: usize = 1 << 14;

/// A line after its address.
type Remembered = ArrayVec<u8, 44>;

pub struct Shortcut {
    arch: Arch,
    /// Lines that have passed, and would at any address. Each has one place, which its hash gives.
    passed: Vec<Remembered>,
}

impl Shortcut {
    pub fn new(arch: Arch) -> Self {
        Self { arch, passed: vec![Remembered::new(); REMEMBERED] }
    }

    pub fn passes(&mut self, line: &str) -> bool {
        let line = line.trim_ascii_start();
        let (address, digits @ 1..=16) = leading_hex(line) else { return false };
        let Some(row) = line[digits..].strip_prefix(":\t").filter(|row| !row.is_empty()) else {
            return false;
        };
        let place = &mut self.passed[FxBuildHasher.hash_one(row) as usize % REMEMBERED];
        if **place == *row.as_bytes() {
            return true;
        }
        let Some((word, text)) = split_word(self.arch, row) else { return false };
        let encodes = |statement: Statement| statement.encode().is_ok_and(|it| *it.words() == [word]);
        let last_kind =
            |statement: &Statement| statement.mnemonic().operands().last().map(|last| last.kind());
        if let Some((head, target)) = split_target(text) {
            let branch = Statement::parse_branch(head, target.wrapping_sub(address).cast_signed());
            return branch.is_ok_and(|branch| last_kind(&branch) == Some(Kind::Rel) && encodes(branch));
        }
        let is_right = Statement::parse(text).is_ok_and(|statement| {
            !matches!(last_kind(&statement), Some(Kind::Rel | Kind::Abs)) && encodes(statement)
        });
        if is_right && let Ok(row) = row.as_bytes().try_into() {
            *place = row;
        }
        is_right
    }
}

/// Splits `ff ff 64 38 \taddi r3,r4,-1`.
fn split_word(arch: Arch, row: &str) -> Option<(u32, &str)> {
    let (column, text) = row.split_at_checked(12)?;
    let mut word: u32 = 0;
    for &[high, low, blank] in column.as_bytes().as_chunks().0 {
        let digit = |digit: u8| hex_digit(digit).map(u32::from).filter(|_| blank == b' ');
        word = word << 8 | digit(high)? << 4 | digit(low)?;
    }
    let text = text.trim_start_matches(' ').strip_prefix('\t')?;
    Some((if arch == Arch::Ppc64 { word } else { word.swap_bytes() }, text))
}

/// Splits `beq cr7,34 <f+0x34>` before its target.
fn split_target(text: &str) -> Option<(&str, u64)> {
    if !text.starts_with('b') {
        return None;
    }
    let text = text[..text.bytes().position(|byte| byte == b'<').unwrap_or(text.len())].trim_ascii_end();
    let (head, target) = text.split_at(text.bytes().rposition(|byte| matches!(byte, b' ' | b','))? + 1);
    Some((head, hex_number(target)?))
}

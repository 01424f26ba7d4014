//! Assembles many lines quickly.
//!
//! Most of a parser's time goes on mispredicted branches: where a name ends, how many digits
//! follow. Lines in the plain spelling that tools print are therefore read eight or sixteen bytes
//! at a time, without such branches. Every other line, and every error, is left to [`assemble`].

use super::catalog::CATALOG;
use super::{Error, Instruction, Kind, Mnemonic, Operand, Values, Words, assemble};

/// What lies ahead of a line's start: room to load sixteen bytes from any `u8` offset.
type Window = [u8; 256 + 16];

/// Gives each line of `text`, without its `\n`, and what [`assemble`] makes of it, but faster.
///
/// ```
/// let mut lines = jit_encoders::ppc::assemble_lines("nop\nld 3,6(4)\n");
/// assert_eq!(*lines.next().unwrap().1?, [0x6000_0000]);
/// assert!(matches!(lines.next(), Some(("ld 3,6(4)", Err(_)))));
/// assert!(lines.next().is_none());
/// # Ok::<(), jit_encoders::ppc::Error>(())
/// ```
#[inline]
pub fn assemble_lines(mut text: &str) -> impl Iterator<Item = (&str, Result<Words, Error>)> {
    std::iter::from_fn(move || {
        if let Some((words, length)) = text.as_bytes().first_chunk().and_then(plain_line) {
            let line = text.get(..length)?;
            text = text.get(length + 1..)?;
            return Some((line, Ok(words)));
        }
        let (line, rest) = text.split_once('\n').or((!text.is_empty()).then_some((text, "")))?;
        text = rest;
        Some((line, assemble(line)))
    })
}

/// The words and the length of a valid line such as `lwz r3,-8(r4)` or `beq 7, .+8`.
fn plain_line(window: &Window) -> Option<(Words, usize)> {
    let mut cursor = Cursor { window, at: 0 };
    cursor.skip_blanks()?;
    let mnemonic = CATALOG.with_key(cursor.name()?)?;
    cursor.skip_blanks()?;
    cursor.operands(mnemonic, 0).or_else(|| {
        // The only optional operand comes first, as in `beq .+8`.
        let may_skip = mnemonic.operands.len() == mnemonic.required + 1 && mnemonic.operands[0].is_optional();
        may_skip.then(|| cursor.operands(mnemonic, 1))?
    })
}

#[derive(Clone, Copy)]
struct Cursor<'a> {
    window: &'a Window,
    at: u8,
}

impl Cursor<'_> {
    /// Reads to the end of the line, with the first `skipped` operands left out.
    #[inline]
    fn operands(mut self, mnemonic: &'static Mnemonic, skipped: usize) -> Option<(Words, usize)> {
        let mut values = Values::default();
        let mut bits = mnemonic.fixed;
        let mut is_base = false;
        for (index, (value, operand)) in values.iter_mut().zip(mnemonic.operands).enumerate() {
            *value = if index < skipped || self.peek() == b'\n' {
                operand.omitted().filter(|_| !is_base)?
            } else {
                self.expect(index > skipped, if is_base { b'(' } else { b',' })?;
                self.skip_blanks()?;
                let value = self.argument(operand)?;
                self.expect(is_base, b')')?;
                value
            };
            operand.domain().contains(*value).then_some(())?;
            bits |= operand.place(*value);
            is_base = operand.kind() == Kind::Disp;
        }
        (self.peek() == b'\n').then_some(())?;
        let instruction = Instruction::unless_invalid(mnemonic, values, bits | mnemonic.computed(&values));
        Some((instruction.ok()?.words(), self.at.into()))
    }

    /// A decimal number, perhaps after the letters of the operand's own class or the `.` of a target.
    #[inline]
    fn argument(&mut self, operand: &Operand) -> Option<i64> {
        if self.peek().is_ascii_lowercase() {
            let letters = operand.kind().register_prefix()?;
            letters.bytes().try_for_each(|letter| self.expect(true, letter))?;
            return self.digits();
        }
        if self.peek() == b'.' {
            let sign = self.ahead::<2>()[1];
            (operand.kind() == Kind::Rel && matches!(sign, b'+' | b'-')).then_some(())?;
            self.advance(1 + u8::from(sign == b'+'))?;
        }
        let is_negative = self.peek() == b'-';
        self.advance(is_negative.into())?;
        self.digits().map(|value| if is_negative { -value } else { value })
    }

    /// Up to eight digits. A leading zero would mean octal.
    #[inline]
    fn digits(&mut self) -> Option<i64> {
        const ONES: u64 = u64::MAX / 0xff;
        let values = u64::from_le_bytes(self.ahead()) ^ (ONES * 0x30);
        // Adding 0x76 carries into a byte's top bit unless it is 0 to 9.
        let count = ((values.wrapping_add(ONES * 0x76) | values) & (ONES * 0x80)).trailing_zeros() / 8;
        if count == 0 || (count > 1) & (self.peek() == b'0') {
            return None;
        }
        self.advance(count as u8)?;
        // Neighbouring digits are joined into pairs, the pairs into fours, and those into one.
        let digits = values << (64 - 8 * count);
        let pairs = (digits * 10 + (digits >> 8)) & 0x00ff_00ff_00ff_00ff;
        let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
        Some((fours as u32 * 10_000 + (fours >> 32) as u32).into())
    }

    /// The bytes up to the first blank, as the catalog's key.
    #[inline]
    fn name(&mut self) -> Option<u128> {
        const ONES: u128 = u128::MAX / 0xff;
        let bytes = u128::from_le_bytes(self.ahead());
        // Subtracting 0x21 borrows from a byte's top bit if it is a blank or a control character.
        let length = (bytes.wrapping_sub(ONES * 0x21) & (ONES * 0x80)).trailing_zeros() / 8;
        self.advance(length as u8)?;
        (self.peek() <= b' ').then_some(bytes & !u128::MAX.unbounded_shl(8 * length))
    }

    /// Steps over a byte that must be there if `is_wanted`.
    #[inline]
    fn expect(&mut self, is_wanted: bool, byte: u8) -> Option<()> {
        (!is_wanted | (self.peek() == byte)).then_some(())?;
        self.advance(is_wanted.into())
    }

    #[inline]
    fn skip_blanks(&mut self) -> Option<()> {
        while matches!(self.peek(), b' ' | b'\t') {
            self.advance(1)?;
        }
        Some(())
    }

    #[inline]
    fn advance(&mut self, count: u8) -> Option<()> {
        self.at = self.at.checked_add(count)?;
        Some(())
    }

    #[inline]
    fn peek(&self) -> u8 {
        self.window[usize::from(self.at)]
    }

    #[inline]
    fn ahead<const N: usize>(&self) -> [u8; N] {
        std::array::from_fn(|index| self.window[usize::from(self.at) + index])
    }
}

#[cfg(test)]
mod tests {
    use rstest::rstest;

    use super::*;

    fn plain(line: &str) -> Option<(Words, usize)> {
        plain_line(format!("{line}\n{:300}", "").as_bytes().first_chunk().unwrap())
    }

    #[rstest]
    fn plain_lines_take_the_fast_way(
        #[values(
            "nop",
            "\tadd  r3, r4,\t5",
            "lwz 3,-32768(r4)",
            "pli 3,-98765432",
            "li 3,0",
            "subi 3,4,5",
            "beq .+8",
            "beq cr7,.-8",
            "beqlr 1",
            "cmpw 3,4",
            "paste. 3,4",
            "xxlor vs34,vs1,63",
            "pld 3,8(4)",
            "pmdmxvbf16ger2nn 0,4,5,1,2,3"
        )]
        line: &str,
    ) {
        assert_eq!(plain(line), Some((assemble(line).unwrap(), line.len())));
    }

    #[rstest]
    fn other_lines_do_not(
        #[values(
            "",
            "NOP",
            "nop 1",
            "li 3,010",
            "li 3,",
            "li 3,:",
            "li 3 4",
            "li 3,4 # five",
            "pli 3,123456789",
            "li r3,r4",
            "mr f3,4",
            "mr r-0,4",
            "xxlor v2,1,1",
            "ba .+8",
            "b .8",
            "lwz 3,8,4",
            "lwz 3,8(4",
            "lwzu 3,8(3)",
            "pld 3,8",
            "add 3,4",
            "beqlr 8",
            "mtfsf 3",
            "lwz 3",
            "ld 3,6(4)",
            "pmdmxvbf16ger2nn0,4,5,1,2,3",
            "nop\u{e9}"
        )]
        line: &str,
    ) {
        assert_eq!(plain(line), None);
    }

    #[test]
    fn lines_come_back_whole_either_way() {
        let long = format!("{:300}nop", "");
        let lines = ["li 3,4", "", "bad", &long, "blr", &long, "nop"];
        let expected: Vec<_> = lines.iter().map(|&line| (line, assemble(line))).collect();
        assert_eq!(assemble_lines(&lines.join("\n")).collect::<Vec<_>>(), expected);
    }
}

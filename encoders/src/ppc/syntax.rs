//! Reads the text of one instruction, without knowing what its mnemonic takes.

use arrayvec::ArrayVec;

use super::argument::CONDITIONS;
use super::{Argument, Error, Kind};

/// More than any mnemonic takes, so that a surplus operand can be counted.
pub(super) const MAX_ARGUMENTS: usize = 8;

/// How deep parentheses and signs may nest.
const MAX_DEPTH: u8 = 32;

/// An operand as it stands in the text. A bare number has the kind [`Kind::Imm`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Written {
    pub argument: Argument,
    pub in_parentheses: bool,
}

/// What should have stood at the reader's position.
type Expected = &'static str;

pub(super) struct Reader<'a> {
    rest: &'a [u8],
}

impl<'a> Reader<'a> {
    #[inline]
    pub fn new(text: &'a str) -> Self {
        Self { rest: text.as_bytes() }
    }

    /// The first word.
    #[inline]
    pub fn mnemonic(&mut self) -> Result<&'a [u8], Error> {
        self.peek();
        let name = self.take_while(|byte| byte > b' ' && !matches!(byte, b'#' | b'/' | b';'));
        match name {
            [] if self.is_finished() => Err(Error::Empty),
            [] => Err(self.error("a mnemonic")),
            _ => Ok(name),
        }
    }

    /// All that follows the mnemonic.
    #[inline]
    pub fn operands(&mut self, into: &mut ArrayVec<Written, MAX_ARGUMENTS>) -> Result<(), Error> {
        self.operand_list(into).map_err(|expected| self.error(expected))
    }

    /// One operand, and nothing after it.
    pub fn only_argument(&mut self) -> Result<Argument, Error> {
        match self.expression(0) {
            Ok(argument) if self.peek().is_none() => Ok(argument),
            Ok(_) => Err(self.error("the end of the operand")),
            Err(expected) => Err(self.error(expected)),
        }
    }

    #[inline]
    fn operand_list(&mut self, into: &mut ArrayVec<Written, MAX_ARGUMENTS>) -> Result<(), Expected> {
        if self.is_finished() {
            return Ok(());
        }
        let mut in_parentheses = false;
        loop {
            let argument = self.expression(0)?;
            into.try_push(Written { argument, in_parentheses }).map_err(|_| "fewer operands")?;
            if in_parentheses {
                self.expect_close()?;
            }
            match self.peek() {
                Some(b',') => in_parentheses = false,
                Some(b'(') if !in_parentheses => in_parentheses = true,
                _ if self.is_finished() => return Ok(()),
                _ => return Err("`,` or the end of the line"),
            }
            self.advance(1);
        }
    }

    #[inline]
    fn expression(&mut self, depth: u8) -> Result<Argument, Expected> {
        let first = self.term(depth)?;
        match self.peek() {
            None | Some(b',' | b'(' | b')') => Ok(first),
            Some(_) => self.operations(first, 0, depth),
        }
    }

    /// Applies to `left` the operators that follow it, as long as they bind this tightly.
    fn operations(&mut self, mut left: Argument, tightness: u8, depth: u8) -> Result<Argument, Expected> {
        while let Some(operator) = self.operator().filter(|operator| operator.tightness >= tightness) {
            let start = self.rest;
            self.advance(operator.symbol.len());
            let right = self.term(depth)?;
            let right = self.operations(right, operator.tightness + 1, depth)?;
            left = operator.apply(left, right).inspect_err(|_| self.rest = start)?;
        }
        Ok(left)
    }

    fn operator(&mut self) -> Option<&'static Operator> {
        if self.is_finished() {
            return None;
        }
        OPERATORS.iter().find(|operator| self.rest.starts_with(operator.symbol.as_bytes()))
    }

    #[inline]
    fn term(&mut self, depth: u8) -> Result<Argument, Expected> {
        match self.peek() {
            Some(b'0'..=b'9') => self.number().map(Argument::number),
            Some(b'%' | b'a'..=b'z' | b'A'..=b'Z') => self.name(),
            Some(b'.' | b'$') => {
                self.advance(1);
                Ok(Argument { kind: Kind::Rel, value: 0 })
            }
            Some(opener @ (b'-' | b'+' | b'~' | b'(')) => self.nested(opener, depth),
            _ => Err("an operand"),
        }
    }

    /// A sign with its operand, or an expression in parentheses.
    fn nested(&mut self, opener: u8, depth: u8) -> Result<Argument, Expected> {
        if depth == MAX_DEPTH {
            return Err("a simpler expression");
        }
        self.advance(1);
        if opener == b'(' {
            let inner = self.expression(depth + 1)?;
            return self.expect_close().map(|()| inner);
        }
        let start = self.rest;
        let result = match (opener, self.term(depth + 1)?) {
            (b'-', Argument { kind: Kind::Imm, value }) => value.checked_neg(),
            (b'~', Argument { kind: Kind::Imm, value }) => Some(!value),
            (_, Argument { kind: Kind::Imm, value }) => Some(value),
            _ => None,
        };
        result.map(Argument::number).ok_or("a number after the sign").inspect_err(|_| self.rest = start)
    }

    #[inline]
    fn number(&mut self) -> Result<i64, Expected> {
        let start = self.rest;
        let value = match self.rest {
            [b'0', b'x' | b'X', ..] => self.digits(2, 16),
            [b'0', b'b' | b'B', ..] => self.digits(2, 2),
            [b'0', b'0'..=b'9', ..] => self.digits(1, 8),
            _ => self.digits(0, 10),
        };
        value.ok_or("a number that fits 64 bits (a leading 0 means octal)").inspect_err(|_| self.rest = start)
    }

    #[inline(always)]
    fn digits(&mut self, skip: usize, radix: u32) -> Option<i64> {
        self.advance(skip);
        let digit = |rest: &[u8]| char::from(*rest.first()?).to_digit(radix).map(i64::from);
        let mut value = digit(self.rest)?;
        self.advance(1);
        while let Some(digit) = digit(self.rest) {
            value = value.checked_mul(radix.into())?.checked_add(digit)?;
            self.advance(1);
        }
        Some(value)
    }

    /// A register or a condition.
    #[inline]
    fn name(&mut self) -> Result<Argument, Expected> {
        let start = self.rest;
        self.rest = start.strip_prefix(b"%").unwrap_or(start);
        let letters = self.take_while(|byte| byte.is_ascii_alphabetic());
        let mut lower = [0; 4];
        lower.iter_mut().zip(letters).for_each(|(lower, letter)| *lower = letter.to_ascii_lowercase());
        let named = lower.get(..letters.len()).and_then(|letters| match self.rest {
            [b'0'..=b'9', ..] => {
                Some(Argument { kind: register_class(letters)?, value: self.digits(0, 10)? })
            }
            _ => symbol(letters),
        });
        named.ok_or("a register or a number (there are no labels)").inspect_err(|_| self.rest = start)
    }

    #[inline]
    fn expect_close(&mut self) -> Result<(), Expected> {
        if self.peek() != Some(b')') {
            return Err("`)`");
        }
        self.advance(1);
        Ok(())
    }

    /// Whether only blanks and a comment remain. A further line is never part of a comment.
    #[inline]
    fn is_finished(&mut self) -> bool {
        match self.peek() {
            None => true,
            Some(b'#' | b'/' | b'\n') => is_comment(self.rest.trim_ascii_end()),
            Some(_) => false,
        }
    }

    /// The next byte that is not blank.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        while let [b' ' | b'\t' | b'\r', rest @ ..] = self.rest {
            self.rest = rest;
        }
        self.rest.first().copied()
    }

    #[inline]
    fn advance(&mut self, count: usize) {
        self.rest = self.rest.get(count..).unwrap_or_default();
    }

    #[inline]
    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let taken;
        (taken, self.rest) = self.rest.split_at(self.rest.iter().take_while(|&&byte| wanted(byte)).count());
        taken
    }

    #[cold]
    fn error(&self, expected: Expected) -> Error {
        let expected = match self.rest {
            [b';' | b'\n', ..] => "one instruction only (a comment starts with `#`)",
            _ => expected,
        };
        let found = match self.rest.trim_ascii_end() {
            [] => "the end of the line".into(),
            rest => format!("`{}`", excerpt(rest)),
        };
        Error::Syntax { expected, found }
    }
}

fn is_comment(text: &[u8]) -> bool {
    let is_one_line = !text.contains(&b'\n');
    match text {
        [] | [b'#', ..] | [b'/', b'/', ..] => is_one_line,
        [b'/', b'*', inside @ .., b'*', b'/'] => is_one_line && !inside.windows(2).any(|pair| pair == b"*/"),
        _ => false,
    }
}

#[inline]
fn register_class(letters: &[u8]) -> Option<Kind> {
    Some(match letters {
        b"r" => Kind::Gpr,
        b"f" => Kind::Fpr,
        b"v" => Kind::Vr,
        b"vs" => Kind::Vsr,
        b"cr" => Kind::Cr,
        b"a" | b"acc" | b"dm" => Kind::Acc,
        _ => return None,
    })
}

fn symbol(letters: &[u8]) -> Option<Argument> {
    let (kind, value) = match letters {
        b"sp" => (Kind::Gpr, 1),
        b"rtoc" => (Kind::Gpr, 2),
        b"un" => (Kind::CrBit, 3),
        _ => (Kind::CrBit, CONDITIONS.iter().position(|name| name.as_bytes() == letters)? as i64),
    };
    Some(Argument { kind, value })
}

/// The start of some text, safe to show on a terminal.
pub(super) fn excerpt(text: &[u8]) -> String {
    const SHOWN: usize = 40;
    let mut shown = String::from_utf8_lossy(text.get(..SHOWN).unwrap_or(text)).escape_debug().to_string();
    if text.len() > SHOWN {
        shown.push_str("...");
    }
    shown
}

struct Operator {
    symbol: &'static str,
    tightness: u8,
    compute: fn(i64, i64) -> Option<i64>,
}

/// With the precedence that GNU as gives them, which is not C's.
#[rustfmt::skip]
static OPERATORS: [Operator; 9] = [
    Operator { symbol: "+",  tightness: 0, compute: i64::checked_add },
    Operator { symbol: "-",  tightness: 0, compute: i64::checked_sub },
    Operator { symbol: "|",  tightness: 1, compute: |a, b| Some(a | b) },
    Operator { symbol: "&",  tightness: 1, compute: |a, b| Some(a & b) },
    Operator { symbol: "^",  tightness: 1, compute: |a, b| Some(a ^ b) },
    Operator { symbol: "*",  tightness: 2, compute: i64::checked_mul },
    Operator { symbol: "/",  tightness: 2, compute: i64::checked_div },
    Operator { symbol: "<<", tightness: 2, compute: |a, b| a.checked_mul(2i64.checked_pow(b.try_into().ok()?)?) },
    Operator { symbol: ">>", tightness: 2, compute: |a, b| u64::try_from(a).ok()?.checked_shr(b.try_into().ok()?)?.try_into().ok() },
];

impl Operator {
    fn apply(&self, left: Argument, right: Argument) -> Result<Argument, Expected> {
        use Kind::{Cr, CrBit, Imm, Rel};
        let kind = match (left.kind, self.symbol, right.kind) {
            (Imm, _, Imm) => Imm,
            (Rel, "+" | "-", Imm) | (Imm, "+", Rel) => Rel,
            (Imm, "*", Cr) if left.value == 4 => CrBit,
            (Cr, "*", Imm) if right.value == 4 => CrBit,
            (CrBit, "+", CrBit | Imm) | (Imm, "+", CrBit) => CrBit,
            _ => return Err("arithmetic on numbers, `.+N` or `4*crN+eq`"),
        };
        let value = (self.compute)(left.value, right.value).ok_or("a result that fits 64 bits")?;
        Ok(Argument { kind, value })
    }
}

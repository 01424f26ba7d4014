use super::Error;

/// In base 64, a byte below this ends a number.
const LOW_CODES: u8 = 192;
/// In base 64, the byte at this place ends a number whatever its value.
const LAST_PLACE: usize = 10;

/// A variable-length encoding of 64-bit numbers.
///
/// ```
/// use jit_encoders::graph::Numbers;
///
/// let mut bytes = Vec::new();
/// Numbers::Leb128.write_signed(-65, &mut bytes);
/// Numbers::Base64.write_signed(-65, &mut bytes);
/// assert_eq!(bytes, [0xbf, 0x7f, 0x81]);
///
/// let mut offset = 2;
/// assert_eq!(Numbers::Base64.read_signed(&bytes, &mut offset), Ok(-65));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numbers {
    /// Seven bits a byte, low bits first. Unsigned values stop at `i64::MAX`.
    Leb128,
    /// After Pack200: byte `i` counts `64^i` times, and a byte under 192 is the last. Signs are zigzagged.
    Base64,
}

impl Numbers {
    /// Appends an unsigned number in its shortest form.
    pub fn write_unsigned(self, value: u64, out: &mut Vec<u8>) -> Result<(), Error> {
        match self {
            Self::Leb128 if i64::try_from(value).is_err() => return Err(Error::UnsignedTooLarge(value)),
            Self::Leb128 => write_leb128(value.into(), 0..=127, out),
            Self::Base64 => write_base64(value, out),
        }
        Ok(())
    }

    /// Appends a signed number in its shortest form.
    pub fn write_signed(self, value: i64, out: &mut Vec<u8>) {
        match self {
            Self::Leb128 => write_leb128(value.into(), -64..=63, out),
            Self::Base64 => write_base64(((value << 1) ^ (value >> 63)).cast_unsigned(), out),
        }
    }

    /// Reads the unsigned number at `offset`, padded or not, and moves `offset` past it.
    pub fn read_unsigned(self, bytes: &[u8], offset: &mut usize) -> Result<u64, Error> {
        let too_large = Error::NumberTooLarge { offset: *offset };
        let digits = self.take(bytes, offset)?;
        match self {
            Self::Leb128 => sum_leb128(digits, 0).map(i64::cast_unsigned),
            Self::Base64 => sum_base64(digits),
        }
        .ok_or(too_large)
    }

    /// Reads the signed number at `offset`, padded or not, and moves `offset` past it.
    pub fn read_signed(self, bytes: &[u8], offset: &mut usize) -> Result<i64, Error> {
        let too_large = Error::NumberTooLarge { offset: *offset };
        let digits = self.take(bytes, offset)?;
        match self {
            Self::Leb128 => sum_leb128(digits, if matches!(digits, [.., 0x40..=0x7f]) { -1 } else { 0 }),
            Self::Base64 => sum_base64(digits).map(|n| (n >> 1).cast_signed() ^ -(n & 1).cast_signed()),
        }
        .ok_or(too_large)
    }

    /// The bytes of the number at `offset`.
    fn take<'a>(self, bytes: &'a [u8], offset: &mut usize) -> Result<&'a [u8], Error> {
        let rest = bytes.get(*offset..).unwrap_or_default();
        let last = rest.iter().enumerate().position(|(place, &byte)| match self {
            Self::Leb128 => byte < 0x80,
            Self::Base64 => byte < LOW_CODES || place == LAST_PLACE,
        });
        let digits = &rest[..=last.ok_or(Error::Truncated { offset: *offset })?];
        *offset += digits.len();
        Ok(digits)
    }
}

fn write_leb128(mut value: i128, last_byte: std::ops::RangeInclusive<i128>, out: &mut Vec<u8>) {
    while !last_byte.contains(&value) {
        out.push(value as u8 | 0x80);
        value >>= 7;
    }
    out.push(value as u8 & 0x7f);
}

/// Ten high codes leave less than 16 of any 64-bit value, so the last place needs no rule of its own.
fn write_base64(mut value: u64, out: &mut Vec<u8>) {
    while let Some(excess) = value.checked_sub(LOW_CODES.into()) {
        out.push(LOW_CODES + (excess % 64) as u8);
        value = excess / 64;
    }
    out.push(value as u8);
}

fn sum_leb128(digits: &[u8], sign: i64) -> Option<i64> {
    digits.iter().rev().try_fold(sign, |sum, byte| sum.checked_mul(128)?.checked_add((byte & 0x7f).into()))
}

fn sum_base64(digits: &[u8]) -> Option<u64> {
    digits.iter().rev().try_fold(0u64, |sum, &byte| sum.checked_mul(64)?.checked_add(byte.into()))
}

use std::borrow::Cow;
use std::ops::Range;

/// A named run of bits in an encoding. A split field is several spans with one name.
///
/// Bit 0 is the most significant bit of the first byte, and a word counts as its big-endian bytes.
///
/// ```
/// use jit_encoders::Span;
///
/// let descriptor = Span::bytes("descriptor", 17..18).meaning("length 6, displacement at 2");
/// assert_eq!(descriptor.bits, 136..144);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    /// The field's name, as findings report it.
    pub name: Cow<'static, str>,
    /// Where the field lies.
    pub bits: Range<usize>,
    /// What the field holds, for people. May be empty.
    pub meaning: String,
}

impl Span {
    /// A span over these bits.
    pub fn bits(name: impl Into<Cow<'static, str>>, bits: Range<usize>) -> Self {
        Self { name: name.into(), bits, meaning: String::new() }
    }

    /// A span over these whole bytes.
    pub fn bytes(name: impl Into<Cow<'static, str>>, bytes: Range<usize>) -> Self {
        Self::bits(name, bytes.start.saturating_mul(8)..bytes.end.saturating_mul(8))
    }

    /// Says what the field holds.
    #[must_use]
    pub fn meaning(self, meaning: impl Into<String>) -> Self {
        Self { meaning: meaning.into(), ..self }
    }
}

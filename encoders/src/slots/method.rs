//! What the analysis needs to know from a class file.

use std::ops::Range;

use smallvec::SmallVec;

use super::{Kind, Value};

/// A method with code.
#[derive(Clone, Debug)]
pub struct Method<'a> {
    /// Its parameters, without `this`, and its result.
    pub signature: Signature,
    /// Whether it has no `this`.
    pub is_static: bool,
    /// Whether returning releases a lock, which makes each return a GC point.
    pub is_synchronized: bool,
    /// The number of locals, and so the slot at which the stack starts.
    pub max_locals: u16,
    /// The most slots that the stack may take.
    pub max_stack: u16,
    /// The bytecode.
    pub code: &'a [u8],
    /// The exception table, in order.
    pub handlers: Vec<Handler>,
    /// The constant pool, by index. Entry 0 is never used.
    pub constants: &'a [Constant],
}

/// A row of the exception table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Handler {
    /// The offsets that it guards.
    pub covers: Range<usize>,
    /// The offset of its code.
    pub target: usize,
    /// Whether it takes every exception, as for `finally`, and so hides the rows after it.
    pub catches_all: bool,
}

/// An entry of the constant pool, as instructions see it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Constant {
    /// A class or array type.
    Class,
    /// Anything else that `ldc` loads.
    Loadable(Kind),
    /// A field.
    Field(Kind),
    /// A method of a class or interface.
    Method(Signature),
    /// The operand of `invokedynamic`.
    CallSite(Signature),
    /// An entry that no instruction may name.
    Other,
}

/// The parameters and result of a method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    pub(super) parameters: SmallVec<[Value; 16]>,
    pub(super) result: &'static [Value],
}

impl Signature {
    /// The most slots that the JVM allows a method's parameters.
    const MAX_PARAMETER_SLOTS: usize = 255;

    /// Reads a method descriptor, such as `(IJ[Ljava/lang/String;)V`.
    pub fn parse(descriptor: &[u8]) -> Option<Self> {
        let mut parameters = SmallVec::new();
        let mut rest = descriptor.strip_prefix(b"(")?;
        while let Some((kind, after)) = Kind::split(rest) {
            parameters.extend_from_slice(kind.slots());
            if parameters.len() > Self::MAX_PARAMETER_SLOTS {
                return None;
            }
            rest = after;
        }
        let result = match rest.strip_prefix(b")")? {
            b"V" => &[],
            result => Kind::parse(result)?.slots(),
        };
        Some(Self { parameters, result })
    }
}

use super::{MAX_CODE_BYTES, MAX_NESTING, Value};
use crate::bytecode::{Defect, Malformed};
use crate::refmap;

/// Why a method has no maps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("offset {offset}: {fault}")]
pub struct Error {
    /// The instruction at fault.
    pub offset: usize,
    /// What is wrong there.
    pub fault: Fault,
}

impl From<Malformed> for Error {
    fn from(malformed: Malformed) -> Self {
        Fault::Malformed(malformed.defect).at(malformed.offset)
    }
}

/// What keeps bytecode from verifying, or from being analysed within the limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The code has this impossible length.
    #[error("the code has {0} bytes, not 1 to {MAX_CODE_BYTES}")]
    CodeLength(usize),
    /// The bytes are no instruction.
    #[error(transparent)]
    Malformed(Defect),
    /// A branch goes to this offset, where no instruction starts.
    #[error("the branch goes to {0}, where no instruction starts")]
    Target(i64),
    /// This row of the exception table is empty, or names an offset where no instruction starts.
    #[error("row {0} of the exception table does not name a range of instructions and a handler")]
    Handler(usize),
    /// The instruction cannot use this entry of the constant pool.
    #[error("constant #{0} is missing, malformed or of the wrong kind for this instruction")]
    Constant(u16),
    /// `newarray` has this unknown type code, or `multianewarray` has no dimension.
    #[error("{0} is not a valid array type or number of dimensions")]
    Array(u8),
    /// An instruction or a parameter needs this local, which is not below `max_locals`.
    #[error("local {0} is beyond max_locals")]
    NoSuchLocal(usize),
    /// A local holds the wrong kind of value.
    #[error("the instruction needs {wanted} in local {local}, which holds {found}")]
    Local {
        /// The local.
        local: usize,
        /// What the instruction needs.
        wanted: Value,
        /// What is there.
        found: Value,
    },
    /// The stack holds the wrong kind of value.
    #[error("the instruction needs {wanted} on the stack, which holds {found}")]
    Operand {
        /// What the instruction needs.
        wanted: Value,
        /// What is there.
        found: Value,
    },
    /// A `pop`, `dup` or `swap` would move this, which is not a whole value.
    #[error("the instruction moves a stack slot that holds {0}")]
    Shuffle(Value),
    /// The instruction takes more than the stack holds.
    #[error("the operand stack underflows")]
    Underflow,
    /// The stack would be higher than `max_stack`.
    #[error("the operand stack grows beyond max_stack")]
    Overflow,
    /// Two paths arrive with stacks of these heights.
    #[error("one path arrives with {0} slots on the stack and another with {1}")]
    Heights(usize, usize),
    /// The return instruction is not the one for the method's result.
    #[error("the return instruction does not fit the method's descriptor")]
    Return,
    /// Execution can continue after the last instruction.
    #[error("execution runs off the end of the code")]
    RunsOffEnd,
    /// The subroutine at this offset is called while it is running.
    #[error("the subroutine at {0} calls itself")]
    Recursion(usize),
    /// The call chains of a site differ in a way that no one delta can express.
    #[error("no one delta describes this site for all of its callers")]
    Unpackable,
    /// The packed table refused a site.
    #[error(transparent)]
    Table(refmap::Error),
    /// Subroutines nest deeper than [`MAX_NESTING`].
    #[error("subroutines nest deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    /// There are more call chains than this limit.
    #[error("subroutines have more call chains than the limit of {0}")]
    TooManyChains(u64),
    /// The frames need more bytes than this limit.
    #[error("the frames need more memory than the limit of {0} bytes")]
    TooMuchMemory(u64),
    /// The analysis needs more steps than this limit.
    #[error("the analysis needs more than the limit of {0} steps")]
    TooMuchWork(u64),
}

impl Fault {
    pub(super) fn at(self, offset: usize) -> Error {
        Error { offset, fault: self }
    }
}

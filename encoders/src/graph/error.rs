use super::NodeId;

/// Why a graph, a library or a request was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each variant's message documents it and its fields")]
pub enum Error {
    #[error("the bytes end before the value at offset {offset} does")]
    Truncated { offset: usize },
    #[error("the number at offset {offset} is too large for a Java long")]
    NumberTooLarge { offset: usize },
    #[error("{0} is above the largest unsigned number, 2^63-1")]
    UnsignedTooLarge(u64),
    #[error("{0:?} is not a descriptor")]
    Descriptor(String),
    #[error("{what} {value} is out of range: it must be under {limit}")]
    OutOfRange { what: &'static str, value: u64, limit: usize },
    #[error("{what} {value} is negative")]
    Negative { what: &'static str, value: i128 },
    #[error("more than {limit} {what}")]
    TooMany { what: &'static str, limit: usize },
    #[error("class {name:?}: {problem}")]
    Class { name: String, problem: String },
    #[error("there is no node {0}")]
    NoSuchNode(NodeId),
    #[error("{0}")]
    Malformed(&'static str),
    #[error("node {id}, {field}: {cause}")]
    Node { id: NodeId, field: String, cause: Box<Error> },
    #[error("graph {index}: {cause}")]
    Graph { index: usize, cause: Box<Error> },
    #[error("{key:?}: {problem}")]
    Entry { key: String, problem: &'static str },
    #[error("{given} arguments for {wanted} parameters")]
    Arguments { given: usize, wanted: usize },
    #[error("no accessing class can resolve object {object}")]
    Unresolved { object: usize },
    #[error("object {object} cannot be resolved: {problem}")]
    Fatal { object: usize, problem: &'static str },
}

impl Error {
    pub(super) fn at(self, id: NodeId, field: &str) -> Self {
        Self::Node { id, field: field.into(), cause: Box::new(self) }
    }

    pub(super) fn in_graph(self, index: usize) -> Self {
        Self::Graph { index, cause: Box::new(self) }
    }
}

/// Demands that a node's field keeps a rule of the format.
pub(super) fn require(kept: bool, id: NodeId, field: &str, problem: &'static str) -> Result<(), Error> {
    if kept { Ok(()) } else { Err(Error::Malformed(problem).at(id, field)) }
}

/// Demands that `value` indexes something of length `limit`.
pub(super) fn below(what: &'static str, value: u64, limit: usize) -> Result<usize, Error> {
    usize::try_from(value).ok().filter(|&index| index < limit).ok_or(Error::OutOfRange { what, value, limit })
}

//! Graal's encoded graphs, and the libraries of snippets that are made of them.
//!
//! A library is one byte array and two tables, of node classes and of objects. Each graph in the array is a
//! record for each node and then a trailer, whose table of contents finds the records by *order id*. The
//! bytes do not describe themselves, so both directions take the [`Class`]es and the [`Dialect`].
//!
//! - [`encode`] writes Graal's bytes exactly, and a [`Decoder`] reads them back or names each field.
//! - A [`Directory`] finds a graph by [method key](Method::key) and receiver class.
//! - An [`ObjectTable`] resolves symbolic references against the class loaders of a [`Runtime`].
//! - A [`Library`] joins the three, and binds constants to a snippet's parameters.
//!
//! ```
//! use jit_encoders::graph::{Class, Decoder, Dialect, Edge, Graph, Kind, Node, Property, encode};
//!
//! let classes = [
//!     Class::new("Start", Kind::Fixed, "", "", "next"),
//!     Class::new("Parameter", Kind::Parameter, "", "index:int", ""),
//!     Class::new("Return", Kind::Sink, "result", "", ""),
//! ];
//! // Returns the second of two parameters. Every position is object 0, which is null.
//! let nodes = vec![
//!     Node { id: 1, class: 0, successors: vec![Edge::One(7)], ..Node::default() },
//!     Node { id: 3, class: 1, properties: vec![Property::Primitive(1)], ..Node::default() },
//!     Node { id: 7, class: 2, inputs: vec![Edge::One(3)], ..Node::default() },
//! ];
//! let graph = Graph { parameter_count: 2, nodes, ..Graph::default() };
//! let encoded = encode(Dialect::Jdk11, &classes, &[None::<&str>], &[graph])?;
//! assert_eq!(encoded.bytes, [0, 0, 2, 1, 0, 1, 2, 4, 0, 2, 5, 9, 9, 3, 9, 6]);
//!
//! let decoded = Decoder::new(Dialect::Jdk11, &classes, 1, &encoded.bytes)?.graph(encoded.start_offsets[0])?;
//! let order_ids: Vec<_> = decoded.nodes.iter().map(|node| node.id).collect();
//! assert_eq!(order_ids, [1, 2, 4], "slot 3 is kept for the unused parameter");
//! # Ok::<(), jit_encoders::graph::Error>(())
//! ```

mod check;
mod class;
mod cursor;
mod decode;
mod dialect;
mod directory;
mod encode;
mod error;
mod key;
mod library;
mod link;
mod node;
mod number;
mod order;
mod resolve;
mod runtime;
mod tail;
#[cfg(test)]
mod tests;

pub use class::{Class, Kind};
pub use decode::Decoder;
pub use dialect::Dialect;
pub use directory::{Binding, Context, Directory, Entry, Parameter};
pub use encode::{Encoded, encode};
pub use error::Error;
pub use key::Method;
pub use library::{Instance, Library};
pub use node::{DecodedGraph, Edge, Graph, Node, NodeId, Property};
pub use number::Numbers;
pub use resolve::{ObjectTable, Resolved, Symbol};
pub use runtime::{JavaClass, JavaField, JavaMethod, Runtime};

/// The longest byte array that is written or read: 16 MiB.
pub const MAX_BYTES: usize = 16_777_216;
/// The most parameters that a graph may have. A Java method has at most 255.
pub const MAX_PARAMETERS: usize = 65_535;
/// The most fields that a node class may have.
pub const MAX_FIELDS: usize = 255;
/// The most superclasses that a class may have.
pub const MAX_ANCESTORS: usize = 255;

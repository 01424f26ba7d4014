//! The tail of a call's record, which the encoder and the decoder both follow.

use super::node::place;
use super::{Class, Dialect, Error, Kind, Node, NodeId};

/// A node reference in a call's tail: an edge of the call, or a copy of an edge of the node that it names.
#[derive(Clone, Copy)]
pub(super) struct CallField {
    /// The name in spans and errors.
    pub name: &'static str,
    pub edge: &'static str,
    pub copy_of: Option<&'static str>,
}

const fn own(edge: &'static str) -> CallField {
    CallField { name: edge, edge, copy_of: None }
}

const fn copy(name: &'static str, edge: &'static str, copy_of: &'static str) -> CallField {
    CallField { name, edge, copy_of: Some(copy_of) }
}

const TARGET: CallField = own("callTarget");
const STATE: CallField = own("stateAfter");
const NEXT: CallField = own("next");
const NEXT_NEXT: CallField = copy("next.next", "next", "next");
const HANDLER: CallField = own("exceptionEdge");
const HANDLER_STATE: CallField = copy("exceptionEdge.stateAfter", "exceptionEdge", "stateAfter");
const HANDLER_NEXT: CallField = copy("exceptionEdge.next", "exceptionEdge", "next");

/// What follows the context in the tail of a call.
pub(super) fn call_fields(dialect: Dialect, kind: Kind) -> &'static [CallField] {
    match (kind, dialect) {
        (Kind::Invoke, _) => &[TARGET, STATE, NEXT],
        (_, Dialect::GraalVm22) => &[TARGET, STATE, NEXT, HANDLER, HANDLER_STATE, HANDLER_NEXT],
        _ => &[TARGET, STATE, NEXT, NEXT_NEXT, HANDLER, HANDLER_STATE, HANDLER_NEXT],
    }
}

impl CallField {
    /// The node that this field of `call` names. Every node's class must be in `classes`.
    pub fn value(self, classes: &[Class], nodes: &[Node], call: &Node) -> Result<NodeId, Error> {
        let target = classes[call.class].target(call, self.edge);
        let Some(field) = self.copy_of else { return Ok(target) };
        let target = &nodes[place(nodes, target).map_err(|error| error.at(call.id, self.edge))?];
        Ok(classes[target.class].target(target, field))
    }
}

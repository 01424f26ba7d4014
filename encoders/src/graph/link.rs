//! Rebuilds the edges that records leave out, from what the tails of other records say.

use super::error::require;
use super::node::place;
use super::tail::CallField;
use super::{Class, DecodedGraph, Decoder, Edge, Error, Kind, Node, NodeId, check};

/// What an end says of its merge.
#[derive(Default)]
pub(super) struct EndTail {
    pub merge: NodeId,
    pub end: NodeId,
    pub phis: Vec<NodeId>,
    pub values: Vec<NodeId>,
}

/// What a call says of an edge of one of its successors.
pub(super) struct Copied {
    pub call: NodeId,
    pub field: CallField,
    pub value: NodeId,
}

#[derive(Default)]
pub(super) struct Tails {
    pub ends: Vec<EndTail>,
    pub copies: Vec<Copied>,
}

impl Tails {
    /// Completes the graph, whose nodes must ascend, and checks that it hangs together.
    pub fn link(mut self, decoder: &Decoder, graph: &mut DecodedGraph) -> Result<(), Error> {
        let (classes, nodes) = (decoder.classes, &mut graph.nodes);
        self.ends.sort_unstable_by_key(|tail| (tail.merge, tail.end));
        for ends in self.ends.chunk_by(|a, b| a.merge == b.merge) {
            link_merge(classes, nodes, ends)?;
        }
        check::shapes(classes, decoder.object_count, nodes)?;
        check::jumps(classes, nodes)?;
        for Copied { call, field, value } in self.copies {
            let agrees = value == field.value(classes, nodes, &nodes[place(nodes, call)?])?;
            require(agrees, call, field.name, "the successor's own record says otherwise")?;
        }
        for node in nodes {
            let kind = classes[node.class].kind;
            require(kind != Kind::Merge || node.phis.is_some(), node.id, "ends[]", "no end jumps here")?;
            let is_in_place = kind.is_control() == (node.id <= graph.max_fixed);
            require(
                is_in_place,
                node.id,
                "class",
                "control nodes, and no others, fill the slots up to max_fixed",
            )?;
        }
        Ok(())
    }
}

/// Gives a merge its ends and phis, and the phis their merge and values. `ends` is not empty.
fn link_merge(classes: &[Class], nodes: &mut [Node], ends: &[EndTail]) -> Result<(), Error> {
    let first = &ends[0];
    let mut forward = Vec::new();
    for tail in ends {
        require(tail.phis == first.phis, tail.end, "phi", "another end of the same merge lists other phis")?;
        let end = &nodes[place(nodes, tail.end)?];
        let class = &classes[end.class];
        if class.kind == Kind::End {
            forward.push(end.id);
        } else {
            require(
                class.target(end, "loopBegin") == tail.merge,
                end.id,
                "merge",
                "its loopBegin says otherwise",
            )?;
        }
    }

    let find = |field: &str, id: NodeId, kind: Kind| {
        let at = place(nodes, id).map_err(|error| error.at(first.end, field))?;
        require(classes[nodes[at].class].kind == kind, first.end, field, "it names a node of the wrong kind")
            .map(|()| at)
    };
    let merge = find("merge", first.merge, Kind::Merge)?;
    let phis: Vec<usize> =
        first.phis.iter().map(|&phi| find("phi", phi, Kind::Phi)).collect::<Result<_, _>>()?;

    classes[nodes[merge].class].set_edge(&mut nodes[merge], "ends[]", Edge::List(Some(forward)));
    nodes[merge].phis = Some(first.phis.clone());
    for (column, phi) in phis.into_iter().enumerate() {
        let values = ends.iter().map(|tail| tail.values[column]).collect();
        nodes[phi].inputs = vec![Edge::One(first.merge), Edge::List(Some(values))];
    }
    Ok(())
}

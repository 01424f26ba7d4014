//! Graal's two orderings: of the nodes of a graph, and of the entries of a table.

use std::cmp::Reverse;
use std::collections::VecDeque;

use super::check::Jump;
use super::error::{below, require};
use super::node::place;
use super::{Class, Edge, Error, Graph, Kind, MAX_PARAMETERS, Node, Property};

/// The slots of one graph.
pub(super) struct Order {
    /// The order id of the node at each place.
    pub ids: Vec<usize>,
    pub max_fixed: usize,
    pub slot_count: usize,
}

impl Order {
    /// Numbers the control nodes, then the parameters, then the rest.
    pub fn new(classes: &[Class], graph: &Graph, jumps: &[Jump]) -> Result<Self, Error> {
        let Graph { nodes, parameter_count, .. } = graph;
        if *parameter_count > MAX_PARAMETERS {
            return Err(Error::TooMany { what: "parameters", limit: MAX_PARAMETERS });
        }
        let mut ids = vec![0; nodes.len()];
        let max_fixed = number_control_nodes(classes, nodes, jumps, &mut ids)?;
        let mut slot_count = max_fixed + 1 + parameter_count;
        let mut taken = vec![false; *parameter_count];
        for (node, id) in nodes.iter().zip(&mut ids).filter(|(_, id)| **id == 0) {
            let class = &classes[node.class];
            require(!class.kind.is_control(), node.id, "id", "control never gets here")?;
            if let (Kind::Parameter, Some(Property::Primitive(index))) =
                (class.kind, class.property(node, "index"))
            {
                let index = u64::try_from(index)
                    .map_err(|_| Error::Negative { what: "parameter", value: index.into() })
                    .and_then(|index| below("parameter", index, *parameter_count))
                    .map_err(|error| error.at(node.id, "index"))?;
                require(!taken[index], node.id, "index", "another parameter has it too")?;
                taken[index] = true;
                *id = max_fixed + 1 + index;
            } else {
                *id = slot_count;
                slot_count += 1;
            }
        }
        Ok(Self { ids, max_fixed, slot_count })
    }
}

/// Walks depth first, last successor first, and holds each merge back until all else is done.
fn number_control_nodes(
    classes: &[Class],
    nodes: &[Node],
    jumps: &[Jump],
    ids: &mut [usize],
) -> Result<usize, Error> {
    let start = nodes.first().ok_or(Error::Malformed("a graph needs a start node"))?;
    require(
        classes[start.class].kind == Kind::Fixed,
        start.id,
        "class",
        "the start node must be of kind fixed",
    )?;
    let mut ends_seen = vec![0; nodes.len()];
    let mut queue = VecDeque::from([0]);
    let mut count = 0;
    while let Some(at) = queue.pop_front() {
        let node = &nodes[at];
        let kind = classes[node.class].kind;
        require(kind.is_control(), node.id, "class", "a successor must be a control node")?;
        require(ids[at] == 0, node.id, "id", "control gets here in two ways")?;
        count += 1;
        ids[at] = count;
        if kind == Kind::End {
            let merge = jumps[at].merge;
            ends_seen[merge] += 1;
            let ends = classes[nodes[merge].class].input(&nodes[merge], "ends[]");
            if ends.is_some_and(|ends| ends.ids().len() == ends_seen[merge]) {
                queue.push_back(merge);
            }
        }
        for &successor in node.successors.iter().flat_map(Edge::ids).filter(|&&id| id != 0) {
            let next = place(nodes, successor)?;
            let is_merge = classes[nodes[next].class].kind == Kind::Merge;
            require(!is_merge, node.id, "successors", "control enters a merge only through an end")?;
            queue.push_front(next);
        }
    }
    Ok(count)
}

/// A table that holds the used entries of a longer one, the most used first, so that they get short indexes.
pub(super) struct Table {
    /// The old index of each entry.
    pub entries: Vec<usize>,
    /// The new index of each used entry of the old table.
    pub indexes: Vec<usize>,
}

impl Table {
    /// Ties keep the order of first use, and `null` comes first if it is used at all.
    pub fn new(length: usize, uses: impl Iterator<Item = usize>, null: Option<usize>) -> Self {
        let mut counts = vec![0usize; length];
        let mut entries = Vec::new();
        for entry in uses {
            if counts[entry] == 0 {
                entries.push(entry);
            }
            counts[entry] += 1;
        }
        entries.sort_by_key(|&entry| (Some(entry) != null, Reverse(counts[entry])));
        let mut indexes = vec![0; length];
        for (index, &entry) in entries.iter().enumerate() {
            indexes[entry] = index;
        }
        Self { entries, indexes }
    }
}

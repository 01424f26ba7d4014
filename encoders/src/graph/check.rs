//! Refuses graphs that the bytes could not give back.

use super::class::is_list;
use super::error::{below, require};
use super::node::place;
use super::{Class, Edge, Error, Kind, Node, NodeId, Property};

/// An end's way into its merge.
#[derive(Clone, Copy, Default)]
pub(super) struct Jump {
    /// The merge's place among the nodes.
    pub merge: usize,
    /// Which of each phi's values belongs to this end.
    pub rank: usize,
}

/// Checks each node against its class and the tables.
pub(super) fn shapes(classes: &[Class], object_count: usize, nodes: &[Node]) -> Result<(), Error> {
    let mut previous = 0;
    for node in nodes {
        require(node.id > previous, node.id, "id", "ids must ascend from 1")?;
        previous = node.id;
    }
    for node in nodes {
        let id = node.id;
        let class = &classes
            [below("class index", node.class as u64, classes.len()).map_err(|e| e.at(id, "class"))?];
        for (group, names, edges) in
            [("inputs", &class.inputs, &node.inputs), ("successors", &class.successors, &node.successors)]
        {
            require(names.len() == edges.len(), id, group, "the class has another number of them")?;
            for (name, edge) in names.iter().zip(edges) {
                let fits = is_list(name) == matches!(edge, Edge::List(_));
                require(fits, id, name, "a list and a single edge are mixed up")?;
                for &target in edge.ids().iter().filter(|&&target| target != 0) {
                    place(nodes, target).map_err(|error| error.at(id, name))?;
                }
            }
        }
        let complete = class.properties.len() == node.properties.len();
        require(complete, id, "properties", "the class has another number of them")?;
        for ((name, of), value) in class.typed_properties().zip(&node.properties) {
            let fits = (of == "object") == matches!(value, Property::Object(_));
            require(fits, id, name, "an object and a primitive are mixed up")?;
        }
        for object in node.objects() {
            below("object index", object as u64, object_count).map_err(|error| error.at(id, "objects"))?;
        }
        extras(class, node, nodes)?;
    }
    Ok(())
}

fn extras(class: &Class, node: &Node, nodes: &[Node]) -> Result<(), Error> {
    let (id, kind) = (node.id, class.kind);
    require(node.context.is_some() == kind.is_call(), id, "context", "calls have one, and no other node")?;
    let has_state_during = kind.is_call() && class.target(node, "stateDuring") != 0;
    require(!has_state_during, id, "stateDuring", "it is never written, so it must be 0")?;
    for (field, list, owner) in
        [("phis", &node.phis, Kind::Merge), ("proxies", &node.proxies, Kind::LoopExit)]
    {
        for &member in list.iter().flatten() {
            require(kind == owner, id, field, "a node of this kind has none")?;
            place(nodes, member).map_err(|error| error.at(id, field))?;
        }
    }
    Ok(())
}

/// Pairs ends with merges and merges with phis. The result has the jump of each end at that end's place.
pub(super) fn jumps(classes: &[Class], nodes: &[Node]) -> Result<Vec<Jump>, Error> {
    let kind = |place: usize| classes[nodes[place].class].kind;
    let find = |from: &Node, field: &str, id: NodeId, wanted: Kind| {
        let found = place(nodes, id).map_err(|error| error.at(from.id, field))?;
        require(kind(found) == wanted, from.id, field, "it names a node of the wrong kind").map(|()| found)
    };

    // For an end or a phi, the place of the merge that lists it.
    let mut owners = vec![None; nodes.len()];
    for (at, node) in nodes.iter().enumerate().filter(|&(at, _)| kind(at) == Kind::Merge) {
        let ends = classes[node.class].input(node, "ends[]").map_or(&[][..], Edge::ids);
        require(ends.is_sorted_by(|a, b| a < b), node.id, "ends[]", "ids must ascend")?;
        for &end in ends {
            let earlier = owners[find(node, "ends[]", end, Kind::End)?].replace(at);
            require(earlier.is_none(), end, "merge", "two merges list this end")?;
        }
        for &phi in node.phis.iter().flatten() {
            let phi = find(node, "phis", phi, Kind::Phi)?;
            require(
                nodes[phi].inputs[0].id() == node.id,
                nodes[phi].id,
                "merge",
                "another merge lists this phi",
            )?;
            owners[phi] = Some(at);
        }
    }

    let owner =
        |at: usize| owners[at].ok_or_else(|| Error::Malformed("no merge lists it").at(nodes[at].id, "merge"));
    let mut end_counts = vec![0; nodes.len()];
    let mut jumps = vec![Jump::default(); nodes.len()];
    for (at, node) in nodes.iter().enumerate() {
        let merge = match kind(at) {
            Kind::End => owner(at)?,
            Kind::LoopEnd => {
                find(node, "loopBegin", classes[node.class].target(node, "loopBegin"), Kind::Merge)?
            }
            _ => continue,
        };
        jumps[at] = Jump { merge, rank: end_counts[merge] };
        end_counts[merge] += 1;
    }
    for (at, phi) in nodes.iter().enumerate().filter(|&(at, _)| kind(at) == Kind::Phi) {
        let complete = phi.inputs[1].ids().len() == end_counts[owner(at)?];
        require(complete, phi.id, "values[]", "a phi needs one value for each end of its merge")?;
    }
    Ok(jumps)
}

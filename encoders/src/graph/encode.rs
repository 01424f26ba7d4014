use super::check::{self, Jump};
use super::error::below;
use super::node::place;
use super::order::{Order, Table};
use super::tail::call_fields;
use super::{Class, Dialect, Edge, Error, Graph, Kind, MAX_BYTES, Node, NodeId, Property};

/// Graphs that share one byte array and two tables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Encoded {
    /// Each graph's node records and then its trailer.
    pub bytes: Vec<u8>,
    /// Where each graph's trailer starts.
    pub start_offsets: Vec<usize>,
    /// The class table that the bytes index, as indexes into the classes given.
    pub class_table: Vec<usize>,
    /// The object table that the bytes index, as indexes into the objects given.
    pub object_table: Vec<usize>,
}

/// Writes the bytes that Graal's `GraphEncoder` writes for these graphs.
///
/// Only the places of `objects` matter, and which one is `None`, Java's `null`. A graph that could not be
/// read back as given is refused.
pub fn encode<T>(
    dialect: Dialect,
    classes: &[Class],
    objects: &[Option<T>],
    graphs: &[Graph],
) -> Result<Encoded, Error> {
    classes.iter().try_for_each(Class::check)?;
    let mut nulls = (0..objects.len()).filter(|&index| objects[index].is_none());
    let null = nulls.next();
    if nulls.next().is_some() {
        return Err(Error::TooMany { what: "null object", limit: 1 });
    }
    for (index, graph) in graphs.iter().enumerate() {
        check_guards_stage(dialect, graph, objects.len())
            .and_then(|()| check::shapes(classes, objects.len(), &graph.nodes))
            .map_err(|error| error.in_graph(index))?;
    }

    let class_uses = graphs.iter().flat_map(|graph| &graph.nodes).map(|node| node.class);
    let object_uses = graphs
        .iter()
        .flat_map(|graph| graph.guards_stage.into_iter().chain(graph.nodes.iter().flat_map(Node::objects)));
    let mut writer = Writer {
        dialect,
        classes,
        class_table: Table::new(classes.len(), class_uses, None),
        object_table: Table::new(objects.len(), object_uses, null),
        bytes: Vec::new(),
    };
    let start_offsets = (graphs.iter().enumerate())
        .map(|(index, graph)| writer.graph(graph).map_err(|error| error.in_graph(index)))
        .collect::<Result<_, _>>()?;
    let Writer { bytes, class_table, object_table, .. } = writer;
    Ok(Encoded { bytes, start_offsets, class_table: class_table.entries, object_table: object_table.entries })
}

fn check_guards_stage(dialect: Dialect, graph: &Graph, object_count: usize) -> Result<(), Error> {
    match (graph.guards_stage, dialect.has_guards_stage()) {
        (Some(stage), true) => below("guards stage", stage as u64, object_count).map(drop),
        (None, true) => Err(Error::Malformed("this dialect needs a guards stage")),
        (Some(_), false) => Err(Error::Malformed("this dialect has no guards stage")),
        (None, false) => Ok(()),
    }
}

struct Writer<'a> {
    dialect: Dialect,
    classes: &'a [Class],
    class_table: Table,
    object_table: Table,
    bytes: Vec<u8>,
}

/// A checked graph, with all that must be known before its first byte is written.
struct Plan<'a> {
    nodes: &'a [Node],
    jumps: Vec<Jump>,
    order: Order,
}

impl Writer<'_> {
    /// Returns the graph's start offset.
    fn graph(&mut self, graph: &Graph) -> Result<usize, Error> {
        let jumps = check::jumps(self.classes, &graph.nodes)?;
        let plan = Plan { nodes: &graph.nodes, order: Order::new(self.classes, graph, &jumps)?, jumps };
        let mut record_offsets = vec![0; plan.order.slot_count];
        for (at, &id) in plan.order.ids.iter().enumerate() {
            record_offsets[id] = self.bytes.len();
            self.record(&plan, &plan.nodes[at])?;
            self.tail(&plan, &plan.nodes[at], plan.jumps[at])?;
        }

        let start = self.bytes.len();
        self.unsigned(plan.order.max_fixed)?;
        if let (Dialect::GraalVm22, Some(stage)) = (self.dialect, graph.guards_stage) {
            self.object(stage)?;
        }
        self.unsigned(record_offsets.len())?;
        record_offsets.iter().try_for_each(|offset| self.unsigned(start - offset))?;
        if let (Dialect::Jdk16, Some(stage)) = (self.dialect, graph.guards_stage) {
            self.object(stage)?;
        }
        Ok(start)
    }

    fn record(&mut self, plan: &Plan, node: &Node) -> Result<(), Error> {
        let class = &self.classes[node.class];
        self.unsigned(self.class_table.indexes[node.class])?;
        self.edges(plan, &class.inputs, &node.inputs, class.kind.implied_inputs())?;
        self.object(node.position)?;
        for &property in &node.properties {
            match property {
                Property::Object(index) => self.object(index)?,
                Property::Primitive(bits) => self.signed(bits),
            }
        }
        self.edges(plan, &class.successors, &node.successors, class.kind.implied_successors())
    }

    fn edges(
        &mut self,
        plan: &Plan,
        names: &[String],
        edges: &[Edge],
        implied: &[&str],
    ) -> Result<(), Error> {
        for (_, edge) in names.iter().zip(edges).filter(|(name, _)| !implied.contains(&name.as_str())) {
            if let Edge::List(list) = edge {
                self.signed(list.as_ref().map_or(-1, |ids| ids.len() as i64));
            }
            edge.ids().iter().try_for_each(|&id| self.reference(plan, id))?;
        }
        Ok(())
    }

    fn tail(&mut self, plan: &Plan, node: &Node, jump: Jump) -> Result<(), Error> {
        let class = &self.classes[node.class];
        match (class.kind, node.context) {
            (Kind::End | Kind::LoopEnd, _) => {
                let merge = &plan.nodes[jump.merge];
                let phis = merge.phis.as_deref().unwrap_or_default();
                self.reference(plan, merge.id)?;
                self.unsigned(phis.len())?;
                phis.iter().try_for_each(|&phi| {
                    let values = plan.nodes[place(plan.nodes, phi)?].inputs[1].ids();
                    self.reference(plan, values[jump.rank])?;
                    self.reference(plan, phi)
                })
            }
            (Kind::LoopExit, _) => {
                let proxies = node.proxies.as_deref().unwrap_or_default();
                self.reference(plan, class.target(node, "stateAfter"))?;
                self.unsigned(proxies.len())?;
                proxies.iter().try_for_each(|&proxy| self.reference(plan, proxy))
            }
            (call, Some(context)) => {
                self.object(context)?;
                (call_fields(self.dialect, call).iter())
                    .try_for_each(|field| self.reference(plan, field.value(self.classes, plan.nodes, node)?))
            }
            (_, None) => Ok(()),
        }
    }

    fn reference(&mut self, plan: &Plan, id: NodeId) -> Result<(), Error> {
        let order_id = if id == 0 { 0 } else { plan.order.ids[place(plan.nodes, id)?] };
        match self.dialect.reference_width(plan.order.slot_count) {
            Some(width) => self.bytes.extend_from_slice(&(order_id as u64).to_le_bytes()[..width]),
            None => self.unsigned(order_id)?,
        }
        Ok(())
    }

    fn object(&mut self, index: usize) -> Result<(), Error> {
        self.unsigned(self.object_table.indexes[index])
    }

    /// Every record starts with an unsigned number and every trailer ends with one, so the limit is kept here.
    fn unsigned(&mut self, value: usize) -> Result<(), Error> {
        self.dialect.numbers().write_unsigned(value as u64, &mut self.bytes)?;
        if self.bytes.len() > MAX_BYTES {
            Err(Error::TooMany { what: "bytes", limit: MAX_BYTES })
        } else {
            Ok(())
        }
    }

    fn signed(&mut self, value: i64) {
        self.dialect.numbers().write_signed(value, &mut self.bytes);
    }
}

use super::class::is_list;
use super::cursor::{Cursor, Field};
use super::error::{below, require};
use super::link::{Copied, EndTail, Tails};
use super::tail::call_fields;
use super::{Class, DecodedGraph, Dialect, Edge, Error, Kind, MAX_BYTES, Node, NodeId, Property};
use crate::Span;

/// Reads graphs out of one byte array.
///
/// Unlike Graal's own decoder, it trusts nothing: every index is checked, records may not overlap, and
/// what the format says twice must agree.
#[derive(Clone, Copy, Debug)]
pub struct Decoder<'a> {
    pub(super) dialect: Dialect,
    pub(super) classes: &'a [Class],
    pub(super) object_count: usize,
    pub(super) bytes: &'a [u8],
}

impl<'a> Decoder<'a> {
    /// A decoder for bytes that index these classes and a table of so many objects.
    pub fn new(
        dialect: Dialect,
        classes: &'a [Class],
        object_count: usize,
        bytes: &'a [u8],
    ) -> Result<Self, Error> {
        classes.iter().try_for_each(Class::check)?;
        if bytes.len() > MAX_BYTES {
            return Err(Error::TooMany { what: "bytes", limit: MAX_BYTES });
        }
        Ok(Self { dialect, classes, object_count, bytes })
    }

    /// The graph whose trailer starts at `start`.
    pub fn graph(&self, start: usize) -> Result<DecodedGraph, Error> {
        self.read(start, None).map(|(graph, _)| graph)
    }

    /// Several graphs. They may repeat, until all of them together are 64 KiB longer than the array.
    pub fn graphs(&self, starts: &[usize]) -> Result<Vec<DecodedGraph>, Error> {
        let limit = self.bytes.len() + 65536;
        let mut total = 0;
        let mut graphs = Vec::new();
        for (index, &start) in starts.iter().enumerate() {
            let (graph, length) = self.read(start, None).map_err(|error| error.in_graph(index))?;
            total += length;
            if total > limit {
                return Err(Error::TooMany { what: "bytes in graphs that repeat or overlap", limit });
            }
            graphs.push(graph);
        }
        Ok(graphs)
    }

    /// A span for each field of a graph, in the order of the bytes. Of damaged bytes, those read before the damage.
    ///
    /// A span's name is the field's role in the format, such as `input` or `phi_value`. Its meaning names
    /// the node, its class, the field and the value.
    pub fn spans(&self, start: usize) -> Vec<Span> {
        let mut spans = Vec::new();
        let _damage = self.read(start, Some(&mut spans));
        spans.sort_by_key(|span| span.bits.start);
        spans
    }

    /// The graph, and how many bytes it takes.
    fn read(&self, start: usize, spans: Option<&mut Vec<Span>>) -> Result<(DecodedGraph, usize), Error> {
        let mut cursor = Cursor::new(self, below("start offset", start as u64, self.bytes.len())?, spans);
        let (mut graph, records) = self.trailer(&mut cursor)?;
        let mut length = cursor.offset - start;
        let mut tails = Tails::default();
        let limits = records.iter().skip(1).map(|&(offset, _)| offset).chain([start]);
        for (&(offset, id), limit) in records.iter().zip(limits) {
            cursor.offset = offset;
            graph.nodes.push(self.record(&mut cursor, id, &mut tails)?);
            require(cursor.offset <= limit, id, "record", "it runs into the next record or the trailer")?;
            length += cursor.offset - offset;
        }
        graph.nodes.sort_unstable_by_key(|node| node.id);
        tails.link(self, &mut graph)?;
        Ok((graph, length))
    }

    /// A graph without nodes, and the offset and order id of each record in the order of the bytes.
    fn trailer(&self, cursor: &mut Cursor) -> Result<(DecodedGraph, Vec<(usize, NodeId)>), Error> {
        let start = cursor.offset;
        let max_fixed = cursor.index("max_fixed", "highest control node", MAX_BYTES)?;
        let mut guards_stage = None;
        if self.dialect == Dialect::GraalVm22 {
            guards_stage = Some(cursor.object("guards_stage")?);
        }
        cursor.slot_count = cursor.count("slot_count")?;
        let mut records = Vec::new();
        for slot in 0..cursor.slot_count {
            // Only the start node of the first graph really lies at offset 0: elsewhere it marks a hole.
            match (slot, cursor.record_offset(slot, start)?) {
                (0, _) | (2.., 0) => {}
                (_, offset) => records.push((offset, slot as NodeId)),
            }
        }
        if self.dialect == Dialect::Jdk16 {
            guards_stage = Some(cursor.object("guards_stage")?);
        }
        if records.is_empty() {
            return Err(Error::Malformed("a graph needs a start node"));
        }
        let max_fixed = below("highest control node", max_fixed as u64, cursor.slot_count)? as NodeId;
        records.sort_unstable();
        Ok((DecodedGraph { max_fixed, guards_stage, nodes: Vec::new() }, records))
    }

    fn record<'c>(&'c self, cursor: &mut Cursor<'c>, id: NodeId, tails: &mut Tails) -> Result<Node, Error> {
        cursor.node = Some((id, ""));
        let index = cursor.index("class", "class index", self.classes.len())?;
        let class = &self.classes[index];
        cursor.node = Some((id, &class.name));
        let mut node = Node { id, class: index, ..Node::default() };
        node.inputs = edges(cursor, "input", &class.inputs, class.kind.implied_inputs())?;
        node.position = cursor.object("position")?;
        for (name, of) in class.typed_properties() {
            node.properties.push(match of {
                "object" => Property::Object(cursor.object(Field { role: "object_property", name })?),
                _ => Property::Primitive(cursor.signed(Field { role: "primitive_property", name })?),
            });
        }
        node.successors = edges(cursor, "successor", &class.successors, class.kind.implied_successors())?;
        self.tail(cursor, &mut node, tails)?;
        Ok(node)
    }

    fn tail(&self, cursor: &mut Cursor, node: &mut Node, tails: &mut Tails) -> Result<(), Error> {
        let class = &self.classes[node.class];
        match class.kind {
            Kind::End | Kind::LoopEnd => {
                let mut tail =
                    EndTail { merge: cursor.reference("merge")?, end: node.id, ..EndTail::default() };
                for _ in 0..cursor.count("phi_count")? {
                    tail.values.push(cursor.reference("phi_value")?);
                    tail.phis.push(cursor.reference("phi")?);
                }
                tails.ends.push(tail);
            }
            Kind::LoopExit => {
                let state = cursor.reference(Field { role: "exit_state", name: "stateAfter" })?;
                class.set_edge(node, "stateAfter", Edge::One(state));
                let count = cursor.count("proxy_count")?;
                node.proxies = Some((0..count).map(|_| cursor.reference("proxy")).collect::<Result<_, _>>()?);
            }
            Kind::Invoke | Kind::InvokeWithException => {
                node.context = Some(cursor.object("context")?);
                for &field in call_fields(self.dialect, class.kind) {
                    let value = cursor.reference(field.name)?;
                    match field.copy_of {
                        None => class.set_edge(node, field.edge, Edge::One(value)),
                        Some(_) => tails.copies.push(Copied { call: node.id, field, value }),
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }
}

/// Reads the edges that are written, and leaves the implied ones empty.
fn edges(
    cursor: &mut Cursor,
    role: &'static str,
    names: &[String],
    implied: &[&str],
) -> Result<Vec<Edge>, Error> {
    let edge = |name: &String| {
        let field = Field { role, name };
        Ok(match (implied.contains(&name.as_str()), is_list(name)) {
            (true, false) => Edge::One(0),
            (true, true) => Edge::List(Some(Vec::new())),
            (false, false) => Edge::One(cursor.reference(field)?),
            (false, true) => {
                let length = cursor.length(Field { role: "list_length", name })?;
                Edge::List(
                    length
                        .map(|length| (0..length).map(|_| cursor.reference(field)).collect())
                        .transpose()?,
                )
            }
        })
    };
    names.iter().map(edge).collect()
}

use super::{Class, Error, Kind};

/// Names a node of a graph. 0 means no node.
pub type NodeId = u32;

/// The value of an input or successor field.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(untagged, expecting = "a node id, a list of node ids, or null"))]
pub enum Edge {
    /// One node, or 0.
    One(NodeId),
    /// A list, which may hold zeros. Graal tells a null list from an empty one.
    List(Option<Vec<NodeId>>),
}

impl Edge {
    /// The ids that the edge holds, zeros included.
    pub fn ids(&self) -> &[NodeId] {
        match self {
            Self::One(id) => std::slice::from_ref(id),
            Self::List(ids) => ids.as_deref().unwrap_or_default(),
        }
    }

    /// The first id, or 0.
    pub(super) fn id(&self) -> NodeId {
        self.ids().first().copied().unwrap_or(0)
    }
}

/// The value of a data field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(untagged, expecting = "an object index, or a decimal string of 64 bits"))]
pub enum Property {
    /// An index into the object table.
    Object(usize),
    /// The raw bits of a primitive, extended to 64 bits as Java does.
    Primitive(#[cfg_attr(feature = "serde", serde(with = "decimal"), schemars(with = "String"))] i64),
}

/// JSON numbers are not safe beyond 53 bits.
#[cfg(feature = "serde")]
mod decimal {
    use serde::{Deserialize, Deserializer, Serializer, de};

    pub fn serialize<S: Serializer>(value: &i64, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(value)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i64, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(de::Error::custom)
    }
}

/// A node. Its inputs, properties and successors line up with those of its [`Class`](super::Class).
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Node {
    /// The compiler's own id in a [`Graph`], and the order id in a [`DecodedGraph`].
    pub id: NodeId,
    /// An index into the class table.
    pub class: usize,
    /// The nodes that this one uses.
    pub inputs: Vec<Edge>,
    /// The source position, as an index into the object table.
    pub position: usize,
    /// The data fields.
    pub properties: Vec<Property>,
    /// Where control goes from here.
    pub successors: Vec<Edge>,
    /// A merge's phis, in written order.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub phis: Option<Vec<NodeId>>,
    /// A loop exit's proxies, in written order.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub proxies: Option<Vec<NodeId>>,
    /// The type that a call is made from, as an index into the object table.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub context: Option<usize>,
}

impl Node {
    /// The objects that the node names, in the order in which Graal counts them.
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        let properties = self.properties.iter().filter_map(|property| match property {
            Property::Object(index) => Some(*index),
            Property::Primitive(_) => None,
        });
        [self.position].into_iter().chain(properties).chain(self.context)
    }
}

/// A graph as the compiler holds it, ready to be encoded.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Graph {
    /// A label. It is not written.
    #[cfg_attr(feature = "serde", serde(default))]
    pub key: String,
    /// The method's parameters, used or not, and its receiver.
    pub parameter_count: usize,
    /// An index into the object table, in the dialects that write it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub guards_stage: Option<usize>,
    /// The nodes by ascending id, the start node first.
    pub nodes: Vec<Node>,
}

/// A graph as the bytes give it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct DecodedGraph {
    /// The highest order id of a control node. The parameters' slots follow it.
    pub max_fixed: NodeId,
    /// An index into the object table, in the dialects that write it.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Option::is_none"))]
    pub guards_stage: Option<usize>,
    /// The nodes by ascending order id.
    pub nodes: Vec<Node>,
}

impl DecodedGraph {
    /// The node with this order id.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        place(&self.nodes, id).ok().map(|place| &self.nodes[place])
    }

    /// The graph as the encoder takes it. Encoded, it keeps its order ids, but its records may move.
    ///
    /// The bytes do not give the number of parameters, so unused ones at the very end are dropped.
    pub fn into_graph(self, classes: &[Class]) -> Graph {
        let is_floating = |node: &&Node| {
            classes.get(node.class).is_some_and(|class| matches!(class.kind, Kind::Floating | Kind::Phi))
        };
        let last_parameter = match self.nodes.iter().find(is_floating) {
            Some(first) => first.id.saturating_sub(1),
            None => self.nodes.last().map_or(0, |last| last.id),
        };
        let parameter_count = last_parameter.saturating_sub(self.max_fixed) as usize;
        Graph { key: String::new(), parameter_count, guards_stage: self.guards_stage, nodes: self.nodes }
    }
}

/// Where a node stands among nodes of ascending id.
pub(super) fn place(nodes: &[Node], id: NodeId) -> Result<usize, Error> {
    nodes.binary_search_by_key(&id, |node| node.id).map_err(|_| Error::NoSuchNode(id))
}

use super::{Edge, Error, Node, NodeId, Property};

/// What the codec must know of a node class's place in Graal's hierarchy.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Kind {
    /// A control node with one successor. Start and begin nodes are of this kind.
    Fixed,
    /// A branch.
    Split,
    /// A return, an unwind or a deoptimization.
    Sink,
    /// A join or a loop header, with the input `ends[]`.
    Merge,
    /// A forward jump to a merge.
    End,
    /// A backward jump to the merge that its input `loopBegin` names.
    LoopEnd,
    /// The way out of a loop, with the input `stateAfter`.
    LoopExit,
    /// A call, with the inputs `callTarget`, `stateAfter` and `stateDuring`, and the successor `next`.
    Invoke,
    /// A call that also has the successor `exceptionEdge`.
    InvokeWithException,
    /// A choice of values, with just the inputs `merge` and `values[]`.
    Phi,
    /// An incoming argument, with the property `index`.
    Parameter,
    /// Any other node outside the control flow.
    Floating,
}

impl Kind {
    /// Whether control passes through nodes of this kind.
    pub fn is_control(self) -> bool {
        !matches!(self, Self::Phi | Self::Parameter | Self::Floating)
    }

    /// Whether this is a call, with or without a handler.
    pub fn is_call(self) -> bool {
        matches!(self, Self::Invoke | Self::InvokeWithException)
    }

    /// The inputs that a record leaves out, because a tail tells them.
    pub(super) fn implied_inputs(self) -> &'static [&'static str] {
        match self {
            Self::Phi => &["merge", "values[]"],
            Self::Merge => &["ends[]"],
            Self::LoopExit => &["stateAfter"],
            Self::Invoke | Self::InvokeWithException => &["callTarget", "stateAfter", "stateDuring"],
            _ => &[],
        }
    }

    /// The successors that a record leaves out, because its tail tells them.
    pub(super) fn implied_successors(self) -> &'static [&'static str] {
        match self {
            Self::Invoke => &["next"],
            Self::InvokeWithException => &["next", "exceptionEdge"],
            _ => &[],
        }
    }
}

/// The fields of a node class, in the order in which the JVM that wrote the bytes laid them out.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema))]
pub struct Class {
    /// A label.
    pub name: String,
    /// How nodes of this class are written.
    pub kind: Kind,
    /// Field names. Those of lists end in `[]` and come last.
    pub inputs: Vec<String>,
    /// Each is `name:type`, where the type is `object` or a Java primitive.
    pub properties: Vec<String>,
    /// Field names, as for inputs.
    pub successors: Vec<String>,
}

const TYPES: [&str; 9] = ["object", "boolean", "byte", "char", "short", "int", "long", "float", "double"];

impl Class {
    /// A class from three lists of fields, each separated by spaces.
    pub fn new(name: &str, kind: Kind, inputs: &str, properties: &str, successors: &str) -> Self {
        let [inputs, properties, successors] =
            [inputs, properties, successors].map(|list| list.split_whitespace().map(String::from).collect());
        Self { name: name.into(), kind, inputs, properties, successors }
    }

    /// The name and the type of each property.
    pub fn typed_properties(&self) -> impl Iterator<Item = (&str, &str)> {
        self.properties.iter().map(|field| field.rsplit_once(':').unwrap_or((field, "")))
    }

    /// The input of `node` that has this name.
    pub fn input<'a>(&self, node: &'a Node, name: &str) -> Option<&'a Edge> {
        node.inputs.get(self.inputs.iter().position(|field| field == name)?)
    }

    /// The successor of `node` that has this name.
    pub fn successor<'a>(&self, node: &'a Node, name: &str) -> Option<&'a Edge> {
        node.successors.get(self.successors.iter().position(|field| field == name)?)
    }

    /// The property of `node` that has this name.
    pub fn property(&self, node: &Node, name: &str) -> Option<Property> {
        node.properties.get(self.typed_properties().position(|(field, _)| field == name)?).copied()
    }

    /// The node that an input or successor names; 0 if there is no such field.
    pub(super) fn target(&self, node: &Node, name: &str) -> NodeId {
        self.input(node, name).or_else(|| self.successor(node, name)).map_or(0, Edge::id)
    }

    /// Sets the input or successor that has this name.
    pub fn set_edge(&self, node: &mut Node, name: &str, value: Edge) {
        let mut edges =
            self.inputs.iter().zip(&mut node.inputs).chain(self.successors.iter().zip(&mut node.successors));
        if let Some((_, edge)) = edges.find(|(field, _)| *field == name) {
            *edge = value;
        }
    }

    /// Checks that the fields are those that the kind needs.
    pub(super) fn check(&self) -> Result<(), Error> {
        self.problem().map_or(Ok(()), |problem| Err(Error::Class { name: self.name.clone(), problem }))
    }

    fn problem(&self) -> Option<String> {
        let kind = self.kind;
        let fields = self.inputs.len() + self.properties.len() + self.successors.len();
        if fields > super::MAX_FIELDS {
            return Some(format!("more than {} fields", super::MAX_FIELDS));
        }
        if let Some((name, _)) = self.typed_properties().find(|(_, of)| !TYPES.contains(of)) {
            return Some(format!("the type of property {name:?} is neither object nor a Java primitive"));
        }
        let needed_inputs = if kind == Kind::LoopEnd { &["loopBegin"] } else { kind.implied_inputs() };
        for (edges, needed) in [(&self.inputs, needed_inputs), (&self.successors, kind.implied_successors())]
        {
            if !edges.is_sorted_by_key(|name| is_list(name)) {
                return Some("lists must come after single edges".into());
            }
            let named =
                |name: &str| self.inputs.iter().chain(&self.successors).filter(|edge| *edge == name).count();
            if let Some(name) =
                needed.iter().find(|name| named(name) != 1 || !edges.iter().any(|edge| edge == *name))
            {
                return Some(format!("its kind needs one edge named {name:?}"));
            }
        }
        let has_spare_edges = match kind {
            Kind::Fixed | Kind::Split | Kind::LoopExit => false,
            Kind::Merge => self.inputs.iter().filter(|name| is_list(name)).count() > 1,
            Kind::Phi if self.inputs.len() > 2 => true,
            _ => self.successors.len() > kind.implied_successors().len(),
        };
        if has_spare_edges {
            return Some("it has an edge that its kind cannot carry".into());
        }
        let lacks_index =
            kind == Kind::Parameter && !self.properties.iter().any(|field| field == "index:int");
        lacks_index.then(|| "its kind needs the property \"index:int\"".into())
    }
}

pub(super) fn is_list(edge: &str) -> bool {
    edge.ends_with("[]")
}

use std::collections::BTreeMap;

use super::runtime::OBJECT;
use super::{
    Class, Context, DecodedGraph, Decoder, Dialect, Directory, Error, Kind, Method, Node, NodeId,
    ObjectTable, Property, Runtime, Symbol,
};

/// Snippets and method substitutions as Graal ships them, in the manner of its `EncodedSnippets`.
#[derive(Clone, Debug)]
pub struct Library {
    /// The format of the bytes.
    pub dialect: Dialect,
    /// The class table.
    pub classes: Vec<Class>,
    /// The object table, which remembers what has been resolved.
    pub objects: ObjectTable,
    /// All graphs.
    pub bytes: Vec<u8>,
    /// Where each graph starts.
    pub directory: Directory,
}

/// A graph decoded for one use. Every object that it names is [resolved](ObjectTable::resolved).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Instance<C> {
    /// The graph, without the parameters that were bound.
    pub graph: DecodedGraph,
    /// The constants that took their places. Edges that named such a parameter now name its constant.
    pub constants: BTreeMap<NodeId, C>,
    /// The calls to the method that the graph stands in for. These must stay calls: to substitute them
    /// again would never end.
    pub calls_to_original: Vec<NodeId>,
}

impl Library {
    /// Decodes a snippet, or gives `None` if the library has no such key.
    ///
    /// `receiver` is the exact class of a virtual snippet's first argument. `arguments` is empty, or has
    /// a constant or `None` for each parameter, the receiver first. Objects resolve through the scope that
    /// has the snippet's class, or through that of `Object` if the runtime lacks the class.
    pub fn snippet<C: Clone>(
        &mut self,
        runtime: &Runtime,
        method: &Method,
        receiver: Option<&str>,
        arguments: &[Option<C>],
    ) -> Result<Option<Instance<C>>, Error> {
        let key = method.key()?;
        let Some(entry) = self.directory.find(&key, receiver)? else { return Ok(None) };
        let wanted = method.parameter_types()?.len() + usize::from(receiver.is_some());
        if !arguments.is_empty() && arguments.len() != wanted {
            return Err(Error::Arguments { given: arguments.len(), wanted });
        }
        if receiver.is_some() && !matches!(arguments, [Some(_), ..]) {
            return Err(Error::Entry { key, problem: "the receiver must be bound to a constant" });
        }
        let accessing = runtime.home_of(&method.holder).or_else(|| runtime.home_of(OBJECT));
        let mut graph = self.resolved_graph(runtime, entry.start_offset, accessing.as_slice())?;
        let calls_to_original = self.calls_to(&graph, self.directory.original(&key));

        let mut constants = BTreeMap::new();
        for node in &graph.nodes {
            if let Some(Some(constant)) = self.parameter_index(node).and_then(|index| arguments.get(index)) {
                constants.insert(node.id, constant.clone());
            }
        }
        graph.nodes.retain(|node| !constants.contains_key(&node.id));
        Ok(Some(Instance { graph, constants, calls_to_original }))
    }

    /// Decodes the graph that a plugin substitutes for `original`.
    ///
    /// Objects resolve through the scope that has `plugin_class`, then through that of the original's class.
    pub fn substitution(
        &mut self,
        runtime: &Runtime,
        plugin: &str,
        plugin_class: &str,
        context: Context,
        original: &Method,
    ) -> Result<Instance<std::convert::Infallible>, Error> {
        let start = self.directory.substitution(plugin, context)?.start_offset;
        let accessing: Vec<usize> =
            [plugin_class, &original.holder].into_iter().filter_map(|class| runtime.home_of(class)).collect();
        let graph = self.resolved_graph(runtime, start, &accessing)?;
        let calls_to_original = self.calls_to(&graph, Some(&original.key()?));
        Ok(Instance { graph, constants: BTreeMap::new(), calls_to_original })
    }

    fn resolved_graph(
        &mut self,
        runtime: &Runtime,
        start: usize,
        accessing: &[usize],
    ) -> Result<DecodedGraph, Error> {
        let graph =
            Decoder::new(self.dialect, &self.classes, self.objects.len(), &self.bytes)?.graph(start)?;
        for object in graph.guards_stage.into_iter().chain(graph.nodes.iter().flat_map(Node::objects)) {
            self.objects.resolve(object, runtime, accessing)?;
        }
        Ok(graph)
    }

    fn parameter_index(&self, node: &Node) -> Option<usize> {
        let class = &self.classes[node.class];
        match (class.kind, class.property(node, "index")?) {
            (Kind::Parameter, Property::Primitive(index)) => index.try_into().ok(),
            _ => None,
        }
    }

    fn calls_to(&self, graph: &DecodedGraph, key: Option<&str>) -> Vec<NodeId> {
        let is_original = |target: &Node| {
            let class = &self.classes[target.class];
            let symbol = match class.property(target, "targetMethod") {
                Some(Property::Object(index)) => self.objects.symbol(index),
                _ => None,
            };
            // Graal writes this class, which names no method, for a call that it knows to be to the original.
            class.name == "PartialIntrinsicCallTargetNode"
                || matches!(symbol, Some(Symbol::Method(method)) if method.key().is_ok_and(|own| Some(&*own) == key))
        };
        let calls = graph.nodes.iter().filter(|node| self.classes[node.class].kind.is_call());
        calls
            .filter(|call| {
                graph.node(self.classes[call.class].target(call, "callTarget")).is_some_and(is_original)
            })
            .map(|call| call.id)
            .collect()
    }
}

//! Small graphs whose bytes were worked out by hand from the format.

mod codec;
mod library;
mod refusals;
mod scalars;

use super::*;

/// The place of null in [`OBJECTS`], and so every node's position.
const NULL: usize = 1;
const OBJECTS: [Option<&str>; 4] = [Some("type"), None, Some("method"), Some("stage")];

fn classes() -> Vec<Class> {
    let call = "stateAfter extra callTarget stateDuring";
    vec![
        Class::new("Start", Kind::Fixed, "", "", "next"),
        Class::new("Parameter", Kind::Parameter, "", "index:int", ""),
        Class::new("Return", Kind::Sink, "result", "", ""),
        Class::new("Begin", Kind::Fixed, "stateAfter", "", "next"),
        Class::new("If", Kind::Split, "condition", "", "yes no more[]"),
        Class::new("End", Kind::End, "", "", ""),
        Class::new("Merge", Kind::Merge, "ends[]", "", "next"),
        Class::new("Phi", Kind::Phi, "merge values[]", "", ""),
        Class::new("LoopEnd", Kind::LoopEnd, "loopBegin", "", ""),
        Class::new("Exit", Kind::LoopExit, "stateAfter loopBegin", "", "next"),
        Class::new("Value", Kind::Floating, "x list[]", "tag:object bits:long", ""),
        Class::new("Invoke", Kind::Invoke, call, "", "next"),
        Class::new("Try", Kind::InvokeWithException, call, "", "next exceptionEdge"),
        Class::new("Target", Kind::Floating, "", "targetMethod:object", ""),
    ]
}

/// A node from a line such as `7 Merge ends[]=4,6 next=8`. Other fields are null or zero.
fn node(line: &str) -> Node {
    let mut words = line.split_whitespace();
    let (id, name) = (words.next().unwrap().parse().unwrap(), words.next().unwrap());
    let fields: Vec<_> = words.map(|word| word.split_once('=').unwrap()).collect();
    let field = |name: &str| fields.iter().find(|field| field.0 == name).map(|field| field.1);
    let ids = |name: &str| {
        field(name).map(|ids| ids.split_terminator(',').map(|id| id.parse().unwrap()).collect::<Vec<_>>())
    };
    let edge = |name: &String| {
        if name.ends_with("[]") {
            Edge::List(ids(name))
        } else {
            Edge::One(ids(name).map_or(0, |ids| ids[0]))
        }
    };
    let property = |(name, of)| match of {
        "object" => Property::Object(field(name).map_or(NULL, |index| index.parse().unwrap())),
        _ => Property::Primitive(field(name).map_or(0, |bits| bits.parse().unwrap())),
    };
    let classes = classes();
    let class = classes.iter().position(|class| class.name == name).unwrap();
    Node {
        id,
        class,
        inputs: classes[class].inputs.iter().map(edge).collect(),
        position: field("position").map_or(NULL, |index| index.parse().unwrap()),
        properties: classes[class].typed_properties().map(property).collect(),
        successors: classes[class].successors.iter().map(edge).collect(),
        phis: ids("phis"),
        proxies: ids("proxies"),
        context: field("context").map(|index| index.parse().unwrap()),
    }
}

fn graph(parameter_count: usize, nodes: &str) -> Graph {
    Graph { parameter_count, nodes: nodes.split(';').map(node).collect(), ..Graph::default() }
}

fn in_dialect(dialect: Dialect, graph: Graph) -> Graph {
    Graph { guards_stage: (dialect != Dialect::Jdk11).then_some(3), ..graph }
}

const DIAMOND: &str =
    "1 Start next=2; 2 If condition=9 yes=3 no=5; 3 Begin next=4; 4 End; 5 Begin next=6; 6 End;
    7 Merge ends[]=4,6 next=8 phis=11; 8 Return result=11; 9 Parameter index=1;
    10 Value x=9 list[]=0,9 tag=0 bits=-65; 11 Phi merge=7 values[]=9,10";

const LOOP: &str =
    "1 Start next=2; 2 End; 3 Merge ends[]=2 next=4 phis=11,10; 4 If yes=5 no=7; 5 Begin next=6;
    6 LoopEnd loopBegin=3; 7 Exit stateAfter=9 loopBegin=3 next=8 proxies=12,9; 8 Return; 9 Value;
    10 Phi merge=3 values[]=9,10; 11 Phi merge=3 values[]=0,12; 12 Value";

const CALLS: &str = "1 Start next=2; 2 Invoke stateAfter=8 extra=8 callTarget=7 next=3 context=0;
    3 Try callTarget=7 next=4 exceptionEdge=6 context=0; 4 Begin next=5; 5 Return; 6 Begin stateAfter=8 next=9;
    7 Target targetMethod=2; 8 Value; 9 Return";

fn written(dialect: Dialect, graphs: &[Graph]) -> Result<Encoded, Error> {
    encode(dialect, &classes(), &OBJECTS, graphs)
}

fn class_table(encoded: &Encoded) -> Vec<Class> {
    let classes = classes();
    encoded.class_table.iter().map(|&class| classes[class].clone()).collect()
}

/// The graphs, with their classes and objects numbered as they were before encoding.
fn read(dialect: Dialect, encoded: &Encoded) -> Result<Vec<DecodedGraph>, Error> {
    let (classes, objects) = (class_table(encoded), &encoded.object_table);
    let mut graphs =
        Decoder::new(dialect, &classes, objects.len(), &encoded.bytes)?.graphs(&encoded.start_offsets)?;
    for graph in &mut graphs {
        graph.guards_stage = graph.guards_stage.map(|stage| objects[stage]);
        for node in &mut graph.nodes {
            node.class = encoded.class_table[node.class];
            node.position = objects[node.position];
            node.context = node.context.map(|context| objects[context]);
            for property in &mut node.properties {
                if let Property::Object(index) = property {
                    *index = objects[*index];
                }
            }
        }
    }
    Ok(graphs)
}

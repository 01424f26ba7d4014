use rstest::rstest;

use super::*;

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[rstest]
#[case(DIAMOND, "3 Begin next=4; 4", "3 Begin next=4; 3", "node 3, id: ids must ascend")]
#[case(DIAMOND, "condition=9", "condition=12", "node 2, condition: there is no node 12")]
#[case(DIAMOND, "tag=0", "tag=4", "node 10, objects: object index 4 is out of range: it must be under 4")]
#[case(DIAMOND, "index=1", "index=2", "node 9, index: parameter 2 is out of range")]
#[case(DIAMOND, "index=1", "index=-1", "node 9, index: parameter -1 is negative")]
#[case(DIAMOND, "10 Value", "10 Parameter index=1", "node 10, index: another parameter has it too")]
#[case(DIAMOND, "ends[]=4,6", "ends[]=6,4", "node 7, ends[]: ids must ascend")]
#[case(DIAMOND, "ends[]=4,6", "ends[]=4,4", "node 7, ends[]: ids must ascend")]
#[case(DIAMOND, "ends[]=4,6", "ends[]=4,5", "node 7, ends[]: it names a node of the wrong kind")]
#[case(DIAMOND, "ends[]=4,6", "ends[]=4", "node 6, merge: no merge lists it")]
#[case(DIAMOND, "8 Return", "8 Merge ends[]=6", "node 6, merge: two merges list this end")]
#[case(DIAMOND, " phis=11", "", "node 11, merge: no merge lists it")]
#[case(DIAMOND, "phis=11", "phis=11,13", "node 7, phis: there is no node 13")]
#[case(DIAMOND, "merge=7", "merge=8", "node 11, merge: another merge lists this phi")]
#[case(DIAMOND, "values[]=9,10", "values[]=9", "node 11, values[]: a phi needs one value for each end")]
#[case(DIAMOND, "8 Return", "8 Return phis=11", "node 8, phis: a node of this kind has none")]
#[case(DIAMOND, "8 Return", "8 Return proxies=11", "node 8, proxies: a node of this kind has none")]
#[case(DIAMOND, "8 Return", "8 Return context=0", "node 8, context")]
#[case(DIAMOND, "no=5", "no=3", "node 3, id: control gets here in two ways")]
#[case(DIAMOND, "no=5", "no=0", "node 5, id: control never gets here")]
#[case(DIAMOND, "no=5", "no=9", "node 9, class: a successor must be a control node")]
#[case(DIAMOND, "no=5", "no=7", "node 2, successors: control enters a merge only through an end")]
#[case(DIAMOND, "1 Start", "1 Return", "node 1, class: the start node must be of kind fixed")]
#[case(
    LOOP,
    "LoopEnd loopBegin=3",
    "LoopEnd loopBegin=4",
    "node 6, loopBegin: it names a node of the wrong kind"
)]
#[case(CALLS, "next=3 context=0", "next=3", "node 2, context")]
#[case(CALLS, "extra=8", "stateDuring=8", "node 2, stateDuring")]
fn a_graph_that_could_not_be_read_back(
    #[case] nodes: &str,
    #[case] from: &str,
    #[case] to: &str,
    #[case] words: &str,
) {
    let graphs = [graph(0, LOOP), graph(2, &nodes.replacen(from, to, 1))];
    assert_refused(written(Dialect::Jdk11, &graphs), &format!("graph 1: {words}"));
}

#[rstest]
#[case(|node: &mut Node| node.class = 14, "class: class index 14 is out of range")]
#[case(|node: &mut Node| node.inputs.clear(), "inputs: the class has another number")]
#[case(|node: &mut Node| node.inputs.swap(0, 1), "x: a list and a single edge are mixed up")]
#[case(|node: &mut Node| node.properties.clear(), "properties: the class has another number")]
#[case(|node: &mut Node| node.properties.swap(0, 1), "tag: an object and a primitive are mixed up")]
fn a_node_that_does_not_fit_its_class(#[case] spoil: fn(&mut Node), #[case] words: &str) {
    let mut graph = graph(2, DIAMOND);
    spoil(&mut graph.nodes[9]);
    assert_refused(written(Dialect::Jdk11, &[graph]), words);
}

#[rstest]
#[case(Dialect::Jdk11, Some(0), "has no guards stage")]
#[case(Dialect::Jdk16, None, "needs a guards stage")]
#[case(Dialect::GraalVm22, Some(4), "guards stage 4 is out of range")]
fn a_wrong_guards_stage(#[case] dialect: Dialect, #[case] guards_stage: Option<usize>, #[case] words: &str) {
    assert_refused(written(dialect, &[Graph { guards_stage, ..graph(0, LOOP) }]), words);
}

#[rstest]
#[case(Kind::Floating, "", "x:string", "", "the type of property \"x\"")]
#[case(Kind::Floating, "", "x", "", "the type of property \"x\"")]
#[case(Kind::Floating, "a[] b", "", "", "lists must come after")]
#[case(Kind::Floating, "", "", "next", "cannot carry")]
#[case(Kind::Merge, "stateAfter", "", "next", "one edge named \"ends[]\"")]
#[case(Kind::Merge, "ends[] more[]", "", "next", "cannot carry")]
#[case(Kind::Phi, "merge values[] more[]", "", "", "cannot carry")]
#[case(Kind::LoopEnd, "", "", "", "one edge named \"loopBegin\"")]
#[case(Kind::LoopExit, "", "", "stateAfter", "one edge named \"stateAfter\"")]
#[case(Kind::Invoke, "callTarget stateAfter stateDuring next", "", "next", "one edge named \"next\"")]
#[case(Kind::Invoke, "callTarget stateAfter stateDuring", "", "next other", "cannot carry")]
#[case(Kind::Parameter, "", "index:long", "", "needs the property")]
fn a_class_that_does_not_fit_its_kind(
    #[case] kind: Kind,
    #[case] inputs: &str,
    #[case] properties: &str,
    #[case] successors: &str,
    #[case] words: &str,
) {
    let classes = [Class::new("Odd", kind, inputs, properties, successors)];
    assert_refused(encode(Dialect::Jdk11, &classes, &OBJECTS, &[]), words);
    assert_refused(Decoder::new(Dialect::Jdk11, &classes, 0, &[]), words);
}

/// The places are those in the bytes that the tests of the codec spell out.
#[rstest]
#[case(DIAMOND, 3, 9, "node 2, class: class index 9 is out of range")]
#[case(DIAMOND, 4, 13, "node 2, condition: order id 13 is out of range")]
#[case(DIAMOND, 4, 9, "node 2, condition: there is no node 9")]
#[case(DIAMOND, 5, 2, "node 2, position: object index 2 is out of range")]
#[case(DIAMOND, 8, 0x7e, "node 2, more[]: list length -2 is negative")]
#[case(DIAMOND, 8, 1, "node 2, record: it runs into the next record")]
#[case(DIAMOND, 16, 48, "node 6, phi_count: count 48 is out of range")]
#[case(DIAMOND, 18, 11, "node 6, phi: another end of the same merge lists other phis")]
#[case(DIAMOND, 25, 8, "node 4, merge: it names a node of the wrong kind")]
#[case(DIAMOND, 49, 13, "highest control node 13 is out of range")]
#[case(DIAMOND, 49, 7, "node 8, class: control nodes, and no others")]
#[case(DIAMOND, 49, 10, "node 10, class: control nodes, and no others")]
#[case(DIAMOND, 50, 14, "count 14 is out of range")]
#[case(DIAMOND, 50, 1, "a graph needs a start node")]
#[case(DIAMOND, 53, 50, "record offset -1 is negative")]
#[case(DIAMOND, 63, 0x80, "the bytes end before the value at offset 63 does")]
#[case(LOOP, 25, 4, "node 8, merge: its loopBegin says otherwise")]
#[case(CALLS, 17, 5, "node 3, next.next: the successor's own record says otherwise")]
#[case(CALLS, 16, 0, "node 3, next: there is no node 0")]
fn a_damaged_byte(#[case] nodes: &str, #[case] place: usize, #[case] byte: u8, #[case] words: &str) {
    let parameters = if nodes == DIAMOND { 2 } else { 0 };
    let mut encoded = written(Dialect::Jdk11, &[graph(parameters, nodes)]).unwrap();
    encoded.bytes[place] = byte;
    assert_refused(read(Dialect::Jdk11, &encoded), &format!("graph 0: {words}"));
}

#[test]
fn a_merge_that_no_end_names() {
    let classes = [classes().remove(0), classes().remove(6)];
    let decoder = Decoder::new(Dialect::Jdk11, &classes, 1, &[0, 0, 0, 1, 0, 0, 2, 3, 6, 6, 3]).unwrap();
    assert_refused(decoder.graph(6), "node 2, ends[]: no end jumps here");
    assert_refused(decoder.graph(11), "start offset 11 is out of range");
}

#[test]
fn a_reference_that_runs_past_the_end() {
    // With 129 slots a reference has two bytes. The one record lies on top of the trailer, and outlasts it.
    let classes = [Class::new("Start", Kind::Fixed, "", "count:long", &"x ".repeat(99))];
    let mut bytes = [0; 132];
    bytes[2] = 129;
    let decoder = Decoder::new(Dialect::GraalVm22, &classes, 1, &bytes).unwrap();
    assert_refused(decoder.graph(0), "node 1, x: the bytes end before the value at offset 131 does");
}

#[test]
fn limits() {
    let start = |parameters| graph(parameters, "1 Start");
    assert!(written(Dialect::Jdk11, &[start(MAX_PARAMETERS)]).is_ok());
    assert_refused(written(Dialect::Jdk11, &[start(MAX_PARAMETERS + 1)]), "more than 65535 parameters");
    assert_refused(written(Dialect::Jdk11, &[Graph::default()]), "a graph needs a start node");
    assert_refused(encode(Dialect::Jdk11, &[], &[None, Some(1), None], &[]), "more than 1 null object");

    let class = |edges: usize| [Class::new("Wide", Kind::Fixed, &"x ".repeat(edges), "a:int b:int", "p q r")];
    assert!(Decoder::new(Dialect::Jdk11, &class(MAX_FIELDS - 5), 0, &vec![0; MAX_BYTES]).is_ok());
    assert_refused(Decoder::new(Dialect::Jdk11, &class(MAX_FIELDS - 4), 0, &[]), "more than 255 fields");
    assert_refused(Decoder::new(Dialect::Jdk11, &[], 0, &vec![0; MAX_BYTES + 1]), "more than 16777216 bytes");
}

#[test]
fn a_graph_cannot_be_repeated_without_end() {
    let mut encoded = written(Dialect::Jdk11, &[graph(2, DIAMOND)]).unwrap();
    assert_eq!(encoded.bytes.len(), 64);
    encoded.start_offsets = vec![49; 1025];
    assert_eq!(read(Dialect::Jdk11, &encoded).unwrap().len(), 1025);
    encoded.start_offsets.push(49);
    assert_refused(read(Dialect::Jdk11, &encoded), "more than 65600 bytes in graphs that repeat");
}

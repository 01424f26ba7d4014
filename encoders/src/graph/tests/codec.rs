use proptest::prelude::*;
use rstest::rstest;

use super::*;

#[test]
fn a_diamond() {
    #[rustfmt::skip]
    let bytes = [
        &[2, 0, 2][..],                      // Start
        &[3, 10, 0, 5, 3, 0x7f],             // If: the last arm is numbered first
        &[0, 0, 0, 6],  &[1, 0, 7, 1, 10, 12],
        &[0, 0, 0, 4],  &[1, 0, 7, 1, 11, 12],
        &[4, 0, 8],                          // Merge
        &[5, 12, 0],                         // Return
        &[6, 0, 1],                          // Parameter
        &[7, 10, 2, 0, 10, 0, 1, 0xbf, 0x7f], // Value
        &[8, 0],                             // Phi
        &[8, 13, 49, 49, 46, 30, 26, 40, 36, 20, 17, 49, 14, 11, 2],
    ];
    let class_table = vec![3, 5, 0, 4, 6, 2, 1, 10, 7];
    let encoded =
        Encoded { bytes: bytes.concat(), start_offsets: vec![49], class_table, object_table: vec![NULL, 0] };
    assert_eq!(written(Dialect::Jdk11, &[graph(2, DIAMOND)]).as_ref(), Ok(&encoded));

    let by_order_id =
        "1 Start next=2; 2 If condition=10 yes=5 no=3; 3 Begin next=4; 4 End; 5 Begin next=6; 6 End;
        7 Merge ends[]=4,6 next=8 phis=12; 8 Return result=12; 10 Parameter index=1;
        11 Value x=10 list[]=0,10 tag=0 bits=-65; 12 Phi merge=7 values[]=11,10";
    let decoded = read(Dialect::Jdk11, &encoded).unwrap().remove(0);
    assert_eq!(
        (decoded.max_fixed, decoded.node(9), decoded.node(10)),
        (8, None, Some(&node("10 Parameter index=1")))
    );
    assert_eq!(decoded.into_graph(&classes()), graph(2, by_order_id));
}

#[test]
fn a_loop() {
    #[rustfmt::skip]
    let bytes = [
        &[2, 0, 2][..],
        &[3, 0, 3, 2, 0, 11, 9, 10],         // End
        &[4, 0, 4],  &[5, 0, 0, 7, 5, 0x7f],  &[6, 0, 0, 8],
        &[7, 3, 0, 3, 2, 12, 11, 10, 10],    // LoopEnd
        &[8, 3, 0, 6, 9, 2, 12, 9],          // Exit
        &[9, 0, 0],  &[0, 0, 0x7f, 0, 0, 0],  &[1, 0],  &[1, 0],  &[0, 0, 0x7f, 0, 0, 0],
        &[8, 13, 60, 60, 57, 49, 46, 27, 19, 40, 36, 16, 10, 8, 6],
    ];
    let encoded = written(Dialect::Jdk11, &[graph(0, LOOP)]).unwrap();
    assert_eq!(encoded.bytes, bytes.concat());
    let by_order_id = "1 Start next=2; 2 End; 3 Merge ends[]=2 next=4 phis=11,10; 4 If yes=7 no=5;
        5 Exit stateAfter=9 loopBegin=3 next=6 proxies=12,9; 6 Return; 7 Begin next=8; 8 LoopEnd loopBegin=3; 9 Value;
        10 Phi merge=3 values[]=9,10; 11 Phi merge=3 values[]=0,12; 12 Value";
    assert_eq!(
        read(Dialect::Jdk11, &encoded).unwrap().remove(0).into_graph(&classes()),
        graph(0, by_order_id)
    );
}

#[rstest]
#[case(Dialect::Jdk11, &[6, 7, 4, 9, 5], 2, 0x7f, &[7, 10, 44, 44, 41, 34, 16, 3, 23, 19, 12, 9])]
#[case(Dialect::Jdk16, &[6, 7, 4, 9, 5], 3, 1, &[7, 10, 44, 44, 41, 34, 16, 3, 23, 19, 12, 9, 2])]
#[case(Dialect::GraalVm22, &[6, 4, 9, 5], 3, 1, &[7, 2, 10, 43, 43, 40, 33, 16, 3, 23, 19, 12, 9])]
fn calls(
    #[case] dialect: Dialect,
    #[case] successors: &[u8],
    #[case] method: u8,
    #[case] null_list: u8,
    #[case] trailer: &[u8],
) {
    #[rustfmt::skip]
    let bytes = [
        &[2, 0, 2][..],
        &[3, 9, 0, 1, 8, 9, 3],              // Invoke
        &[4, 0, 0, 1, 8, 0], successors,     // Try
        &[0, 0, 0, 7],  &[1, 0, 0],  &[0, 9, 0, 5],
        &[5, 0, method],  &[6, 0, null_list, 0, 0, 0],  &[1, 0, 0],
        trailer,
    ];
    let encoded = written(dialect, &[in_dialect(dialect, graph(0, CALLS))]).unwrap();
    assert_eq!(encoded.bytes, bytes.concat());
    let by_order_id = "1 Start next=2; 2 Invoke stateAfter=9 extra=9 callTarget=8 next=3 context=0;
        3 Try callTarget=8 next=6 exceptionEdge=4 context=0; 4 Begin stateAfter=9 next=5; 5 Return; 6 Begin next=7;
        7 Return; 8 Target targetMethod=2; 9 Value";
    let decoded = read(dialect, &encoded).unwrap().remove(0);
    assert_eq!(decoded.into_graph(&classes()), in_dialect(dialect, graph(0, by_order_id)));
}

#[test]
fn a_merge_waits_for_every_end_and_then_for_all_else() {
    let nodes = "1 Start next=2; 2 If yes=3 no=4 more[]=5,0; 3 Return; 4 End; 5 End; 6 Merge ends[]=4,5 next=7; 7 Return result=3";
    let by_order_id = "1 Start next=2; 2 If yes=5 no=4 more[]=3,0; 3 End; 4 End; 5 Return; 6 Merge ends[]=3,4 next=7 phis=; 7 Return result=5";
    let encoded = written(Dialect::Jdk11, &[graph(0, nodes)]).unwrap();
    assert_eq!(read(Dialect::Jdk11, &encoded).unwrap()[0].nodes, graph(0, by_order_id).nodes);
}

#[test]
fn graphs_share_the_array_and_offset_zero_marks_a_hole() {
    let second = graph(1, "1 Start next=2 position=2; 2 Return position=2");
    let encoded =
        written(Dialect::Jdk11, &[graph(0, "1 Start next=2 position=2; 2 Return"), second.clone()]).unwrap();
    assert_eq!(encoded.object_table, [NULL, 2], "null comes first, though it is rarer");
    assert_eq!(encoded.start_offsets, [6, 17]);
    assert_eq!(encoded.bytes[17..], [2, 4, 17, 6, 3, 17]);
    assert_eq!(
        read(Dialect::Jdk11, &encoded).unwrap().remove(1).into_graph(&classes()),
        Graph { parameter_count: 0, ..second }
    );
}

#[test]
fn an_unused_null_is_left_out() {
    let encoded =
        written(Dialect::Jdk11, &[graph(0, "1 Start next=2 position=2; 2 Return position=0")]).unwrap();
    assert_eq!(encoded.object_table, [2, 0]);
}

#[rstest]
#[case(Dialect::Jdk11, 128, &[127])]
#[case(Dialect::Jdk11, 129, &[0x80, 1])]
#[case(Dialect::Jdk16, 128, &[127])]
#[case(Dialect::Jdk16, 129, &[128, 0])]
#[case(Dialect::GraalVm22, 32768, &[0xff, 0x7f])]
#[case(Dialect::GraalVm22, 32769, &[0, 0x80, 0, 0])]
#[case(Dialect::GraalVm22, 65538, &[1, 0, 1, 0])]
fn a_reference_to_the_last_slot(#[case] dialect: Dialect, #[case] slots: usize, #[case] bytes: &[u8]) {
    let last = slots - 1;
    let nodes = format!("1 Start next=2; 2 Return result={last}; {last} Parameter index={}", slots - 4);
    let graph = in_dialect(dialect, graph(slots - 3, &nodes));
    let encoded = written(dialect, std::slice::from_ref(&graph)).unwrap();
    let table = class_table(&encoded);
    let spans = Decoder::new(dialect, &table, 2, &encoded.bytes).unwrap().spans(encoded.start_offsets[0]);
    let bits = &spans.iter().find(|span| span.name == "input").unwrap().bits;
    assert_eq!(&encoded.bytes[bits.start / 8..bits.end / 8], bytes);
    assert_eq!(read(dialect, &encoded).unwrap().remove(0).into_graph(&classes()), graph);
}

#[test]
fn spans_name_every_byte_once() {
    let encoded = written(Dialect::Jdk11, &[graph(2, DIAMOND)]).unwrap();
    let spans = Decoder::new(Dialect::Jdk11, &class_table(&encoded), 2, &encoded.bytes).unwrap().spans(49);
    assert!(spans.iter().flat_map(|span| span.bits.clone()).eq(0..encoded.bytes.len() * 8));
    let at = |byte: usize| {
        spans.iter().find(|span| span.bits.start == byte * 8).map(|span| (&*span.name, &*span.meaning))
    };
    assert_eq!(at(3), Some(("class", "node 2, class = 3")));
    assert_eq!(at(8), Some(("list_length", "node 2 If, more[] = -1")));
    assert_eq!(at(17), Some(("phi_value", "node 6 End, phi_value = 10")));
    assert_eq!(at(45), Some(("primitive_property", "node 11 Value, bits = -65")));
    assert_eq!(at(53), Some(("record_offset", "trailer, offset of slot 2 = 3")));
}

proptest! {
    #[test]
    fn damaged_bytes_are_refused_or_give_a_graph_that_hangs_together(
        dialect in prop::sample::select(&[Dialect::Jdk11, Dialect::Jdk16, Dialect::GraalVm22][..]),
        nodes in prop::sample::select(&[DIAMOND, LOOP, CALLS][..]),
        damage in prop::collection::vec((any::<prop::sample::Index>(), prop_oneof![0..14u8, any::<u8>()]), 1..3),
    ) {
        let mut encoded = written(dialect, &[in_dialect(dialect, graph(2, nodes))]).unwrap();
        for (place, byte) in damage {
            *place.get_mut(&mut encoded.bytes) = byte;
        }
        for graph in read(dialect, &encoded).unwrap_or_default() {
            let mut targets = graph.nodes.iter().flat_map(|node| node.inputs.iter().chain(&node.successors)).flat_map(Edge::ids);
            prop_assert!(targets.all(|&id| id == 0 || graph.node(id).is_some()));
        }
    }
}

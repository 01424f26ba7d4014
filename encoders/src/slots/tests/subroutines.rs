//! `jsr` and `ret`. Local 0 starts as a reference and local 1 as an int; the stack starts at 10.

use rstest::rstest;

use super::assembler::{Program, each_site};
use crate::slots::*;

/// For each call chain at `x`: its callers, and the references and return addresses that the packed table gives.
fn chains(program: &Program) -> Vec<String> {
    let analysis = program.analysis();
    assert!(analysis.has_subroutines());
    let table = analysis.table(Points::Calls).unwrap();
    program.read(&analysis, "x", |map| {
        let callers: Vec<_> = map.callers().map(|jsr| jsr as u64 + 3).collect();
        let merged = table.merge(program.at("x") as u64 + 1, &callers).unwrap();
        assert_eq!(merged.references, map.references().collect::<Vec<_>>());
        assert_eq!(merged.return_addresses, map.return_addresses().collect::<Vec<_>>());
        format!(
            "{:?} {:?} {:?}",
            map.callers().collect::<Vec<_>>(),
            merged.references,
            merged.return_addresses
        )
    })
}

#[rstest]
#[case::depends_on_the_caller(
    "jsr s; aload_0; astore_3; jsr s; return; s: astore_2; x: call; ret 2",
    &["[0] [0] [2]", "[5] [0, 3] [2]"]
)]
#[case::untouched_slot_survives("jsr s; aload_0; astore_3; jsr s; x: call; return; s: astore_2; ret 2", &["[] [0, 3] []"])]
#[case::a1_branch_that_never_returns(
    "jsr s; return; s: astore_2; iload_1; ifeq r; x: call; aload_0; pop; return; r: ret 2",
    &["[] [0] []"]
)]
#[case::a2_join_of_stored_and_unchanged(
    "jsr s; aload_0; astore_3; jsr s; return
     s: astore_2; iload_1; ifeq x; aload_0; astore_0; aload_0; astore_3; x: call; ret 2",
    &["[0] [0] [2]", "[5] [0, 3] [2]"]
)]
#[case::a3_long_over_references(
    "aload_0; astore_1; jsr s; return; s: astore_2; lconst_0; lstore_0; x: call; ret 2",
    &["[2] [] [2]"]
)]
#[case::a5_no_exception_table("jsr_w s; return; s: astore_0; x: call; ret 0", &["[0] [] [0]"])]
#[case::called_from_two_depths(
    "jsr f; jsr s; return; s: astore_2; jsr f; ret 2; f: astore_3; x: call; ret 3",
    &["[0] [0] [3]", "[8, 3] [0] [2, 3]"]
)]
#[case::returns_two_levels(
    "jsr s; x: call; return; s: astore_2; jsr f; ret 2; f: astore_3; iload_1; ifeq r; ret 2; r: ret 3",
    &["[] [0] []"]
)]
#[case::left_by_a_jump_and_called_again(
    "a: jsr s; return; s: astore_2; iload_1; ifeq a; x: call; ret 2",
    &["[0] [0] [2]"]
)]
#[case::left_by_an_exception(
    "a: jsr s; return; s: astore_2; call; ret 2; x: call; return; catch a x x",
    &["[] [0, 10] []"]
)]
#[case::handler_inside(
    "jsr s; return; s: astore_2; a: nop; b: goto end; x: call; ret 2; end: return; catch a b x",
    &["[0] [0, 10] [2]"]
)]
#[case::address_on_the_stack("jsr s; return; s: x: call; astore_2; ret 2", &["[0] [0] [10]"])]
#[case::address_dropped("jsr s; s: pop; x: call; return", &["[] [0] []"])]
#[case::operands_across_the_call("aload_0; jsr s; return; s: astore_2; x: call; ret 2", &["[1] [0, 10] [2]"])]
#[case::spent_copy("jsr s; astore_0; x: call; return; s: dup; astore_2; ret 2", &["[] [] []"])]
fn maps_by_call_chain(#[case] source: &str, #[case] wanted: &[&str]) {
    assert_eq!(chains(&Program::new(source)), wanted);
}

#[test]
fn t2_a_loop_around_the_128th_site() {
    let calls = "call;".repeat(127);
    let source =
        format!("jsr s; return; s: astore_2; {calls} x: call; iconst_0; istore_0; iload_1; ifeq x; ret 2");
    assert_eq!(chains(&Program::new(&source)), ["[0] [] [2]"]);
}

#[test]
fn a_delta_lists_only_changes_and_a_jsr_only_locals() {
    let program = Program::new(
        "aload_0; astore 4; aload_0; jsr s; aload_0; astore_3; jsr s; return
         s: astore_2; iconst_0; istore 4; call; ret 2",
    );
    let mut sites = Vec::new();
    each_site(&program.analysis(), |site| {
        if site.is_packed(Points::Calls) {
            let packed = site.packed().unwrap();
            sites.push(format!(
                "{} {:?} {:?}",
                packed.marks,
                packed.return_slot,
                site.references().collect::<Vec<_>>()
            ));
        }
    });
    assert_eq!(sites, ["r...r None [0, 4]", "r..r None [0, 3]", "..a.n.....r Some(2) [0, 10]"]);
}

#[rstest]
#[case::stacks_differ("aload_0; jsr s; pop; iconst_0; jsr s; return; s: astore_2; x: call; ret 2")]
#[case::addresses_differ("jsr s; iconst_0; jsr s; return; s: x: call; astore_2; ret 2")]
#[case::outer_address_moved("jsr s; return; s: jsr f; ret 2; f: astore_3; astore_2; x: call; ret 3")]
fn what_no_delta_can_say_is_an_error(#[case] source: &str) {
    let program = Program::new(source);
    assert_eq!(program.analysis().table(Points::Calls), Err(Fault::Unpackable.at(program.at("x"))));
}

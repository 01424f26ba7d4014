//! Methods without subroutines. Local 0 starts as a reference and local 1 as an int; the stack starts at 10.

use rstest::rstest;

use super::assembler::{Program, each_site};
use crate::slots::*;

#[rstest]
#[case::arguments("lconst_0; aload_0; x: invokestatic (J[I)D", &[0, 12])]
#[case::results("aload_0; lconst_0; aload_0; invokevirtual (J[I)D; invokestatic ()[I; x:", &[0, 12])]
#[case::dynamic_call("aload_0; iconst_0; invokedynamic indy; x:", &[0, 10, 11])]
#[case::constants("ldc int; ldc string; ldc2_w long; ldc_w class; aconst_null; x:", &[0, 11, 14, 15])]
#[case::gets("getstatic J; aload_0; getfield [I; aload_0; getfield I; new class; x:", &[0, 12, 14])]
#[case::puts("aload_0; lconst_0; putfield J; iconst_0; putstatic I; aload_0; x:", &[0, 10])]
#[case::arrays("iconst_0; newarray 4; iconst_0; newarray 11; iconst_0; dup; multianewarray class 2; x:", &[0, 10, 11, 12])]
#[case::dup("iconst_0; aload_0; dup; x:", &[0, 11, 12])]
#[case::dup_x1("iconst_0; aload_0; dup_x1; x:", &[0, 10, 12])]
#[case::dup_x2("lconst_0; aload_0; dup_x2; x:", &[0, 10, 13])]
#[case::dup2("aload_0; iconst_0; dup2; x:", &[0, 10, 12])]
#[case::dup2_x1("aload_0; dconst_0; dup2_x1; x:", &[0, 12])]
#[case::dup2_x2("lconst_0; iconst_0; aload_0; dup2_x2; x:", &[0, 11, 15])]
#[case::swap("aload_0; iconst_0; swap; x:", &[0, 11])]
#[case::pops("aload_0; lconst_0; pop2; aload_0; pop; iconst_0; aload_0; x:", &[0, 10, 12])]
#[case::long_over_references("aload_0; astore_3; aload_0; astore 4; aload_0; astore 5; lconst_0; lstore_3; x:", &[0, 5])]
#[case::reference_over_half("dconst_0; dstore_2; aload_0; astore_3; iinc 1; x:", &[0, 3])]
#[case::join("aload_0; astore_2; iload_1; ifeq x; iconst_0; istore_0; aload_2; astore_3; x:", &[2])]
#[case::loop_back("x: nop; iconst_0; istore_0; goto_w x", &[])]
#[case::table_default("iload_1; tableswitch x a; a: return; x:", &[0])]
#[case::lookup_case("iload_1; lookupswitch a x; a: return; x:", &[0])]
#[case::unreachable_path("goto x; iconst_0; istore_0; x:", &[0])]
#[case::handler("a: aload_0; astore_2; iconst_0; b: return; x: ; catch a b x", &[0, 10])]
#[case::store_in_try("a: iconst_0; istore_0; aconst_null; astore_0; b: return; x: ; catch a b x", &[10])]
#[case::store_ends_try("a: iconst_0; istore_0; b: return; x: ; catch a b x", &[0, 10])]
#[case::long_in_try("aload_0; astore_3; a: lconst_0; lstore_2; nop; b: return; x: ; catch a b x", &[0, 10])]
#[case::try_to_the_end("a: iconst_0; istore_0; return; x: ; catch a 4 x", &[10])]
#[case::hidden_handler("a: call; b: return; y: return; x: ; any a b y; catch a b x", &[0, 10])]
#[case::after_division("aload_0; iconst_0; iconst_0; x: idiv", &[0, 10])]
#[case::after_monitor("aload_0; aload_0; aload_0; x: monitorenter", &[0, 10, 11])]
fn references(#[case] source: &str, #[case] wanted: &[usize]) {
    let program = Program::new(&format!("{source}; return"));
    let analysis = program.analysis();
    assert!(!analysis.has_subroutines());
    assert_eq!(program.read(&analysis, "x", |map| map.references().collect::<Vec<_>>()), [wanted]);
    let table = analysis.table(Points::Instructions).unwrap();
    assert_eq!(table.merge(program.at("x") as u64 + 1, &[]).unwrap().references, wanted);
}

#[test]
fn a4_a_wide_store_in_a_try_reaches_the_handler() {
    let program =
        Program::new("aload_0; astore 300; a: iconst_0; istore 300; call; b: return; x: return; catch a b x");
    let analysis = Analysis::of(&Method { max_locals: 400, ..program.method() }).unwrap();
    assert_eq!(program.read(&analysis, "x", |map| map.references().collect::<Vec<_>>()), [[0, 400]]);
}

#[test]
fn t7_a_loop_to_offset_0_does_not_share_the_prologue() {
    let program = Program::new("x: call; iconst_0; istore_0; goto x");
    let table = program.analysis().table(Points::GcPoints).unwrap();
    assert_eq!(table.layout().frame_slots(), 18);
    assert_eq!(table.merge(0, &[]).unwrap().references, [0]);
    assert!(table.merge(1, &[]).unwrap().references.is_empty());
}

#[test]
fn parameters() {
    let program = Program::new("lconst_0; lreturn");
    let signature = Signature::parse(b"(JLa;D[[JZ)J").unwrap();
    let analysis = Analysis::of(&Method { signature, is_static: false, ..program.method() }).unwrap();
    assert_eq!(analysis.prologue().collect::<Vec<_>>(), [0, 3, 6]);
}

#[test]
fn descriptors() {
    for bad in ["", "V", "(", "()", "(V)V", "(La)V", "([)V", "()VV", "()II", "(Q)V"] {
        assert_eq!(Signature::parse(bad.as_bytes()), None, "{bad}");
    }
    assert!(Signature::parse(format!("({}F)V", "J".repeat(127)).as_bytes()).is_some());
    assert_eq!(Signature::parse(format!("({})V", "J".repeat(128)).as_bytes()), None);
}

#[test]
fn values_and_operands() {
    let program =
        Program::new("fconst_0; fstore 4; dconst_0; aload_0; aload_0; x: invokevirtual ([I)V; return");
    let analysis = program.analysis();
    let values = program.read(&analysis, "x", |map| [1, 2, 4, 9, 10, 11, 13, 14].map(|slot| map.value(slot)));
    let described = values[0].map(|value| value.map_or("-".to_owned(), |value| value.to_string())).join(", ");
    let wanted = "an int, no usable value, a float, no usable value, a double, \
                  the second half of a long or double, a reference, -";
    assert_eq!(described, wanted);
    assert_eq!(program.read(&analysis, "x", |map| map.first_operand()), [12]);

    let mut throwing = Vec::new();
    each_site(&analysis, |site| throwing.extend(site.can_throw().then(|| site.offset())));
    assert_eq!(throwing, [program.at("x"), program.at("x") + 3]);
}

#[rstest]
#[case(Points::Calls, false, "call")]
#[case(Points::GcPoints, false, "call new monitor back spin")]
#[case(Points::GcPoints, true, "call new monitor back spin exit")]
#[case(Points::GcPointsAndReturns, false, "call new monitor back spin exit")]
fn chosen_instructions(#[case] points: Points, #[case] is_synchronized: bool, #[case] labels: &str) {
    let program = Program::new(
        "call: call; new: new class; monitor: monitorenter; ldc string; arraylength; back: ifeq call
         iload_1; ifeq exit; spin: goto spin; call; exit: return",
    );
    let mut offsets = Vec::new();
    let analysis = Analysis::of(&Method { is_synchronized, ..program.method() }).unwrap();
    each_site(&analysis, |site| offsets.extend(site.is_among(points).then(|| site.offset())));
    assert_eq!(offsets, labels.split(' ').map(|label| program.at(label)).collect::<Vec<_>>());
    assert_eq!(analysis.table(points).unwrap().rows().len(), 4 * (offsets.len() + 1));
}

#[rstest]
#[case::dead("x: call; return", &[])]
#[case::stack("aload_0; x: call; return", &[10])]
#[case::read_earlier("aload_0; pop; x: call; return", &[])]
#[case::read_later("x: call; iload_1; ifeq a; aload_0; pop; a: return", &[0])]
#[case::overwritten("x: call; aconst_null; astore_0; aload_0; return", &[])]
#[case::around_a_loop("a: aload_0; pop; goto b; x: call; goto a; b: goto x", &[0])]
#[case::in_handler("x: call; b: return; h: aload_0; return; catch x b h", &[0])]
#[case::cannot_throw("x: call; a: aconst_null; astore_0; call; b: return; h: aload_0; return; catch a b h", &[])]
#[case::hidden("x: call; b: return; g: return; h: aload_0; return; any x b g; catch x b h", &[])]
#[case::not_hidden("x: call; b: return; g: return; h: aload_0; return; catch x b g; any x b h", &[0])]
fn live_references(#[case] source: &str, #[case] wanted: &[usize]) {
    let program = Program::new(source);
    let analysis = program.analysis();
    let liveness = Liveness::of(&analysis).unwrap();
    assert_eq!(program.read(&analysis, "x", |map| liveness.references(map)), [wanted]);
}

use rstest::rstest;

use super::jvm::Operand;
use super::*;

fn bytes(hex: &str) -> Vec<u8> {
    let digits = hex.replace(' ', "");
    (0..digits.len()).step_by(2).map(|at| u8::from_str_radix(&digits[at..at + 2], 16).unwrap()).collect()
}

/// The opcodes in a list such as `10 15-19`.
fn opcodes(ranges: &str) -> impl Iterator<Item = u8> {
    ranges.split(' ').flat_map(|range| bytes(&range[..2])[0]..=bytes(&range[range.len() - 2..])[0])
}

#[test]
fn tables_are_in_order_and_names_are_unique() {
    assert!(jvm::OPCODES.iter().map(|row| row.0).eq(0..=0xc9));
    assert!(dex::OPCODES.is_sorted_by(|a, b| a.0 < b.0));
    for (format, count) in [(Format::Jvm, 202 + 3), (Format::Dex, 224 + 15)] {
        let names: std::collections::BTreeSet<_> = (0..300).filter_map(|op| format.name(op).ok()).collect();
        assert_eq!(names.len(), count);
    }
}

#[rstest]
#[case(Format::Jvm, 1, "00-0f 1a-35 3b-83 85-98 ac-b1 be-bf c2-c3")]
#[case(Format::Jvm, 2, "10 12 15-19 36-3a a9 bc")]
#[case(Format::Jvm, 3, "11 13-14 84 99-a8 b2-b8 bb bd c0-c1 c6-c7")]
#[case(Format::Jvm, 4, "c5")]
#[case(Format::Jvm, 5, "b9-ba c8-c9")]
#[case(Format::Dex, 2, "00-01 04 07 0a-12 1d-1e 21 27-28 7b-8f b0-cf")]
#[case(Format::Dex, 4, "02 05 08 13 15-16 19-1a 1c 1f-20 22-23 29 2d-3d 44-6d 90-af d0-e2 fe-ff")]
#[case(Format::Dex, 6, "03 06 09 14 17 1b 24-26 2a-2c 6e-72 74-78 fc-fd")]
#[case(Format::Dex, 8, "fa-fb")]
#[case(Format::Dex, 10, "18")]
fn fixed_lengths(#[case] format: Format, #[case] length: usize, #[case] ranges: &str) {
    for opcode in opcodes(ranges) {
        let mut code = vec![0xff; length];
        code[0] = opcode;
        let name = format.name(opcode.into()).unwrap();
        assert_eq!(format.list(&code), Ok(vec![Instruction { offset: 0, name, length }]));
    }
}

#[rstest]
#[case(Format::Jvm, "", &[])]
#[case(Format::Jvm, "c4a90001 c48400010002 b1", &[(0, "wide", 4), (4, "wide", 6), (10, "return", 1)])]
#[case(Format::Jvm, "ab ffffff 00000000 00000000", &[(0, "lookupswitch", 12)])]
#[case(Format::Jvm, "03 ab ffff 00000000 00000000", &[(0, "iconst_0", 1), (1, "lookupswitch", 11)])]
#[case(Format::Jvm, "1000 ab ff 00000000 00000000", &[(0, "bipush", 2), (2, "lookupswitch", 10)])]
#[case(Format::Jvm, "110000 ab 00000000 00000000", &[(0, "sipush", 3), (3, "lookupswitch", 9)])]
#[case(Format::Jvm, "c8ffffffff ab ffff 00000000 00000000", &[(0, "goto_w", 5), (5, "lookupswitch", 11)])]
#[case(Format::Jvm, "aa 000000 00000000 00000005 00000005 00000000", &[(0, "tableswitch", 20)])]
#[case(Format::Dex, "0e00 0001 0000 ffffffff", &[(0, "return-void", 2), (2, "packed-switch-data", 8)])]
#[case(Format::Dex, "0001 0300 ffffffff ffffffff ffffffff ffffffff", &[(0, "packed-switch-data", 20)])]
#[case(Format::Dex, "0002 0100 ffffffff ffffffff 0004", &[(0, "sparse-switch-data", 12), (12, "nop", 2)])]
#[case(Format::Dex, "0003 0300 03000000 ffffff ffffff ffffff 00", &[(0, "array-data", 18)])]
#[case(Format::Dex, "0003 0000 ffffffff", &[(0, "array-data", 8)])]
fn variable_lengths(#[case] format: Format, #[case] code: &str, #[case] wanted: &[(usize, &str, usize)]) {
    let listed = format.list(&bytes(code)).unwrap();
    assert_eq!(listed.iter().map(|i| (i.offset, i.name, i.length)).collect::<Vec<_>>(), wanted);
}

#[test]
fn an_array_count_has_32_bits() {
    let code = [bytes("0003 0100 02000100"), vec![0xff; 65_538]].concat();
    assert_eq!(dex::decode(&code, 0).unwrap().length, code.len());
}

#[rstest]
#[case(Format::Jvm, "00 ca", 1, Defect::Opcode(0xca))]
#[case(Format::Jvm, "00 b9000100", 1, Defect::Truncated)]
#[case(Format::Jvm, "c4", 0, Defect::Truncated)]
#[case(Format::Jvm, "c4 60 0000", 0, Defect::Wide(0x60))]
#[case(Format::Jvm, "c4 c4 15 0000", 0, Defect::Wide(0xc4))]
#[case(Format::Jvm, "aa 00", 0, Defect::Truncated)]
#[case(Format::Jvm, "aa 000000 00000000 00000005 00000004", 0, Defect::EmptyRange { low: 5, high: 4 })]
#[case(Format::Jvm, "aa 000000 00000000 80000000 7fffffff", 0, Defect::Truncated)]
#[case(Format::Jvm, "ab 000000 00000000 ffffffff", 0, Defect::NegativeCount(-1))]
#[case(Format::Jvm, "ab 000000 00000000 20000000", 0, Defect::Truncated)]
#[case(Format::Dex, "0e00 7300", 2, Defect::Opcode(0x73))]
#[case(Format::Dex, "0e00 0e", 2, Defect::Truncated)]
#[case(Format::Dex, "0003 0400 00000040", 0, Defect::Truncated)]
fn refusals(#[case] format: Format, #[case] code: &str, #[case] offset: usize, #[case] defect: Defect) {
    assert_eq!(format.list(&bytes(code)), Err(Error::Code(Malformed { offset, defect })));
}

#[rstest]
#[case("10fe", Operand::Number(-2))]
#[case("11fedc", Operand::Number(-292))]
#[case("19fe", Operand::Local(254))]
#[case("c419fedc", Operand::Local(0xfedc))]
#[case("84fefd", Operand::Increment { local: 254, by: -3 })]
#[case("12fe", Operand::Constant(254))]
#[case("b6fedc", Operand::Constant(0xfedc))]
#[case("b9fedc0100", Operand::Constant(0xfedc))]
#[case("c5fedc03", Operand::Dimensions { class: 0xfedc, count: 3 })]
#[case("bc0a", Operand::ArrayType(10))]
#[case("a7fffd", Operand::Branch(-3))]
#[case("c8fffe0000", Operand::Branch(-0x20000))]
fn operands(#[case] code: &str, #[case] operand: Operand<'_>) {
    assert_eq!(jvm::decode(&bytes(code), 0).unwrap().operand, operand);
}

#[rstest]
#[case("aa 000000 00000009 ffffffff 00000001 00000007 fffffff8 00000003", &[(-1, 7), (0, -8), (1, 3)])]
#[case("ab 000000 00000009 00000002 ffffffff 00000007 00000040 fffffff8", &[(-1, 7), (64, -8)])]
fn switch_cases(#[case] code: &str, #[case] cases: &[(i32, i32)]) {
    let code = bytes(code);
    let Operand::Switch(switch) = jvm::decode(&code, 0).unwrap().operand else { panic!("not a switch") };
    assert_eq!((switch.default, switch.cases().collect::<Vec<_>>()), (9, cases.to_vec()));
}

#[test]
fn an_offset_beyond_the_code_is_refused() {
    let truncated = Malformed { offset: usize::MAX, defect: Defect::Truncated };
    assert_eq!(jvm::decode(&[0], usize::MAX), Err(truncated));
    assert_eq!(dex::decode(&[0, 0], usize::MAX), Err(truncated));
}

#[rstest]
#[case(Format::Jvm, 0xca, Some("breakpoint"))]
#[case(Format::Jvm, 0xcb, None)]
#[case(Format::Jvm, 0xff, Some("impdep2"))]
#[case(Format::Jvm, 0x100, None)]
#[case(Format::Dex, 0x3d, Some("if-lez"))]
#[case(Format::Dex, 0x7a, Some("unused-7a"))]
#[case(Format::Dex, 0xe3, None)]
#[case(Format::Dex, 0x100, None)]
fn names(#[case] format: Format, #[case] opcode: u64, #[case] name: Option<&str>) {
    assert_eq!(format.name(opcode), name.ok_or(Error::Unnamed(opcode)));
}

#[test]
fn locations() {
    assert_eq!(Format::Jvm.offset(7), Ok(7));
    assert_eq!(Format::Dex.offset(7), Ok(14));
    assert_eq!(Format::Dex.offset(1 << 63), Err(Error::Location(1 << 63)));
}

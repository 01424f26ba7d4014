use rstest::rstest;

use super::bytes;
use crate::cpindex::Width::{self, Bits32, Bits64};
use crate::cpindex::{Form, Word};
use crate::snippet::{Error, Snippet};

const FIELD_64: &str = "e8fbfeffff 0034120001000000 05000000 73 488b8301020304aa";
const CLASS_64: &str = "e8fbfeffff 0034120001000000 05000040 48b8";
const STATIC_64: &str = "e8fbfeffff 0034120001000000 05000060 48b80102030405060708c3";
const FIELD_32: &str = "6a05 6800341200 e8f4feffff 62 8b8301020304aabb";
const STATIC_32: &str = "6805008020 6800341200 e8f1feffff 51 a101020304c3bbccaa";
const CONSTANT_32: &str = "680500a000 6800341200 e8f1feffff a6 c7830102030405060708";

#[rstest]
#[case(Bits64, FIELD_64, Form::Field, (7, 3, 18), "488b8301020304aa 1819")]
#[case(Bits64, CLASS_64, Form::Class, (10, 2, 17), "48b8 000000 1516171819")]
#[case(Bits64, STATIC_64, Form::Static, (10, 2, 17), "48b80102030405060708")]
#[case(Bits32, FIELD_32, Form::Field, (6, 2, 13), "8b8301020304aabb 1819")]
#[case(Bits32, STATIC_32, Form::Static, (5, 1, 16), "a101020304aabbcc 1819")]
#[case(Bits32, CONSTANT_32, Form::Constant, (10, 6, 16), "c7830102030405060708")]
fn reads_each_form(
    #[case] width: Width,
    #[case] hex: &str,
    #[case] form: Form,
    #[case] offsets: (usize, usize, usize),
    #[case] original: &str,
) {
    let padded = bytes(&format!("{hex} eeee"));
    let snippet = Snippet::decode(width, &padded).unwrap();
    assert_eq!((snippet.form(), snippet.word().index(), snippet.size()), (form, 5, padded.len() - 2));
    assert_eq!((snippet.site_length(), snippet.data_offset(), snippet.copy_offset()), offsets);
    assert_eq!((snippet.cp_address() as u32, snippet.call_target(0x1200)), (0x12_3400, 0x1100));
    assert_eq!(snippet.original(&bytes("e811121314 1516171819")), bytes(original));

    let whole = snippet.size();
    for length in 0..whole {
        assert!(matches!(Snippet::decode(width, &padded[..length]), Err(Error::Truncated { .. })));
    }
}

#[rstest]
#[case(Bits64, FIELD_64, "call:8 call_target:32 cp_address:64 ... length:4 data_offset:4 copy:56 copy:8")]
#[case(Bits64, CLASS_64, "call:8 call_target:32 cp_address:64 ... copy:16")]
#[case(Bits64, STATIC_64, "call:8 call_target:32 cp_address:64 ... copy:80 ret:8")]
#[case(Bits32, FIELD_32, "push:8 index:8 push:8 cp_address:32 call:8 call_target:32 ... copy:48 copy:16")]
#[case(Bits32, STATIC_32, "push:8 index:8 index:8 long_push:1 ... copy:40 ret:8 copy:16 displaced:8")]
fn spans_tile_the_snippet(#[case] width: Width, #[case] hex: &str, #[case] outline: &str) {
    let bytes = bytes(hex);
    let spans = Snippet::decode(width, &bytes).unwrap().spans(0x1200);
    let end = spans.iter().fold(0, |end, span| {
        assert_eq!(span.bits.start, end, "{}", span.name);
        span.bits.end
    });
    assert_eq!(end, 8 * bytes.len());
    let names: Vec<_> = spans.iter().map(|span| format!("{}:{}", span.name, span.bits.len())).collect();
    let (names, (head, tail)) = (names.join(" "), outline.split_once("...").unwrap());
    assert!(names.starts_with(head) && names.ends_with(tail), "{names}");
    assert!(spans.iter().all(|span| span.name != "ret" || span.meaning == "ret"));
}

#[test]
fn a_short_push_extends_its_sign() {
    let bytes = bytes("6aff 6800341200 e8f4feffff 62 8b8301020304aabbcc");
    assert_eq!(Snippet::decode(Bits32, &bytes).unwrap().word(), Word(u32::MAX));
}

#[rstest]
#[case(Bits32, FIELD_64, Error::Opcode { offset: 0, found: 0xe8, wanted: "a push" })]
#[case(Bits32, "6a05 6a00", Error::Opcode { offset: 2, found: 0x6a, wanted: "a four-byte push" })]
#[case(Bits64, FIELD_32, Error::Opcode { offset: 0, found: 0x6a, wanted: "a call" })]
#[case(Bits64, "e8fbfeffff 0034120001000000 05002000 48b8", Error::NoPatch8(0x20_0005))]
#[case(Bits64, "e8fb", Error::Truncated { input: "snippet", length: 2, needed: 5 })]
fn refuses(#[case] width: Width, #[case] hex: &str, #[case] error: Error) {
    assert_eq!(Snippet::decode(width, &bytes(hex)), Err(error));
}

use rstest::rstest;

use super::bytes;
use crate::cpindex::Width::{self, Bits32, Bits64};
use crate::cpindex::{Access, Helper, Kind};
use crate::snippet::{Error, Relocation, Request, Site};

const MOV_RAX: &[u8] = &[0x48, 0xb8, 1, 2, 3, 4, 5, 6, 7, 8];
const AFTER_CALL: u64 = 0x1_0000_1205;

fn request(bits: Width, kind: Kind, instruction: &[u8], data_offset: i64) -> Request<'_> {
    let base = if bits == Bits64 { 1 << 32 } else { 0 };
    Request {
        access: Access::new(bits, kind, 5),
        cp_address: base + 0x12_3400,
        site_address: base + 0x1000,
        snippet_address: base + 0x1200,
        helper_address: base + 0x1100,
        site: Some(Site { instruction, data_offset, following: &[0xaa, 0xbb, 0xcc, 0xdd] }),
        relocatable: false,
        trampoline_address: None,
        inlined_site: 3,
        null_checked_site: None,
    }
}

#[rstest]
#[case(Bits64, Kind::Field, "8b8301020304", "e8fbfeffff 0034120001000000 05000000 62 8b8301020304aabb", 26)]
#[case(Bits64, Kind::Class, "48b80102030405060708", "e8fbfeffff 0034120001000000 05000040 48b8", 19)]
#[case(Bits64, Kind::String, "48b80102030405060708", "e8fbfeffff 0034120001000000 05002040 48b8", 19)]
#[case(
    Bits64,
    Kind::Static,
    "48b80102030405060708",
    "e8fbfeffff 0034120001000000 05000060 48b80102030405060708c3",
    28
)]
#[case(Bits32, Kind::Class, "b801020304", "6a05 6800341200 e8f4feffff 52 b801020304aabbcc", 24)]
#[case(Bits32, Kind::Field, "c7830102030405060708", "6a05 6800341200 e8f4feffff a2 c783010203040506", 24)]
#[case(Bits32, Kind::String, "8b0501020304", "680500a000 6800341200 e8f1feffff 62 8b0501020304aabb", 24)]
#[case(
    Bits32,
    Kind::String,
    "c7830102030405060708",
    "680500a000 6800341200 e8f1feffff a2 c7830102030405060708",
    26
)]
#[case(Bits32, Kind::Static, "a101020304", "6805008020 6800341200 e8f1feffff 52 a101020304c3bbccaa", 25)]
#[case(
    Bits32,
    Kind::Static,
    "f30f100501020304",
    "6805008020 6800341200 e8f1feffff 82 f30f100501020304c3",
    25
)]
fn lays_out_each_form(
    #[case] bits: Width,
    #[case] kind: Kind,
    #[case] instruction: &str,
    #[case] snippet: &str,
    #[case] estimate: usize,
) {
    let instruction = bytes(instruction);
    let request = request(bits, kind, &instruction, 2);
    let emitted = request.emit().unwrap();
    assert_eq!(emitted.snippet, bytes(snippet));
    assert_eq!(emitted.estimate, Some(estimate));
    assert_eq!(emitted.site, [&bytes("e8fb010000"), &instruction[5..]].concat());
    assert_eq!(emitted.gc_map_address, Some(request.site_address));
}

#[test]
fn relocations_come_in_order_with_their_inlined_sites() {
    let pool = |offset, inlined_site| Relocation::ConstantPool { offset, inlined_site };
    let wide = request(Bits64, Kind::String, MOV_RAX, 2).emit().unwrap();
    assert_eq!(wide.relocations, [Relocation::Helper { offset: 1 }, pool(5, 3)]);
    assert_eq!(wide.helper, Some(Helper::String));

    let checked = Request { null_checked_site: Some(9), ..request(Bits32, Kind::String, MOV_RAX, 6) };
    assert_eq!(
        checked.emit().unwrap().relocations,
        [pool(6, 9), Relocation::Helper { offset: 11 }, pool(22, 3)]
    );
}

#[rstest]
#[case((1 << 31) - 1, false, "e8ffffff7f")]
#[case(1 << 31, false, "e810000000")]
#[case(-(1 << 31), false, "e800000080")]
#[case(-(1 << 31) - 1, false, "e810000000")]
#[case(0, true, "e810000000")]
fn reach_counts_from_the_end_of_the_call(
    #[case] distance: i64,
    #[case] relocatable: bool,
    #[case] call: &str,
) {
    let request = Request {
        helper_address: AFTER_CALL.wrapping_add_signed(distance),
        trampoline_address: Some(AFTER_CALL + 16),
        relocatable,
        ..request(Bits64, Kind::Class, MOV_RAX, 2)
    };
    assert_eq!(request.emit().unwrap().snippet[..5], bytes(call));
}

#[test]
fn a_32_bit_call_wraps_and_needs_no_trampoline() {
    let far = Request {
        helper_address: 0xffff_ffff,
        relocatable: true,
        ..request(Bits32, Kind::Field, MOV_RAX, 2)
    };
    assert_eq!(far.emit().unwrap().snippet[7..12], bytes("e8f3edffff"));
}

#[rstest]
#[case(Bits64, Kind::Field, Some(26))]
#[case(Bits64, Kind::Static, None)]
#[case(Bits32, Kind::Class, Some(24))]
#[case(Bits32, Kind::String, None)]
fn no_site_gives_one_zero_byte(#[case] bits: Width, #[case] kind: Kind, #[case] estimate: Option<usize>) {
    let emitted = Request { site: None, ..request(bits, kind, &[], 0) }.emit().unwrap();
    assert_eq!((emitted.snippet, emitted.site, emitted.estimate), (vec![0], vec![], estimate));
    assert_eq!((emitted.helper, emitted.relocations, emitted.gc_map_address), (None, vec![], None));
}

#[test]
fn the_descriptor_holds_up_to_fifteen() {
    assert_eq!(request(Bits64, Kind::Field, &[0x90; 15], 15).emit().unwrap().snippet[17], 0xff);
    assert!(request(Bits64, Kind::Static, &[0x90; 16], 16).emit().is_ok());
}

#[rstest]
#[case(request(Bits64, Kind::Field, &[0x90; 16], 2), Error::LongInstruction(16))]
#[case(request(Bits64, Kind::Field, &[0x90; 4], 2), Error::ShortInstruction(4))]
#[case(request(Bits32, Kind::Class, MOV_RAX, 16), Error::DataOffset(16))]
#[case(request(Bits32, Kind::Class, MOV_RAX, -1), Error::DataOffset(-1))]
#[case(Request { relocatable: true, ..request(Bits64, Kind::Class, MOV_RAX, 2) }, Error::NoTrampoline)]
#[case(
    Request { relocatable: true, trampoline_address: Some(7), ..request(Bits64, Kind::Class, MOV_RAX, 2) },
    Error::OutOfReach { input: "trampoline_address", address: 7 }
)]
#[case(
    Request { snippet_address: 7, ..request(Bits64, Kind::Class, MOV_RAX, 2) },
    Error::OutOfReach { input: "snippet_address", address: 7 }
)]
#[case(
    Request { cp_address: 1 << 32, ..request(Bits32, Kind::Class, MOV_RAX, 2) },
    Error::TooWide { input: "cp_address", value: 1 << 32 }
)]
#[case(
    Request {
        site: Some(Site { instruction: &[0x90; 6], data_offset: 2, following: &[0x90] }),
        ..request(Bits32, Kind::Static, &[], 0)
    },
    Error::Following(7)
)]
fn refuses(#[case] request: Request<'_>, #[case] error: Error) {
    assert_eq!(request.emit(), Err(error));
}

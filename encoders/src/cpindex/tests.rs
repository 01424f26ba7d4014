use Width::{Bits32, Bits64};
use rstest::rstest;

use super::*;

const fn load(bits: Width, kind: Kind) -> Access {
    Access::new(bits, kind, 5)
}

/// A store that the compiler takes for volatile.
const fn store(bits: Width, kind: Kind) -> Access {
    Access { store: true, volatile: true, ..load(bits, kind) }
}

#[rstest]
#[case(Access::new(Bits32, Kind::Field, 127), 0x0000_007f)]
#[case(Access::new(Bits32, Kind::Field, 128), 0x0080_0080)]
#[case(Access::new(Bits64, Kind::Field, 131_071), 0x0001_ffff)]
#[case(load(Bits32, Kind::Class), 0x0000_0005)]
#[case(load(Bits32, Kind::CallSiteEntry), 0x2080_0005)]
#[case(load(Bits32, Kind::String), 0x00a0_0005)]
#[case(load(Bits64, Kind::ClassFromStatic), 0x4000_0005)]
#[case(load(Bits64, Kind::MethodHandle), 0x4020_0005)]
#[case(load(Bits64, Kind::MethodTypeEntry), 0x6000_0005)]
#[case(store(Bits64, Kind::Field), 0x0008_0005)]
#[case(store(Bits64, Kind::Class), 0x4000_0005)]
#[case(store(Bits64, Kind::Static), 0x6008_0005)]
#[case(Access { store: false, ..store(Bits64, Kind::Field) }, 5)]
#[case(Access { volatile: false, ..store(Bits64, Kind::Field) }, 5)]
#[case(Access { smp: false, ..store(Bits64, Kind::Field) }, 5)]
#[case(Access { volatile_patching: false, ..store(Bits64, Kind::Field) }, 5)]
#[case(Access { unlocked_cmpxchg8b: true, ..store(Bits32, Kind::Field) }, 5)]
#[case(Access { float_store: true, ..store(Bits64, Kind::Field) }, 0x000c_0005)]
#[case(Access { float_store: true, ..load(Bits64, Kind::Field) }, 5)]
#[case(Access { float_store: true, ..store(Bits64, Kind::Static) }, 0x6008_0005)]
#[case(Access { barrier_offset: 24, ..store(Bits64, Kind::Static) }, 0xe008_0005)]
#[case(Access { barrier_offset: 20, fence: Fence::Mfence, ..store(Bits64, Kind::Static) }, 0xe008_0005)]
#[case(Access { barrier_offset: 99, ..load(Bits64, Kind::Static) }, 0x6000_0005)]
#[case(Access { long_half: Some(LongHalf::High), ..load(Bits32, Kind::Field) }, 0x008a_0005)]
#[case(Access { long_half: Some(LongHalf::Low), ..store(Bits32, Kind::Field) }, 0x008c_0005)]
#[case(Access { long_half: Some(LongHalf::Low), smp: false, ..load(Bits32, Kind::Field) }, 5)]
#[case(Access { live_xmm: true, high_word: true, ..load(Bits32, Kind::Field) }, 0x5080_0005)]
#[case(Access { live_xmm: true, high_word: true, ..load(Bits64, Kind::Field) }, 5)]
#[case(Access { live_x87: 8, ..load(Bits64, Kind::Field) }, 0x0800_0005)]
#[case(Access { live_x87: 8, float_data: true, ..load(Bits64, Kind::Field) }, 0x0700_0005)]
#[case(Access { live_x87: 8, float_data: true, ..store(Bits64, Kind::Field) }, 0x0808_0005)]
fn packs(#[case] access: Access, #[case] word: u32) {
    assert_eq!(access.pack(), Ok(Word(word)));
}

#[rstest]
#[case(Access::new(Bits64, Kind::Field, 131_072), "index: 131072 is outside")]
#[case(Access::new(Bits64, Kind::Field, -1), "index: -1")]
#[case(Access::new(Bits32, Kind::Field, 1 << 32), "index: 4294967296")]
#[case(Access { live_x87: 9, ..load(Bits32, Kind::Field) }, "live_x87: 9")]
#[case(Access { live_x87: 256, ..load(Bits64, Kind::Field) }, "live_x87: 256")]
#[case(Access { high_word: true, ..load(Bits32, Kind::String) }, "high_word: a string has")]
#[case(Access { barrier_offset: 20, ..store(Bits64, Kind::Static) }, "lock_or at 16 or 24, not at 20")]
fn refuses(#[case] access: Access, #[case] message: &str) {
    let error = access.pack().unwrap_err().to_string();
    assert!(error.contains(message), "{error}");
}

#[test]
fn every_kind_has_its_own_helpers() {
    let mut helpers: Vec<_> =
        Kind::ALL.iter().flat_map(|kind| [kind.helper(false), kind.helper(true)]).collect();
    helpers.dedup();
    assert_eq!(helpers, Helper::ALL);
}

#[test]
fn widths_convert_to_and_from_numbers() {
    assert_eq!([32, 64, 16].map(Width::try_from), [Ok(Bits32), Ok(Bits64), Err(Error::Bits(16))]);
    assert_eq!([Bits32, Bits64].map(u32::from), [32, 64]);
    assert_eq!([Bits32, Bits64].map(Width::max_address), [0xffff_ffff, u64::MAX]);
}

#[test]
fn barriers_are_as_the_manuals_encode_them() {
    assert_eq!(Fence::LockOr.barrier(), [0xf0, 0x83, 0x0c, 0x24, 0x00]);
    assert_eq!(Fence::Mfence.barrier(), [0x0f, 0xae, 0xf0]);
}

#[rstest]
#[case(Bits32, 0x0000_0044, &[0x6a, 0x44])]
#[case(Bits32, 0x1088_0035, &[0x68, 0x35, 0x00, 0x88, 0x10])]
#[case(Bits64, 0xe008_0454, &[0x54, 0x04, 0x08, 0xe0])]
fn encodes(#[case] width: Width, #[case] word: u32, #[case] bytes: &[u8]) {
    assert_eq!(Word(word).encode(width), bytes);
}

#[rstest]
#[case(0x608a_003b, 59, 0, Some(LongHalf::High))]
#[case(0x378d_ffff, 131_071, 7, Some(LongHalf::Low))]
#[case(0xffff_ffff, 131_071, 15, Some(LongHalf::High))]
#[case(0x0800_0000, 0, 8, None)]
fn unpacks(#[case] word: u32, #[case] index: u32, #[case] x87: u8, #[case] half: Option<LongHalf>) {
    let word = Word(word);
    assert_eq!((word.index(), word.live_x87(), word.long_half()), (index, x87, half));
}

fn outline(spans: &[crate::Span]) -> String {
    let part = |span: &crate::Span| {
        format!("{}{}:{:?}", span.name, if span.meaning.is_empty() { "" } else { "*" }, span.bits)
    };
    spans.iter().map(part).collect::<Vec<_>>().join(" ")
}

#[test]
fn spans_name_each_bit_for_the_width() {
    assert_eq!(
        outline(&Word(0x400c_0005).spans(Bits64)),
        "far_barrier:0..1 patch8*:1..2 is_static:2..3 unused:3..4 live_x87*:4..8 unused:8..9 \
         resolve_only:9..10 keep_snippet:10..11 unused:11..12 check_volatility*:12..13 \
         float_store*:13..14 unused:14..15 index*:15..32"
    );
}

#[test]
fn spans_in_memory_follow_the_little_endian_bytes() {
    assert_eq!(outline(&Word(5).spans_in_memory(Bits32, 1, 1)), "index*:8..16");
    assert_eq!(
        outline(&Word(0x1080_0005).spans_in_memory(Bits32, 2, 4)),
        "index*:16..24 index*:24..32 long_push*:32..33 resolve_only:33..34 keep_snippet:34..35 \
         unused:35..36 check_volatility:36..37 long_half:37..38 long_half:38..39 index*:39..40 \
         unused:40..41 high_word:41..42 is_static:42..43 live_xmm*:43..44 live_x87*:44..48"
    );
}

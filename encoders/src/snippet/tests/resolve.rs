use rstest::rstest;

use super::bytes;
use crate::cpindex::Fence::{self, LockOr, Mfence};
use crate::cpindex::Width::{self, Bits32, Bits64};
use crate::snippet::{Error, Resolution, Resolved, Step};

/// A site at 0x1000 that calls 0x1200; each later byte is its own offset.
const CODE: &str = "e8fb010000 050607 08090a0b0c0d0e0f 1011121314151617 18191a1b1c1d1e1f";

fn run(bits: Width, word: u32, tail: &str, code: &str, result: u64, fence: Fence) -> Result<Resolved, Error> {
    let word = format!("{:08x}", word.swap_bytes());
    let header = match bits {
        Bits64 => format!("e800000000 0034120000000000 {word}"),
        Bits32 if word.ends_with("000000") => format!("6a{} 6800341200 e800000000", &word[..2]),
        Bits32 => format!("68{word} 6800341200 e800000000"),
    };
    let (code, snippet) = (&bytes(code), &bytes(&(header + tail)));
    let is_volatile = result == 0xf0;
    Resolution {
        bits,
        site_address: 0x1000,
        code,
        snippet_address: 0x1200,
        snippet,
        result,
        is_volatile,
        fence,
    }
    .run()
}

/// The steps after the first, and where the thread resumes.
fn story(resolved: &Resolved) -> String {
    let hex = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>();
    assert_eq!(resolved.steps[0], Step::Resolve { cp_address: 0x12_3400, index: 5 });
    let mut parts: Vec<_> = resolved.steps[1..]
        .iter()
        .map(|step| match step {
            Step::Resolve { .. } => "resolve".into(),
            Step::AskVolatile { index, is_static } => format!("ask {index} {is_static}"),
            Step::Store { address, bytes } => format!("{address:x}={}", hex(bytes)),
            Step::Cas { address, expected, bytes, ok } => {
                format!("{address:x}:{}>{} {ok}", hex(expected), hex(bytes))
            }
            Step::Fence => "fence".into(),
        })
        .collect();
    parts.push(format!("at {:x}", resolved.resume_address));
    parts.extend(resolved.return_address.map(|address| format!("then {address:x}")));
    parts.join(", ")
}

const FIELD: &str = "62 89830c000000aabb";
const MOV: &str = "48b80000000000000000c3";

#[rstest]
#[case(0x0000_0005, FIELD, 0x1235, LockOr, "1000=89833d120000aabb, at 1000")]
#[case(0x0000_0005, "a6 f300000000000000", 0x4_0010, LockOr, "1000=f700000000001000, at 1000")]
#[case(0x4000_0005, "48b8", 0x1122_3344_5566_7789, LockOr, "1000=48b8887766554433, at 1000")]
#[case(0x6008_0005, MOV, 0x4321, LockOr, "1211=48b8204300000000, fence, at 1211, then 100a")]
#[case(0x0040_0005, FIELD, 0x10, LockOr, "at 1211, then 100a")]
#[case(0x0008_0005, FIELD, 0xf0, LockOr, "1000=8983fc000000aabb, ask 5 false, at 1000")]
#[case(0x0008_0005, FIELD, 0, LockOr, "ask 5 false, 1008=0f1f4400000d0e0f, at 1000")]
#[case(0x0008_0005, "92 89830c000000aabb", 0, LockOr, "1010=0f1f440000151617, at 1000")]
#[case(0x0008_0005, "92 89830c000000aabb", 0, Mfence, "100c=0f1f000f, at 1000")]
#[case(0x000c_0005, FIELD, 0, LockOr, "1010=0f1f440000151617, at 1000")]
#[case(0x000c_0005, FIELD, 0, Mfence, "ask 5 false, at 1000")]
#[case(0x6008_0005, MOV, 0, LockOr, "ask 5 true, 1010=0f1f440000151617, at 1000")]
#[case(0xe008_0005, MOV, 0, LockOr, "1018=0f1f4400001d1e1f, at 1000")]
#[case(0xe008_0005, MOV, 0, Mfence, "1014=0f1f0017, at 1000")]
fn glue_64(
    #[case] word: u32,
    #[case] tail: &str,
    #[case] result: u64,
    #[case] fence: Fence,
    #[case] end: &str,
) {
    let story = story(&run(Bits64, word, tail, CODE, result, fence).unwrap());
    assert!(story.ends_with(end), "{story}");
}

#[rstest]
#[case(
    0x0000_0005,
    FIELD,
    0x1235,
    "120f=34120000, fence, 1000:e8fb010000050607>898334120000aabb true, at 1000"
)]
#[case(
    0x4080_0005,
    FIELD,
    0x20,
    "1212=24000000, fence, 1000:e8fb010000050607>898324000000aabb true, at 1000"
)]
#[case(0x00a0_0005, FIELD, 0x20, "1000:e8fb010000050607>89830c000000aabb true, at 1000")]
#[case(0x00c0_0005, FIELD, 0x20, "at 1000")]
#[case(0x2080_0005, "51 a100000000c3bbccaa", 0x21, "1211=20000000, fence, at 1210, then 1005")]
#[case(0x2080_0005, "51 a100000000c3bbccaa", 0x20, ">a120000000aabbcc true, at 1000")]
#[case(0x008a_0005, "62 8b9704000000aabb", 0x20, ">898f20000000aabb true, at 1000")]
#[case(0x008a_0005, "62 899f04000000aabb", 0x20, ">898f20000000aabb true, at 1000")]
#[case(0x008c_0005, "62 8b8700000000aabb", 0x20, ">899f20000000aabb true, at 1000")]
#[case(0x008c_0005, "62 8b8f00000000aabb", 0x20, ">899f20000000aabb true, at 1000")]
#[case(0x008c_0005, "62 8b8700000000aabb", 0xf0, ">8b87f0000000aabb true, at 1000")]
#[case(0x0088_0005, "84 f00fc78f00000000", 0x20, ">6666669066666690 true, at 1000")]
#[case(0x0088_0005, FIELD, 0x20, "1008:08090a0b0c0d0e0f>0f1f4400000d0e0f true, at 1000")]
#[case::flag_denies_the_long_push(
    0x0100_0005,
    FIELD,
    0,
    "1000:e8fe010000050607>898300000000aabb false, at 1000"
)]
fn glue_32(#[case] word: u32, #[case] tail: &str, #[case] result: u64, #[case] end: &str) {
    let story = story(&run(Bits32, word, tail, CODE, result, LockOr).unwrap());
    assert!(story.ends_with(end), "{story}");
}

#[rstest]
#[case("e8fb01000000aabb 0faef0cc", "true, 1008=0f1f00cc, at 1000", "898320000000aabb 0f1f00cc")]
#[case::lost_race("898321000000aabb 0faef0cc", "false, 1008=0f1f00cc, at 1000", "898321000000aabb 0f1f00cc")]
#[case::gone_already("898320000000aabb 0f1f00cc", "false, at 1000", "898320000000aabb 0f1f00cc")]
fn a_32_bit_mfence_is_removed_only_if_present(#[case] code: &str, #[case] end: &str, #[case] after: &str) {
    let resolved = run(Bits32, 0x0088_0005, FIELD, code, 0x20, Mfence).unwrap();
    assert!(story(&resolved).ends_with(end), "{}", story(&resolved));
    assert_eq!(resolved.code, bytes(after));
    assert!(resolved.snippet.ends_with(&bytes("898320000000aabb")));
}

#[test]
fn a_store_past_the_snippet_shows_in_its_step_only() {
    let resolved = run(Bits32, 5, "95 6689840800000000", CODE, 0x1122_3344, LockOr).unwrap();
    assert!(story(&resolved).starts_with("1212=44332211"));
    assert!(resolved.snippet.ends_with(&bytes("00443322")));
}

#[rstest]
#[case("e8fb0100000506", 0, Error::Truncated { input: "code", length: 7, needed: 8 })]
#[case("e8fb010000050607 f0830c2400", 0, Error::Truncated { input: "code", length: 13, needed: 16 })]
#[case(CODE, 1 << 32, Error::TooWide { input: "result", value: 1 << 32 })]
fn refuses(#[case] code: &str, #[case] result: u64, #[case] error: Error) {
    assert_eq!(run(Bits32, 0x0088_0005, FIELD, code, result, LockOr), Err(error));
}

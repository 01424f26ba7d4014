use proptest::prelude::*;
use rstest::rstest;

use super::super::Numbers::{Base64, Leb128};
use super::*;

#[rstest]
#[case(Leb128, 127, &[0x7f])]
#[case(Leb128, 128, &[0x80, 1])]
#[case(Leb128, 624_485, &[0xe5, 0x8e, 0x26])]
#[case(Leb128, i64::MAX as u64, &[0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f])]
#[case(Base64, 191, &[191])]
#[case(Base64, 192, &[192, 0])]
#[case(Base64, 255 + 191 * 64, &[255, 191])]
#[case(Base64, 192 + 192 * 64, &[192, 192, 0])]
fn unsigned(#[case] numbers: Numbers, #[case] value: u64, #[case] bytes: &[u8]) {
    let (mut written, mut offset) = (vec![9], 1);
    numbers.write_unsigned(value, &mut written).unwrap();
    assert_eq!(&written[1..], bytes);
    assert_eq!((numbers.read_unsigned(&written, &mut offset), offset), (Ok(value), written.len()));
}

#[rstest]
#[case(Leb128, 63, &[0x3f])]
#[case(Leb128, 64, &[0xc0, 0])]
#[case(Leb128, -64, &[0x40])]
#[case(Leb128, -123_456, &[0xc0, 0xbb, 0x78])]
#[case(Leb128, i64::MIN, &[0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x7f])]
#[case(Base64, 1, &[2])]
#[case(Base64, -96, &[191])]
#[case(Base64, 96, &[192, 0])]
fn signed(#[case] numbers: Numbers, #[case] value: i64, #[case] bytes: &[u8]) {
    let mut written = Vec::new();
    numbers.write_signed(value, &mut written);
    assert_eq!((&written[..], numbers.read_signed(bytes, &mut 0)), (bytes, Ok(value)));
}

#[test]
fn padding_is_read_however_long() {
    assert_eq!(Leb128.read_unsigned(&[&[0x81][..], &[0x80; 20], &[0]].concat(), &mut 0), Ok(1));
    assert_eq!(Leb128.read_signed(&[&[0xff; 20][..], &[0x7f]].concat(), &mut 0), Ok(-1));
}

#[test]
fn a_number_is_never_truncated() {
    let two_to_the_63 = [&[0x80; 9][..], &[1]].concat();
    assert_eq!(Leb128.write_unsigned(1 << 63, &mut Vec::new()), Err(Error::UnsignedTooLarge(1 << 63)));
    assert_eq!(Leb128.read_unsigned(&two_to_the_63, &mut 0), Err(Error::NumberTooLarge { offset: 0 }));
    assert_eq!(Leb128.read_signed(&two_to_the_63, &mut 0), Err(Error::NumberTooLarge { offset: 0 }));
    assert_eq!(Base64.read_unsigned(&[0xff; 11], &mut 0), Err(Error::NumberTooLarge { offset: 0 }));
    assert_eq!(Base64.read_unsigned(&[0xff; 11], &mut 1), Err(Error::Truncated { offset: 1 }));
    assert_eq!(Leb128.read_signed(&[0], &mut 2), Err(Error::Truncated { offset: 2 }));
}

proptest! {
    #[test]
    fn reading_undoes_writing(bits: i64, shift in 0..64, numbers in prop::sample::select(&[Leb128, Base64][..])) {
        let (mut bytes, mut offset) = (Vec::new(), 0);
        let unsigned = bits.cast_unsigned() >> shift >> u8::from(numbers == Leb128);
        numbers.write_signed(bits >> shift, &mut bytes);
        numbers.write_unsigned(unsigned, &mut bytes).unwrap();
        prop_assert_eq!(numbers.read_signed(&bytes, &mut offset), Ok(bits >> shift));
        prop_assert_eq!(numbers.read_unsigned(&bytes, &mut offset), Ok(unsigned));
    }
}

#[rstest]
#[case("()V", "p.A$B.m()")]
#[case("(ZBCSIJFD)I", "p.A$B.m(boolean, byte, char, short, int, long, float, double)")]
#[case("([[LI;Lp/q/Grüße;[Z)[Lp/A;", "p.A$B.m(I[][], p.q.Grüße, boolean[])")]
fn a_key(#[case] descriptor: &str, #[case] key: &str) {
    assert_eq!(Method::new("Lp/A$B;", "m", descriptor).key().as_deref(), Ok(key));
}

#[rstest]
fn a_bad_descriptor(
    #[values(
        "",
        "I",
        "(I",
        "()",
        "(V)V",
        "()VV",
        "()II",
        "([)V",
        "(LA)V",
        "(L;)V",
        "(Lp.A;)V",
        "(Lp//A;)V",
        "(é)V"
    )]
    text: &str,
) {
    assert_eq!(Method::new("LA;", "m", text).key(), Err(Error::Descriptor(text.into())));
}

#[rstest]
fn a_bad_holder(#[values("", "p.A", "LA;I")] text: &str) {
    assert_eq!(Method::new(text, "m", "()V").key(), Err(Error::Descriptor(text.into())));
}

//! Proofs about the table as a whole.

use std::collections::BTreeSet;

use super::{PHASED_OUT_MFTB, rows};
use crate::ppc::catalog::CATALOG;
use crate::ppc::{Mnemonic, Operand};

#[test]
fn opcode_fields_and_reserved_bits_tile_each_row() {
    for row in rows().chain([PHASED_OUT_MFTB]) {
        let opcodes = [row.opcode.prefix, row.opcode.primary, row.opcode.extended];
        let operands = row.operands.iter().map(|operand| operand.mask());
        let flags = row.flags.iter().map(|flag| flag.mask);
        let mut covered = 0;
        for part in opcodes.into_iter().chain(operands).chain(flags).chain([row.reserved]) {
            assert_eq!(covered & part, 0, "{} uses bits twice", row.name);
            covered |= part;
        }
        let all = if row.is_prefixed() { u64::MAX } else { u32::MAX.into() };
        assert_eq!(all & !covered, 0, "{} leaves bits unexplained", row.name);
    }
}

#[test]
fn no_two_rows_share_an_encoding() {
    let rows: Vec<_> = CATALOG.rows().iter().map(|row| (row, row.pattern())).collect();
    for (index, (one, a)) in rows.iter().enumerate() {
        for (other, b) in &rows[..index] {
            assert_ne!((a.template ^ b.template) & a.mask & b.mask, 0, "{one:?} overlaps {other:?}");
        }
    }
}

#[test]
fn an_extended_mnemonic_stays_inside_the_row_that_it_declares() {
    for alias in CATALOG.aliases() {
        let (own, base) = (alias.pattern(), alias.base().pattern());
        assert!(base.matches(own.template) && base.mask & !own.mask == 0, "{alias:?}");
    }
}

#[test]
fn only_declared_names_come_twice_and_their_operands_tell_them_apart() {
    let mut names = BTreeSet::new();
    let twice: Vec<_> = Mnemonic::all().iter().filter(|mnemonic| !names.insert(mnemonic.name())).collect();
    assert_eq!(format!("{twice:?}"), "[rlwimi, rlwimi., rlwinm, rlwinm., rlwnm, rlwnm., mfcr]");
    assert_eq!(names.len(), 2457, "as many as GNU as 2.40 takes with -mpower10");
    for second in twice {
        let first = Mnemonic::named(second.name()).unwrap();
        assert!(!first.takes(second.operands.len()));
        assert_eq!(first.taking(second.operands.len()), second);
    }
}

#[test]
fn the_ends_of_each_domain_are_in_it_and_survive_their_bits() {
    let operands = Mnemonic::all().iter().flat_map(Mnemonic::operands);
    for operand in operands.filter(|operand| operand.mask() != 0) {
        let survives = |operand: &Operand, value| operand.extract(operand.place(value)) == value;
        let domain = operand.domain();
        assert!(domain.contains(domain.min) && domain.contains(domain.max), "{operand:?}");
        // Where the bits have two readings, decoding gives the one that holds one of the ends.
        assert!(survives(operand, domain.min) || survives(operand, domain.max), "{operand:?}");
    }
}

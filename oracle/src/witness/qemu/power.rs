//! The witnesses that run Power loads, one for each byte order.

use anyhow::Result;

use super::{claims, permitted, testify};
use crate::execute::{self, ByteOrder, power};
use crate::suite::Suite;
use crate::suites::ppc_field::PpcField;
use crate::suites::ppc_insn::PpcInsn;
use crate::witness::{Hearing, Testimony};

pub fn little_endian(hearing: &Hearing) -> Result<Vec<Testimony>> {
    run(hearing, ByteOrder::Little)
}

pub fn big_endian(hearing: &Hearing) -> Result<Vec<Testimony>> {
    run(hearing, ByteOrder::Big)
}

fn run(hearing: &Hearing, order: ByteOrder) -> Result<Vec<Testimony>> {
    let loads = match hearing.suite {
        // The glue encodes the field for itself, so this needs no `--execute`.
        PpcField::NAME => claims::<PpcField, _>(hearing, execute::claims::resolved_field),
        _ => permitted(hearing, claims::<PpcInsn, _>(hearing, execute::claims::instruction)),
    };
    power::run(&loads, order).map(testify)
}

//! Expands the table into its 2,457 mnemonics, once, and finds them by name.

use std::sync::LazyLock;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::mnemonic::Name;
use super::table::{self, Alias, Flag, Row};
use super::{Mnemonic, Operand};

pub(super) static CATALOG: LazyLock<Catalog> = LazyLock::new(Catalog::build);

/// Room for every mnemonic, so that nothing grows at start-up.
const CAPACITY: usize = 2500;

pub(super) struct Catalog {
    /// The phased-out `mftb`, which only decodes; the other rows; the extended mnemonics.
    mnemonics: Vec<Mnemonic>,
    /// How many of them are rows.
    rows: usize,
    by_name: FxHashMap<u128, u16>,
}

impl Catalog {
    /// The mnemonics that text can name.
    pub fn writable(&self) -> &[Mnemonic] {
        &self.mnemonics[1..]
    }

    /// The mnemonics that words decode to.
    pub fn rows(&self) -> &[Mnemonic] {
        &self.mnemonics[..self.rows]
    }

    pub fn aliases(&self) -> &[Mnemonic] {
        &self.mnemonics[self.rows..]
    }

    #[inline]
    pub fn at(&self, index: usize) -> &Mnemonic {
        &self.mnemonics[index]
    }

    #[inline]
    pub fn named(&self, name: &[u8]) -> Option<&Mnemonic> {
        self.with_key(key(name)?)
    }

    #[inline]
    pub fn with_key(&self, key: u128) -> Option<&Mnemonic> {
        self.by_name.get(&key).map(|&index| self.at(index.into()))
    }

    fn build() -> Self {
        let mut catalog = Self {
            mnemonics: Vec::with_capacity(CAPACITY),
            rows: 0,
            by_name: FxHashMap::with_capacity_and_hasher(CAPACITY, FxBuildHasher),
        };
        catalog.add_row(table::PHASED_OUT_MFTB);
        // That name belongs to the extended mnemonic of `mfspr`.
        catalog.by_name.clear();
        table::rows().for_each(|row| catalog.add_row(row));
        catalog.rows = catalog.mnemonics.len();
        table::for_each_alias(&mut |name, alias| catalog.add_alias(name, alias));
        catalog
    }

    fn add_row(&mut self, row: &'static Row) {
        for (suffix, flag_bits) in variants(row.flags) {
            let is_absolute = row.flags.iter().any(|flag| flag.name == "AA" && flag.mask & flag_bits != 0);
            self.add(Mnemonic {
                name: joined(&[row.name, &suffix]),
                row,
                base: self.mnemonics.len(),
                namesake: None,
                operands: if is_absolute { table::with_absolute_target(row) } else { row.operands },
                required: required(row.operands),
                fixed: row.opcode.bits | flag_bits,
                formula: None,
                isa: row.isa,
            });
        }
    }

    fn add_alias(&mut self, name: &[&str], alias: &Alias) {
        for (suffix, _) in variants(alias.flags) {
            let base = self.named(joined(&[alias.base, &suffix]).as_bytes()).expect("an alias names a row");
            self.add(Mnemonic {
                name: joined(&[&joined(name), &suffix]),
                row: base.row,
                base: base.base,
                namesake: None,
                operands: alias.operands,
                required: required(alias.operands),
                fixed: base.fixed | alias.fixed,
                formula: alias.formula,
                isa: base.isa.max(alias.isa),
            });
        }
    }

    fn add(&mut self, mnemonic: Mnemonic) {
        let index = self.mnemonics.len();
        let key = key(mnemonic.name.as_bytes()).expect("a name fits its key");
        let first = usize::from(*self.by_name.entry(key).or_insert(index as u16));
        if first != index {
            self.mnemonics[first].namesake = Some(index);
        }
        self.mnemonics.push(mnemonic);
    }
}

/// The suffix and the bits of each subset of the flags.
fn variants(flags: &[Flag]) -> impl Iterator<Item = (Name, u64)> {
    (0..1u32 << flags.len()).map(move |subset| {
        let chosen = flags.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 1);
        chosen.fold((Name::new(), 0), |(suffix, bits), (_, flag)| {
            (joined(&[&suffix, flag.suffix]), bits | flag.mask)
        })
    })
}

fn joined(parts: &[&str]) -> Name {
    let mut name = Name::new();
    parts.iter().for_each(|part| name.push_str(part));
    name
}

fn required(operands: &[&Operand]) -> usize {
    operands.iter().filter(|operand| !operand.is_optional()).count()
}

/// A name in lower case, as one little-endian number.
#[inline]
fn key(name: &[u8]) -> Option<u128> {
    let mut bytes = [0; size_of::<u128>()];
    bytes.get_mut(..name.len())?.copy_from_slice(name);
    (name.last() != Some(&0)).then(|| u128::from_le_bytes(bytes.map(|byte| byte.to_ascii_lowercase())))
}

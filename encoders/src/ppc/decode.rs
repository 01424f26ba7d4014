//! Finds the row of a word.

use std::sync::LazyLock;

use super::catalog::CATALOG;
use super::mnemonic::Pattern;
use super::{Error, Instruction, Mnemonic, Words};

/// Whether a word is the prefix of a two-word instruction.
#[inline]
pub fn is_prefix(word: u32) -> bool {
    word >> 26 == 1
}

/// Decodes the instruction that starts `words`, under its row's own mnemonic. Further words are
/// ignored. An invalid form or a reserved bit that is set is an error.
#[inline]
pub fn decode(words: &[u32]) -> Result<Instruction, Error> {
    let (bits, prefixed) = match *words {
        [] => return Err(Error::Empty),
        [word, ..] if !is_prefix(word) => (word.into(), false),
        [prefix] => return Err(Error::MissingSuffix(prefix)),
        [prefix, suffix, ..] => ((u64::from(prefix) << 32) + u64::from(suffix), true),
    };
    match INDEX.find(bits) {
        Some(mnemonic) => Instruction::read(mnemonic, bits),
        None => Err(Error::NotAnInstruction(Words::new(bits, prefixed))),
    }
}

/// Whether two encodings are the same, or are two spellings of one operation: `mtcrf` of one
/// field and `mtocrf`, or the old `mftb` and the `mfspr` that replaced it.
pub fn equivalent(one: &[u32], other: &[u32]) -> bool {
    match (one, other) {
        (&[one], &[other]) => canonical(one) == canonical(other),
        _ => one == other,
    }
}

/// The word that today's assemblers prefer for the same operation.
fn canonical(word: u32) -> u32 {
    let Ok(instruction) = decode(&[word]) else { return word };
    let successor = match instruction.mnemonic().name() {
        "mtcrf" => "mtocrf",
        "mftb" => "mfspr",
        _ => return word,
    };
    let encoded =
        Mnemonic::named(successor).and_then(|successor| successor.encode(instruction.values()).ok());
    encoded.map_or(word, |instruction| instruction.words()[0])
}

static INDEX: LazyLock<Index> = LazyLock::new(Index::build);

/// The bits that choose a bucket: the primary opcode, and the low bits where extended opcodes lie.
const LOW_BITS: u32 = 11;
const KEY_MASK: u32 = 0xfc00_07ff;
const BUCKETS: usize = 1 << KEY_MASK.count_ones();

/// For each bucket, a chain of the rows that can match. Most chains have one link.
struct Index {
    heads: Vec<Link>,
    tails: Vec<Link>,
    rows: Vec<(Pattern, &'static Mnemonic)>,
}

#[derive(Clone, Copy)]
struct Link {
    row: u16,
    next: u16,
}

/// An index that is out of bounds, and so ends a chain.
const NONE: u16 = u16::MAX;

impl Index {
    fn build() -> Self {
        let rows: Vec<_> = CATALOG.rows().iter().map(|row| (row.pattern(), row)).collect();
        let mut heads = vec![Link { row: NONE, next: NONE }; 2 * BUCKETS];
        let mut tails = Vec::new();
        for (row, (pattern, _)) in (0..).zip(&rows) {
            let free = KEY_MASK & !pattern.mask as u32;
            for subset in subsets(free) {
                let head = &mut heads[bucket(pattern.template + u64::from(subset))];
                let mut next = NONE;
                if head.row != NONE {
                    next = tails.len() as u16;
                    tails.push(*head);
                }
                *head = Link { row, next };
            }
        }
        Self { heads, tails, rows }
    }

    #[inline]
    fn find(&self, bits: u64) -> Option<&'static Mnemonic> {
        let mut link = self.heads[bucket(bits)];
        loop {
            let &(pattern, row) = self.rows.get(usize::from(link.row))?;
            if pattern.matches(bits) {
                return Some(row);
            }
            link = *self.tails.get(usize::from(link.next))?;
        }
    }
}

/// Prefixed instructions have buckets of their own, chosen by the suffix.
#[inline]
fn bucket(bits: u64) -> usize {
    let word = bits as u32;
    let key = (word >> 26 << LOW_BITS) + word % (1 << LOW_BITS);
    key as usize + usize::from(bits > u32::MAX.into()) * BUCKETS
}

fn subsets(set: u32) -> impl Iterator<Item = u32> {
    std::iter::successors(Some(set), move |subset| Some(subset.checked_sub(1)? & set))
}

/// For each row, its extended mnemonics that have fewer operands and can be read back from the
/// bits. The shortest come first, and the table's order decides between equals.
static ABBREVIATIONS: LazyLock<Vec<Vec<(Pattern, &'static Mnemonic)>>> = LazyLock::new(|| {
    let mut by_row = vec![Vec::new(); CATALOG.rows().len()];
    for alias in CATALOG.aliases() {
        let is_shorter = alias.operands.len() < alias.base().operands.len();
        if is_shorter && alias.operands.iter().all(|operand| operand.mask() != 0) {
            by_row[alias.base].push((alias.pattern(), alias));
        }
    }
    by_row.iter_mut().for_each(|aliases| aliases.sort_by_key(|(_, alias)| alias.operands.len()));
    by_row
});

/// The extended mnemonics of a row that may spell these bits, best first.
pub(super) fn abbreviations(row: usize, bits: u64) -> impl Iterator<Item = &'static Mnemonic> {
    ABBREVIATIONS[row].iter().filter(move |(pattern, _)| pattern.matches(bits)).map(|&(_, alias)| alias)
}

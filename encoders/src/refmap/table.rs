//! Packing sites into rows, and reading them back.

use std::collections::BTreeMap;

use super::layout::{DELTA_ROWS, FLAG_BITS, LAST_DELTA_NUMBER, SUBROUTINE_FLAG, bit, pack};
use super::{Error, InstructionWidth, Layout, MAX_TABLE_BYTES, Mark, Site};

/// The reference maps of one method.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    layout: Layout,
    width: InstructionWidth,
    rows: Vec<u8>,
    deltas: Vec<u8>,
    /// For each row, its delta if it has one.
    sites: Vec<Option<Delta>>,
    /// For each position, the row recorded last: the one that look-up finds and replacement rewrites.
    latest: BTreeMap<u64, usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Delta {
    /// How many subroutine sites came earlier. Unlike the copy in the row, it does not stop at 127.
    number: usize,
    return_slot: usize,
}

/// The map of one frame, with every delta applied.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Merged {
    /// The row found for the program counter.
    pub site: usize,
    /// The slots that hold references, ascending.
    pub references: Vec<usize>,
    /// The slots that hold return addresses, ascending.
    pub return_addresses: Vec<usize>,
    /// The return slot of each subroutine site on the way, innermost first.
    pub walk: Vec<usize>,
}

impl Table {
    /// An empty table for frames of this many slots.
    pub fn new(frame_slots: usize, width: InstructionWidth) -> Result<Self, Error> {
        let (rows, deltas, sites, latest) = Default::default();
        Ok(Self { layout: Layout::new(frame_slots)?, width, rows, deltas, sites, latest })
    }

    /// The shape of the rows.
    pub fn layout(&self) -> Layout {
        self.layout
    }

    /// One row for each site, in the order first recorded.
    pub fn rows(&self) -> &[u8] {
        &self.rows
    }

    /// Three rows for each subroutine site: references, non-references and return addresses.
    pub fn deltas(&self) -> &[u8] {
        &self.deltas
    }

    /// Adds a site.
    pub fn record(&mut self, site: &Site) -> Result<(), Error> {
        self.check(site)?;
        let (row_bytes, delta_bytes) = (self.layout.row_bytes(), self.layout.delta_bytes());
        let number = self.deltas.len() / delta_bytes;
        let delta = site.return_slot.map(|return_slot| Delta { number, return_slot });

        let rows_end = self.rows.len() + row_bytes;
        let deltas_end = self.deltas.len() + delta.map_or(0, |_| delta_bytes);
        if rows_end + deltas_end > MAX_TABLE_BYTES {
            return Err(Error::TableTooLarge);
        }
        self.rows.resize(rows_end, 0);
        self.deltas.resize(deltas_end, 0);

        let row = self.sites.len();
        self.sites.push(delta);
        self.latest.insert(site.at, row);
        self.write(row, &site.marks.0);
        Ok(())
    }

    /// Rewrites the site that was last recorded at the same position, return slot included.
    pub fn replace(&mut self, site: &Site) -> Result<(), Error> {
        self.check(site)?;
        let row = *self.latest.get(&site.at).ok_or(Error::NothingToReplace(site.at))?;
        match (&mut self.sites[row], site.return_slot) {
            (Some(delta), Some(return_slot)) => delta.return_slot = return_slot,
            (None, None) => {}
            _ => return Err(Error::ReplacementChangesKind(site.at)),
        }
        self.write(row, &site.marks.0);
        Ok(())
    }

    /// The row for a program counter, which is in bytes and points just past the instruction.
    ///
    /// That is the last site at or below the instruction. Below every site it is row 0, on which the
    /// yield point of a prologue relies.
    pub fn locate(&self, pc: u64) -> Result<usize, Error> {
        if self.sites.is_empty() {
            return Err(Error::Empty);
        }
        let next_instruction = pc / self.width.bytes();
        Ok(self.latest.range(..next_instruction).next_back().map_or(0, |(_, &row)| row))
    }

    /// The slot from which a collector must read the next caller, if `pc` is in a subroutine.
    pub fn return_slot(&self, pc: u64) -> Result<Option<usize>, Error> {
        Ok(self.sites[self.locate(pc)?].map(|delta| delta.return_slot))
    }

    /// The map at `pc`. `callers` are the return addresses in the frame, innermost first.
    pub fn merge(&self, pc: u64, callers: &[u64]) -> Result<Merged, Error> {
        let chain = self.chain(pc, callers)?;
        let holding =
            |mark| (0..self.layout.frame_slots()).filter(|&slot| self.kind(&chain, slot) == mark).collect();
        Ok(Merged {
            site: self.locate(pc)?,
            references: holding(Mark::Reference),
            return_addresses: holding(Mark::ReturnAddress),
            walk: chain.deltas.iter().map(|delta| delta.return_slot).collect(),
        })
    }

    /// Whether one slot holds a reference at `pc`. No earlier query has a bearing on the answer.
    pub fn is_reference(&self, pc: u64, callers: &[u64], slot: usize) -> Result<bool, Error> {
        self.check_slot(slot)?;
        Ok(self.kind(&self.chain(pc, callers)?, slot) == Mark::Reference)
    }

    fn check(&self, site: &Site) -> Result<(), Error> {
        let last_mark = site.marks.0.len().checked_sub(1);
        last_mark.into_iter().chain(site.return_slot).try_for_each(|slot| self.check_slot(slot))
    }

    fn check_slot(&self, slot: usize) -> Result<(), Error> {
        let frame_slots = self.layout.frame_slots();
        if slot < frame_slots { Ok(()) } else { Err(Error::OutsideFrame { slot, frame_slots }) }
    }

    fn write(&mut self, row: usize, marks: &[Mark]) {
        let range = self.layout.row(row);
        let Some(delta) = self.sites[row] else {
            return pack(&mut self.rows[range], FLAG_BITS, marks, Mark::Reference);
        };
        self.rows[range.start] = SUBROUTINE_FLAG + delta.number.min(LAST_DELTA_NUMBER.into()) as u8;
        for (row, mark) in delta.rows() {
            let range = self.layout.row(row);
            pack(&mut self.deltas[range], 0, marks, mark);
        }
    }

    fn chain(&self, pc: u64, callers: &[u64]) -> Result<Chain, Error> {
        let mut callers = callers.iter();
        let mut deltas = Vec::new();
        let mut row = self.locate(pc)?;
        while let Some(delta) = self.sites[row] {
            deltas.push(delta);
            row = self.locate(*callers.next().ok_or(Error::MissingCaller(row))?)?;
        }
        Ok(Chain { deltas, plain_row: row })
    }

    fn kind(&self, chain: &Chain, slot: usize) -> Mark {
        let mut innermost_first = chain.deltas.iter().flat_map(|delta| delta.rows());
        match innermost_first.find(|&(row, _)| bit(&self.deltas[self.layout.row(row)], slot)) {
            Some((_, mark)) => mark,
            None if bit(&self.rows[self.layout.row(chain.plain_row)], FLAG_BITS + slot) => Mark::Reference,
            None => Mark::NonReference,
        }
    }
}

/// The sites that a collector visits for one frame.
struct Chain {
    deltas: Vec<Delta>,
    plain_row: usize,
}

impl Delta {
    /// The delta's rows in [`Table::deltas`], each with the mark that it records.
    fn rows(self) -> impl Iterator<Item = (usize, Mark)> {
        (self.number * DELTA_ROWS.len()..).zip(DELTA_ROWS.map(|(mark, _)| mark))
    }
}

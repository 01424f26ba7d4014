//! From the maps of every call chain to the rows and deltas of a [`Table`].

use super::{Analysis, Error, Fault, Map, Points, Site, Value};
use crate::refmap::{self, InstructionWidth, Mark, Marks, Table};

impl Analysis<'_> {
    /// The packed maps at `points`. Row 0 is the prologue, and positions are bytecode offsets.
    ///
    /// The instruction at offset `n` is found with a `pc` of `n + 1`, and the prologue with 0.
    pub fn table(&self, points: Points) -> Result<Table, Error> {
        let refused = |offset| move |error| Fault::Table(error).at(offset);
        let mut table = Table::new(self.frame_slots(), InstructionWidth::Byte).map_err(refused(0))?;
        table.record(&self.packed_prologue()).map_err(refused(0))?;
        self.try_for_each(|site| match site.is_packed(points) {
            true => table.record(&site.packed()?).map_err(refused(site.offset())),
            false => Ok(()),
        })?;
        Ok(table)
    }

    /// The number of slots in a frame.
    pub fn frame_slots(&self) -> usize {
        self.code.max_locals + self.code.max_stack
    }

    /// The first site of every table.
    pub fn packed_prologue(&self) -> refmap::Site {
        refmap::Site::plain(0, marks(self.prologue().map(|slot| (slot, Mark::Reference))))
    }
}

impl Site<'_> {
    /// The site as a table records it: its references, or in a subroutine one delta that suits every caller.
    pub fn packed(&self) -> Result<refmap::Site, Error> {
        if self.is_in_subroutine() {
            return self.delta().ok_or(Fault::Unpackable.at(self.offset()));
        }
        Ok(refmap::Site::plain(
            self.offset() as u64,
            marks(self.references().map(|slot| (slot, Mark::Reference))),
        ))
    }

    fn delta(&self) -> Option<refmap::Site> {
        let pairs: Vec<_> = self.maps().map(|map| Some((map, map.caller()?))).collect::<Option<_>>()?;
        let first = pairs[0].0;
        let return_place = first.return_place()?;
        if !pairs.iter().all(|(map, _)| map.return_place() == Some(return_place) && map.can_be_walked()) {
            return None;
        }

        let locals = &self.analysis.code.locals;
        let places = pairs.iter().map(|(map, caller)| map.values.len().max(caller.values.len())).max()?;
        let mut changes = Vec::new();
        for place in 0..places {
            if pairs.iter().any(|(map, caller)| map.mark(place) != caller.mark(place)) {
                let mark = first.mark(place);
                if pairs.iter().any(|(map, _)| map.mark(place) != mark) {
                    return None;
                }
                changes.push((locals.slot(place), mark));
            }
        }
        Some(refmap::Site::subroutine(self.offset() as u64, marks(changes), locals.slot(return_place)))
    }
}

impl Map<'_> {
    /// The map at the `jsr` that called this subroutine.
    fn caller(&self) -> Option<Self> {
        let analysis = self.analysis;
        let node = analysis.nodes[self.node].chain.call?;
        let step = analysis.code.blocks[analysis.nodes[node].block].steps.start;
        Some(Map { analysis, node, step, values: analysis.frame(node) })
    }

    fn return_place(&self) -> Option<usize> {
        let node = &self.analysis.nodes[self.node];
        self.analysis.return_place(node.block, node.chain, self.values)
    }

    /// Whether each outer return address is still where the site of its `jsr` says.
    fn can_be_walked(&self) -> bool {
        let callers = std::iter::successors(self.caller(), Self::caller);
        let mut places = callers.filter_map(|caller| Some((caller.return_place()?, caller.values)));
        places.all(|(place, values)| self.values.get(place) == Some(&values[place]))
    }

    fn mark(&self, place: usize) -> Mark {
        match self.values.get(place) {
            Some(&Value::REFERENCE) if place < self.mapped() => Mark::Reference,
            Some(value) if value.depth().is_some() => Mark::ReturnAddress,
            _ => Mark::NonReference,
        }
    }
}

/// Spreads marks, given in order of slot, over a frame.
fn marks(changes: impl IntoIterator<Item = (usize, Mark)>) -> Marks {
    let mut marks = Vec::new();
    for (slot, mark) in changes {
        marks.resize(slot, Mark::Unchanged);
        marks.push(mark);
    }
    Marks(marks)
}

//! Reading the maps out of an analysis.

use smallvec::SmallVec;

use super::code::Step;
use super::frame::Frame;
use super::rules::Point;
use super::{Analysis, Value};

/// A choice of instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Points {
    /// The five `invoke` instructions.
    Calls,
    /// Where Jikes RVM's baseline compiler can collect, and `invokedynamic`.
    GcPoints,
    /// Those and every return, as in a build that yields in epilogues.
    GcPointsAndReturns,
    /// Every instruction.
    Instructions,
}

impl Analysis<'_> {
    /// The slots that hold references on entry, before any branch back to offset 0.
    pub fn prologue(&self) -> impl Iterator<Item = usize> {
        let parameters = self.code.parameters.iter().enumerate();
        parameters.filter(|&(_, &value)| value == Value::REFERENCE).map(|(slot, _)| slot)
    }

    /// Shows each reachable instruction to `visit`, in order of offset, until that fails.
    pub fn try_for_each<E>(&self, mut visit: impl FnMut(Site<'_>) -> Result<(), E>) -> Result<(), E> {
        let mut order: SmallVec<[usize; 16]> = (0..self.nodes.len()).collect();
        order.sort_unstable_by_key(|&node| (self.nodes[node].block, node));
        let mut frames = SmallVec::<[Frame; 1]>::new();
        for nodes in order.chunk_by(|&a, &b| self.nodes[a].block == self.nodes[b].block) {
            frames.resize_with(nodes.len(), Frame::default);
            frames.iter_mut().zip(nodes).for_each(|(frame, &node)| frame.set(self.frame(node)));
            for step in self.code.blocks[self.nodes[nodes[0]].block].steps.clone() {
                visit(Site { analysis: self, step, nodes, frames: &frames })?;
                for frame in &mut frames {
                    let ran = frame.run(&self.code, self.code.steps[step].op);
                    debug_assert_eq!(ran, Ok(()), "the fixed point has run every step on this very frame");
                }
            }
        }
        Ok(())
    }
}

/// A reachable instruction.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    step: usize,
    nodes: &'a [usize],
    frames: &'a [Frame],
}

impl<'a> Site<'a> {
    /// The instruction's offset.
    pub fn offset(&self) -> usize {
        self.step().offset
    }

    /// Whether the instruction is one of `points`.
    pub fn is_among(&self, points: Points) -> bool {
        match (points, self.step().point) {
            (Points::Instructions, _) | (_, Point::Call) => true,
            (Points::Calls, _) | (_, Point::Never) => false,
            (_, point) => point != Point::Epilogue || points == Points::GcPointsAndReturns,
        }
    }

    /// Whether a packed table for `points` has a row for it. Each `jsr` has one, for its subroutine's deltas to build on.
    pub fn is_packed(&self, points: Points) -> bool {
        self.is_among(points) || self.step().point == Point::Locals
    }

    /// Whether running it can raise an exception.
    pub fn can_throw(&self) -> bool {
        self.step().flow.throws()
    }

    /// Whether it lies in a subroutine, where its maps depend on the caller.
    pub fn is_in_subroutine(&self) -> bool {
        self.nodes.iter().any(|&node| self.analysis.nodes[node].chain.call.is_some())
    }

    /// A map for each call chain. Outside subroutines that is exactly one.
    pub fn maps(&self) -> impl Iterator<Item = Map<'a>> + use<'a> {
        let Self { analysis, step, nodes, frames } = *self;
        nodes.iter().zip(frames).map(move |(&node, frame)| Map {
            analysis,
            node,
            step,
            values: &frame.values,
        })
    }

    /// The slots that hold references in every call chain, ascending.
    pub fn references(&self) -> impl Iterator<Item = usize> + use<'a> {
        let Self { analysis, step, nodes, frames } = *self;
        let first = Map { analysis, node: nodes[0], step, values: &frames[0].values };
        let is_shared = move |&place: &usize| {
            frames[1..].iter().all(|frame| frame.values.get(place) == Some(&Value::REFERENCE))
        };
        first.reference_places().filter(is_shared).map(|place| analysis.code.locals.slot(place))
    }

    fn step(&self) -> &'a Step<'a> {
        &self.analysis.code.steps[self.step]
    }
}

/// The frame at one instruction in one call chain.
#[derive(Clone, Copy, Debug)]
pub struct Map<'a> {
    pub(super) analysis: &'a Analysis<'a>,
    pub(super) node: usize,
    pub(super) step: usize,
    pub(super) values: &'a [Value],
}

impl<'a> Map<'a> {
    /// The slots that hold references, ascending.
    ///
    /// They are taken before the instruction, with two exceptions: a division or monitor instruction has
    /// popped its operands, and the map of a `jsr` has only locals.
    pub fn references(&self) -> impl Iterator<Item = usize> + use<'a> {
        let locals = &self.analysis.code.locals;
        self.reference_places().map(|place| locals.slot(place))
    }

    /// The slots that hold the return addresses of running subroutines, ascending.
    pub fn return_addresses(&self) -> impl Iterator<Item = usize> + use<'a> {
        let locals = &self.analysis.code.locals;
        let addresses = self.values.iter().enumerate().filter(|(_, value)| value.depth().is_some());
        addresses.map(|(place, _)| locals.slot(place))
    }

    /// The offsets of the `jsr` instructions that led here, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = usize> + use<'a> {
        let analysis = self.analysis;
        let calls = analysis.calls(analysis.nodes[self.node].chain);
        calls.map(|call| analysis.code.blocks[analysis.nodes[call].block].offset)
    }

    /// What a slot holds just before the instruction, or `None` above the top of the stack.
    pub fn value(&self, slot: usize) -> Option<Value> {
        let place = self.analysis.code.locals.place_of_slot(slot);
        place.map_or(Some(Value::UNUSABLE), |place| self.values.get(place).copied())
    }

    /// The first slot of the instruction's operands: for a call, of its receiver and arguments.
    pub fn first_operand(&self) -> usize {
        let code = &self.analysis.code;
        code.locals.slot(self.values.len() - code.steps[self.step].op.operands())
    }

    /// How many places of the frame the collector is told about.
    pub(super) fn mapped(&self) -> usize {
        let code = &self.analysis.code;
        let step = &code.steps[self.step];
        match step.point {
            Point::Locals => code.locals.used.len(),
            Point::After => self.values.len() - step.op.operands(),
            _ => self.values.len(),
        }
    }

    fn reference_places(&self) -> impl Iterator<Item = usize> + use<'a> {
        let values = self.values[..self.mapped()].iter().enumerate();
        values.filter(|&(_, &value)| value == Value::REFERENCE).map(|(place, _)| place)
    }
}

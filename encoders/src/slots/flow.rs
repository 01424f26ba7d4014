//! The fixed point: a frame for each block in each call chain that reaches it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::iter;
use std::ops::Range;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use super::code::{Code, Op};
use super::frame::Frame;
use super::limits::Budget;
use super::liveness::{self, Edges};
use super::{Error, Fault, Kind, Limits, MAX_NESTING, Method, Value};

/// A call chain, named by the node of its innermost `jsr`. That node's own chain is the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Chain {
    pub call: Option<usize>,
    pub depth: u8,
}

/// A block in a call chain.
#[derive(Clone, Debug)]
pub(super) struct Node {
    pub block: usize,
    pub chain: Chain,
    /// Its frame on entry, in [`Analysis::values`].
    frame: Range<usize>,
    is_queued: bool,
    pub edges: Edges,
}

/// What every slot holds at every reachable instruction of a method.
#[derive(Clone, Debug)]
pub struct Analysis<'a> {
    pub(super) code: Code<'a>,
    pub(super) nodes: Vec<Node>,
    values: Vec<Value>,
    /// For each block, the locals that a `ret` may yet read. Empty without subroutines.
    awaited: Vec<FixedBitSet>,
    pub(super) budget: Budget,
}

impl<'a> Analysis<'a> {
    /// Analyses a method within the default [`Limits`].
    pub fn of(method: &Method<'a>) -> Result<Self, Error> {
        Self::within(Limits::default(), method)
    }

    /// Analyses a method.
    pub fn within(limits: Limits, method: &Method<'a>) -> Result<Self, Error> {
        let code = Code::new(method)?;
        let mut budget = Budget::new(limits);
        let awaited = if code.has_subroutines { liveness::awaited(&code, &mut budget)? } else { Vec::new() };

        let (blocks, width) = (code.blocks.len(), code.locals.used.len());
        let mut frame = Frame { values: Vec::with_capacity(width + code.max_stack) };
        frame.set(&code.parameters);
        frame.values.resize(width, Value::UNUSABLE);

        let mut solver = Solver {
            analysis: Self { code, nodes: Vec::with_capacity(blocks), values: Vec::new(), awaited, budget },
            index: FxHashMap::with_capacity_and_hasher(blocks, Default::default()),
            queue: BinaryHeap::new(),
        };
        solver.enter(0, Chain { call: None, depth: 0 }, &frame)?;
        let mut thrown = Frame::default();
        while let Some(Reverse((_, node))) = solver.queue.pop() {
            solver.visit(node, &mut frame, &mut thrown)?;
        }
        Ok(solver.analysis)
    }

    /// Whether the code has a `jsr`, reachable or not.
    pub fn has_subroutines(&self) -> bool {
        self.code.has_subroutines
    }

    pub(super) fn frame(&self, node: usize) -> &[Value] {
        &self.values[self.nodes[node].frame.clone()]
    }

    /// The nodes of a chain's `jsr`s, innermost first.
    pub(super) fn calls(&self, chain: Chain) -> impl Iterator<Item = usize> {
        iter::successors(chain.call, |&call| self.nodes[call].chain.call)
    }

    /// Where a frame in `block` keeps the return address of the chain's innermost call, if that may still be used.
    pub(super) fn return_place(&self, block: usize, chain: Chain, values: &[Value]) -> Option<usize> {
        chain.call?;
        let mut places = self.awaited[block].ones().chain(self.code.locals.used.len()..values.len());
        places.find(|&place| values[place] == Value::address(chain.depth))
    }
}

struct Solver<'a> {
    analysis: Analysis<'a>,
    index: FxHashMap<(usize, Option<usize>), usize>,
    /// Earlier blocks go first, so that a join usually sees all its paths before it runs.
    queue: BinaryHeap<Reverse<(usize, usize)>>,
}

impl Solver<'_> {
    /// Runs a node's block and passes the frame on. `frame` and `thrown` are scratch space.
    fn visit(&mut self, node: usize, frame: &mut Frame, thrown: &mut Frame) -> Result<(), Error> {
        self.analysis.nodes[node].is_queued = false;
        let Node { block, chain, .. } = self.analysis.nodes[node];
        frame.set(self.analysis.frame(node));

        let code = &self.analysis.code;
        let is_guarded = code.guards_of(block).next().is_some();
        run_block(code, block, frame, is_guarded.then_some(thrown))?;

        let mut edges = Edges::default();
        self.leave(node, frame, &mut edges)?;
        let mut is_hidden = false;
        for row in 0..if is_guarded { self.analysis.code.guards.len() } else { 0 } {
            let guard = self.analysis.code.guards[row].clone();
            if guard.covers.contains(&block) {
                // Like the JVM's verifier, types flow even to a handler that an earlier one hides.
                let handler = self.enter(guard.target, chain, thrown)?;
                edges.handlers.extend((!is_hidden).then_some(handler));
                is_hidden |= guard.catches_all;
            }
        }

        let Analysis { code, nodes, budget, .. } = &mut self.analysis;
        let growth = edges.count().saturating_sub(nodes[node].edges.count());
        nodes[node].edges = edges;
        let paid = budget.keep(growth * size_of::<usize>()).and(budget.spend(code.guards.len() as u64));
        paid.and(budget.pass(code.steps_of(block).len(), 0))
            .map_err(|fault| fault.at(code.blocks[block].offset))
    }

    /// Follows the normal exits of a node.
    fn leave(&mut self, node: usize, frame: &mut Frame, edges: &mut Edges) -> Result<(), Error> {
        let Node { block, mut chain, .. } = self.analysis.nodes[node];
        let last = *self.analysis.code.last_step(block);
        let mut after = last.flow.continues().then_some(block);
        match last.op {
            Op::Jsr => chain = self.call(node, frame).map_err(|fault| fault.at(last.offset))?,
            Op::Ret(local) => {
                let call = self.returning_call(chain, local, frame).map_err(|fault| fault.at(last.offset))?;
                (after, chain) = (Some(self.analysis.nodes[call].block), self.analysis.nodes[call].chain);
                frame.leave_subroutines(chain.depth);
            }
            _ => {}
        }
        if let Some(after) = after {
            if after + 1 == self.analysis.code.blocks.len() {
                return Err(Fault::RunsOffEnd.at(self.analysis.code.last_step(after).offset));
            }
            edges.next.push(self.enter(after + 1, chain, frame)?);
        }
        for index in 0..self.analysis.code.blocks[block].targets.len() {
            edges.next.push(self.enter(self.analysis.code.blocks[block].targets[index], chain, frame)?);
        }
        Ok(())
    }

    /// Pushes the return address for the `jsr` at `node`, and gives the longer chain.
    fn call(&self, node: usize, frame: &mut Frame) -> Result<Chain, Fault> {
        let Analysis { code, nodes, .. } = &self.analysis;
        let entry = |call: usize| code.blocks[nodes[call].block].targets[0];
        let outer = nodes[node].chain;
        if self.analysis.calls(outer).any(|call| entry(call) == entry(node)) {
            return Err(Fault::Recursion(code.blocks[entry(node)].offset));
        }
        if outer.depth == MAX_NESTING {
            return Err(Fault::TooDeep);
        }
        let chain = Chain { call: Some(node), depth: outer.depth + 1 };
        frame.push(code, &[Value::address(chain.depth)])?;
        Ok(chain)
    }

    /// The `jsr` whose return address is in `local`. It need not be the innermost.
    fn returning_call(&self, chain: Chain, local: usize, frame: &Frame) -> Result<usize, Fault> {
        let found = frame.values[self.analysis.code.locals.place(local)];
        let made_it = |&call: &usize| found.depth() == Some(self.analysis.nodes[call].chain.depth + 1);
        self.analysis.calls(chain).find(made_it).ok_or(Fault::Local {
            local,
            wanted: Value::address(1),
            found,
        })
    }

    /// Takes a frame into a block, and out of the subroutines that cannot return from there.
    fn enter(&mut self, block: usize, from: Chain, frame: &Frame) -> Result<usize, Error> {
        let mut chain = from;
        while let Some(call) = chain.call
            && self.analysis.return_place(block, chain, &frame.values).is_none()
        {
            chain = self.analysis.nodes[call].chain;
        }
        let merged = if chain == from {
            self.merge(block, chain, &frame.values)
        } else {
            let mut frame = frame.clone();
            frame.leave_subroutines(chain.depth);
            self.merge(block, chain, &frame.values)
        };
        merged.map_err(|fault| fault.at(self.analysis.code.blocks[block].offset))
    }

    fn merge(&mut self, block: usize, chain: Chain, arriving: &[Value]) -> Result<usize, Fault> {
        let Analysis { code, nodes, values, budget, .. } = &mut self.analysis;
        budget.pass(1, arriving.len())?;
        let (node, changed) = match self.index.entry((block, chain.call)) {
            Entry::Occupied(entry) => {
                let known = &mut values[nodes[*entry.get()].frame.clone()];
                if known.len() != arriving.len() {
                    let locals = code.locals.used.len();
                    return Err(Fault::Heights(known.len() - locals, arriving.len() - locals));
                }
                (*entry.get(), Value::meet(known, arriving))
            }
            Entry::Vacant(entry) => {
                if let Op::Jsr = code.last_step(block).op {
                    budget.add_chain()?;
                }
                budget.keep(size_of::<Node>() + arriving.len())?;
                // Whoever reads the maps will scan the frame at each step.
                budget.pass(code.steps_of(block).len(), arriving.len())?;
                let frame = values.len()..values.len() + arriving.len();
                values.extend_from_slice(arriving);
                let node = *entry.insert(nodes.len());
                nodes.push(Node { block, chain, frame, is_queued: false, edges: Edges::default() });
                (node, true)
            }
        };
        if changed && !std::mem::replace(&mut nodes[node].is_queued, true) {
            self.queue.push(Reverse((block, node)));
        }
        Ok(node)
    }
}

/// Runs a block. `thrown` becomes its handlers' frame: the locals as they are before every step, and the exception.
fn run_block(
    code: &Code<'_>,
    block: usize,
    frame: &mut Frame,
    mut thrown: Option<&mut Frame>,
) -> Result<(), Error> {
    if let Some(thrown) = &mut thrown {
        thrown.set(&frame.values[..code.locals.used.len()]);
        thrown.push(code, Kind::Reference.slots()).map_err(|fault| fault.at(code.blocks[block].offset))?;
    }
    let last = code.last_step(block).offset;
    for step in code.steps_of(block) {
        frame.run(code, step.op).map_err(|fault| fault.at(step.offset))?;
        // What the last step stores is seen only by the handlers of the next block.
        if let (Some(thrown), Op::Store(kind, local)) = (&mut thrown, step.op)
            && step.offset != last
        {
            let place = code.locals.place(local);
            Value::meet(&mut thrown.values[place..][..kind.slots().len()], &frame.values[place..]);
        }
    }
    Ok(())
}

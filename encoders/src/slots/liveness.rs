//! Which locals may yet be read: a backward analysis, asked about references and about return addresses.

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::code::{Code, Op, Step};
use super::limits::Budget;
use super::{Analysis, Error, Fault, Kind, Map};

/// Where control can go from a vertex of a graph.
#[derive(Clone, Debug, Default)]
pub(super) struct Edges {
    pub next: SmallVec<[usize; 2]>,
    pub handlers: SmallVec<[usize; 2]>,
}

impl Edges {
    pub fn count(&self) -> usize {
        self.next.len() + self.handlers.len()
    }
}

/// Which references a VM must keep.
///
/// A local is live if some path loads it before storing to it. Such a path enters a handler only from an
/// instruction that can throw, and only if no earlier handler takes everything. The stack is always live.
#[derive(Clone, Debug)]
pub struct Liveness<'a> {
    analysis: &'a Analysis<'a>,
    solution: Solution,
}

impl<'a> Liveness<'a> {
    /// Works out the live locals, for each call chain.
    pub fn of(analysis: &'a Analysis<'a>) -> Result<Self, Error> {
        let graph: Vec<_> = analysis.nodes.iter().map(|node| (node.block, &node.edges)).collect();
        let mut budget = analysis.budget;
        let solution = Solution::find(Question::References, &analysis.code, &graph, &mut budget);
        Ok(Self { analysis, solution: solution.map_err(|fault| fault.at(0))? })
    }

    /// Those of [`Map::references`] that are live, for a map of the same analysis.
    pub fn references(&self, map: &Map<'_>) -> Vec<usize> {
        let code = &self.analysis.code;
        let Some(node) = self.analysis.nodes.get(map.node) else { return Vec::new() };
        let steps = code.steps.get(map.step..code.blocks[node.block].steps.end).unwrap_or_default();
        let live = self.solution.before(code, steps, &node.edges);
        let is_live = |&slot: &usize| slot >= code.max_locals || live.contains(code.locals.place(slot));
        map.references().filter(is_live).collect()
    }
}

/// For each block, the places of the locals that a `ret` may yet read.
///
/// It is known before any call chain is, so a `jsr` is taken to go both to its subroutine and past it.
pub(super) fn awaited(code: &Code<'_>, budget: &mut Budget) -> Result<Vec<FixedBitSet>, Error> {
    let mut all_edges = Vec::new();
    for (index, block) in code.blocks.iter().enumerate() {
        let last = code.last_step(index);
        let goes_on = (last.flow.continues() || matches!(last.op, Op::Jsr)) && index + 1 < code.blocks.len();
        let edges = Edges {
            next: block.targets.iter().copied().chain(goes_on.then_some(index + 1)).collect(),
            handlers: code.guards_of(index).map(|guard| guard.target).collect(),
        };
        let paid =
            budget.keep(edges.count() * size_of::<usize>()).and(budget.spend(code.guards.len() as u64));
        paid.map_err(|fault| fault.at(block.offset))?;
        all_edges.push(edges);
    }
    let graph: Vec<_> = all_edges.iter().enumerate().collect();
    let solution = Solution::find(Question::ReturnAddresses, code, &graph, budget);
    Ok(solution.map_err(|fault| fault.at(0))?.on_entry)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Question {
    References,
    /// Asked as the verifier sees the code, for which every instruction can throw.
    ReturnAddresses,
}

#[derive(Clone, Debug)]
struct Solution {
    question: Question,
    on_entry: Vec<FixedBitSet>,
}

impl Solution {
    /// Solves a graph whose vertices are each a block and its edges.
    fn find(
        question: Question,
        code: &Code<'_>,
        graph: &[(usize, &Edges)],
        budget: &mut Budget,
    ) -> Result<Self, Fault> {
        let mut predecessors = vec![SmallVec::<[usize; 2]>::new(); graph.len()];
        for (vertex, (_, edges)) in graph.iter().enumerate() {
            edges.next.iter().chain(&edges.handlers).for_each(|&target| predecessors[target].push(vertex));
        }
        let locals = code.locals.used.len();
        let mut solution = Self { question, on_entry: vec![FixedBitSet::with_capacity(locals); graph.len()] };
        let mut is_queued = vec![true; graph.len()];
        let mut queue: Vec<_> = (0..graph.len()).collect();
        while let Some(vertex) = queue.pop() {
            is_queued[vertex] = false;
            let (block, edges) = graph[vertex];
            budget.pass(edges.count() + code.steps_of(block).len(), locals.div_ceil(8))?;
            let live = solution.before(code, code.steps_of(block), edges);
            if live != solution.on_entry[vertex] {
                solution.on_entry[vertex] = live;
                let newly_queued = |&&vertex: &&usize| !std::mem::replace(&mut is_queued[vertex], true);
                queue.extend(predecessors[vertex].iter().filter(newly_queued));
            }
        }
        Ok(solution)
    }

    /// What is live before `steps`, which end a block that has these edges.
    fn before(&self, code: &Code<'_>, steps: &[Step<'_>], edges: &Edges) -> FixedBitSet {
        let union = |vertices: &[usize]| {
            let mut union = FixedBitSet::with_capacity(code.locals.used.len());
            vertices.iter().for_each(|&vertex| union.union_with(&self.on_entry[vertex]));
            union
        };
        let (mut live, caught) = (union(&edges.next), union(&edges.handlers));
        for step in steps.iter().rev() {
            match (step.op, self.question) {
                (Op::Store(..), _) => {
                    step.op.locals().for_each(|local| live.remove(code.locals.place(local)))
                }
                (Op::Load(Kind::Reference, local), Question::References)
                | (Op::Ret(local), Question::ReturnAddresses) => live.insert(code.locals.place(local)),
                _ => {}
            }
            if step.flow.throws() || self.question == Question::ReturnAddresses {
                live.union_with(&caught);
            }
        }
        live
    }
}

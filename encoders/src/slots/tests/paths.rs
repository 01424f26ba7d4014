//! The packed tables against a plain analysis, which follows every path and never merges two frames.
//!
//! Its frames hold real return addresses, so a table is read exactly as a collector would read it.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::assembler::{Program, each_site};
use super::programs::{Compiled, Instruction, LOCALS, statements};
use crate::slots::{Analysis, Fault, Liveness, Points};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Held {
    Other,
    Reference,
    /// The address after this `jsr`.
    Address(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct State {
    at: usize,
    /// The locals and one slot of stack.
    slots: [Held; LOCALS + 1],
}

/// Every state that a method can reach, each with the states that can really follow it.
struct Paths {
    states: Vec<State>,
    successors: Vec<Vec<usize>>,
}

impl Paths {
    fn explore(method: &Compiled) -> Self {
        let mut entry = State { at: 0, slots: [Held::Other; LOCALS + 1] };
        entry.slots[0] = Held::Reference;
        let mut paths = Self { states: vec![entry], successors: Vec::new() };
        let mut numbers = HashMap::from([(entry, 0)]);
        while let Some(&state) = paths.states.get(paths.successors.len()) {
            let mut number = |state| {
                *numbers.entry(state).or_insert_with(|| {
                    paths.states.push(state);
                    paths.states.len() - 1
                })
            };
            let mut successors: Vec<_> = step(method, state).into_iter().map(&mut number).collect();
            let mut throws =
                matches!(method.code[state.at], Instruction::Call | Instruction::Throw | Instruction::Return);
            for &(_, _, at, catches_all) in
                method.handlers.iter().filter(|row| (row.0..row.1).contains(&state.at))
            {
                // The verifier sends types along every edge, even one that no exception can take.
                let mut caught = State { at, ..state };
                caught.slots[LOCALS] = Held::Reference;
                let caught = number(caught);
                successors.extend(throws.then_some(caught));
                throws &= !catches_all;
            }
            paths.successors.push(successors);
        }
        paths
    }

    /// For each state, a bit for each local that is read later.
    fn live(&self, method: &Compiled) -> Vec<u32> {
        let mut live = vec![0; self.states.len()];
        loop {
            let before = live.clone();
            for (index, state) in self.states.iter().enumerate().rev() {
                let after = self.successors[index].iter().fold(0, |all, &next| all | live[next]);
                live[index] = match method.code[state.at] {
                    Instruction::Use(local) => after | 1 << local,
                    Instruction::SetLong(local) => after & !(3 << local),
                    Instruction::SetReference(local)
                    | Instruction::SetInt(local)
                    | Instruction::Keep(local) => after & !(1 << local),
                    _ => after,
                };
            }
            if live == before {
                return live;
            }
        }
    }
}

fn step(method: &Compiled, state: State) -> Vec<State> {
    let mut next = State { at: state.at + 1, ..state };
    match method.code[state.at] {
        Instruction::Nop | Instruction::Call | Instruction::Use(_) => {}
        Instruction::SetReference(local) => next.slots[local] = Held::Reference,
        Instruction::SetInt(local) => next.slots[local] = Held::Other,
        Instruction::SetLong(local) => next.slots[local..local + 2].fill(Held::Other),
        Instruction::Keep(local) => {
            next.slots[local] = std::mem::replace(&mut next.slots[LOCALS], Held::Other)
        }
        Instruction::Branch(label) => return vec![next, State { at: method.labels[label], ..state }],
        Instruction::Goto(label) => next.at = method.labels[label],
        Instruction::Jsr(label) => {
            (next.at, next.slots[LOCALS]) = (method.labels[label], Held::Address(state.at))
        }
        Instruction::Ret(local, subroutine) => match caller(method, state.slots[local], subroutine) {
            Some(jsr) => (next.at, next.slots[local]) = (jsr + 1, Held::Other),
            None => return Vec::new(),
        },
        Instruction::Throw | Instruction::Return => return Vec::new(),
    }
    vec![next]
}

/// The call to return to. Slots are reused, so an outer `finally` may have overwritten the address.
fn caller(method: &Compiled, held: Held, subroutine: usize) -> Option<usize> {
    let Held::Address(jsr) = held else { return None };
    (method.code[jsr] == Instruction::Jsr(subroutine)).then_some(jsr)
}

fn check(mut method: Compiled) {
    let paths = Paths::explore(&method);
    let is_bad = |state: &&State| match method.code[state.at] {
        Instruction::Use(local) => state.slots[local] != Held::Reference,
        Instruction::Ret(local, subroutine) => caller(&method, state.slots[local], subroutine).is_none(),
        _ => false,
    };
    let bad: BTreeSet<_> = paths.states.iter().filter(is_bad).map(|state| state.at).collect();
    let program = Program::new(&method.source());
    if !bad.is_empty() {
        let error = Analysis::of(&program.method()).unwrap_err();
        assert!(matches!(error.fault, Fault::Local { .. }), "{error}\n{}", method.source());
        for at in bad {
            let is_ret = matches!(method.code[at], Instruction::Ret(..));
            method.code[at] = if is_ret { Instruction::Return } else { Instruction::Nop };
        }
        return check(method);
    }

    let offsets: Vec<_> = (0..method.code.len()).map(|at| program.at(&format!("i{at}"))).collect();
    let analysis =
        Analysis::of(&program.method()).unwrap_or_else(|error| panic!("{error}\n{}", method.source()));
    let table =
        analysis.table(Points::Instructions).unwrap_or_else(|error| panic!("{error}\n{}", method.source()));

    // The states that a collector cannot tell apart: what is a reference in all of them, and live in any.
    let mut wanted = BTreeMap::new();
    for (state, live) in paths.states.iter().zip(paths.live(&method)) {
        let mut chain = vec![offsets[state.at]];
        while let Some(slot) = table.return_slot(chain[chain.len() - 1] as u64 + 1).unwrap() {
            let Held::Address(jsr) = state.slots[slot] else { panic!("no return address in slot {slot}") };
            chain.push(offsets[jsr]);
        }
        let (references, needed) =
            wanted.entry(chain).or_insert(((0..=LOCALS).collect::<Vec<_>>(), 1 << LOCALS));
        references.retain(|&slot| state.slots[slot] == Held::Reference);
        *needed |= live;
        assert!(
            (0..LOCALS).all(|slot| *needed >> slot & 1 == 0 || references.contains(&slot)),
            "a live one is lost"
        );
    }

    let liveness = Liveness::of(&analysis).unwrap();
    each_site(&analysis, |site| {
        for map in site.maps().filter(|_| offsets.contains(&site.offset())) {
            let chain: Vec<_> = [site.offset()].into_iter().chain(map.callers()).collect();
            let (mut references, needed) = wanted.remove(&chain).expect("no path takes this chain");
            let pcs: Vec<_> = chain.iter().map(|&offset| offset as u64 + 1).collect();
            assert_eq!(
                table.merge(pcs[0], &pcs[1..]).unwrap().references,
                references,
                "{chain:?}\n{}",
                method.source()
            );
            references.retain(|slot| needed >> slot & 1 == 1);
            assert_eq!(liveness.references(&map), references, "live at {chain:?}\n{}", method.source());
        }
    });
    assert!(wanted.is_empty(), "chains without a map: {wanted:?}");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn packed_tables_agree_with_every_path(statements in statements()) {
        check(Compiled::new(&statements));
    }
}

//! A method's bytecode as basic blocks of steps, with everything checked that needs no data flow.

use std::ops::{Range, RangeInclusive};

use fixedbitset::FixedBitSet;
use smallvec::SmallVec;

use super::rules::{Effect, Flow, Move, Point, RULES, Rule};
use super::{Constant, Error, Fault, Kind, MAX_CODE_BYTES, Method, Value};
use crate::bytecode::jvm::{self, Decoded, Operand};
use crate::bytecode::{Defect, Malformed};

/// Longer runs are cut, so that a question about one step never scans far.
const MAX_BLOCK_STEPS: usize = 128;

/// The codes of `newarray`'s element types.
const ARRAY_TYPES: RangeInclusive<u8> = 4..=11;

static LENGTHS: [Value; 255] = [Value::INT; 255];

/// What an instruction does to the frame.
#[derive(Clone, Copy, Debug)]
pub enum Op<'a> {
    /// Pops these slots and, if there is a `receiver`, a reference below them; then pushes.
    Compute {
        receiver: bool,
        pops: &'a [Value],
        pushes: &'a [Value],
    },
    Load(Kind, usize),
    Store(Kind, usize),
    Increment(usize),
    Shuffle(Move),
    Jsr,
    Ret(usize),
}

impl Op<'_> {
    /// The locals that it reads or writes.
    pub fn locals(self) -> Range<usize> {
        match self {
            Self::Load(kind, local) | Self::Store(kind, local) => local..local + kind.slots().len(),
            Self::Increment(local) | Self::Ret(local) => local..local + 1,
            Self::Compute { .. } | Self::Shuffle(_) | Self::Jsr => 0..0,
        }
    }

    /// How many slots of operands it computes with.
    pub fn operands(self) -> usize {
        match self {
            Self::Compute { receiver, pops, .. } => usize::from(receiver) + pops.len(),
            _ => 0,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    pub offset: usize,
    pub op: Op<'a>,
    pub flow: Flow,
    /// Never [`Point::BackEdge`], which is settled here.
    pub point: Point,
}

/// Steps that run in a row, under the same handlers. A `jsr` is always a block by itself.
#[derive(Clone, Debug)]
pub struct Block {
    pub offset: usize,
    pub steps: Range<usize>,
    /// The blocks that the last step names.
    pub targets: SmallVec<[usize; 2]>,
}

/// A row of the exception table, in blocks.
#[derive(Clone, Debug)]
pub struct Guard {
    pub covers: Range<usize>,
    pub target: usize,
    pub catches_all: bool,
}

/// The locals that a method uses. Frames store only these, in order, however many are declared.
#[derive(Clone, Debug)]
pub struct Locals {
    pub used: Vec<u16>,
    places: Vec<u16>,
}

impl Locals {
    /// Where a frame stores a local that is used.
    pub fn place(&self, local: usize) -> usize {
        self.places[local].into()
    }

    /// Where a frame stores a slot. The stack follows the locals.
    pub fn place_of_slot(&self, slot: usize) -> Option<usize> {
        match slot.checked_sub(self.places.len()) {
            Some(height) => height.checked_add(self.used.len()),
            None => Some(self.place(slot)).filter(|&place| self.slot(place) == slot),
        }
    }

    /// The slot that a frame stores at a place.
    pub fn slot(&self, place: usize) -> usize {
        self.used
            .get(place)
            .map_or_else(|| place - self.used.len() + self.places.len(), |&local| local.into())
    }
}

#[derive(Clone, Debug)]
pub struct Code<'a> {
    pub steps: Vec<Step<'a>>,
    pub blocks: Vec<Block>,
    pub guards: Vec<Guard>,
    pub locals: Locals,
    /// The first locals on entry: `this` and the parameters.
    pub parameters: SmallVec<[Value; 16]>,
    pub max_locals: usize,
    pub max_stack: usize,
    pub has_subroutines: bool,
}

impl<'a> Code<'a> {
    pub fn new(method: &Method<'a>) -> Result<Self, Error> {
        let length = method.code.len();
        if !(1..=MAX_CODE_BYTES).contains(&length) {
            return Err(Fault::CodeLength(length).at(0));
        }
        let mut parameters = method.signature.parameters.clone();
        if !method.is_static {
            parameters.insert(0, Value::REFERENCE);
        }
        let (steps, jumps) = decode(method)?;
        let has_subroutines = steps.iter().any(|step| matches!(step.op, Op::Jsr));
        let blocks = blocks(method, &steps, &jumps, has_subroutines);
        let mut code = Self {
            locals: locals(method, parameters.len(), &steps)?,
            guards: Vec::new(),
            max_locals: method.max_locals.into(),
            max_stack: method.max_stack.into(),
            steps,
            blocks,
            parameters,
            has_subroutines,
        };
        code.link(method, &jumps)?;
        Ok(code)
    }

    pub fn steps_of(&self, block: usize) -> &[Step<'a>] {
        &self.steps[self.blocks[block].steps.clone()]
    }

    pub fn last_step(&self, block: usize) -> &Step<'a> {
        &self.steps[self.blocks[block].steps.end - 1]
    }

    pub fn guards_of(&self, block: usize) -> impl Iterator<Item = &Guard> {
        self.guards.iter().filter(move |guard| guard.covers.contains(&block))
    }

    /// Turns the offsets in branches and handlers into blocks.
    fn link(&mut self, method: &Method<'_>, jumps: &[Jump]) -> Result<(), Error> {
        let block_at =
            |blocks: &[Block], offset| blocks.binary_search_by_key(&offset, |block| block.offset).ok();
        let mut source = 0;
        for jump in jumps {
            let target = usize::try_from(jump.to).ok().and_then(|offset| block_at(&self.blocks, offset));
            let target = target.ok_or(Fault::Target(jump.to).at(jump.from))?;
            while self.last_step(source).offset != jump.from {
                source += 1;
            }
            self.blocks[source].targets.push(target);
        }
        for (row, handler) in method.handlers.iter().enumerate() {
            let block = |offset| block_at(&self.blocks, offset).ok_or(Fault::Handler(row).at(offset));
            let Range { start, end } = handler.covers;
            let covers =
                block(start)?..if end == method.code.len() { self.blocks.len() } else { block(end)? };
            if covers.is_empty() {
                return Err(Fault::Handler(row).at(start));
            }
            self.guards.push(Guard {
                covers,
                target: block(handler.target)?,
                catches_all: handler.catches_all,
            });
        }
        Ok(())
    }
}

struct Jump {
    from: usize,
    to: i64,
}

fn decode<'a>(method: &Method<'a>) -> Result<(Vec<Step<'a>>, Vec<Jump>), Error> {
    let rules = RULES.as_slice();
    let mut steps = Vec::with_capacity(method.code.len());
    let mut jumps = Vec::new();
    let mut offset = 0;
    while offset < method.code.len() {
        let instruction = jvm::decode(method.code, offset)?;
        let opcode = instruction.opcode();
        let rule = rules[usize::from(opcode)]
            .as_ref()
            .ok_or(Malformed { offset, defect: Defect::Opcode(opcode) })?;

        let jump = |by: i32| Jump { from: offset, to: offset as i64 + i64::from(by) };
        match instruction.operand {
            Operand::Branch(by) => jumps.push(jump(by)),
            Operand::Switch(switch) => {
                jumps.extend(switch.cases().map(|case| case.1).chain([switch.default]).map(jump))
            }
            _ => {}
        }
        let point = match (rule.point, instruction.operand) {
            (Point::BackEdge, Operand::Branch(..=0)) => Point::Before,
            (Point::BackEdge, _) => Point::Never,
            (Point::Epilogue, _) if method.is_synchronized => Point::Before,
            (point, _) => point,
        };
        let op = op(method, rule, &instruction).map_err(|fault| fault.at(offset))?;
        steps.push(Step { offset, op, flow: rule.flow, point });
        offset += instruction.length;
    }
    Ok((steps, jumps))
}

fn op<'a>(method: &Method<'a>, rule: &'static Rule, instruction: &Decoded<'_>) -> Result<Op<'a>, Fault> {
    let compute = |receiver, pops, pushes| Op::Compute { receiver, pops, pushes };
    let fixed = compute(false, &rule.pops, &rule.pushes);
    let object = Kind::Reference.slots();

    let (index, dimensions) = match instruction.operand {
        Operand::Constant(index) => (index, 0),
        Operand::Dimensions { count: 0, .. } => return Err(Fault::Array(0)),
        Operand::Dimensions { class, count } => (class, count.into()),
        Operand::ArrayType(code) if !ARRAY_TYPES.contains(&code) => return Err(Fault::Array(code)),
        operand => {
            let local = match operand {
                Operand::Local(local) | Operand::Increment { local, .. } => local.into(),
                _ => rule.digit.into(),
            };
            return Ok(match rule.effect {
                Effect::Return(_) if rule.pops != method.signature.result => return Err(Fault::Return),
                Effect::Load(kind) => Op::Load(kind, local),
                Effect::Store(kind) => Op::Store(kind, local),
                Effect::Increment => Op::Increment(local),
                Effect::Shuffle(how) => Op::Shuffle(how),
                Effect::Jsr => Op::Jsr,
                Effect::Ret => Op::Ret(local),
                _ => fixed,
            });
        }
    };
    Ok(match (rule.effect, method.constants.get(usize::from(index)).unwrap_or(&Constant::Other)) {
        (Effect::Fixed(..), Constant::Class) => fixed,
        (Effect::NewMultiArray, Constant::Class) => compute(false, &LENGTHS[..dimensions], object),
        (Effect::LoadConstant(1), Constant::Class) => compute(false, &[], object),
        (Effect::LoadConstant(slots), Constant::Loadable(kind)) if kind.slots().len() == slots => {
            compute(false, &[], kind.slots())
        }
        (Effect::Get(receiver), Constant::Field(kind)) => compute(receiver, &[], kind.slots()),
        (Effect::Put(receiver), Constant::Field(kind)) => compute(receiver, kind.slots(), &[]),
        (Effect::Invoke(receiver), Constant::Method(callee)) => {
            compute(receiver, &callee.parameters, callee.result)
        }
        (Effect::InvokeDynamic, Constant::CallSite(callee)) => {
            compute(false, &callee.parameters, callee.result)
        }
        _ => return Err(Fault::Constant(index)),
    })
}

fn locals(method: &Method<'_>, parameters: usize, steps: &[Step<'_>]) -> Result<Locals, Error> {
    const USED: u16 = 1;
    let mut places = vec![0; method.max_locals.into()];
    let uses = steps.iter().map(|step| (step.offset, step.op.locals()));
    for (offset, locals) in [(0, 0..parameters)].into_iter().chain(uses) {
        for local in locals {
            *places.get_mut(local).ok_or(Fault::NoSuchLocal(local).at(offset))? = USED;
        }
    }
    let mut used = Vec::with_capacity(places.len());
    for (local, place) in (0..method.max_locals).zip(&mut places).filter(|(_, place)| **place == USED) {
        *place = used.len() as u16;
        used.push(local);
    }
    Ok(Locals { used, places })
}

fn blocks(method: &Method<'_>, steps: &[Step<'_>], jumps: &[Jump], has_subroutines: bool) -> Vec<Block> {
    let length = method.code.len();
    let (mut starts, mut ends) = (FixedBitSet::with_capacity(length), FixedBitSet::with_capacity(length));
    let targets = jumps.iter().filter_map(|jump| usize::try_from(jump.to).ok());
    let bounds = method.handlers.iter().flat_map(|row| [row.covers.start, row.covers.end, row.target]);
    starts.extend(targets.chain(bounds).filter(|&offset| offset < length));
    ends.extend(jumps.iter().map(|jump| jump.from));

    let mut blocks: Vec<Block> = Vec::with_capacity(2 * jumps.len() + 1);
    let mut is_open = false;
    for (index, step) in steps.iter().enumerate() {
        let must_start = starts.contains(step.offset) || matches!(step.op, Op::Jsr);
        match blocks.last_mut() {
            Some(block) if is_open && !must_start && block.steps.len() < MAX_BLOCK_STEPS => {
                block.steps.end += 1
            }
            _ => {
                blocks.push(Block { offset: step.offset, steps: index..index + 1, targets: SmallVec::new() })
            }
        }
        // A subroutine is left only between blocks, so one ends wherever a return address may be lost.
        let drops_address = matches!(step.op, Op::Store(Kind::Reference, _) | Op::Shuffle(Move::Pop(_)));
        is_open = step.flow.continues() && !ends.contains(step.offset) && !(has_subroutines && drops_address);
    }
    blocks
}

//! Running one step on the kinds of values.

use super::code::{Code, Op};
use super::rules::Move;
use super::{Fault, Kind, Value};

/// The locals that the method uses, and then the stack.
#[derive(Clone, Debug, Default)]
pub struct Frame {
    pub values: Vec<Value>,
}

impl Frame {
    pub fn set(&mut self, values: &[Value]) {
        self.values.clear();
        self.values.extend_from_slice(values);
    }

    /// Applies everything but `jsr` and `ret`, which depend on the call chain.
    #[inline]
    pub fn run(&mut self, code: &Code<'_>, op: Op<'_>) -> Result<(), Fault> {
        match op {
            Op::Compute { receiver, pops, pushes } => {
                self.pop(code, pops)?;
                if receiver {
                    self.pop(code, Kind::Reference.slots())?;
                }
                self.push(code, pushes)
            }
            Op::Load(kind, local) => {
                self.expect_local(code, local, kind)?;
                self.push(code, kind.slots())
            }
            Op::Store(kind, local) => self.store(code, local, kind),
            Op::Increment(local) => self.expect_local(code, local, Kind::Int),
            Op::Shuffle(how) => self.shuffle(code, how),
            Op::Jsr | Op::Ret(_) => Ok(()),
        }
    }

    #[inline]
    pub fn push(&mut self, code: &Code<'_>, values: &[Value]) -> Result<(), Fault> {
        values.iter().for_each(|&value| self.values.push(value));
        if self.values.len() - code.locals.used.len() > code.max_stack {
            Err(Fault::Overflow)
        } else {
            Ok(())
        }
    }

    /// Marks as spent the return addresses of subroutines that are more than `depth` calls deep.
    pub fn leave_subroutines(&mut self, depth: u8) {
        for value in self.values.iter_mut().filter(|value| value.depth() > Some(depth)) {
            *value = Value::SPENT_ADDRESS;
        }
    }

    /// The place of the lowest of the top `count` slots.
    #[inline]
    fn top(&self, code: &Code<'_>, count: usize) -> Result<usize, Fault> {
        let place = self.values.len().checked_sub(count);
        place.filter(|&place| place >= code.locals.used.len()).ok_or(Fault::Underflow)
    }

    #[inline]
    fn pop(&mut self, code: &Code<'_>, wanted: &[Value]) -> Result<(), Fault> {
        let top = self.top(code, wanted.len())?;
        if let Some((&wanted, &found)) = wanted.iter().zip(&self.values[top..]).find(|(a, b)| a != b) {
            return Err(Fault::Operand { wanted, found });
        }
        self.values.truncate(top);
        Ok(())
    }

    /// A store over either half of a `long` needs no clean-up, because a load checks both.
    #[inline]
    fn expect_local(&self, code: &Code<'_>, local: usize, kind: Kind) -> Result<(), Fault> {
        let held = &self.values[code.locals.place(local)..];
        match (local..).zip(kind.slots().iter().zip(held)).find(|(_, (wanted, found))| wanted != found) {
            Some((local, (&wanted, &found))) => Err(Fault::Local { local, wanted, found }),
            None => Ok(()),
        }
    }

    #[inline]
    fn store(&mut self, code: &Code<'_>, local: usize, kind: Kind) -> Result<(), Fault> {
        let top = [self.values[self.top(code, 1)?]];
        let stored = if kind == Kind::Reference && top[0].is_pointer() { &top } else { kind.slots() };
        self.pop(code, stored)?;
        let place = code.locals.place(local);
        self.values[place..].iter_mut().zip(stored).for_each(|(slot, &value)| *slot = value);
        Ok(())
    }

    fn shuffle(&mut self, code: &Code<'_>, how: Move) -> Result<(), Fault> {
        let (moved, passed) = match how {
            Move::Pop(slots) => (slots.into(), 0),
            Move::Dup(slots, below) => (slots.into(), below.into()),
            Move::Swap => (1, 1),
        };
        let (upper, lower) = (self.top(code, moved)?, self.top(code, moved + passed)?);
        if self.values[upper] == Value::SECOND_HALF || self.values[lower] == Value::SECOND_HALF {
            return Err(Fault::Shuffle(Value::SECOND_HALF));
        }
        if self.values[lower..].contains(&Value::UNUSABLE) {
            return Err(Fault::Shuffle(Value::UNUSABLE));
        }
        match how {
            Move::Pop(_) => self.values.truncate(upper),
            Move::Swap => self.values.swap(lower, upper),
            Move::Dup(..) => {
                for place in upper..upper + moved {
                    self.push(code, &[self.values[place]])?;
                }
                self.values[lower..].rotate_right(moved);
            }
        }
        Ok(())
    }
}

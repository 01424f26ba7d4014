//! What each opcode does to a frame, where it goes next, and whether a collection can happen at it.

use std::sync::LazyLock;

use Effect::*;
use Flow::*;
use Point::*;

use super::Kind::{self, Double, Float, Int, Long, Reference};
use super::Value;
use crate::bytecode::jvm::OPCODES;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Pops and pushes fixed kinds, written as in descriptors, with `A` for a reference.
    Fixed(&'static str, &'static str),
    /// Pops the method's result.
    Return(&'static str),
    Load(Kind),
    Store(Kind),
    Increment,
    Shuffle(Move),
    /// Pushes a constant of this many slots.
    LoadConstant(usize),
    Get(Receiver),
    Put(Receiver),
    Invoke(Receiver),
    InvokeDynamic,
    NewMultiArray,
    Jsr,
    Ret,
}

/// Whether an instruction pops an object from below its other operands.
pub type Receiver = bool;
const INSTANCE: Receiver = true;
const STATIC: Receiver = false;

/// A rearrangement of the stack, counted in slots.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    Pop(u8),
    /// Copies the top slots to below so many more.
    Dup(u8, u8),
    Swap,
}

/// What can happen after an instruction, besides the branches in its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Next,
    NextOrThrow,
    Stop,
    StopOrThrow,
}

impl Flow {
    pub fn continues(self) -> bool {
        matches!(self, Next | NextOrThrow)
    }

    pub fn throws(self) -> bool {
        matches!(self, NextOrThrow | StopOrThrow)
    }
}

/// Whether Jikes RVM's baseline compiler takes a map at an instruction, and of what.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Point {
    Never,
    /// A call, with its arguments.
    Call,
    /// With the operands still on the stack.
    Before,
    /// With the operands popped.
    After,
    /// Of the locals alone.
    Locals,
    /// [`Point::Before`], if the branch does not go forwards.
    BackEdge,
    /// [`Point::Before`], if the method is synchronized or the VM yields in epilogues.
    Epilogue,
}

/// A name also stands for its forms with a digit, such as `iload_0`.
#[rustfmt::skip]
const ROWS: &[(&str, Effect, Flow, Point)] = &[
    // Constants
    ("nop",                              Fixed("", ""),            Next,        Never),
    ("aconst_null",                      Fixed("", "A"),           Next,        Never),
    ("iconst_m1 iconst bipush sipush",   Fixed("", "I"),           Next,        Never),
    ("lconst",                           Fixed("", "J"),           Next,        Never),
    ("fconst",                           Fixed("", "F"),           Next,        Never),
    ("dconst",                           Fixed("", "D"),           Next,        Never),
    ("ldc ldc_w",                        LoadConstant(1),          NextOrThrow, Never),
    ("ldc2_w",                           LoadConstant(2),          NextOrThrow, Never),
    // Locals
    ("iload",                            Load(Int),                Next,        Never),
    ("lload",                            Load(Long),               Next,        Never),
    ("fload",                            Load(Float),              Next,        Never),
    ("dload",                            Load(Double),             Next,        Never),
    ("aload",                            Load(Reference),          Next,        Never),
    ("istore",                           Store(Int),               Next,        Never),
    ("lstore",                           Store(Long),              Next,        Never),
    ("fstore",                           Store(Float),             Next,        Never),
    ("dstore",                           Store(Double),            Next,        Never),
    ("astore",                           Store(Reference),         Next,        Never),
    ("iinc",                             Increment,                Next,        Never),
    // Arrays
    ("iaload baload caload saload",      Fixed("AI", "I"),         NextOrThrow, Before),
    ("laload",                           Fixed("AI", "J"),         NextOrThrow, Before),
    ("faload",                           Fixed("AI", "F"),         NextOrThrow, Before),
    ("daload",                           Fixed("AI", "D"),         NextOrThrow, Before),
    ("aaload",                           Fixed("AI", "A"),         NextOrThrow, Before),
    ("iastore bastore castore sastore",  Fixed("AII", ""),         NextOrThrow, Before),
    ("lastore",                          Fixed("AIJ", ""),         NextOrThrow, Before),
    ("fastore",                          Fixed("AIF", ""),         NextOrThrow, Before),
    ("dastore",                          Fixed("AID", ""),         NextOrThrow, Before),
    ("aastore",                          Fixed("AIA", ""),         NextOrThrow, Before),
    ("newarray anewarray",               Fixed("I", "A"),          NextOrThrow, Before),
    ("multianewarray",                   NewMultiArray,            NextOrThrow, Before),
    ("arraylength",                      Fixed("A", "I"),          NextOrThrow, Never),
    // The stack
    ("pop",                              Shuffle(Move::Pop(1)),    Next,        Never),
    ("pop2",                             Shuffle(Move::Pop(2)),    Next,        Never),
    ("dup",                              Shuffle(Move::Dup(1, 0)), Next,        Never),
    ("dup_x1",                           Shuffle(Move::Dup(1, 1)), Next,        Never),
    ("dup_x2",                           Shuffle(Move::Dup(1, 2)), Next,        Never),
    ("dup2",                             Shuffle(Move::Dup(2, 0)), Next,        Never),
    ("dup2_x1",                          Shuffle(Move::Dup(2, 1)), Next,        Never),
    ("dup2_x2",                          Shuffle(Move::Dup(2, 2)), Next,        Never),
    ("swap",                             Shuffle(Move::Swap),      Next,        Never),
    // Arithmetic
    ("iadd isub imul iand ior ixor",     Fixed("II", "I"),         Next,        Never),
    ("ishl ishr iushr",                  Fixed("II", "I"),         Next,        Never),
    ("idiv irem",                        Fixed("II", "I"),         NextOrThrow, After),
    ("ladd lsub lmul land lor lxor",     Fixed("JJ", "J"),         Next,        Never),
    ("lshl lshr lushr",                  Fixed("JI", "J"),         Next,        Never),
    ("ldiv lrem",                        Fixed("JJ", "J"),         NextOrThrow, After),
    ("fadd fsub fmul fdiv frem",         Fixed("FF", "F"),         Next,        Never),
    ("dadd dsub dmul ddiv drem",         Fixed("DD", "D"),         Next,        Never),
    ("ineg i2b i2c i2s",                 Fixed("I", "I"),          Next,        Never),
    ("lneg",                             Fixed("J", "J"),          Next,        Never),
    ("fneg",                             Fixed("F", "F"),          Next,        Never),
    ("dneg",                             Fixed("D", "D"),          Next,        Never),
    // Conversions and comparisons
    ("i2l",                              Fixed("I", "J"),          Next,        Never),
    ("i2f",                              Fixed("I", "F"),          Next,        Never),
    ("i2d",                              Fixed("I", "D"),          Next,        Never),
    ("l2i",                              Fixed("J", "I"),          Next,        Never),
    ("l2f",                              Fixed("J", "F"),          Next,        Never),
    ("l2d",                              Fixed("J", "D"),          Next,        Never),
    ("f2i",                              Fixed("F", "I"),          Next,        Never),
    ("f2l",                              Fixed("F", "J"),          Next,        Never),
    ("f2d",                              Fixed("F", "D"),          Next,        Never),
    ("d2i",                              Fixed("D", "I"),          Next,        Never),
    ("d2l",                              Fixed("D", "J"),          Next,        Never),
    ("d2f",                              Fixed("D", "F"),          Next,        Never),
    ("lcmp",                             Fixed("JJ", "I"),         Next,        Never),
    ("fcmpl fcmpg",                      Fixed("FF", "I"),         Next,        Never),
    ("dcmpl dcmpg",                      Fixed("DD", "I"),         Next,        Never),
    // Control
    ("ifeq ifne iflt ifge ifgt ifle",    Fixed("I", ""),           Next,        BackEdge),
    ("if_icmpeq if_icmpne if_icmplt",    Fixed("II", ""),          Next,        BackEdge),
    ("if_icmpge if_icmpgt if_icmple",    Fixed("II", ""),          Next,        BackEdge),
    ("if_acmpeq if_acmpne",              Fixed("AA", ""),          Next,        BackEdge),
    ("ifnull ifnonnull",                 Fixed("A", ""),           Next,        BackEdge),
    ("goto goto_w",                      Fixed("", ""),            Stop,        BackEdge),
    ("tableswitch lookupswitch",         Fixed("I", ""),           Stop,        Never),
    ("jsr jsr_w",                        Jsr,                      Stop,        Locals),
    ("ret",                              Ret,                      Stop,        Never),
    ("ireturn",                          Return("I"),              StopOrThrow, Epilogue),
    ("lreturn",                          Return("J"),              StopOrThrow, Epilogue),
    ("freturn",                          Return("F"),              StopOrThrow, Epilogue),
    ("dreturn",                          Return("D"),              StopOrThrow, Epilogue),
    ("areturn",                          Return("A"),              StopOrThrow, Epilogue),
    ("return",                           Return(""),               StopOrThrow, Epilogue),
    ("athrow",                           Fixed("A", ""),           StopOrThrow, Before),
    // Objects
    ("getstatic",                        Get(STATIC),              NextOrThrow, Before),
    ("putstatic",                        Put(STATIC),              NextOrThrow, Before),
    ("getfield",                         Get(INSTANCE),            NextOrThrow, Before),
    ("putfield",                         Put(INSTANCE),            NextOrThrow, Before),
    ("invokevirtual invokeinterface",    Invoke(INSTANCE),         NextOrThrow, Call),
    ("invokespecial",                    Invoke(INSTANCE),         NextOrThrow, Call),
    ("invokestatic",                     Invoke(STATIC),           NextOrThrow, Call),
    ("invokedynamic",                    InvokeDynamic,            NextOrThrow, Call),
    ("new",                              Fixed("", "A"),           NextOrThrow, Before),
    ("checkcast",                        Fixed("A", "A"),          NextOrThrow, Before),
    ("instanceof",                       Fixed("A", "I"),          NextOrThrow, Before),
    ("monitorenter monitorexit",         Fixed("A", ""),           NextOrThrow, After),
];

/// A row of the table, worked out for one opcode.
#[derive(Debug)]
pub struct Rule {
    pub effect: Effect,
    pub flow: Flow,
    pub point: Point,
    /// The slots of [`Effect::Fixed`] and [`Effect::Return`].
    pub pops: Vec<Value>,
    pub pushes: Vec<Value>,
    /// The digit that ends the name, which for a load or store is its local.
    pub digit: u16,
}

/// The rule for each opcode. `wide` has none: it is decoded as the instruction that it modifies.
pub static RULES: LazyLock<Vec<Option<Rule>>> =
    LazyLock::new(|| OPCODES.iter().map(|row| rule(row.1)).collect());

fn rule(name: &str) -> Option<Rule> {
    let numbered = name.rsplit_once('_').and_then(|(stem, digit)| Some((stem, digit.parse().ok()?)));
    let (stem, digit) = numbered.unwrap_or((name, 0));
    let &(_, effect, flow, point) = ROWS.iter().find(|row| row.0.split(' ').any(|name| name == stem))?;
    let (pops, pushes) = match effect {
        Fixed(pops, pushes) => (pops, pushes),
        Return(result) => (result, ""),
        _ => ("", ""),
    };
    Some(Rule { effect, flow, point, pops: slots(pops), pushes: slots(pushes), digit })
}

fn slots(letters: &str) -> Vec<Value> {
    letters.bytes().flat_map(|letter| Kind::parse(&[letter]).unwrap_or(Reference).slots()).copied().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_opcode_has_one_row_and_every_name_an_opcode() {
        let without: Vec<_> = OPCODES.iter().map(|row| row.1).filter(|name| rule(name).is_none()).collect();
        assert_eq!(without, ["wide"]);

        let names: Vec<_> = ROWS.iter().flat_map(|row| row.0.split(' ')).collect();
        for (index, name) in names.iter().enumerate() {
            assert!(!names[..index].contains(name), "{name} has two rows");
            assert!(OPCODES.iter().any(|row| row.1.trim_end_matches("_0") == *name), "{name} is no opcode");
        }
    }
}

//! Bytecode that does not verify. The label `x` marks the offset that the error must name.

use rstest::rstest;

use super::assembler::Program;
use crate::bytecode::Defect;
use crate::slots::*;

const fn local(local: usize, wanted: Value, found: Value) -> Fault {
    Fault::Local { local, wanted, found }
}

#[rstest]
#[case("x:", Fault::CodeLength(0))]
#[case("nop; x: wide", Fault::Malformed(Defect::Truncated))]
#[case("nop; x: goto 2", Fault::Target(2))]
#[case("nop; x: goto 4", Fault::Target(4))]
#[case("call; x: return; catch 3 3 0", Fault::Handler(0))]
#[case("call; return; x: ; catch 0 3 3; catch 0 3 4", Fault::Handler(1))]
#[case("nop; x: ldc long", Fault::Constant(3))]
#[case("x: ldc2_w int", Fault::Constant(2))]
#[case("x: ldc2_w class", Fault::Constant(1))]
#[case("x: new string", Fault::Constant(4))]
#[case("x: invokestatic indy", Fault::Constant(13))]
#[case("x: getstatic 999", Fault::Constant(999))]
#[case("x: newarray 3", Fault::Array(3))]
#[case("x: newarray 12", Fault::Array(12))]
#[case("x: multianewarray class 0", Fault::Array(0))]
#[case("nop; x: aload 10", Fault::NoSuchLocal(10))]
#[case("x: iinc 10", Fault::NoSuchLocal(10))]
#[case("x: lstore 9", Fault::NoSuchLocal(10))]
#[case("x: aload_1", local(1, Value::REFERENCE, Value::INT))]
#[case("x: iinc 0", local(0, Value::INT, Value::REFERENCE))]
#[case("x: fload 7", local(7, Value::FLOAT, Value::UNUSABLE))]
#[case("lconst_0; lstore_2; iconst_0; istore_3; x: lload_2", local(3, Value::SECOND_HALF, Value::INT))]
#[case("iload_1; ifeq x; iconst_0; istore_0; x: aload_0", local(0, Value::REFERENCE, Value::UNUSABLE))]
#[case("iconst_0; x: astore_0", Fault::Operand { wanted: Value::REFERENCE, found: Value::INT })]
#[case("aload_0; x: istore_0", Fault::Operand { wanted: Value::INT, found: Value::REFERENCE })]
#[case("dconst_0; x: lneg", Fault::Operand { wanted: Value::LONG, found: Value::DOUBLE })]
#[case("iconst_0; x: invokevirtual ()V", Fault::Operand { wanted: Value::REFERENCE, found: Value::INT })]
#[case("lconst_0; x: pop", Fault::Shuffle(Value::SECOND_HALF))]
#[case("lconst_0; x: dup_x1", Fault::Shuffle(Value::SECOND_HALF))]
#[case("lconst_0; iconst_0; x: swap", Fault::Shuffle(Value::SECOND_HALF))]
#[case("aload_0; iload_1; ifeq x; pop; iconst_0; x: pop", Fault::Shuffle(Value::UNUSABLE))]
#[case("iconst_0; x: iadd", Fault::Underflow)]
#[case("x: astore_0", Fault::Underflow)]
#[case("lconst_0; dup2; dup2; dup2; x: iconst_0", Fault::Overflow)]
#[case("lconst_0; dup2; dup2; iconst_0; dup; x: dup", Fault::Overflow)]
#[case("aload_0; iload_1; ifeq x; iconst_0; x: return", Fault::Heights(1, 2))]
#[case("iconst_0; x: ireturn", Fault::Return)]
#[case("nop; x: nop", Fault::RunsOffEnd)]
#[case("goto x; s: astore_2; ret 2; x: jsr s", Fault::RunsOffEnd)]
#[case("jsr s; return; s: astore_2; x: jsr s; ret 2", Fault::Recursion(4))]
#[case("x: ret 0", local(0, Value::address(1), Value::REFERENCE))]
#[case("jsr s; x: ret 2; s: astore_2; ret 2", local(2, Value::address(1), Value::SPENT_ADDRESS))]
#[case("jsr s; return; s: astore_2; x: aload_2; ret 2", local(2, Value::REFERENCE, Value::address(1)))]
fn is_refused(#[case] source: &str, #[case] fault: Fault) {
    let program = Program::new(source);
    assert_eq!(Analysis::of(&program.method()).unwrap_err(), Error { offset: program.at("x"), fault });
}

#[test]
fn a_branch_before_the_code_is_refused() {
    let program = Program::new("return");
    let method = Method { code: &[0xa7, 0xff, 0xff], ..program.method() };
    assert_eq!(Analysis::of(&method).unwrap_err().fault, Fault::Target(-1));
}

#[test]
fn parameters_and_exceptions_need_room() {
    let program = Program::new("a: return; b: return; catch a b b");
    assert_eq!(
        Analysis::of(&Method { max_locals: 1, ..program.method() }).unwrap_err().fault,
        Fault::NoSuchLocal(1)
    );
    assert_eq!(
        Analysis::of(&Method { max_stack: 0, ..program.method() }).unwrap_err().fault,
        Fault::Overflow
    );
}

#[rstest]
#[case("nop; lload_1", "offset 1: the instruction needs a long in local 1, which holds an int")]
#[case(
    "jsr s; ret 2; s: astore_2; ret 2",
    "offset 3: the instruction needs a return address in local 2, which holds the return address of a \
     subroutine that has been left"
)]
fn messages(#[case] source: &str, #[case] message: &str) {
    assert_eq!(Analysis::of(&Program::new(source).method()).unwrap_err().to_string(), message);
}

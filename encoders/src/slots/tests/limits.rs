use super::assembler::Program;
use crate::slots::*;

/// Subroutines that each call the next from `calls` places.
fn nested(depth: usize, calls: usize) -> Program {
    let call =
        |level: usize| if level < depth { format!("jsr s{level};").repeat(calls) } else { String::new() };
    let bodies =
        (0..depth).map(|level| format!("s{level}: astore {0}; {1} ret {0};", level + 2, call(level + 1)));
    Program::new(&format!("{} return; {}", call(0), bodies.collect::<String>()))
}

fn fault(limits: Limits, program: &Program) -> Option<Fault> {
    Analysis::within(limits, &Method { max_locals: 300, ..program.method() }).err().map(|error| error.fault)
}

#[test]
fn nesting() {
    assert_eq!(fault(Limits::default(), &nested(200, 1)), None);
    assert_eq!(fault(Limits::default(), &nested(201, 1)), Some(Fault::TooDeep));
}

#[test]
fn chains() {
    let program = nested(3, 2);
    assert_eq!(fault(Limits { chains: 2 + 4 + 8, ..Limits::default() }, &program), None);
    assert_eq!(fault(Limits { chains: 13, ..Limits::default() }, &program), Some(Fault::TooManyChains(13)));
}

#[test]
fn memory_counts_frames_and_edges() {
    let limits = |bytes| Limits { bytes, ..Limits::default() };
    let stores: String =
        (0..250).map(|local| format!("aload_0; astore {local}; goto a{local}; a{local}: ")).collect();
    let wide_frames = Program::new(&format!("{stores} return"));
    assert_eq!(fault(limits(100_000), &wide_frames), None);
    assert_eq!(fault(limits(80_000), &wide_frames), Some(Fault::TooMuchMemory(80_000)));

    let handlers = "catch 0 3 4;".repeat(1000);
    let many_edges = Program::new(&format!("call; return; return; {handlers}"));
    assert_eq!(fault(limits(9000), &many_edges), None);
    assert_eq!(fault(limits(4000), &many_edges), Some(Fault::TooMuchMemory(4000)));

    let unreachable_edges =
        Program::new(&format!("jsr 4; return; return; {}", handlers.replace("0 3", "3 4")));
    assert_eq!(fault(limits(9000), &unreachable_edges), None);
    assert_eq!(fault(limits(4000), &unreachable_edges), Some(Fault::TooMuchMemory(4000)));
}

#[test]
fn work() {
    // One frame of two slots is entered and later read at ten steps, and those steps are run.
    let program = Program::new(&format!("{} return", "nop;".repeat(9)));
    let steps = 11 * (2 + 64) + 10 * 64;
    let limits = |steps| Limits { steps, ..Limits::default() };
    assert_eq!(fault(limits(steps - 1), &program), Some(Fault::TooMuchWork(steps - 1)));

    let liveness = |steps| Liveness::of(&Analysis::within(limits(steps), &program.method()).unwrap()).is_ok();
    assert!(!liveness(steps + 10 * 65 - 1));
    assert!(liveness(steps + 10 * 65));
}

#[test]
fn declared_locals_that_are_never_used_cost_nothing() {
    let program = Program::new("aload_0; astore 65534; iload_1; ifeq x; x: call; return");
    let method = Method { max_locals: 65_535, max_stack: 65_535, ..program.method() };
    let analysis = Analysis::within(Limits { bytes: 1000, ..Limits::default() }, &method).unwrap();
    assert_eq!(program.read(&analysis, "x", |map| map.references().collect::<Vec<_>>()), [[0, 65_534]]);
}

#[test]
fn code_length() {
    let program = Program::new("return");
    let analyse = |length: usize| {
        let code = [vec![0; length - 1], program.code.clone()].concat();
        Analysis::of(&Method { code: &code, ..program.method() }).map(|analysis| analysis.nodes.len())
    };
    assert_eq!(analyse(65_535), Ok(512), "long runs are cut into blocks of 128");
    assert_eq!(analyse(65_536), Err(Fault::CodeLength(65_536).at(0)));
}

//! Random methods, compiled from Java-like statements as a 1.4 compiler would.

use proptest::prelude::*;

/// The locals that statements name. Each `finally` takes two more, which are free again after it.
const VARIABLES: usize = 4;
pub const LOCALS: usize = 10;

#[derive(Clone, Debug)]
pub enum Statement {
    Simple(Instruction),
    If(Vec<Statement>, Vec<Statement>),
    Loop(Vec<Statement>),
    Catch(Vec<Statement>, Vec<Statement>),
    Finally(Vec<Statement>, Vec<Statement>),
    Break,
    Continue,
    Return,
}

/// Each leaves the stack empty. Targets are labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    Nop,
    Call,
    SetReference(usize),
    SetInt(usize),
    SetLong(usize),
    Use(usize),
    /// Stores what a `jsr` or an exception has pushed.
    Keep(usize),
    Branch(usize),
    Goto(usize),
    Jsr(usize),
    /// The local, and the subroutine that it ends.
    Ret(usize, usize),
    Throw,
    Return,
}

pub fn statements() -> impl Strategy<Value = Vec<Statement>> {
    let simple = prop_oneof![
        4 => Just(Instruction::Call),
        3 => (0..VARIABLES + 2).prop_map(Instruction::SetReference),
        1 => (0..VARIABLES + 2).prop_map(Instruction::SetInt),
        1 => (0..VARIABLES - 1).prop_map(Instruction::SetLong),
        3 => (0..VARIABLES + 2).prop_map(Instruction::Use),
    ];
    let exit = prop_oneof![
        Just(Statement::Break),
        Just(Statement::Continue),
        Just(Statement::Return),
        Just(Statement::Simple(Instruction::Throw)),
    ];
    let leaf = prop_oneof![
        10 => simple.prop_map(Statement::Simple),
        2 => exit.clone().prop_map(|exit| Statement::If(vec![Statement::Simple(Instruction::Call), exit], vec![])),
        1 => exit,
    ];
    let statement = leaf.prop_recursive(3, 40, 4, |inner| {
        let body = || prop::collection::vec(inner.clone(), 0..4);
        prop_oneof![
            1 => (body(), body()).prop_map(|(a, b)| Statement::If(a, b)),
            1 => body().prop_map(Statement::Loop),
            1 => (body(), body()).prop_map(|(a, b)| Statement::Catch(a, b)),
            4 => (body(), body()).prop_map(|(a, b)| Statement::Finally(a, b)),
        ]
    });
    prop::collection::vec(statement, 1..4)
}

#[derive(Clone, Copy, Debug)]
enum Scope {
    Loop { head: usize, end: usize },
    Try { subroutine: usize },
}

#[derive(Clone, Debug, Default)]
pub struct Compiled {
    pub code: Vec<Instruction>,
    /// The instruction at each label.
    pub labels: Vec<usize>,
    /// From, to and handler as instructions, and whether it catches everything.
    pub handlers: Vec<(usize, usize, usize, bool)>,
    scopes: Vec<Scope>,
    finally_depth: usize,
}

impl Compiled {
    pub fn new(statements: &[Statement]) -> Self {
        let mut compiled = Self::default();
        compiled.block(statements);
        compiled.code.push(Instruction::Return);
        compiled
    }

    /// As text for the assembler. Instruction `n` has the label `in`.
    pub fn source(&self) -> String {
        let text = |instruction| match instruction {
            Instruction::Nop => "nop".to_owned(),
            Instruction::Call => "call".to_owned(),
            Instruction::SetReference(local) => format!("aconst_null; astore {local}"),
            Instruction::SetInt(local) => format!("iconst_0; istore {local}"),
            Instruction::SetLong(local) => format!("lconst_0; lstore {local}"),
            Instruction::Use(local) => format!("aload {local}; pop"),
            Instruction::Keep(local) => format!("astore {local}"),
            Instruction::Branch(label) => format!("iconst_0; ifeq i{}", self.labels[label]),
            Instruction::Goto(label) => format!("goto i{}", self.labels[label]),
            Instruction::Jsr(label) => format!("jsr i{}", self.labels[label]),
            Instruction::Ret(local, _) => format!("ret {local}"),
            Instruction::Throw => "aconst_null; athrow".to_owned(),
            Instruction::Return => "return".to_owned(),
        };
        let code = self
            .code
            .iter()
            .enumerate()
            .map(|(index, &instruction)| format!("i{index}: {}\n", text(instruction)));
        let kind = |catches_all| if catches_all { "any" } else { "catch" };
        let handlers =
            self.handlers.iter().map(|&(from, to, at, all)| format!("{} i{from} i{to} i{at}\n", kind(all)));
        code.chain(handlers).collect()
    }

    fn label(&mut self) -> usize {
        self.labels.push(self.code.len());
        self.labels.len() - 1
    }

    fn place(&mut self, label: usize) {
        self.labels[label] = self.code.len();
    }

    fn block(&mut self, statements: &[Statement]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn scoped(&mut self, scope: Scope, statements: &[Statement]) {
        self.scopes.push(scope);
        self.block(statements);
        self.scopes.pop();
    }

    fn statement(&mut self, statement: &Statement) {
        let (start, other, end) = (self.code.len(), self.label(), self.label());
        let temporary = VARIABLES + 2 * self.finally_depth;
        match statement {
            Statement::Simple(Instruction::SetReference(local) | Instruction::SetInt(local))
                if (VARIABLES..temporary).contains(local) => {}
            Statement::Simple(instruction) => self.code.push(*instruction),
            Statement::If(then, otherwise) => {
                self.code.push(Instruction::Branch(other));
                self.block(then);
                self.code.push(Instruction::Goto(end));
                self.place(other);
                self.block(otherwise);
            }
            Statement::Loop(body) => {
                self.scoped(Scope::Loop { head: other, end }, body);
                self.code.push(Instruction::Branch(other));
            }
            Statement::Catch(body, handler) => {
                self.block(body);
                self.code.push(Instruction::Goto(end));
                self.handlers.push((start, self.code.len(), self.code.len(), false));
                self.code.push(Instruction::Keep(3));
                self.block(handler);
            }
            Statement::Finally(body, cleanup) => {
                self.finally_depth += 1;
                self.code.push(Instruction::Call);
                self.scoped(Scope::Try { subroutine: other }, body);
                let guarded_to = self.code.len();
                self.code.extend([Instruction::Jsr(other), Instruction::Goto(end)]);
                self.handlers.push((start, guarded_to, self.code.len(), true));
                self.code.extend([Instruction::Keep(temporary), Instruction::Jsr(other)]);
                self.code.extend([Instruction::Use(temporary), Instruction::Throw]);
                self.place(other);
                self.code.push(Instruction::Keep(temporary + 1));
                self.block(cleanup);
                self.code.push(Instruction::Ret(temporary + 1, other));
                self.finally_depth -= 1;
            }
            Statement::Break | Statement::Continue | Statement::Return => self.exit(statement),
        }
        self.place(end);
    }

    /// Runs each `finally` on the way out. Outside a loop, `break` and `continue` return.
    fn exit(&mut self, statement: &Statement) {
        for scope in self.scopes.iter().rev() {
            match (*scope, statement) {
                (Scope::Try { subroutine }, _) => self.code.push(Instruction::Jsr(subroutine)),
                (Scope::Loop { end: target, .. }, Statement::Break)
                | (Scope::Loop { head: target, .. }, Statement::Continue) => {
                    return self.code.push(Instruction::Goto(target));
                }
                (Scope::Loop { .. }, _) => {}
            }
        }
        self.code.push(Instruction::Return);
    }
}

//! Methods written as text.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::bytecode::jvm::{Layout, OPCODES, WIDE};
use crate::slots::*;

/// The constant pool of every test. An operand names an entry by its text.
const POOL: &[&str] =
    &["-", "class", "int", "long", "string", "I", "J", "[I", "()V", "()I", "()[I", "([I)V", "(J[I)D", "indy"];

static CONSTANTS: LazyLock<Vec<Constant>> = LazyLock::new(|| {
    let constant = |text: &&str| match *text {
        "-" => Constant::Other,
        "class" => Constant::Class,
        "int" => Constant::Loadable(Kind::Int),
        "long" => Constant::Loadable(Kind::Long),
        "string" => Constant::Loadable(Kind::Reference),
        "indy" => Constant::CallSite(Signature::parse(b"(I)[I").unwrap()),
        text if text.starts_with('(') => Constant::Method(Signature::parse(text.as_bytes()).unwrap()),
        text => Constant::Field(Kind::parse(text.as_bytes()).unwrap()),
    };
    POOL.iter().map(constant).collect()
});

/// Assembled statements, which `;` or a line end separates: `label: name operand...`, `call` for a
/// call without arguments, and `catch FROM TO HANDLER` or `any FROM TO HANDLER` for a handler.
pub struct Program {
    pub code: Vec<u8>,
    handlers: Vec<Handler>,
    labels: HashMap<String, usize>,
}

impl Program {
    pub fn new(source: &str) -> Self {
        let first_pass = Self::assemble(source, &HashMap::new());
        Self::assemble(source, &first_pass.labels)
    }

    pub fn at(&self, label: &str) -> usize {
        self.labels[label]
    }

    /// As `static void f(Object, int)`, with ten locals and a stack of eight.
    pub fn method(&self) -> Method<'_> {
        Method {
            signature: Signature::parse(b"(Ljava/lang/Object;I)V").unwrap(),
            is_static: true,
            is_synchronized: false,
            max_locals: 10,
            max_stack: 8,
            code: &self.code,
            handlers: self.handlers.clone(),
            constants: &CONSTANTS,
        }
    }

    pub fn analysis(&self) -> Analysis<'_> {
        Analysis::of(&self.method()).unwrap()
    }

    /// What `read` finds in each map at a label.
    pub fn read<T>(&self, analysis: &Analysis<'_>, label: &str, read: impl Fn(&Map<'_>) -> T) -> Vec<T> {
        let mut found = Vec::new();
        each_site(analysis, |site| {
            found.extend(site.maps().filter(|_| site.offset() == self.at(label)).map(|map| read(&map)));
        });
        found
    }

    fn assemble(source: &str, known: &HashMap<String, usize>) -> Self {
        let mut program = Self { code: Vec::new(), handlers: Vec::new(), labels: HashMap::new() };
        let offset = |label: &str| label.parse().unwrap_or_else(|_| known.get(label).copied().unwrap_or(0));
        for statement in source.split([';', '\n']) {
            let mut words: Vec<_> = statement.split_whitespace().collect();
            while let Some(label) = words.first().and_then(|word| word.strip_suffix(':')) {
                program.labels.insert(label.to_owned(), program.code.len());
                words.remove(0);
            }
            match words[..] {
                [] => {}
                [kind @ ("catch" | "any"), from, to, handler] => {
                    let covers = offset(from)..offset(to);
                    program.handlers.push(Handler {
                        covers,
                        target: offset(handler),
                        catches_all: kind == "any",
                    });
                }
                ["call"] => program.emit("invokestatic", &["()V"], offset),
                [name, ref operands @ ..] => program.emit(name, operands, offset),
            }
        }
        program
    }

    fn emit(&mut self, name: &str, operands: &[&str], offset: impl Fn(&str) -> usize) {
        let &(opcode, _, layout) = OPCODES.iter().find(|row| row.1 == name).expect(name);
        let here = self.code.len();
        let number = |index: usize| {
            let text = operands[index];
            POOL.iter().position(|entry| *entry == text).unwrap_or_else(|| text.parse().unwrap())
        };
        let branch = |index: usize| offset(operands[index]).wrapping_sub(here);
        let is_wide = layout == Layout::Local && number(0) > 255;
        let padding = (0, 3 - here % 4);
        let fields = match layout {
            Layout::Bare | Layout::Wide => vec![],
            Layout::Local if is_wide => vec![(number(0), 2)],
            Layout::Byte | Layout::Local | Layout::NarrowConstant | Layout::ArrayType => vec![(number(0), 1)],
            Layout::Short | Layout::Constant => vec![(number(0), 2)],
            Layout::Increment => vec![(number(0), 1), (1, 1)],
            Layout::Call => vec![(number(0), 2), (0, 2)],
            Layout::Dimensions => vec![(number(0), 2), (number(1), 1)],
            Layout::Branch => vec![(branch(0), 2)],
            Layout::FarBranch => vec![(branch(0), 4)],
            Layout::TableSwitch => vec![padding, (branch(0), 4), (0, 4), (0, 4), (branch(1), 4)],
            Layout::LookupSwitch => vec![padding, (branch(0), 4), (1, 4), (0, 4), (branch(1), 4)],
        };
        self.code.extend(is_wide.then_some(WIDE).into_iter().chain([opcode]));
        for (value, bytes) in fields {
            self.code.extend(&(value as u64).to_be_bytes()[8 - bytes..]);
        }
    }
}

pub fn each_site(analysis: &Analysis<'_>, mut visit: impl FnMut(Site<'_>)) {
    let Ok(()) = analysis.try_for_each(|site| {
        visit(site);
        Ok::<_, std::convert::Infallible>(())
    });
}

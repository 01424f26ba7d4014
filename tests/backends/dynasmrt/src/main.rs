//! dynasmrt, with registers, displacements and immediates given at run time.
//!
//! `dynasm!` assembles while the adapter is compiled, so each form and each kind of address is an arm of its own.

#[path = "../../x86_adapter.rs"]
mod adapter;
#[macro_use]
mod shapes;
mod rows;

use adapter::number;
use dynasmrt::VecAssembler;
use dynasmrt::x64::X64Relocation;
use serde_json::Value;

type Assembler = VecAssembler<X64Relocation>;

/// Named as `dynasm!` names them, so that one word serves as pattern and as syntax.
#[derive(Clone, Copy)]
enum Operand {
    Rb(u8),
    Rw(u8),
    Rd(u8),
    Rq(u8),
    Rx(u8),
    Ry(u8),
    /// With its size in bits.
    Memory(u64, Address),
    Immediate(i64),
}

#[derive(Clone, Copy)]
enum Address {
    Based { base: u8, disp: i32 },
    Indexed { base: u8, index: u8, scale: u64, disp: i32 },
    Rip { disp: i32 },
}

fn address(memory: &Value) -> Option<Address> {
    let disp = memory["disp"].as_i64()?.try_into().ok()?;
    let base = || number(&memory["base"], "gpr64");
    Some(match &memory["index"] {
        Value::Null if memory["base"]["class"] == "rip" => Address::Rip { disp },
        Value::Null => Address::Based { base: base()?, disp },
        index => Address::Indexed {
            base: base()?,
            index: number(index, "gpr64")?,
            scale: memory["scale"].as_u64()?,
            disp,
        },
    })
}

fn operand(operand: &Value) -> Option<Operand> {
    use Operand::*;
    match (operand["kind"].as_str()?, operand["class"].as_str()) {
        ("mem", _) => Some(Memory(operand["size"].as_u64().unwrap_or(0), address(operand)?)),
        ("imm", _) => operand["value"].as_i64().map(Immediate),
        (_, Some(class @ "gpr8")) => number(operand, class).map(Rb),
        (_, Some(class @ "gpr16")) => number(operand, class).map(Rw),
        (_, Some(class @ "gpr32")) => number(operand, class).map(Rd),
        (_, Some(class @ "gpr64")) => number(operand, class).map(Rq),
        (_, Some(class @ "xmm")) => number(operand, class).map(Rx),
        (_, Some(class @ "ymm")) => number(operand, class).map(Ry),
        _ => None,
    }
}

fn encode(input: &Value) -> Option<Vec<u8>> {
    let operands =
        input["operands"].as_array().filter(|_| adapter::is_plain(input) && input["prefix"].is_null())?;
    let operands: Vec<Operand> = operands.iter().map(operand).collect::<Option<_>>()?;
    let mut rows =
        rows::ROWS.iter().copied().flatten().filter(|(mnemonic, _)| input["mnemonic"] == *mnemonic);
    let mut out = Assembler::new(0);
    rows.find_map(|(_, emit)| emit(&mut out, &operands))?;
    out.finalize().ok()
}

fn main() -> std::io::Result<()> {
    adapter::serve("dynasmrt", encode)
}

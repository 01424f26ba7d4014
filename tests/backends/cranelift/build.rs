//! Turns Cranelift's own instruction list into the adapter's table, so that every row is reached.

use std::path::Path;
use std::{env, fs, io};

use cranelift_assembler_x64_meta::dsl::{Inst, Location, OperandKind};
use cranelift_assembler_x64_meta::instructions;

/// The rows whose AT&T name is not Intel's name with a size after it.
#[rustfmt::skip]
const RENAMED: &[(&str, &str)] = &[
    ("cbtw", "cbw"), ("cwtl", "cwde"), ("cltq", "cdqe"), ("cwtd", "cwd"), ("cltd", "cdq"), ("cqto", "cqo"),
    ("movabs", "mov"), ("movslq", "movsxd"), ("movsb", "movsx"), ("movsw", "movsx"), ("movzb", "movzx"), ("movzw", "movzx"),
];

fn row(inst: &Inst) -> String {
    let mut written = 0;
    let mut fields = String::new();
    for operand in &inst.format.operands {
        let location = operand.location;
        let value = if operand.implicit || location == Location::xmm0 {
            "implied()".to_owned()
        } else {
            written += 1;
            format!("Field::read(&operands[{}], {})?", written - 1, location.bits())
        };
        fields += &format!("{location}: {value}, ");
    }
    if inst.has_trap {
        fields += "trap: TRAP";
    }
    let (mnemonic, is_locked) =
        inst.mnemonic.strip_prefix("lock_").map_or((&*inst.mnemonic, false), |rest| (rest, true));
    let mnemonic =
        RENAMED.iter().find(|(att, _)| mnemonic.starts_with(att)).map_or(mnemonic, |(_, intel)| intel);
    let (name, shifts_by_one) = (inst.name(), inst.format.name == "M1");
    format!(
        "Row {{ mnemonic: {mnemonic:?}, is_locked: {is_locked}, shifts_by_one: {shifts_by_one}, operands: {written}, \
         make: |{}| Some(Inst::{name}(inst::{name} {{ {fields} }})) }},\n",
        if written == 0 { "_" } else { "operands" },
    )
}

/// Intel syntax has no plain spelling for a 16-bit `push` of a constant, nor for a `nop` of a given length.
fn has_spelling(inst: &Inst) -> bool {
    let has_immediate =
        inst.format.locations().any(|location| matches!(location.kind(), OperandKind::Imm(_)));
    !(inst.mnemonic == "pushw" && has_immediate || inst.mnemonic == "nop" && inst.format.name != "ZO")
}

fn main() -> io::Result<()> {
    let rows: String = instructions::list().iter().filter(|inst| has_spelling(inst)).map(row).collect();
    let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("rows.rs"), format!("&[\n{rows}]"))
}

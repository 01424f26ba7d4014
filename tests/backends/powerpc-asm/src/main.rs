//! An adapter for the crate `powerpc-asm`.

use std::io::{self, BufRead};

use powerpc_asm::{Argument, ArgumentError, Arguments, assemble};
use serde_json::{Value, json};

fn main() -> io::Result<()> {
    let mut requests = io::stdin().lock().lines();
    requests.next().transpose()?;
    println!("{}", json!({"protocol": 1, "name": "powerpc-asm 0.4.1", "suites": ["ppc-insn"]}));
    for request in requests {
        let request: Value = serde_json::from_str(&request?)?;
        let mut reply = answer(&request["input"]);
        reply["id"] = request["id"].clone();
        println!("{reply}");
    }
    Ok(())
}

fn answer(input: &Value) -> Value {
    // Only a register in the wrong place is written with its class.
    if input["asm"].as_str().is_some_and(|text| text.contains('%')) {
        return json!({"unsupported": "its operands are bare numbers"});
    }
    let (Some(mnemonic), Some(arguments)) = (input["mnemonic"].as_str(), arguments(&input["operands"]))
    else {
        return json!({"unsupported": "it takes at most five operands of 32 bits"});
    };
    match assemble(mnemonic, &arguments) {
        Ok(word) => json!({"output": {"words": [format!("{word:08x}")]}}),
        // The crate covers an older ISA, which lacks many instructions and optional operands.
        Err(error @ (ArgumentError::UnknownMnemonic | ArgumentError::ArgCount { .. })) => {
            json!({"unsupported": error.to_string()})
        }
        Err(error) => json!({"reject": error.to_string()}),
    }
}

/// The operands, if the crate's argument type can hold them unchanged.
fn arguments(operands: &Value) -> Option<Arguments> {
    let mut arguments = Arguments::default();
    for (index, operand) in operands.as_array()?.iter().enumerate() {
        let value = operand["value"].as_i64()?;
        let unsigned = u32::try_from(value).map(Argument::Unsigned);
        *arguments.get_mut(index)? = unsigned.or_else(|_| i32::try_from(value).map(Argument::Signed)).ok()?;
    }
    Some(arguments)
}

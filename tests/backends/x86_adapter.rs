//! The adapter protocol, for the x86 back ends that are written in Rust.

use std::io::{self, Write};
use std::panic;

use serde_json::{Value, json};

/// Gives `None` where the back end's API has no way to say the instruction. A panic is the back end's refusal.
pub type Encode = fn(input: &Value) -> Option<Vec<u8>>;

pub fn serve(name: &str, encode: Encode) -> io::Result<()> {
    panic::set_hook(Box::new(|_| {}));
    let mut out = io::stdout().lock();
    writeln!(out, "{}", json!({"protocol": 1, "name": name, "suites": ["x86-insn"]}))?;
    for line in io::stdin().lines().skip(1) {
        let request: Value = serde_json::from_str(&line?)?;
        let (id, input) = (&request["id"], &request["input"]);
        let reply = match panic::catch_unwind(|| encode(input)) {
            Ok(Some(bytes)) => {
                let digits: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
                json!({"id": id, "output": {"bytes": digits}})
            }
            Ok(None) => json!({"id": id, "unsupported": "the API cannot say it"}),
            Err(panic) => {
                json!({"id": id, "reject": panic.downcast_ref::<String>().map_or("panic", String::as_str)})
            }
        };
        out.write_all(format!("{reply}\n").as_bytes())?;
    }
    Ok(())
}

/// Whether the request is for 64 bits, with no mask, rounding, broadcast or segment.
pub fn is_plain(input: &Value) -> bool {
    let lacks = |value: &Value, members: &[&str]| members.iter().all(|member| value[member].is_null());
    let operands = input["operands"].as_array();
    input["bits"] == 64
        && lacks(input, &["mask", "zeroing", "rounding"])
        && operands.is_some_and(|all| all.iter().all(|operand| lacks(operand, &["broadcast", "segment"])))
}

/// The number of a register of this class, if it is among the first sixteen.
pub fn number(register: &Value, class: &str) -> Option<u8> {
    let number = register["number"].as_u64().filter(|number| *number < 16 && register["class"] == class)?;
    number.try_into().ok()
}

//! The misbehaving `addi` adapter of `tests/adapters/`, and a case file for it.

use std::ffi::OsString;

use serde_json::json;

use crate::repository;

/// `--`, and the adapter's command in this mode.
pub fn adapter(mode: &str) -> [OsString; 5] {
    let script = repository().join("tests/adapters/unruly.py");
    // -I ignores PYTHONUNBUFFERED, which would flush for the modes that must not.
    ["--".into(), "python3".into(), "-IS".into(), script.into(), mode.into()]
}

/// The cases `c0` to `c19`, which are `addi 3,4,0` to `addi 3,4,19`.
pub fn twenty_cases() -> String {
    let case = |value: u32| {
        let (input, output) =
            (json!({"asm": format!("addi 3,4,{value}")}), json!({"words": [format!("3864{value:04x}")]}));
        format!(
            "{}\n",
            json!({"id": format!("c{value}"), "suite": "ppc-insn", "input": input, "output": output})
        )
    };
    (0..20).map(case).collect()
}

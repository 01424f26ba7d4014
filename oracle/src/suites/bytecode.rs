crate::empty_suite!(Bytecode, "bytecode");

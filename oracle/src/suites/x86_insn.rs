crate::empty_suite!(X86Insn, "x86-insn");

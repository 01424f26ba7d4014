crate::empty_suite!(PpcInsn, "ppc-insn");

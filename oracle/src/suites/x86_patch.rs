crate::empty_suite!(X86Patch, "x86-patch");

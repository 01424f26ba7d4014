crate::empty_suite!(X86Snippet, "x86-snippet");

crate::empty_suite!(PpcField, "ppc-field");

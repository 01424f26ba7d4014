crate::empty_suite!(RefMap, "refmap");

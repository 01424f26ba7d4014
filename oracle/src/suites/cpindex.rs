crate::empty_suite!(CpIndex, "cpindex");

crate::empty_suite!(Graph, "graph");
crate::empty_suite!(GraphJdk16, "graph-jdk16");
crate::empty_suite!(GraphGraalVm22, "graph-graalvm22");

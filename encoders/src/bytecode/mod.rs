//! JVM and Dex bytecode.

//! Which frame slots of a JVM method hold references.

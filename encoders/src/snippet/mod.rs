//! OpenJ9's x86 unresolved-data snippet.

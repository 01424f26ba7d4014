//! The patch checker.

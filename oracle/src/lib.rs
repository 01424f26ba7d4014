//! A conformance suite for JIT back ends: answers that are independent of the back end, and the
//! name of the field that is wrong.
//!
//! Most people use the `jit-oracle` program. A back end written in Rust can instead implement
//! [`BackEnd`] and call [`assert_conforms`] from a `#[test]`.
//!
//! The items on this page are the library's stable interface. The modules are public only for the
//! program and its tests, and change freely.

#[doc(hidden)]
pub mod adapter;
#[doc(hidden)]
pub mod case;
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod corpus;
#[doc(hidden)]
pub mod execute;
#[doc(hidden)]
pub mod hex;
#[doc(hidden)]
pub mod jvm;
#[doc(hidden)]
pub mod listing;
#[doc(hidden)]
pub mod patch;
#[doc(hidden)]
pub mod picture;
#[doc(hidden)]
pub mod raw_code;
#[doc(hidden)]
pub mod report;
#[doc(hidden)]
pub mod rng;
#[doc(hidden)]
pub mod schema;
#[doc(hidden)]
pub mod suite;
#[doc(hidden)]
pub mod suites;
#[doc(hidden)]
pub mod system;
#[doc(hidden)]
pub mod verify;
#[doc(hidden)]
pub mod witness;
#[doc(hidden)]
pub mod x86;

pub use report::{Finding, Report, Status, Summary, Verdict};
pub use verify::in_process::{BackEnd, Response, assert_conforms, verify_in_process};
pub use verify::{Options, Selection};

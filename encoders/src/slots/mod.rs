//! Which slots of a JVM frame hold references, found by data-flow analysis of a method's bytecode.
//!
//! # What a map says
//!
//! Slots are the locals and then the operand stack; a `long` or `double` takes two. A slot is a
//! reference at an instruction if it holds one on every path there. `null` and objects that await
//! their constructor count. Maps go by type, so they include dead references; [`Liveness`] tells which
//! ones a VM may drop.
//!
//! # Subroutines
//!
//! What the body of a `jsr` finds in a slot depends on who called it, so each *call chain* is analysed
//! by itself. An instruction belongs to a subroutine for as long as a `ret` may still use that
//! subroutine's return address. Code that has left by a jump, a `return` or an exception can never see
//! its caller again, and has one map for all callers, like any other join of paths. A collector that
//! follows the return addresses of a [packed table](Analysis::table) therefore reads only valid ones.
//!
//! # What is checked
//!
//! As much as a map relies on: the kind of every operand, the height of the stack, and that locals,
//! constants, branches and handlers exist. Classes, access and initialisation are not checked.
//!
//! ```
//! use jit_encoders::slots::{Analysis, Constant, Method, Points, Signature};
//!
//! // static void f(int n, Object o) { g(o); }
//! let constants = [Constant::Other, Constant::Method(Signature::parse(b"(Ljava/lang/Object;)V").unwrap())];
//! let method = Method {
//!     signature: Signature::parse(b"(ILjava/lang/Object;)V").unwrap(),
//!     is_static: true,
//!     is_synchronized: false,
//!     max_locals: 2,
//!     max_stack: 1,
//!     code: &[0x2b, 0xb8, 0x00, 0x01, 0xb1],
//!     handlers: Vec::new(),
//!     constants: &constants,
//! };
//! let table = Analysis::of(&method)?.table(Points::Calls)?;
//! assert_eq!(table.merge(2, &[])?.references, [1, 2]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod code;
mod error;
mod flow;
mod frame;
mod limits;
mod liveness;
mod method;
mod pack;
mod rules;
mod sites;
#[cfg(test)]
mod tests;
mod value;

pub use error::{Error, Fault};
pub use flow::Analysis;
pub use limits::{Limits, MAX_CODE_BYTES, MAX_NESTING};
pub use liveness::Liveness;
pub use method::{Constant, Handler, Method, Signature};
pub use sites::{Map, Points, Site};
pub use value::{Kind, Value};

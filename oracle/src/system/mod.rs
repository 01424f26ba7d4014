//! Files, child processes and signals: all that the oracle asks of the operating system.

pub mod cleanup;
mod input;
mod output;
mod process;
mod progress;
pub mod tool;

pub use input::{Block, LONGEST_LINE, TextFile};
pub use output::{OutputFile, Scratch, ensure_apart, is_stdout, print};
pub use process::{ChildGroup, Finished, describe_exit, run, run_checked};
pub use progress::progress_bar;
pub use tool::Tool;

use anyhow::{Result, bail};

use crate::report::Status;

/// Assemble Power text into raw bytes
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    bail!("this command is not built yet")
}

use anyhow::{Result, bail};

use crate::report::Status;

/// List bytecode
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Status> {
    bail!("this command is not built yet")
}

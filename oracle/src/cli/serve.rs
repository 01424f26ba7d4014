use anyhow::Result;

use crate::adapter::protocol::Greeting;
use crate::adapter::serve;
use crate::case::Reply;
use crate::report::Status;
use crate::suites::{self, SUITES};

/// Answer requests with the reference encoders, as an adapter would
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jit-oracle verify -- jit-oracle serve")]
pub struct Args {}

pub fn run() -> Result<Status> {
    let greeting = Greeting::new("jit-oracle reference", SUITES.iter().map(|suite| suite.name()));
    serve(&greeting, |request| match suites::named(&request.suite) {
        Ok(suite) => suite.serve(request.input),
        Err(unknown) => Reply::Unsupported(unknown.to_string()),
    })?;
    Ok(Status::Clean)
}

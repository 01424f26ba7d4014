use anyhow::Result;

use crate::report::Status;
use crate::schema::Format;
use crate::system::print;

/// Print the JSON Schema of a format
#[derive(clap::Args)]
#[command(after_help = "Example:\n  jit-oracle schema reply > reply.schema.json")]
pub struct Args {
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    print(&format!("{:#}\n", args.format.schema())).map(|()| Status::Clean)
}

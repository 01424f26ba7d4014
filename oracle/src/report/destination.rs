//! The options that say where a report goes.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use super::{Report, Status, html, junit, text};
use crate::system::{OutputFile, print};

#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Write the report as JSON (- for stdout, in place of the text)
    #[arg(long, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the report as JUnit XML
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write the report as one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

type Render = fn(&Report) -> Result<String>;

/// The report's files, opened before the run so that a bad path does not waste it.
pub struct ReportFiles(Vec<(OutputFile, Render)>);

impl ReportArgs {
    pub fn open(&self) -> Result<ReportFiles> {
        let json: Render = |report| Ok(serde_json::to_string_pretty(report)? + "\n");
        let formats = [(&self.json, json), (&self.junit, junit::render), (&self.html, html::render)];
        let mut files = Vec::new();
        for (index, &(path, render)) in formats.iter().enumerate() {
            let Some(name) = path else { continue };
            ensure!(
                formats[..index].iter().all(|other| other.0 != path),
                "two reports go to {}",
                name.display()
            );
            files.push((OutputFile::create(name)?, render));
        }
        Ok(ReportFiles(files))
    }
}

impl ReportFiles {
    /// Writes every rendering, even if one fails, and gives the run's status.
    pub fn write(self, report: &Report) -> Result<Status> {
        let stdout_is_taken = self.0.iter().any(|(file, _)| file.is_stdout());
        let written: Vec<Result<()>> =
            self.0.into_iter().map(|(file, render)| file.finish(render(report)?.as_bytes())).collect();
        if !stdout_is_taken {
            print(&text::Coloured(report).to_string())?;
        }
        written.into_iter().collect::<Result<()>>().map(|()| report.status())
    }
}

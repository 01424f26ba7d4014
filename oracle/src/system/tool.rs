//! Other people's programs: where to find them, and what to install when they are missing.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result};

use super::run;

pub struct Tool {
    pub name: &'static str,
    /// Completes "to get it, ...".
    pub remedy: &'static str,
    place: Place,
    /// Empty for a file that is not a program, whose real name then serves as its version.
    version_arguments: &'static [&'static str],
    found: OnceLock<Option<PathBuf>>,
}

enum Place {
    /// On the PATH, under the first of these names that exists.
    Path(&'static [&'static str]),
    /// On the PATH under the tool's name, or under a plain name if its help shows the right target.
    Binutils { plain: &'static str, help_mentions: &'static str },
    /// At `inside`, below the path that an environment variable gives, or else below a default.
    Setting { variable: &'static str, default: Option<&'static str>, inside: &'static str },
}

impl Tool {
    const fn new(name: &'static str, place: Place, remedy: &'static str) -> Self {
        Self { name, remedy, place, version_arguments: &["--version"], found: OnceLock::new() }
    }

    pub const fn on_path(names: &'static [&'static str], remedy: &'static str) -> Self {
        Self::new(names[0], Place::Path(names), remedy)
    }

    /// `inside` is empty when the variable names the file itself.
    pub const fn by_setting(
        name: &'static str,
        variable: &'static str,
        default: Option<&'static str>,
        inside: &'static str,
        remedy: &'static str,
    ) -> Self {
        Self::new(name, Place::Setting { variable, default, inside }, remedy)
    }

    const fn binutils(
        name: &'static str,
        plain: &'static str,
        help_mentions: &'static str,
        remedy: &'static str,
    ) -> Self {
        Self::new(name, Place::Binutils { plain, help_mentions }, remedy)
    }

    #[must_use]
    pub const fn version_arguments(mut self, arguments: &'static [&'static str]) -> Self {
        self.version_arguments = arguments;
        self
    }

    pub fn path(&self) -> Result<&Path> {
        let found = self.found.get_or_init(|| self.locate());
        found.as_deref().with_context(|| format!("{} was not found; to get it, {}", self.name, self.remedy))
    }

    /// A command for the tool, whose messages will be in English.
    pub fn command(&self) -> Result<Command> {
        let mut command = Command::new(self.path()?);
        command.env("LC_ALL", "C");
        Ok(command)
    }

    /// The first line of the tool's own account of its version that holds a number.
    pub fn version(&self) -> Result<String> {
        if self.version_arguments.is_empty() {
            return Ok(self.path()?.canonicalize()?.file_name().unwrap_or_default().display().to_string());
        }
        let said = says(self.command()?.args(self.version_arguments))?;
        let is_version =
            |line: &&str| line.contains(|c: char| c.is_ascii_digit()) && !line.starts_with("Picked up");
        Ok(said.lines().find(is_version).unwrap_or("unknown").trim().to_owned())
    }

    fn locate(&self) -> Option<PathBuf> {
        match self.place {
            Place::Path(names) => names.iter().find_map(|name| which::which(name).ok()),
            Place::Binutils { plain, help_mentions } => which::which(self.name).ok().or_else(|| {
                let path = which::which(plain).ok()?;
                says(Command::new(&path).arg("--help")).ok()?.contains(help_mentions).then_some(path)
            }),
            Place::Setting { variable, default, inside } => {
                let base = std::env::var_os(variable).map(PathBuf::from).or(default.map(PathBuf::from))?;
                let path = if inside.is_empty() { base } else { base.join(inside) };
                std::path::absolute(path).ok().filter(|path| path.exists())
            }
        }
    }
}

fn says(command: &mut Command) -> Result<String> {
    let finished = run(command, &[], Duration::from_secs(60))?;
    Ok(String::from_utf8_lossy(&finished.stdout).into_owned() + &finished.stderr)
}

const X86: &str = "install Debian's binutils (binutils-x86-64-linux-gnu on other processors)";
const PPC64: &str = "install Debian's binutils-powerpc64-linux-gnu";
const PPC64LE: &str = "install Debian's binutils-powerpc64le-linux-gnu";
const QEMU: &str = "install Debian's qemu-user";

pub static X86_AS: Tool = Tool::binutils("x86_64-linux-gnu-as", "as", "--x32", X86);
pub static X86_LD: Tool = Tool::binutils("x86_64-linux-gnu-ld", "ld", "elf64-x86-64", X86);
pub static X86_OBJDUMP: Tool = Tool::binutils("x86_64-linux-gnu-objdump", "objdump", "elf64-x86-64", X86);
pub static PPC64_AS: Tool = Tool::binutils("powerpc64-linux-gnu-as", "as", "-mpower10", PPC64);
pub static PPC64_LD: Tool = Tool::binutils("powerpc64-linux-gnu-ld", "ld", "elf64-powerpc", PPC64);
pub static PPC64_OBJDUMP: Tool =
    Tool::binutils("powerpc64-linux-gnu-objdump", "objdump", "elf64-powerpc", PPC64);
pub static PPC64LE_AS: Tool = Tool::binutils("powerpc64le-linux-gnu-as", "as", "-mpower10", PPC64LE);
pub static PPC64LE_LD: Tool = Tool::binutils("powerpc64le-linux-gnu-ld", "ld", "elf64-powerpcle", PPC64LE);
pub static QEMU_X86_64: Tool = Tool::on_path(&["qemu-x86_64", "qemu-x86_64-static"], QEMU);
pub static QEMU_I386: Tool = Tool::on_path(&["qemu-i386", "qemu-i386-static"], QEMU);
pub static QEMU_PPC64: Tool = Tool::on_path(&["qemu-ppc64", "qemu-ppc64-static"], QEMU);
pub static QEMU_PPC64LE: Tool = Tool::on_path(&["qemu-ppc64le", "qemu-ppc64le-static"], QEMU);

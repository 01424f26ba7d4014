//! The `jit-oracle` program again, where this package's tests can find it.

fn main() -> std::process::ExitCode {
    jit_oracle::cli::main()
}

//! The `eigencut` binary.

fn main() -> std::process::ExitCode {
    eigencut_cli::run(std::env::args_os()).into()
}

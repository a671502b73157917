//! The `eigencut` binary.

#[global_allocator]
static ALLOCATOR: eigencut::runtime::memory::Guarded = eigencut::runtime::memory::Guarded;

fn main() -> std::process::ExitCode {
    // With this signal caught, a write beyond `ulimit -f` fails as any other does.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    eigencut_cli::run(std::env::args_os()).into()
}

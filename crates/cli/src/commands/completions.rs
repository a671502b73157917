//! `eigencut completions`.

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Cli, outputs};

const EXAMPLES: &str = "\
Examples:
  source <(eigencut completions bash)                              in ~/.bashrc
  source <(eigencut completions zsh)                               in ~/.zshrc, after compinit
  eigencut completions fish > ~/.config/fish/completions/eigencut.fish";

/// Print a script that completes commands and options in a shell
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "eigencut", &mut script);
    outputs::print(str::from_utf8(&script)?)
}

//! `eigencut experiment`.

use std::path::PathBuf;

use eigencut_lab::Named;

use crate::Session;
use crate::status::Usage;

const EXAMPLES: &str = "\
Examples:
  eigencut experiment threshold --out runs/threshold
  eigencut experiment threshold --nodes 1e4,1e6 --gaps 1.2,1.3,1.5 --trials 100,30 --out runs/large
  eigencut experiment faa out.maayan-faa --out runs/faa";

/// Run an experiment, and write its table and plots
///
/// Trials are saved as they finish. The same command carries on after an interruption, to the same results.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(subcommand)]
    experiment: Named,

    /// The folder for the results (required): new, empty, or from this same run
    #[arg(long, global = true, value_name = "FOLDER")]
    out: Option<PathBuf>,

    /// Seeds every trial
    #[arg(long, global = true, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let folder = args.out.as_ref().ok_or_else(|| Usage("name a folder for the results with --out".into()))?;
    let files = args.experiment.run(folder, args.seed, &session.context)?;
    session.tell(&format!("Wrote {} in {}\n", files.join(", "), folder.display()));
    Ok(())
}

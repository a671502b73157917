//! The `eigencut` command line, as a library so that other programs can offer it too.

mod args;
mod commands;
mod groups;
mod labels;
mod outputs;
mod progress;
mod ranks;
mod status;

use std::ffi::OsString;
use std::io::Write;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use clap::Parser;
use eigencut::Context;
use eigencut::runtime::memory::on_exhaustion;

use crate::commands::Command;
use crate::progress::Progress;
use crate::ranks::Ranks;

const EXAMPLES: &str = "\
Examples:
  eigencut cluster edges.txt -o labels.tsv         choose k and cluster
  eigencut cluster edges.csv.gz -k 16 --report report.json
  eigencut cluster features.npy --points           cluster the rows of a table
  eigencut metrics edges.txt --labels labels.tsv   measure any tool's labels
  eigencut extract edges.txt --labels labels.tsv --clusters 3 | eigencut cluster -
  eigencut compare labels.tsv other.tsv            see which clusters match
  eigencut info edges.txt                          see how a file is read
  eigencut generate sbm --nodes 1e6 -a 6 -b 1 | eigencut cluster - -k 2
  eigencut experiment threshold --out runs/threshold

Exit status: 0 done, 1 bad input or I/O, 2 bad usage, 3 not converged.";

/// Spectral clustering for large sparse graphs.
#[derive(Parser)]
#[command(name = "eigencut", bin_name = "eigencut", version, after_help = EXAMPLES, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,

    /// The number of threads [default: one for each core]. Results do not depend on it
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=4096), help_heading = "Running")]
    threads: Option<u16>,

    /// Show no progress and no summary, only errors
    #[arg(long, global = true, help_heading = "Running")]
    quiet: bool,

    /// Give up with status 3 after this long
    #[arg(long, global = true, value_name = "SECONDS", value_parser = args::seconds, help_heading = "Running")]
    max_seconds: Option<Duration>,
}

/// What every command runs in.
struct Session<'a> {
    context: Context<'a>,
    progress: &'a Progress,
    ranks: Ranks,
    quiet: bool,
}

impl Session<'_> {
    /// Ends the display of progress, and shows text for people on standard error.
    fn tell(&self, text: &str) {
        self.progress.finish();
        if !self.quiet && self.ranks.leads() {
            // There is nowhere left to report a failure to write here.
            let _ = std::io::stderr().write_all(text.as_bytes());
        }
    }
}

/// Runs the command line, whose first item is the program's name, and returns the exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(error) => {
            let _ = error.print();
            return error.exit_code() as u8;
        }
    };
    let ranks = match cli.command.wants_mpi().then(Ranks::join).transpose() {
        Ok(ranks) => ranks.unwrap_or_default(),
        Err(error) => return status::conclude(Err(error)),
    };
    let progress = Progress::new(!cli.quiet && ranks.leads(), ranks.team().is_some());
    let deadline = cli.max_seconds.and_then(|limit| Instant::now().checked_add(limit));
    let context = Context { monitor: Some(&progress), deadline, team: ranks.team() };
    let session = Session { context, progress: &progress, ranks, quiet: cli.quiet };
    let threads = cli.threads.map(usize::from).or(ranks.cores());
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads.unwrap_or(0))
        .start_handler(|_| on_exhaustion(|_| status::out_of_memory()))
        .build();
    let result = std::thread::scope(|scope| {
        let (_running, ended) = mpsc::channel::<()>();
        if let Some(limit) = cli.max_seconds.filter(|_| ranks.leads()) {
            let progress = &progress;
            scope.spawn(move || enforce(limit, &ended, progress));
        }
        pool?.install(|| cli.command.run(&session))
    });
    progress.finish();
    ranks.finish(result)
}

/// Work stops by itself at the deadline and says how far it got, but a few steps, such as a dense decomposition,
/// cannot. If one overruns by much, this ends the process, unless the results are already being written.
fn enforce(limit: Duration, ended: &Receiver<()>, progress: &Progress) {
    let patience = limit.saturating_add((limit / 4).max(Duration::from_secs(2)));
    if ended.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) && !progress.is_writing() {
        progress.finish();
        let error = eigencut::clustering::Error::from(eigencut::runtime::Stopped::OutOfTime);
        std::process::exit(status::conclude(Err(error.into())).into());
    }
}

//! `eigencut experiment`.

use eigencut_lab::{Outcome, Request};
use eigencut_report::text;

use crate::{Session, outputs};

const EXAMPLES: &str = "\
Examples:
  eigencut experiment threshold --out runs/threshold
  eigencut experiment threshold --nodes 1e4,1e6 --gaps 1.2,1.3,1.5 --trials 100,30 --out runs/large
  eigencut experiment phase --blocks 3 --methods auto,bethe --figures png,pdf --out runs/three
  eigencut experiment detection --nodes 1e5 --snr 0.9,1.1,1.5 --trials 3 --out runs/detection
  eigencut experiment faa out.maayan-faa --out runs/faa";

/// Run an experiment, print its table, and write that and its plots
///
/// Trials are saved as they finish. The same command carries on after an interruption, to the same results. One with more
/// trials, points or methods adds to the folder.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    request: Request,
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let Outcome { table, folder, files, notices } = args.request.run(&session.context)?;
    session.progress.finish();
    outputs::print(&text::table(
        &Vec::from_iter(table.lines().map(|row| row.split(',').map(rounded).collect())),
        0,
    ))?;
    let notes = String::from_iter(notices.iter().map(|notice| format!("Note: {notice}.\n")));
    session.tell(&format!("Wrote {} in {}\n{notes}", files.join(", "), folder.display()));
    Ok(())
}

/// A long fraction keeps five digits.
fn rounded(field: &str) -> String {
    match field.parse::<f64>() {
        Ok(number) if field.len() > 10 && field.contains('.') && number.abs() < 1e-3 => {
            format!("{number:.4e}")
        }
        Ok(number) if field.len() > 10 && field.contains('.') => {
            format!("{number:.*}", (4.0 - number.abs().log10().floor()).max(0.0) as usize)
        }
        _ => field.into(),
    }
}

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
    outputs::print(&text::table(&readable(&table), 0))?;
    let notes = text::notes(&notices);
    session.tell(&format!("Wrote {} in {}\n{notes}", files.join(", "), folder.display()));
    Ok(())
}

/// The fields of a CSV table, rounded, and without the columns that have only a title.
fn readable(table: &str) -> Vec<Vec<String>> {
    let rows = Vec::from_iter(table.lines().map(|row| Vec::from_iter(row.split(','))));
    let columns = Vec::from_iter(
        (0..rows[0].len()).filter(|&column| rows[1..].iter().any(|row| !row[column].is_empty())),
    );
    rows.iter().map(|row| columns.iter().map(|&column| rounded(row[column])).collect()).collect()
}

/// A long fraction keeps five digits.
fn rounded(field: &str) -> String {
    let number = field.parse::<f64>().ok().filter(|_| field.len() > 6 && field.contains('.'));
    let short = number.and_then(|number| format!("{number:.4e}").parse::<f64>().ok());
    short.map_or_else(|| field.into(), |short| format!("{short:?}"))
}

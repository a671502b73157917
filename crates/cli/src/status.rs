//! From an error to a message and an exit status.

use std::io::{ErrorKind, Write};

use eigencut::clustering::Error as ClusterError;
use eigencut::eigen::{Error as SolverError, Limit};
use eigencut::graph::read::ReadError;
use eigencut::points::Error as PointsError;
use eigencut::runtime::Stopped;
use eigencut::sbm::Error as ModelError;
use eigencut_lab::Error as LabError;

/// A request that makes no sense, whatever the files hold.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// Shows the error, if there is one, and returns the exit status.
pub fn conclude(result: anyhow::Result<()>) -> u8 {
    let Err(error) = result else { return 0 };
    let advice = limit_reached(&error).map(|limit| match limit {
        Limit::Time if error.is::<LabError>() => "\nThe finished trials are saved, and the same command carries on.",
        Limit::Time => "\nTry a larger --max-seconds, a smaller -k or, for `eigen`, a larger --tol.",
        Limit::Iterations => {
            "\nTry a larger --max-iterations or, for `eigen`, a larger --tol or a normalised operator."
        }
        Limit::Precision => "\nTry a larger --tol.",
        Limit::Range => "\nThe weights differ too much in size. Try --operator normalized, or leave out the lightest edges.",
        _ => "",
    });
    let _ = writeln!(std::io::stderr(), "error: {error:#}{}", advice.unwrap_or_default());
    of(&error)
}

/// Ends the process without allocating. Of several threads that run out, the first keeps the lock and speaks for all.
pub fn out_of_memory() -> ! {
    let mut stderr = std::io::stderr().lock();
    let _ = stderr.write_all(b"error: out of memory; this process may have a limit, as from `ulimit -v`\n");
    std::process::exit(1)
}

pub fn of(error: &anyhow::Error) -> u8 {
    let impossible = |error: &ModelError| matches!(error, ModelError::Impossible(_));
    let misused = match error.downcast_ref() {
        Some(LabError::Parameters(_)) => true,
        Some(LabError::Model(error)) => impossible(error),
        _ => {
            error.is::<Usage>()
                || error.downcast_ref().is_some_and(impossible)
                || matches!(
                    error.downcast_ref(),
                    Some(ClusterError::SignNeedsTwo { .. } | ClusterError::Options(_))
                )
        }
    };
    match limit_reached(error) {
        Some(_) => 3,
        None => 1 + u8::from(misused),
    }
}

fn limit_reached(error: &anyhow::Error) -> Option<Limit> {
    let of_solver = |error: &SolverError| match error {
        SolverError::NotConverged(unconverged) => Some(unconverged.limit),
        _ => None,
    };
    let timed_out =
        error.downcast_ref::<ReadError>().is_some_and(|error| error.io == Some(ErrorKind::TimedOut));
    let timed_out =
        timed_out || matches!(error.downcast_ref(), Some(PointsError::Stopped(Stopped::OutOfTime)));
    let in_experiment =
        if let Some(LabError::Cluster(error)) = error.downcast_ref() { Some(error) } else { None };
    match error.downcast_ref().or(in_experiment) {
        Some(ClusterError::Solver(error)) => of_solver(error),
        Some(ClusterError::Stopped(Stopped::OutOfTime)) => Some(Limit::Time),
        _ => error.downcast_ref().and_then(of_solver).or(timed_out.then_some(Limit::Time)),
    }
}

//! What an experiment is, and running one.

use std::path::Path;

use eigencut::Context;
use eigencut::graph::write::{Destination, WriteError};
use eigencut::sbm::derive_seed;
use rayon::prelude::*;
use serde::Serialize;

use crate::store::Store;

/// A trial on up to this many matrix entries cannot keep the threads busy by itself.
const SMALL: f64 = 3e6;
/// The most trials in one experiment.
const MAX_TRIALS: usize = 10_000_000;

/// Why an experiment did not finish.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs, reason = "the messages describe the variants")]
pub enum Error {
    #[error("{0}")]
    Parameters(String),
    #[error("{folder}: {problem}")]
    Folder { folder: String, problem: String },
    #[error("cannot draw: {0}")]
    Plot(#[from] eigencut_report::plot::Error),
    #[error(transparent)]
    Write(#[from] WriteError),
    #[error(transparent)]
    Read(#[from] eigencut::graph::read::ReadError),
    #[error(transparent)]
    Model(#[from] eigencut::sbm::Error),
    #[error(transparent)]
    Cluster(#[from] eigencut::clustering::Error),
}

impl From<eigencut::eigen::Error> for Error {
    fn from(error: eigencut::eigen::Error) -> Self {
        Self::Cluster(error.into())
    }
}

/// A setting at which trials are run.
pub struct Point<S> {
    pub setting: S,
    pub trials: usize,
    /// About how many matrix entries a trial works on.
    pub entries: f64,
}

/// The numbers from all the trials at one setting.
pub struct Measured<S> {
    pub setting: S,
    pub trials: Vec<Vec<f64>>,
}

impl<S> Measured<S> {
    /// One of the numbers, from each trial.
    pub fn column(&self, index: usize) -> Vec<f64> {
        self.trials.iter().map(|trial| trial[index]).collect()
    }
}

/// The name and text of each file.
pub type Files = Vec<(&'static str, String)>;

/// The serialised form is the parameters, which decide whether a folder belongs to this run.
pub trait Experiment: Serialize + Sync {
    const NAME: &str;
    /// How many numbers a trial gives.
    const NUMBERS: usize;
    type Setting: Sync;

    fn points(&self) -> Result<Vec<Point<Self::Setting>>, Error>;
    fn trial(&self, setting: &Self::Setting, seed: u64, context: &Context) -> Result<Vec<f64>, Error>;
    fn report(&self, measured: &[Measured<Self::Setting>]) -> Result<Files, Error>;
}

/// Runs the trials that `folder` does not have yet, and writes the results. Returns the names of the files.
pub fn run<E: Experiment>(
    experiment: &E,
    folder: &Path,
    seed: u64,
    context: &Context,
) -> Result<Vec<&'static str>, Error> {
    let points = experiment.points()?;
    if points.iter().fold(0usize, |total, point| total.saturating_add(point.trials)) > MAX_TRIALS {
        return Err(Error::Parameters(format!("an experiment may have at most {MAX_TRIALS} trials")));
    }
    let (store, mut done) = Store::open(folder, E::NAME, experiment, seed, E::NUMBERS)?;
    let all = points
        .iter()
        .enumerate()
        .flat_map(|(index, point)| (0..point.trials).map(move |trial| (index, trial)));
    let (small, large): (Vec<_>, Vec<_>) =
        all.filter(|key| !done.contains_key(key)).partition(|key| points[key.0].entries <= SMALL);

    let work = |point: usize| points[point].entries as usize + 100_000;
    context.begin("running trials", Some(small.iter().chain(&large).map(|key| work(key.0) as u64).sum()));
    let run_trial = |&(point, trial): &(usize, usize)| {
        context.proceed().map_err(eigencut::clustering::Error::from)?;
        let seed = derive_seed(derive_seed(seed, point as u64), trial as u64);
        let numbers =
            experiment.trial(&points[point].setting, seed, &Context { monitor: None, ..*context })?;
        store.append((point, trial), &numbers)?;
        context.advance(work(point));
        Ok(((point, trial), numbers))
    };
    done.extend(small.iter().par_bridge().map(run_trial).collect::<Result<Vec<_>, Error>>()?);
    done.extend(large.iter().map(run_trial).collect::<Result<Vec<_>, Error>>()?);

    let gather = |(index, point): (usize, Point<E::Setting>)| Measured {
        trials: (0..point.trials).filter_map(|trial| done.remove(&(index, trial))).collect(),
        setting: point.setting,
    };
    write_files(folder, experiment.report(&points.into_iter().enumerate().map(gather).collect::<Vec<_>>())?)
}

pub fn write_files(folder: &Path, files: Files) -> Result<Vec<&'static str>, Error> {
    let write = |(name, text): (&'static str, String)| {
        Destination::check(&folder.join(name), &[])?.write(|out| out.write_all(text.as_bytes()))?.commit()?;
        Ok(name)
    };
    files.into_iter().map(write).collect()
}

/// A header, then the rows.
pub fn csv(header: &str, rows: impl IntoIterator<Item = String>) -> String {
    std::iter::once(header.to_owned()).chain(rows).map(|row| row + "\n").collect()
}

/// How many of these counts of errors are zero.
pub fn exact(errors: &[f64]) -> usize {
    errors.iter().filter(|&&errors| errors == 0.0).count()
}

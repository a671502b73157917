//! The experiments, one to a file, and the trials that several of them share.

mod dense;
mod detection;
mod faa;
mod histogram;
mod noise;
mod noisy;
mod perturbation;
mod phase;
mod recovery;
mod threshold;
mod z2;

use std::path::PathBuf;

use eigencut::Context;

use crate::Error;
use crate::experiment::{Outcome, Run};
use crate::files::Picture;

/// An experiment with its parameters, and where it goes.
#[derive(clap::Parser)]
#[command(about = None, long_about = None)]
pub struct Request {
    #[command(subcommand)]
    experiment: Named,

    /// The folder for the results (required): new, empty, or from an earlier run of this experiment
    #[arg(long, global = true, value_name = "FOLDER")]
    out: Option<PathBuf>,

    /// Seeds every trial
    #[arg(long, global = true, default_value_t = 0)]
    seed: u64,

    /// More formats for the figures, beside SVG
    #[arg(long, global = true, value_delimiter = ',', value_name = "FORMAT,…")]
    figures: Vec<Picture>,
}

#[derive(clap::Subcommand)]
enum Named {
    Threshold(threshold::Threshold),
    Phase(phase::Phase),
    Detection(detection::Detection),
    Histogram(histogram::Histogram),
    Dense(dense::Dense),
    Noise(noise::Noise),
    Z2(z2::Z2),
    Perturbation(perturbation::Perturbation),
    Faa(faa::Faa),
}

impl Request {
    /// Runs it in its folder, or carries on there.
    pub fn run(&self, context: &Context) -> Result<Outcome, Error> {
        let folder = self
            .out
            .as_ref()
            .ok_or_else(|| Error::Parameters("name a folder for the results with --out".into()))?;
        let run = Run { folder, seed: self.seed, pictures: &self.figures, context };
        match &self.experiment {
            Named::Threshold(experiment) => run.all(experiment),
            Named::Phase(experiment) => run.all(experiment),
            Named::Detection(experiment) => run.all(experiment),
            Named::Histogram(experiment) => run.all(experiment),
            Named::Dense(experiment) => run.all(experiment),
            Named::Noise(experiment) => run.all(experiment),
            Named::Z2(experiment) => run.all(experiment),
            Named::Perturbation(experiment) => run.all(experiment),
            Named::Faa(experiment) => experiment.run(run),
        }
    }
}

/// Two blocks need a few nodes each.
fn check_nodes(nodes: usize) -> Result<(), Error> {
    if nodes >= 8 {
        Ok(())
    } else {
        Err(Error::Parameters(format!("--nodes must be at least 8, not {nodes}")))
    }
}

/// Each size of graph with its number of trials.
fn with_trials(nodes: &[usize], trials: &[usize]) -> Result<impl Iterator<Item = (usize, usize)>, Error> {
    if [1, nodes.len()].contains(&trials.len()) {
        Ok(nodes.iter().copied().zip(trials.iter().copied().cycle()))
    } else {
        Err(Error::Parameters("give one number of --trials, or as many as there are --nodes".into()))
    }
}

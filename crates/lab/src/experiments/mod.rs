//! The experiments, one to a file, and the trials that several of them share.

mod dense;
mod faa;
mod histogram;
mod noise;
mod noisy;
mod perturbation;
mod phase;
mod recovery;
mod threshold;
mod z2;

use std::path::Path;

use eigencut::Context;

use crate::Error;
use crate::experiment::run;

/// An experiment with its parameters.
#[derive(clap::Subcommand)]
#[allow(missing_docs, reason = "the parameters' documentation is the help text")]
pub enum Named {
    Threshold(threshold::Threshold),
    Phase(phase::Phase),
    Histogram(histogram::Histogram),
    Dense(dense::Dense),
    Noise(noise::Noise),
    Z2(z2::Z2),
    Perturbation(perturbation::Perturbation),
    Faa(faa::Faa),
}

impl Named {
    /// Runs it in `folder`, or carries on there. Returns the names of the results.
    pub fn run(&self, folder: &Path, seed: u64, context: &Context) -> Result<Vec<&'static str>, Error> {
        match self {
            Self::Threshold(experiment) => run(experiment, folder, seed, context),
            Self::Phase(experiment) => run(experiment, folder, seed, context),
            Self::Histogram(experiment) => run(experiment, folder, seed, context),
            Self::Dense(experiment) => run(experiment, folder, seed, context),
            Self::Noise(experiment) => run(experiment, folder, seed, context),
            Self::Z2(experiment) => run(experiment, folder, seed, context),
            Self::Perturbation(experiment) => run(experiment, folder, seed, context),
            Self::Faa(experiment) => experiment.run(folder, seed, context),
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

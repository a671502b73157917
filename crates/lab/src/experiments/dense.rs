//! The sign method on dense graphs, over a grid of (p, q).

use eigencut::Context;

use super::noisy::{Noisy, grid_figure, table};
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::Files;
use crate::methods::Method;
use crate::parse::{count, probability};

pub const P_GRID: &str = "0.47,0.49,0.51,0.53,0.55,0.57,0.59,0.61";
pub const Q_GRID: &str = "0.39,0.41,0.43,0.45,0.47,0.49,0.51";

/// The error of the sign method on dense graphs, over a grid of probabilities
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Dense {
    /// The size of graph
    #[arg(long, default_value = "600", value_parser = count)]
    nodes: usize,

    /// The probabilities within blocks
    #[arg(short, value_delimiter = ',', default_value = P_GRID, value_parser = probability)]
    p: Vec<f64>,

    /// The probabilities between blocks
    #[arg(short, value_delimiter = ',', default_value = Q_GRID, value_parser = probability)]
    q: Vec<f64>,

    /// The graphs at each point
    #[arg(long, default_value = "40", value_parser = count)]
    trials: usize,
}

pub fn grid(
    nodes: usize,
    p: &[f64],
    q: &[f64],
    sigma: f64,
    trials: usize,
) -> impl Iterator<Item = Result<Point<Noisy>, Error>> {
    p.iter().flat_map(move |&p| q.iter().map(move |&q| Noisy { nodes, p, q, sigma }.point(trials)))
}

impl Experiment for Dense {
    const NAME: &str = "dense";
    const SWEPT: &[&str] = &["p", "q", "trials"];
    type Setting = Noisy;

    fn points(&self) -> Result<Vec<Point<Noisy>>, Error> {
        grid(self.nodes, &self.p, &self.q, 0.0, self.trials).collect()
    }

    fn trial(&self, setting: &Noisy, _: &[Method], seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        Ok(vec![setting.trial(seed, context)?.errors])
    }

    fn report(&self, measured: &[Measured<Noisy>]) -> Result<Files, Error> {
        Ok(vec![("results", table(measured)), ("dense", grid_figure(measured))])
    }
}

//! The entries of the second eigenvector, by true block.

use std::f64::consts::TAU;

use eigencut::Context;
use eigencut::sbm::theory::spiked_entries;
use eigencut_report::plot::{Axis, BLACK, Marks, Panel, curve};

use super::noisy::{Noisy, Outcome, table};
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files, csv};
use crate::methods::Method;
use crate::parse::{amount, count, probability};

const BINS: usize = 80;
/// The bins reach this far either way, and the outermost take what lies beyond.
const REACH: f64 = 3.0;
const BIN_WIDTH: f64 = 2.0 * REACH / BINS as f64;

/// Histograms of √n times the second eigenvector, by true block
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Histogram {
    /// The size of graph
    #[arg(long, default_value = "600", value_parser = count)]
    nodes: usize,

    /// The probabilities within blocks [default: 0.55 and 0.65, and 0.65 with σ = 0.4 and 1]
    #[arg(short, value_delimiter = ',', value_parser = probability)]
    p: Vec<f64>,

    /// The probability between blocks
    #[arg(short, default_value = "0.43", value_parser = probability)]
    q: f64,

    /// The levels of noise, each tried with each p
    #[arg(long, value_delimiter = ',', value_parser = amount)]
    sigmas: Vec<f64>,

    /// The graphs in each histogram
    #[arg(long, default_value = "100", value_parser = count)]
    trials: usize,
}

fn center(bin: usize) -> f64 {
    (bin as f64 + 0.5) * BIN_WIDTH - REACH
}

/// The density of one block's entries in each bin, as a share of all the entries.
fn densities(point: &Measured<Noisy>, block: usize) -> Vec<(f64, f64)> {
    let total = (point.trials.len() * point.setting.nodes) as f64 * BIN_WIDTH;
    (0..BINS)
        .map(|bin| (center(bin), point.column(1 + block * BINS + bin).iter().sum::<f64>() / total))
        .collect()
}

fn panel(point: &Measured<Noisy>) -> Panel {
    let (Noisy { p, sigma, .. }, (mean, deviation)) =
        (point.setting, spiked_entries(point.setting.strength()));
    let x = Axis::linear("√n · u₂", -REACH..REACH);
    let blocks = [0, 1].map(|block| densities(point, block));
    let y = Axis::linear("density", 0.0..1.45 * blocks.iter().flatten().map(|bar| bar.1).fold(0.0, f64::max));
    let normal = |mean: f64| {
        Marks::Line(curve(&x.range, |x| {
            (-((x - mean) / deviation).powi(2) / 2.0).exp() / (2.0 * deviation * TAU.sqrt())
        }))
    };
    let mut series: Vec<_> = blocks
        .into_iter()
        .enumerate()
        .map(|(block, bars)| Marks::Bars(BIN_WIDTH, bars).series(format!("block {block}"), block))
        .collect();
    series.extend([normal(mean).series("limit for large n", BLACK), normal(-mean).series("", BLACK)]);
    Panel::new(format!("p = {p}, σ = {sigma}: error rate {:.4}", point.error_rate().value), x, y, series)
}

impl Experiment for Histogram {
    const NAME: &str = "histogram";
    const SWEPT: &[&str] = &["p", "sigmas", "trials"];
    type Setting = Noisy;

    fn numbers() -> Vec<String> {
        let bins = (0..2 * BINS).map(|at| format!("block_{}_at_{:.4}", at / BINS, center(at % BINS)));
        std::iter::once("errors".into()).chain(bins).collect()
    }

    fn points(&self) -> Result<Vec<Point<Noisy>>, Error> {
        let or = |given: &[f64], default: f64| if given.is_empty() { vec![default] } else { given.to_vec() };
        let cases = match self.p.is_empty() && self.sigmas.is_empty() {
            true => vec![(0.55, 0.0), (0.65, 0.0), (0.65, 0.4), (0.65, 1.0)],
            false => or(&self.p, 0.65)
                .into_iter()
                .flat_map(|p| or(&self.sigmas, 0.0).into_iter().map(move |sigma| (p, sigma)))
                .collect(),
        };
        cases
            .into_iter()
            .map(|(p, sigma)| Noisy { nodes: self.nodes, p, q: self.q, sigma }.point(self.trials))
            .collect()
    }

    /// The errors, then each block's counts. The vector's sign is chosen to make block 0 positive.
    fn trial(&self, setting: &Noisy, _: &[Method], seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        let Outcome { errors, vector, truth } = setting.trial(seed, context)?;
        let overlap: f64 =
            vector.iter().zip(&truth).map(|(entry, &block)| if block == 0 { *entry } else { -entry }).sum();
        let scale = (self.nodes as f64).sqrt().copysign(overlap);
        let mut numbers = vec![0.0; 1 + 2 * BINS];
        numbers[0] = errors;
        for (entry, block) in vector.iter().zip(truth) {
            numbers[1
                + block as usize * BINS
                + (((scale * entry + REACH) / BIN_WIDTH) as usize).min(BINS - 1)] += 1.0;
        }
        Ok(numbers)
    }

    fn report(&self, measured: &[Measured<Noisy>]) -> Result<Files, Error> {
        let bins = measured.iter().flat_map(|point| {
            let Noisy { p, sigma, .. } = point.setting;
            (0..2).flat_map(move |block| {
                densities(point, block)
                    .into_iter()
                    .map(move |(x, density)| format!("{p},{sigma},{block},{x:.4},{density:.6}"))
            })
        });
        let caption = format!(
            "Two equal blocks, n = {}, q = {}, {} graphs in each panel.",
            self.nodes, self.q, self.trials
        );
        Ok(vec![
            ("results", table(measured)),
            ("bins", csv("p,sigma,block,center,density", bins)),
            ("histogram", Content::Figure(measured.iter().map(panel).collect(), caption)),
        ])
    }
}

//! The sign method as noise is added to every entry.

use eigencut::Context;
use eigencut::sbm::theory::spiked_error;
use eigencut_report::plot::{Axis, BLACK, Marks, Panel, curve};

use super::dense::{P_GRID, Q_GRID, grid};
use super::noisy::{Noisy, grid_figure, table};
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files};
use crate::methods::Method;
use crate::parse::{amount, count, probability};

/// The sign method on A + σW, where W is symmetric standard normal noise
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Noise {
    /// The size of graph
    #[arg(long, default_value = "600", value_parser = count)]
    nodes: usize,

    /// The probability within blocks
    #[arg(short, default_value = "0.5", value_parser = probability)]
    p: f64,

    /// The probability between blocks
    #[arg(short, default_value = "0.4", value_parser = probability)]
    q: f64,

    /// The values of σ
    #[arg(long, value_delimiter = ',', default_value = "0,0.2,0.4,0.6,0.8,1", value_parser = amount)]
    sigmas: Vec<f64>,

    /// The graphs at each σ. A cell of the grid gets a third as many
    #[arg(long, default_value = "90", value_parser = count)]
    trials: usize,

    /// The σ of the grid
    #[arg(long, default_value = "0.4", value_parser = amount)]
    grid_sigma: f64,

    /// The grid's probabilities within blocks
    #[arg(long, value_delimiter = ',', default_value = P_GRID, value_parser = probability)]
    grid_p: Vec<f64>,

    /// The grid's probabilities between blocks
    #[arg(long, value_delimiter = ',', default_value = Q_GRID, value_parser = probability)]
    grid_q: Vec<f64>,
}

impl Noise {
    fn at(&self, sigma: f64) -> Noisy {
        Noisy { nodes: self.nodes, p: self.p, q: self.q, sigma }
    }
}

impl Experiment for Noise {
    const NAME: &str = "noise";
    const SWEPT: &[&str] = &["sigmas", "grid_p", "grid_q", "trials"];
    type Setting = Noisy;

    fn points(&self) -> Result<Vec<Point<Noisy>>, Error> {
        let cells = grid(self.nodes, &self.grid_p, &self.grid_q, self.grid_sigma, self.trials.div_ceil(3));
        self.sigmas.iter().map(|&sigma| self.at(sigma).point(self.trials)).chain(cells).collect()
    }

    fn trial(&self, setting: &Noisy, _: &[Method], seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        Ok(vec![setting.trial(seed, context)?.errors])
    }

    fn report(&self, measured: &[Measured<Noisy>]) -> Result<Files, Error> {
        let (sweep, cells) = measured.split_at(self.sigmas.len());
        let x = Axis::around("σ", self.sigmas.iter().copied());
        let series = vec![
            Marks::Line(curve(&x.range, |sigma| spiked_error(self.at(sigma).strength())))
                .series("limit for large n", BLACK),
            Marks::Measured(sweep.iter().map(|point| (point.setting.sigma, point.error_rate())).collect())
                .series("measured", 0),
        ];
        let title = format!("Sign method, n = {}, p = {}, q = {}", self.nodes, self.p, self.q);
        let panel = Panel::new(title, x, Axis::linear("share of nodes misclassified", 0.0..0.52), series);
        let caption = format!("{} graphs at each point. Bars are 95% intervals.", self.trials);
        Ok(vec![
            ("results", table(sweep)),
            ("grid", table(cells)),
            ("noise", Content::Figure(vec![panel], caption)),
            ("grid", grid_figure(cells)),
        ])
    }
}

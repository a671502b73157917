//! ℤ₂ synchronisation, which is the sign method on a complete signed graph.

use eigencut::Context;
use eigencut::clustering::signs_of_graph;
use eigencut::graph::{Edges, build_signed};
use eigencut::metrics::misclassified;
use eigencut::sbm::theory::spiked_error;
use eigencut_report::plot::{Axis, BLACK, Estimate, Marks, Panel, curve};

use crate::Error;
use crate::experiment::{Experiment, Measured, Point, exact};
use crate::files::{Content, Files, csv};
use crate::matrix::Random;
use crate::methods::Method;
use crate::parse::{amount, count};

/// Recovering signs x from xxᵀ + σW, around the threshold σ* = √(n / 2 ln n)
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Z2 {
    /// The size of matrix
    #[arg(long, default_value = "1000", value_parser = count)]
    nodes: usize,

    /// The values of σ/σ*
    #[arg(long, value_delimiter = ',', default_value = "0.8,0.9,1,1.1,1.2,1.3", value_parser = amount)]
    ratios: Vec<f64>,

    /// The matrices at each point
    #[arg(long, default_value = "300", value_parser = count)]
    trials: usize,
}

#[derive(serde::Serialize)]
pub struct Setting {
    ratio: f64,
}

impl Z2 {
    fn sigma(&self, ratio: f64) -> f64 {
        ratio * (self.nodes as f64 / (2.0 * (self.nodes as f64).ln())).sqrt()
    }

    /// The chance of no error, if the entries erred independently at their limiting rate.
    fn predicted(&self, ratio: f64) -> f64 {
        (1.0 - spiked_error((self.nodes as f64).sqrt() / self.sigma(ratio))).powf(self.nodes as f64)
    }
}

impl Experiment for Z2 {
    const NAME: &str = "z2";
    const SWEPT: &[&str] = &["ratios", "trials"];
    type Setting = Setting;

    fn points(&self) -> Result<Vec<Point<Setting>>, Error> {
        super::check_nodes(self.nodes)?;
        Ok(self
            .ratios
            .iter()
            .map(|&ratio| Point {
                setting: Setting { ratio },
                trials: self.trials,
                entries: 4.0 * (self.nodes as f64).powi(2),
            })
            .collect())
    }

    fn trial(
        &self,
        &Setting { ratio }: &Setting,
        _: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        let (mut random, sigma) = (Random::new(seed), self.sigma(ratio));
        let sign =
            |i: usize| if eigencut::sbm::derive_seed(seed, i as u64).is_multiple_of(2) { 1.0 } else { -1.0 };
        let ends = Vec::from_iter((0..self.nodes as u32).flat_map(|i| (0..i).map(move |j| [j, i])));
        let weights = Vec::from_iter(
            ends.iter().map(|&[i, j]| sign(i as usize) * sign(j as usize) + sigma * random.normal()),
        );
        let edges = Edges { ends: &ends, weights: Some(&weights) };
        let (graph, _) =
            build_signed(self.nodes, edges, Default::default()).map_err(eigencut::sbm::Error::from)?;
        let truth: Vec<u32> = (0..self.nodes).map(|i| u32::from(sign(i) < 0.0)).collect();
        Ok(vec![misclassified(&signs_of_graph(&graph, &Default::default(), context)?.labels, &truth) as f64])
    }

    fn report(&self, measured: &[Measured<Setting>]) -> Result<Files, Error> {
        let share = |point: &Measured<Setting>| Estimate::share(exact(&point.column(0)), self.trials);
        let row = |point: &Measured<Setting>| {
            let (Self { nodes, trials, .. }, ratio, Estimate { low, high, .. }) =
                (self, point.setting.ratio, share(point));
            let (exact, error) =
                (exact(&point.column(0)), Estimate::mean(&point.column(0)).value / *nodes as f64);
            format!(
                "{nodes},{ratio},{},{trials},{exact},{error},{low:.4},{high:.4},{:.4}",
                self.sigma(ratio),
                self.predicted(ratio)
            )
        };
        let x = Axis::around("σ / σ*", self.ratios.iter().copied().chain([1.0]));
        let series = vec![
            Marks::Line(curve(&x.range, |ratio| self.predicted(ratio))).series("independent errors", BLACK),
            Marks::Dashed(vec![(1.0, -0.03), (1.0, 1.03)]).series("threshold", BLACK),
            Marks::Measured(measured.iter().map(|point| (point.setting.ratio, share(point))).collect())
                .series("measured", 0),
        ];
        let y = Axis::linear("share of exact recoveries", -0.03..1.03);
        let panel = Panel::new(format!("Synchronisation of signs, n = {}", self.nodes), x, y, series);
        Ok(vec![
            (
                "results",
                csv(
                    "nodes,ratio,sigma,trials,exact,mean_error,exact_low,exact_high,theory_exact",
                    measured.iter().map(row),
                ),
            ),
            (
                "z2",
                Content::Figure(
                    vec![panel],
                    format!("{} matrices at each point. Bars are 95% intervals.", self.trials),
                ),
            ),
        ])
    }
}

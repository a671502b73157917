//! One trial of the sign method on A + σ·W: a dense block model plus symmetric standard normal noise.

use eigencut::Context;
use eigencut::metrics::misclassified;
use eigencut::sbm::{BlockModel, theory};
use eigencut_report::plot::{BLACK, Estimate, Heat, Marks, Panel, curve};

use crate::Error;
use crate::experiment::{Measured, Point, exact};
use crate::files::{Content, csv};
use crate::matrix::{Random, Symmetric};

#[derive(Clone, Copy, serde::Serialize)]
pub struct Noisy {
    pub nodes: usize,
    pub p: f64,
    pub q: f64,
    pub sigma: f64,
}

/// The result of one trial.
pub struct Outcome {
    pub errors: f64,
    pub vector: Vec<f64>,
    pub truth: Vec<u32>,
}

impl Noisy {
    pub fn point(self, trials: usize) -> Result<Point<Self>, Error> {
        super::check_nodes(self.nodes)?;
        Ok(Point { setting: self, trials, entries: (self.nodes as f64).powi(2) })
    }

    pub fn trial(self, seed: u64, context: &Context) -> Result<Outcome, Error> {
        let (sample, mut random) =
            (BlockModel::planted(self.nodes, 2, self.p, self.q).sample(seed)?, Random::new(!seed));
        let matrix = Symmetric::of_graph(&sample.graph()?, |_, _| {
            if self.sigma > 0.0 { self.sigma * random.normal() } else { 0.0 }
        })?;
        let (signs, truth) = (matrix.signs(2, context)?, sample.blocks());
        Ok(Outcome { errors: misclassified(&signs.labels, &truth) as f64, vector: signs.vector, truth })
    }

    /// The second eigenvalue of the expectation, in units of half the noise's norm. Where q > p it is not second.
    pub fn strength(self) -> f64 {
        let variance = (self.p * (1.0 - self.p)).midpoint(self.q * (1.0 - self.q)) + self.sigma.powi(2);
        (self.p - self.q).max(0.0) / 2.0 * (self.nodes as f64 / variance.max(1e-12)).sqrt()
    }
}

/// The first number of each trial is its errors.
impl Measured<Noisy> {
    pub fn error_rate(&self) -> Estimate {
        Estimate::mean(&self.column(0)).map(|errors| errors / self.setting.nodes as f64)
    }

    /// ‖x − x̂‖₂.
    fn distance(&self) -> f64 {
        Estimate::mean(&self.column(0).iter().map(|errors| 2.0 * errors.sqrt()).collect::<Vec<_>>()).value
    }
}

pub fn table(measured: &[Measured<Noisy>]) -> Content {
    let row = |point: &Measured<Noisy>| {
        let (Noisy { nodes, p, q, sigma }, Estimate { value, low, high }) =
            (point.setting, point.error_rate());
        let (trials, exact, theory) =
            (point.trials.len(), exact(&point.column(0)), theory::spiked_error(point.setting.strength()));
        format!(
            "{nodes},{p},{q},{sigma},{trials},{exact},{value},{low:.5},{high:.5},{:.4},{theory:.5}",
            point.distance()
        )
    };
    csv(
        "nodes,p,q,sigma,trials,exact,mean_error,error_low,error_high,mean_distance,theory_error",
        measured.iter().map(row),
    )
}

/// Heat maps of the error rate and the distance over (q, p), at one σ.
pub fn grid_figure(measured: &[Measured<Noisy>]) -> Content {
    let first = measured[0].setting;
    let panel = |title: &str, label: &'static str, top: f64, value: fn(&Measured<Noisy>) -> f64| {
        let cells = measured.iter().map(|point| (point.setting.q, point.setting.p, value(point))).collect();
        let mut panel = Panel::heat_map(
            format!("{title}, σ = {}", first.sigma),
            ["q", "p"],
            Heat { label, top, cells, decimals: Some(if top < 1.0 { 3 } else { 1 }) },
            Vec::new(),
        );
        // The strength is nearly proportional to p − q, so a few rescalings find where it is 1.
        let boundary =
            |q: f64| (0..5).fold(q + 0.01, |p, _| q + (p - q) / Noisy { p, q, ..first }.strength());
        panel.series.push(Marks::Line(curve(&panel.x.range, boundary)).series("", BLACK));
        panel
    };
    let panels = vec![
        panel("Error rate", "share misclassified", 0.5, |point| point.error_rate().value),
        panel(
            "Distance from the truth",
            "mean 2-norm",
            (2.0 * first.nodes as f64).sqrt(),
            Measured::distance,
        ),
    ];
    let (nodes, trials) = (first.nodes, measured[0].trials.len());
    Content::Figure(
        panels,
        format!(
            "The sign method on two equal blocks, n = {nodes}, {trials} graphs in each cell. On the line, the signal meets the noise."
        ),
    )
}

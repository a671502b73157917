//! Exact recovery along √a − √b.

use std::f64::consts::SQRT_2;

use eigencut::Context;
use eigencut_report::plot::{Axis, BLACK, Corner, Estimate, Marks, Panel, Series, curve, figure};

use super::recovery::{COLUMNS, METHODS, Recovery};
use crate::Error;
use crate::experiment::{Experiment, Files, Measured, Point, csv};
use crate::parse::{amount, count};

/// Exact recovery of two blocks as √a − √b passes √2
#[derive(clap::Args, serde::Serialize)]
pub struct Threshold {
    /// The sizes of graph
    #[arg(long, value_delimiter = ',', default_value = "300,3000", value_parser = count)]
    nodes: Vec<usize>,

    /// The rate between blocks is b·ln n/n
    #[arg(short, default_value = "2", value_parser = amount)]
    b: f64,

    /// The values of √a − √b
    #[arg(long, value_delimiter = ',', default_value = "1,1.1,1.2,1.3,1.4142135623730951,1.6", value_parser = amount)]
    gaps: Vec<f64>,

    /// The graphs at each point: one number, or one for each size
    #[arg(long, value_delimiter = ',', default_value = "100", value_parser = count)]
    trials: Vec<usize>,
}

impl Threshold {
    fn at(&self, nodes: usize, gap: f64) -> Recovery {
        Recovery { nodes, a: (self.b.sqrt() + gap).powi(2), b: self.b }
    }

    /// For each size, the measurements and the oracle's curve.
    fn series(
        &self,
        measured: &[Measured<Recovery>],
        x: &Axis,
        estimate: impl Fn(&Measured<Recovery>) -> Estimate,
        oracle: fn(Recovery) -> f64,
    ) -> Vec<Series> {
        let mut series = vec![Marks::Line(Vec::new()).series("oracle", BLACK)];
        for (color, (&nodes, points)) in self.nodes.iter().zip(measured.chunks(self.gaps.len())).enumerate() {
            let nudge =
                0.008 * (x.range.end - x.range.start) * (color as f64 - (self.nodes.len() - 1) as f64 / 2.0);
            series.push(Marks::Line(curve(&x.range, |gap| oracle(self.at(nodes, gap)))).series("", color));
            series.push(
                Marks::Measured(
                    self.gaps.iter().map(|gap| gap + nudge).zip(points.iter().map(&estimate)).collect(),
                )
                .series(format!("n = {nodes}"), color),
            );
        }
        series
    }
}

/// The e in an error rate of n^−e.
fn exponent(rate: f64, nodes: usize) -> f64 {
    -rate.ln() / (nodes as f64).ln()
}

impl Experiment for Threshold {
    const NAME: &str = "threshold";
    const NUMBERS: usize = 2;
    type Setting = Recovery;

    fn points(&self) -> Result<Vec<Point<Recovery>>, Error> {
        if ![1, self.nodes.len()].contains(&self.trials.len()) {
            return Err(Error::Parameters(
                "give one number of --trials, or as many as there are --nodes".into(),
            ));
        }
        let sizes = self.nodes.iter().zip(self.trials.iter().cycle());
        sizes
            .flat_map(|(&nodes, &trials)| self.gaps.iter().map(move |&gap| self.at(nodes, gap).point(trials)))
            .collect()
    }

    fn trial(&self, setting: &Recovery, seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        setting.trial(seed, context)
    }

    fn report(&self, measured: &[Measured<Recovery>]) -> Result<Files, Error> {
        let rows = measured.iter().zip(self.gaps.iter().cycle()).flat_map(|(point, gap)| {
            (0..2).map(move |method| {
                let found = Some(exponent(point.error_rate(method).value, point.setting.nodes))
                    .filter(|found| found.is_finite());
                format!(
                    "{},{gap},{},{:.4}",
                    point.row(method),
                    found.map_or_else(String::new, |found| format!("{found:.4}")),
                    gap * gap / 2.0
                )
            })
        });
        let x = Axis::around("√a − √b", self.gaps.iter().copied().chain([SQRT_2]));
        let rates = || {
            measured
                .iter()
                .flat_map(|point| [0, 1].map(|method| (point.error_rate(method).value, point.setting.nodes)))
        };
        let (mut shares, mut errors, mut exponents) = (Vec::new(), Vec::new(), Vec::new());
        for (method, (_, title)) in METHODS.into_iter().enumerate() {
            let mut series =
                self.series(measured, &x, |point| point.exact_share(method), Recovery::oracle_exact);
            series.push(Marks::Dashed(vec![(SQRT_2, -0.03), (SQRT_2, 1.03)]).series("√2", BLACK));
            shares.push(Panel::new(
                title,
                x.clone(),
                Axis::linear("share of exact recoveries", -0.03..1.03),
                series,
                Corner::UpperLeft,
            ));

            let series = self.series(measured, &x, |point| point.error_rate(method), Recovery::oracle_error);
            errors.push(Panel::new(
                title,
                x.clone(),
                Axis::log("share of nodes misclassified", rates().map(|rate| rate.0)),
                series,
                Corner::LowerLeft,
            ));

            let estimate = |point: &Measured<Recovery>| {
                point.error_rate(method).map(|rate| exponent(rate, point.setting.nodes))
            };
            let mut series = self
                .series(measured, &x, estimate, |setting| exponent(setting.oracle_error(), setting.nodes));
            series.push(Marks::Dashed(curve(&x.range, |gap| gap * gap / 2.0)).series("(√a − √b)²/2", BLACK));
            let values = rates()
                .map(|(rate, nodes)| exponent(rate, nodes))
                .chain(self.gaps.iter().map(|gap| gap * gap / 2.0));
            exponents.push(Panel::new(
                title,
                x.clone(),
                Axis::around("−ln(error rate) / ln n", values),
                series,
                Corner::UpperLeft,
            ));
        }
        let caption = format!(
            "Two equal blocks, b = {}. Bars are 95% intervals, nudged apart sideways. The oracle knows every label but the one that it guesses.",
            self.b
        );
        Ok(vec![
            ("results.csv", csv(&format!("{COLUMNS},gap,error_exponent,bound_exponent"), rows)),
            ("threshold.svg", figure(&shares, &caption)?),
            ("error.svg", figure(&errors, &caption)?),
            ("exponent.svg", figure(&exponents, &caption)?),
        ])
    }
}

//! Exact recovery along √a − √b.

use std::f64::consts::SQRT_2;

use eigencut::Context;
use eigencut_report::plot::{Axis, BLACK, Estimate, Marks, Panel, Series, curve};

use super::recovery::{COLUMNS, Family, Recovery};
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files, csv};
use crate::methods::Method;
use crate::parse::{amount, count};

/// Exact recovery of blocks as √a − √b passes its threshold
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Threshold {
    /// The sizes of graph
    #[arg(long, value_delimiter = ',', default_value = "300,3000", value_parser = count)]
    nodes: Vec<usize>,

    /// The rate between blocks is b·ln n/n
    #[arg(short, default_value = "2", value_parser = amount)]
    b: f64,

    /// The values of √a − √b [default: six around the threshold]
    #[arg(long, value_delimiter = ',', value_parser = amount)]
    gaps: Vec<f64>,

    /// The graphs at each point: one number, or one for each size
    #[arg(long, value_delimiter = ',', default_value = "100", value_parser = count)]
    trials: Vec<usize>,

    #[command(flatten)]
    #[serde(flatten)]
    family: Family,
}

impl Threshold {
    fn gaps(&self) -> Vec<f64> {
        if !self.gaps.is_empty() {
            return self.gaps.clone();
        }
        let scale = self.family.bound(self.b) / SQRT_2;
        [1.0, 1.1, 1.2, 1.3, SQRT_2, 1.6].map(|gap| gap * scale).into()
    }

    fn at(&self, nodes: usize, gap: f64) -> Recovery {
        Recovery { nodes, a: (self.b.sqrt() + gap).powi(2), b: self.b }
    }

    /// For each size, the measurements, and the oracle's curve if it has one.
    fn series(
        &self,
        measured: &[Measured<Recovery>],
        x: &Axis,
        estimate: impl Fn(&Measured<Recovery>) -> Estimate,
        oracle: fn(Recovery) -> f64,
    ) -> Vec<Series> {
        let (gaps, is_plain) = (self.gaps(), self.family.is_plain());
        let mut series = Vec::from_iter(is_plain.then(|| Marks::Line(Vec::new()).series("oracle", BLACK)));
        for (color, (&nodes, points)) in self.nodes.iter().zip(measured.chunks(gaps.len())).enumerate() {
            let nudge =
                0.008 * (x.range.end - x.range.start) * (color as f64 - (self.nodes.len() - 1) as f64 / 2.0);
            series.extend(
                is_plain.then(|| {
                    Marks::Line(curve(&x.range, |gap| oracle(self.at(nodes, gap)))).series("", color)
                }),
            );
            let marks = Marks::Measured(
                gaps.iter().map(|gap| gap + nudge).zip(points.iter().map(&estimate)).collect(),
            );
            series.push(marks.series(format!("n = {nodes}"), color));
        }
        series
    }
}

/// The e in an error rate of n^−e.
fn exponent(rate: f64, nodes: usize) -> f64 {
    rate.recip().ln() / (nodes as f64).ln()
}

impl Experiment for Threshold {
    const NAME: &str = "threshold";
    const SWEPT: &[&str] = &["nodes", "b", "gaps", "trials", "methods"];
    type Setting = Recovery;

    fn methods(&self) -> Vec<Method> {
        self.family.methods()
    }

    fn points(&self) -> Result<Vec<Point<Recovery>>, Error> {
        self.family.check()?;
        let (sizes, gaps) = (super::with_trials(&self.nodes, &self.trials)?, self.gaps());
        sizes
            .flat_map(|(nodes, trials)| {
                gaps.iter().map(move |&gap| self.family.point(self.at(nodes, gap), trials))
            })
            .collect()
    }

    fn trial(
        &self,
        &setting: &Recovery,
        methods: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        self.family.trial(setting, methods, seed, context)
    }

    fn report(&self, measured: &[Measured<Recovery>]) -> Result<Files, Error> {
        let (gaps, bound, methods) = (self.gaps(), self.family.bound(self.b), self.methods());
        let equal_blocks = self.family.equal_blocks();
        let limit = |gap: f64| Some(gap * gap / equal_blocks? as f64);
        let rows = self.family.rows(measured, |index, method| {
            let (point, gap) = (&measured[index], gaps[index % gaps.len()]);
            let found = Some(exponent(point.error_rate(method).value, point.setting.nodes))
                .filter(|found| found.is_finite());
            let [found, limit] =
                [found, limit(gap)].map(|own| own.map_or_else(String::new, |own| format!("{own:.4}")));
            format!(",{gap},{found},{limit}")
        });
        let x = Axis::around("√a − √b", gaps.iter().copied().chain([bound]));
        let rates = || {
            measured.iter().flat_map(|point| {
                (0..methods.len()).map(|method| (point.error_rate(method).value, point.setting.nodes))
            })
        };
        let (mut shares, mut errors, mut exponents) = (Vec::new(), Vec::new(), Vec::new());
        for (index, method) in methods.iter().enumerate() {
            let panel = |y: Axis, series: Vec<Series>| Panel::new(method.title(), x.clone(), y, series);
            let mut series =
                self.series(measured, &x, |point| point.exact_share(index), Recovery::oracle_exact);
            series.push(
                Marks::Dashed(vec![(bound, -0.03), (bound, 1.03)]).series(self.family.bound_name(), BLACK),
            );
            shares.push(panel(Axis::linear("share of exact recoveries", -0.03..1.03), series));

            let series = self.series(measured, &x, |point| point.error_rate(index), Recovery::oracle_error);
            errors.push(panel(Axis::log("share of nodes misclassified", rates().map(|rate| rate.0)), series));

            let estimate = |point: &Measured<Recovery>| {
                point.error_rate(index).map(|rate| exponent(rate, point.setting.nodes))
            };
            let mut series = self
                .series(measured, &x, estimate, |setting| exponent(setting.oracle_error(), setting.nodes));
            series.extend(equal_blocks.map(|k| {
                Marks::Dashed(curve(&x.range, |gap| gap * gap / k as f64))
                    .series(format!("(√a − √b)²/{k}"), BLACK)
            }));
            let values = rates()
                .map(|(rate, nodes)| exponent(rate, nodes))
                .chain(gaps.iter().filter_map(|&gap| limit(gap)));
            exponents.push(panel(Axis::around("−ln(error rate) / ln n", values), series));
        }
        let caption = format!(
            "{}, b = {}.\nBars are 95% intervals. Sizes are nudged apart sideways.\nThe oracle knows every label but the one that it guesses.",
            self.family.caption(),
            self.b
        );
        let of_errors = format!("{caption}\nA measurement without any error cannot be shown.");
        Ok(vec![
            (
                "results",
                csv(&format!("{COLUMNS},gap,error_exponent,bound_exponent,threshold_gap,version"), rows),
            ),
            ("threshold", Content::Figure(shares, caption)),
            ("error", Content::Figure(errors, of_errors.clone())),
            ("exponent", Content::Figure(exponents, of_errors)),
        ])
    }
}

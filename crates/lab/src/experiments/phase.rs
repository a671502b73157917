//! Exact recovery over a grid of (a, b).

use eigencut::Context;
use eigencut_report::plot::{BLACK, Heat, Marks, Panel, curve};

use super::recovery::{COLUMNS, Family, Recovery};
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files, csv};
use crate::methods::Method;
use crate::parse::{amount, count};

/// Exact recovery of blocks over a grid of rates
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Phase {
    /// The size of graph
    #[arg(long, default_value = "300", value_parser = count)]
    nodes: usize,

    /// The rates within blocks, times ln n/n [default: thirteen around the threshold]
    #[arg(short, value_delimiter = ',', value_parser = amount)]
    a: Vec<f64>,

    /// The rates between blocks, times ln n/n
    #[arg(short, value_delimiter = ',', default_value = "0.5,1,1.5,2,2.5,3,3.5,4,4.5,5", value_parser = amount)]
    b: Vec<f64>,

    /// The graphs at each point
    #[arg(long, default_value = "20", value_parser = count)]
    trials: usize,

    #[command(flatten)]
    #[serde(flatten)]
    family: Family,
}

impl Phase {
    /// The a above which exact recovery is possible.
    fn bound(&self, b: f64) -> f64 {
        (b.sqrt() + self.family.bound(b)).powi(2)
    }
}

impl Experiment for Phase {
    const NAME: &str = "phase";
    const SWEPT: &[&str] = &["a", "b", "trials", "methods"];
    type Setting = Recovery;

    fn methods(&self) -> Vec<Method> {
        self.family.methods()
    }

    fn points(&self) -> Result<Vec<Point<Recovery>>, Error> {
        self.family.check()?;
        // The eighth step is the threshold at b = 2, to the nearest quarter.
        let step = (self.bound(2.0) / 2.0).round() / 4.0;
        let rates = if self.a.is_empty() {
            (3..=15).map(|steps| step * f64::from(steps)).collect()
        } else {
            self.a.clone()
        };
        let settings =
            rates.into_iter().flat_map(|a| self.b.iter().map(move |&b| Recovery { nodes: self.nodes, a, b }));
        settings.map(|setting| self.family.point(setting, self.trials)).collect()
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
        let panel = |(index, method): (usize, Method)| {
            let cells = measured
                .iter()
                .map(|point| (point.setting.b, point.setting.a, point.exact_share(index).value))
                .collect();
            let heat = Heat { label: "share of exact recoveries", top: 1.0, cells, decimals: Some(2) };
            Panel::heat_map(method.title(), ["b", "a"], heat, Vec::new())
        };
        let mut panels = Vec::from_iter(self.methods().into_iter().enumerate().map(panel));
        let rates = panels[0].x.range.start.max(0.0)..panels[0].x.range.end;
        let bounds = [
            curve(&rates, |b| self.bound(b)),
            curve(&rates, |b| self.family.lower_bound(b).unwrap_or(f64::NAN)),
        ];
        for panel in &mut panels {
            panel.series.extend(bounds.clone().map(|bound| Marks::Line(bound).series("", BLACK)));
        }
        let caption = format!(
            "{}.\nn = {}, {} graphs in each cell. Line: {}.",
            self.family.caption(),
            self.nodes,
            self.trials,
            self.family.bound_name()
        );
        Ok(vec![
            (
                "results",
                csv(
                    &format!("{COLUMNS},threshold_gap,version"),
                    self.family.rows(measured, |_, _| String::new()),
                ),
            ),
            ("phase", Content::Figure(panels, caption)),
        ])
    }
}

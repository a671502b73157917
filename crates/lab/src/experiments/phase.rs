//! Exact recovery over a grid of (a, b).

use std::f64::consts::SQRT_2;

use eigencut::Context;
use eigencut_report::plot::{BLACK, Corner, Heat, Marks, Panel, curve, figure};

use super::recovery::{COLUMNS, METHODS, Recovery};
use crate::Error;
use crate::experiment::{Experiment, Files, Measured, Point, csv};
use crate::parse::{amount, count};

/// Exact recovery of two blocks over a grid of rates
#[derive(clap::Args, serde::Serialize)]
pub struct Phase {
    /// The size of graph
    #[arg(long, default_value = "300", value_parser = count)]
    nodes: usize,

    /// The rates within blocks, times ln n/n
    #[arg(short, value_delimiter = ',', default_value = "3,4,5,6,7,8,9,10,11,12,13,14,15", value_parser = amount)]
    a: Vec<f64>,

    /// The rates between blocks, times ln n/n
    #[arg(short, value_delimiter = ',', default_value = "0.5,1,1.5,2,2.5,3,3.5,4,4.5,5", value_parser = amount)]
    b: Vec<f64>,

    /// The graphs at each point
    #[arg(long, default_value = "20", value_parser = count)]
    trials: usize,
}

impl Experiment for Phase {
    const NAME: &str = "phase";
    const NUMBERS: usize = 2;
    type Setting = Recovery;

    fn points(&self) -> Result<Vec<Point<Recovery>>, Error> {
        self.a
            .iter()
            .flat_map(|&a| {
                self.b.iter().map(move |&b| Recovery { nodes: self.nodes, a, b }.point(self.trials))
            })
            .collect()
    }

    fn trial(&self, setting: &Recovery, seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        setting.trial(seed, context)
    }

    fn report(&self, measured: &[Measured<Recovery>]) -> Result<Files, Error> {
        let panel = |method: usize| {
            let cells = measured
                .iter()
                .map(|point| (point.setting.b, point.setting.a, point.exact_share(method).value))
                .collect();
            let mut panel = Panel::heat_map(
                METHODS[method].1,
                ["b", "a"],
                Heat { label: "share of exact recoveries", top: 1.0, cells },
                Vec::new(),
            );
            panel.series.push(
                Marks::Line(curve(&panel.x.range, |b| (b.sqrt() + SQRT_2).powi(2)))
                    .series("√a − √b = √2", BLACK),
            );
            Panel { legend: Corner::UpperLeft, ..panel }
        };
        let caption = format!("Two equal blocks, n = {}, {} graphs in each cell.", self.nodes, self.trials);
        let rows = measured.iter().flat_map(|point| [point.row(0), point.row(1)]);
        Ok(vec![("results.csv", csv(COLUMNS, rows)), ("phase.svg", figure(&[panel(0), panel(1)], &caption)?)])
    }
}

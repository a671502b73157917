//! One trial of recovering two blocks at p = a·ln n/n and q = b·ln n/n, by both methods.

use eigencut::clustering::{GraphOperator, Matrix, signs};
use eigencut::metrics::misclassified;
use eigencut::sbm::{BlockModel, Rates, theory};
use eigencut::{Context, Options, cluster};
use eigencut_report::plot::Estimate;

use crate::Error;
use crate::experiment::{Measured, Point, exact};

/// The name in tables and the title in plots, in the order of a trial's numbers.
pub const METHODS: [(&str, &str); 2] = [("sign", "Sign method"), ("auto", "Default method")];
pub const COLUMNS: &str =
    "nodes,a,b,method,trials,exact,mean_error,exact_low,exact_high,oracle_exact,oracle_error";

#[derive(Clone, Copy)]
pub struct Recovery {
    pub nodes: usize,
    pub a: f64,
    pub b: f64,
}

impl Recovery {
    fn rates(self) -> (f64, f64) {
        let unit = (self.nodes as f64).ln() / self.nodes as f64;
        ((self.a * unit).min(1.0), (self.b * unit).min(1.0))
    }

    pub fn point(self, trials: usize) -> Result<Point<Self>, Error> {
        super::check_nodes(self.nodes)?;
        Rates::logarithmic(self.a, self.b, self.nodes)?;
        let (p, q) = self.rates();
        BlockModel::planted(self.nodes, 2, p, q).check()?;
        Ok(Point { setting: self, trials, entries: (self.nodes as f64).powi(2) * p.midpoint(q) })
    }

    /// How many nodes each method gets wrong on one graph.
    pub fn trial(self, seed: u64, context: &Context) -> Result<Vec<f64>, Error> {
        let (p, q) = self.rates();
        let sample = BlockModel::planted(self.nodes, 2, p, q).sample(seed)?;
        let (graph, truth) = (sample.graph()?, sample.blocks());
        if graph.edge_count() == 0 {
            return Ok(vec![self.nodes as f64; 2]);
        }
        let options = Options { k: Some(2), ..Default::default() };
        let (single, double) = (
            GraphOperator::new(&graph, Matrix::Adjacency, context),
            GraphOperator::new(&graph, Matrix::Adjacency, context),
        );
        let found = [
            signs(&single, &double, 2, &options, context)?.labels,
            cluster(&graph, &options, context)?.labels,
        ];
        Ok(found.iter().map(|labels| misclassified(labels, &truth) as f64).collect())
    }

    pub fn oracle_exact(self) -> f64 {
        theory::oracle_exact(self.nodes, self.rates().0, self.rates().1)
    }

    pub fn oracle_error(self) -> f64 {
        theory::oracle_error(self.nodes, self.rates().0, self.rates().1)
    }
}

impl Measured<Recovery> {
    pub fn exact_share(&self, method: usize) -> Estimate {
        Estimate::share(exact(&self.column(method)), self.trials.len())
    }

    pub fn error_rate(&self, method: usize) -> Estimate {
        Estimate::mean(&self.column(method)).map(|errors| errors / self.setting.nodes as f64)
    }

    /// The [`COLUMNS`].
    pub fn row(&self, method: usize) -> String {
        let (Recovery { nodes, a, b }, Estimate { low, high, .. }) = (self.setting, self.exact_share(method));
        let (name, trials, exact, error) = (
            METHODS[method].0,
            self.trials.len(),
            exact(&self.column(method)),
            self.error_rate(method).value,
        );
        format!(
            "{nodes},{a},{b},{name},{trials},{exact},{error},{low:.4},{high:.4},{:.4},{:.4e}",
            self.setting.oracle_exact(),
            self.setting.oracle_error()
        )
    }
}

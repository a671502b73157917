//! Recovering blocks at p = a·ln n/n and q = b·ln n/n.

use eigencut::Context;
use eigencut::metrics::misclassified;
use eigencut::sbm::{BlockModel, Blocks, PowerLaw, Rates, theory};
use eigencut_report::plot::Estimate;
use serde::{Serialize, Serializer};
use serde_json::json;

use crate::Error;
use crate::experiment::{Measured, Point, exact};
use crate::methods::{Method, scores};
use crate::parse::{amount, count};

pub const COLUMNS: &str =
    "nodes,a,b,method,trials,exact,mean_error,exact_low,exact_high,oracle_exact,oracle_error";

/// The blocks and degrees of the graphs, and the methods that are tried on them.
#[derive(clap::Args, Default, serde::Deserialize)]
#[serde(default)]
pub struct Family {
    /// The number of blocks, of equal size [default: 2]
    #[arg(long, value_name = "K", value_parser = count)]
    blocks: Option<usize>,

    /// The sizes of unequal blocks, in proportion to each other
    #[arg(long, value_delimiter = ',', value_name = "N,N,…", value_parser = amount)]
    sizes: Vec<f64>,

    /// Give the degrees a power law with this exponent
    #[arg(long, value_name = "EXPONENT", value_parser = amount)]
    power_law: Option<f64>,

    /// The ratio of the power law's largest value to its smallest [default: 100]
    #[arg(long, value_name = "RATIO", requires = "power_law", value_parser = amount)]
    degree_range: Option<f64>,

    /// The methods, which all see the same graphs [default: `sign` or `adjacency`, `auto`, and `oracle` unless it has a formula]
    #[arg(long, value_delimiter = ',')]
    methods: Vec<Method>,
}

/// Two spellings of one family come out the same, so that they can share a folder.
impl Serialize for Family {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (blocks, range) = (self.blocks().count(), self.power_law().map(|law| law.range));
        json!({ "blocks": blocks, "sizes": self.proportions(), "power_law": self.power_law, "degree_range": range, "methods": self.methods })
            .serialize(serializer)
    }
}

#[derive(Clone, Copy, Serialize)]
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

    pub fn oracle_exact(self) -> f64 {
        theory::oracle_exact(self.nodes, self.rates().0, self.rates().1)
    }

    pub fn oracle_error(self) -> f64 {
        theory::oracle_error(self.nodes, self.rates().0, self.rates().1)
    }
}

impl Family {
    /// The sizes over the least of them, or none if they are all equal.
    fn proportions(&self) -> Vec<f64> {
        let least = self.sizes.iter().copied().fold(f64::INFINITY, f64::min);
        let are_equal = self.sizes.iter().all(|&size| size == least);
        if are_equal { Vec::new() } else { self.sizes.iter().map(|size| size / least).collect() }
    }

    fn blocks(&self) -> Blocks {
        let proportions = self.proportions();
        let total = proportions.iter().sum::<f64>();
        match (&proportions[..], self.sizes.len()) {
            ([], 0) => Blocks::Equal(self.blocks.unwrap_or(2)),
            ([], count) => Blocks::Equal(count),
            _ => Blocks::Sizes(proportions.iter().map(|size| (size / total * 1e9).ceil() as usize).collect()),
        }
    }

    fn power_law(&self) -> Option<PowerLaw> {
        self.power_law.map(|exponent| PowerLaw { exponent, range: self.degree_range.unwrap_or(100.0) })
    }

    fn model(&self, setting: Recovery) -> BlockModel {
        let (Recovery { nodes, .. }, (p, q)) = (setting, setting.rates());
        BlockModel {
            blocks: self.blocks().scaled(nodes),
            power_law: self.power_law(),
            ..BlockModel::planted(nodes, 2, p, q)
        }
    }

    /// Their number, if they are equal and there is no degree correction.
    pub fn equal_blocks(&self) -> Option<usize> {
        (self.proportions().is_empty() && self.power_law.is_none()).then(|| self.blocks().count())
    }

    /// Whether the oracle has a formula.
    pub fn is_plain(&self) -> bool {
        self.equal_blocks() == Some(2)
    }

    pub fn methods(&self) -> Vec<Method> {
        match self.blocks().count() {
            _ if !self.methods.is_empty() => self.methods.clone(),
            _ if self.is_plain() => vec![Method::Sign, Method::Auto],
            2 if self.proportions().is_empty() => vec![Method::Sign, Method::Auto, Method::Oracle],
            _ => vec![Method::Adjacency, Method::Auto, Method::Oracle],
        }
    }

    /// Fails if the options describe no graphs of any size.
    pub fn check(&self) -> Result<(), Error> {
        if !self.sizes.is_empty() && self.blocks.is_some_and(|blocks| blocks != self.sizes.len()) {
            return Err(Error::Parameters("give as many --sizes as there are --blocks".into()));
        }
        if self.sizes.contains(&0.0) {
            return Err(Error::Parameters("--sizes must be positive".into()));
        }
        Method::check(&self.methods, self.blocks().count())?;
        Ok(self.model(Recovery { nodes: 1 << 30, a: 0.0, b: 0.0 }).check()?)
    }

    /// The √a − √b above which exact recovery is possible.
    pub fn bound(&self, b: f64) -> f64 {
        theory::exact_recovery_gap(&self.blocks(), self.power_law(), b)
    }

    /// The a below which it is possible too, if there is one.
    pub fn lower_bound(&self, b: f64) -> Option<f64> {
        theory::exact_recovery_by_avoidance(&self.blocks(), self.power_law(), b)
    }

    pub fn bound_name(&self) -> String {
        self.equal_blocks().map_or("Chernoff–Hellinger bound".into(), |count| format!("√a − √b = √{count}"))
    }

    pub fn caption(&self) -> String {
        let degrees = self.power_law().map(|PowerLaw { exponent, range }| {
            format!(", propensities of exponent {exponent} and range {range}")
        });
        let blocks = match self.blocks() {
            Blocks::Equal(count) => format!("{count} equal blocks"),
            _ => format!(
                "Blocks of sizes {}",
                Vec::from_iter(self.sizes.iter().map(f64::to_string)).join(" : ")
            ),
        };
        blocks + &degrees.unwrap_or_default()
    }

    pub fn point(
        &self,
        setting @ Recovery { nodes, a, b }: Recovery,
        trials: usize,
    ) -> Result<Point<Recovery>, Error> {
        super::check_nodes(nodes)?;
        if Rates::logarithmic(a, b, nodes).is_err() {
            let (name, rate) = if a > b { ("a", a) } else { ("b", b) };
            return Err(Error::Parameters(format!(
                "{name} = {rate:.2} needs more than {nodes} --nodes, or {name}·ln n/n is a probability above 1"
            )));
        }
        self.model(setting).check()?;
        let ((p, q), k) = (setting.rates(), self.blocks().count() as f64);
        Ok(Point { setting, trials, entries: (nodes as f64).powi(2) * (p + (k - 1.0) * q) / k })
    }

    /// How many nodes each method gets wrong on one graph.
    pub fn trial(
        &self,
        setting: Recovery,
        methods: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        scores(methods, &self.model(setting), seed, context, |labels, truth| {
            misclassified(labels, truth) as f64
        })
    }

    /// For each point and method: the [`COLUMNS`], then `more` of them, the bound and the versions.
    pub fn rows(
        &self,
        measured: &[Measured<Recovery>],
        more: impl Fn(usize, usize) -> String,
    ) -> Vec<String> {
        let mut rows = Vec::new();
        for (index, point) in measured.iter().enumerate() {
            let (setting @ Recovery { nodes, a, b }, trials) = (point.setting, point.trials.len());
            let oracle = if self.is_plain() {
                format!("{:.4},{:.4e}", setting.oracle_exact(), setting.oracle_error())
            } else {
                ",".into()
            };
            let bound = self.bound(b);
            rows.extend(self.methods().into_iter().enumerate().map(|(column, method)| {
                let (exact, error) = (exact(&point.column(column)), point.error_rate(column).value);
                let (Estimate { low, high, .. }, version) = (point.exact_share(column), &point.versions[column]);
                format!("{nodes},{a},{b},{method},{trials},{exact},{error},{low:.4},{high:.4},{oracle}{},{bound:.4},{version}", more(index, column))
            }));
        }
        rows
    }
}

impl Measured<Recovery> {
    pub fn exact_share(&self, method: usize) -> Estimate {
        Estimate::share(exact(&self.column(method)), self.trials.len())
    }

    pub fn error_rate(&self, method: usize) -> Estimate {
        Estimate::mean(&self.column(method)).map(|errors| errors / self.setting.nodes as f64)
    }
}

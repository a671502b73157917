//! Detection at constant degree, across the Kesten–Stigum bound.

use eigencut::metrics::misclassified;
use eigencut::sbm::BlockModel;
use eigencut::{Context, UNASSIGNED};
use eigencut_report::plot::{Axis, BLACK, Estimate, Marks, Panel};

use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files, csv};
use crate::methods::{Method, scores};
use crate::parse::{amount, count};

/// How well blocks are found in sparse graphs as the signal-to-noise ratio passes 1
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Detection {
    /// The sizes of graph
    #[arg(long, value_delimiter = ',', default_value = "1e4", value_parser = count)]
    nodes: Vec<usize>,

    /// The signal-to-noise ratios: (a − b)²/(K·(a + (K − 1)·b)), at the rates a/n and b/n
    #[arg(long, value_delimiter = ',', default_value = "0.6,0.8,1,1.1,1.2,1.4,1.6,2,2.5", value_parser = amount)]
    snr: Vec<f64>,

    /// The graphs at each point: one number, or one for each size
    #[arg(long, value_delimiter = ',', default_value = "10", value_parser = count)]
    trials: Vec<usize>,

    /// The mean degree
    #[arg(long, default_value = "5", value_parser = amount)]
    degree: f64,

    /// The number of blocks, of equal size
    #[arg(long, value_name = "K", default_value = "2", value_parser = count)]
    blocks: usize,

    /// The methods, which all see the same graphs
    #[arg(long, value_delimiter = ',', default_value = "auto,belief-propagation,adjacency,normalized")]
    methods: Vec<Method>,
}

#[derive(Clone, Copy, serde::Serialize)]
pub struct Setting {
    nodes: usize,
    snr: f64,
}

impl Detection {
    /// a and b. The ratio is the degree times the square of the walk's second eigenvalue.
    fn rates(&self, snr: f64) -> [f64; 2] {
        let eigenvalue = (snr / self.degree).sqrt();
        [1.0 + (self.blocks - 1) as f64 * eigenvalue, 1.0 - eigenvalue].map(|rate| self.degree * rate)
    }

    fn model(&self, Setting { nodes, snr }: Setting) -> BlockModel {
        let [p, q] = self.rates(snr).map(|rate| rate / nodes as f64);
        BlockModel::planted(nodes, self.blocks, p, q)
    }

    /// 0 for a blind guess, and 1 if all are right. An unassigned node counts as a blind guess.
    fn overlap(&self, labels: &[u32], truth: &[u32]) -> f64 {
        let (n, chance) = (labels.len() as f64, (self.blocks as f64).recip());
        let unassigned = labels.iter().filter(|&&label| label == UNASSIGNED).count() as f64;
        let right = n - misclassified(labels, truth) as f64 + chance * unassigned;
        (right / n - chance) / (1.0 - chance)
    }
}

impl Experiment for Detection {
    const NAME: &str = "detection";
    const SWEPT: &[&str] = &["nodes", "snr", "trials", "methods"];
    type Setting = Setting;

    fn numbers() -> Vec<String> {
        vec!["overlap".into()]
    }

    fn methods(&self) -> Vec<Method> {
        self.methods.clone()
    }

    fn points(&self) -> Result<Vec<Point<Setting>>, Error> {
        Method::check(&self.methods, self.blocks)?;
        let point = |setting: Setting, trials: usize| {
            super::check_nodes(setting.nodes)?;
            let (Setting { nodes, snr }, degree) = (setting, self.degree);
            if snr > degree || degree == 0.0 {
                return Err(Error::Parameters(format!(
                    "--snr {snr} is out of reach at --degree {degree}: the ratio cannot exceed the degree, which must be positive"
                )));
            } else if self.rates(snr)[0] > nodes as f64 {
                return Err(Error::Parameters(format!("--degree {degree} needs more than {nodes} --nodes")));
            }
            self.model(setting).check()?;
            Ok(Point { setting, trials, entries: setting.nodes as f64 * self.degree })
        };
        super::with_trials(&self.nodes, &self.trials)?
            .flat_map(|(nodes, trials)| {
                self.snr.iter().map(move |&snr| point(Setting { nodes, snr }, trials))
            })
            .collect()
    }

    fn trial(
        &self,
        &setting: &Setting,
        methods: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        scores(methods, &self.model(setting), seed, context, |labels, truth| self.overlap(labels, truth))
    }

    fn report(&self, measured: &[Measured<Setting>]) -> Result<Files, Error> {
        let row = |point: &Measured<Setting>, index: usize| {
            let (Setting { nodes, snr }, Estimate { value, low, high }) =
                (point.setting, Estimate::mean(&point.column(index)));
            let (Self { blocks, degree, .. }, [a, b], trials) = (self, self.rates(snr), point.trials.len());
            format!(
                "{nodes},{blocks},{degree},{snr},{a:.4},{b:.4},{},{trials},{value:.4},{low:.4},{high:.4},{}",
                self.methods[index], point.versions[index]
            )
        };
        let rows =
            measured.iter().flat_map(|point| (0..self.methods.len()).map(move |index| row(point, index)));
        let panel = |points: &[Measured<Setting>]| {
            let mut series = Vec::new();
            for (index, method) in self.methods.iter().enumerate() {
                let mut means = Vec::from_iter(
                    points.iter().map(|point| (point.setting.snr, Estimate::mean(&point.column(index)))),
                );
                means.sort_by(|a, b| a.0.total_cmp(&b.0));
                series.push(
                    Marks::Line(means.iter().map(|(snr, mean)| (*snr, mean.value)).collect())
                        .series("", index),
                );
                series.push(Marks::Measured(means).series(method.title(), index));
            }
            series.push(Marks::Dashed(vec![(1.0, -0.03), (1.0, 1.03)]).series("Kesten–Stigum bound", BLACK));
            let x = Axis::around("signal-to-noise ratio", self.snr.iter().copied().chain([1.0]));
            Panel::new(
                format!("n = {}, {} graphs at each point", points[0].setting.nodes, points[0].trials.len()),
                x,
                Axis::linear("overlap", -0.03..1.03),
                series,
            )
        };
        let caption = format!(
            "{} equal blocks, mean degree {}.\nBars are 95% intervals. Belief propagation knows the true parameters.",
            self.blocks, self.degree
        );
        Ok(vec![
            (
                "results",
                csv(
                    "nodes,blocks,degree,snr,a,b,method,trials,overlap,overlap_low,overlap_high,version",
                    rows,
                ),
            ),
            ("detection", Content::Figure(measured.chunks(self.snr.len()).map(panel).collect(), caption)),
        ])
    }
}

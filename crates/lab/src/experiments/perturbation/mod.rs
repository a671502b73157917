//! Measured perturbations of eigenpairs beside the theorems that bound them.

mod studies;

use eigencut::Context;
use eigencut_report::plot::{Axis, Estimate, Marks, Panel};

use self::studies::Pair;
use crate::Error;
use crate::experiment::{Experiment, Measured, Point};
use crate::files::{Content, Files, csv};
use crate::methods::Method;
use crate::parse::count;

/// Measured errors beside the bounds of Weyl, Davis–Kahan, O'Rourke–Vu–Wang and Fan–Wang–Zhong
#[derive(clap::Args, serde::Serialize, serde::Deserialize)]
pub struct Perturbation {
    /// The matrices at each point
    #[arg(long, default_value = "20", value_parser = count)]
    trials: usize,
}

pub struct Study {
    name: &'static str,
    /// What varies, and its values.
    x: (&'static str, &'static [f64]),
    trial: fn(f64, u64, &Context) -> Result<Vec<Pair>, Error>,
    /// For each pair that is reported: the quantity, and the theorem.
    pairs: &'static [(&'static str, &'static str)],
    /// A title, and the pairs that it shows.
    panels: &'static [(&'static str, &'static [usize])],
}

const CLASSICAL: [(&str, &str); 4] = [
    ("eigenvalue shift", "Weyl"),
    ("sine of the angle", "Davis–Kahan"),
    ("vector distance", "Davis–Kahan"),
    ("wrong signs", "n × distance²"),
];

static STUDIES: [Study; 5] = [
    Study {
        name: "block model",
        x: ("nodes", &[200.0, 400.0, 800.0, 1600.0]),
        trial: studies::block_model,
        pairs: &CLASSICAL,
        panels: &[
            ("Block model: eigenvalues and signs", &[0, 3]),
            ("Block model: second eigenvector", &[1, 2]),
        ],
    },
    Study {
        name: "pca",
        x: ("samples", &[100.0, 400.0, 1600.0, 6400.0, 25_600.0]),
        trial: studies::covariance,
        pairs: CLASSICAL.split_at(3).0,
        panels: &[("PCA: first component", &[0, 1])],
    },
    Study {
        name: "small gap",
        x: ("ε", &[1e-4, 1e-3, 1e-2, 1e-1]),
        trial: studies::small_gap,
        pairs: CLASSICAL.split_at(3).0,
        panels: &[("A gap of 2ε: 45° for any ε", &[1, 2])],
    },
    Study {
        name: "random noise",
        x: ("gap δ", &[50.0, 100.0, 200.0, 400.0, 800.0]),
        trial: studies::random_noise,
        pairs: &[("sine of the angle", "O'Rourke–Vu–Wang order"), ("sine of the angle", "Davis–Kahan")],
        panels: &[("Low rank with random noise", &[1, 0])],
    },
    Study {
        name: "largest entry",
        x: ("n", &[104.0, 200.0, 400.0, 800.0, 1600.0]),
        trial: studies::largest_entry,
        pairs: &[("low rank", "Fan–Wang–Zhong order"), ("Wishart", "Fan–Wang–Zhong order")],
        panels: &[("Largest entry of the change in V", &[0, 1])],
    },
];

#[derive(Clone, Copy, serde::Serialize)]
pub struct Setting {
    #[serde(serialize_with = "name")]
    study: &'static Study,
    x: f64,
}

fn name<S: serde::Serializer>(study: &&Study, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(study.name)
}

fn panel(study: &Study, title: &str, shown: &[usize], points: &[Measured<Setting>]) -> Panel {
    let means = |column: usize| {
        points
            .iter()
            .map(|point| (point.setting.x, Estimate::mean(&point.column(column))))
            .collect::<Vec<_>>()
    };
    let (mut series, mut values) = (Vec::new(), Vec::new());
    for (color, &pair) in shown.iter().enumerate() {
        let (measured, bound) = (means(2 * pair), means(2 * pair + 1));
        values.extend(measured.iter().chain(&bound).map(|point| point.1.value));
        series.push(
            Marks::Line(bound.iter().map(|(x, y)| (*x, y.value)).collect())
                .series(study.pairs[pair].1, color),
        );
        if color == 0 || study.pairs[pair].0 != study.pairs[shown[0]].0 {
            series.push(Marks::Measured(measured).series(study.pairs[pair].0, color));
        }
    }
    // Room for the legend below the data.
    let (low, high) = values
        .iter()
        .filter(|&&value| value > 0.0)
        .fold((f64::INFINITY, 0.0f64), |(low, high), &value| (low.min(value), high.max(value)));
    let y = Axis::log("measured (points) and theory (lines)", [low * (low / high).powf(0.7), high]);
    Panel::new(title, Axis::log(study.x.0, study.x.1.iter().copied()), y, series)
}

impl Experiment for Perturbation {
    const NAME: &str = "perturbation";
    const SWEPT: &[&str] = &["trials"];
    type Setting = Setting;

    /// The pairs are in the order of a study's rows in the results.
    fn numbers() -> Vec<String> {
        (1..=CLASSICAL.len()).flat_map(|pair| [format!("measured_{pair}"), format!("bound_{pair}")]).collect()
    }

    fn points(&self) -> Result<Vec<Point<Setting>>, Error> {
        let settings = STUDIES.iter().flat_map(|study| study.x.1.iter().map(move |&x| Setting { study, x }));
        Ok(settings.map(|setting| Point { setting, trials: self.trials, entries: 1e6 }).collect())
    }

    fn trial(
        &self,
        &Setting { study, x }: &Setting,
        _: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error> {
        let mut numbers = (study.trial)(x, seed, context)?.into_flattened();
        numbers.resize(2 * CLASSICAL.len(), 0.0);
        Ok(numbers)
    }

    fn report(&self, measured: &[Measured<Setting>]) -> Result<Files, Error> {
        let rows = measured.iter().flat_map(|point| {
            let Setting { study, x } = point.setting;
            study.pairs.iter().enumerate().map(move |(pair, (quantity, theorem))| {
                let [found, bound] = [2 * pair, 2 * pair + 1].map(|column| point.column(column));
                let worst = found.iter().zip(&bound).map(|(found, bound)| found / bound).fold(0.0, f64::max);
                let [found, bound] = [found, bound].map(|values| Estimate::mean(&values).value);
                format!(
                    "{},{quantity},{theorem},{x},{},{found:.6e},{bound:.6e},{worst:.6}",
                    study.name, self.trials
                )
            })
        });
        let panels =
            measured.chunk_by(|a, b| a.setting.study.name == b.setting.study.name).flat_map(|points| {
                let study = points[0].setting.study;
                study.panels.iter().map(move |(title, shown)| panel(study, title, shown, points))
            });
        let caption = format!(
            "Means of {} matrices, with 95% intervals. A line marked \"order\" has an unknown constant, here 1, and is no bound.",
            self.trials
        );
        Ok(vec![
            ("results", csv("study,quantity,theorem,x,trials,measured,bound,worst_ratio", rows)),
            ("perturbation", Content::Figure(panels.collect(), caption)),
        ])
    }
}

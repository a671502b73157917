//! What an experiment is, and running one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use eigencut::Context;
use eigencut::sbm::derive_seed;
use rayon::prelude::*;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::Error;
use crate::files::{Content, Files, Picture, write_files};
use crate::methods::Method;
use crate::store::{Folder, Key, Layout, Saved, Trials, VERSION};

/// A trial on up to this many matrix entries cannot keep the threads busy by itself.
const SMALL: f64 = 3e6;
/// The most trials in one experiment.
const MAX_TRIALS: usize = 10_000_000;

/// A setting at which trials are run.
pub struct Point<S> {
    pub setting: S,
    pub trials: usize,
    /// About how many matrix entries a trial works on.
    pub entries: f64,
}

/// The numbers from all the trials at one setting.
pub struct Measured<S> {
    pub setting: S,
    /// Each has the numbers of one method after those of another.
    pub trials: Vec<Vec<f64>>,
    /// For each method, the versions of eigencut that ran it.
    pub versions: Vec<String>,
}

impl<S> Measured<S> {
    /// One of the numbers, from each trial.
    pub fn column(&self, index: usize) -> Vec<f64> {
        self.trials.iter().map(|trial| trial[index]).collect()
    }
}

/// The serialised form is the parameters, which decide whether a folder belongs to this run.
pub trait Experiment: Serialize + DeserializeOwned + Sync {
    const NAME: &str;
    /// The parameters that may change within a folder.
    const SWEPT: &[&str];
    /// Its serialised fields tell a folder's points apart.
    type Setting: Serialize + Sync;

    /// The titles of the numbers that a method gives in a trial.
    fn numbers() -> Vec<String> {
        vec!["errors".into()]
    }
    fn methods(&self) -> Vec<Method> {
        vec![Method::Sign]
    }
    fn points(&self) -> Result<Vec<Point<Self::Setting>>, Error>;
    /// The numbers of each of these methods, on one graph.
    fn trial(
        &self,
        setting: &Self::Setting,
        methods: &[Method],
        seed: u64,
        context: &Context,
    ) -> Result<Vec<f64>, Error>;
    /// The first file is the main table.
    fn report(&self, measured: &[Measured<Self::Setting>]) -> Result<Files, Error>;
}

/// Where and how an experiment is run.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub folder: &'a Path,
    pub seed: u64,
    pub pictures: &'a [Picture],
    pub context: &'a Context<'a>,
}

/// What a run has left in its folder.
pub struct Outcome {
    /// The text of `results.csv`. No field is quoted.
    pub table: String,
    /// The folder.
    pub folder: PathBuf,
    /// The names of the results in it.
    pub files: Vec<String>,
    /// Which trials come from other versions or were left out, as sentences without their full stops.
    pub notices: Vec<String>,
}

impl Run<'_> {
    /// Runs the trials that the folder does not have yet, and writes the results.
    pub fn all<E: Experiment>(self, experiment: &E) -> Result<Outcome, Error> {
        let (points, methods, numbers) = (experiment.points()?, experiment.methods(), E::numbers());
        if points.iter().fold(0usize, |total, point| total.saturating_add(point.trials)) > MAX_TRIALS {
            return Err(Error::Parameters(format!("an experiment may have at most {MAX_TRIALS} trials")));
        }
        let mut folder = Folder::claim(self.folder, E::NAME, self.seed, experiment, E::SWEPT)?;
        let layout = |experiment: &E| {
            let settings = Vec::from_iter(experiment.points()?.iter().map(|point| json!(point.setting)));
            Ok::<_, Error>(Layout::new(&settings, &experiment.methods(), &numbers))
        };
        let own = layout(experiment)?;
        let mut saved = folder.trials(&own, layout)?;
        folder.save_parameters()?;
        let key = |point: usize, method: Method, trial: usize| Key {
            point: own.points[point].clone(),
            method,
            trial,
        };

        let mut seen = BTreeSet::new();
        let lacking = |(point, trial): (usize, usize)| {
            let lacking =
                methods.iter().copied().filter(|&method| !saved.contains_key(&key(point, method, trial)));
            Some((point, trial, Vec::from_iter(lacking))).filter(|own| !own.2.is_empty())
        };
        let all = points
            .iter()
            .enumerate()
            .flat_map(|(index, point)| (0..point.trials).map(move |trial| (index, trial)));
        let all = all.filter(|&(point, trial)| seen.insert((&own.points[point], trial)));
        let (small, large): (Vec<_>, Vec<_>) =
            all.filter_map(lacking).partition(|own| points[own.0].entries <= SMALL);

        let (context, work) = (self.context, |point: usize| points[point].entries as usize + 100_000);
        context.begin("running trials", Some(small.iter().chain(&large).map(|own| work(own.0) as u64).sum()));
        let run = |&(point, trial, ref methods): &(usize, usize, Vec<Method>)| {
            context.proceed().map_err(eigencut::clustering::Error::from)?;
            let seed = derive_seed(derive_seed(self.seed, folder.stream(&own.points[point])), trial as u64);
            let found = experiment.trial(
                &points[point].setting,
                methods,
                seed,
                &Context { monitor: None, ..*context },
            )?;
            let row = |(&method, numbers): (&Method, &[f64])| {
                (key(point, method, trial), Saved { version: VERSION.into(), numbers: numbers.into() })
            };
            let rows = Vec::from_iter(methods.iter().zip(found.chunks(numbers.len())).map(row));
            folder.append(&rows)?;
            context.advance(work(point));
            Ok(rows)
        };
        let mut rows = small.iter().par_bridge().map(run).collect::<Result<Vec<_>, Error>>()?;
        rows.extend(large.iter().map(run).collect::<Result<Vec<_>, Error>>()?);
        saved.extend(rows.into_iter().flatten());

        let mut tally = HashMap::new();
        let gather =
            |(point, name): (Point<E::Setting>, &String)| gather(point, name, &methods, &saved, &mut tally);
        let measured = Vec::from_iter(points.into_iter().zip(&own.points).map(gather));
        let notices = methods.iter().filter_map(|method| other_versions(*method, &tally[method])).collect();
        let mut outcome = self.write(experiment.report(&measured)?, notices)?;
        let unused = saved.len() - seen.len() * methods.len();
        outcome.notices.extend((unused > 0).then(|| {
            format!("the results leave out {unused} saved trials of other points or methods, or beyond --trials; ask for those too to include them")
        }));
        Ok(outcome)
    }

    /// The notices also stand under each figure.
    pub fn write(self, mut files: Files, notices: Vec<String>) -> Result<Outcome, Error> {
        for (_, content) in &mut files {
            if let Content::Figure(_, caption) = content {
                caption.extend(notices.iter().map(|notice| format!("\nNote: {notice}.")));
            }
        }
        let Content::Table(table) = &files[0].1 else { unreachable!("the first file is a table") };
        self.context.begin("drawing", None);
        Ok(Outcome {
            table: table.clone(),
            folder: self.folder.into(),
            files: write_files(self.folder, &files, self.pictures)?,
            notices,
        })
    }
}

/// The number of trials that each version of eigencut ran.
type Versions<'a> = BTreeMap<&'a str, usize>;

fn gather<'a, S>(
    point: Point<S>,
    name: &str,
    methods: &[Method],
    saved: &'a Trials,
    tally: &mut HashMap<Method, Versions<'a>>,
) -> Measured<S> {
    let mut trials = vec![Vec::new(); point.trials];
    let of_method = |&method: &Method| {
        let mut versions = BTreeSet::new();
        for (trial, all) in trials.iter_mut().enumerate() {
            let Saved { version, numbers } = &saved[&Key { point: name.into(), method, trial }];
            all.extend(numbers);
            versions.insert(&version[..]);
            *tally.entry(method).or_default().entry(version).or_default() += 1;
        }
        Vec::from_iter(versions).join("+")
    };
    Measured { versions: methods.iter().map(of_method).collect(), setting: point.setting, trials }
}

fn other_versions(method: Method, versions: &Versions) -> Option<String> {
    let counts = Vec::from_iter(versions.iter().map(|(version, count)| format!("{version} ({count})")));
    versions
        .keys()
        .any(|&version| version != VERSION)
        .then(|| format!("the trials of `{method}` come from eigencut version {}", counts.join(" and ")))
}

/// How many of these counts of errors are zero.
pub fn exact(errors: &[f64]) -> usize {
    errors.iter().filter(|&&errors| errors == 0.0).count()
}

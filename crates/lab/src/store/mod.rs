//! An experiment's folder: `parameters.json`, and `trials.tsv` with the trials that have finished.

mod rows;

use std::fmt::Display;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use eigencut::graph::read::printable;
use eigencut::sbm::derive_seed;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::rows::{Key, Layout, Saved, Trials, VERSION};
use crate::{Error, files};

/// Raise it whenever the files change, and keep reading the older ones.
const FORMAT: u64 = 2;
const PARAMETERS: &str = "parameters.json";
const TRIALS: &str = "trials.tsv";

/// The content of `parameters.json`.
#[derive(Serialize, Deserialize)]
struct Header {
    format: u64,
    experiment: String,
    seed: u64,
    /// Those of the last run.
    parameters: Value,
    /// The points of a folder that began in format 1. Their seeds still follow from their positions.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    numbered_points: Vec<String>,
}

/// Holds the folder's lock for as long as it lives. `P` are the parameters.
pub struct Folder<P> {
    path: PathBuf,
    header: Header,
    /// Those that wrote the folder, while it is in format 1.
    earlier: Option<P>,
    trials: Mutex<File>,
}

fn refusal(folder: &Path, problem: impl Display) -> Error {
    Error::Folder { folder: printable(folder.as_os_str().as_encoded_bytes()), problem: problem.to_string() }
}

fn lock(folder: &Path) -> Result<Mutex<File>, Error> {
    let file = OpenOptions::new().read(true).append(true).create(true).open(folder.join(TRIALS));
    let file = file.map_err(|error| refusal(folder, error))?;
    match file.try_lock() {
        Err(TryLockError::WouldBlock) => Err(refusal(folder, "another run is using this folder")),
        _ => Ok(Mutex::new(file)),
    }
}

fn is_unused(folder: &Path) -> io::Result<bool> {
    let is_empty_log = |entry: fs::DirEntry| {
        entry.file_name() == TRIALS && entry.metadata().is_ok_and(|file| file.len() == 0)
    };
    Ok(fs::read_dir(folder)?.flatten().all(is_empty_log))
}

impl<P: Serialize + DeserializeOwned> Folder<P> {
    /// Claims an empty folder, or one whose parameters differ only in those that are `swept`.
    pub fn claim(path: &Path, name: &str, seed: u64, parameters: &P, swept: &[&str]) -> Result<Self, Error> {
        let mut header = Header {
            format: FORMAT,
            experiment: name.into(),
            seed,
            parameters: json!(parameters),
            numbered_points: Vec::new(),
        };
        let inspect = || match fs::read(path.join(PARAMETERS)) {
            Ok(text) => header.admit::<P>(&text, swept).map(Some).map_err(|problem| refusal(path, problem)),
            Err(_) if is_unused(path).map_err(|error| refusal(path, error))? => Ok(None),
            Err(_) => Err(refusal(path, "this folder holds other files; choose a new or empty one")),
        };
        fs::create_dir_all(path).map_err(|error| refusal(path, error))?;
        // Once before anything is created, and again once no other run can be claiming the folder.
        inspect()?;
        let (trials, mut earlier) = (lock(path)?, None);
        let found = inspect()?;
        let is_new = found.is_none();
        if let Some((found, parameters)) = found {
            (header.numbered_points, earlier) =
                (found.numbered_points, (found.format == 1).then_some(parameters));
        }
        let folder = Self { path: path.into(), header, earlier, trials };
        if is_new {
            folder.save_parameters()?;
        }
        Ok(folder)
    }

    /// Reads the saved trials, and brings those of format 1 up to date.
    pub fn trials(
        &mut self,
        layout: &Layout,
        layout_of: impl Fn(&P) -> Result<Layout, Error>,
    ) -> Result<Trials, Error> {
        let failed = |error: io::Error| refusal(&self.path, error);
        let damaged = |index: usize| {
            refusal(
                &self.path,
                format_args!("line {} of {TRIALS} is damaged; delete it to run that trial again", index + 1),
            )
        };
        let (file, mut text) = (self.trials.get_mut().unwrap_or_else(PoisonError::into_inner), String::new());
        file.read_to_string(&mut text).map_err(failed)?;
        // A kill can leave half a line.
        text.truncate(text.rfind('\n').map_or(0, |last| last + 1));
        file.set_len(text.len() as u64).map_err(failed)?;

        let (earlier, header) =
            (self.earlier.take().as_ref().map(layout_of).transpose()?, layout.header.trim_end());
        let has_header = text.lines().next() == Some(header);
        let lines = text.lines().enumerate().skip(has_header.into()).filter(|line| !line.1.trim().is_empty());
        let parse = |(index, line)| match earlier.as_ref().filter(|_| !has_header) {
            Some(earlier) => earlier.parse_format_1(line).ok_or_else(|| damaged(index)),
            None => layout.parse(line).map(|row| vec![row]).ok_or_else(|| damaged(index)),
        };
        let rows = Vec::from_iter(lines.map(parse).collect::<Result<Vec<_>, _>>()?.into_iter().flatten());
        if !has_header {
            files::write(&self.path.join(TRIALS), (layout.header.clone() + &rows::spell(&rows)).as_bytes())?;
            self.trials = lock(&self.path)?;
        }
        self.header.numbered_points.extend(earlier.into_iter().flat_map(|earlier| earlier.points));
        Ok(rows.into_iter().collect())
    }
}

impl<P> Folder<P> {
    pub fn save_parameters(&self) -> Result<(), Error> {
        files::write(&self.path.join(PARAMETERS), format!("{:#}\n", json!(self.header)).as_bytes())
    }

    /// What a point adds to the seeds of its trials. It does not depend on the other points of a run.
    pub fn stream(&self, point: &str) -> u64 {
        let position = self.header.numbered_points.iter().position(|known| known == point);
        position.map_or_else(|| point.bytes().map(u64::from).fold(0, derive_seed), |position| position as u64)
    }

    pub fn append(&self, rows: &[(Key, Saved)]) -> Result<(), Error> {
        let mut file = self.trials.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(rows::spell(rows).as_bytes()).map_err(|error| refusal(&self.path, error))
    }
}

impl Header {
    /// A folder's header and parameters, if this run can add to it.
    fn admit<P: Serialize + DeserializeOwned>(
        &self,
        text: &[u8],
        swept: &[&str],
    ) -> Result<(Self, P), String> {
        let other = |what: &str| {
            format!(
                "this folder holds a run with other parameters (see `{what}` in its {PARAMETERS}); choose another"
            )
        };
        let found: Self =
            serde_json::from_slice(text).map_err(|error| format!("{PARAMETERS} is damaged: {error}"))?;
        if found.format > FORMAT {
            return Err("a later version of eigencut wrote this folder".into());
        } else if found.experiment != self.experiment {
            return Err(other("experiment"));
        } else if found.seed != self.seed {
            return Err(other("seed"));
        }
        // This fills in the parameters that are newer than the folder.
        let parameters = P::deserialize(&found.parameters).map_err(|_| other("parameters"))?;
        let both = [&json!(parameters), &self.parameters];
        let mut keys = both.iter().filter_map(|own| own.as_object()).flat_map(|own| own.keys());
        match keys.find(|&key| both[0][key] != both[1][key] && !swept.contains(&&key[..])) {
            Some(key) => Err(other(key)),
            None => Ok((found, parameters)),
        }
    }
}

//! An experiment's folder: `parameters.json`, and `trials.tsv` with a line for each finished trial.

use std::collections::HashMap;
use std::fmt::Display;
use std::fs::{self, File, OpenOptions, TryLockError};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use eigencut::graph::read::printable;
use serde::Serialize;
use serde_json::{Value, json};

use crate::Error;
use crate::experiment::write_files;

/// Raise it whenever the same parameters would give other trials, and keep reading the older ones.
const FORMAT: u64 = 1;
const PARAMETERS: &str = "parameters.json";
const TRIALS: &str = "trials.tsv";

/// The numbers of each (point, trial).
pub type Trials = HashMap<(usize, usize), Vec<f64>>;

/// Holds the folder's lock for as long as it lives.
pub struct Store {
    folder: PathBuf,
    trials: Mutex<File>,
}

fn refusal(folder: &Path, problem: impl Display) -> Error {
    Error::Folder { folder: printable(folder.as_os_str().as_encoded_bytes()), problem: problem.to_string() }
}

impl Store {
    /// Claims an empty folder, or reopens one with the same parameters. Each trial has `numbers` numbers.
    pub fn open(
        folder: &Path,
        name: &str,
        parameters: &impl Serialize,
        seed: u64,
        numbers: usize,
    ) -> Result<(Self, Trials), Error> {
        let failed = |error: std::io::Error| refusal(folder, error);
        let wanted = json!({ "format": FORMAT, "experiment": name, "seed": seed, "parameters": parameters });
        fs::create_dir_all(folder).map_err(failed)?;
        let is_ours = || match fs::read(folder.join(PARAMETERS)) {
            Ok(text) if serde_json::from_slice::<Value>(&text).is_ok_and(|found| found == wanted) => Ok(true),
            Ok(_) => Err(refusal(
                folder,
                format_args!(
                    "this folder holds a run with other parameters (see its {PARAMETERS}); choose another"
                ),
            )),
            Err(_) => {
                let is_empty_log = |entry: fs::DirEntry| {
                    entry.file_name() == TRIALS && entry.metadata().is_ok_and(|file| file.len() == 0)
                };
                let is_empty = fs::read_dir(folder).map_err(failed)?.flatten().all(is_empty_log);
                if is_empty {
                    Ok(false)
                } else {
                    Err(refusal(folder, "this folder holds other files; choose a new or empty one"))
                }
            }
        };
        // Once before anything is created, and again once no other run can be claiming the folder.
        is_ours()?;
        let mut file = OpenOptions::new()
            .read(true)
            .append(true)
            .create(true)
            .open(folder.join(TRIALS))
            .map_err(failed)?;
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(refusal(folder, "another run is using this folder"));
        }
        if !is_ours()? {
            write_files(folder, vec![(PARAMETERS, format!("{wanted:#}\n"))])?;
        }

        // A kill can leave half a line.
        let mut text = String::new();
        file.read_to_string(&mut text).map_err(failed)?;
        text.truncate(text.rfind('\n').map_or(0, |last| last + 1));
        let damaged = |line: usize| {
            refusal(
                folder,
                format_args!("line {} of {TRIALS} is damaged; delete it to run that trial again", line + 1),
            )
        };
        let trials = text
            .lines()
            .enumerate()
            .map(|(index, line)| parse(line, numbers).ok_or_else(|| damaged(index)))
            .collect::<Result<_, _>>()?;
        file.set_len(text.len() as u64).map_err(failed)?;
        Ok((Self { folder: folder.into(), trials: Mutex::new(file) }, trials))
    }

    pub fn append(&self, (point, trial): (usize, usize), numbers: &[f64]) -> Result<(), Error> {
        let line =
            numbers.iter().fold(format!("{point}\t{trial}"), |line, number| format!("{line}\t{number}"))
                + "\n";
        let mut file = self.trials.lock().unwrap_or_else(PoisonError::into_inner);
        file.write_all(line.as_bytes()).map_err(|error| refusal(&self.folder, error))
    }
}

fn parse(line: &str, count: usize) -> Option<((usize, usize), Vec<f64>)> {
    let mut fields = line.split('\t');
    let key = (fields.next()?.parse().ok()?, fields.next()?.parse().ok()?);
    let numbers: Vec<f64> = fields
        .map(|field| field.parse().ok().filter(|number: &f64| number.is_finite()))
        .collect::<Option<_>>()?;
    (numbers.len() == count).then_some((key, numbers))
}

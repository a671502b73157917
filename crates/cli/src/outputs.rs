//! The files that one command writes. They are checked before the work, and all appear together after it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use eigencut::graph::write::{Destination, Output, Place};
use eigencut::graph::{Format, extensions};

use crate::ranks::Ranks;
use crate::status::Usage;

pub struct Outputs<'a> {
    inputs: Vec<&'a Path>,
    claimed: Vec<Place>,
    written: Vec<Output>,
    is_follower: bool,
}

impl<'a> Outputs<'a> {
    pub fn new(inputs: impl IntoIterator<Item = &'a PathBuf>) -> Result<Self, Usage> {
        let inputs: Vec<&Path> = inputs.into_iter().map(PathBuf::as_path).collect();
        if inputs.iter().filter(|input| **input == "-").count() > 1 {
            return Err(Usage("only one file can come from standard input".into()));
        }
        Ok(Self { inputs, claimed: Vec::new(), written: Vec::new(), is_follower: false })
    }

    /// Only the leading rank writes, so the others need not be able to.
    pub fn among(self, ranks: Ranks) -> Self {
        Self { is_follower: !ranks.leads(), ..self }
    }

    pub fn claim(&mut self, path: &Path) -> anyhow::Result<Destination> {
        if self.is_follower {
            return Ok(Destination::STDOUT);
        }
        let destination = Destination::check(path, &self.inputs)?;
        if !matches!(destination.place, Place::Stream(_)) && self.claimed.contains(&destination.place) {
            let name = if destination.place == Place::Stdout {
                "standard output".into()
            } else {
                path.display().to_string()
            };
            return Err(Usage(format!("two results would go to {name}; give each a file of its own")).into());
        }
        self.claimed.push(destination.place.clone());
        Ok(destination)
    }

    pub fn claim_optional(&mut self, path: Option<&PathBuf>) -> anyhow::Result<Option<Destination>> {
        path.map(|path| self.claim(path)).transpose()
    }

    pub fn write(
        &mut self,
        to: &Destination,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> anyhow::Result<()> {
        self.written.push(to.write(write)?);
        Ok(())
    }

    pub fn commit(self) -> anyhow::Result<()> {
        Ok(self.written.into_iter().try_for_each(Output::commit)?)
    }
}

/// Fails if the name promises a format other than the `writable` ones. A name that promises none gets the first.
pub fn check_extension(path: Option<&PathBuf>, writable: &[&str]) -> Result<(), Usage> {
    const OTHERS: &str = "xls xlsx xlsm ods json jsonl html xml yaml npy pkl pickle h5 hdf5 h5ad rds rdata mat sav dta orc avro db sqlite \
                          zip tar tgz 7z lz4 pdf png svg dot";
    let Some(path) = path else { return Ok(()) };
    let extension = extensions(path).0;
    let is_plain = extension == "txt";
    let is_known =
        Format::of_path(path).is_some() && !is_plain || OTHERS.split(' ').any(|other| other == extension);
    if is_known && !writable.contains(&&*extension) {
        return Err(Usage(format!(
            "{} cannot be written as .{extension}; use .{}",
            path.display(),
            writable.join(", .")
        )));
    }
    Ok(())
}

/// Writes a command's result to standard output.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(Destination::STDOUT.write(|out| out.write_all(text.as_bytes()))?.commit()?)
}

pub fn json(value: &serde_json::Value) -> String {
    format!("{value:#}\n")
}

/// Adds the keys of one JSON object to another.
pub fn merge(object: &mut serde_json::Value, more: serde_json::Value) {
    if let (Some(object), serde_json::Value::Object(more)) = (object.as_object_mut(), more) {
        object.extend(more);
    }
}

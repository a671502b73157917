//! The files that one command writes. They are checked before the work, and all appear together after it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use eigencut::graph::write::{Destination, Output};

use crate::ranks::Ranks;
use crate::status::Usage;

pub struct Outputs<'a> {
    inputs: Vec<&'a Path>,
    claimed: Vec<Destination>,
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
            return Ok(Destination::Stdout);
        }
        let destination = Destination::check(path, &self.inputs)?;
        if !matches!(destination, Destination::Stream(_)) && self.claimed.contains(&destination) {
            let name = if destination == Destination::Stdout {
                "standard output".into()
            } else {
                path.display().to_string()
            };
            return Err(Usage(format!("two results would go to {name}; give each a file of its own")).into());
        }
        self.claimed.push(destination.clone());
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

/// Writes a command's result to standard output.
pub fn print(text: &str) -> anyhow::Result<()> {
    Ok(Destination::Stdout.write(|out| out.write_all(text.as_bytes()))?.commit()?)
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

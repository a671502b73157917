//! A table in several files, as Spark, Dask and DuckDB write it.

use std::io::{self, BufRead, Read};
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;

use super::error::{Fault, ReadError};
use super::input::Input;
use super::table::lines::Lines;
use super::table::sample::Sample;
use crate::compression::Stream;
use crate::extensions;
use crate::text::printable;

/// The most folders such as `year=2024` within each other. A link could make them endless.
const DEEPEST: usize = 16;

#[derive(Clone)]
pub struct PartFile {
    pub path: PathBuf,
    /// The titles and the values that the folders around it give to all its rows.
    pub keys: Vec<(String, String)>,
}

impl PartFile {
    fn name(&self) -> String {
        printable(self.path.file_name().unwrap_or_default().as_encoded_bytes())
    }

    pub fn blame(&self, fault: Fault) -> Fault {
        fault.and(&format!(" (in `{}`)", self.name()))
    }

    /// It ends with a line break, whether the file does or not.
    fn text(&self) -> io::Result<Box<dyn BufRead + Send>> {
        let input =
            Input::open(&self.path, false).map_err(|fault| io::Error::other(self.blame(fault).message))?;
        Ok(Box::new(input.into_reader().chain(&b"\n"[..])))
    }
}

/// At least one, in order.
pub fn parts(folder: &Path) -> Result<Vec<PartFile>, Fault> {
    let mut parts = Vec::new();
    collect(folder, &[], &mut parts)?;
    let first = parts.first().ok_or_else(|| Fault::new("this folder has no files of a table"))?;
    match parts.iter().find(|other| extensions(&other.path).0 != extensions(&first.path).0) {
        Some(other) => Err(unlike(first, other)),
        None => Ok(parts),
    }
}

fn collect(folder: &Path, keys: &[(String, String)], parts: &mut Vec<PartFile>) -> Result<(), Fault> {
    let mut names = folder.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<io::Result<Vec<_>>>()?;
    // part.2 comes before part.10.
    names.sort_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
    for name in names {
        let (path, name) = (folder.join(&name), name.to_string_lossy());
        if path.is_dir() && !name.starts_with('.') {
            // Delta Lake and its like keep files that are no longer part of the table, and list them in such a folder.
            let key = name.split_once('=').filter(|_| keys.len() < DEEPEST).ok_or_else(|| {
                Fault::new(format!("this folder holds the folder `{}`, so it is not just the parts of one table; give a file", printable(name.as_bytes())))
            })?;
            let [title, value] =
                [key.0, key.1].map(|text| percent_decode_str(text).decode_utf8_lossy().into_owned());
            collect(
                &path,
                &[keys, &[(title, value.replace("__HIVE_DEFAULT_PARTITION__", ""))]].concat(),
                parts,
            )?;
        } else if !name.starts_with(['.', '_'])
            && !name.to_lowercase().starts_with("readme")
            && !path.metadata().is_ok_and(|own| own.len() == 0)
        {
            parts.push(PartFile { path, keys: keys.to_vec() });
        }
    }
    Ok(())
}

fn unlike(first: &PartFile, other: &PartFile) -> Fault {
    Fault::new(format!(
        "`{}` and `{}` in this folder are not parts of one table; give the file that you mean",
        first.name(),
        other.name()
    ))
}

/// The text of all the parts. One is open at a time.
pub fn joined(parts: &[PartFile]) -> Result<Stream, Fault> {
    struct Joined(Box<dyn BufRead + Send>, std::vec::IntoIter<PartFile>);

    impl Read for Joined {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            while self.0.fill_buf()?.is_empty()
                && let Some(next) = self.1.next()
            {
                self.0 = next.text()?;
            }
            self.0.read(buffer)
        }
    }

    if let Some((title, _)) = parts.iter().find_map(|part| part.keys.first()) {
        return Err(Fault::new(format!(
            "the column `{}` is in the names of folders, which only Parquet and Arrow may have",
            printable(title.as_bytes())
        )));
    }
    Ok(Box::new(Joined(Box::new(io::empty()), Vec::from(parts).into_iter())))
}

/// Fails unless all parts have the first one's header or, if it has none, names that differ only in their numbers.
pub fn check_headers(parts: &[PartFile], lines: &Lines) -> Result<(), Fault> {
    let stem = |part: &PartFile| part.name().replace(|character: char| character.is_ascii_hexdigit(), "");
    for part in parts.iter().skip(1) {
        let mut input = Input::open(&part.path, false).map_err(|fault| part.blame(fault))?;
        let is_alike = match lines.header {
            None => stem(part) == stem(&parts[0]),
            Some(_) => Sample::split(input.head()?, lines.dialect)
                .rows
                .first()
                .is_none_or(|row| lines.is_header(row)),
        };
        if !is_alike {
            return Err(unlike(&parts[0], part));
        }
    }
    Ok(())
}

/// A fault in the joined text as one in the part that has its line. `whole` names all of them.
pub fn locate(parts: &[PartFile], mut fault: Fault, whole: &str) -> ReadError {
    for part in parts {
        let Some((line, text)) = fault.line.zip(part.text().ok()) else { break };
        match text.split(b'\n').map_while(Result::ok).count() as u64 {
            lines if line <= lines => return fault.in_file(&part.path.display().to_string()),
            lines => fault.line = Some(line - lines),
        }
    }
    fault.in_file(whole)
}

//! Files that are written whole or not at all.
//!
//! The data goes to a temporary file beside its destination, which it then replaces in one step. On Linux that
//! file has no name until then, so not even a killed process leaves it behind.

use std::fs::OpenOptions;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use atomic_write_file::AtomicWriteFile;
use same_file::Handle;

use crate::compression::Compression;
use crate::extensions;
use crate::text::printable;

/// A failure to write, with the file's name.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {file}: {error}")]
pub struct WriteError {
    /// The file's name.
    pub file: String,
    /// What went wrong.
    pub error: io::Error,
}

/// A place that has been checked to be writable.
#[derive(Clone, Debug)]
pub struct Destination {
    /// Where the data goes.
    pub place: Place,
    /// What the name that was given asks for, whatever it links to.
    compression: Option<Compression>,
}

/// What a name turned out to be.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// Standard output, under whatever name.
    Stdout,
    /// A device or a pipe, which is written in place.
    Stream(PathBuf),
    /// An ordinary file, by its canonical path.
    File(PathBuf),
}

impl Place {
    fn resolve(path: &Path, inputs: &[&Path]) -> io::Result<Self> {
        if path == "-" {
            return Ok(Self::Stdout);
        }
        let file = match fs::metadata(path) {
            Ok(metadata) if metadata.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
            Ok(metadata) if !metadata.is_file() => return Ok(Self::Stream(path.into())),
            Ok(_) => {
                let existing = Handle::from_file(OpenOptions::new().write(true).open(path)?)?;
                // Opening a named pipe to look at it would block, and then end it.
                let open = |input: &Path| {
                    if input == "-" {
                        Handle::stdin().ok()
                    } else {
                        input.is_file().then(|| Handle::from_path(input).ok())?
                    }
                };
                if inputs.iter().filter_map(|input| open(input)).any(|input| input == existing) {
                    return Err(io::Error::other("it is also an input; choose another name"));
                }
                if Handle::stdout().is_ok_and(|stdout| stdout == existing) {
                    return Ok(Self::Stdout);
                }
                if Handle::stderr().is_ok_and(|stderr| stderr == existing) {
                    return Ok(Self::Stream(path.into()));
                }
                fs::canonicalize(path)?
            }
            Err(_) if path.as_os_str().as_encoded_bytes().ends_with(b"/") => {
                return Err(io::ErrorKind::IsADirectory.into());
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
            Err(error) => {
                let path = std::path::absolute(path)?;
                let (folder, name) = path.parent().zip(path.file_name()).ok_or(error)?;
                if let Ok(target) = fs::read_link(&path) {
                    return Self::resolve(&folder.join(target), inputs);
                }
                fs::canonicalize(folder)?.join(name)
            }
        };
        if inputs.iter().any(|input| {
            input.is_dir() && fs::canonicalize(input).is_ok_and(|folder| file.starts_with(folder))
        }) {
            return Err(io::Error::other(
                "it would be a part of the input folder; choose a place outside it",
            ));
        }
        AtomicWriteFile::open(&file)?.discard()?;
        Ok(Self::File(file))
    }
}

impl Destination {
    /// Standard output.
    pub const STDOUT: Self = Self { place: Place::Stdout, compression: None };

    /// Fails now if writing to `path` would fail later, or would replace one of the `inputs`. `-` is standard
    /// output, and among the inputs standard input.
    pub fn check(path: &Path, inputs: &[&Path]) -> Result<Self, WriteError> {
        let place = Place::resolve(path, inputs)
            .map_err(|error| WriteError { file: printable(path.as_os_str().as_encoded_bytes()), error })?;
        Ok(Self {
            place,
            compression: Compression::ALL.into_iter().find(|own| own.extension() == extensions(path).1),
        })
    }

    /// Runs `write`, compressing if the name ends in `.gz`, `.bz2`, `.zst` or `.xz`.
    ///
    /// A file appears only when the result is [committed](Output::commit). A reader that closes
    /// its pipe has had all that it wants, which is no error.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<Output, WriteError> {
        let buffered = |sink: &mut dyn Write| {
            let mut sink = BufWriter::with_capacity(1 << 16, sink);
            write(&mut sink).and_then(|()| sink.flush())
        };
        let packed = |sink: &mut dyn Write| match self.compression {
            Some(compression) => compression.compress(sink, buffered),
            None => buffered(sink),
        };
        let pending = match &self.place {
            Place::Stdout => packed(&mut io::stdout().lock()).map(|()| None),
            Place::Stream(path) => OpenOptions::new()
                .append(true)
                .open(path)
                .and_then(|mut stream| packed(&mut stream))
                .map(|()| None),
            Place::File(path) => {
                replacement(path).and_then(|mut file| packed(&mut file).map(|()| Some(file)))
            }
        };
        let file = match &self.place {
            Place::Stdout => "standard output".into(),
            Place::Stream(path) | Place::File(path) => printable(path.as_os_str().as_encoded_bytes()),
        };
        match pending {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(WriteError { file, error }),
            pending => Ok(Output { pending: pending.unwrap_or_default(), file }),
        }
    }
}

/// A file that will take the place of `path`, with its mode, and with its owner and its group as far as that is allowed.
fn replacement(path: &Path) -> io::Result<AtomicWriteFile> {
    let file = AtomicWriteFile::open(path)?;
    // That has tried both at once, but a member of the group may keep the group alone. Either clears the set-id bits.
    #[cfg(unix)]
    if let Ok(old) = fs::metadata(path) {
        _ = std::os::unix::fs::fchown(file.as_file(), None, Some(std::os::unix::fs::MetadataExt::gid(&old)));
        file.set_permissions(old.permissions())?;
    }
    Ok(file)
}

/// Data that has been written. If it is dropped, the destination stays as it was.
#[must_use = "a file appears only when it is committed"]
pub struct Output {
    pending: Option<AtomicWriteFile>,
    file: String,
}

impl Output {
    /// Puts the file in place.
    pub fn commit(self) -> Result<(), WriteError> {
        self.pending
            .map_or(Ok(()), AtomicWriteFile::commit)
            .map_err(|error| WriteError { file: self.file, error })
    }
}

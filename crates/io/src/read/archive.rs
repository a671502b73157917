//! The one graph in a zip or a tar, as a stream. Nothing is unpacked to disk.

use std::io;
use std::io::{Cursor, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use eigencut_runtime::Frozen;
use zip::ZipArchive;

use super::error::Fault;
use crate::Format;
use crate::compression::Stream;
use crate::text::printable;

pub type Zip = ZipArchive<Cursor<Whole>>;

/// A whole file in memory.
#[derive(Clone)]
pub struct Whole(pub Frozen<u8>);

impl AsRef<[u8]> for Whole {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

pub fn is_zip(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"PK\x05\x06")
}

/// Text can have `ustar` in the right place, but not the zero that ends a header's first field.
pub fn is_tar(start: &[u8]) -> bool {
    start.get(257..262) == Some(b"ustar") && start[..257].contains(&0)
}

pub fn open_zip(bytes: Frozen<u8>) -> Result<Zip, Fault> {
    ZipArchive::new(Cursor::new(Whole(bytes)))
        .map_err(|error| Fault::new(format!("this zip is cut off or damaged ({error})")))
}

/// Such a zip is SciPy's `.npz`, which is a format and no wrapping.
pub fn holds_arrays(zip: &Zip) -> bool {
    zip.len() > 1 && zip.file_names_raw().all(|name| name.ends_with(b".npy"))
}

/// The name and the content of the graph in a zip. It may be a `.npy` file if `arrays` are wanted.
pub fn in_zip(mut zip: Zip, arrays: bool) -> Result<(String, Stream), Fault> {
    if ["[Content_Types].xml", "mimetype"].iter().any(|name| zip.index_for_name(name).is_some()) {
        return Err(Fault::new("this is a spreadsheet or another office document; export it as CSV first"));
    }
    from_thread(arrays, move |members| {
        (0..zip.len()).try_for_each(|index| {
            let name = zip.name_for_index(index).transpose()?.unwrap_or_default().into_owned();
            members.offer(&name, |send| send(&mut zip.by_index(index)?))
        })
    })
}

/// The same for a tar. Only its end can show that it has a second graph, which is then an error of the stream.
pub fn in_tar(raw: Stream, arrays: bool) -> Result<(String, Stream), Fault> {
    from_thread(arrays, move |members| {
        let mut tar = tar::Archive::new(raw);
        for entry in tar.entries()? {
            let mut entry = entry?;
            if entry.header().entry_type().is_file() {
                let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
                let size = entry.size();
                members.offer(&name, |send| {
                    send(&mut entry).and_then(|sent| match sent < size {
                        true => Err(io::Error::other("this tar is cut off")),
                        false => Ok(sent),
                    })
                })?;
            }
        }
        // A compressed stream has its checksum at the end.
        io::copy(&mut tar.into_inner(), &mut io::sink()).map(drop)
    })
}

/// Whether a file of this name, in lower case, is hidden, or a README or the like.
fn is_note(file: &str) -> bool {
    // These must be the whole stem: `citations.csv` is a graph.
    let stem = file.split('.').next().unwrap_or_default();
    ["license", "licence", "copying", "citation"].contains(&stem)
        || [".", "readme", "license-", "meta.", "ent.", "rel."].iter().any(|start| file.starts_with(start))
}

fn may_be_graph(name: &str, arrays: bool) -> bool {
    let file = name.rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase();
    let is_array = arrays && crate::extensions(Path::new(&file)).0 == "npy";
    let is_typed =
        Format::of_path(Path::new(&file)).is_some() || file.starts_with("out.") || !file.contains('.');
    !file.is_empty() && !is_note(&file) && (is_typed || is_array)
}

/// Takes the members of an archive, and sends on the name of the graph and then its content.
struct Members {
    sender: SyncSender<io::Result<Vec<u8>>>,
    chosen: Option<String>,
    arrays: bool,
}

impl Members {
    /// `open` hands the member's content to its argument, which returns the length.
    fn offer(
        &mut self,
        name: &str,
        open: impl FnOnce(&dyn Fn(&mut dyn Read) -> io::Result<u64>) -> io::Result<u64>,
    ) -> io::Result<()> {
        if !may_be_graph(name, self.arrays) {
            return Ok(());
        }
        if let Some(first) = self.chosen.replace(name.into()) {
            let [first, second] = [&first, name].map(|name| printable(name.as_bytes()));
            return Err(io::Error::other(format!(
                "both `{first}` and `{second}` could be the graph; unpack the one that you mean"
            )));
        }
        let send = |piece: Vec<u8>| self.sender.send(Ok(piece)).map_err(io::Error::other);
        send(name.into())?;
        let send_all = |content: &mut dyn Read| {
            let mut sent = 0;
            loop {
                let mut piece = Vec::with_capacity(1 << 18);
                match content.take(1 << 18).read_to_end(&mut piece)? {
                    0 => return Ok(sent),
                    len => sent += len as u64,
                }
                send(piece)?;
            }
        };
        open(&send_all).map(drop)
    }
}

/// A member borrows its archive, so a thread owns both.
fn from_thread(
    arrays: bool,
    visit: impl FnOnce(&mut Members) -> io::Result<()> + Send + 'static,
) -> Result<(String, Stream), Fault> {
    let (sender, receiver) = sync_channel(16);
    std::thread::Builder::new().spawn(move || {
        let mut members = Members { sender, chosen: None, arrays };
        let end = visit(&mut members).map(|()| Vec::new());
        _ = members.sender.send(end);
    })?;
    let name = receiver.recv().map_err(io::Error::other)??;
    if name.is_empty() {
        return Err(Fault::new(
            "no file in this archive is named like a graph; unpack it first, or use --points for a .npy array",
        ));
    }
    Ok((
        String::from_utf8_lossy(&name).into(),
        Box::new(Received { receiver: Some(receiver), piece: Cursor::default() }),
    ))
}

/// Pieces from a thread. An empty one marks the end, so that a thread that dies cannot pass for a shorter file.
struct Received {
    receiver: Option<Receiver<io::Result<Vec<u8>>>>,
    piece: Cursor<Vec<u8>>,
}

impl Read for Received {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(receiver) =
            self.receiver.as_ref().filter(|_| self.piece.position() == self.piece.get_ref().len() as u64)
        {
            self.piece = Cursor::new(receiver.recv().map_err(io::Error::other)??);
            self.receiver.take_if(|_| self.piece.get_ref().is_empty());
        }
        self.piece.read(buffer)
    }
}

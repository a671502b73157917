//! From a path or a stream to chunks of whole lines. Plain files are mapped, and the rest streamed.

#![allow(unsafe_code)]

use std::fs::File;
use std::io;
use std::io::{BufRead, BufReader, Cursor, Read};
use std::ops::{Deref, Range};
use std::path::Path;
use std::sync::Arc;

use eigencut_runtime::{Frozen, Team};
use encoding_rs_io::DecodeReaderBytesBuilder;
use memmap2::Mmap;

use super::archive::{holds_arrays, in_tar, in_zip, is_tar, is_zip, open_zip};
use super::error::{Fault, ReadError};
use super::folder::{self, PartFile};
use crate::Format;
use crate::compression::{Compression, Stream};
use crate::text::printable;

/// The longest line or quoted record, in bytes.
pub const MAX_LINE: usize = 64 << 20;
/// Formats are recognised from this many bytes.
const HEAD: usize = 1 << 18;

/// The most compressions and archives around one file.
const MAX_LAYERS: usize = 4;

/// The text of a file, decompressed and without a byte-order mark.
pub(crate) struct Input {
    body: Body,
    /// What was undone to get the text, such as "gzip".
    pub layers: Vec<&'static str>,
    /// The file's name within an archive.
    member: Option<String>,
    /// What its first bytes announce, or else its name.
    pub format: Option<Format>,
    pub extension: String,
    /// The files of a folder. Text is all of them end to end, and anything else is the first of them.
    pub parts: Vec<PartFile>,
}

enum Body {
    Mapped { map: Arc<Mmap>, position: usize, end: usize },
    Streamed { pending: Vec<u8>, rest: Stream, ended: bool },
}

impl Body {
    fn streamed(rest: Stream) -> Self {
        Self::Streamed { pending: Vec::new(), rest, ended: false }
    }
}

/// Gives `parse` the file or the folder at `path`, and names that in any error.
pub(crate) fn read_path<T>(
    path: &Path,
    arrays: bool,
    parse: impl FnOnce(Input) -> Result<T, Fault>,
) -> Result<T, ReadError> {
    let name = if path == "-" { "standard input".into() } else { path.display().to_string() };
    let input = Input::open(path, arrays).map_err(|fault| fault.in_file(&name))?;
    let parts = input.parts.clone();
    parse(input).map_err(|fault| folder::locate(&parts, fault, &name))
}

impl Input {
    /// Opens a file, a folder of parts, or standard input for `-`. In an archive, `.npy` files count if `arrays` do.
    pub fn open(path: &Path, arrays: bool) -> Result<Self, Fault> {
        if path == "-" {
            return Self::stream(Box::new(io::stdin()), path, arrays);
        }
        if path.is_dir() {
            return Self::of_parts(folder::parts(path)?);
        }
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if !metadata.is_file() || metadata.len() == 0 {
            return Self::stream(Box::new(file), path, arrays);
        }
        // SAFETY: the map is only read. As with any mapped file, no one may change it while we do.
        let map = Arc::new(unsafe { Mmap::map(&file)? });
        let (encoding, position) = encoding_rs::Encoding::for_bom(&map).unwrap_or((encoding_rs::UTF_8, 0));
        if Compression::of_content(&map).is_some()
            || is_tar(&map)
            || is_zip(&map) && !holds_arrays(&open_zip(Frozen::within(Arc::clone(&map), |map| map))?)
            || encoding != encoding_rs::UTF_8
        {
            return Self::stream(Box::new(file), path, arrays);
        }
        let layers = Vec::from_iter((position > 0).then(|| encoding.name()));
        Self::new(Body::Mapped { end: map.len(), map, position }, layers, None, path)
    }

    fn new(
        body: Body,
        layers: Vec<&'static str>,
        member: Option<String>,
        path: &Path,
    ) -> Result<Self, Fault> {
        let name = member.as_deref().map_or(path, Path::new);
        let (named, extension) = (Format::of_path(name), crate::extensions(name).0);
        let mut input = Self { body, layers, member, format: None, extension, parts: Vec::new() };
        input.format = Format::of_content(input.peek(1 << 16)?).or(named);
        Ok(input)
    }

    fn of_parts(parts: Vec<PartFile>) -> Result<Self, Fault> {
        let mut first = Self::open(&parts[0].path, false).map_err(|fault| parts[0].blame(fault))?;
        match first.format {
            Some(Format::Parquet | Format::Arrow) => {}
            None | Some(Format::EdgeList) => first.body = Body::streamed(folder::joined(&parts)?),
            Some(format) => {
                return Err(Fault::new(format!("this is a folder of {format:?} files; give one of them")));
            }
        }
        Ok(Self { parts, ..first })
    }

    /// The extension of `name` counts as a file's would.
    pub fn stream(raw: Stream, name: &Path, arrays: bool) -> Result<Self, Fault> {
        let ((mut start, mut raw), mut layers, mut member) = (peek(raw)?, Vec::new(), None);
        loop {
            let (layer, inner) = if let Some(compression) = Compression::of_content(&start) {
                (compression.extension(), compression.decompress(raw)?)
            } else if is_tar(&start) {
                let (name, content) = in_tar(raw, arrays)?;
                member = Some(name);
                ("tar", content)
            } else if is_zip(&start) {
                // A zip has its table of contents at the end.
                let zip = open_zip(read_whole(raw)?)?;
                if holds_arrays(&zip) {
                    let mut whole = zip.into_inner();
                    whole.set_position(0);
                    raw = Box::new(whole);
                    break;
                }
                let (name, content) = in_zip(zip, arrays)?;
                member = Some(name);
                ("zip", content)
            } else {
                break;
            };
            if layers.len() == MAX_LAYERS {
                return Err(Fault::new(format!("archives are nested deeper than the limit of {MAX_LAYERS}")));
            }
            layers.push(layer);
            (start, raw) = peek(inner)?;
        }
        layers.extend(encoding_rs::Encoding::for_bom(&start).map(|(encoding, _)| encoding.name()));
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(raw);
        Self::new(Body::streamed(Box::new(text)), layers, member, name)
    }

    /// What the content came in, as phrases.
    pub fn wrapping(&self) -> Vec<String> {
        let member = self.member.iter().map(|name| format!("`{}`", printable(name.as_bytes())));
        let parts = (!self.parts.is_empty()).then(|| format!("files: {}", self.parts.len()));
        self.layers.iter().map(|&layer| layer.into()).chain(member).chain(parts).collect()
    }

    /// The number of bytes to come, if known.
    pub fn len(&self) -> Option<u64> {
        match &self.body {
            Body::Mapped { position, end, .. } => Some((end - position) as u64),
            Body::Streamed { .. } => None,
        }
    }

    /// Keeps the lines that start within this member's equal share of the bytes. The [length](Self::len) is known.
    pub fn keep_share(&mut self, team: &dyn Team) {
        let Body::Mapped { map, position, end } = &mut self.body else {
            unreachable!("a stream has no length")
        };
        let cut = |rank: usize| {
            let at = *position + ((*end - *position) as u128 * rank as u128 / team.size() as u128) as usize;
            if at == *position { at } else { *end - split_line(&map[at - 1..*end]).1.len() }
        };
        (*position, *end) = (cut(team.rank()), cut(team.rank() + 1));
    }

    /// The next `len` bytes, or all that remain, without consuming them.
    pub fn peek(&mut self, len: usize) -> Result<&[u8], Fault> {
        let available = match &mut self.body {
            Body::Mapped { map, position, end } => &map[*position..*end],
            Body::Streamed { pending, rest, ended } => {
                let missing = len.saturating_sub(pending.len());
                if !*ended && missing > 0 {
                    pending.reserve(missing.min(16 << 20));
                    *ended = rest.take(missing as u64).read_to_end(pending)? < missing;
                }
                pending
            }
        };
        Ok(&available[..len.min(available.len())])
    }

    /// Fails if the first bytes are not text.
    pub fn check_text(&mut self) -> Result<(), Fault> {
        let head = self.peek(HEAD)?;
        let foreign: [(&[u8], &str); 3] = [
            (b"7z\xbc\xaf", "a .7z archive; unpack it first"),
            (b"\xd0\xcf\x11\xe0", "an .xls file; export it as CSV first"),
            (
                b"\x93NUMPY",
                "a dense .npy array; use --points if its rows are points. Otherwise save it with scipy.sparse.save_npz, or as one edge a line",
            ),
        ];
        if let Some((_, what)) = foreign.iter().find(|(magic, _)| head.starts_with(magic)) {
            return Err(Fault::new(format!("this is {what}")));
        }
        if head.contains(&0) {
            return Err(Fault::new(
                "this is not a text file, or it is UTF-16 without a byte-order mark; save it as UTF-8",
            ));
        }
        Ok(())
    }

    /// The first lines, without consuming them.
    pub fn head(&mut self) -> Result<&[u8], Fault> {
        // The lines of a matrix are long.
        let mut size = HEAD;
        while size < MAX_LINE / 4
            && self.peek(size).map(|text| text.len() == size && lines(text).nth(4).is_none())?
        {
            size *= 4;
        }
        let len = self.whole_lines(size, false)?;
        self.peek(len)
    }

    /// Consumes about `size` bytes of whole lines. If `quoted`, a line break within quotes does not end one.
    pub fn next_chunk(&mut self, size: usize, quoted: bool) -> Result<Option<Chunk>, Fault> {
        let len = self.whole_lines(size, quoted)?;
        Ok((len > 0).then(|| self.take(len)))
    }

    /// Consumes `len` bytes that have been peeked at.
    pub fn take(&mut self, len: usize) -> Chunk {
        match &mut self.body {
            Body::Mapped { map, position, .. } => {
                *position += len;
                Chunk::Mapped(Arc::clone(map), *position - len..*position)
            }
            Body::Streamed { pending, .. } => {
                let later = pending.split_off(len);
                Chunk::Owned(std::mem::replace(pending, later))
            }
        }
    }

    /// The length of the whole lines within the next `size` bytes, or of the next line if it is longer.
    fn whole_lines(&mut self, mut size: usize, quoted: bool) -> Result<usize, Fault> {
        loop {
            let text = self.peek(size)?;
            if text.len() < size {
                return Ok(text.len());
            }
            // A final \r could be half of \r\n.
            let text = text.strip_suffix(b"\r").unwrap_or(text);
            let mut ends = memchr::memrchr2_iter(b'\n', b'\r', text).map(|index| index + 1);
            if let Some(last) = ends.next() {
                let quotes = |range: Range<usize>| memchr::memchr_iter(b'"', &text[range]).count();
                let (mut end, mut open) = (last, quoted && quotes(0..last) % 2 == 1);
                while let Some(earlier) = ends.next().filter(|_| open) {
                    (end, open) = (earlier, quotes(earlier..end) % 2 == 0);
                }
                // A quote that never closes is the parser's to judge.
                return Ok(if open { last } else { end });
            }
            if size > MAX_LINE {
                return Err(Fault::new(format!("a line is longer than the limit of {} MB", MAX_LINE >> 20)));
            }
            size = (2 * size).min(MAX_LINE + 2);
        }
    }

    /// All the bytes, on an 8-byte boundary. A mapped file is not copied.
    pub fn into_bytes(self) -> Result<Frozen<u8>, Fault> {
        if let Body::Mapped { map, .. } = self.body {
            return Ok(Frozen::within(map, |map| map));
        }
        read_whole(self.into_reader())
    }

    /// The remaining text as a stream.
    pub fn into_reader(self) -> Box<dyn BufRead + Send> {
        match self.body {
            Body::Mapped { map, position, end } => {
                Box::new(Cursor::new(Chunk::Mapped(Arc::clone(&map), position..end)))
            }
            Body::Streamed { pending, rest, .. } => {
                Box::new(BufReader::new(Cursor::new(pending).chain(rest)))
            }
        }
    }
}

/// All of a stream, on an 8-byte boundary.
fn read_whole(mut stream: impl Read) -> Result<Frozen<u8>, Fault> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes)?;
    let words: Vec<u64> = bytemuck::pod_collect_to_vec(&bytes);
    Ok(Frozen::within(Arc::new(words), |words| &bytemuck::cast_slice(words)[..bytes.len()]))
}

/// The first bytes of a stream, and the whole stream again.
fn peek(mut stream: Stream) -> io::Result<(Vec<u8>, Stream)> {
    let mut start = Vec::new();
    stream.by_ref().take(512).read_to_end(&mut start)?;
    Ok((start.clone(), Box::new(Cursor::new(start).chain(stream))))
}

/// Whole lines of an [`Input`].
pub(crate) enum Chunk {
    Mapped(Arc<Mmap>, Range<usize>),
    Owned(Vec<u8>),
}

impl Deref for Chunk {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Mapped(map, range) => &map[range.clone()],
            Self::Owned(bytes) => bytes,
        }
    }
}

impl AsRef<[u8]> for Chunk {
    fn as_ref(&self) -> &[u8] {
        self
    }
}

/// Text that has been parsed no longer counts toward the process's memory.
#[cfg(unix)]
impl Drop for Chunk {
    fn drop(&mut self) {
        if let Self::Mapped(map, range) = self {
            // SAFETY: the map is a shared, read-only view of a file, so a dropped page reads the same again.
            let _ = unsafe {
                map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, range.start, range.len())
            };
        }
    }
}

/// Splits off the first line. It may end in \n, \r\n or \r.
pub(crate) fn split_line(text: &[u8]) -> (&[u8], &[u8]) {
    let Some(end) = memchr::memchr2(b'\n', b'\r', text) else { return (text, &[]) };
    (&text[..end], &text[end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 }..])
}

/// The lines of `text`, without their endings.
pub(crate) fn lines(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let (line, rest) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        text = rest;
        Some(line)
    })
}

//! Compressed streams, in both directions.

use std::io::{self, BufRead, BufReader, Read, Write};

use flate2::bufread::GzDecoder;

pub type Stream = Box<dyn Read + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Gzip,
    Bzip2,
    Zstd,
    Xz,
}

impl Compression {
    pub const ALL: [Self; 4] = [Self::Gzip, Self::Bzip2, Self::Zstd, Self::Xz];

    pub fn extension(self) -> &'static str {
        ["gz", "bz2", "zst", "xz"][self as usize]
    }

    /// The compression of data that starts like this. Text may start with `BZh`, so the mark of a block must follow.
    pub fn of_content(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', _, block @ ..]
                if block.starts_with(b"1AY&SY") || block.starts_with(b"\x17rE8P\x90") =>
            {
                Some(Self::Bzip2)
            }
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Some(Self::Zstd),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            _ => None,
        }
    }

    /// The data of all the streams that were joined in `raw`.
    pub fn decompress(self, raw: Stream) -> io::Result<Stream> {
        Ok(match self {
            Self::Gzip => {
                Box::new(Explained(PaddedGzip(Some(GzDecoder::new(BufReader::with_capacity(1 << 15, raw))))))
            }
            Self::Bzip2 => Box::new(Explained(bzip2::read::MultiBzDecoder::new(raw))),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::new(raw)?;
                // This is the most that `zstd --long` can ask for.
                decoder.window_log_max(if cfg!(target_pointer_width = "64") { 31 } else { 30 })?;
                Box::new(Explained(decoder))
            }
            Self::Xz => Box::new(Explained(liblzma::read::XzDecoder::new_multi_decoder(raw))),
        })
    }

    /// Compresses what `write` writes into `sink`.
    pub fn compress(
        self,
        sink: &mut dyn Write,
        write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) -> io::Result<()> {
        match self {
            Self::Gzip => {
                let mut encoder = flate2::write::GzEncoder::new(sink, Default::default());
                write(&mut encoder).and_then(|()| encoder.try_finish())
            }
            Self::Bzip2 => {
                let mut encoder = bzip2::write::BzEncoder::new(sink, Default::default());
                write(&mut encoder).and_then(|()| encoder.try_finish())
            }
            Self::Zstd => {
                let mut encoder = zstd::Encoder::new(sink, 0)?;
                encoder.include_checksum(true)?;
                write(&mut encoder).and_then(|()| encoder.do_finish())
            }
            Self::Xz => {
                let mut encoder = liblzma::write::XzEncoder::new(sink, 2);
                write(&mut encoder).and_then(|()| encoder.try_finish())
            }
        }
    }
}

/// Members of gzip, each of which may be followed by zeros, as on a tape.
struct PaddedGzip<R>(Option<GzDecoder<R>>);

impl<R: BufRead> Read for PaddedGzip<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(member) = &mut self.0 {
            let read = member.read(buffer)?;
            if read > 0 || buffer.is_empty() {
                return Ok(read);
            }
            let rest = member.get_mut();
            while let zeros @ 1.. = rest.fill_buf()?.iter().take_while(|&&byte| byte == 0).count() {
                rest.consume(zeros);
            }
            let goes_on = !rest.fill_buf()?.is_empty();
            self.0 = self.0.take().filter(|_| goes_on).map(|member| GzDecoder::new(member.into_inner()));
        }
        Ok(0)
    }
}

/// Says what a decompressor's errors mean.
struct Explained<R>(R);

impl<R: Read> Read for Explained<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let explain = |error: io::Error| {
            io::Error::new(error.kind(), format!("the compressed data is cut off or damaged ({error})"))
        };
        self.0.read(buffer).map_err(explain)
    }
}

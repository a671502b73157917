//! NumPy's arrays of any real type.

use std::io;
use std::io::Read;

use bytemuck::Pod;
use eigencut_runtime::{Buffer, memory, vectorized};
use npyz::NpyHeader;

use super::error::Fault;
use crate::text::printable;

/// npyz would take the entries one call at a time.
const RUN: usize = 1 << 11;

/// An array whose header has been read.
pub struct Array<R> {
    pub header: NpyHeader,
    pub rest: R,
}

impl<R: Read> Array<R> {
    pub fn open(mut rest: R) -> Result<Self, Fault> {
        Ok(Self { header: NpyHeader::from_reader(&mut rest)?, rest })
    }

    /// Such as `f8`.
    pub fn kind(&self) -> String {
        self.header.dtype().descr().trim_matches(['\'', '<', '>', '|', '=']).into()
    }

    pub fn is_swapped(&self) -> bool {
        self.header.dtype().descr().contains(if cfg!(target_endian = "little") { '>' } else { '<' })
    }

    pub fn numbers<T: Pod>(self, convert: impl Fn(f64) -> T) -> Result<Buffer<T>, Fault> {
        self.filled(|_, run, numbers| {
            numbers.iter_mut().zip(run).for_each(|(number, &read)| *number = convert(read))
        })
    }

    /// `fill` gets the position of each run, its numbers, and their place in the result.
    pub fn filled<T: Pod>(self, fill: impl FnMut(usize, &[f64], &mut [T])) -> Result<Buffer<T>, Fault> {
        memory::require(self.header.len().saturating_mul(size_of::<T>() as u64))?;
        let values = match &*self.kind() {
            "b1" => self.all(fill, |value: u8| f64::from(value != 0)),
            "i1" => self.all(fill, |value: i8| value.into()),
            "u1" => self.all(fill, |value: u8| value.into()),
            "i2" => self.all(fill, |value: i16| value.into()),
            "u2" => self.all(fill, |value: u16| value.into()),
            "i4" => self.all(fill, |value: i32| value.into()),
            "u4" => self.all(fill, |value: u32| value.into()),
            "i8" => self.all(fill, |value: i64| value as f64),
            "u8" => self.all(fill, |value: u64| value as f64),
            "f2" => self.all(fill, |bits: u16| half::f16::from_bits(bits).to_f64_const()),
            "f4" => self.all(fill, |value: f32| value.into()),
            "f8" => self.all(fill, |value: f64| value),
            other => {
                return Err(Fault::new(format!(
                    "an array has the type {}, and not real numbers",
                    printable(other.as_bytes())
                )));
            }
        };
        values.map_err(|error| match error.kind() {
            io::ErrorKind::UnexpectedEof => Fault::new("an array is cut off"),
            _ => error.into(),
        })
    }

    fn all<S: Pod, T: Pod>(
        mut self,
        mut fill: impl FnMut(usize, &[f64], &mut [T]),
        widen: impl Fn(S) -> f64,
    ) -> io::Result<Buffer<T>> {
        let (mut values, mut run) = (Buffer::zeroed(self.header.len() as usize), [S::zeroed(); RUN]);
        let is_swapped = self.is_swapped();
        for (values, at) in values.chunks_mut(RUN).zip((0..).step_by(RUN)) {
            let bytes = bytemuck::cast_slice_mut(&mut run[..values.len()]);
            self.rest.read_exact(bytes)?;
            if is_swapped {
                bytes.chunks_exact_mut(size_of::<S>()).for_each(<[u8]>::reverse);
            }
            vectorized(
                #[inline(always)]
                || fill(at, &run.map(&widen)[..values.len()], values),
            );
        }
        // In a zip, the checksum is compared at the end.
        io::copy(&mut self.rest, &mut io::sink())?;
        Ok(values)
    }
}

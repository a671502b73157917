//! A sparse matrix as `scipy.sparse.save_npz` writes it: a zip of NumPy arrays.

use std::io::{self, BufReader, Read};

use eigencut_graph::MAX_NODES;
use eigencut_runtime::{Context, memory};
use npyz::{Deserialize, NpyFile};

use super::archive::{Zip, open_zip};
use super::declared::{EdgeBuffer, check_shape};
use super::error::{Fault, printable};
use super::input::Input;
use super::{Loaded, ReadOptions};

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let mut zip = open_zip(input.into_bytes()?)?;
    let zip = &mut zip;
    let layout = match array(zip, "format")?.try_data::<Vec<u8>>() {
        Ok(mut bytes) => bytes.next().transpose()?,
        Err(file) => {
            file.data::<String>().ok().and_then(|mut text| text.next()).transpose()?.map(String::into_bytes)
        }
    };
    let shape: [usize; 2] = match indices(zip, "shape")?[..] {
        [rows, columns] if rows.max(columns) <= MAX_NODES as u64 => [rows as usize, columns as usize],
        _ => return Err(Fault::new(format!("the array must have two dimensions of at most {MAX_NODES}"))),
    };
    check_shape(shape, options).map_err(Fault::new)?;
    let (rows, columns) = match &layout.unwrap_or_default()[..] {
        b"csr" => (expand(zip)?, indices(zip, "indices")?),
        b"csc" => (indices(zip, "indices")?, expand(zip)?),
        b"coo" if zip.index_for_name("coords.npy").is_some() => {
            let mut rows = indices(zip, "coords")?;
            let columns = rows.split_off(rows.len() / 2);
            (rows, columns)
        }
        b"coo" => (indices(zip, "row")?, indices(zip, "col")?),
        other => {
            return Err(Fault::new(format!(
                "the layout `{}` cannot be read; save `matrix.tocsr()`",
                printable(other)
            )));
        }
    };
    context.proceed()?;
    let is_pattern = array(zip, "data")?.dtype().descr().contains("b1");
    let values = numbers(zip, "data", |value| value)?;
    let is_within =
        |ends: &[u64], count: usize| ends.len() == values.len() && ends.iter().all(|&end| end < count as u64);
    if !is_within(&rows, shape[0]) || !is_within(&columns, shape[1]) {
        return Err(damaged());
    }

    let mut edges = EdgeBuffer::new(options);
    for ((&row, &column), &value) in rows.iter().zip(&columns).zip(&values).filter(|entry| *entry.1 != 0.0) {
        if !(options.unweighted || value > 0.0 && value.is_finite()) {
            return Err(Fault::new(format!(
                "entry ({row}, {column}) is {value}, which is no weight; --unweighted ignores weights"
            )));
        }
        edges.ends.push([row as u32, column as u32]);
        edges.weights.extend((!options.unweighted && !is_pattern).then_some(value));
    }
    let zeros = values.len() - edges.ends.len();
    drop((rows, columns, values));
    let mut loaded = edges.finish_matrix(0, shape, "SciPy sparse matrix", context)?;
    loaded.merged.zero_weights_dropped += zeros;
    Ok(loaded)
}

fn damaged() -> Fault {
    Fault::new("the arrays of this matrix do not fit each other")
}

fn array<'z>(zip: &'z mut Zip, name: &str) -> Result<NpyFile<impl Read + use<'z>>, Fault> {
    let missing =
        || Fault::new(format!("there is no array `{name}`; save a sparse matrix with scipy.sparse.save_npz"));
    let index = zip.index_for_name(&format!("{name}.npy")).ok_or_else(missing)?;
    Ok(NpyFile::new(BufReader::with_capacity(1 << 16, zip.by_index(index).map_err(io::Error::from)?))?)
}

/// Negative ones come out too large for any matrix.
fn indices(zip: &mut Zip, name: &str) -> Result<Vec<u64>, Fault> {
    numbers(zip, name, |index| if index < 0.0 { u64::MAX } else { index as u64 })
}

/// The row of each entry, from where the rows start.
fn expand(zip: &mut Zip) -> Result<Vec<u64>, Fault> {
    let (starts, entries) = (indices(zip, "indptr")?, array(zip, "indices")?.len());
    if starts.first() != Some(&0) || starts.last() != Some(&entries) || !starts.is_sorted() {
        return Err(damaged());
    }
    memory::require(entries.saturating_mul(8))?;
    Ok(starts.windows(2).zip(0..).flat_map(|(ends, row)| (ends[0]..ends[1]).map(move |_| row)).collect())
}

/// An array of any real type.
fn numbers<T>(zip: &mut Zip, name: &str, convert: impl Fn(f64) -> T) -> Result<Vec<T>, Fault> {
    fn all<S: Deserialize, T>(file: NpyFile<impl Read>, convert: impl Fn(S) -> T) -> io::Result<Vec<T>> {
        let mut values = Vec::new();
        for value in file.data::<S>().map_err(io::Error::other)? {
            values.push(convert(value?));
        }
        Ok(values)
    }
    let file = array(zip, name)?;
    memory::require(file.len().saturating_mul(16))?;
    let values = match file.dtype().descr().trim_matches(['\'', '<', '>', '|', '=']) {
        "b1" => all(file, |value: bool| convert(value.into())),
        "i1" => all(file, |value: i8| convert(value.into())),
        "u1" => all(file, |value: u8| convert(value.into())),
        "i2" => all(file, |value: i16| convert(value.into())),
        "u2" => all(file, |value: u16| convert(value.into())),
        "i4" => all(file, |value: i32| convert(value.into())),
        "u4" => all(file, |value: u32| convert(value.into())),
        "i8" => all(file, |value: i64| convert(value as f64)),
        "u8" => all(file, |value: u64| convert(value as f64)),
        "f4" => all(file, |value: f32| convert(value.into())),
        "f8" => all(file, convert),
        other => {
            return Err(Fault::new(format!(
                "the array `{name}` has the type {}, and not real numbers",
                printable(other.as_bytes())
            )));
        }
    };
    Ok(values?)
}

//! A sparse matrix as `scipy.sparse.save_npz` writes it: a zip of NumPy arrays.

use std::io;
use std::io::Read;

use eigencut_graph::{Graph, MAX_NODES, Merged, Names, Symmetrize};
use eigencut_runtime::{Buffer, Context, Frozen, memory};
use npyz::NpyFile;

use super::archive::{Zip, open_zip};
use super::declared::{EdgeBuffer, Matrix, check_nodes, check_shape};
use super::error::Fault;
use super::input::Input;
use super::npy::Array;
use super::{Loaded, ReadOptions};
use crate::text::printable;

pub const FORMAT: &str = "SciPy sparse matrix";

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let stored = Stored::open(input, options, context)?;
    match stored.as_graph(options)? {
        Some(loaded) => Ok(loaded),
        None => stored.entries(options)?.into_graph(0, FORMAT, context),
    }
}

/// The arrays of a matrix. The major index is the row, except in the layout `csc`.
pub struct Stored {
    shape: [usize; 2],
    is_by_columns: bool,
    major: Major,
    minor: Frozen<u32>,
    /// The number of entries, and their values unless all are 1.
    count: usize,
    values: Option<Frozen<f64>>,
    has_weights: bool,
}

impl Stored {
    pub fn open(input: Input, options: &ReadOptions, context: &Context) -> Result<Self, Fault> {
        let mut zip = open_zip(input.into_bytes()?)?;
        let zip = &mut zip;
        let Array { header, rest } = array(zip, "format")?;
        let layout = match NpyFile::with_header(header, rest).try_data::<Vec<u8>>() {
            Ok(mut bytes) => bytes.next().transpose()?,
            Err(file) => file
                .data::<String>()
                .ok()
                .and_then(|mut text| text.next())
                .transpose()?
                .map(String::into_bytes),
        };
        let shape: [usize; 2] = match counts(zip, "shape")?[..] {
            [rows, columns] if rows.max(columns) <= MAX_NODES as u64 => [rows as usize, columns as usize],
            _ => {
                return Err(Fault::new(format!("the array must have two dimensions of at most {MAX_NODES}")));
            }
        };
        check_shape(shape, options).map_err(Fault::new)?;
        let is_pattern = array(zip, "data")?.header.dtype().descr().contains("b1");
        let (layout, mut other) = (layout.unwrap_or_default(), zip.clone());
        let (positions, values) = rayon::join(|| Positions::read(zip, &layout), || values(&mut other));
        let (Positions { major, minor }, (count, values)) = (positions?, values?);
        let (minor, has_weights) = (Frozen::from(minor), !options.unweighted && !is_pattern);
        context.proceed()?;

        if let Major::Starts(starts) = &major
            && (starts.first() != Some(&0)
                || starts.last() != Some(&(minor.len() as u64))
                || !starts.is_sorted())
        {
            return Err(damaged());
        }
        Ok(Self { shape, is_by_columns: layout == *b"csc", major, minor, count, values, has_weights })
    }

    /// A symmetric matrix that is in order is a graph as it stands.
    fn as_graph(&self, options: &ReadOptions) -> Result<Option<Loaded>, Fault> {
        let Self { shape, major: Major::Starts(starts), minor, count, values, has_weights, .. } = self else {
            return Ok(None);
        };
        let is_whole = *shape == [starts.len() - 1; 2]
            && options.bipartite != Some(true)
            && options.layers().is_none()
            && *count == minor.len();
        let keeps_weights = !has_weights || options.merging.symmetrize != Symmetrize::Sum;
        let as_it_stands = || Graph::from_rows(starts.clone(), minor.clone(), values.clone());
        let Some(graph) = (is_whole && keeps_weights).then(as_it_stands).flatten() else { return Ok(None) };
        check_nodes(shape[0], minor.len())?;
        let merged = Merged { duplicates_merged: graph.edge_count(), ..Default::default() };
        let (names, reading) = (Names::counting(0, shape[0]), vec![FORMAT.into()]);
        Ok(Some(
            Loaded { graph, names, merged, reading, attributes: Default::default() }
                .with_options(!has_weights, options),
        ))
    }

    pub fn entries(self, options: &ReadOptions) -> Result<Matrix<'_>, Fault> {
        let Self { shape, is_by_columns, major, minor, count, values, has_weights } = self;
        let major = match major {
            Major::Each(major) => major,
            Major::Starts(starts) => {
                memory::require(4 * minor.len() as u64)?;
                Vec::from_iter(
                    starts.windows(2).zip(0..).flat_map(|(ends, row)| (ends[0]..ends[1]).map(move |_| row)),
                )
                .into()
            }
        };
        let (rows, columns) = if is_by_columns { (&minor[..], &major[..]) } else { (&major[..], &minor[..]) };
        let is_within =
            |ends: &[u32], side: usize| ends.len() == count && ends.iter().all(|&end| (end as usize) < side);
        if !is_within(rows, shape[0]) || !is_within(columns, shape[1]) {
            return Err(damaged());
        }

        let mut edges = EdgeBuffer::new(options);
        let each = (0..count).map(|entry| values.as_ref().map_or(1.0, |values| values[entry]));
        for ((&row, &column), value) in rows.iter().zip(columns).zip(each).filter(|entry| entry.1 != 0.0) {
            if !(options.unweighted || (value > 0.0 || options.signed) && value.is_finite()) {
                let remedy = if value.is_finite() {
                    "--signed reads negative edges; --unweighted ignores weights"
                } else {
                    "replace it by a finite number"
                };
                return Err(Fault::new(format!("entry ({row}, {column}) is {value}; {remedy}")));
            }
            edges.ends.push([row, column]);
            edges.weights.extend(has_weights.then_some(value));
        }
        Ok(Matrix { zeros: count - edges.ends.len(), edges, shape })
    }
}

/// Where the entries are.
struct Positions {
    major: Major,
    minor: Buffer<u32>,
}

enum Major {
    Starts(Frozen<u64>),
    Each(Buffer<u32>),
}

impl Positions {
    fn read(zip: &mut Zip, layout: &[u8]) -> Result<Self, Fault> {
        let (major, minor) = match layout {
            b"csr" | b"csc" => (Major::Starts(counts(zip, "indptr")?.into()), indices(zip, "indices")?),
            b"coo" if zip.index_for_name("coords.npy").is_some() => {
                let both = indices(zip, "coords")?;
                let (rows, columns) = both.split_at(both.len() / 2);
                (Major::Each(Buffer::copy_of(rows)), Buffer::copy_of(columns))
            }
            b"coo" => (Major::Each(indices(zip, "row")?), indices(zip, "col")?),
            other => {
                return Err(Fault::new(format!(
                    "the layout `{}` cannot be read; save `matrix.tocsr()`",
                    printable(other)
                )));
            }
        };
        Ok(Self { major, minor })
    }
}

fn damaged() -> Fault {
    Fault::new("the arrays of this matrix do not fit each other")
}

fn array<'z>(zip: &'z mut Zip, name: &str) -> Result<Array<impl Read + use<'z>>, Fault> {
    let missing =
        || Fault::new(format!("there is no array `{name}`; save a sparse matrix with scipy.sparse.save_npz"));
    let index = zip.index_for_name(&format!("{name}.npy")).ok_or_else(missing)?;
    Array::open(zip.by_index(index).map_err(io::Error::from)?)
}

/// Negative ones come out too large for any matrix.
fn counts(zip: &mut Zip, name: &str) -> Result<Buffer<u64>, Fault> {
    array(zip, name)?.numbers(|count| if count < 0.0 { u64::MAX } else { count as u64 })
}

/// Likewise.
fn indices(zip: &mut Zip, name: &str) -> Result<Buffer<u32>, Fault> {
    array(zip, name)?.numbers(|index| if index < 0.0 { u32::MAX } else { index as u32 })
}

/// The number of entries, and their values unless all are 1, which is how SciPy holds a graph without weights.
fn values(zip: &mut Zip) -> Result<(usize, Option<Frozen<f64>>), Fault> {
    let mut ones = 0;
    let mut values = array(zip, "data")?.filled(|at, run, values: &mut [f64]| {
        if ones == at && run.iter().fold(true, |all, &value| all & (value == 1.0)) {
            ones += run.len();
        } else {
            values.copy_from_slice(run);
        }
    })?;
    let (count, has_weights) = (values.len(), ones < values.len());
    Ok((
        count,
        has_weights.then(|| {
            values[..ones].fill(1.0);
            values.into()
        }),
    ))
}

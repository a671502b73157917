//! Tables in which each row is a point.

#[cfg(feature = "npz")]
mod array;
#[cfg(feature = "arrow")]
mod columnar;
mod layout;
mod text;

use std::path::Path;

use eigencut_graph::Names;
use eigencut_points::{Coordinates, Points};
use eigencut_runtime::Context;

use super::declared::{Matrix, check_nodes};
use super::error::{Fault, ReadError};
use super::input::Input;
#[cfg(feature = "npz")]
use super::npz;
use super::vocabulary::Vocabulary;
use super::{Decimal, ReadOptions, display_name, matrix_market};
use crate::Format;
use crate::text::printable;

/// Points with what else their file had to tell.
#[derive(Clone, Debug)]
pub struct LoadedPoints {
    /// The points, in the order of their names.
    pub points: Points,
    /// Those in the table's column of names, or else the rows' numbers from 0.
    pub names: Names,
    /// How the file was read, as a list of phrases.
    pub reading: Vec<String>,
}

/// Reads `.npy`, a sparse matrix, delimited text, Parquet or Arrow from `path`, or from standard input for `-`. The options for edges do not apply.
pub fn read_points(path: &Path, options: &ReadOptions, context: &Context) -> Result<LoadedPoints, ReadError> {
    Input::open(path)
        .and_then(|input| parse(input, path, options, context))
        .map_err(|fault| fault.in_file(&display_name(path)))
}

fn parse(
    mut input: Input,
    name: &Path,
    options: &ReadOptions,
    context: &Context,
) -> Result<LoadedPoints, Fault> {
    context.begin("reading", input.len());
    let (wrapping, start) = (input.wrapping(), input.peek(1 << 16)?);
    let is_array = start.starts_with(b"\x93NUMPY");
    let format = options.format.or(Format::of_content(start)).or(Format::of_path(name));
    let mut loaded = match format.unwrap_or(Format::EdgeList) {
        #[cfg(feature = "npz")]
        _ if is_array => array::read(input, options)?,
        #[cfg(feature = "npz")]
        Format::Npz => {
            let as_table = as_table(options)?;
            sparse(npz::Stored::open(input, &as_table, context)?.entries(&as_table)?, 0, npz::FORMAT)?
        }
        Format::MatrixMarket => {
            sparse(matrix_market::entries(input, &as_table(options)?, context)?, 1, matrix_market::FORMAT)?
        }
        Format::EdgeList if !is_array => text::read(input, options, context)?,
        #[cfg(feature = "arrow")]
        format @ (Format::Parquet | Format::Arrow) => {
            columnar::read(&super::arrow::Table::open(input, format)?, options, context)?
        }
        _ => {
            return Err(Fault::new(
                "points are read from .npy, .npz, .mtx, CSV, TSV, Parquet or Arrow; for a graph, leave out --points",
            ));
        }
    };
    loaded.reading.splice(1..1, wrapping);
    Ok(loaded)
}

/// The options under which a matrix may have any shape and any signs.
fn as_table(options: &ReadOptions) -> Result<ReadOptions, Fault> {
    every_column(options)?;
    Ok(ReadOptions { bipartite: Some(true), signed: true, ..Default::default() })
}

fn every_column(options: &ReadOptions) -> Result<(), Fault> {
    match options.columns.is_empty() {
        true => Ok(()),
        false => Err(Fault::new("every column of an array is a coordinate, so leave out --columns")),
    }
}

/// The rows of a matrix, which are numbered from `first`.
fn sparse(Matrix { edges, shape, .. }: Matrix, first: u32, format: &str) -> Result<LoadedPoints, Fault> {
    check_nodes(shape[0], edges.ends.len())?;
    let points = Points::sparse(shape, edges.into_entries())?;
    Ok(LoadedPoints { names: Names::counting(first, shape[0]), points, reading: vec![format.into()] })
}

/// A coordinate, or what is wrong with it.
#[inline]
fn coordinate(text: &[u8], decimal: Decimal) -> Result<f64, String> {
    match decimal.parse(text) {
        Some(value) if value.is_finite() => Ok(value),
        None if !text.is_empty() => Err(format!(
            "`{}` is not a number; correct it, or choose the coordinates with --columns",
            printable(text)
        )),
        Some(value) if value.is_infinite() => Err(format!("`{}` is not finite", printable(text))),
        _ => Err("the value is missing; fill it in, or leave out the row".into()),
    }
}

/// Takes the name of the next row.
fn add_name(names: &mut Vocabulary, name: &[u8]) -> Result<(), String> {
    let known = names.len();
    eigencut_graph::names::check_name(name)?;
    if names.insert(name).map_err(|error| error.to_string())? as usize == known {
        return Ok(());
    }
    Err(format!(
        "the name `{}` is that of an earlier row too; make the names differ, or delete their column",
        printable(name)
    ))
}

/// `names` has one for each row, or none.
fn finish(
    coordinates: Coordinates,
    dimensions: usize,
    names: Vocabulary,
    reading: Vec<String>,
) -> Result<LoadedPoints, Fault> {
    let points = Points::new(coordinates, dimensions)?;
    if names.len() == 0 {
        return Ok(LoadedPoints { names: Names::counting(0, points.count()), points, reading });
    }
    let ((names, nodes), mut rows) = (Vocabulary::merge(&[names])?, vec![0; points.count()]);
    nodes[0].iter().zip(0..).for_each(|(&node, row)| rows[node as usize] = row);
    Ok(LoadedPoints { points: points.select(&rows), names, reading })
}

//! Tables in which each row is a point.

#[cfg(feature = "npz")]
mod array;
mod header;
pub mod roles;
pub mod table;

use std::path::Path;

use eigencut_graph::Names;
use eigencut_points::Points;
use eigencut_runtime::Context;

use self::table::Listed;
use super::declared::{Matrix, check_nodes};
use super::error::{Fault, ReadError};
use super::input::{Input, read_path};
#[cfg(feature = "npz")]
use super::npz;
use super::table::Table;
use super::vocabulary::Vocabulary;
use super::{ReadOptions, matrix_market};
use crate::Format;
use crate::attributes;

/// Points with what else their file had to tell.
#[derive(Clone, Debug)]
pub struct LoadedPoints {
    /// The points, in the order of their names.
    pub points: Points,
    /// Those in the table's column of names, or else the rows' numbers from 0.
    pub names: Names,
    /// How the file was read, as a list of phrases.
    pub reading: Vec<String>,
    /// The columns that hold neither coordinates nor names.
    pub attributes: attributes::Table,
}

impl LoadedPoints {
    /// Points that are numbered from `first`.
    fn numbered(points: Points, first: u32, reading: Vec<String>) -> Self {
        Self {
            names: Names::counting(first, points.count()),
            points,
            reading,
            attributes: Default::default(),
        }
    }

    fn listed(
        Listed { coordinates, dimensions, names, bad_name, attributes, reading, .. }: Listed,
    ) -> Result<Self, Fault> {
        bad_name.map_or(Ok(()), Err)?;
        let points = Points::new(coordinates, dimensions)?;
        let Some((_, names)) = names else {
            return Ok(Self { attributes, ..Self::numbered(points, 0, reading) });
        };
        let ((names, nodes), mut rows) = (Vocabulary::merge(&[names])?, vec![0; points.count()]);
        nodes[0].iter().zip(0..).for_each(|(&node, row)| rows[node as usize] = row);
        let points = if rows.is_sorted() { points } else { points.select(&rows) };
        Ok(Self { points, names, reading, attributes: attributes.moved(|row| Some(nodes[0][row])) })
    }
}

/// Reads `.npy`, a sparse matrix, delimited text, Parquet or Arrow from `path`, or from standard input for `-`. The options for edges do not apply.
pub fn read_points(path: &Path, options: &ReadOptions, context: &Context) -> Result<LoadedPoints, ReadError> {
    read_path(path, true, |input| parse(input, options, context))
}

fn parse(mut input: Input, options: &ReadOptions, context: &Context) -> Result<LoadedPoints, Fault> {
    context.begin("reading", input.len());
    let (wrapping, is_array) = (input.wrapping(), input.peek(6)? == b"\x93NUMPY");
    input.format = options.format.or(input.format);
    let mut loaded = match input.format.unwrap_or(Format::EdgeList) {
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
        Format::EdgeList | Format::Parquet | Format::Arrow if !is_array => {
            let table = Table::open(input, |head| header::judge(head, options))?;
            LoadedPoints::listed(table::read(&table, options, context)?)?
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
    Ok(LoadedPoints::numbered(Points::sparse(shape, edges.into_entries())?, first, vec![format.into()]))
}

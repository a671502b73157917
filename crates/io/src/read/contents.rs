//! Data frames, which come with no option that says what they hold.

use eigencut_graph::Names;
use eigencut_points::Coordinates;
use eigencut_runtime::Context;
use foldhash::HashMap;

use super::edge_list::doubts::{WIDEST_EDGES, refuse_counts};
use super::edge_list::modes::names_a_kind;
use super::edge_list::read_table;
use super::edge_list::roles::{self as edges, weight_column};
use super::error::{Fault, ReadError};
use super::matrix::Matrix;
use super::points::roles::Roles;
use super::table::header::{END_WORDS, word};
use super::table::{Column, Kind, Table};
use super::{Frame, Loaded, NodeFile, ReadOptions, nodes, points, with_signs};
use crate::attributes::{self, Type};

/// What a table holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    /// A row for each edge.
    Edges,
    /// A square matrix whose rows and columns name the same nodes.
    Matrix,
    /// As many rows as columns, with nothing but numbers.
    Square,
    /// A row for each point.
    Points,
    /// It could be either.
    EdgesOrPoints,
    /// It is not square, but most of its rows are named like its columns.
    MatrixOrPoints,
}

/// The numbers of a table, in the order of its rows.
pub struct Array {
    /// In rows.
    pub values: Coordinates,
    /// The length of a row.
    pub width: usize,
    /// The columns that the coordinates of points came from.
    pub columns: Vec<usize>,
    /// The column that names the rows.
    pub names: Option<usize>,
    /// The other columns.
    pub attributes: attributes::Table,
}

impl Frame {
    fn with_table<T>(&self, read: impl FnOnce(&Table) -> Result<T, Fault>) -> Result<T, ReadError> {
        Table::of_frame(self).and_then(|table| read(&table)).map_err(|fault| fault.in_file("the table"))
    }

    /// What it holds.
    pub fn contents(&self) -> Result<Contents, ReadError> {
        self.with_table(|table| contents(table, self.len()))
    }

    /// As [`read_graph`](super::read_graph) would read it from a file.
    pub fn read_graph(&self, options: &ReadOptions, context: &Context) -> Result<Loaded, ReadError> {
        self.with_table(|table| {
            with_signs(options, |options| read_table(table, Default::default(), options, context))
        })
    }

    /// As [`read_nodes`](super::read_nodes) would.
    pub fn read_nodes(&self, names: &Names) -> Result<NodeFile, ReadError> {
        self.with_table(|table| nodes::read(table, names))
    }

    /// As [`read_points`](super::read_points) would, but with one point for each row, in their order.
    pub fn read_points(&self, options: &ReadOptions, context: &Context) -> Result<Array, ReadError> {
        self.with_table(|table| {
            let listed = points::table::read(table, options, context)?;
            let points::table::Listed {
                coordinates: values,
                dimensions: width,
                columns,
                names,
                attributes,
                ..
            } = listed;
            let len = match &values {
                Coordinates::Single(values) => values.len(),
                Coordinates::Double(values) => values.len(),
            };
            if len < width * self.len() {
                return Err(Fault::new(
                    "one row holds the totals of the others, and is no point; leave it out",
                ));
            }
            Ok(Array { values, width, columns, names: names.map(|names| names.0), attributes })
        })
    }

    /// The square array of a [`Contents::Matrix`].
    pub fn read_matrix(&self, context: &Context) -> Result<Array, ReadError> {
        self.with_table(|table| {
            let matrix = Matrix::of(table, &Default::default())?
                .ok_or_else(|| Fault::new("this is no matrix with names"))?;
            let entries = matrix.read(&Default::default(), context)?;
            let (width, square) = (entries.rows.len(), entries.square()?);
            if square.rows.len() > width {
                return Err(Fault::new("its rows and its columns must name the same nodes"));
            }
            Ok(Array {
                values: square.values.into(),
                width,
                columns: Vec::new(),
                names: Some(matrix.names),
                attributes: Default::default(),
            })
        })
    }
}

fn contents(table: &Table, rows: usize) -> Result<Contents, Fault> {
    let (options, titles) = (ReadOptions { unweighted: true, ..Default::default() }, table.titles());
    let values = Vec::from_iter(table.columns.iter().filter(|column| !column.is_index));
    let is_square = rows == values.len() && values.iter().all(|column| column.kind == Kind::Number);
    match Matrix::of(table, &options) {
        Ok(Some(matrix)) if matrix.entries.len() == rows => return Ok(Contents::Matrix),
        Ok(Some(matrix)) if table.columns[matrix.names].kind == Kind::Text => {
            return Ok(Contents::MatrixOrPoints);
        }
        _ => {}
    }
    let otherwise = if is_square { Contents::Square } else { Contents::Points };
    let ends = edges::Roles::of(table, Default::default(), &options).map(|roles| roles.ends);
    let Ok(ends) = ends.and_then(|ends| refuse_counts(table, ends).map(|()| ends)) else {
        return Ok(otherwise);
    };
    if END_WORDS[..3].iter().any(|words| ends.map(|end| word(titles[end])) == *words) {
        return Ok(Contents::Edges);
    }
    let coordinates = Roles::of(table, &options).map_or_else(|_| Vec::new(), |roles| roles.coordinates);
    let is_measured = ends.iter().any(|end| coordinates.contains(end));
    let has_ids =
        ends.iter().all(|&end| table.columns[end].kind == Kind::Text || table.columns[end].is_integer());
    if is_square || !has_ids || is_measured && table.data_columns().len() > WIDEST_EDGES {
        return Ok(otherwise);
    }
    let are_nodes = ends.iter().all(|&end| names_a_kind(titles[end]));
    let has_repeats = ends.iter().all(|&end| !table.columns[end].has_no_repeats());
    let others =
        coordinates.iter().filter(|column| !ends.contains(column)).map(|&column| &table.columns[column]);
    let is_narrow = others.filter(|column| column.times().is_none()).map(Column::width).sum::<usize>() <= 1;
    // Such as `src_ip` and `dst_ip`.
    let [source, target] = ends.map(|end| word(titles[end]));
    let is_known = END_WORDS.iter().any(|[from, to]| {
        source.strip_prefix(from).is_some_and(|rest| target.strip_prefix(to) == Some(rest))
    });
    let are_whole = ends.iter().all(|&end| table.columns[end].declared != Some(Type::Real));
    let (are_shared, has_few_loops) = links(table, ends)?;
    Ok(match are_shared && has_few_loops {
        _ if coordinates.is_empty() || is_narrow && are_nodes => Contents::Edges,
        true if is_narrow && (is_known || !is_measured) => Contents::Edges,
        true if are_whole => Contents::EdgesOrPoints,
        _ if are_shared && are_whole && is_narrow && weight_column(&titles).is_some() => {
            Contents::EdgesOrPoints
        }
        _ if has_repeats && (are_nodes || !is_measured && (is_narrow || is_known)) => Contents::EdgesOrPoints,
        _ => Contents::Points,
    })
}

/// Whether two columns share values, as the ends of edges do, and whether they agree in far fewer rows than they would by chance.
fn links(table: &Table, ends: [usize; 2]) -> Result<(bool, bool), Fault> {
    let (mut counts, mut rows, mut loops) = (HashMap::<Box<[u8]>, [f64; 2]>::default(), 0.0, 0.0);
    table.for_each(&ends, |record| {
        let ids = ends.map(|end| record.text(end));
        (0..2).for_each(|side| counts.entry(ids[side].into()).or_default()[side] += 1.0);
        (rows, loops) = (rows + 1.0, loops + f64::from(ids[0] == ids[1]));
        Ok(())
    })?;
    let shared = counts.values().filter(|[sources, targets]| sources * targets > 0.0).count();
    let by_chance = counts.values().map(|[sources, targets]| sources * targets / rows).sum::<f64>();
    Ok((4 * shared >= counts.len(), 4.0 * loops <= by_chance))
}

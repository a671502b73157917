//! Points as they were given.

use eigencut_graph::{BuildError, MAX_NODES};
use eigencut_runtime::{Frozen, memory};
use rayon::prelude::*;

use crate::Error;

/// Numbers, one point after another.
#[derive(Clone, Debug)]
pub enum Coordinates {
    /// In single precision.
    Single(Frozen<f32>),
    /// In double precision.
    Double(Frozen<f64>),
}

impl From<Vec<f32>> for Coordinates {
    fn from(values: Vec<f32>) -> Self {
        Self::Single(values.into())
    }
}

impl From<Vec<f64>> for Coordinates {
    fn from(values: Vec<f64>) -> Self {
        Self::Double(values.into())
    }
}

#[derive(Clone, Debug)]
enum Table {
    Dense(Coordinates),
    /// Compressed rows, whose columns ascend and whose values are not zero.
    Sparse {
        offsets: Frozen<u64>,
        columns: Frozen<u32>,
        values: Frozen<f64>,
    },
}

/// At least one point, with finite coordinates. Clones share them.
#[derive(Clone, Debug)]
pub struct Points {
    table: Table,
    dimensions: usize,
    /// Where each point is among the coordinates.
    pub(crate) rows: Frozen<u32>,
}

impl Points {
    /// Takes `dimensions` numbers for each point.
    pub fn new(coordinates: impl Into<Coordinates>, dimensions: usize) -> Result<Self, Error> {
        fn count<T: Copy + Into<f64> + Sync>(values: &[T], dimensions: usize) -> Result<usize, Error> {
            if values.is_empty() || dimensions == 0 {
                return Err(Error::Empty);
            }
            if !values.len().is_multiple_of(dimensions) {
                return Err(Error::Ragged { values: values.len(), dimensions });
            }
            let fault = |(row, point): (usize, &[T])| {
                let column = point.iter().position(|&value| !value.into().is_finite())?;
                Some(Error::NotFinite { row, column, value: point[column].into() })
            };
            values
                .par_chunks(dimensions)
                .enumerate()
                .find_map_first(fault)
                .map_or(Ok(values.len() / dimensions), Err)
        }
        let coordinates = coordinates.into();
        let count = match &coordinates {
            Coordinates::Single(values) => count(values, dimensions)?,
            Coordinates::Double(values) => count(values, dimensions)?,
        };
        Self::of(Table::Dense(coordinates), count, dimensions)
    }

    /// Takes the `[row, column]` and the value of each entry of a sparse table, in any order. Repeated entries add up.
    pub fn sparse([count, dimensions]: [usize; 2], mut entries: Vec<([u32; 2], f64)>) -> Result<Self, Error> {
        if count == 0 || dimensions == 0 {
            return Err(Error::Empty);
        }
        memory::require(12 * (count + entries.len()) as u64)?;
        entries.par_sort_by_key(|entry| entry.0);
        let (mut offsets, mut columns, mut values) = (vec![0; count + 1], Vec::new(), Vec::new());
        for repeats in entries.chunk_by(|a, b| a.0 == b.0) {
            let [row, column] = repeats[0].0.map(|index| index as usize);
            let value: f64 = repeats.iter().map(|entry| entry.1).sum();
            if row >= count || column >= dimensions {
                return Err(Error::Outside { row, column });
            } else if !value.is_finite() {
                return Err(Error::NotFinite { row, column, value });
            } else if value != 0.0 {
                offsets[row + 1] += 1;
                columns.push(column as u32);
                values.push(value);
            }
        }
        (0..count).for_each(|row| offsets[row + 1] += offsets[row]);
        let table = Table::Sparse { offsets: offsets.into(), columns: columns.into(), values: values.into() };
        Self::of(table, count, dimensions)
    }

    fn of(table: Table, count: usize, dimensions: usize) -> Result<Self, Error> {
        if count > MAX_NODES {
            return Err(BuildError::TooManyNodes.into());
        }
        Ok(Self { table, dimensions, rows: Vec::from_iter(0..count as u32).into() })
    }

    /// The share of the table's entries that are stored.
    pub(crate) fn density(&self) -> f64 {
        match &self.table {
            Table::Dense(_) => 1.0,
            Table::Sparse { offsets, values, .. } => {
                values.len() as f64 / (offsets.len() - 1) as f64 / self.dimensions as f64
            }
        }
    }

    /// The number of points.
    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// The number of coordinates of each.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// These points, in this order.
    ///
    /// # Panics
    /// If there are none, or one does not exist.
    pub fn select(&self, points: &[u32]) -> Self {
        assert!(!points.is_empty(), "there must be a point");
        let rows = Vec::from_iter(points.iter().map(|&point| self.rows[point as usize]));
        Self { rows: rows.into(), ..self.clone() }
    }

    /// Copies the coordinates of one point.
    ///
    /// # Panics
    /// Unless `to` has room for just those.
    #[inline(always)]
    pub fn read(&self, point: usize, to: &mut [f64]) {
        assert_eq!(to.len(), self.dimensions);
        let start = self.rows[point] as usize * self.dimensions;
        match &self.table {
            Table::Dense(Coordinates::Single(values)) => {
                to.iter_mut().zip(&values[start..]).for_each(|(to, &x)| *to = x.into())
            }
            Table::Dense(Coordinates::Double(values)) => {
                to.copy_from_slice(&values[start..][..self.dimensions])
            }
            Table::Sparse { .. } => {
                to.fill(0.0);
                self.entries(point).into_iter().for_each(|(column, value)| to[column as usize] = value);
            }
        }
    }

    /// The columns of one point that are not zero, ascending, with their values.
    pub(crate) fn entries(&self, point: usize) -> Vec<(u32, f64)> {
        let Table::Sparse { offsets, columns, values } = &self.table else {
            let mut row = vec![0.0; self.dimensions];
            self.read(point, &mut row);
            return (0..).zip(row).filter(|entry| entry.1 != 0.0).collect();
        };
        let row = self.rows[point] as usize;
        (offsets[row] as usize..offsets[row + 1] as usize).map(|at| (columns[at], values[at])).collect()
    }
}

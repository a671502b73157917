//! Points as they were given.

use eigencut_graph::{BuildError, MAX_NODES};
use eigencut_runtime::Frozen;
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

/// At least one point, with finite coordinates. Clones share them.
#[derive(Clone, Debug)]
pub struct Points {
    coordinates: Coordinates,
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
        if count > MAX_NODES {
            return Err(BuildError::TooManyNodes.into());
        }
        Ok(Self { coordinates, dimensions, rows: Vec::from_iter(0..count as u32).into() })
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
        match &self.coordinates {
            Coordinates::Single(values) => {
                to.iter_mut().zip(&values[start..]).for_each(|(to, &x)| *to = x.into())
            }
            Coordinates::Double(values) => to.copy_from_slice(&values[start..][..self.dimensions]),
        }
    }
}

//! Points as the search sees them: in single precision, around the origin, and at a scale of about 1.
//!
//! So neither an offset, such as a timestamp's, nor the unit costs any digits. They are converted as they are needed. Sparse
//! points keep their origin, so that their zeros stay.

use eigencut_runtime::vectorized;
use rayon::prelude::*;

use crate::{Error, Points, quantile, spread};

/// The points that set the origin and the scale.
const SAMPLE: usize = 101;
/// Outliers are drawn in to this, so that the squares stay finite.
const FARTHEST: f64 = 1e15;

/// Below this share of entries, a table is searched as a sparse one. Above it, dense rows take no more than a few times its
/// memory, and matrix products are faster than following the entries.
const SPARSE: f64 = 1.0 / 16.0;

/// How the distance between two points is measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Metric {
    /// In a straight line.
    #[default]
    Euclidean,
    /// By their angle, whatever their lengths.
    Cosine,
}

#[derive(Clone, Debug)]
pub struct Space {
    pub points: Points,
    pub is_sparse: bool,
    metric: Metric,
    origin: Vec<f64>,
    scale: f64,
}

fn median(values: Vec<f64>) -> Option<f64> {
    (!values.is_empty()).then(|| quantile(values, 0.5))
}

#[inline(always)]
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, f64::max)
}

impl Space {
    pub fn new(points: &Points, metric: Metric) -> Result<Self, Error> {
        let is_sparse = points.density() < SPARSE;
        let space =
            Self { points: points.clone(), is_sparse, metric, origin: Vec::new(), scale: 1.0 }.checked()?;
        let read = |point: u32| {
            if is_sparse {
                return space.sparse_row(point).1;
            }
            let mut row = vec![0.0; points.dimensions()];
            space.read(point, &mut row);
            row
        };
        let sample = Vec::from_iter(spread(SAMPLE, points.count()).into_iter().map(read));
        let middle =
            |axis: usize| median(sample.iter().map(|row| row[axis]).collect()).expect("there is a point");
        let origin = Vec::from_iter((0..if is_sparse { 0 } else { points.dimensions() }).map(middle));
        let from_origin = |(axis, x): (usize, &f64)| x - origin.get(axis).unwrap_or(&0.0);
        let reaches = sample.iter().map(|row| largest(row.iter().enumerate().map(from_origin)));
        // A power of two rounds nothing.
        let reach = median(reaches.filter(|reach| reach.is_normal()).collect()).unwrap_or(1.0);
        Ok(Self { origin, scale: (-reach.log2().round()).exp2(), ..space })
    }

    /// Other points, with the same origin and scale.
    pub fn with(&self, points: &Points) -> Result<Self, Error> {
        if points.dimensions() != self.dimensions() {
            return Err(Error::Dimensions { found: points.dimensions(), expected: self.dimensions() });
        }
        Self { points: points.clone(), ..self.clone() }.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        let is_zero = |row: &mut Vec<f64>, point: usize| {
            self.points.read(point, row);
            row.iter().all(|&x| x == 0.0)
        };
        let checked = (0..if self.metric == Metric::Cosine { self.count() } else { 0 }).into_par_iter();
        let zeros = checked.map_init(Vec::new, |row, point| {
            row.resize(if self.is_sparse { 0 } else { self.dimensions() }, 0.0);
            let is_zero =
                if self.is_sparse { self.points.entries(point).is_empty() } else { is_zero(row, point) };
            is_zero.then_some(self.points.rows[point] as usize)
        });
        zeros.flatten().min().map_or(Ok(()), |row| Err(Error::NoDirection { row }))?;
        Ok(self)
    }

    pub fn count(&self) -> usize {
        self.points.count()
    }

    pub fn dimensions(&self) -> usize {
        self.points.dimensions()
    }

    /// Angles order as the distances between points on a sphere do.
    #[inline(always)]
    fn apply_metric(&self, values: &mut [f64]) {
        if self.metric == Metric::Cosine {
            let most = largest(values.iter().copied());
            values.iter_mut().for_each(|x| *x /= most);
            let inverse = values.iter().map(|x| x * x).sum::<f64>().sqrt().recip();
            values.iter_mut().for_each(|x| *x *= inverse);
        }
    }

    #[inline(always)]
    fn read(&self, point: u32, row: &mut [f64]) {
        self.points.read(point as usize, row);
        self.apply_metric(row);
    }

    fn sparse_row(&self, point: u32) -> (Vec<u32>, Vec<f64>) {
        let (columns, mut values): (_, Vec<_>) = self.points.entries(point as usize).into_iter().unzip();
        self.apply_metric(&mut values);
        (columns, values)
    }

    /// Adding 0 turns −0 into 0.
    #[inline(always)]
    fn narrow(&self, value: f64) -> f32 {
        (value * self.scale).clamp(-FARTHEST, FARTHEST) as f32 + 0.0
    }

    /// The columns and values of one point of a sparse space.
    pub fn entries(&self, point: u32) -> impl Iterator<Item = (u32, f32)> {
        let (columns, values) = self.sparse_row(point);
        columns.into_iter().zip(values.into_iter().map(|value| self.narrow(value)))
    }

    /// The coordinates of these points of a dense space, one after another.
    pub fn rows(&self, points: &[u32]) -> Vec<f32> {
        let (mut rows, mut wide) =
            (vec![0.0; points.len() * self.dimensions()], vec![0.0; self.dimensions()]);
        vectorized(
            #[inline(always)]
            || {
                for (&point, row) in points.iter().zip(rows.chunks_exact_mut(self.dimensions())) {
                    self.read(point, &mut wide);
                    for ((to, x), origin) in row.iter_mut().zip(&wide).zip(&self.origin) {
                        *to = self.narrow(x - origin);
                    }
                }
            },
        );
        rows
    }

    /// Bits that are the same for equal points only.
    pub fn bits(&self, point: u32) -> Vec<u32> {
        match self.is_sparse {
            true => self.entries(point).flat_map(|(column, value)| [column, value.to_bits()]).collect(),
            false => self.rows(&[point]).into_iter().map(f32::to_bits).collect(),
        }
    }

    pub fn select(&self, points: &[u32]) -> Self {
        Self { points: self.points.select(points), ..self.clone() }
    }
}

//! Points as the search sees them: in single precision, around the origin, and at a scale of about 1.
//!
//! So neither an offset, such as a timestamp's, nor the unit costs any digits. They are converted as they are needed.

use std::hash::BuildHasher;

use eigencut_runtime::vectorized;
use rayon::prelude::*;

use crate::{Error, Points, spread};

/// The points that set the origin and the scale.
const SAMPLE: usize = 101;
/// Outliers are drawn in to this, so that the squares stay finite.
const FARTHEST: f64 = 1e15;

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

#[derive(Clone)]
pub struct Space {
    pub points: Points,
    metric: Metric,
    origin: Vec<f64>,
    scale: f64,
}

fn median(mut values: Vec<f64>) -> Option<f64> {
    values.sort_unstable_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

#[inline(always)]
fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.map(f64::abs).fold(0.0, f64::max)
}

impl Space {
    pub fn new(points: &Points, metric: Metric) -> Result<Self, Error> {
        let space = Self { points: points.clone(), metric, origin: Vec::new(), scale: 1.0 }.checked()?;
        let read = |point: u32| {
            let mut row = vec![0.0; points.dimensions()];
            space.read(point, &mut row);
            row
        };
        let sample = Vec::from_iter(spread(SAMPLE, points.count()).into_iter().map(read));
        let middle =
            |axis: usize| median(sample.iter().map(|row| row[axis]).collect()).expect("there is a point");
        let origin = Vec::from_iter((0..points.dimensions()).map(middle));
        let reaches = sample.iter().map(|row| largest(row.iter().zip(&origin).map(|(x, origin)| x - origin)));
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
            row.iter().all(|&x| x == 0.0).then_some(self.points.rows[point] as usize)
        };
        let checked = if self.metric == Metric::Cosine { self.count() } else { 0 };
        let zeros = (0..checked).into_par_iter().map_init(|| vec![0.0; self.dimensions()], is_zero);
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
    fn read(&self, point: u32, row: &mut [f64]) {
        self.points.read(point as usize, row);
        if self.metric == Metric::Cosine {
            let most = largest(row.iter().copied());
            row.iter_mut().for_each(|x| *x /= most);
            let inverse = row.iter().map(|x| x * x).sum::<f64>().sqrt().recip();
            row.iter_mut().for_each(|x| *x *= inverse);
        }
    }

    /// The coordinates of these points, one after another.
    pub fn rows(&self, points: &[u32]) -> Vec<f32> {
        let (mut rows, mut wide) =
            (vec![0.0; points.len() * self.dimensions()], vec![0.0; self.dimensions()]);
        vectorized(
            #[inline(always)]
            || {
                for (&point, row) in points.iter().zip(rows.chunks_exact_mut(self.dimensions())) {
                    self.read(point, &mut wide);
                    for ((to, x), origin) in row.iter_mut().zip(&wide).zip(&self.origin) {
                        // Adding 0 turns −0 into 0.
                        *to = ((x - origin) * self.scale).clamp(-FARTHEST, FARTHEST) as f32 + 0.0;
                    }
                }
            },
        );
        rows
    }

    /// The first of each set of equal points, and for each point the position of its set among those.
    pub fn distinct(&self) -> (Vec<u32>, Vec<u32>) {
        let (all, hasher) =
            (Vec::from_iter(0..self.count() as u32), foldhash::quality::FixedState::default());
        let hashes = |points: &[u32]| {
            let hash = |row: &[f32]| hasher.hash_one(bytemuck::cast_slice::<f32, u8>(row));
            Vec::from_iter(self.rows(points).chunks(self.dimensions()).map(hash).zip(points.iter().copied()))
        };
        let mut hashed: Vec<(u64, u32)> = all.par_chunks(64).flat_map_iter(hashes).collect();
        hashed.par_sort_unstable();

        let mut originals = all;
        for alike in hashed.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1) {
            let (first, row) = (alike[0].1, self.rows(&[alike[0].1]));
            for &(_, copy) in alike[1..].iter().filter(|other| self.rows(&[other.1]) == row) {
                originals[copy as usize] = first;
            }
        }
        let mut firsts = Vec::new();
        for point in 0..originals.len() {
            let original = originals[point] as usize;
            originals[point] = if original == point { firsts.len() as u32 } else { originals[original] };
            firsts.extend((original == point).then_some(point as u32));
        }
        (firsts, originals)
    }

    pub fn select(&self, points: &[u32]) -> Self {
        Self { points: self.points.select(points), ..self.clone() }
    }
}

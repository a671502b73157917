//! Dense symmetric matrices, for the experiments whose noise fills every entry.

use eigencut::clustering::{Signs, signs};
use eigencut::eigen::{Accuracy, DenseMatrix, Guard, Request, Solution, Which, solve};
use eigencut::runtime::memory;
use eigencut::{Context, Graph, Options};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::Error;

pub struct Random(Xoshiro256PlusPlus);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn normal(&mut self) -> f64 {
        self.0.sample(rand_distr::StandardNormal)
    }

    pub fn sign(&mut self) -> f64 {
        if self.0.random() { 1.0 } else { -1.0 }
    }
}

pub struct Symmetric {
    n: usize,
    entries: Vec<f64>,
}

impl Symmetric {
    /// `entry(i, j)` is asked for j ≤ i only.
    pub fn new(n: usize, mut entry: impl FnMut(usize, usize) -> f64) -> Result<Self, Error> {
        memory::require((n as u64).saturating_pow(2).saturating_mul(12))
            .map_err(eigencut::clustering::Error::from)?;
        let mut entries = vec![0.0; n * n];
        for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            entries[i * n + j] = entry(i, j);
            entries[j * n + i] = entries[i * n + j];
        }
        Ok(Self { n, entries })
    }

    /// The adjacency matrix plus `more(i, j)`.
    pub fn of_graph(graph: &Graph, more: impl FnMut(usize, usize) -> f64) -> Result<Self, Error> {
        let mut matrix = Self::new(graph.node_count(), more)?;
        for (u, row) in matrix.entries.chunks_exact_mut(matrix.n).enumerate() {
            graph.edges(u).for_each(|(v, weight)| row[v] += weight);
        }
        Ok(matrix)
    }

    pub fn get(&self, i: usize, j: usize) -> f64 {
        self.entries[i * self.n + j]
    }

    pub fn plus(&self, factor: f64, other: &Self) -> Self {
        Self {
            n: self.n,
            entries: self.entries.iter().zip(&other.entries).map(|(a, b)| a + factor * b).collect(),
        }
    }

    /// The largest absolute row sum.
    pub fn infinity_norm(&self) -> f64 {
        self.entries.chunks(self.n).map(|row| row.iter().map(|entry| entry.abs()).sum()).fold(0.0, f64::max)
    }

    pub fn eigenpairs(&self, count: usize, which: Which, context: &Context) -> Result<Solution<f64>, Error> {
        let request = Request {
            which,
            guard: Guard::WideBlock,
            accuracy: Accuracy::Residual(1e-9),
            ..Request::largest(count)
        };
        Ok(solve(&DenseMatrix::new(&self.entries, self.n)?, &request, context)?)
    }

    pub fn spectral_norm(&self, context: &Context) -> Result<f64, Error> {
        Ok(self.eigenpairs(1, Which::Magnitude, context)?.values[0].abs())
    }

    /// The sign method on the eigenvector of the `rank`-th largest eigenvalue.
    pub fn signs(&self, rank: usize, context: &Context) -> Result<Signs, Error> {
        let single: Vec<f32> = self.entries.iter().map(|&entry| entry as f32).collect();
        Ok(signs(
            &DenseMatrix::new(&single, self.n)?,
            &DenseMatrix::new(&self.entries, self.n)?,
            rank,
            &Options::default(),
            context,
        )?)
    }
}

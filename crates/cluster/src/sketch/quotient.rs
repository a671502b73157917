//! Eigenvalues of the random walk, from the walk between clusters.

use eigencut_runtime::{parallel, vectorized};
use faer::{Mat, Side};

use super::walk::Ground;
use crate::lot;
use crate::refine::Model;

/// The Ritz pairs of D⁻¹·A among the vectors that are constant on each cluster.
pub struct Quotient {
    /// Descending. Each is a lower bound on the graph's eigenvalue of the same rank.
    pub values: Vec<f64>,
    /// Row r holds the entry on cluster r of each vector. They have Σ d·x² = 1.
    rows: Vec<f32>,
}

impl Quotient {
    pub fn of(model: &Model) -> Option<Self> {
        let (k, volumes) = (model.k(), model.volumes());
        let matrix = Mat::from_fn(k, k, |r, s| model.flows[r * k + s] / (volumes[r] * volumes[s]).sqrt());
        let eigen = matrix.self_adjoint_eigen(Side::Lower).ok()?;
        let entry = |at: usize| (eigen.U()[(at / k, k - 1 - at % k)] / volumes[at / k].sqrt()) as f32;
        Some(Self {
            values: (0..k).rev().map(|j| eigen.S()[j]).collect(),
            rows: (0..k * k).map(entry).collect(),
        })
    }

    /// θ + r²/θ for each Ritz value θ with residual r. That is the eigenvalue which noise of variance r² makes of
    /// a signal θ (Baik, Ben Arous and Péché). The residuals are measured on a sample of the nodes, drawn by degree.
    pub fn estimates(&self, Ground { graph, degrees, context }: Ground, labels: &[u32]) -> Vec<f64> {
        let (k, owned) = (self.values.len(), graph.owned());
        let rate = (8192 + 64 * k) as f64 / graph.arc_count() as f64;
        let chance = |node: usize| (rate * f64::from(degrees[node - owned.start])).min(1.0);
        let row = |node: usize| &self.rows[labels[node] as usize * k..][..k];
        let mut squares = parallel::sums(owned.clone(), 1 << 14, k, &|nodes, squares| {
            let mut image = vec![0.0; k];
            for node in nodes.filter(|&node| lot(0, node) < chance(node)) {
                let degree = degrees[node - owned.start];
                image.fill(0.0);
                vectorized(
                    #[inline(always)]
                    || {
                        for (neighbor, weight) in graph.edges(node) {
                            let share = weight as f32 / degree;
                            image.iter_mut().zip(row(neighbor)).for_each(|(sum, x)| *sum += share * x);
                        }
                    },
                );
                for j in 0..k {
                    let residual = f64::from(image[j]) - self.values[j] * f64::from(row(node)[j]);
                    squares[j] += f64::from(degree) / chance(node) * residual * residual;
                }
            }
        });
        context.sum(&mut squares);
        let estimate = |(value, square): (&f64, f64)| (value + square / value).min(1.0);
        let mut estimates: Vec<f64> = self.values.iter().zip(squares).map(estimate).collect();
        estimates.sort_by(|a, b| b.total_cmp(a));
        estimates
    }
}

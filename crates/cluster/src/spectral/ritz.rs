//! The eigenpairs of the random walk on a graph, from those of the walk between its clusters.

use eigencut_eigen::{Block, Operator, Recurrence};
use eigencut_graph::Graph;
use eigencut_runtime::{Context, parallel, vectorized};
use faer::{Mat, Side};

use crate::model::Counts;
use crate::{GraphOperator, Matrix, assign, embed};
use eigencut_runtime::keyed_uniform;

/// The steps of the lazy walk that smooth vectors after they are carried to the nodes.
const SMOOTHING: usize = 3;

/// The Ritz pairs of D⁻¹·A among the vectors that are constant on each cluster.
pub struct Ritz {
    /// Descending. Each is a lower bound on the graph's eigenvalue of the same rank.
    pub values: Vec<f64>,
    /// Row r holds the entry on cluster r of each vector. They have Σ d·x² = 1.
    rows: Vec<f32>,
}

impl Ritz {
    /// More clusters are joined first, since the time follows their number cubed.
    pub const MOST: usize = 128;

    pub fn of(counts: &Counts) -> Self {
        let (k, layer) = (counts.len(), &counts.layers[0]);
        let roots = Vec::from_iter((0..k).map(|r| layer.volume(r).max(f64::MIN_POSITIVE).sqrt()));
        let mut matrix = Mat::zeros(k, k);
        for r in 0..k {
            for (s, weight) in layer.between.edges(r).chain([(r, layer.inside[r])]) {
                matrix[(r, s)] = weight / roots[r] / roots[s];
            }
        }
        let eigen = matrix.self_adjoint_eigen(Side::Lower).expect("the entries are from 0 to 1");
        let entry =
            |at: usize| (eigen.U()[(at / k, k - 1 - at % k)] / roots[at / k]).clamp(-1e15, 1e15) as f32;
        Self { values: (0..k).rev().map(|j| eigen.S()[j]).collect(), rows: (0..k * k).map(entry).collect() }
    }

    fn row(&self, cluster: u32) -> &[f32] {
        &self.rows[cluster as usize * self.values.len()..][..self.values.len()]
    }

    /// A label below `k` for each cluster, by k-means on the first `k` vectors.
    pub fn grouped(&self, k: usize, seed: u64) -> Vec<u32> {
        let count = self.values.len();
        let vectors =
            Block::from_rows(count, k, |cluster, row| row.copy_from_slice(&self.row(cluster as u32)[..k]));
        assign(&embed(vectors, &vec![1.0; k]), count, k, seed, &Context::default())
    }

    /// θ + r²/θ for each Ritz value θ with residual r, or 2·r if θ is below r. That is the eigenvalue which noise of
    /// variance r² makes of a signal θ (Baik, Ben Arous and Péché). The residuals are measured on a sample of the
    /// nodes, drawn by their number of neighbours.
    pub fn estimates(&self, graph: &Graph, labels: &[u32], context: &Context) -> Vec<f64> {
        let k = self.values.len();
        let rate = (8192 + 64 * k) as f64 / graph.arc_count() as f64;
        let chance = |node: usize| (rate * graph.arcs(node).len() as f64).min(1.0);
        let mut squares = parallel::sums(graph.owned(), 1 << 14, k, &|nodes, squares| {
            let mut image = vec![0.0; k];
            for node in nodes.filter(|&node| keyed_uniform(0, node) < chance(node)) {
                let degree = graph.degree(node);
                image.fill(0.0);
                vectorized(
                    #[inline(always)]
                    || {
                        for (neighbor, weight) in graph.edges(node) {
                            let share = (weight / degree) as f32;
                            image
                                .iter_mut()
                                .zip(self.row(labels[neighbor]))
                                .for_each(|(sum, x)| *sum += share * x);
                        }
                    },
                );
                for (j, &own) in self.row(labels[node]).iter().enumerate() {
                    let residual = f64::from(image[j]) - self.values[j] * f64::from(own);
                    squares[j] += degree / chance(node) * residual * residual;
                }
            }
        });
        context.sum(&mut squares);
        let estimate = |(&value, square): (&f64, f64)| match value > square.sqrt() {
            true => value + square / value,
            false => value.max(-square.sqrt()) + square.sqrt(),
        };
        let mut estimates: Vec<f64> =
            self.values.iter().zip(squares).map(|pair| estimate(pair).min(1.0)).collect();
        estimates.sort_by(|a, b| b.total_cmp(a));
        estimates
    }

    /// Approximations to the first `width` eigenvectors of D^−½·A·D^−½, in the rows of this process.
    pub fn vectors(&self, graph: &Graph, labels: &[u32], width: usize, context: &Context) -> Block<f32> {
        carry_up(graph, width, |node| self.row(labels[node]), context)
    }
}

/// Vectors for D^−½·A·D^−½ in the rows of this process, from rough ones for D⁻¹·A that have these `entries` at each node.
pub fn carry_up<'e>(
    graph: &Graph,
    width: usize,
    entries: impl Fn(usize) -> &'e [f32] + Sync,
    context: &Context,
) -> Block<f32> {
    let owned = graph.owned();
    let mut vectors = Block::from_rows(owned.len(), width, |row, scaled: &mut [f32]| {
        let (node, root) = (owned.start + row, graph.degree(owned.start + row).sqrt() as f32);
        scaled.iter_mut().zip(entries(node)).for_each(|(scaled, x)| *scaled = root * x);
    });
    let (operator, mut image) =
        (GraphOperator::new(graph, Matrix::Normalized, context), Block::zeros(owned.len(), width));
    for _ in 0..SMOOTHING {
        operator.recur(Recurrence { product: 0.5, current: 0.5, previous: 0.0 }, &vectors, &mut image);
        std::mem::swap(&mut vectors, &mut image);
    }
    vectors
}

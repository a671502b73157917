//! A few random vectors under polynomials of the random walk P = D⁻¹·A.
//!
//! The eigenvalues of a random graph's P fill a semicircle of radius 2σ, where σ² is their mean square. The
//! polynomials p₊ = λ·p/σ − p₋ are orthonormal under it: noise keeps its energy, and an eigenvector outside grows
//! geometrically. Rounding only adds noise, so 16 bits an entry are enough, and a cache line
//! holds twice as many.

use bytemuck::{Pod, Zeroable};
use eigencut_eigen::Block;
use eigencut_eigen::product::{BATCH, neighbor_sums};
use eigencut_graph::Graph;
use eigencut_runtime::{Buffer, Context, parallel, vectorized};
use rayon::prelude::*;

use crate::random::keyed_bits;

/// The rows that a thread takes at a time.
const RUN: usize = 1 << 13;

/// The upper half of an `f32`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
struct Half(u16);

impl Half {
    #[inline(always)]
    fn of(value: f32) -> Self {
        Self((value.to_bits().wrapping_add(1 << 15) >> 16) as u16)
    }

    #[inline(always)]
    fn get(self) -> f32 {
        f32::from_bits(u32::from(self.0) << 16)
    }
}

/// What every walk on one graph shares. `degrees` and all rows are those of this process's nodes.
#[derive(Clone, Copy)]
pub struct WalkInputs<'a> {
    pub graph: &'a Graph,
    pub degrees: &'a [f32],
    pub context: &'a Context<'a>,
}

/// `W` vectors whose means, weighted by degree, are held at zero in every cluster.
pub struct Walk<'a, const W: usize> {
    inputs: WalkInputs<'a>,
    /// The cluster of each row, and their number. Without labels, all rows are one cluster.
    labels: &'a [u32],
    clusters: usize,
    current: Buffer<[Half; W]>,
    previous: Buffer<[Half; W]>,
    /// The mean over the vectors of Σ d·x², at the start and after each step.
    pub energies: Vec<f64>,
}

impl<'a, const W: usize> Walk<'a, W> {
    /// Random signs over √d, which gives every eigenvector an energy of 1 on average.
    pub fn random(inputs: WalkInputs<'a>, seed: u64) -> Self {
        Self::random_within(inputs, &[], 1, seed)
    }

    /// The same, less what the clusters explain. `labels` are those of this process's nodes.
    pub fn random_within(inputs: WalkInputs<'a>, labels: &'a [u32], clusters: usize, seed: u64) -> Self {
        let first = inputs.graph.owned().start;
        Self::new(inputs, labels, clusters, |row| {
            let (bits, size) = (keyed_bits(seed, first + row), Half::of(inputs.degrees[row].sqrt().recip()));
            std::array::from_fn(|j| Half(size.0 | ((bits >> j) as u16) << 15))
        })
    }

    /// Takes the first step, and returns σ. In a sparse graph σ² is less than the mean square m of the eigenvalues: it is
    /// m·(1 − m) in the law of Kesten and McKay.
    pub fn first_step(&mut self) -> f64 {
        self.step(1.0);
        let mean_square = self.growth();
        let sigma = (mean_square * (1.0 - mean_square)).sqrt();
        let scale = sigma.recip() as f32;
        self.current
            .par_iter_mut()
            .with_min_len(RUN)
            .for_each(|row| *row = row.map(|x| Half::of(scale * x.get())));
        self.energies[1] /= sigma * sigma;
        sigma
    }

    /// A new walk from what these clusters leave unexplained of the first `V` vectors.
    pub fn remainder<const V: usize>(self, labels: &'a [u32], clusters: usize) -> Walk<'a, V> {
        drop(self.previous);
        let (rows, owned) = (&self.current[..], self.inputs.graph.owned());
        Walk::new(self.inputs, &labels[owned], clusters, |row| std::array::from_fn(|j| rows[row][j]))
    }

    fn new(
        inputs: WalkInputs<'a>,
        labels: &'a [u32],
        clusters: usize,
        start: impl Fn(usize) -> [Half; W] + Sync,
    ) -> Self {
        let [mut current, previous] = [(); 2].map(|()| Buffer::zeroed(inputs.degrees.len()));
        current.par_iter_mut().enumerate().with_min_len(RUN).for_each(|(row, entries)| *entries = start(row));
        let mut walk = Self { inputs, labels, clusters, current, previous, energies: Vec::new() };
        walk.center();
        walk
    }

    /// The number of steps taken.
    pub fn steps(&self) -> usize {
        self.energies.len() - 1
    }

    /// The present energy.
    pub fn energy(&self) -> f64 {
        self.energies[self.steps()]
    }

    /// The present energy over that at the start. Noise alone keeps it near 1.
    pub fn growth(&self) -> f64 {
        self.energy() / self.energies[0]
    }

    /// x ← P·x/σ − x₋.
    pub fn step(&mut self, sigma: f64) {
        let WalkInputs { graph, degrees, context } = self.inputs;
        let (owned, sigma) = (graph.owned(), sigma as f32);
        let whole = context.gather(&self.current);
        graph.csr().map_spans(owned.clone(), &mut self.previous, 1, |span, rows| {
            let mut sums = [[0.0; W]; BATCH];
            for (first, rows) in span.step_by(BATCH).zip(rows.chunks_mut(BATCH)) {
                let (nodes, entries) = (first..first + rows.len(), whole.as_flattened());
                neighbor_sums::<_, _, W>(
                    graph.csr(),
                    nodes,
                    entries,
                    || W,
                    None,
                    Half::get,
                    sums.as_flattened_mut(),
                );
                vectorized(
                    #[inline(always)]
                    || {
                        for ((row, sum), degree) in
                            rows.iter_mut().zip(&sums).zip(&degrees[first - owned.start..])
                        {
                            let (old, share) = (*row, (sigma * degree).recip());
                            (0..W).for_each(|j| row[j] = Half::of(share * sum[j] - old[j].get()));
                        }
                    },
                );
            }
        });
        drop(whole);
        std::mem::swap(&mut self.current, &mut self.previous);
        self.center();
        context.advance(W);
    }

    /// Subtracts the clusters' means, and records the energy that remains.
    fn center(&mut self) {
        let (WalkInputs { degrees, context, .. }, labels, rows) =
            (self.inputs, self.labels, &self.current[..]);
        let cluster = |row: usize| labels.get(row).map_or(0, |&label| label as usize);
        // For each cluster Σ d·x of each vector, Σ d·x² of each, and Σ d.
        let stride = 2 * W + 1;
        let mut totals = parallel::sums(0..rows.len(), RUN, self.clusters * stride, &|run, totals| {
            vectorized(
                #[inline(always)]
                || {
                    for row in run {
                        let (degree, x) = (f64::from(degrees[row]), rows[row].map(|x| f64::from(x.get())));
                        let totals = &mut totals[cluster(row) * stride..][..stride];
                        (0..W).for_each(|j| totals[j] += degree * x[j]);
                        (0..W).for_each(|j| totals[W + j] += degree * x[j] * x[j]);
                        totals[2 * W] += degree;
                    }
                },
            )
        });
        context.sum(&mut totals);
        let of_clusters = || totals.chunks_exact(stride);
        let energy = |of: &[f64]| (0..W).map(|j| of[W + j] - of[j] * of[j] / of[2 * W]).sum::<f64>();
        self.energies.push(of_clusters().map(energy).sum::<f64>() / W as f64);

        let means: Vec<[f32; W]> =
            of_clusters().map(|of| std::array::from_fn(|j| (of[j] / of[2 * W]) as f32)).collect();
        self.current.par_chunks_mut(RUN).enumerate().for_each(|(run, rows)| {
            vectorized(
                #[inline(always)]
                || {
                    for (row, entries) in (RUN * run..).zip(rows) {
                        let (old, mean) = (*entries, means[cluster(row)]);
                        (0..W).for_each(|j| entries[j] = Half::of(old[j].get() - mean[j]));
                    }
                },
            )
        });
    }

    /// The vectors on the scale at which their energies add up to `k` − 1, after the constant vector of energy 1.
    /// Their rows then have about the inner products that the rows of k eigenvectors have.
    pub fn coordinates(&self, k: usize) -> Block<f32> {
        let WalkInputs { degrees, context, .. } = self.inputs;
        let volume = context.total(parallel::sum(0..degrees.len(), |row| degrees[row].into()));
        let scale = ((k - 1) as f64 * volume / (W as f64 * self.energy())).sqrt() as f32;
        let rows = &self.current[..];
        Block::from_rows(rows.len(), W + 1, |row, entries| {
            let root = degrees[row].sqrt();
            entries[0] = root;
            entries[1..].iter_mut().zip(rows[row]).for_each(|(entry, x)| *entry = root * scale * x.get());
        })
    }
}

/// The factor by which this many steps multiply an eigenvector with this `value`.
pub fn gain(value: f64, sigma: f64, steps: usize) -> f64 {
    (0..steps).fold((1.0, 0.0), |(current, previous), _| (value / sigma * current - previous, current)).0
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a cycle, cos(ω·i) is an eigenvector of P with eigenvalue cos ω.
    #[test]
    fn steps_multiply_eigenvectors_by_their_gain() {
        let n = 20_000;
        let graph = Graph::from_edges(n as usize, &Vec::from_iter((0..n).map(|i| [i, (i + 1) % n]))).unwrap();
        let inputs =
            WalkInputs { graph: &graph, degrees: &vec![2.0; n as usize], context: &Context::default() };
        let angles = [100.0, 500.0, 1000.0, 1500.0].map(|turns| turns * std::f64::consts::TAU / f64::from(n));
        let wave = |row: usize| angles.map(|angle| (angle * row as f64).cos());
        // The offset is the mean, which must go.
        let mut walk = Walk::<4>::new(inputs, &[], 1, |row| wave(row).map(|x| Half::of(x as f32 + 0.25)));
        (0..3).for_each(|_| walk.step(0.25));

        let gains = angles.map(|angle| 64.0 * angle.cos().powi(3) - 8.0 * angle.cos());
        for (j, angle) in angles.iter().enumerate() {
            assert!((gain(angle.cos(), 0.25, 3) - gains[j]).abs() < 1e-12);
            let error = |row: usize| f64::from(walk.current[row][j].get()) - gains[j] * wave(row)[j];
            assert!((0..n as usize).all(|row| error(row).abs() < 0.02 * gains[j]));
        }
        let energy = f64::from(n) * gains.iter().map(|gain| gain * gain).sum::<f64>() / 4.0;
        assert!((walk.energy() / energy - 1.0).abs() < 0.01);
    }
}

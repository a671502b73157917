//! A few random vectors under polynomials of the random walk P = D⁻¹·A.
//!
//! The eigenvalues of a random graph's P fill a semicircle of radius 2σ, where σ² is their mean square. The
//! polynomials p₊ = λ·p/σ − p₋ are orthonormal under it: noise keeps its energy, and an eigenvector outside grows
//! geometrically. Rounding only adds noise, so 16 bits an entry are enough, and a cache line
//! holds twice as many.
//!
//! In a signed graph A has the signs. In a directed one, the first half of the vectors walk on A + Aᵀ, which shows communities. The
//! others are the real and imaginary parts of walks on i·(A − Aᵀ), which shows cycles and ranks (Cucuringu, Li, Sun and Zanetti).
//! All have the same noise.

mod imbalance;

use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use eigencut_eigen::product::{BATCH, neighbor_sums};
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::{Buffer, Context, one_at_a_time, parallel, vectorized};
use faer::{Mat, MatRef};
use rayon::prelude::*;

use super::kmeans::dot;
use crate::spectral::embed::Coordinates;
use eigencut_runtime::keyed_bits;

/// The rows that a thread takes at a time.
const RUN: usize = 1 << 13;
/// The sums that the rows of a cluster add to in turn, so that none waits for the one before.
const TURNS: usize = 4;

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

#[inline(always)]
fn widen<const W: usize>(row: &[Half; W]) -> [f32; W] {
    let mut wide = [0.0; W];
    for j in 0..W {
        wide[j] = row[j].get();
    }
    wide
}

/// sums ← sums + terms, as one vector instruction.
#[inline(always)]
fn add<const W: usize>(sums: &mut [f32; W], term: impl Fn(usize) -> f32) {
    let mut new = *sums;
    for (j, sum) in new.iter_mut().enumerate() {
        *sum += term(j);
    }
    *sums = new;
    one_at_a_time();
}

/// The sums over a node's neighbours, from those in its two layers.
#[inline(always)]
fn combined<const W: usize>(kind: Kind, first: [f32; W], second: [f32; W]) -> [f32; W] {
    std::array::from_fn(|j| match kind {
        Kind::Signed => first[j] - second[j],
        _ if j < W / 2 => first[j] + second[j],
        _ if j % 2 == 0 => second[j + 1] - first[j + 1],
        _ => first[j - 1] - second[j - 1],
    })
}

/// What every walk on one graph shares. All arrays and rows are those of this process's nodes.
#[derive(Clone, Copy)]
pub struct WalkInputs<'a> {
    pub graph: &'a Graph,
    pub degrees: &'a [f32],
    /// The D of the walk: the degrees, or what takes their place.
    pub masses: &'a [f32],
    pub context: &'a Context<'a>,
}

/// `W` vectors whose means, weighted by degree, are held at zero in every cluster, and on each side of a two-mode graph.
pub struct Walk<'a, const W: usize> {
    inputs: WalkInputs<'a>,
    /// The cluster of each row, and their number. Without labels, all rows are one cluster.
    labels: &'a [u32],
    clusters: usize,
    /// What else the clusters of a directed graph explain.
    imbalances: Vec<f32>,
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
    /// m·(1 − m) in the law of Kesten and McKay. Each side of a two-mode graph has half of the squares, however small it is,
    /// and the noise ends as in the law of Marchenko and Pastur.
    pub fn first_step(&mut self) -> f64 {
        self.step(1.0);
        let graph = self.inputs.graph;
        let share = graph.kind().rows().map_or(0.5, |rows| rows as f64 / graph.node_count() as f64);
        let [a, b] = [share, 1.0 - share].map(|share| (self.growth() / (2.0 * share)).min(1.0));
        let sigma = (a * (1.0 - b)).sqrt().midpoint((b * (1.0 - a)).sqrt());
        let scale = sigma.recip() as f32;
        self.current
            .par_iter_mut()
            .with_min_len(RUN)
            .for_each(|row| *row = row.map(|x| Half::of(scale * x.get())));
        self.energies[1] /= sigma * sigma;
        sigma
    }

    /// In a two-mode graph, each eigenvector has a twin with the opposite sign on one side and the opposite eigenvalue. This all
    /// but cancels the twins, so that rows and columns have the same coordinates.
    pub fn align_sides(&mut self, sigma: f64) {
        let gain = (self.energy() / self.energies[self.steps() - 2]).powf(0.25);
        (&mut self.previous[..], &self.current[..])
            .into_par_iter()
            .with_min_len(RUN)
            .for_each(|(to, row)| *to = row.map(|x| Half::of(-x.get())));
        self.step(sigma * (gain + gain.recip()));
    }

    /// A new walk from what these clusters leave unexplained of the first `V` vectors.
    pub fn remainder<const V: usize>(&self, labels: &'a [u32], clusters: usize) -> Walk<'a, V> {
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
        let has_imbalances = inputs.graph.kind() == Kind::Directed && !labels.is_empty();
        let imbalances =
            if has_imbalances { imbalance::imbalances(inputs, labels, clusters) } else { Vec::new() };
        let mut walk = Self { inputs, labels, clusters, imbalances, current, previous, energies: Vec::new() };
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
        let WalkInputs { graph, masses, context, .. } = self.inputs;
        let (owned, sigma) = (graph.owned(), sigma as f32);
        let whole = context.gather(&self.current);
        graph.csr().map_spans(owned.clone(), &mut self.previous, 1, |span, rows| {
            let mut layers = [[[0.0; W]; BATCH]; 2];
            for (first, rows) in span.step_by(BATCH).zip(rows.chunks_mut(BATCH)) {
                for (layer, sums) in graph.layers().iter().zip(&mut layers) {
                    let (nodes, entries, sums) =
                        (first..first + rows.len(), whole.as_flattened(), sums.as_flattened_mut());
                    neighbor_sums::<_, _, W>(layer.csr(), nodes, entries, || W, None, Half::get, sums);
                }
                let [sums, seconds] = &mut layers;
                vectorized(
                    #[inline(always)]
                    || {
                        if graph.kind().has_layers() {
                            sums.iter_mut()
                                .zip(&*seconds)
                                .for_each(|(sum, &second)| *sum = combined(graph.kind(), *sum, second));
                        }
                        for ((row, sum), mass) in
                            rows.iter_mut().zip(&*sums).zip(&masses[first - owned.start..])
                        {
                            let (old, share) = (*row, (sigma * mass).recip());
                            for j in 0..W {
                                row[j] = Half::of(share * sum[j] - old[j].get());
                            }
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
        let (WalkInputs { graph, degrees, context, .. }, labels) = (self.inputs, self.labels);
        let rows = &self.current[..];
        let first_column =
            graph.kind().rows().map_or(usize::MAX, |rows| rows.saturating_sub(graph.owned().start));
        let cluster = |row: usize| {
            labels.get(row).map_or(0, |&label| label as usize)
                + self.clusters * usize::from(row >= first_column)
        };
        let clusters = self.clusters << usize::from(graph.kind().rows().is_some());
        // Arcs that lead from the first ranks to the last lean on the constant vector, so under directions that one stays.
        let centered = if graph.kind() == Kind::Directed && labels.is_empty() { W / 2 } else { W };
        // For each cluster Σ d·x of each vector and Σ d, and at the end Σ d·x².
        let mut totals = parallel::sums(0..rows.len(), RUN, clusters * (W + 1) + 1, &|run, totals| {
            vectorized(
                #[inline(always)]
                || {
                    let (mut sums, mut volumes) =
                        (vec![[0f32; W]; TURNS * clusters], vec![0f32; TURNS * clusters]);
                    let mut squares = vec![[0f32; W]; TURNS];
                    for row in run {
                        let (degree, at) = (degrees[row], TURNS * cluster(row) + row % TURNS);
                        let x = widen(&rows[row]);
                        volumes[at] += degree;
                        add(&mut sums[at], |j| degree * x[j]);
                        add(&mut squares[row % TURNS], |j| degree * x[j] * x[j]);
                    }
                    let (totals, rest) = totals.split_at_mut(clusters * (W + 1));
                    rest[0] = squares.into_iter().flatten().map(f64::from).sum();
                    for (at, (sum, volume)) in sums.into_iter().zip(volumes).enumerate() {
                        let totals = &mut totals[at / TURNS * (W + 1)..];
                        totals.iter_mut().zip(sum).for_each(|(total, sum)| *total += f64::from(sum));
                        totals[W] += f64::from(volume);
                    }
                },
            )
        });
        context.sum(&mut totals);
        let (totals, &[squares]) = totals.split_last_chunk().expect("they were added");
        let of_clusters = || totals.chunks_exact(W + 1);
        let explained = |of: &[f64]| {
            of[..centered].iter().map(|sum| sum * sum / of[W].max(f64::MIN_POSITIVE)).sum::<f64>()
        };
        self.energies.push((squares - of_clusters().map(explained).sum::<f64>()) / W as f64);

        let means: Vec<[f32; W]> = of_clusters()
            .map(|of| std::array::from_fn(|j| if j < centered { (of[j] / of[W]) as f32 } else { 0.0 }))
            .collect();
        self.current.par_chunks_mut(RUN).enumerate().for_each(|(run, rows)| {
            vectorized(
                #[inline(always)]
                || {
                    for (row, entries) in (RUN * run..).zip(rows) {
                        let (old, mean) = (*entries, means[cluster(row)]);
                        for j in 0..W {
                            entries[j] = Half::of(old[j].get() - mean[j]);
                        }
                    }
                },
            )
        });
        if !self.imbalances.is_empty() {
            *self.energies.last_mut().expect("it was pushed") -=
                imbalance::remove(&mut self.current, degrees, &self.imbalances, labels, clusters);
        }
    }

    /// Σ d·x·xᵀ.
    pub fn gram(&self) -> Mat<f64> {
        let (WalkInputs { degrees, context, .. }, rows) = (self.inputs, &self.current[..]);
        let mut sums = parallel::sums(0..rows.len(), RUN, W * W, &|run, totals| {
            vectorized(
                #[inline(always)]
                || {
                    let mut sums = vec![[0f32; W]; W];
                    for row in run {
                        let x = widen(&rows[row]);
                        for (sums, own) in sums.iter_mut().zip(x) {
                            add(sums, |j| degrees[row] * own * x[j]);
                        }
                    }
                    totals.iter_mut().zip(sums.as_flattened()).for_each(|(total, &sum)| *total = sum.into());
                },
            )
        });
        context.sum(&mut sums);
        MatRef::from_row_major_slice(&sums, W, W).to_owned()
    }

    /// Replaces the vectors by the mixtures in the columns of `mixing`. The walk goes on as if it had started from those.
    pub fn mix(&mut self, mixing: MatRef<f64>) {
        let mixing: [[f32; W]; W] = std::array::from_fn(|i| std::array::from_fn(|j| mixing[(i, j)] as f32));
        self.current.par_chunks_mut(RUN).chain(self.previous.par_chunks_mut(RUN)).for_each(|rows| {
            vectorized(
                #[inline(always)]
                || {
                    for row in rows {
                        let mut sum = [0.0; W];
                        for (x, shares) in widen(row).into_iter().zip(&mixing) {
                            sum = std::array::from_fn(|j| sum[j] + x * shares[j]);
                        }
                        *row = sum.map(Half::of);
                        one_at_a_time();
                    }
                },
            )
        });
    }

    /// The number of nodes that these `vectors` sit on, 1/Σv⁴ for a single one.
    pub fn support(&self, vectors: Range<usize>) -> f64 {
        let (WalkInputs { degrees, context, .. }, rows) = (self.inputs, &self.current[..]);
        let mut sums = parallel::sums(0..rows.len(), RUN, 2, &|run, sums| {
            for row in run {
                let energy = f64::from(
                    degrees[row] * rows[row][vectors.clone()].iter().map(|x| x.get().powi(2)).sum::<f32>(),
                );
                (sums[0], sums[1]) = (sums[0] + energy, sums[1] + energy * energy);
            }
        });
        context.sum(&mut sums);
        sums[0] * sums[0] / sums[1]
    }

    /// The constant vector of energy 1, and then the first vectors, one for each of the `scales`. If their energies then add
    /// up to k − 1, the rows have about the inner products that the rows of k eigenvectors have.
    pub fn coordinates(&self, scales: &[f64]) -> Coordinates<impl Fn(usize, &mut [f32]) -> f32 + Sync> {
        let WalkInputs { degrees, context, .. } = self.inputs;
        let volume = context.total(parallel::sum(0..degrees.len(), |row| degrees[row].into()));
        let factors: [f32; W] =
            std::array::from_fn(|j| scales.get(j).map_or(0.0, |scale| (scale * volume.sqrt()) as f32));
        let rows = &self.current[..];
        let write = move |row: usize, entries: &mut [f32]| {
            let x: [f32; W] = std::array::from_fn(|j| factors[j] * rows[row][j].get());
            let length = (1.0 + dot(&x, &x)).sqrt();
            let (first, rest) = entries.split_first_mut().expect("there is a constant");
            *first = length.recip();
            rest.iter_mut().zip(x).for_each(|(entry, x)| *entry = *first * x);
            degrees[row].sqrt() * length
        };
        Coordinates { count: rows.len(), width: scales.len() + 1, write }
    }
}

/// The degrees of this process's nodes.
pub fn strengths(graph: &Graph) -> Vec<f32> {
    graph.owned().into_par_iter().map(|node| graph.strength(node) as f32).collect()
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
        let degrees = &vec![2.0; n as usize];
        let inputs = WalkInputs { graph: &graph, degrees, masses: degrees, context: &Context::default() };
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

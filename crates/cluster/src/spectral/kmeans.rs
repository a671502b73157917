//! Weighted k-means on points that fit in one process, with several ways to start.

use std::hint::select_unpredictable;

use eigencut_eigen::Block;
use eigencut_runtime::vectorized;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::labels::argmax;
use eigencut_runtime::keyed_uniform;

const MAX_ROUNDS: usize = 50;
/// Lloyd's method stops when a round lowers the inertia by less than this share.
const SETTLED: f64 = 1e-4;

/// Points, one a row, each standing for `weights` nodes.
pub struct Points {
    pub rows: Block<f32>,
    pub weights: Vec<f64>,
}

/// Centres, one a row, and the weighted sum of squared distances to the nearest of them.
pub struct Fit {
    pub centers: Mat<f32>,
    pub inertia: f64,
}

/// The points whose distances are held at once.
const RUN: usize = 256;

/// ‖x − c‖² = ‖x‖² − 2·x·c + ‖c‖² makes the distances of a run of points one matrix product.
struct Distances<'a> {
    centers: MatRef<'a, f32>,
    center_norms: Vec<f32>,
    norms: [f32; RUN],
    products: Mat<f32>,
}

impl<'a> Distances<'a> {
    fn new(centers: MatRef<'a, f32>) -> Self {
        let center_norms = centers.row_iter().map(|center| center.iter().map(|x| x * x).sum()).collect();
        Self { centers, center_norms, norms: [0.0; RUN], products: Mat::zeros(RUN, centers.nrows()) }
    }

    /// Turns to up to [`RUN`] points, given row after row.
    fn measure(&mut self, points: &[f32]) {
        let (width, count) = (self.centers.ncols(), points.len() / self.centers.ncols());
        self.norms
            .iter_mut()
            .zip(points.chunks_exact(width))
            .for_each(|(norm, point)| *norm = dot(point, point));
        let points = MatRef::from_row_major_slice(points, count, width);
        matmul(
            self.products.get_mut(..count, ..),
            Accum::Replace,
            points,
            self.centers.transpose(),
            -2.0,
            Par::Seq,
        );
    }

    /// The squared distance of each of those points to a centre.
    #[inline(always)]
    fn to(&self, center: usize) -> impl Iterator<Item = f32> {
        let own = self.center_norms[center];
        self.products
            .col_as_slice(center)
            .iter()
            .zip(&self.norms)
            .map(move |(product, norm)| (product + norm + own).max(0.0))
    }
}

/// What `keep` makes of the nearest centre and the squared distance to it, for each of the `count` points that `write` gives.
pub fn nearest_centers<T: Clone + Default + Send>(
    count: usize,
    write: impl Fn(usize, &mut [f32]) + Sync,
    centers: MatRef<f32>,
    keep: impl Fn(u32, f32) -> T + Sync,
) -> Vec<T> {
    let (width, mut kept) = (centers.ncols(), vec![T::default(); count]);
    let scratch = || (Distances::new(centers), vec![0.0; RUN * width]);
    kept.par_chunks_mut(RUN).enumerate().with_min_len(8).for_each_init(
        scratch,
        |(distances, points), (run, kept)| {
            let points = &mut points[..kept.len() * width];
            points.chunks_exact_mut(width).zip(RUN * run..).for_each(|(point, index)| write(index, point));
            distances.measure(points);
            let (mut nearest, mut least) = ([0; RUN], [f32::INFINITY; RUN]);
            vectorized(
                #[inline(always)]
                || {
                    for center in 0..centers.nrows() {
                        for ((nearest, least), distance) in
                            nearest.iter_mut().zip(&mut least).zip(distances.to(center))
                        {
                            *nearest = select_unpredictable(distance < *least, center as u32, *nearest);
                            *least = select_unpredictable(distance < *least, distance, *least);
                        }
                    }
                },
            );
            kept.iter_mut().enumerate().for_each(|(point, kept)| *kept = keep(nearest[point], least[point]));
        },
    );
    kept
}

/// Eight running sums let the compiler use vector instructions.
#[inline]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    a_runs.iter().zip(b_runs).for_each(|(a, b)| (0..8).for_each(|j| sums[j] += a[j] * b[j]));
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

/// An index drawn by its weight, given a `uniform` number.
fn by_weight<T: Copy + Into<f64>>(weights: &[T], uniform: f64) -> usize {
    let mut left = uniform * weights.iter().map(|&weight| weight.into()).sum::<f64>();
    let is_reached = |&weight: &T| {
        left -= weight.into();
        left < 0.0
    };
    weights.iter().position(is_reached).unwrap_or(0)
}

impl Points {
    /// For each point, the nearest centre and the squared distance to it.
    fn nearest(&self, centers: MatRef<f32>) -> Vec<(u32, f32)> {
        let write = |point: usize, entries: &mut [f32]| entries.copy_from_slice(self.rows.row(point));
        nearest_centers(self.rows.rows(), write, centers, |center, distance| (center, distance))
    }

    fn pick(&self, indices: &[usize]) -> Mat<f32> {
        Mat::from_fn(indices.len(), self.rows.width(), |center, j| self.rows.row(indices[center])[j])
    }

    /// Starts from the points that a column-pivoted QR factorisation picks as the most nearly orthogonal
    /// (Damle, Minden and Ying). `lengths` favours the points that stood out before rows were normalised.
    pub fn pivoted_start(&self, k: usize, lengths: &[f32]) -> Mat<f32> {
        let transposed = Mat::from_fn(self.rows.width(), self.rows.rows(), |j, point| {
            self.rows.row(point)[j] * lengths[point]
        });
        self.pick(&transposed.col_piv_qr().P().arrays().0[..k])
    }

    /// Greedy k-means++: each centre is the best of a few points drawn by their squared distance from the others.
    pub fn spread_start(&self, k: usize, seed: u64) -> Mat<f32> {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let (width, trials) = (self.rows.width(), 2 + (k as f64).ln() as usize);
        // For each run of points: their weights, what each adds to the inertia, and what it would with each candidate.
        // No two unit vectors are further apart than 2.
        let of_run = |weights: &[f64]| {
            let weights: [f32; RUN] =
                std::array::from_fn(|point| weights.get(point).map_or(0.0, |&weight| weight as f32));
            (weights, weights.map(|weight| 4.0 * weight), vec![[0.0; RUN]; trials])
        };
        let mut runs: Vec<_> = self.weights.chunks(RUN).map(of_run).collect();
        let total = |costs: &[f32; RUN]| f64::from(dot(costs, &[1.0; RUN]));
        let (mut totals, mut chosen) = (Vec::from_iter(runs.iter().map(|run| total(&run.1))), Vec::new());
        for center in 0..k {
            let mut draw = || {
                let run = by_weight(&totals, random.random());
                (RUN * run + by_weight(&runs[run].1, random.random())).min(self.rows.rows() - 1)
            };
            let candidates: Vec<usize> = (0..if center == 0 { 1 } else { trials }).map(|_| draw()).collect();
            let centers = self.pick(&candidates);
            let each =
                (&mut runs, self.rows.values().par_chunks(RUN * width)).into_par_iter().with_min_len(16);
            let inertias: Vec<Vec<f64>> = each
                .map_init(
                    || Distances::new(centers.as_ref()),
                    |distances, ((weights, costs, tried), points)| {
                        distances.measure(points);
                        let with = |(trial, tried): (usize, &mut [f32; RUN])| {
                            for (((tried, weight), cost), distance) in
                                tried.iter_mut().zip(&*weights).zip(&*costs).zip(distances.to(trial))
                            {
                                *tried = if weight * distance < *cost { weight * distance } else { *cost };
                            }
                            total(tried)
                        };
                        tried[..candidates.len()].iter_mut().enumerate().map(with).collect()
                    },
                )
                .collect();
            let best = argmax(
                (0..candidates.len()).map(|trial| -inertias.iter().map(|run| run[trial]).sum::<f64>()),
            );
            runs.iter_mut().for_each(|(_, costs, tried)| *costs = tried[best]);
            totals = inertias.iter().map(|run| run[best]).collect();
            chosen.push(candidates[best]);
        }
        self.pick(&chosen)
    }

    /// Lloyd's method cannot leave a state with two centres in one cluster and one between two others. So while it
    /// helps, the centre that is cheapest to merge away moves into the cluster that is served worst.
    pub fn relocate(&self, mut fit: Fit, seed: u64) -> Fit {
        let (k, mut failures) = (fit.centers.nrows(), 0);
        for attempt in 0..k as u64 {
            let nearest = self.nearest(fit.centers.as_ref());
            let cost = |point: usize| self.weights[point] * f64::from(nearest[point].1);
            let (mut masses, mut inertias) = (vec![0.0; k], vec![0.0; k]);
            for (point, &(center, _)) in nearest.iter().enumerate() {
                masses[center as usize] += self.weights[point];
                inertias[center as usize] += cost(point);
            }
            let merging = |a: usize, b: usize| {
                f64::from((fit.centers.row(a) - fit.centers.row(b)).squared_norm_l2())
                    / (1.0 / masses[a] + 1.0 / masses[b])
            };
            let spare = argmax((0..k).map(|a| -(0..a).map(|b| merging(a, b)).fold(f64::INFINITY, f64::min)));
            // The largest of cost over an exponential number picks a point with probability in proportion to cost.
            let worst = argmax(inertias.into_iter()) as u32;
            let ticket = |point: usize| {
                if nearest[point].0 == worst {
                    cost(point) / -keyed_uniform(seed ^ attempt, point).ln()
                } else {
                    0.0
                }
            };
            let mut centers = fit.centers.clone();
            centers.row_mut(spare).copy_from(self.rows.view().row(argmax((0..nearest.len()).map(ticket))));
            let moved = self.lloyd(centers);
            // Parting two clusters gains more than an average one holds.
            if moved.inertia < fit.inertia * (1.0 - 0.25 / k as f64) {
                (fit, failures) = (moved, 0);
            } else if failures == 1 {
                break;
            } else {
                failures += 1;
            }
        }
        fit
    }

    /// Lloyd's method, until it settles.
    pub fn lloyd(&self, centers: Mat<f32>) -> Fit {
        self.lloyd_for(MAX_ROUNDS, centers)
    }

    /// Up to this many `rounds` of it. A centre that loses all its points moves to the point that is served worst.
    pub fn lloyd_for(&self, rounds: usize, mut centers: Mat<f32>) -> Fit {
        let (k, width) = centers.shape();
        let mut inertia = f64::INFINITY;
        for _ in 0..rounds {
            let mut nearest = self.nearest(centers.as_ref());
            let (mut sums, mut masses, before) =
                (vec![0.0; k * width], vec![0.0; k], std::mem::replace(&mut inertia, 0.0));
            for (point, (&(center, distance), &weight)) in nearest.iter().zip(&self.weights).enumerate() {
                let sum = &mut sums[center as usize * width..][..width];
                sum.iter_mut().zip(self.rows.row(point)).for_each(|(sum, &x)| *sum += weight * f64::from(x));
                masses[center as usize] += weight;
                inertia += weight * f64::from(distance);
            }
            for center in (0..k).filter(|&center| masses[center] == 0.0) {
                let worst = argmax(nearest.iter().map(|nearest| nearest.1.into()));
                nearest[worst].1 = 0.0;
                sums[center * width..]
                    .iter_mut()
                    .zip(self.rows.row(worst))
                    .for_each(|(sum, &x)| *sum = x.into());
            }
            centers = Mat::from_fn(k, width, |center, j| {
                (sums[center * width + j] / masses[center].max(1.0)) as f32
            });
            if inertia >= before * (1.0 - SETTLED) {
                break;
            }
        }
        Fit { centers, inertia }
    }
}

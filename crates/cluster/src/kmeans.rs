//! Weighted k-means on points that fit in one process, with several ways to start.

use eigencut_eigen::Block;
use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

use crate::argmax;
use crate::random::keyed_uniform;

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

/// For each point, the nearest centre and the squared distance to it.
pub fn nearest(points: &Block<f32>, centers: MatRef<f32>) -> Vec<(u32, f32)> {
    let mut nearest = vec![(0, f32::INFINITY); points.rows()];
    distances(points, centers, &mut nearest, 1, |center, distances, nearest| {
        for (nearest, &distance) in nearest.iter_mut().zip(distances) {
            *nearest = if distance < nearest.1 { (center as u32, distance) } else { *nearest };
        }
    });
    nearest
}

/// Calls `visit(centre, squared distances, output)` for each centre and each run of points, where `output` has
/// `width` values a point. ‖x − c‖² = ‖x‖² − 2·x·c + ‖c‖² makes the distances one matrix product.
fn distances<O: Send>(
    points: &Block<f32>,
    centers: MatRef<f32>,
    output: &mut [O],
    width: usize,
    visit: impl Fn(usize, &[f32], &mut [O]) + Sync,
) {
    const RUN: usize = 256;
    let center_norms: Vec<f32> =
        centers.row_iter().map(|center| center.iter().map(|x| x * x).sum()).collect();
    let scratch = || Mat::<f32>::zeros(RUN, centers.nrows());
    output.par_chunks_mut(RUN * width).enumerate().for_each_init(scratch, |products, (run, output)| {
        let rows = RUN * run..RUN * run + output.len() / width;
        let norms: Vec<f32> = rows.clone().map(|row| dot(points.row(row), points.row(row))).collect();
        matmul(
            products.get_mut(..rows.len(), ..),
            Accum::Replace,
            points.view().get(rows.clone(), ..),
            centers.transpose(),
            -2.0,
            Par::Seq,
        );
        for (center, center_norm) in center_norms.iter().enumerate() {
            let distances = &mut products.col_as_slice_mut(center)[..rows.len()];
            distances
                .iter_mut()
                .zip(&norms)
                .for_each(|(distance, norm)| *distance = (*distance + norm + center_norm).max(0.0));
            visit(center, distances, output);
        }
    });
}

/// Eight running sums let the compiler use vector instructions.
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let ((a_runs, a_rest), (b_runs, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    a_runs.iter().zip(b_runs).for_each(|(a, b)| (0..8).for_each(|j| sums[j] += a[j] * b[j]));
    sums.iter().sum::<f32>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f32>()
}

impl Points {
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
        let (n, trials) = (self.rows.rows(), 2 + (k as f64).ln() as usize);
        // No two unit vectors are further apart than this.
        let mut closest = vec![4.0f32; n];
        let (mut chosen, mut tried) = (Vec::new(), vec![0.0f32; n * trials]);
        for center in 0..k {
            let mut total = 0.0;
            let cumulative: Vec<f64> = closest
                .iter()
                .zip(&self.weights)
                .map(|(&distance, weight)| {
                    total += weight * f64::from(distance);
                    total
                })
                .collect();
            let mut draw = || {
                let mass = total * random.random::<f64>();
                cumulative.partition_point(|&sum| sum <= mass).min(n - 1)
            };
            let candidates: Vec<usize> = (0..if center == 0 { 1 } else { trials }).map(|_| draw()).collect();
            distances(
                &self.rows,
                self.pick(&candidates).as_ref(),
                &mut tried,
                trials,
                |trial, distances, tried| {
                    tried
                        .chunks_exact_mut(trials)
                        .zip(distances)
                        .for_each(|(tried, &distance)| tried[trial] = distance);
                },
            );
            let mut inertias = vec![0.0; candidates.len()];
            for ((tried, closest), weight) in tried.chunks_exact(trials).zip(&closest).zip(&self.weights) {
                inertias
                    .iter_mut()
                    .zip(tried)
                    .for_each(|(inertia, distance)| *inertia += weight * f64::from(distance.min(*closest)));
            }
            let best = argmax(inertias.iter().map(|inertia| -inertia));
            closest
                .iter_mut()
                .zip(tried.chunks_exact(trials))
                .for_each(|(closest, tried)| *closest = closest.min(tried[best]));
            chosen.push(candidates[best]);
        }
        self.pick(&chosen)
    }

    /// Lloyd's method cannot leave a state with two centres in one cluster and one between two others. So while it
    /// helps, the centre that is cheapest to merge away moves into the cluster that is served worst.
    pub fn relocate(&self, mut fit: Fit, seed: u64) -> Fit {
        let (k, mut failures) = (fit.centers.nrows(), 0);
        for attempt in 0..k as u64 {
            let nearest = nearest(&self.rows, fit.centers.as_ref());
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

    /// Lloyd's method. A centre that loses all its points moves to the point that is served worst.
    pub fn lloyd(&self, mut centers: Mat<f32>) -> Fit {
        let (k, width) = centers.shape();
        let mut inertia = f64::INFINITY;
        for _ in 0..MAX_ROUNDS {
            let mut nearest = nearest(&self.rows, centers.as_ref());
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

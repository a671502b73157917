//! Pairs of matrices A and B = A + E, and how far their eigenpairs differ beside what each theorem allows.

use std::f64::consts::SQRT_2;

use eigencut::Context;
use eigencut::eigen::Which;
use eigencut::sbm::BlockModel;
use faer::{ColRef, Mat};

use crate::Error;
use crate::matrix::{Random, Symmetric};

/// A measured quantity, and its bound or predicted order.
pub type Pair = [f64; 2];

/// Weyl's bound, Davis and Kahan's on the sine and on the distance, and the count of wrong signs.
fn classical(a: &Symmetric, b: &Symmetric, index: usize, context: &Context) -> Result<Vec<Pair>, Error> {
    let (before, after) = (
        a.eigenpairs(index + 2, Which::Largest, context)?,
        b.eigenpairs(index + 1, Which::Largest, context)?,
    );
    let noise = b.plus(-1.0, a).spectral_norm(context)?;
    let shift = (0..=index).map(|i| (before.values[i] - after.values[i]).abs()).fold(0.0, f64::max);
    let gap = before.values[index.saturating_sub(1)..index + 2]
        .windows(2)
        .map(|pair| pair[0] - pair[1])
        .fold(f64::INFINITY, f64::min);
    let (v, w) = (before.vectors.view().col(index), after.vectors.view().col(index));
    let aligned = w * (v.transpose() * w).signum();
    let (distance, wrong) =
        ((v - &aligned).norm_l2(), v.iter().zip(aligned.iter()).filter(|(v, w)| *v * *w <= 0.0).count());
    Ok(vec![
        [shift, noise],
        [sine(v, w), 2.0 * noise / gap],
        [distance, 2.0 * SQRT_2 * noise / gap],
        [wrong as f64, v.nrows() as f64 * distance.powi(2)],
    ])
}

fn sine(v: ColRef<f64>, w: ColRef<f64>) -> f64 {
    (w - v * (v.transpose() * w)).norm_l2()
}

/// The second eigenpair of a block model with p = 0.5 and q = 0.4, against its expectation's.
pub fn block_model(n: f64, seed: u64, context: &Context) -> Result<Vec<Pair>, Error> {
    let model = BlockModel::planted(n as usize, 2, 0.5, 0.4);
    let sample = model.sample(seed)?;
    let blocks = sample.blocks();
    let expected =
        Symmetric::new(model.nodes, |i, j| model.rates.between(blocks[i] as usize, blocks[j] as usize))?;
    classical(&expected, &Symmetric::of_graph(&sample.graph()?, |_, _| 0.0)?, 1, context)
}

/// The first principal component of this many samples in 40 dimensions, with variances 5, 1, …, 1.
pub fn covariance(samples: f64, seed: u64, context: &Context) -> Result<Vec<Pair>, Error> {
    let (mut random, variance) = (Random::new(seed), |i: usize| if i == 0 { 5.0f64 } else { 1.0 });
    let data = Mat::from_fn(samples as usize, 40, |_, i| variance(i).sqrt() * random.normal());
    let products = data.transpose() * &data;
    let truth = Symmetric::new(40, |i, j| f64::from(i == j) * variance(i))?;
    classical(&truth, &Symmetric::new(40, |i, j| products[(i, j)] / samples)?, 0, context)
}

/// diag(1 − ε, 1 + ε) against [[1, ε], [ε, 1]]: the vectors turn by 45° however small ε is.
pub fn small_gap(epsilon: f64, _: u64, context: &Context) -> Result<Vec<Pair>, Error> {
    let diagonal = Symmetric::new(2, |i, j| f64::from(i == j) * [1.0 - epsilon, 1.0 + epsilon][i])?;
    classical(&diagonal, &Symmetric::new(2, |i, j| if i == j { 1.0 } else { epsilon })?, 0, context)
}

/// Σ_r factors_r·factors_rᵀ, and the same with random signs added.
fn low_rank(factors: &Mat<f64>, random: &mut Random) -> Result<(Symmetric, Symmetric), Error> {
    let a = Symmetric::new(factors.nrows(), |i, j| factors.row(i) * factors.row(j).transpose())?;
    let b = Symmetric::new(factors.nrows(), |i, j| a.get(i, j) + random.sign())?;
    Ok((a, b))
}

/// Vectors with entries ±1/√n, times the roots of these eigenvalues. 2^rank must divide n.
fn flat_factors(n: usize, values: &[f64]) -> Mat<f64> {
    Mat::from_fn(n, values.len(), |i, r| {
        (values[r] / n as f64).sqrt() * if i >> r & 1 == 0 { 1.0 } else { -1.0 }
    })
}

/// O'Rourke, Vu and Wang: rank 2, n = 400, σ₁ = √n·δ. The sine beside √r/δ, and beside Davis and Kahan's bound.
pub fn random_noise(gap: f64, seed: u64, context: &Context) -> Result<Vec<Pair>, Error> {
    let (a, b) = low_rank(&flat_factors(400, &[20.0 * gap, 19.0 * gap]), &mut Random::new(seed))?;
    let davis_kahan = classical(&a, &b, 0, context)?[1];
    Ok(vec![[davis_kahan[0], SQRT_2 / gap], davis_kahan])
}

/// Fan, Wang and Zhong: the largest entry of V′ − V beside ‖E‖∞/(σ_r·√n), at rank 3, for flat eigenvectors and
/// then for a Wishart matrix. V is first rotated onto V′, since close eigenvalues leave only its span determined.
pub fn largest_entry(n: f64, seed: u64, context: &Context) -> Result<Vec<Pair>, Error> {
    let mut random = Random::new(seed);
    let factors = [
        flat_factors(n as usize, &[3.0 * n, 2.0 * n, n]),
        Mat::from_fn(n as usize, 3, |_, _| random.normal()),
    ];
    let measure = |factors: &Mat<f64>| {
        let (a, b) = low_rank(factors, &mut random)?;
        let (before, after) =
            (a.eigenpairs(3, Which::Largest, context)?, b.eigenpairs(3, Which::Largest, context)?);
        let (v, w) = (before.vectors.view(), after.vectors.view());
        let svd = (v.transpose() * w)
            .svd()
            .map_err(|error| eigencut::eigen::Error::Failed(format!("{error:?}")))?;
        Ok([
            (w - v * svd.U() * svd.V().transpose()).norm_max(),
            b.plus(-1.0, &a).infinity_norm() / (before.values[2] * n.sqrt()),
        ])
    };
    factors.iter().map(measure).collect()
}

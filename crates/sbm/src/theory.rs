//! Thresholds and error rates.

use eigencut_eigen::{DenseMatrix, Request, Which, solve};

use crate::{BlockModel, Blocks, Rates, Sample};

/// Unequal blocks take a k × k eigenproblem and k³ steps, so the thresholds are worked out up to this many.
const MOST_UNEQUAL_BLOCKS: usize = 100;

/// Where a model stands against the two thresholds. Both are limits as n grows, and both lie at 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Standing {
    /// The least Chernoff–Hellinger divergence between two blocks, over ln n (Abbe and Sandon). Above 1 every node
    /// can be recovered. With k equal blocks it is (√a − √b)²/k. `None` under degree correction.
    pub exact_recovery: Option<f64>,
    /// λ₂²/λ₁ of the matrix of expected neighbours, times the mean of θ². Above 1, the Kesten–Stigum bound,
    /// spectral methods beat chance.
    pub signal_to_noise: f64,
}

/// `None` for one block, or for too many unequal ones.
pub fn standing(model: &BlockModel, sample: &Sample) -> Option<Standing> {
    let (n, k) = (model.nodes as f64, model.blocks.count());
    let (divergence, signal) = match (&model.blocks, &model.rates) {
        _ if k == 1 => return None,
        (Blocks::Equal(_) | Blocks::Independent(_), &Rates::Planted { p, q }) => {
            let size = n / k as f64;
            (
                size * (p.sqrt() - q.sqrt()).powi(2),
                size * (p - q).powi(2) / (p + (k - 1) as f64 * q).max(f64::MIN_POSITIVE),
            )
        }
        _ if k > MOST_UNEQUAL_BLOCKS => return None,
        (Blocks::Sizes(sizes), rates) => {
            unequal(&sizes.iter().map(|&size| size as f64).collect::<Vec<_>>(), rates)?
        }
        (_, rates) => unequal(&vec![n / k as f64; k], rates)?,
    };
    let spread =
        model.power_law.map(|_| sample.propensities().iter().map(|theta| theta * theta).sum::<f64>() / n);
    Some(Standing {
        exact_recovery: spread.is_none().then_some(divergence / n.ln()),
        signal_to_noise: signal * spread.unwrap_or(1.0),
    })
}

fn unequal(sizes: &[f64], rates: &Rates) -> Option<(f64, f64)> {
    let k = sizes.len();
    let divergence = |r: usize, s: usize| {
        let term = |t: f64, x: f64, y: f64| t * x + (1.0 - t) * y - x.powf(t) * y.powf(1.0 - t);
        let at = |t: f64| {
            (0..k)
                .map(|block| sizes[block] * term(t, rates.between(r, block), rates.between(s, block)))
                .sum::<f64>()
        };
        // It is concave in t.
        let (mut low, mut high) = (0.0f64, 1.0);
        for _ in 0..20 {
            let middle = low.midpoint(high);
            if at(middle + 1e-7) > at(middle) { low = middle } else { high = middle }
        }
        at(low.midpoint(high))
    };
    let least = (0..k)
        .flat_map(|r| (0..r).map(move |s| (r, s)))
        .map(|(r, s)| divergence(r, s))
        .fold(f64::INFINITY, f64::min);
    let symmetric: Vec<f64> =
        (0..k * k).map(|at| rates.between(at / k, at % k) * (sizes[at / k] * sizes[at % k]).sqrt()).collect();
    let request = Request { which: Which::Magnitude, ..Request::largest(2) };
    let values = solve(&DenseMatrix::new(&symmetric, k).ok()?, &request, &Default::default()).ok()?.values;
    Some((least, values[1].powi(2) / values[0].abs().max(f64::MIN_POSITIVE)))
}

/// With two equal blocks, the probability that an oracle who knows every other label gets a node wrong:
/// P(X < Y) + ½·P(X = Y) for X ~ Bin(n/2 − 1, p) and Y ~ Bin(n/2, q).
pub fn oracle_error(nodes: usize, p: f64, q: f64) -> f64 {
    let half = (nodes / 2).max(1);
    let mean = half as f64 * p.max(q);
    let (mut below, mut error) = (0.0, 0.0);
    for count in 0..=half.min((mean + 12.0 * mean.sqrt()) as usize + 50) {
        let tie = binomial(half - 1, p, count);
        error += binomial(half, q, count) * (below + tie / 2.0);
        below += tie;
    }
    error
}

/// About how often that oracle gets every node right.
pub fn oracle_exact(nodes: usize, p: f64, q: f64) -> f64 {
    (-(nodes as f64) * oracle_error(nodes, p, q)).exp()
}

fn binomial(trials: usize, chance: f64, count: usize) -> f64 {
    let Some(rest) = trials.checked_sub(count) else { return 0.0 };
    let ln_factorial = |x: usize| libm::lgamma(x as f64 + 1.0);
    let power = |ln_base: f64, exponent: usize| if exponent == 0 { 0.0 } else { exponent as f64 * ln_base };
    (ln_factorial(trials) - ln_factorial(count) - ln_factorial(rest)
        + power(chance.ln(), count)
        + power((-chance).ln_1p(), rest))
    .exp()
}

/// The eigenvector of a matrix θ·x·xᵀ/n + W/√n, where x holds signs and W has entries of variance 1. For large n,
/// √n times an entry is normal around ± the returned mean, with the returned deviation (Benaych-Georges and
/// Nadakuditi). Up to θ = 1 it knows nothing of x.
pub fn spiked_entries(theta: f64) -> (f64, f64) {
    let deviation = theta.abs().max(1.0).recip();
    ((1.0 - deviation * deviation).sqrt(), deviation)
}

/// The share of those entries whose sign is wrong.
pub fn spiked_error(theta: f64) -> f64 {
    let (mean, deviation) = spiked_entries(theta);
    libm::erfc(mean / deviation / std::f64::consts::SQRT_2) / 2.0
}

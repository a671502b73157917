//! Thresholds and error rates.

use std::collections::BTreeSet;

use eigencut_eigen::{DenseMatrix, Request, Which, solve};

use crate::{BlockModel, Blocks, PowerLaw, Rates, Sample};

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
    let profile = |r: usize| Vec::from_iter((0..k).map(|block| sizes[block] * rates.between(r, block)));
    let divergence = |r: usize, s: usize| chernoff_hellinger(&profile(r), &profile(s));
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

/// The divergence between two nodes with these mean numbers of neighbours in each block.
fn chernoff_hellinger(one: &[f64], other: &[f64]) -> f64 {
    let at = |t: f64| {
        one.iter().zip(other).map(|(x, y)| t * x + (1.0 - t) * y - x.powf(t) * y.powf(1.0 - t)).sum::<f64>()
    };
    at(crossing([0.0, 1.0], |t| at(t + 1e-7) <= at(t)))
}

/// Where something starts to hold within a range.
fn crossing([mut low, mut high]: [f64; 2], holds: impl Fn(f64) -> bool) -> f64 {
    for _ in 0..24 {
        let middle = low.midpoint(high);
        if holds(middle) { high = middle } else { low = middle }
    }
    low.midpoint(high)
}

/// The √a − √b above which every node of a large graph can be recovered, at the rates a·ln n/n within blocks and b·ln n/n between them.
pub fn exact_recovery_gap(blocks: &Blocks, power_law: Option<PowerLaw>, b: f64) -> f64 {
    if let Blocks::Equal(count) = *blocks {
        return (count as f64 / power_law.map_or(1.0, PowerLaw::least_propensity)).sqrt();
    }
    let recovers = |gap: f64| least_divergence(blocks, power_law, (b.sqrt() + gap).powi(2), b) >= 1.0;
    let mut high = 1.0;
    while !recovers(high) && high < 1e9 {
        high *= 2.0;
    }
    crossing([0.0, high], recovers)
}

/// The a below which that holds too, because blocks avoid their own kind. `None` if b is too small for that.
pub fn exact_recovery_by_avoidance(blocks: &Blocks, power_law: Option<PowerLaw>, b: f64) -> Option<f64> {
    let fails = |a: f64| least_divergence(blocks, power_law, a, b) < 1.0;
    (!fails(0.0)).then(|| crossing([0.0, b], fails))
}

/// The least Chernoff–Hellinger divergence between nodes of two blocks, over ln n.
///
/// Under degree correction one of those nodes has the least propensity, and the other whichever makes it most alike.
fn least_divergence(blocks: &Blocks, power_law: Option<PowerLaw>, a: f64, b: f64) -> f64 {
    let least = power_law.map_or(1.0, PowerLaw::least_propensity);
    let Blocks::Sizes(sizes) = blocks else {
        return least * (a.sqrt() - b.sqrt()).powi(2) / blocks.count() as f64;
    };
    let total = sizes.iter().sum::<usize>() as f64;
    let pairs = (0..sizes.len())
        .flat_map(|r| (0..sizes.len()).filter(move |&s| s != r).map(move |s| [sizes[r], sizes[s]]));
    let of_pair = |pair: [usize; 2]| {
        let [own, other] = pair.map(|size| size as f64 / total);
        let rest = (1.0 - own - other).max(0.0);
        let at = |ratio: f64| {
            chernoff_hellinger(
                &[own * a, other * b, rest * b],
                &[own * b, other * a, rest * b].map(|mean| ratio * mean),
            )
        };
        at(power_law.map_or(1.0, |law| {
            crossing([0.0, law.range.ln()], |ln| at((ln + 1e-4).exp()) >= at(ln.exp())).exp()
        }))
    };
    least * BTreeSet::from_iter(pairs).into_iter().map(of_pair).fold(f64::INFINITY, f64::min)
}

/// With two equal blocks, the probability that an oracle who knows every other label gets a node wrong:
/// P(X < Y) + ½·P(X = Y) for X ~ Bin(n/2 − 1, p) and Y ~ Bin(n/2, q). If p < q, X and Y change places.
pub fn oracle_error(nodes: usize, p: f64, q: f64) -> f64 {
    let half = (nodes / 2).max(1);
    let mean = half as f64 * p.max(q);
    let (own, other) = ((half - 1, p), (half, q));
    let (more, fewer) = if p < q { (other, own) } else { (own, other) };
    let (mut below, mut error) = (0.0, 0.0);
    for count in 0..=half.min((mean + 12.0 * mean.sqrt()) as usize + 50) {
        let tie = binomial(more, count);
        error += binomial(fewer, count) * (below + tie / 2.0);
        below += tie;
    }
    error
}

/// About how often that oracle gets every node right.
pub fn oracle_exact(nodes: usize, p: f64, q: f64) -> f64 {
    (-(nodes as f64) * oracle_error(nodes, p, q)).exp()
}

fn binomial((trials, chance): (usize, f64), count: usize) -> f64 {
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

//! Chebyshev filtering of a wide block (after Zhou, Saad, Tiago and Chelikowsky).
//!
//! A Lanczos basis of wide blocks takes more time to orthogonalise than to generate, and more memory than the
//! operator. A Chebyshev polynomial that is small on the unwanted part of the spectrum reaches nearly as far
//! into the Krylov space with two blocks and no inner products. It needs to know where that part lies: a
//! short Lanczos probe gives a first answer, and the Ritz values of each round improve it.

use crate::survey::Density;
use crate::{Accuracy, Block, Error, Problem, Real, Recurrence, Ritz, Target};

const MAX_ROUNDS: usize = 60;
/// The degree of a round with nothing to go by.
const BLIND_DEGREE: f64 = 16.0;

/// The wanted vectors converge at a rate set by the first eigenvalue outside the block, so it gets some extra
/// ones, and then as many as fill the last cache line of a row.
pub fn block_size<T: Real>(count: usize, returned: usize) -> usize {
    let least = returned.max(count + 2 + count / 10);
    least.next_multiple_of(if least <= 8 { 8 } else { 64 / size_of::<T>() })
}

/// The part of the spectrum that a filter damps.
#[derive(Clone, Copy)]
struct Damped {
    low: f64,
    high: f64,
}

impl Damped {
    /// All but the top `block_size` eigenvalues or so. `None` if the spectrum has too few distinct values.
    fn from_density(density: &Density, block_size: usize) -> Option<Self> {
        let (nodes, edge) = (&density.nodes, density.covering(8.0 * block_size as f64)?);
        let last = nodes.len() - 1;
        if edge + 2 > last {
            return None;
        }
        // The nodes in a continuous band lie at 1, 4, 9, … times some distance from its end.
        let beyond = |end: usize, inner: usize| (nodes[end] - nodes[inner]) / 3.0;
        let margin = if edge == 0 { 0.0 } else { beyond(edge, edge + 1).min(beyond(edge - 1, edge)) };
        Some(Self { low: nodes[last] + beyond(last, last - 1), high: nodes[edge] + margin })
    }

    /// The logarithm of the factor by which each degree amplifies an eigenvector with this value.
    fn growth(self, value: f64) -> f64 {
        (1.0 + 2.0 * (value - self.high) / (self.high - self.low)).max(1.0).acosh()
    }

    /// The highest degree at which the `top` vector neither overflows nor drowns the `weakest` wanted one.
    fn safe_degree<T: Real>(self, top: f64, weakest: f64) -> f64 {
        let drowning = (1e-3 / T::EPSILON).ln() / (self.growth(top) - self.growth(weakest));
        drowning.min(25.0 / self.growth(top))
    }

    /// Applies T_degree, mapped to this interval, to `block`, given its `image` A·block.
    fn filter<T: Real>(
        self,
        problem: &Problem<T>,
        degree: usize,
        block: &mut Block<T>,
        image: &mut Block<T>,
    ) -> Result<(), Error> {
        let (center, radius) = ((self.high + self.low) / 2.0, (self.high - self.low) / 2.0);
        let (shift, scale) = (T::of(center), T::of(1.0 / radius));
        image.update_rows(|row, y| {
            y.iter_mut().zip(block.row(row)).for_each(|(y, &x)| *y = (*y - shift * x) * scale)
        });
        std::mem::swap(block, image);
        let step = Recurrence { product: 2.0 / radius, current: -2.0 * center / radius, previous: -1.0 };
        for _ in 1..degree {
            if problem.exhausted()? {
                break;
            }
            problem.recur(step, block, image);
            std::mem::swap(block, image);
        }
        Ok(())
    }
}

/// Filters a random block until it converges, or until filtering is no longer the way to go on.
pub fn iterate<T: Real>(
    problem: &Problem<T>,
    target: &Target<T>,
    block_size: usize,
) -> Result<Ritz<T>, Error> {
    let density = Density::survey(problem, target.seed)?;
    let block = problem.random(block_size, target.seed);
    let Some(damped) = Damped::from_density(&density, block_size) else {
        return problem.rayleigh_ritz(target, block);
    };
    rounds(problem, target, damped, first_degree(problem, target, &density, damped), block)
}

/// Each round filters the block, takes its Ritz vectors, and learns from them how to filter next.
fn rounds<T: Real>(
    problem: &Problem<T>,
    target: &Target<T>,
    mut damped: Damped,
    mut degree: f64,
    mut block: Block<T>,
) -> Result<Ritz<T>, Error> {
    let (block_size, mut image) = (block.width(), problem.image(&block));
    let (mut round, mut spent) = (0, 0.0);
    loop {
        damped.filter(problem, degree.ceil() as usize, &mut block, &mut image)?;
        (round, spent) = (round + 1, spent + degree);
        let ritz = problem.rayleigh_ritz_into(target, block, &mut image)?;
        let Ritz { values, residuals, .. } = &ritz;

        // An eigenvalue below the interval was amplified too, and may have crowded out a wanted one.
        let lowest = values.iter().zip(residuals).map(|(value, r)| value - r).fold(f64::INFINITY, f64::min);
        let intruder = values[block_size - 1] < damped.low;
        if (!intruder && problem.reached(target, values, residuals)) || problem.exhausted()? {
            return Ok(ritz);
        }
        damped.low = damped.low.min(lowest);

        // The last Ritz value is a lower bound on the first unwanted eigenvalue. The interval stops short of
        // the wanted ones by enough to amplify them, even if they tie with the unwanted.
        let (weakest, last) = (values[target.count - 1], values[block_size - 1]);
        let most = spent.clamp(BLIND_DEGREE, 200.0);
        let clearance = (weakest - damped.low) / (most * most);
        damped.high = match weakest > damped.high {
            true => damped.high.max(last).min(weakest - clearance),
            false => damped.high - (damped.high - weakest) / 4.0 - clearance,
        };

        let needed = |index: usize| {
            (2.0 * residuals[index] / problem.goal(target, values, index)).max(1.0).ln()
                / damped.growth(values[index]).max(1e-9)
        };
        let safe = damped.safe_degree::<T>(values[0], weakest);
        if !intruder && (round >= MAX_ROUNDS || safe < 3.0) || damped.high <= damped.low {
            return Ok(ritz);
        }
        let wanted = (0..target.count).map(needed).fold(0.0, f64::max);
        degree = wanted.min(most).min(safe).max(2.0);

        // Converged vectors far above the others hold the degree down. If that has far to go, they step aside.
        let goal = problem.goal(target, values, target.count - 1);
        let done = residuals.iter().take_while(|&&residual| residual <= goal).count().min(target.count - 1);
        let is_freed = damped.safe_degree::<T>(values[done], weakest) > 4.0 * safe;
        if wanted > 4.0 * safe && is_freed && !problem.is_deflated() {
            block = finish_rest(problem, target, damped, ritz, done, goal)?;
            problem.recur(Recurrence::PRODUCT, &block, &mut image);
            degree = 1.0;
        } else {
            block = ritz.vectors;
        }
    }
}

/// Shifts the first `done` pairs into the damped interval, and filters the next ones to residuals of `goal`, in a
/// narrower block. Returns all the vectors.
fn finish_rest<T: Real>(
    problem: &Problem<T>,
    target: &Target<T>,
    damped: Damped,
    Ritz { values, mut vectors, .. }: Ritz<T>,
    done: usize,
    goal: f64,
) -> Result<Block<T>, Error> {
    let (count, returned) = (target.count - done, target.returned - done);
    let width = block_size::<T>(count, returned).min(vectors.width() - done);
    let shifts: Vec<f64> =
        values[..done].iter().map(|value| value - damped.low.midpoint(damped.high)).collect();
    let converged = vectors.resized::<T>(done);
    let rest = rounds(
        &problem.deflated(converged.view(), &shifts),
        &Target {
            count,
            returned,
            accuracy: Accuracy::Residual(0.8 * goal / problem.ledger.norm.get()),
            ..*target
        },
        damped,
        damped.safe_degree::<T>(values[done], values[target.count - 1]).min(2.0 * BLIND_DEGREE),
        Block::from_rows(vectors.rows(), width, |row, rest| {
            rest.copy_from_slice(&vectors.row(row)[done..][..width])
        }),
    )?;
    vectors.update_rows(|row, all| all[done..][..width].copy_from_slice(rest.vectors.row(row)));
    Ok(vectors)
}

/// A random vector has 1/√n of its length along each eigenvector. If the probe saw eigenvalues apart from the
/// rest, this is the degree that lifts the lowest of them to the accuracy wanted.
fn first_degree<T: Real>(problem: &Problem<T>, target: &Target<T>, density: &Density, damped: Damped) -> f64 {
    let apart = density.nodes.iter().rev().find(|&&node| node > damped.high);
    let Some(&weakest) = apart else { return BLIND_DEGREE };
    let angle = problem.goal(target, &[weakest, damped.high], 0) / (weakest - damped.high);
    let needed = ((problem.dimension() as f64).sqrt() / angle).ln() / damped.growth(weakest);
    needed.min(BLIND_DEGREE).min(damped.safe_degree::<T>(density.nodes[0], weakest)).max(2.0)
}

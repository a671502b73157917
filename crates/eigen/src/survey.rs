//! A survey of the spectrum, by the plain three-term Lanczos recurrence from a random vector.
//!
//! Its coefficients define the polynomials that are orthonormal under the start vector's spectral measure.
//! They tell where the eigenvalues lie, for the price of the products alone.

use eigencut_runtime::Context;
use faer::Mat;

use crate::problem::Ledger;
use crate::{Block, Error, Operator, Problem, Real, Recurrence, Request, small, tall};

/// A Gauss quadrature of the spectrum: about `counts[j]` eigenvalues lie near `nodes[j]`. Nodes descend.
#[derive(Clone, Debug)]
pub struct Density {
    /// The points of the quadrature.
    pub nodes: Vec<f64>,
    /// Their weights, which add up to the dimension. A count c is uncertain by about √(2c).
    pub counts: Vec<f64>,
}

/// A rough picture of the whole spectrum, for a dozen products with one vector.
#[inline(never)]
pub fn survey<T: Real>(operator: &dyn Operator<T>, seed: u64, context: &Context) -> Result<Density, Error> {
    let ledger = Ledger::default();
    let problem = Problem::new(operator, &Request { seed, ..Request::largest(1) }, &ledger, context)?;
    let mut density = Density::survey(&problem, seed)?;
    density.nodes.iter_mut().for_each(|node| *node /= problem.scale);
    Ok(density)
}

impl Density {
    const STEPS: usize = 12;

    /// The first of the nodes down to which about `count` eigenvalues lie.
    pub(crate) fn covering(&self, count: f64) -> Option<usize> {
        let mut above = 0.0;
        self.counts.iter().position(|own| {
            above += own;
            above >= count
        })
    }

    pub(crate) fn survey<T: Real>(problem: &Problem<T>, seed: u64) -> Result<Self, Error> {
        let dot = |a: &Block<T>, b: &Block<T>| tall::dots::<T, 1>(a, b, problem.context)[0];
        // β′·q′ = A·q − α·q − β·q₋. The blocks hold β·q and β₋·q₋.
        let (mut current, mut previous) = (problem.random(1, !seed), problem.zeros(1));
        let (mut beta, mut before) = (dot(&current, &current).sqrt(), f64::INFINITY);
        let mut tridiagonal = Mat::zeros(Self::STEPS + 1, Self::STEPS + 1);
        let mut size = 0;
        while size < Self::STEPS {
            let step = Recurrence { product: beta.recip(), current: 0.0, previous: -beta / before };
            problem.recur(step, &current, &mut previous);
            let alpha = dot(&current, &previous) / beta;
            tall::mix(&mut previous, [1.0], &current, [-alpha / beta]);
            std::mem::swap(&mut current, &mut previous);
            (before, beta) = (beta, dot(&current, &current).sqrt());
            (tridiagonal[(size, size)], tridiagonal[(size, size + 1)]) = (alpha, beta);
            size += 1;
            if beta <= T::EPSILON.sqrt() * tridiagonal.norm_max() || problem.exhausted()? {
                break;
            }
        }
        let (nodes, vectors) = small::eigenpairs(tridiagonal.get(..size, ..size), |value| value)?;
        problem.observe(&nodes);
        let counts = vectors.row(0).iter().map(|first| first * first * problem.dimension() as f64).collect();
        Ok(Self { nodes, counts })
    }
}

impl<T: Real> Problem<'_, T> {
    /// A lower bound on the norm, close to it. It costs a dozen products the first time.
    pub fn norm(&self, seed: u64) -> Result<f64, Error> {
        if self.ledger.norm.get() == 0.0 {
            Density::survey(self, seed)?;
        }
        Ok(self.ledger.norm.get())
    }
}

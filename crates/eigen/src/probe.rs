//! The plain three-term Lanczos recurrence from random vectors, keeping no basis.
//!
//! Its coefficients define the polynomials that are orthonormal under the start vector's spectral measure.
//! They tell where the eigenvalues lie, and where none do, for the price of the products alone.

use eigencut_runtime::{Context, parallel};
use faer::Mat;

use crate::problem::Ledger;
use crate::{Block, Error, Operator, Problem, Real, Recurrence, Request, dense};

/// `W` independent recurrences β′·q′ = A·q − α·q − β·q₋, run side by side.
pub struct Probe<T: Real, const W: usize> {
    previous: Block<T>,
    current: Block<T>,
    scratch: Block<T>,
    beta: [f64; W],
}

impl<T: Real, const W: usize> Probe<T, W> {
    /// Also returns the lengths of the random vectors before they were normalised.
    pub fn new(problem: &Problem<T>, seed: u64) -> (Self, [f64; W]) {
        let mut current = problem.random(W, seed);
        let lengths = Self::normalize(problem, &mut current);
        (Self { previous: problem.zeros(W), current, scratch: problem.zeros(W), beta: [0.0; W] }, lengths)
    }

    /// The next α and β′. After β′ = 0 a recurrence stays at zero.
    pub fn step(&mut self, problem: &Problem<T>) -> ([f64; W], [f64; W]) {
        problem.recur(Recurrence::PRODUCT, &self.current, &mut self.scratch);
        let alpha = Self::dots(problem, &self.current, &self.scratch);
        let (current, image) = (Self::rows(&self.current), Self::rows(&self.scratch));
        let (a, b) = (alpha.map(T::of), self.beta.map(T::of));
        self.previous.update_rows(|row, next| {
            (0..W).for_each(|j| next[j] = image[row][j] - a[j] * current[row][j] - b[j] * next[j]);
        });
        std::mem::swap(&mut self.previous, &mut self.current);
        self.beta = Self::normalize(problem, &mut self.current);
        (alpha, self.beta)
    }

    fn rows(block: &Block<T>) -> &[[T; W]] {
        block.values().as_chunks().0
    }

    fn dots(problem: &Problem<T>, a: &Block<T>, b: &Block<T>) -> [f64; W] {
        let (a, b) = (Self::rows(a), Self::rows(b));
        let mut dots = parallel::sums(0..a.len(), 8192, W, &|rows, dots| {
            let mut sums = [0.0; W];
            for (a, b) in a[rows.clone()].iter().zip(&b[rows]) {
                (0..W).for_each(|j| sums[j] += a[j].into() * b[j].into());
            }
            dots.copy_from_slice(&sums);
        });
        problem.context.sum(&mut dots);
        std::array::from_fn(|j| dots[j])
    }

    fn normalize(problem: &Problem<T>, block: &mut Block<T>) -> [f64; W] {
        let norms =
            Self::dots(problem, block, block).map(|dot| if dot <= T::NEGLIGIBLE { 0.0 } else { dot.sqrt() });
        let inverse = norms.map(|norm| T::of(if norm > 0.0 { 1.0 / norm } else { 0.0 }));
        block.update_rows(|_, row| (0..W).for_each(|j| row[j] *= inverse[j]));
        norms
    }
}

/// A Gauss quadrature of the spectrum: about `counts[j]` eigenvalues lie near `nodes[j]`. Nodes descend.
#[derive(Clone, Debug)]
pub struct Density {
    /// The points of the quadrature.
    pub nodes: Vec<f64>,
    /// Their weights, which add up to the dimension. A count c is uncertain by about √(2c).
    pub counts: Vec<f64>,
}

/// A rough picture of the whole spectrum, for a dozen products with one vector.
pub fn survey<T: Real>(operator: &dyn Operator<T>, seed: u64, context: &Context) -> Result<Density, Error> {
    let ledger = Ledger::default();
    let problem = Problem::new(operator, &Request { seed, ..Request::largest(1) }, &ledger, context)?;
    let mut density = Density::survey(&problem, seed)?;
    density.nodes.iter_mut().for_each(|node| *node /= problem.scale);
    Ok(density)
}

impl Density {
    const STEPS: usize = 12;

    pub(crate) fn survey<T: Real>(problem: &Problem<T>, seed: u64) -> Result<Self, Error> {
        let (mut probe, _) = Probe::<T, 1>::new(problem, !seed);
        let mut tridiagonal = Mat::zeros(Self::STEPS + 1, Self::STEPS + 1);
        let mut size = 0;
        while size < Self::STEPS {
            let ([alpha], [beta]) = probe.step(problem);
            (tridiagonal[(size, size)], tridiagonal[(size, size + 1)]) = (alpha, beta);
            size += 1;
            if beta <= T::EPSILON.sqrt() * tridiagonal.norm_max() || problem.exhausted()? {
                break;
            }
        }
        let (nodes, vectors) = dense::eigenpairs(tridiagonal.get(..size, ..size), |value| value)?;
        problem.observe(&nodes);
        let counts = vectors.row(0).iter().map(|first| first * first * problem.dimension() as f64).collect();
        Ok(Self { nodes, counts })
    }
}

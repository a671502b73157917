//! An eigenproblem in the form that solvers see: norm near 1, wanted end on top, products counted.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use eigencut_runtime::{Context, Stopped};
use faer::{Mat, MatRef};

use crate::transform::{Function, Transform};
use crate::{Block, Error, Limit, Operator, Real, Recurrence, Request, Target, Which, tall};

/// What a solve has spent and learnt so far.
#[derive(Default)]
pub(crate) struct Ledger {
    pub iterations: Entry<usize>,
    pub products: Entry<usize>,
    pub norm: Entry<f64>,
    pub limit: Entry<Option<Limit>>,
}

impl Ledger {
    /// Adds what a solve with another operator has spent.
    pub fn absorb(&self, other: &Self) {
        self.iterations.update(|own| own + other.iterations.get());
        self.products.update(|own| own + other.products.get());
        self.limit.set(other.limit.get());
    }
}

/// Like a `Cell`, but it lets a solver move the problem to another thread.
#[derive(Default)]
pub(crate) struct Entry<T>(Mutex<T>);

impl<T: Copy> Entry<T> {
    fn update(&self, new: impl FnOnce(T) -> T) -> T {
        let mut value = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        *value = new(*value);
        *value
    }

    pub fn get(&self) -> T {
        self.update(|value| value)
    }

    pub fn set(&self, value: T) {
        self.update(|_| value);
    }
}

/// The operator times a power of two, negated if the smallest eigenvalues are wanted.
#[derive(Clone, Copy)]
pub struct Problem<'a, T: Real> {
    pub(crate) operator: &'a dyn Operator<T>,
    pub(crate) scale: f64,
    /// No wanted eigenvalue is above this. It is infinite if unknown.
    pub(crate) bound: f64,
    /// If the operator stands for another, which then sets the goals.
    pub(crate) transform: Option<Transform>,
    /// A positive definite approximation to (bound·I − A)⁻¹.
    pub(crate) preconditioner: Option<&'a dyn Operator<T>>,
    /// X and S of a term X·diag(S)·Xᵀ that is subtracted.
    pub(crate) deflation: Option<(MatRef<'a, T>, &'a [f64])>,
    pub(crate) max_iterations: usize,
    pub(crate) ledger: &'a Ledger,
    /// Progress and the ownership of rows.
    pub context: &'a Context<'a>,
}

impl<'a, T: Real> Problem<'a, T> {
    pub(crate) fn new(
        operator: &'a dyn Operator<T>,
        request: &Request<T>,
        ledger: &'a Ledger,
        context: &'a Context<'a>,
    ) -> Result<Self, Error> {
        let unscaled = Self::unscaled(operator, request.max_iterations, ledger, context);
        let magnitude = operator.magnitude().unwrap_or_else(|| {
            let image = unscaled.image(&unscaled.random(1, request.seed));
            context.largest(image.column(0).map(|value| value.into().abs()).fold(0.0, f64::max))
        });
        if !magnitude.is_finite() {
            return Err(Error::NotFinite);
        }
        // Inner products square the scale, and would overflow long before the entries do.
        let exponent = if magnitude > 0.0 { magnitude.log2().round().clamp(-1020.0, 1020.0) } else { 0.0 };
        let sign = if request.which == Which::Smallest { -1.0 } else { 1.0 };
        let scale = sign * (-exponent).exp2();
        let entries = operator.entries().filter(|_| request.which != Which::Magnitude);
        Ok(Self {
            scale,
            bound: entries.map_or(f64::INFINITY, |entries| entries.upper_bound(scale)),
            ..unscaled
        })
    }

    pub(crate) fn unscaled(
        operator: &'a dyn Operator<T>,
        max_iterations: usize,
        ledger: &'a Ledger,
        context: &'a Context<'a>,
    ) -> Self {
        Self {
            operator,
            scale: 1.0,
            bound: f64::INFINITY,
            transform: None,
            preconditioner: None,
            deflation: None,
            max_iterations,
            ledger,
            context,
        }
    }

    /// The problem of `operator`, which is this `function` of this one's, for up to this many `iterations`.
    pub(crate) fn transformed(
        &self,
        function: Function,
        operator: &'a dyn Operator<T>,
        iterations: usize,
        ledger: &'a Ledger,
    ) -> Self {
        let transform = Transform { function, norm: self.ledger.norm.get(), bound: self.bound };
        Self { transform: Some(transform), ..Self::unscaled(operator, iterations, ledger, self.context) }
    }

    pub(crate) fn iterations_left(&self) -> usize {
        self.max_iterations.saturating_sub(self.ledger.iterations.get())
    }

    /// The same problem with the eigenvalue of each of `vectors` lowered by its shift.
    pub(crate) fn deflated(&self, vectors: MatRef<'a, T>, shifts: &'a [f64]) -> Self {
        Self { deflation: Some((vectors, shifts)), ..*self }
    }

    pub(crate) fn is_deflated(&self) -> bool {
        self.deflation.is_some()
    }

    /// The number of rows, over the whole team.
    pub fn dimension(&self) -> usize {
        self.operator.dimension()
    }

    pub(crate) fn owned(&self) -> Range<usize> {
        self.operator.owned()
    }

    /// A block of zeros with this process's rows.
    pub fn zeros(&self, width: usize) -> Block<T> {
        Block::zeros(self.owned().len(), width)
    }

    /// A random block with this process's rows.
    pub fn random(&self, width: usize, seed: u64) -> Block<T> {
        Block::random(self.owned(), width, seed)
    }

    /// See [`Operator::recur`].
    pub fn recur(&self, step: Recurrence, x: &Block<T>, y: &mut Block<T>) {
        self.operator.recur(Recurrence { product: step.product * self.scale, ..step }, x, y);
        if let Some((vectors, shifts)) = self.deflation {
            let along = tall::inner(vectors, x, self.context);
            let shifted = Mat::from_fn(along.nrows(), along.ncols(), |i, j| shifts[i] * along[(i, j)]);
            tall::add_product(y, -step.product, vectors, shifted.as_ref());
        }
        self.ledger.iterations.update(|iterations| iterations + 1);
        self.ledger.products.update(|products| products + x.width());
        self.context.advance(x.width());
    }

    pub(crate) fn image(&self, x: &Block<T>) -> Block<T> {
        let mut image = self.zeros(x.width());
        self.recur(Recurrence::PRODUCT, x, &mut image);
        image
    }

    /// Whether time or iterations have run out. A solver then returns the best that it has.
    pub fn exhausted(&self) -> Result<bool, Error> {
        match self.context.proceed() {
            Err(Stopped::OutOfTime) => self.ledger.limit.set(Some(Limit::Time)),
            Err(_) => return Err(Error::Cancelled),
            Ok(()) if self.ledger.iterations.get() >= self.max_iterations => {
                self.ledger.limit.set(Some(Limit::Iterations));
            }
            Ok(()) => {}
        }
        Ok(self.ledger.limit.get().is_some())
    }

    /// Raises the estimate of the norm to cover these Ritz values.
    pub(crate) fn observe(&self, values: &[f64]) {
        if !self.is_deflated() {
            self.ledger.norm.update(|norm| values.iter().fold(norm, |norm, value| norm.max(value.abs())));
        }
    }

    /// The residual that pair `index` should iterate to: what is asked, but no less than rounding allows.
    pub fn goal(&self, target: &Target<T>, values: &[f64], index: usize) -> f64 {
        self.allowed(target, values, index).max(self.attainable())
    }

    pub(crate) fn allowed(&self, target: &Target<T>, values: &[f64], index: usize) -> f64 {
        match self.transform {
            Some(transform) => transform.allowed(target, values, index),
            None => target.allowed(values, index, self.ledger.norm.get(), self.bound),
        }
    }

    /// The least residual that rounding allows.
    pub(crate) fn attainable(&self) -> f64 {
        16.0 * T::EPSILON * self.ledger.norm.get()
    }

    /// Whether there is no more to gain by iterating.
    pub fn reached(&self, target: &Target<T>, values: &[f64], residuals: &[f64]) -> bool {
        (0..target.count).all(|index| residuals[index] <= self.goal(target, values, index))
    }
}

//! The sign method: two groups from the signs of one eigenvector.

use eigencut_eigen::{
    Accuracy, Block, Error as SolverError, Guard, Operator, Real, Request, Solution, Solver, solve_with,
};
use eigencut_graph::{Graph, Kind};
use eigencut_runtime::Context;

use crate::spectral::spectrum::needs_f64;
use crate::{Error, GraphOperator, Matrix, Options, UNASSIGNED};

/// Residuals below this cannot be relied on in `f64`.
const FINEST: f64 = 1e-13;

/// An eigenvector and its signs.
#[derive(Clone, Debug)]
pub struct Signs {
    /// The eigenvector, of unit length.
    pub vector: Vec<f64>,
    /// 0 where it is positive, 1 where negative, and [`UNASSIGNED`] where it is zero to working precision.
    pub labels: Vec<u32>,
    /// The eigenvalues down to the vector's own, and a rough value of the next.
    pub values: Vec<f64>,
    /// Whether its eigenvalue is repeated, so that other vectors would do as well.
    pub tied: bool,
}

/// The signs of the eigenvector of the `rank`-th largest eigenvalue, counting from 1.
///
/// No entry is further from its true value than about residual/gap. So the iteration goes on, in `f64` once
/// `f32` is not enough, until that bound is below the smallest entry. `single` and `double` are one operator.
pub fn signs(
    single: &dyn Operator<f32>,
    double: &dyn Operator<f64>,
    rank: usize,
    options: &Options,
    context: &Context,
) -> Result<Signs, Error> {
    context.begin("solving for eigenvectors", None);
    let mut state = match State::solve::<f32>(options.solver, single, rank, 1e-5, None, options, context) {
        Err(error) if needs_f64(&error) => None,
        first => Some(first?),
    };
    let mut tolerance = 1e-5;
    loop {
        if let Some(state) = state.take_if(|state| state.smallest > state.error || tolerance <= FINEST) {
            return Ok(state.signs());
        }
        let needed = state.as_ref().map_or(1e-8, |state| state.smallest * state.gap / 4.0);
        tolerance = needed.min(tolerance / 100.0).max(FINEST);
        let start = state.as_ref().map(|state| &state.vectors);
        let mut next = State::solve::<f64>(options.solver, double, rank, tolerance, start, options, context)?;
        // A warm start explores less, and its rough value of the next eigenvalue may be the poorer one.
        next.narrow_gap(state.as_ref().and_then(|state| state.values.get(rank).copied()));
        state = Some(next);
    }
}

struct State {
    /// The vectors down to the wanted one, which is the last.
    vectors: Block<f64>,
    values: Vec<f64>,
    norm: f64,
    /// The residual and the distance to the nearest other eigenvalue, over the norm.
    residual: f64,
    gap: f64,
    /// The smallest magnitude of an entry, and a bound on its error.
    smallest: f64,
    error: f64,
}

impl State {
    /// Eigenvalues closer than this, over the norm, count as one.
    const TIE: f64 = 1e-9;

    fn solve<T: Real>(
        solver: &dyn Solver<T>,
        operator: &dyn Operator<T>,
        rank: usize,
        tolerance: f64,
        start: Option<&Block<T>>,
        options: &Options,
        context: &Context,
    ) -> Result<Self, SolverError> {
        let request = Request {
            spare: 2,
            accuracy: Accuracy::Residual(tolerance),
            guard: Guard::WideBlock,
            start,
            ..options.request(rank)
        };
        let Solution { mut values, vectors, residuals, norm, .. } =
            solve_with(solver, operator, &request, context)?;
        values.truncate(rank + 1);
        let smallest = vectors.column(rank - 1).map(|entry| entry.into().abs()).fold(f64::INFINITY, f64::min);
        let residual = (residuals[rank - 1] / norm).max(8.0 * T::EPSILON);
        let mut state =
            Self { vectors: vectors.resized(rank), values, norm, residual, gap: 0.0, smallest, error: 0.0 };
        state.narrow_gap(None);
        Ok(state)
    }

    /// Takes in another lower bound on the next eigenvalue, and works out the gap and the error.
    fn narrow_gap(&mut self, next: Option<f64>) {
        let rank = self.vectors.width();
        if let Some((own, other)) = self.values.get_mut(rank).zip(next) {
            *own = own.max(other);
        }
        let gaps =
            self.values[rank.saturating_sub(2)..].windows(2).map(|pair| (pair[0] - pair[1]) / self.norm);
        self.gap = gaps.fold(1.0, f64::min).max(0.0);
        // In a tie any vector of the eigenspace is right, and only entries near rounding are in doubt.
        self.error = self.residual * if self.gap > Self::TIE { 2.0 / self.gap } else { 1e4 };
    }

    fn signs(self) -> Signs {
        let vector: Vec<f64> = self.vectors.column(self.vectors.width() - 1).collect();
        let label =
            |&entry: &f64| if entry.abs() <= self.error { UNASSIGNED } else { u32::from(entry < 0.0) };
        Signs {
            labels: vector.iter().map(label).collect(),
            vector,
            values: self.values,
            tied: self.gap <= Self::TIE,
        }
    }
}

/// The [`signs`] of the adjacency matrix's second eigenvector. In a signed graph it is the first, as in ℤ₂ synchronisation.
pub fn signs_of_graph(graph: &Graph, options: &Options, context: &Context) -> Result<Signs, Error> {
    let (single, double) = (
        GraphOperator::new(graph, Matrix::Adjacency, context),
        GraphOperator::new(graph, Matrix::Adjacency, context),
    );
    signs(&single, &double, if graph.kind() == Kind::Signed { 1 } else { 2 }, options, context)
}

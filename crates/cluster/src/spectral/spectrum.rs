//! Eigenvectors as accurate as clustering needs them, and what can be read from them.

use eigencut_eigen::{
    Accuracy, Block, Error as SolverError, Guard, Limit, Operator, Request, Solution, Which, solve_with,
};
use eigencut_graph::Graph;
use eigencut_runtime::{Context, parallel};

use crate::hierarchy::Level;
use crate::spectral::bethe::Bethe;
use crate::{Error, Finding, GraphOperator, Matrix, Options};

/// An error of this angle moves few nodes across a boundary, and refinement moves them back.
pub const ANGLE: f64 = 0.05;
/// A gap is measured against the mean of this many that follow it, and counts from this many times that.
pub const FOLLOWERS: usize = 4;
const GAP: f64 = 10.0;

/// Leading eigenpairs. Those after the ones that were asked for are rough.
pub struct Spectrum {
    /// Descending. They are magnitudes if both ends were asked for.
    pub values: Vec<f64>,
    pub vectors: Block<f32>,
    residuals: Vec<f64>,
}

/// What to solve for, in either precision.
pub struct Wanted {
    pub count: usize,
    pub spare: usize,
    pub which: Which,
    pub accuracy: Accuracy,
}

impl Wanted {
    pub fn for_clustering(count: usize, spare: usize, which: Which) -> Self {
        Self { count, spare, which, accuracy: Accuracy::Angle(ANGLE) }
    }
}

impl Spectrum {
    pub fn of_matrix(
        graph: &Graph,
        matrix: Matrix,
        count: usize,
        spare: usize,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        Self::of_matrix_as(
            graph,
            matrix,
            &Wanted::for_clustering(count, spare, Which::Largest),
            options,
            context,
        )
    }

    pub fn of_matrix_as(
        graph: &Graph,
        matrix: Matrix,
        wanted: &Wanted,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        Self::solve(
            &GraphOperator::new(graph, matrix, context),
            || GraphOperator::new(graph, matrix, context),
            wanted,
            options,
            context,
        )
    }

    /// The Ritz pairs of (D + τI)⁻¹·A among the vectors that are constant on each piece of a coarse level, where τ is this
    /// multiple of the mean degree. The vectors have a row for each piece.
    pub fn of_level(
        level: &Level,
        tau: f64,
        wanted: &Wanted,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        let (context, tau) = (&level.context(context), tau * level.volume() / level.nodes());
        let mass = |piece: usize| level.volumes[piece] + tau * f64::from(level.sizes[piece]);
        let loops = || Vec::from_iter((0..level.len()).map(|piece| level.inside[piece] / mass(piece)));
        let mut spectrum = Self::solve(
            &GraphOperator::normalized(level.graph.clone(), 1.0, mass, context).plus(loops()),
            || GraphOperator::normalized(level.graph.clone(), 1.0, mass, context).plus(loops()),
            wanted,
            options,
            context,
        )?;
        spectrum
            .vectors
            .update_rows(|piece, row| row.iter_mut().for_each(|x| *x /= mass(piece).sqrt() as f32));
        Ok(spectrum)
    }

    pub fn of_bethe(
        bethe: &Bethe,
        wanted: &Wanted,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        Self::solve(&bethe.operator(context), || bethe.operator(context), wanted, options, context)
    }

    /// Solves in `f32`, which halves the traffic, and again in `f64` if the eigenvalues are too close for that.
    fn solve<D: Operator<f64>>(
        single: &dyn Operator<f32>,
        double: impl FnOnce() -> D,
        wanted: &Wanted,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        context.begin("solving for eigenvectors", None);
        let Wanted { count, spare, which, accuracy } = *wanted;
        let (count, guard) = (count.min(single.dimension()), Guard::WideBlock);
        let request = Request { spare, which, accuracy, guard, ..options.request(count) };
        let (mut values, vectors, residuals) =
            match solve_with::<f32>(options.solver, single, &request, context) {
                Err(error) if needs_f64(&error) => {
                    let request = Request { spare, which, accuracy, guard, ..options.request(count) };
                    let Solution { values, vectors, residuals, .. } =
                        solve_with::<f64>(options.solver, &double(), &request, context)?;
                    (values, vectors.resized(vectors.width()), residuals)
                }
                solution => solution.map(|found| (found.values, found.vectors, found.residuals))?,
            };
        if which == Which::Magnitude {
            values.iter_mut().for_each(|value| *value = value.abs());
        }
        Ok(Self { values, vectors, residuals })
    }

    /// The first k values, and up to `most` in all while the later ones have come near an eigenvalue.
    pub fn reliable(&self, k: usize, most: usize) -> Vec<f64> {
        let is_near = |index: usize| index < k || self.residuals[index] <= 0.03 * self.values[0];
        (0..most.min(self.values.len()))
            .take_while(|&index| is_near(index))
            .map(|index| self.values[index])
            .collect()
    }

    /// Whether the first `k` eigenvalues end at a gap, as a block model's do. Those of a continuum run smoothly on.
    pub fn has_gap_after(&self, k: usize) -> bool {
        let around = self.values.get(k.max(1) - 1..=k + FOLLOWERS);
        around.is_some_and(|values| {
            values[0] - values[1] > GAP * (values[1] - values[1 + FOLLOWERS]) / FOLLOWERS as f64
        })
    }

    /// 1/Σv⁴, the number of nodes that a vector sits on, for the first k.
    pub fn supports(&self, k: usize, context: &Context) -> Vec<f64> {
        let mut sums = parallel::sums(0..self.vectors.rows(), 1 << 12, k, &|rows, sums| {
            for row in rows {
                let entries = self.vectors.row(row);
                sums.iter_mut().zip(entries).for_each(|(sum, &entry)| *sum += f64::from(entry).powi(4));
            }
        });
        context.sum(&mut sums);
        sums.into_iter().map(f64::recip).collect()
    }
}

/// Whether a vector on this many nodes can describe one of k clusters: it has 3% of an average one.
pub fn is_spread(support: f64, nodes: usize, k: usize) -> bool {
    support >= 0.03 * nodes as f64 / k as f64
}

/// A finding if the k-th of these descending values cannot be told from the next, or if the two are far closer
/// to each other than to what follows.
pub fn tie(values: &[f64], k: usize) -> Option<Finding> {
    let gap = values[k - 1] - values.get(k)?;
    (gap <= f64::max(1e-3 * (values[0] - values[k]), 1e-2 * (values[k] - values[values.len() - 1])))
        .then_some(Finding::Tie { k })
}

/// Whether a solve in `f32` failed for want of digits or of range.
pub fn needs_f64(error: &SolverError) -> bool {
    match error {
        SolverError::NotConverged(reached) => reached.limit == Limit::Precision,
        other => matches!(other, SolverError::NotFinite),
    }
}

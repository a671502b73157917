//! The symmetric matrices of a graph.

use std::ops::Range;
use std::sync::Mutex;

use eigencut_eigen::product::Product;
use eigencut_eigen::{Block, Entries, Operator, Real, Recurrence, Which};
use eigencut_graph::{Components, Graph, Kind};
use eigencut_runtime::{Buffer, Context, parallel};
use rayon::prelude::*;

use crate::model::degrees;
use crate::spectral::bethe::Bethe;

/// A matrix made from the adjacency matrix A and the diagonal matrix D of weighted degrees.
///
/// In a signed graph A has the signs, and D does not. For a directed graph it is the matrix of the [cover](Graph::cover), whose
/// positive eigenvalues are the singular values, as a two-mode graph's are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Matrix {
    /// A.
    Adjacency,
    /// D^−½·A·D^−½, with zero rows for isolated nodes.
    Normalized,
    /// (D + τI)^−½·A·(D + τI)^−½, where τ is this multiple of the mean degree.
    Regularized(f64),
    /// D − A.
    Laplacian,
    /// The Bethe Hessian (r² − 1)·I − r·A + D, where r² = Σd²/Σd − 1 but at least 1, or its weighted form.
    Bethe,
}

impl Matrix {
    /// The end of the spectrum that holds the communities.
    pub fn community_end(self) -> Which {
        match self {
            Self::Laplacian | Self::Bethe => Which::Smallest,
            _ => Which::Largest,
        }
    }
}

/// factor·S·A·S + diag(diagonal), where S = diag(scale), as an operator for the eigensolver.
///
/// Where a graph has two layers, A is their difference. If they are directions that is skew, and the operator is minus its square.
pub struct GraphOperator<'a, T> {
    graph: Graph,
    scale: Option<Buffer<T>>,
    factor: f64,
    diagonal: Option<Vec<f64>>,
    magnitude: f64,
    is_laplacian: bool,
    context: Context<'a>,
    /// Holds S·x, and is kept because fresh memory is slow to touch.
    scratch: Mutex<Buffer<T>>,
}

impl<'a, T: Real> GraphOperator<'a, T> {
    /// The given matrix of `graph`.
    pub fn new(graph: &Graph, matrix: Matrix, context: &Context<'a>) -> Self {
        let context = &Context { team: graph.team(), ..*context };
        match matrix {
            _ if graph.kind() == Kind::Directed => Self::new(&graph.cover(), matrix, context),
            Matrix::Adjacency => Self::sum(graph.clone(), 1.0, None, context),
            Matrix::Normalized => Self::new(graph, Matrix::Regularized(0.0), context),
            Matrix::Regularized(multiple) => {
                let graph = graph.with_unit_mean_weight();
                let degrees = degrees(&graph, context);
                let tau =
                    multiple * parallel::sum(0..degrees.len(), |node| degrees[node]) / degrees.len() as f64;
                Self::normalized(graph, 1.0, |node| degrees[node] + tau, context)
            }
            Matrix::Laplacian => Self {
                is_laplacian: graph.kind() != Kind::Signed,
                ..Self::sum(graph.clone(), -1.0, Some(degrees(graph, context)), context)
            },
            Matrix::Bethe => {
                let bethe = Bethe::textbook(graph, context);
                Self::sum(bethe.couplings, -bethe.factor, Some(bethe.diagonal), context)
            }
        }
    }

    /// factor·A + diag(diagonal).
    fn sum(graph: Graph, factor: f64, diagonal: Option<Vec<f64>>, context: &Context<'a>) -> Self {
        let row_sum =
            |node: usize| factor.abs() * graph.strength(node) + diagonal.as_ref().map_or(0.0, |d| d[node]);
        let magnitude = context.largest(graph.owned().into_par_iter().map(row_sum).reduce(|| 0.0, f64::max));
        let scratch = Mutex::new(Vec::new().into());
        Self {
            graph,
            scale: None,
            factor,
            diagonal,
            magnitude,
            is_laplacian: false,
            context: *context,
            scratch,
        }
    }

    /// factor·M^−½·A·M^−½, where M = diag(mass).
    pub(crate) fn normalized(
        graph: Graph,
        factor: f64,
        mass: impl Fn(usize) -> f64 + Sync,
        context: &Context<'a>,
    ) -> Self {
        let mut scale = Buffer::zeroed(graph.node_count());
        scale.par_iter_mut().enumerate().for_each(|(node, scale)| {
            // A node whose mass is too small for this precision counts as isolated.
            let own = T::of(mass(node).sqrt().recip());
            *scale = if own.into().is_finite() { own } else { T::of(0.0) };
        });
        let scratch = Mutex::new(Vec::new().into());
        Self {
            graph,
            scale: Some(scale),
            factor,
            diagonal: None,
            magnitude: 1.0,
            is_laplacian: false,
            context: *context,
            scratch,
        }
    }

    /// The same plus diag(`diagonal`).
    pub(crate) fn plus(self, diagonal: Vec<f64>) -> Self {
        Self { diagonal: Some(diagonal), ..self }
    }

    fn entries_of(&self, layer: usize) -> Entries<'_, T> {
        Entries {
            csr: self.graph.layers()[layer].csr(),
            scale: self.scale.as_deref(),
            factor: [self.factor, -self.factor][layer],
            diagonal: self.diagonal.as_deref().filter(|_| layer == 0),
        }
    }

    fn recur_once(&self, step: Recurrence, x: &Block<T>, y: &mut Block<T>) {
        let (width, scale) = (x.width(), self.scale.as_deref());
        let x = self.context.gather(x.values());
        // Scaling ahead pays while a row of x is no dearer to fetch than its scale.
        let mut scratch = self.scratch.try_lock().ok().filter(|_| width * size_of::<T>() <= 32);
        let scaled_x = scale.zip(scratch.as_deref_mut()).map(|(scale, scratch)| {
            if scratch.len() < x.len() {
                *scratch = Buffer::zeroed(x.len());
            }
            scale_rows(&x, scale, width, &mut scratch[..x.len()]);
            &scratch[..x.len()]
        });
        let steps = [step, Recurrence { current: 0.0, previous: 1.0, ..step }];
        for (layer, &step) in steps[..self.graph.layers().len()].iter().enumerate() {
            Product { entries: self.entries_of(layer), step, x: &x, scaled_x, width }
                .run(self.owned(), y.values_mut());
        }
    }
}

impl<T: Real> Operator<T> for GraphOperator<'_, T> {
    fn dimension(&self) -> usize {
        self.graph.node_count()
    }

    fn owned(&self) -> Range<usize> {
        self.graph.owned()
    }

    fn apply(&self, x: &Block<T>, y: &mut Block<T>) {
        self.recur(Recurrence::PRODUCT, x, y);
    }

    fn recur(&self, step: Recurrence, x: &Block<T>, y: &mut Block<T>) {
        if self.graph.kind() != Kind::Directed {
            return self.recur_once(step, x, y);
        }
        let (mut image, [current, previous]) =
            (Block::zeros(x.rows(), x.width()), [step.current, step.previous].map(T::of));
        self.recur_once(Recurrence::PRODUCT, x, &mut image);
        y.update_rows(|row, y| {
            y.iter_mut().zip(x.row(row)).for_each(|(y, &x)| *y = current * x + previous * *y)
        });
        self.recur_once(Recurrence { product: -step.product, current: 0.0, previous: 1.0 }, &image, y);
    }

    fn magnitude(&self) -> Option<f64> {
        Some(self.magnitude)
    }

    fn entries(&self) -> Option<Entries<'_, T>> {
        (self.context.team.is_none() && !self.graph.kind().has_layers()).then(|| self.entries_of(0))
    }

    fn nullity(&self) -> Option<usize> {
        self.is_laplacian.then(|| Components::of(&self.graph).sizes.len())
    }
}

fn scale_rows<T: Real>(x: &[T], scale: &[T], width: usize, scaled: &mut [T]) {
    const RUN: usize = 1 << 14;
    (scaled.par_chunks_mut(RUN * width), x.par_chunks(RUN * width), scale.par_chunks(RUN))
        .into_par_iter()
        .for_each(|(scaled, x, scale)| {
            for ((scaled, x), &scale) in scaled.chunks_exact_mut(width).zip(x.chunks_exact(width)).zip(scale)
            {
                scaled.iter_mut().zip(x).for_each(|(scaled, &x)| *scaled = scale * x);
            }
        });
}

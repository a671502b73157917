//! The methods that are compared on block models.

use std::fmt;

use clap::ValueEnum;
use eigencut::clustering::{Embedding, GraphOperator, Matrix, assign, signs_of_graph};
use eigencut::eigen::{Accuracy, Guard, Request, solve};
use eigencut::sbm::{BlockModel, Sample, derive_seed};
use eigencut::{Context, Graph, Options, UNASSIGNED, cluster};

use crate::Error;
use crate::belief::Known;

#[derive(Clone, Copy, PartialEq, Eq, Hash, ValueEnum, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// eigencut's default
    Auto,
    /// The signs of the adjacency matrix's second eigenvector, for two blocks
    Sign,
    /// k-means on the leading eigenvectors of the adjacency matrix
    Adjacency,
    /// The same for the normalised matrix, after Ng, Jordan and Weiss
    Normalized,
    /// The Bethe Hessian
    Bethe,
    /// Belief propagation with the true parameters
    BeliefPropagation,
    /// Each node's likeliest block, given the true parameters and the blocks of all other nodes
    Oracle,
}

impl fmt::Display for Method {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.to_possible_value().expect("none is hidden").get_name())
    }
}

impl Method {
    pub fn title(self) -> &'static str {
        match self {
            Self::Auto => "Default method",
            Self::Sign => "Sign method",
            Self::Adjacency => "Adjacency matrix",
            Self::Normalized => "Normalised matrix",
            Self::Bethe => "Bethe Hessian",
            Self::BeliefPropagation => "Belief propagation",
            Self::Oracle => "Oracle",
        }
    }

    /// Fails unless these can all be run once on so many blocks.
    pub fn check(methods: &[Self], blocks: usize) -> Result<(), Error> {
        let problem = match methods {
            _ if blocks < 2 => "there must be at least 2 blocks",
            _ if blocks > 2 && methods.contains(&Self::Sign) => {
                "the method `sign` needs 2 blocks; `adjacency` takes more"
            }
            _ if (0..methods.len()).any(|index| methods[..index].contains(&methods[index])) => {
                "--methods names one twice"
            }
            _ => return Ok(()),
        };
        Err(Error::Parameters(problem.into()))
    }
}

/// Runs each method on one graph from the model. `score` gets its labels and the true blocks.
pub fn scores(
    methods: &[Method],
    model: &BlockModel,
    seed: u64,
    context: &Context,
    score: impl Fn(&[u32], &[u32]) -> f64,
) -> Result<Vec<f64>, Error> {
    let sample = model.sample(seed)?;
    let planted = Planted { graph: sample.graph()?, truth: sample.blocks(), model, sample };
    methods
        .iter()
        .map(|&method| Ok(score(&planted.labels(method, derive_seed(seed, 0), context)?, &planted.truth)))
        .collect()
}

/// A graph, and all that went into it.
struct Planted<'a> {
    graph: Graph,
    truth: Vec<u32>,
    model: &'a BlockModel,
    sample: Sample,
}

impl Planted<'_> {
    fn labels(&self, method: Method, seed: u64, context: &Context) -> Result<Vec<u32>, Error> {
        let (graph, k) = (&self.graph, self.model.blocks.count());
        let known = || Known::of(self.model, &self.truth, &self.sample.propensities());
        let by = |method| {
            Ok(cluster(graph, &Options { k: Some(k), method, ..Default::default() }, context)?.labels)
        };
        match method {
            // Too few nodes have edges to fill the clusters.
            _ if graph.edge_count() < k => Ok(vec![UNASSIGNED; graph.node_count()]),
            Method::Auto => by(eigencut::Method::Auto),
            Method::Normalized => by(eigencut::Method::Normalized),
            Method::Bethe => by(eigencut::Method::Bethe),
            Method::Sign => Ok(signs_of_graph(graph, &Options::default(), context)?.labels),
            Method::Adjacency => {
                let request = Request {
                    accuracy: Accuracy::Residual(1e-4),
                    guard: Guard::WideBlock,
                    ..Request::largest(k)
                };
                let rows =
                    solve(&GraphOperator::<f32>::new(graph, Matrix::Adjacency, context), &request, context)?
                        .vectors;
                Ok(assign(
                    &Embedding { lengths: vec![1.0; rows.rows()], rows },
                    graph.node_count(),
                    k,
                    0,
                    context,
                ))
            }
            Method::BeliefPropagation => known().propagate(graph, seed, context),
            Method::Oracle => Ok(known().given_the_others(graph, &self.truth, seed)),
        }
    }
}

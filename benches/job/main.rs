//! Does one job through the Rust interface, and prints the seconds that it took. It is run by `scripts/wide`.
//!
//! ```text
//! job read GRAPH | cluster GRAPH K|auto | metrics GRAPH LABELS | eigen GRAPH K OPERATOR | generate NODES K IN OUT
//! ```

use std::error::Error;
use std::time::Instant;

use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Request, solve};
use eigencut::graph::read::read_labels;
use eigencut::sbm::{BlockModel, Blocks, Rates};
use eigencut::{Context, Options, UNASSIGNED, cluster, metrics, read_graph};

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    let (arguments, context) = (Vec::from_iter(std::env::args().skip(1)), &Context::default());
    let read = |path: &str| read_graph(path.as_ref(), &Default::default(), context);
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["read", path] => time(|| read(path)),
        ["cluster", path, k] => {
            let graph = read(path)?.graph;
            time(|| cluster(&graph, &Options { k: k.parse().ok(), ..Default::default() }, context))
        }
        ["metrics", path, labels] => {
            let loaded = read(path)?;
            let labels = read_labels(labels.as_ref(), &loaded.names)?.of_node;
            let labels = Vec::from_iter(labels.into_iter().map(|label| label.unwrap_or(UNASSIGNED)));
            time(|| metrics::measure(&loaded.graph, &labels, context))
        }
        ["eigen", path, k, operator] => {
            let (graph, matrix) = (read(path)?.graph, matrix(operator)?);
            let request = Request::<f64> { which: matrix.community_end(), ..Request::largest(k.parse()?) };
            time(|| solve(&GraphOperator::new(&graph, matrix, context), &request, context))
        }
        ["generate", nodes, k, inside, outside] => {
            let (nodes, blocks) = (nodes.parse()?, Blocks::Equal(k.parse()?));
            let rates = Rates::from_degrees(inside.parse()?, outside.parse()?, nodes, &blocks)?;
            let model = BlockModel { nodes, blocks, rates, power_law: None, shuffle: true };
            time(|| Ok::<_, Box<dyn Error>>(model.sample(0)?.graph()?))
        }
        _ => Err("no such job".into()),
    }
}

fn matrix(name: &str) -> Result<Matrix, &'static str> {
    match name {
        "adjacency" => Ok(Matrix::Adjacency),
        "normalized" => Ok(Matrix::Normalized),
        "regularized" => Ok(Matrix::Regularized(1.0)),
        "laplacian" => Ok(Matrix::Laplacian),
        "bethe" => Ok(Matrix::Bethe),
        _ => Err("no such operator"),
    }
}

fn time<R, E: Into<Box<dyn Error>>>(work: impl FnOnce() -> Result<R, E>) -> Outcome {
    let start = Instant::now();
    let _result = work().map_err(Into::into)?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}

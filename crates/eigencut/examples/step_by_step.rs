//! The textbook method from its public steps: operator, eigenpairs, embedding, labels.
//!
//! ```sh
//! cargo run --release --example step_by_step
//! ```

use eigencut::clustering::{GraphOperator, Matrix, assign, embed};
use eigencut::eigen::{Request, solve};
use eigencut::sbm::BlockModel;
use eigencut::{Context, metrics};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (nodes, k, context) = (3000, 3, Context::default());
    let sample = BlockModel::planted(nodes, k, 0.03, 0.003).sample(0)?;

    let operator = GraphOperator::<f32>::new(&sample.graph()?, Matrix::Normalized, &context);
    let pairs = solve(&operator, &Request::largest(k), &context)?;
    println!("eigenvalues {:.4?}", pairs.values);

    let labels = assign(&embed(pairs.vectors, &vec![1.0; k]), nodes, k, 0, &context);
    println!("{} of {nodes} nodes misclassified", metrics::misclassified(&labels, &sample.blocks()));
    Ok(())
}

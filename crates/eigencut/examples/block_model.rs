//! Draws two planted blocks on either side of √a − √b = √2, and counts the nodes that clustering gets wrong.
//!
//! ```sh
//! cargo run --release --example block_model
//! ```

use eigencut::sbm::{BlockModel, Blocks, Rates};
use eigencut::{Context, Options, cluster, metrics};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (nodes, b) = (100_000, 1.0);
    for a in [4.0f64, 7.0] {
        let rates = Rates::logarithmic(a, b, nodes)?;
        let sample = BlockModel { nodes, blocks: Blocks::Equal(2), rates, power_law: None, shuffle: true }
            .sample(0)?;
        let found =
            cluster(&sample.graph()?, &Options { k: Some(2), ..Default::default() }, &Context::default())?;
        let errors = metrics::misclassified(&found.labels, &sample.blocks());
        println!("√a − √b = {:.2}: {errors} of {nodes} nodes misclassified", a.sqrt() - b.sqrt());
    }
    Ok(())
}

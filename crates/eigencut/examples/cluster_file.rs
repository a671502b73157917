//! Reads a graph, chooses k, and describes each cluster.
//!
//! ```sh
//! cargo run --release --example cluster_file -- datasets/karate.txt
//! ```

use eigencut::{Context, Options, cluster, metrics, read_graph};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args_os().nth(1).ok_or("name a graph file")?;
    let context = Context::default();
    let loaded = read_graph(path.as_ref(), &Default::default(), &context)?;
    let found = cluster(&loaded.graph, &Options::default(), &context)?;
    let measured = metrics::measure(&loaded.graph, &found.labels, &context)?;

    for (number, group) in measured.clusters.iter().enumerate() {
        println!("cluster {number}: {} nodes, density {:.4}", group.nodes, group.density);
    }
    println!("modularity {:.4}", measured.modularity);
    found.notices.iter().for_each(|notice| eprintln!("note: {notice}"));
    Ok(())
}

//! The graphs that are measured.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use eigencut::sbm::{BlockModel, Blocks, Rates};
use eigencut::{Context, Graph, read_graph};

/// A node of a synthetic graph has this many neighbours on average, this share of them in its own block.
pub const DEGREE: f64 = 20.0;
pub const INSIDE: f64 = 0.75;
pub const SEED: u64 = 1;

/// A graph, and an edge list that holds it.
pub struct Case {
    pub name: String,
    pub file: PathBuf,
    pub graph: Graph,
    pub k: usize,
    /// The model and each node's block, if the graph is synthetic.
    pub planted: Option<(BlockModel, Vec<u32>)>,
}

pub fn all(folder: &Path) -> Vec<Case> {
    let sizes = [(10_000, 8), (100_000, 8), (1_000_000, 8)];
    faa().into_iter().chain(sizes.map(|(nodes, k)| synthetic(nodes, k, folder))).collect()
}

fn faa() -> Option<Case> {
    let data = std::env::var_os("EIGENCUT_DATA").unwrap_or("datasets/downloads".into());
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(data).join("faa/out.maayan-faa");
    if !file.exists() {
        eprintln!("The FAA network is left out. To get it, run `python3 scripts/fetch_data.py faa`.");
        return None;
    }
    let graph = read_graph(&file, &Default::default(), &Context::default()).expect("FAA reads").graph;
    assert_eq!((graph.node_count(), graph.edge_count()), (1226, 2408), "the published size of FAA");
    Some(Case { name: "faa".into(), file, graph, k: 2, planted: None })
}

fn synthetic(nodes: usize, k: usize, folder: &Path) -> Case {
    let blocks = Blocks::Equal(k);
    let rates = Rates::from_degrees(DEGREE * INSIDE, DEGREE * (1.0 - INSIDE), nodes, &blocks).unwrap();
    let model = BlockModel { nodes, blocks, rates, power_law: None, shuffle: true };
    let (sample, name) = (model.sample(SEED).unwrap(), format!("sbm-{nodes}"));
    let file = folder.join(&name);
    let mut out = BufWriter::new(File::create(&file).unwrap());
    sample.write_edges(&mut out, b' ', &Context::default()).and_then(|()| out.flush()).unwrap();
    Case { name, file, graph: sample.graph().unwrap(), k, planted: Some((model, sample.blocks())) }
}

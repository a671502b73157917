//! The graphs that are measured.

use std::f64::consts::PI;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use eigencut::sbm::{BlockModel, Blocks, Rates};
use eigencut::{Context, Graph, read_graph};

/// A node of a block model has this many neighbours on average.
pub const DEGREE: f64 = 20.0;
pub const SEED: u64 = 1;

/// A graph, and an edge list that holds it.
pub struct Case {
    pub name: String,
    pub file: PathBuf,
    pub graph: Graph,
    pub k: usize,
    pub known: Known,
}

/// What results are checked against.
pub enum Known {
    /// A clustering reaches this modularity.
    Modularity(f64),
    Planted(Planted),
    /// The second eigenvalue of the Laplacian.
    Connectivity(f64),
}

pub struct Planted {
    pub model: BlockModel,
    pub blocks: Vec<u32>,
    /// The share of a node's neighbours that are in its own block.
    pub inside: f64,
    /// The share of the nodes that may be misclassified.
    pub errors: f64,
}

pub fn all(folder: &Path) -> Vec<Case> {
    let plain = |nodes: usize| block_model(format!("sbm-{nodes}"), nodes, 8, 0.75, 0.001, folder);
    let others = [
        // The signal-to-noise ratio is 1.8.
        block_model("faint".into(), 100_000, 2, 0.65, 0.2, folder),
        // The solver factorises the first, and preconditions the second.
        lattice("grid", 250, 2, folder),
        lattice("cube", 36, 3, folder),
    ];
    faa().into_iter().chain([10_000, 100_000, 1_000_000].map(plain)).chain(others).collect()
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
    // The signs of its second eigenvector reach 0.41.
    Some(Case { name: "faa".into(), file, graph, k: 2, known: Known::Modularity(0.41) })
}

fn block_model(name: String, nodes: usize, k: usize, inside: f64, errors: f64, folder: &Path) -> Case {
    let blocks = Blocks::Equal(k);
    let rates = Rates::from_degrees(DEGREE * inside, DEGREE * (1.0 - inside), nodes, &blocks).unwrap();
    let model = BlockModel { nodes, blocks, rates, power_law: None, shuffle: true };
    let (sample, file) = (model.sample(SEED).unwrap(), folder.join(&name));
    let mut out = BufWriter::new(File::create(&file).unwrap());
    sample.write_edges(&mut out, b' ', &Context::default()).and_then(|()| out.flush()).unwrap();
    let (graph, blocks) = (sample.graph().unwrap(), sample.blocks());
    Case { name, file, graph, k, known: Known::Planted(Planted { model, blocks, inside, errors }) }
}

fn lattice(name: &str, side: usize, dimensions: u32, folder: &Path) -> Case {
    let (file, mut text) = (folder.join(name), String::new());
    for step in (0..dimensions).map(|axis| side.pow(axis)) {
        let nodes = (0..side.pow(dimensions)).filter(|node| node / step % side + 1 < side);
        text.extend(nodes.map(|node| format!("{node} {}\n", node + step)));
    }
    std::fs::write(&file, text).unwrap();
    let graph = read_graph(&file, &Default::default(), &Context::default()).unwrap().graph;
    let known = Known::Connectivity(2.0 - 2.0 * (PI / side as f64).cos());
    Case { name: name.into(), file, graph, k: 4, known }
}

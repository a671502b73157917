//! What the fuzz targets share.

use std::io::Cursor;
use std::sync::Once;

use eigencut_graph::Components;
use eigencut_io::Format;
use eigencut_io::read::{Loaded, ReadOptions, read_graph_from};
use eigencut_io::write::Writer;

fn parse(bytes: Vec<u8>, options: &ReadOptions) -> Option<Loaded> {
    // With one thread, which is this one, the coverage of a run is repeatable.
    static POOL: Once = Once::new();
    POOL.call_once(|| {
        rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().unwrap()
    });
    read_graph_from(Cursor::new(bytes), "fuzz", options, &Default::default()).ok()
}

/// Reads the bytes in this format. Whatever is accepted must be a sound graph, which the binary reader checks.
pub fn read(format: Format, bytes: &[u8]) -> Option<Loaded> {
    let options = ReadOptions {
        format: Some(format),
        unweighted: bytes.len() % 4 == 0,
        bipartite: (bytes.len() % 5 == 0).then_some(true),
        signed: bytes.len() % 5 == 1,
        node_attributes: true,
        edge_attributes: bytes.len() % 3 == 0,
        ..Default::default()
    };
    let loaded = parse(bytes.to_vec(), &options)?;
    if loaded.graph.node_count() < 10_000 {
        let mut stored = Vec::new();
        Writer::Ecsr.write(&mut stored, &loaded.graph, &loaded.names).unwrap();
        let again = parse(stored, &ReadOptions::default()).unwrap();
        assert!(again.names == loaded.names && Components::of(&again.graph) == Components::of(&loaded.graph));
        for writer in [Writer::GraphMl, Writer::Gexf].into_iter().filter(|_| loaded.graph.node_count() < 100)
        {
            writer.write_with(&mut Vec::new(), &loaded.graph, &loaded.names, &loaded.attributes).unwrap();
        }
    }
    Some(loaded)
}

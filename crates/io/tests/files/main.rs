//! Reading and writing files.

mod archives;
mod binary;
mod edge_lists;
mod folders;
mod formats;
mod guesses;
mod labels;
mod matrices;
mod points;
mod writers;

use std::io::Cursor;

use eigencut_io::read::{Loaded, ReadError, ReadOptions, read_graph, read_graph_from};

/// Reads the bytes as a mapped file and as a stream, which must agree.
fn read_with(name: &str, bytes: impl AsRef<[u8]>, options: &ReadOptions) -> Result<Loaded, ReadError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), &bytes).unwrap();
    let mapped = read_graph(&folder.path().join(name), options, &Default::default());
    let streamed = read_graph_from(Cursor::new(bytes.as_ref().to_vec()), name, options, &Default::default());
    match (&mapped, &streamed) {
        (Ok(a), Ok(b)) => assert!(a.graph == b.graph && a.names == b.names),
        (Err(a), Err(b)) => assert_eq!((a.line, &a.message), (b.line, &b.message)),
        _ => panic!("{mapped:?} but {streamed:?}"),
    }
    streamed
}

/// The edges as `u-v` or `u-v:weight`, with the isolated nodes among them, in the order of the nodes.
fn spell(Loaded { graph, names, .. }: &Loaded) -> String {
    let name = |node: usize| eigencut_io::write::as_text(&names.get(node));
    let mut items = Vec::new();
    for u in 0..graph.node_count() {
        items.extend(graph.neighbors(u).is_empty().then(|| name(u)));
        for (v, weight) in graph.edges(u).filter(|&(v, _)| u <= v) {
            items.push(format!(
                "{}-{}{}",
                name(u),
                name(v),
                graph.weights().map_or(String::new(), |_| format!(":{weight}"))
            ));
        }
    }
    items.join(" ")
}

#[track_caller]
fn assert_reads(name: &str, bytes: impl AsRef<[u8]>, expected: &str) {
    let found = read_with(name, &bytes, &ReadOptions::default())
        .map(|loaded| spell(&loaded))
        .map_err(|error| error.to_string());
    assert_eq!(found.as_deref(), Ok(expected), "{}", bytes.as_ref().escape_ascii());
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let found = read_with(name, bytes, &ReadOptions::default())
        .map(|loaded| spell(&loaded))
        .map_err(|error| error.to_string());
    assert!(found.as_ref().is_err_and(|message| message.contains(cause)), "{found:?} does not say {cause}");
}

//! Writing a row for each node: its cluster, or its coordinates.

use std::fmt::LowerExp;
use std::io::{self, Write};
use std::path::Path;

use eigencut::clustering::Partition;
use eigencut::eigen::{Block, Real};
use eigencut::graph::read::Loaded;
use eigencut::graph::write::{Attribute, as_text, push, push_field, write_graphml, write_rows};
use eigencut::graph::{Names, extensions};
use eigencut::{Clustering, UNASSIGNED};

/// The extension of `path` chooses the format. Any that is not known gets tab-separated text.
pub fn write_labels(out: &mut dyn Write, path: &Path, loaded: &Loaded, found: &Clustering) -> io::Result<()> {
    const RUN: usize = 1 << 14;
    let Loaded { graph, names, .. } = loaded;
    let cluster = |node: usize, row: &mut Vec<u8>| push_cluster(row, found.labels[node]);
    let confidence = |node: usize, row: &mut Vec<u8>| push_confidence(row, found.confidence[node]);
    match &*extensions(path).0 {
        "graphml" => {
            let attributes = [
                Attribute { name: "cluster", kind: "int", push: &cluster },
                Attribute { name: "confidence", kind: "double", push: &confidence },
            ];
            write_graphml(out, graph, names, &attributes)
        }
        "json" => {
            write_rows(out, names.len(), RUN, |node, row| {
                let name = serde_json::Value::from(as_text(&names.get(node)));
                push(
                    row,
                    format_args!("{}\n{{\"node\": {name}, \"cluster\": ", if node == 0 { '[' } else { ',' }),
                );
                cluster(node, row);
                row.extend_from_slice(b", \"confidence\": ");
                confidence(node, row);
                row.push(b'}');
            })?;
            out.write_all(b"\n]\n")
        }
        _ => {
            let titles = ["cluster", "confidence"].map(String::from).into_iter();
            write_table(out, path, names, titles, |node, column, row| match column {
                0 => cluster(node, row),
                _ => confidence(node, row),
            })
        }
    }
}

/// A table with a column for each level.
pub fn write_levels(out: &mut dyn Write, path: &Path, names: &Names, levels: &[Partition]) -> io::Result<()> {
    let titles = (0..levels.len()).map(|level| format!("level_{level}"));
    write_table(out, path, names, titles, |node, level, row| push_cluster(row, levels[level].labels[node]))
}

/// A row for each node: its name, and what `cell(node, column, row)` adds under each title.
fn write_table(
    out: &mut dyn Write,
    path: &Path,
    names: &Names,
    titles: impl ExactSizeIterator<Item = String>,
    cell: impl Fn(usize, usize, &mut Vec<u8>) + Sync,
) -> io::Result<()> {
    let (separator, columns) = (separator_for(&extensions(path).0), titles.len());
    let titles: String = titles.map(|title| format!("{}{title}", char::from(separator))).collect();
    writeln!(out, "node{titles}")?;
    write_rows(out, names.len(), (1usize << 15).div_ceil(columns), |node, row| {
        push_name(row, &names.get(node), separator);
        for column in 0..columns {
            row.push(separator);
            cell(node, column, row);
        }
        row.push(b'\n');
    })
}

pub fn separator_for(extension: &str) -> u8 {
    if extension == "csv" { b',' } else { b'\t' }
}

/// Between tabs, names are verbatim.
fn push_name(row: &mut Vec<u8>, name: &[u8], separator: u8) {
    if separator == b'\t' { row.extend_from_slice(name) } else { push_field(row, name, separator) }
}

fn push_cluster(row: &mut Vec<u8>, label: u32) {
    let cluster = if label == UNASSIGNED { -1 } else { i64::from(label) };
    row.extend_from_slice(itoa::Buffer::new().format(cluster).as_bytes());
}

/// Three decimals.
fn push_confidence(row: &mut Vec<u8>, confidence: f32) {
    let thousandths = (confidence * 1000.0 + 0.5) as u16;
    let digit = |place: u16| b'0' + (thousandths / place % 10) as u8;
    row.extend_from_slice(&[digit(1000), b'.', digit(100), digit(10), digit(1)]);
}

/// Writes NumPy's format if `path` ends in `.npy`, and otherwise a table with the nodes' names.
pub fn write_vectors<T: Real + LowerExp>(
    out: &mut dyn Write,
    path: &Path,
    names: &Names,
    vectors: &Block<T>,
) -> io::Result<()> {
    if extensions(path).0 == "npy" {
        return write_npy(out, vectors);
    }
    let titles = (0..vectors.width()).map(|column| format!("v{}", column + 1));
    write_table(out, path, names, titles, |node, column, row| {
        push(row, format_args!("{:e}", vectors.row(node)[column]))
    })
}

/// Version 1.0: a magic string, the length of a header padded to 64 bytes, and the entries row after row.
fn write_npy<T: Real>(out: &mut dyn Write, vectors: &Block<T>) -> io::Result<()> {
    let (order, size) = (if cfg!(target_endian = "little") { '<' } else { '>' }, size_of::<T>());
    let header = format!(
        "{{'descr': '{order}f{size}', 'fortran_order': False, 'shape': ({}, {}), }}",
        vectors.rows(),
        vectors.width()
    );
    out.write_all(b"\x93NUMPY\x01\x00\x76\x00")?;
    writeln!(out, "{header:117}")?;
    out.write_all(bytemuck::cast_slice(vectors.values()))
}

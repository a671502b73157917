//! Writing a row for each node: its cluster, or its coordinates.

use std::fmt::LowerExp;
use std::io::{self, Write};
use std::path::Path;

use eigencut::eigen::{Block, Real};
use eigencut::graph::Names;
use eigencut::graph::write::write_rows;
use eigencut::{Clustering, UNASSIGNED};

pub fn write_labels(out: &mut dyn Write, names: &Names, found: &Clustering) -> io::Result<()> {
    out.write_all(b"node\tcluster\tconfidence\n")?;
    write_rows(out, names.len(), 1 << 14, |node, row| {
        row.extend_from_slice(&names.get(node));
        row.push(b'\t');
        push_cluster(row, found.labels[node]);
        row.push(b'\t');
        push_confidence(row, found.confidence[node]);
        row.push(b'\n');
    })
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

/// Writes NumPy's format if `path` ends in `.npy`, and otherwise tab-separated text with the nodes' names.
pub fn write_vectors<T: Real + LowerExp>(
    out: &mut dyn Write,
    path: &Path,
    names: &Names,
    vectors: &Block<T>,
) -> io::Result<()> {
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("npy")) {
        return write_npy(out, vectors);
    }
    let titles: String = (1..=vectors.width()).map(|column| format!("\tv{column}")).collect();
    writeln!(out, "node{titles}")?;
    write_rows(out, names.len(), 256, |node, row| {
        row.extend_from_slice(&names.get(node));
        vectors
            .row(node)
            .iter()
            .for_each(|entry| write!(row, "\t{entry:e}").expect("a vector takes any bytes"));
        row.push(b'\n');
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

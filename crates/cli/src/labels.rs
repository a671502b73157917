//! Writing a row for each node: its cluster, or its coordinates.

use std::fmt::LowerExp;
use std::io::{self, Write};
use std::path::Path;

use eigencut::clustering::Partition;
use eigencut::eigen::{Block, Real};
use eigencut::graph::attributes::Attributes;
use eigencut::graph::read::Loaded;
use eigencut::graph::write::{Column, Writer, as_text, push, push_field, write_columns, write_rows};
use eigencut::graph::{Format, Names, extensions};
use eigencut::{Clustering, UNASSIGNED};
use eigencut_report::with_clusters;
use npyz::{AutoSerialize, WriteOptions, WriterBuilder};

/// The extensions that each kind of result can be written as.
pub const LABELS: [&str; 8] = ["tsv", "csv", "json", "graphml", "gexf", "parquet", "arrow", "feather"];
pub const LEVELS: [&str; 5] = ["tsv", "csv", "parquet", "arrow", "feather"];
pub const VECTORS: [&str; 3] = ["tsv", "csv", "npy"];

fn columnar(path: &Path) -> Option<Format> {
    Format::of_path(path).filter(|format| matches!(format, Format::Parquet | Format::Arrow))
}

/// The format, if labels under this name are written with the whole graph.
pub fn graph_writer(path: &Path) -> Option<Writer> {
    Writer::of_path(path).filter(|writer| writer.has_attributes())
}

/// The extension of `path` chooses the format. Any that is not known gets tab-separated text.
pub fn write_labels(out: &mut dyn Write, path: &Path, loaded: &Loaded, found: &Clustering) -> io::Result<()> {
    const RUN: usize = 1 << 14;
    let Loaded { graph, names, attributes, .. } = loaded;
    if let Some(writer) = graph_writer(path) {
        let all = attributes.clone();
        return writer.write_with(
            out,
            graph,
            names,
            &Attributes { nodes: with_clusters(all.nodes, found), ..all },
        );
    }
    if let Some(format) = columnar(path) {
        let columns = vec![
            ("cluster".into(), cluster_column(&found.labels)),
            ("confidence".into(), Column::Reals(found.confidence.clone())),
        ];
        return write_columns(out, format, names, columns);
    }
    let cluster = |node: usize, row: &mut Vec<u8>| push_cluster(row, found.labels[node]);
    let confidence = |node: usize, row: &mut Vec<u8>| push_confidence(row, found.confidence[node]);
    match &*extensions(path).0 {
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
    if let Some(format) = columnar(path) {
        return write_columns(
            out,
            format,
            names,
            titles.zip(levels.iter().map(|level| cluster_column(&level.labels))).collect(),
        );
    }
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

/// Between tabs, names are verbatim, unless a reader would take them for quoted.
fn push_name(row: &mut Vec<u8>, name: &[u8], separator: u8) {
    if separator == b'\t' && !name.starts_with(b"\"") {
        row.extend_from_slice(name)
    } else {
        push_field(row, name, separator)
    }
}

fn signed(label: u32) -> i64 {
    if label == UNASSIGNED { -1 } else { label.into() }
}

fn cluster_column(labels: &[u32]) -> Column {
    Column::Integers(labels.iter().copied().map(signed).collect())
}

fn push_cluster(row: &mut Vec<u8>, label: u32) {
    row.extend_from_slice(itoa::Buffer::new().format(signed(label)).as_bytes());
}

/// Three decimals.
fn push_confidence(row: &mut Vec<u8>, confidence: f32) {
    let thousandths = (confidence * 1000.0 + 0.5) as u16;
    let digit = |place: u16| b'0' + (thousandths / place % 10) as u8;
    row.extend_from_slice(&[digit(1000), b'.', digit(100), digit(10), digit(1)]);
}

/// Writes NumPy's format if `path` ends in `.npy`, and otherwise a table with the nodes' names.
pub fn write_vectors<T: Real + LowerExp + AutoSerialize>(
    out: &mut dyn Write,
    path: &Path,
    names: &Names,
    vectors: &Block<T>,
) -> io::Result<()> {
    if extensions(path).0 == "npy" {
        let shape = [vectors.rows() as u64, vectors.width() as u64];
        let mut writer = WriteOptions::<T>::new().default_dtype().shape(&shape).writer(out).begin_nd()?;
        writer.extend(vectors.values().iter().copied())?;
        return writer.finish();
    }
    let titles = (0..vectors.width()).map(|column| format!("v{}", column + 1));
    write_table(out, path, names, titles, |node, column, row| {
        push(row, format_args!("{:e}", vectors.row(node)[column]))
    })
}

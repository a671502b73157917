//! Reading graphs and labels. The result is the graph that the file means, or an error that names the cause.

mod adjacency;
mod archive;
#[cfg(feature = "arrow")]
mod arrow;
mod declared;
mod dimacs;
mod edge_list;
mod error;
mod gdf;
mod gexf;
mod gml;
mod graphml;
mod input;
mod kinds;
mod labels;
mod matrix_market;
mod metis;
mod nodes;
#[cfg(feature = "npz")]
mod npy;
#[cfg(feature = "npz")]
mod npz;
mod numbering;
mod pajek;
mod points;
mod roster;
mod sides;
mod table;
mod vocabulary;
mod xml;

use std::io::Read;
use std::path::Path;

use eigencut_runtime::Context;

use self::error::Fault;
pub use self::error::ReadError;
use self::input::Input;
pub use self::input::MAX_LINE;
pub use self::labels::{LabelFile, read_labels, read_labels_alone};
pub use self::nodes::{NodeFile, read_nodes, read_nodes_from};
pub use self::points::{LoadedPoints, read_points};
pub use self::table::number::Decimal;
pub use self::table::records::Separator;
use crate::Format;
use crate::attributes::Attributes;
pub use crate::text::printable;
use eigencut_graph::{Graph, Merged, Merging, Names};

/// How to read a graph. Whatever is left open is worked out from the file.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// The kind of file.
    pub format: Option<Format>,
    /// Whether to ignore weights.
    pub unweighted: bool,
    /// What to do with opposite arcs and self-loops.
    pub merging: Merging,
    /// What separates the fields of an edge list.
    pub separator: Option<Separator>,
    /// Whether an edge list has a header.
    pub header: Option<bool>,
    /// The source, target and perhaps weight columns, or those of the coordinates of points, by name or by position from 1.
    pub columns: Vec<String>,
    /// The decimal mark of the weights.
    pub decimal: Option<Decimal>,
    /// Whether lines that start with `#` or `%` are edges too.
    pub no_comments: bool,
    /// Whether the two columns of a table, or the rows and the columns of a matrix, number different nodes. Their ids
    /// then get `L` and `R` in front.
    pub bipartite: Option<bool>,
    /// Whether edges keep their directions.
    pub directed: bool,
    /// Whether weights may be negative. With `unweighted`, only their signs are kept.
    pub signed: bool,
    /// Whether to keep the nodes' other attributes, from GraphML, GEXF, GML or GDF.
    pub node_attributes: bool,
    /// Whether to keep those of the edges, from the same formats or from a table with a header.
    pub edge_attributes: bool,
}

/// A graph with what else its file had to tell.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The graph.
    pub graph: Graph,
    /// The names of its nodes.
    pub names: Names,
    /// What was merged or dropped.
    pub merged: Merged,
    /// How the file was read, as a list of phrases.
    pub reading: Vec<String>,
    /// Those that were asked for.
    pub attributes: Attributes,
}

/// Reads the file at `path`, or standard input for `-`.
///
/// With a team in the context, each member reads a part of a plain edge list or an `.ecsr` file, and gets its share
/// of the rows. A fault in one part is an error for that member alone.
pub fn read_graph(path: &Path, options: &ReadOptions, context: &Context) -> Result<Loaded, ReadError> {
    let read = || match context.team {
        // Reading a pipe that only one member has would block the others.
        Some(_) if path == "-" || !path.metadata()?.is_file() => Err(not_for_a_team("a pipe or a folder")),
        _ => parse(Input::open(path)?, path, options, context),
    };
    read().map_err(|fault| fault.in_file(&display_name(path)))
}

/// Reads a stream. `name` stands for it in errors, and its extension counts as a file's would.
pub fn read_graph_from(
    stream: impl Read + Send + 'static,
    name: &str,
    options: &ReadOptions,
    context: &Context,
) -> Result<Loaded, ReadError> {
    let read = || parse(Input::stream(Box::new(stream))?, Path::new(name), options, context);
    read().map_err(|fault| fault.in_file(name))
}

fn not_for_a_team(what: &str) -> Fault {
    Fault::new(format!("{what} cannot be divided among ranks; give an uncompressed edge list or .ecsr file"))
}

fn display_name(path: &Path) -> String {
    if path == "-" { "standard input".into() } else { path.display().to_string() }
}

fn parse(mut input: Input, name: &Path, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    options.check().map_err(Fault::new)?;
    if options.signed && options.unweighted {
        let loaded = parse(input, name, &ReadOptions { unweighted: false, ..options.clone() }, context)?;
        return Ok(Loaded { graph: loaded.graph.unweighted(), ..loaded });
    }
    if context.team.is_some() && options.layers().is_some() {
        return Err(Fault::new("directed and signed graphs cannot be divided among ranks"));
    }
    context.begin("reading", input.len());
    let (wrapping, member) = (input.wrapping(), input.member.take());
    let name = member.as_deref().map_or(name, Path::new);
    let start = input.peek(1 << 16)?;
    let (format, extension) =
        (options.format.or(Format::of_content(start)).or(Format::of_path(name)), crate::extensions(name).0);
    // These could pass for edge lists.
    if format.is_none() && ["lgl", "dot", "gv", "json"].contains(&&*extension) {
        return Err(Fault::new(format!(
            ".{extension} files cannot be read; export an edge list or GraphML, or use --format"
        )));
    }
    let format = format.unwrap_or(Format::EdgeList);
    if start.trim_ascii().is_empty() && input.peek(1 << 20)?.trim_ascii().is_empty() {
        return Err(Fault::new("the file is empty"));
    }
    if format.is_text() {
        input.check_text()?;
    }
    if context.team.is_some() && input.len().is_none() {
        return Err(not_for_a_team(&format!("a file in {}", input.layers.join(" and "))));
    }
    if context.team.is_some() && ![Format::EdgeList, Format::Ecsr].contains(&format) {
        return Err(not_for_a_team(&format!("a {format:?} file")));
    }
    let has_sides = [
        Format::EdgeList,
        Format::Parquet,
        Format::Arrow,
        Format::MatrixMarket,
        Format::Npz,
        Format::AdjacencyList,
        Format::Ecsr,
    ];
    if options.bipartite == Some(true) && !has_sides.contains(&format) {
        return Err(Fault::new(format!(
            "each node of a {format:?} file has an id of its own, so leave out --bipartite"
        )));
    }
    let mut loaded = match format {
        Format::EdgeList => edge_list::read(input, options, context)?,
        Format::MatrixMarket => matrix_market::read(input, options, context)?,
        Format::Metis => metis::read(input, options, context)?,
        Format::Gml => gml::read(input, options, context)?,
        Format::GraphMl => graphml::read(input, options, context)?,
        Format::Pajek => pajek::read(input, options, context)?,
        Format::Ecsr => read_ecsr(input, options, context)?,
        Format::Gexf => gexf::read(input, options, context)?,
        Format::Dimacs => dimacs::read(input, options, context)?,
        Format::AdjacencyList => adjacency::read_lists(input, options, context)?,
        Format::Sif => adjacency::read_sif(input, options, context)?,
        Format::Gdf => gdf::read(input, options, context)?,
        #[cfg(feature = "arrow")]
        Format::Parquet | Format::Arrow => {
            edge_list::read_columns(&arrow::Table::open(input, format)?, options, context)?
        }
        #[cfg(not(feature = "arrow"))]
        Format::Parquet | Format::Arrow => {
            return Err(Fault::new("this format needs eigencut's feature `arrow`"));
        }
        #[cfg(feature = "npz")]
        Format::Npz => npz::read(input, options, context)?,
        #[cfg(not(feature = "npz"))]
        Format::Npz => return Err(Fault::new("this format needs eigencut's feature `npz`")),
    };
    if loaded.names.is_empty() {
        return Err(Fault::new("the file has no nodes"));
    }
    loaded.reading.splice(1..1, wrapping);
    Ok(loaded)
}

fn read_ecsr(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (graph, names) = eigencut_graph::ecsr::read(input.into_bytes()?, context.team).map_err(Fault::new)?;
    let graph = kinds::as_asked(graph, options)?;
    Ok(Loaded {
        graph,
        names,
        merged: Merged::default(),
        reading: vec![".ecsr".into()],
        attributes: Default::default(),
    }
    .with_options(options.unweighted, options))
}

impl Loaded {
    /// Applies the options to a graph that was stored as rows.
    fn with_options(mut self, drops_weights: bool, options: &ReadOptions) -> Self {
        if drops_weights {
            self.graph = self.graph.unweighted();
        }
        if !options.merging.keep_self_loops {
            self.merged.self_loops_dropped = self.graph.loop_count();
            self.graph = self.graph.without_loops();
        }
        self
    }
}

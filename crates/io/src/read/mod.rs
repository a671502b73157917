//! Reading graphs and labels. The result is the graph that the file means, or an error that names the cause.

mod adjacency;
mod archive;
#[cfg(feature = "arrow")]
mod contents;
mod declared;
mod dimacs;
mod edge_list;
mod error;
mod folder;
mod gdf;
mod gexf;
mod gml;
mod graphml;
mod input;
mod kinds;
mod labels;
mod matrix;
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
pub use self::input::MAX_LINE;
use self::input::{Input, read_path};
pub use self::labels::{LabelFile, read_labels, read_labels_alone};
pub use self::nodes::{NodeFile, read_nodes};
pub use self::points::{LoadedPoints, read_points};
pub use self::table::number::Decimal;
pub(crate) use self::table::number::is_missing;
pub use self::table::records::Separator;
#[cfg(feature = "arrow")]
pub use self::{
    contents::{Array, Contents},
    table::frame::Frame,
};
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

/// Reads the file or the folder of parts at `path`, or standard input for `-`.
///
/// With a team in the context, each member reads a part of a plain edge list or an `.ecsr` file, and gets its share
/// of the rows. A fault in one part is an error for that member alone.
pub fn read_graph(path: &Path, options: &ReadOptions, context: &Context) -> Result<Loaded, ReadError> {
    // Reading a pipe that only one member has would block the others.
    if context.team.is_some() && (path == "-" || path.metadata().is_ok_and(|own| !own.is_file())) {
        return Err(not_for_a_team("a pipe or a folder").in_file(&path.display().to_string()));
    }
    read_path(path, false, |input| parse(input, options, context))
}

/// Reads a stream. `name` stands for it in errors, and its extension counts as a file's would.
pub fn read_graph_from(
    stream: impl Read + Send + 'static,
    name: &str,
    options: &ReadOptions,
    context: &Context,
) -> Result<Loaded, ReadError> {
    let read = || parse(Input::stream(Box::new(stream), Path::new(name), false)?, options, context);
    read().map_err(|fault| fault.in_file(name))
}

fn not_for_a_team(what: &str) -> Fault {
    Fault::new(format!("{what} cannot be divided among ranks; give an uncompressed edge list or .ecsr file"))
}

/// Checks the options, and calls `read`. A signed graph without weights still needs their signs.
fn with_signs(
    options: &ReadOptions,
    read: impl FnOnce(&ReadOptions) -> Result<Loaded, Fault>,
) -> Result<Loaded, Fault> {
    options.check().map_err(Fault::new)?;
    if !(options.signed && options.unweighted) {
        return read(options);
    }
    let loaded = read(&ReadOptions { unweighted: false, ..options.clone() })?;
    Ok(Loaded { graph: loaded.graph.unweighted(), ..loaded })
}

fn parse(mut input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    context.begin("reading", input.len());
    input.format = options.format.or(input.format);
    let (wrapping, format) = (input.wrapping(), checked_format(&mut input, options, context)?);
    let mut loaded = with_signs(options, |options| read_as(format, input, options, context))?;
    if loaded.names.is_empty() {
        return Err(Fault::new("the file has no nodes"));
    }
    loaded.reading.splice(1..1, wrapping);
    Ok(loaded)
}

/// The format, if it can be read with these options.
fn checked_format(input: &mut Input, options: &ReadOptions, context: &Context) -> Result<Format, Fault> {
    if context.team.is_some() && options.layers().is_some() {
        return Err(Fault::new("directed and signed graphs cannot be divided among ranks"));
    }
    let (format, extension) = (input.format, &input.extension);
    // These could pass for edge lists.
    if format.is_none() && ["lgl", "dot", "gv", "json"].contains(&&**extension) {
        return Err(Fault::new(format!(
            ".{extension} files cannot be read; export an edge list or GraphML, or use --format"
        )));
    }
    let format = format.unwrap_or(Format::EdgeList);
    if input.peek(1 << 16)?.trim_ascii().is_empty() && input.peek(1 << 20)?.trim_ascii().is_empty() {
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
    Ok(format)
}

fn read_as(format: Format, input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    match format {
        Format::EdgeList | Format::Parquet | Format::Arrow => edge_list::read(input, options, context),
        Format::MatrixMarket => matrix_market::read(input, options, context),
        Format::Metis => metis::read(input, options, context),
        Format::Gml => gml::read(input, options, context),
        Format::GraphMl => graphml::read(input, options, context),
        Format::Pajek => pajek::read(input, options, context),
        Format::Ecsr => read_ecsr(input, options, context),
        Format::Gexf => gexf::read(input, options, context),
        Format::Dimacs => dimacs::read(input, options, context),
        Format::AdjacencyList => adjacency::read_lists(input, options, context),
        Format::Sif => adjacency::read_sif(input, options, context),
        Format::Gdf => gdf::read(input, options, context),
        #[cfg(feature = "npz")]
        Format::Npz => npz::read(input, options, context),
        #[cfg(not(feature = "npz"))]
        Format::Npz => Err(Fault::new("this format needs eigencut's feature `npz`")),
    }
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

//! Arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ValueEnum};
use eigencut::Graph;
use eigencut::eigen::{AnyPrecision, Lanczos, Request};
use eigencut::graph::attributes::Attributes;
use eigencut::graph::read::{Decimal, Loaded, ReadOptions, Separator};
use eigencut::graph::write::Writer;
use eigencut::graph::{Format, Merging, Symmetrize};
use eigencut::points::{
    LoadedPoints, Metric, NeighborGraph, NeighborOptions, Points, neighbor_graph, read_points,
};
use eigencut::{Context, read_graph};
use eigencut_lab::parse::count;
use eigencut_report::text;

use crate::status::Usage;

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphArgs {
    /// The graph file, compressed or not, a folder of its parts, or - for standard input
    #[arg(value_name = "GRAPH", help_heading = None)]
    pub path: PathBuf,

    /// The kind of file [default: by its name and contents]
    #[arg(long)]
    format: Option<Format>,

    /// Ignore weights
    #[arg(long)]
    unweighted: bool,

    /// How the weights of u→v and v→u combine
    #[arg(long, default_value = "max", value_name = "RULE")]
    symmetrize: Symmetrize,

    /// Keep self-loops in the matrices. They never count in a metric
    #[arg(long)]
    keep_self_loops: bool,

    /// The source, target and perhaps weight columns, or the coordinates of points, by name or by position from 1
    #[arg(long, value_delimiter = ',', value_name = "S,T[,W]")]
    columns: Vec<String>,

    /// What separates fields: one character, `tab`, or `space` for any run of blanks
    #[arg(long, value_name = "CHAR")]
    separator: Option<Separator>,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is an edge or a point
    #[arg(long)]
    no_header: bool,

    /// The decimal mark of weights and coordinates
    #[arg(long, value_name = "MARK")]
    decimal: Option<Decimal>,

    /// Read lines that start with # or % as edges
    #[arg(long)]
    no_comments: bool,

    /// The two columns, or a matrix's rows and columns, are different nodes, and clusters hold both. Ids get L and R in front
    #[arg(long, conflicts_with = "no_bipartite")]
    bipartite: bool,

    /// An id is one node in both columns, whatever the header says
    #[arg(long)]
    no_bipartite: bool,

    /// Keep the directions of the edges, and find groups that send and receive alike
    #[arg(long, conflicts_with_all = ["bipartite", "signed", "symmetrize"])]
    directed: bool,

    /// Allow negative weights, and find camps with positive edges within and negative ones between
    #[arg(long, conflicts_with = "bipartite")]
    signed: bool,

    /// Each row of a .npy, CSV, TSV, Parquet or Arrow file is a point, and the graph joins near neighbours
    #[arg(long, help_heading = "Points", conflicts_with_all = ["symmetrize", "keep_self_loops", "bipartite", "no_bipartite", "directed", "signed"])]
    points: bool,

    /// How many others each point is joined to
    #[arg(long, help_heading = "Points", requires = "points", value_name = "N", value_parser = count, default_value_t = NeighborOptions::default().neighbors)]
    neighbors: usize,

    /// How distance is measured
    #[arg(long, help_heading = "Points", requires = "points", default_value = "euclidean")]
    metric: Metric,
}

/// The attributes that are read with a graph.
#[derive(Clone, Copy, PartialEq)]
pub enum Keep {
    Nothing,
    Nodes,
    All,
}

impl Keep {
    /// Those that this format would write.
    pub fn for_writer(writer: Writer) -> Self {
        if writer.has_attributes() { Self::All } else { Self::Nothing }
    }
}

/// A graph's origin in points, with those if they can be drawn.
pub struct FromPoints {
    pub neighbors: NeighborGraph,
    pub plane: Option<Points>,
}

impl GraphArgs {
    pub fn keeps_self_loops(&self) -> bool {
        self.keep_self_loops
    }

    /// The graph in the form that these options would read back. Only `--bipartite` tells a matrix's rows from its columns, so
    /// without it a two-mode graph is written as its adjacency matrix.
    pub fn for_writing(&self, writer: Writer, graph: &Graph) -> Graph {
        let is_square = writer == Writer::MatrixMarket && graph.kind().rows().is_some() && !self.bipartite;
        if is_square { graph.undirected() } else { graph.clone() }
    }

    pub fn load(&self, context: &Context) -> anyhow::Result<Loaded> {
        Ok(self.load_keeping(Keep::Nothing, context)?.0)
    }

    /// With `--points`, the graph is that of the nearest neighbours.
    pub fn load_keeping(
        &self,
        keep: Keep,
        context: &Context,
    ) -> anyhow::Result<(Loaded, Option<FromPoints>)> {
        if let Some(option) = self.directed.then_some("--directed").or(self.signed.then_some("--signed"))
            && context.team.is_some()
        {
            return Err(Usage(format!("{option} does not work with --mpi")).into());
        }
        if !self.points {
            let options = ReadOptions {
                node_attributes: keep != Keep::Nothing,
                edge_attributes: keep == Keep::All,
                ..self.options()
            };
            return Ok((read_graph(&self.path, &options, context)?, None));
        }
        if context.team.is_some() {
            return Err(Usage(
                "--points does not work with --mpi; save the graph with `convert --points` first".into(),
            )
            .into());
        }
        let LoadedPoints { points, names, mut reading, attributes: nodes } =
            read_points(&self.path, &self.options(), context)?;
        let options =
            NeighborOptions { neighbors: self.neighbors, metric: self.metric, unweighted: self.unweighted };
        let (plane, attributes) =
            ((points.dimensions() == 2).then(|| points.clone()), Attributes { nodes, ..Default::default() });
        let (dimensions, neighbors) = (points.dimensions(), neighbor_graph(points, &options, context)?);
        reading.extend(text::neighbors(&neighbors, dimensions, self.metric));
        Ok((
            Loaded { graph: neighbors.graph.clone(), names, merged: Default::default(), reading, attributes },
            Some(FromPoints { neighbors, plane }),
        ))
    }

    fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.format,
            unweighted: self.unweighted,
            merging: Merging { symmetrize: self.symmetrize, keep_self_loops: self.keep_self_loops },
            separator: self.separator,
            header: (self.header || self.no_header).then_some(self.header),
            columns: self.columns.clone(),
            decimal: self.decimal,
            no_comments: self.no_comments,
            bipartite: (self.bipartite || self.no_bipartite).then_some(self.bipartite),
            directed: self.directed,
            signed: self.signed,
            ..Default::default()
        }
    }
}

#[derive(Args)]
#[command(next_help_heading = "Solving")]
pub struct SolverArgs {
    /// Seeds every random choice
    #[arg(long, default_value_t = 0)]
    pub seed: u64,

    /// The eigensolver
    #[arg(long, default_value = "lanczos")]
    solver: SolverName,

    /// Give up with status 3 after this many passes over the graph in one solve
    #[arg(long, value_name = "N", default_value_t = Request::<f64>::MAX_ITERATIONS, value_parser = count)]
    pub max_iterations: usize,

    /// Share the graph among the ranks of an MPI job: `mpirun -np N eigencut … --mpi`
    #[arg(long)]
    pub mpi: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum SolverName {
    Lanczos,
    Arpack,
}

impl SolverArgs {
    pub fn refuse_with_mpi(&self, option: &str, given: bool) -> Result<(), Usage> {
        if self.mpi && given { Err(Usage(format!("{option} does not work with --mpi"))) } else { Ok(()) }
    }

    pub fn solver(&self) -> Result<&'static dyn AnyPrecision, Usage> {
        self.refuse_with_mpi("--solver arpack", matches!(self.solver, SolverName::Arpack))?;
        match self.solver {
            SolverName::Lanczos => Ok(&Lanczos),
            #[cfg(feature = "arpack")]
            SolverName::Arpack => Ok(&eigencut_arpack::Arpack),
            #[cfg(not(feature = "arpack"))]
            SolverName::Arpack => Err(Usage(
                "this build has no ARPACK. Install it (on Debian: libarpack2-dev libopenblas-dev pkg-config), \
                 then build with `cargo build --release -p eigencut-cli --features arpack`"
                    .into(),
            )),
        }
    }
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().map_err(|_| "expected a number of seconds")?;
    Duration::try_from_secs_f64(seconds).map_err(|error| error.to_string())
}

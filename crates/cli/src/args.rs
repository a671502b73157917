//! Arguments that several commands share.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, FromArgMatches, ValueEnum};
use eigencut::eigen::{AnyPrecision, Lanczos, Request};
use eigencut::graph::read::{Decimal, Loaded, ReadOptions, Separator};
use eigencut::graph::{Format, Merging, Symmetrize};
use eigencut::{Context, read_graph};
use eigencut_lab::parse::count;

use crate::status::Usage;

#[derive(Args)]
#[command(next_help_heading = "Reading the graph")]
pub struct GraphArgs {
    /// The graph file, compressed or not, or - for standard input
    #[arg(value_name = "GRAPH", help_heading = None)]
    pub path: PathBuf,

    /// The kind of file [default: by its name and contents]
    #[arg(long)]
    format: Option<FormatName>,

    /// Ignore weights
    #[arg(long)]
    unweighted: bool,

    /// How the weights of u→v and v→u combine
    #[arg(long, default_value = "max", value_name = "RULE")]
    symmetrize: SymmetrizeName,

    /// Keep self-loops in the matrices. They never count in a metric
    #[arg(long)]
    keep_self_loops: bool,

    /// The source, target and perhaps weight columns, by name or by position from 1
    #[arg(long, value_delimiter = ',', value_name = "S,T[,W]")]
    columns: Vec<String>,

    /// What separates fields: one character, `tab`, or `space` for any run of blanks
    #[arg(long, value_parser = separator, value_name = "CHAR")]
    separator: Option<Separator>,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is an edge
    #[arg(long)]
    no_header: bool,

    /// The decimal mark of the weights
    #[arg(long, value_name = "MARK")]
    decimal: Option<DecimalName>,

    /// Read lines that start with # or % as edges
    #[arg(long)]
    no_comments: bool,

    /// The two columns, or a matrix's rows and columns, are different nodes: ids get L and R in front
    #[arg(long, conflicts_with = "no_bipartite")]
    bipartite: bool,

    /// An id is one node in both columns, whatever the header says
    #[arg(long)]
    no_bipartite: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatName {
    #[value(aliases = ["edgelist", "csv", "tsv"])]
    Edges,
    #[value(alias = "matrix-market")]
    Mtx,
    Metis,
    Gml,
    Graphml,
    Pajek,
    Ecsr,
    Parquet,
    #[value(alias = "feather")]
    Arrow,
    Npz,
    Gexf,
    Dimacs,
    Adjlist,
    Gdf,
    Sif,
}

#[derive(Clone, Copy, ValueEnum)]
enum SymmetrizeName {
    Max,
    Sum,
    Mean,
}

#[derive(Clone, Copy, ValueEnum)]
enum DecimalName {
    Point,
    Comma,
}

/// What these options for reading a graph mean, such as `--format=mtx`, or why they mean nothing.
pub fn read_options(flags: Vec<String>) -> Result<ReadOptions, String> {
    let command = GraphArgs::augment_args(clap::Command::new("eigencut").no_binary_name(true));
    let matches = command.try_get_matches_from(["-".into()].into_iter().chain(flags));
    let args = matches.and_then(|matches| GraphArgs::from_arg_matches(&matches));
    args.map(|args| args.options())
        .map_err(|error| error.to_string().trim_start_matches("error: ").split("\n\n").take(1).collect())
}

impl GraphArgs {
    pub fn load(&self, context: &Context) -> anyhow::Result<Loaded> {
        Ok(read_graph(&self.path, &self.options(), context)?)
    }

    fn options(&self) -> ReadOptions {
        let symmetrize = match self.symmetrize {
            SymmetrizeName::Max => Symmetrize::Max,
            SymmetrizeName::Sum => Symmetrize::Sum,
            SymmetrizeName::Mean => Symmetrize::Mean,
        };
        ReadOptions {
            format: self.format.map(|format| match format {
                FormatName::Edges => Format::EdgeList,
                FormatName::Metis => Format::Metis,
                FormatName::Mtx => Format::MatrixMarket,
                FormatName::Gml => Format::Gml,
                FormatName::Graphml => Format::GraphMl,
                FormatName::Pajek => Format::Pajek,
                FormatName::Ecsr => Format::Ecsr,
                FormatName::Parquet => Format::Parquet,
                FormatName::Arrow => Format::Arrow,
                FormatName::Npz => Format::Npz,
                FormatName::Gexf => Format::Gexf,
                FormatName::Dimacs => Format::Dimacs,
                FormatName::Gdf => Format::Gdf,
                FormatName::Sif => Format::Sif,
                FormatName::Adjlist => Format::AdjacencyList,
            }),
            unweighted: self.unweighted,
            merging: Merging { symmetrize, keep_self_loops: self.keep_self_loops },
            separator: self.separator,
            header: (self.header || self.no_header).then_some(self.header),
            columns: self.columns.clone(),
            decimal: self.decimal.map(|mark| match mark {
                DecimalName::Point => Decimal::Point,
                DecimalName::Comma => Decimal::Comma,
            }),
            no_comments: self.no_comments,
            bipartite: (self.bipartite || self.no_bipartite).then_some(self.bipartite),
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

fn separator(text: &str) -> Result<Separator, String> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(Separator::Byte(b'\t')),
        b"space" | b" " => Ok(Separator::Blanks),
        &[byte] if byte == b'\t' || byte.is_ascii_punctuation() && !b"\".+-".contains(&byte) => {
            Ok(Separator::Byte(byte))
        }
        _ => Err("expected a punctuation mark that cannot be part of a number, `tab` or `space`".into()),
    }
}

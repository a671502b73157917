//! `eigencut generate`.

use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::ArgGroup;
use eigencut::graph::write::{Writer, push, write_rows};
use eigencut::graph::{Graph, Names, extensions};
use eigencut::sbm::theory::{Standing, standing};
use eigencut::sbm::{BlockModel, Blocks, PowerLaw, Rates, Sample, Ties};
use eigencut_lab::parse::count;
use eigencut_report::text;

use super::convert::writer_for;
use crate::Session;
use crate::labels::separator_for;
use crate::outputs::{Outputs, check_extension};
use crate::status::Usage;

const EXAMPLES: &str = "\
Examples:
  eigencut generate sbm --nodes 1e6 --blocks 2 -a 6 -b 1 | eigencut cluster - -k 2
  eigencut generate sbm --nodes 1e5 --blocks 20 --degree-in 12 --degree-out 4 --power-law 2.5 -o g.ecsr --truth t.tsv
  eigencut generate sbm --sizes 300,700 --rates 0.1,0.01/0.01,0.05 -o g.txt
  eigencut generate sbm --nodes 3000 --directed --rates 0,0.01,0/0,0,0.01/0.01,0,0 | eigencut cluster - --directed";

/// Generate a random graph
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    kind: Kind,
}

#[derive(clap::Subcommand)]
enum Kind {
    Sbm(Sbm),
}

/// A stochastic block model, in which every pair of nodes is an independent draw
#[derive(clap::Args)]
#[command(after_help = EXAMPLES, allow_negative_numbers = true)]
#[command(group(ArgGroup::new("within").required(true).args(["a", "p", "degree_in", "rates"])))]
#[command(group(ArgGroup::new("between").args(["b", "q", "degree_out", "rates"])))]
struct Sbm {
    /// The number of nodes
    #[arg(long, value_name = "N", value_parser = count, required_unless_present = "sizes")]
    nodes: Option<usize>,

    /// The number of blocks, of equal size [default: 2]
    #[arg(long, value_name = "K", value_parser = count)]
    blocks: Option<usize>,

    /// The size of each block
    #[arg(long, value_delimiter = ',', value_parser = count, value_name = "N,N,…")]
    sizes: Vec<usize>,

    /// Let each node pick its block independently
    #[arg(long, conflicts_with = "sizes")]
    independent: bool,

    /// The probability within blocks is A·ln n/n
    #[arg(short, requires = "b", conflicts_with_all = ["q", "degree_out"])]
    a: Option<f64>,

    /// The probability between blocks is B·ln n/n
    #[arg(short)]
    b: Option<f64>,

    /// The probability within blocks
    #[arg(short, requires = "q", conflicts_with_all = ["b", "degree_out"])]
    p: Option<f64>,

    /// The probability between blocks
    #[arg(short)]
    q: Option<f64>,

    /// A node's mean number of neighbours in its own block
    #[arg(long, value_name = "D", requires = "degree_out", conflicts_with_all = ["b", "q"])]
    degree_in: Option<f64>,

    /// A node's mean number of neighbours in all other blocks
    #[arg(long, value_name = "D")]
    degree_out: Option<f64>,

    /// A matrix of probabilities, with / between its rows. It is symmetric, except with --directed or --bipartite
    #[arg(long, value_name = "P,P/P,P", value_parser = matrix)]
    rates: Option<Matrix>,

    /// Give the degrees a power law with this exponent
    #[arg(long, value_name = "EXPONENT")]
    power_law: Option<f64>,

    /// The ratio of the power law's largest value to its smallest
    #[arg(long, value_name = "RATIO", default_value_t = 100.0, requires = "power_law")]
    degree_range: f64,

    /// Draw each ordered pair. Degrees are then those of the arcs that leave a node
    #[arg(long, conflicts_with_all = ["signed", "bipartite"])]
    directed: bool,

    /// Make edges positive within blocks and negative between them
    #[arg(long, conflicts_with = "bipartite")]
    signed: bool,

    /// The chance that a sign is flipped
    #[arg(long, value_name = "P", default_value_t = 0.0, requires = "signed")]
    flips: f64,

    /// Make the nodes rows, and join them to columns. Degrees are then those of the rows
    #[arg(long)]
    bipartite: bool,

    /// The number of columns [default: that of the rows]
    #[arg(long, value_name = "N", value_parser = count, requires = "bipartite")]
    columns: Option<usize>,

    /// Number each block's nodes consecutively
    #[arg(long)]
    no_shuffle: bool,

    /// Seeds the graph
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Where the graph goes, in the format of its extension [default: an edge list on standard output]
    #[arg(short, long, value_name = "GRAPH")]
    output: Option<PathBuf>,

    /// Write each node's block
    #[arg(long, value_name = "FILE")]
    truth: Option<PathBuf>,
}

#[derive(Clone)]
struct Matrix(Vec<Vec<f64>>);

fn matrix(text: &str) -> Result<Matrix, std::num::ParseFloatError> {
    text.split(['/', ';'])
        .map(|row| row.split(',').map(|rate| rate.trim().parse()).collect())
        .collect::<Result<_, _>>()
        .map(Matrix)
}

impl Sbm {
    fn model(&self) -> anyhow::Result<(BlockModel, Ties)> {
        let nodes = self
            .nodes
            .unwrap_or_else(|| self.sizes.iter().fold(0, |total, &size| total.saturating_add(size)));
        let k = self.blocks.or(self.rates.as_ref().map(|matrix| matrix.0.len())).unwrap_or(2);
        let blocks = match self.sizes.len() {
            0 if self.independent => Blocks::Independent(k),
            0 => Blocks::Equal(k),
            given if self.blocks.is_some_and(|k| k != given) => {
                return Err(Usage(format!("--blocks is {k}, but --sizes lists {given}")).into());
            }
            _ => Blocks::Sizes(self.sizes.clone()),
        };
        let columns = self.columns.unwrap_or(nodes);
        let rates = match (
            self.a.zip(self.b),
            self.p.zip(self.q),
            self.degree_in.zip(self.degree_out),
            &self.rates,
        ) {
            (Some((a, b)), ..) => Rates::logarithmic(a, b, columns)?,
            (_, Some((p, q)), ..) => Rates::Planted { p, q },
            (_, _, Some((inside, outside)), _) => {
                Rates::from_degrees(inside, outside, columns, &blocks.scaled(columns))?
            }
            (.., Some(matrix)) => Rates::Matrix(matrix.0.clone()),
            _ => {
                return Err(Usage(
                    "give the rates as -a and -b, -p and -q, --degree-in and --degree-out, or --rates".into(),
                )
                .into());
            }
        };
        let power_law = self.power_law.map(|exponent| PowerLaw { exponent, range: self.degree_range });
        let ties = match self {
            Self { directed: true, .. } => Ties::Directed,
            Self { signed: true, .. } => Ties::Signed { flips: self.flips },
            Self { bipartite: true, .. } => Ties::TwoMode { columns },
            _ => Ties::Undirected,
        };
        Ok((BlockModel { nodes, blocks, rates, power_law, shuffle: !self.no_shuffle }, ties))
    }
}

pub fn run(Args { kind: Kind::Sbm(args) }: &Args, session: &Session) -> anyhow::Result<()> {
    let ((model, ties), path) = (args.model()?, args.output.as_deref().unwrap_or(Path::new("-")));
    check_extension(args.truth.as_ref(), &["tsv", "csv"])?;
    let (writer, mut outputs) = (writer_for(path)?, Outputs::new([])?);
    let (graph_to, truth_to) = (outputs.claim(path)?, outputs.claim_optional(args.truth.as_ref())?);
    let began = Instant::now();
    let sample = model.sample_with(ties, args.seed)?;
    session.tell(&describe(&model, ties, &sample));

    if let Writer::EdgeList(separator) = writer {
        // At the head of a pipe, the next command shows the progress.
        let context = if args.output.is_some() { session.context } else { Default::default() };
        outputs.write(&graph_to, |out| sample.write_edges(out, separator, &context))?;
    } else {
        session.context.begin("generating", None);
        let graph = sample.graph()?;
        session.tell(&format!(
            "Drew {} edges in {:.3} s\n",
            text::thousands(graph.edge_count()),
            began.elapsed().as_secs_f64()
        ));
        // Matrix Market numbers rows and columns as they stand.
        let (graph, names) = match graph.kind().rows().filter(|_| writer != Writer::MatrixMarket) {
            Some(rows) => named_by_side(&graph, rows)?,
            None => (graph.clone(), Names::counting(0, graph.node_count())),
        };
        outputs.write(&graph_to, |out| writer.write(out, &graph, &names))?;
    }
    if let Some((to, path)) = truth_to.as_ref().zip(args.truth.as_ref()) {
        let (blocks, separator) = (sample.blocks(), char::from(separator_for(&extensions(path).0)));
        outputs.write(to, |out| {
            write_rows(out, blocks.len(), 1 << 14, |node, row| {
                let (side, number) = match node.checked_sub(model.nodes) {
                    Some(column) => ("R", column),
                    None => (if args.bipartite { "L" } else { "" }, node),
                };
                push(row, format_args!("{side}{number}{separator}{}\n", blocks[node]))
            })
        })?;
    }
    outputs.commit()
}

/// A two-mode graph as it is read from its edge list, where the order of the names is that of text.
fn named_by_side(graph: &Graph, rows: usize) -> anyhow::Result<(Graph, Names)> {
    let sizes = [rows, graph.node_count() - rows];
    let (names, nodes) =
        &Names::counting(0, sizes[0].max(sizes[1])).with_sides(|side, node| node < sizes[side]);
    let ends = (0..rows)
        .flat_map(|row| graph.edges(row).map(move |(column, _)| [nodes[0][row], nodes[1][column - rows]]));
    let sorted = Graph::from_edges(names.len(), &Vec::from_iter(ends))?.to_kind(graph.kind());
    Ok((sorted.expect("the rows stay first"), names.clone()))
}

fn describe(model: &BlockModel, ties: Ties, sample: &Sample) -> String {
    let (n, k) = (model.nodes, model.blocks.count());
    let mut text = format!("Block model: {} nodes, {} blocks", text::thousands(n), text::thousands(k));
    if let Rates::Planted { p, q } = model.rates {
        text += &format!(", p = {p:.4e}, q = {q:.4e}");
    }
    if ties != Ties::Undirected {
        return text + "\n";
    }
    let Some(Standing { exact_recovery, signal_to_noise }) = standing(model, sample) else {
        return text + "\nThresholds: not worked out for one block, or for over 100 unequal ones\n";
    };
    let side = |ratio: f64| if ratio > 1.0 { "above" } else { "below" };
    let is_symmetric = matches!(
        (&model.blocks, &model.rates),
        (Blocks::Equal(_) | Blocks::Independent(_), Rates::Planted { .. })
    );
    text += &match exact_recovery {
        Some(ratio) if is_symmetric => {
            format!(
                "\nExact recovery: {} the threshold (|√a − √b| = {:.3}, against √{k} = {:.3})",
                side(ratio),
                (ratio * k as f64).sqrt(),
                (k as f64).sqrt()
            )
        }
        Some(ratio) => format!(
            "\nExact recovery: {} the threshold (Chernoff–Hellinger divergence {ratio:.3}, against 1)",
            side(ratio)
        ),
        None => "\nExact recovery: not worked out under degree correction".into(),
    };
    text + &format!(
        "\nDetection: {} the Kesten–Stigum bound (signal to noise {signal_to_noise:.3}, against 1)\n",
        side(signal_to_noise)
    )
}

//! `eigencut eigen`.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use eigencut::clustering::{GraphOperator, Matrix};
use eigencut::eigen::{Accuracy, Block, Error, Request, Solution, Which, solve_with};
use eigencut::graph::Kind;
use eigencut_lab::parse::count;
use eigencut_report::text;
use serde_json::json;

use crate::Session;
use crate::args::{GraphArgs, SolverArgs};
use crate::labels::{VECTORS, write_vectors};
use crate::outputs::{self, Outputs};
use crate::ranks::traffic;

const EXAMPLES: &str = "\
Examples:
  eigencut eigen edges.txt -k 10
  eigencut eigen edges.txt -k 3 --operator laplacian --vectors vectors.npy --json";

/// Compute eigenvalues and eigenvectors of a graph's matrix
///
/// Every copy of a repeated eigenvalue is found, and each residual ‖Av − λv‖ is measured on the matrix itself. With
/// --bipartite or --directed, the largest eigenvalues are the singular values.
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The number of eigenvalues
    #[arg(short, value_name = "N", value_parser = count)]
    k: usize,

    /// The matrix
    #[arg(long, default_value = "adjacency")]
    operator: OperatorName,

    /// The end of the spectrum [default: the one that holds the communities]
    #[arg(long)]
    which: Option<WhichName>,

    /// The largest residual, relative to the matrix's norm. Relative to its eigenvalue, it is at most the root of this
    #[arg(long, default_value = "1e-8", value_name = "T", value_parser = tolerance)]
    tol: f64,

    /// Write the eigenvectors, as TSV or .npy. The largest entry of each is positive
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    graph: GraphArgs,

    #[command(flatten)]
    pub solver: SolverArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum OperatorName {
    /// A
    Adjacency,
    /// D^-1/2 A D^-1/2
    Normalized,
    /// The same with the mean degree added to D
    Regularized,
    /// D - A
    Laplacian,
    /// (r² - 1)I - rA + D
    Bethe,
}

#[derive(Clone, Copy, ValueEnum)]
enum WhichName {
    Largest,
    Smallest,
    Magnitude,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&tolerance| tolerance > 0.0 && tolerance < 1.0)
        .ok_or("expected a number between 0 and 1")
}

pub fn run(args: &Args, session: &Session) -> anyhow::Result<()> {
    let (solver, context) = (args.solver.solver()?, &session.context);
    let mut outputs = Outputs::new([&args.graph.path])?.among(session.ranks);
    outputs::check_extension(args.vectors.as_ref(), &VECTORS)?;
    let values_to = outputs.claim(Path::new("-"))?;
    let vectors_to = outputs.claim_optional(args.vectors.as_ref())?;
    let matrix = match args.operator {
        OperatorName::Adjacency => Matrix::Adjacency,
        OperatorName::Normalized => Matrix::Normalized,
        OperatorName::Regularized => Matrix::Regularized(1.0),
        OperatorName::Laplacian => Matrix::Laplacian,
        OperatorName::Bethe => Matrix::Bethe,
    };
    let which = args.which.map_or(matrix.community_end(), |which| match which {
        WhichName::Largest => Which::Largest,
        WhichName::Smallest => Which::Smallest,
        WhichName::Magnitude => Which::Magnitude,
    });
    let SolverArgs { seed, max_iterations, .. } = args.solver;
    let request = Request {
        which,
        accuracy: Accuracy::Digits(args.tol),
        seed,
        max_iterations,
        ..Request::largest(args.k)
    };

    // The solver watches the clock itself, and can then say how far it got.
    let loaded = args.graph.load(&eigencut::Context { deadline: None, ..*context })?;
    context.begin("solving", None);
    let mut result =
        solve_with::<f64>(solver, &GraphOperator::new(&loaded.graph, matrix, context), &request, context);
    let seconds = session.progress.seconds();
    if vectors_to.is_some() {
        result = result.map(|found| Solution { vectors: found.vectors.gathered(context), ..found });
    }
    if !session.ranks.leads() {
        return Ok(result.map(drop)?);
    }
    session.progress.begin_writing();
    let (values, residuals, products) = match &result {
        Ok(found) => (&found.values, &found.residuals, found.products),
        Err(Error::NotConverged(reached)) => (&reached.values, &reached.residuals, reached.products),
        Err(error) => return Err(error.clone().into()),
    };
    let rows = values
        .iter()
        .zip(residuals)
        .zip(1..)
        .map(|((value, residual), index)| format!("{index}\t{value:?}\t{residual:.2e}\n"));
    let table = "index\tvalue\tresidual\n".to_owned() + &rows.collect::<String>();
    let mut json = json!({ "values": values, "residuals": residuals, "converged": result.is_ok(), "products": products });
    let traffic = traffic(session.ranks);
    outputs::merge(&mut json, traffic.1);
    let json = outputs::json(&json);

    if result.is_ok() || args.json {
        outputs.write(&values_to, |out| out.write_all(if args.json { &json } else { &table }.as_bytes()))?;
    } else {
        session.tell(&format!("Not converged. These are only approximations:\n{table}"));
    }
    let found = result?;
    if let Some((to, path)) = vectors_to.as_ref().zip(args.vectors.as_ref()) {
        let vectors = if loaded.graph.kind() == Kind::Directed {
            singular_vectors(&found.vectors)
        } else {
            found.vectors
        };
        outputs.write(to, |out| write_vectors(out, path, &loaded.names, &vectors))?;
    }
    outputs.commit()?;
    let solving = seconds.last().map_or(0.0, |stage| stage.1);
    session.tell(&format!(
        "{}{}Converged after {} products in {solving:.3} s\n",
        text::input(&loaded),
        traffic.0,
        text::thousands(products)
    ));
    Ok(())
}

/// The left singular vectors and then the right ones, from the eigenvectors of a directed graph's cover.
fn singular_vectors(cover: &Block<f64>) -> Block<f64> {
    let nodes = cover.rows() / 2;
    Block::from_rows(nodes, 2 * cover.width(), |node, row| {
        let entries = cover.row(node).iter().chain(cover.row(nodes + node));
        row.iter_mut().zip(entries).for_each(|(to, entry)| *to = std::f64::consts::SQRT_2 * entry);
    })
}

//! The whole method.

use eigencut_graph::{Components, Graph, Kind};
use eigencut_runtime::{Context, memory};

use crate::join::{Layout, join};
use crate::levels::levels;
use crate::plan::{Parts, Plan};
use crate::prepare::prepare;
use crate::share::lay_out;
use crate::trace::Recorder;
use crate::{Choice, Clustering, Error, Method, Options, Step, UNASSIGNED, sign};

/// Clusters `graph`. The result depends on the graph, the options and the seed, and not on the threads.
///
/// If a team holds the graph, every member calls this, and all get the whole result.
pub fn cluster(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
    let (context, recorder) = (&Context { team: graph.team(), ..*context }, Recorder::start());
    options.check()?;
    if graph.kind() == Kind::Directed && options.method != Method::Auto {
        return Err(Error::Options("a directed graph needs the method `auto`"));
    }
    if graph.edge_count() == 0 {
        return Err(Error::NoEdges { nodes: graph.node_count() });
    }
    // Every route keeps a few arrays over the nodes.
    memory::require(48 * graph.node_count() as u64)?;
    let mut found = match options.method {
        Method::Sign => by_sign(graph, options, context)?,
        _ => by_components(graph, options, &recorder, context)?,
    };
    recorder.extend(std::mem::take(&mut found.trace.steps));
    recorder.record(Step::Join { k: found.sizes.len() });
    if options.keep_levels {
        found.levels = levels(graph, &found, options.seed, context)?;
        recorder.record(Step::Levels { count: found.levels.len() });
    }
    found.trace.steps = recorder.into_steps();
    Ok(found)
}

pub(crate) fn by_components(
    graph: &Graph,
    options: &Options,
    recorder: &Recorder,
    context: &Context,
) -> Result<Clustering, Error> {
    // Prepare: temper the weights, and find the components.
    let prepared = prepare(graph, options, context);
    recorder.record(Step::Prepare {
        components: prepared.components.sizes.len(),
        tempered_edges: prepared.tempered_edges,
    });

    // Choose or cut: each component finds its groups by a sketch, by merging or from eigenvectors. A given k is shared out.
    // Finish: their confidence, the maximum size, eigenvalues and coordinates.
    let plan = Plan::new(&prepared, options, context);
    let Parts { counts, parts, reason } = match options.k {
        Some(k) => plan.with_k(k),
        None => plan.without_k(),
    }?;

    // Join: the clusters of all components, numbered by size.
    let found = join(&prepared.components, lay_out(&prepared, &counts), parts, options)?;
    Ok(Clustering { choice: reason.map(|reason| Choice { k: counts[0], reason }), ..found })
}

/// The sign method takes the graph as it is, whatever its components.
fn by_sign(graph: &Graph, options: &Options, context: &Context) -> Result<Clustering, Error> {
    if context.team.is_some() {
        return Err(Error::SignNeedsWhole);
    }
    let part = sign::split(&graph.with_unit_mean_weight(), options, context)?;
    let mut assigned = Components { labels: vec![1; graph.node_count()], sizes: vec![part.nodes.len()] };
    part.nodes.iter().for_each(|&node| assigned.labels[node as usize] = 0);
    join(&assigned, Layout { firsts: vec![0, UNASSIGNED], k: 2, findings: Vec::new() }, vec![part], options)
}

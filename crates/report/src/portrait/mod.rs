//! Pictures of one clustering. Their size in bytes is bounded, whatever the graph's.

mod adjacency;
mod drawing;
mod embedding;
mod points;

use eigencut::{Clustering, Graph, UNASSIGNED};

use crate::Nodes;
use crate::plot::{Axis, BLACK, Error, Marks, Panel, figure};

pub use self::drawing::drawing;

/// The most nodes that are drawn, and the most that are named.
const DRAWN: usize = 2000;
const NAMED: usize = 40;

/// A figure, with what a reader must know about it.
pub struct Picture {
    /// A word that identifies it.
    pub name: &'static str,
    /// An `<svg>` element.
    pub svg: String,
    /// Plain text.
    pub caption: String,
}

/// Those of the pictures that make sense for this result, which should have kept its embedding.
pub fn pictures(graph: &Graph, nodes: &Nodes, found: &Clustering) -> Result<Vec<Picture>, Error> {
    let panels = [
        nodes.places.map_or_else(
            || ("graph", small_graph(graph, nodes, found)),
            |places| ("points", Some(points::scatter(places, found))),
        ),
        ("adjacency", Some(adjacency::heat_map(graph, found))),
        ("embedding", embedding::view(found)),
        ("eigenvalues", eigenvalues(found)),
        ("confidence", Some(confidence(found))),
    ];
    panels
        .into_iter()
        .filter_map(|(name, panel)| Some((name, panel?)))
        .map(|(name, (panel, caption))| Ok(Picture { name, svg: figure(&[panel], "")?, caption }))
        .collect()
}

fn small_graph(graph: &Graph, nodes: &Nodes, found: &Clustering) -> Option<(Panel, String)> {
    if graph.node_count() > DRAWN {
        return None;
    }
    let name = |node: usize| nodes.short_name(node, 16);
    let panel =
        drawing("The graph", graph, found, (graph.node_count() <= NAMED).then_some(&name), |_| String::new());
    let mut caption =
        "Edges between clusters pull less than the others, which sets the clusters apart.".to_owned();
    if let stride @ 2.. = drawing::stride(graph) {
        caption += &format!(" One edge in {stride} is drawn.");
    }
    Some((panel, caption))
}

fn eigenvalues(found: &Clustering) -> Option<(Panel, String)> {
    let caption = match found.noise_edge {
        Some(_) => {
            "Estimates for the normalised adjacency matrix of the largest component that was cut, from the walk \
             between its clusters."
        }
        None => {
            "The method's matrix, on the largest component that was cut, as far as the solver resolved it. A gap \
                 at the line supports this k."
        }
    };
    Some((spectrum("Eigenvalues", &found.eigenvalues, found.cut_into, found.noise_edge)?, caption.into()))
}

fn spectrum(title: &str, values: &[f64], k: usize, noise: Option<f64>) -> Option<Panel> {
    values.first()?;
    let x = Axis::linear("rank", 0.0..values.len().max(k) as f64 + 1.0).whole();
    let y = Axis::around("eigenvalue", values.iter().copied().chain(noise));
    let mark = Marks::Dashed([y.range.start, y.range.end].map(|y| (k as f64 + 0.5, y)).into());
    let edge = noise.map(|noise| Marks::Line([x.range.start, x.range.end].map(|x| (x, noise)).into()));
    let points = if values.len() <= 1000 { Marks::Discs } else { Marks::Line };
    let mut series = vec![mark.series(format!("k = {k}"), BLACK)];
    series.extend(edge.map(|edge| edge.series("edge of the noise", 1)));
    series.push(points((1..).map(f64::from).zip(values.iter().copied()).collect()).series("", 0));
    Some(Panel::new(title, x, y, series))
}

fn confidence(found: &Clustering) -> (Panel, String) {
    const BINS: f64 = 20.0;
    let mut bars: Vec<_> = (0..BINS as u32).map(|bin| ((f64::from(bin) + 0.5) / BINS, 0.0)).collect();
    for (_, &confidence) in found.labels.iter().zip(&found.confidence).filter(|node| *node.0 != UNASSIGNED) {
        bars[(f64::from(confidence) * BINS).min(BINS - 1.0) as usize].1 += 1.0;
    }
    let y = Axis::log("nodes", bars.iter().map(|bar| bar.1).chain([0.7]));
    let series = vec![Marks::Bars(0.92 / BINS, bars).series("", 0)];
    let caption = "The chance that a node would stay with its cluster if the graph were observed again. The scale is \
                   logarithmic.";
    (Panel::new("Confidence", Axis::linear("confidence", 0.0..1.0), y, series), caption.into())
}

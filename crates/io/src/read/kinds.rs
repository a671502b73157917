//! Making the kind of graph that was asked for.

use eigencut_graph::{
    BuildError, EdgeSource, Graph, Kind, Merged, Merging, Symmetrize, build_directed, build_shared,
    build_signed,
};
use eigencut_runtime::{Context, first_where};

use super::error::Fault;
use super::{Loaded, ReadOptions};

impl ReadOptions {
    /// Fails if the options contradict each other, whatever the file.
    pub fn check(&self) -> Result<(), &'static str> {
        let kinds = [self.bipartite == Some(true), self.directed, self.signed];
        if kinds.into_iter().filter(|&asked| asked).count() > 1 {
            return Err("a graph is only one of bipartite, directed and signed");
        }
        if self.directed && self.merging.symmetrize != Symmetrize::Max {
            return Err("a directed graph is not symmetrised");
        }
        Ok(())
    }

    pub(super) fn layers(&self) -> Option<Kind> {
        self.directed.then_some(Kind::Directed).or(self.signed.then_some(Kind::Signed))
    }
}

/// `undirected` is the rule for opposite entries, if the file says that they have no directions.
pub fn build_as_asked(
    nodes: usize,
    source: impl EdgeSource,
    undirected: Option<Symmetrize>,
    options: &ReadOptions,
    team: &Context,
) -> Result<(Graph, Merged), BuildError> {
    let merging = Merging { symmetrize: undirected.unwrap_or(options.merging.symmetrize), ..options.merging };
    match options.layers() {
        Some(Kind::Signed) => build_signed(nodes, source, merging),
        Some(_) if undirected.is_none() => build_directed(nodes, source, merging),
        kind => {
            let (graph, merged) = build_shared(nodes, source, merging, team)?;
            Ok((kind.and_then(|kind| graph.to_kind(kind)).unwrap_or(graph), merged))
        }
    }
}

/// A stored graph keeps its kind, but an undirected one may be taken as directed or signed.
pub fn as_asked(graph: Graph, options: &ReadOptions) -> Result<Graph, Fault> {
    let refuse = |asked: &str| {
        Err(Fault::new(format!("this graph was stored as {}, so leave out --{asked}", graph.kind().name())))
    };
    match (graph.kind(), options.layers()) {
        (stored, _) if options.bipartite == Some(true) && stored.rows().is_none() => refuse("bipartite"),
        (Kind::Undirected, Some(asked)) => Ok(graph.to_kind(asked).unwrap_or(graph)),
        (stored, Some(asked)) if stored != asked => refuse(asked.name()),
        _ => Ok(graph),
    }
}

impl Loaded {
    /// A graph whose names have `L` and `R` in front, as a two-mode one unless it has directions or signs.
    pub(super) fn with_sides(mut self) -> Self {
        let rows = first_where(0..self.names.len(), |node| self.names.get(node).starts_with(b"R"));
        if !self.graph.kind().has_layers() {
            self.graph = self.graph.to_kind(Kind::TwoMode { rows }).unwrap_or(self.graph);
        }
        self.reading.push("bipartite, so ids get L or R in front".into());
        self
    }
}

/// A remark for a file that declares directions, if they were dropped and most arcs have no opposite.
pub fn lost_directions(graph: &Graph, merged: &Merged) -> Option<String> {
    (graph.kind() == Kind::Undirected && graph.edge_count() > 3 * merged.duplicates_merged)
        .then(|| "most arcs have no opposite, and --directed would use their directions".into())
}

//! From the parsed pieces of an edge list to its graph, with the checks that need the whole file.

use std::sync::{Mutex, MutexGuard};

use eigencut_graph::names::plain_number;
use eigencut_graph::{EdgeSource, Edges, Names, Symmetrize};
use eigencut_runtime::Context;
use rayon::prelude::*;

use super::audit::audit;
use super::banner::Meaning;
use super::layout::{Layout, Weights};
use super::modes::Modes;
use super::{Ids, Piece};
use crate::attributes::Attributes;
use crate::read::declared::check_nodes;
use crate::read::error::Fault;
use crate::read::kinds::{build_as_asked, lost_directions};
use crate::read::numbering::{rank_numbers, rename};
use crate::read::sides::Sides;
use crate::read::table::Passed;
use crate::read::vocabulary::Vocabulary;
use crate::read::{Loaded, ReadOptions, not_for_a_team};

pub fn assemble(
    mut pieces: Vec<Piece>,
    vocabularies: Vec<Vocabulary>,
    passed: &Passed,
    layout: &Layout,
    options: &ReadOptions,
    context: &Context,
) -> Result<Loaded, Fault> {
    let (banner, with_rows) = (layout.banner, |fault: Fault| fault.and(&layout.table.shown));
    let rows = context.count(pieces.iter().map(|piece| piece.len).sum());
    if rows == 0 {
        return Err(Fault::new(match passed.suspects {
            [None, None] => "the file has no edges",
            _ => "the file has no edges, only comments; if its names start with # or %, use --no-comments",
        }));
    }
    layout.check_declared(rows)?;
    context.begin("building the graph", None);
    let mut names = number_nodes(&mut pieces, vocabularies, context)?;
    refuse_lost_edges(passed, layout, &names).map_err(with_rows)?;
    let remark = audit(&names)?;

    let ends = &mut Vec::from_iter(pieces.iter_mut().map(|piece| piece.ends[..piece.len].as_flattened_mut()));
    let declared =
        banner.nodes.map(|counts| declare(ends, &mut names, counts, rows)).transpose()?.unwrap_or_default();
    let sides = two_modes(ends, &names, layout, context).map_err(with_rows)?;
    if let Some(sides) = &sides {
        names = sides.separate(ends, &names, declared)?;
    }
    let attributes = attributes(&mut pieces, layout);
    if layout.weights == Weights::Konect && banner.meaning == Meaning::Changes {
        if context.team.is_some() {
            return Err(not_for_a_team("a dynamic KONECT file"));
        }
        pieces = vec![remaining(pieces, banner.undirected)];
    }
    let undirected = banner.undirected.then_some(Symmetrize::Sum);
    let (graph, merged) = build_as_asked(names.len(), Pieces::new(pieces), undirected, options, context)?;
    let loaded = Loaded { graph, names, merged, reading: layout.describe(), attributes };
    let Loaded { graph, names, mut reading, attributes, .. } =
        if sides.is_some() { loaded.with_sides() } else { loaded };

    reading.extend(lost_directions(&graph, &merged).filter(|_| banner.directed));
    reading.extend((passed.comments > 0).then(|| format!("comment lines: {}", passed.comments)));
    reading.extend((passed.headers > 0).then(|| format!("repeats of the header: {}", passed.headers)));
    if let Some(first_row) = &layout.first_row {
        reading.extend(first_row.judge(&graph, &names, rows, context).map_err(with_rows)?);
    }
    if !layout.is_chosen && layout.table.data_columns().len() > 3 && 2 * merged.self_loops_dropped > rows {
        let message = "most rows have the same node twice, so a node may span several columns. Join those into one, or \
                       name the columns of the nodes with --columns";
        return Err(with_rows(Fault::new(message)));
    }
    reading.extend(remark);
    Ok(Loaded { graph, names, merged, reading, attributes })
}

/// Comments that would do as edges are dropped only where nothing suggests that they are.
fn refuse_lost_edges(passed: &Passed, layout: &Layout, names: &Names) -> Result<(), Fault> {
    let has_header = layout.table.lines().is_some_and(|lines| lines.header.is_some());
    let could_be_names = passed.like_data > 1 && !names.are_integers();
    let is_likely = |mark: u8| has_header || could_be_names || names.any_starts_with(mark);
    passed
        .suspects
        .iter()
        .zip(b"#%")
        .find_map(|(fault, &mark)| fault.clone().filter(|_| is_likely(mark)))
        .map_or(Ok(()), Err)
}

/// Takes the cells of the other columns.
fn attributes(pieces: &mut [Piece], layout: &Layout) -> Attributes {
    let mut columns = Vec::from_iter(layout.attributes.iter().map(|&column| layout.table.attribute(column)));
    let mut ends = Vec::new();
    for piece in pieces.iter_mut().filter(|piece| !piece.cells.is_empty()) {
        for (at, cell) in std::mem::take(&mut piece.cells).into_iter().enumerate() {
            columns[at % layout.attributes.len()].push(ends.len() + at / layout.attributes.len(), cell);
        }
        ends.extend_from_slice(&piece.ends);
    }
    Attributes { edges: columns.into_iter().collect(), ends, ..Default::default() }
}

/// The sides, if the two columns number different nodes. Fails if the columns were guessed wrongly, or if that is unclear.
fn two_modes(
    ends: &[&mut [u32]],
    names: &Names,
    layout: &Layout,
    team: &Context,
) -> Result<Option<Sides>, Fault> {
    if layout.modes == Modes::One && layout.rival.is_none() {
        return Ok(None);
    }
    let sides = Sides::of(ends, names.len(), team);
    if let Some(rival) = layout.rival.as_ref().filter(|rival| sides.overlap() < rival.least_overlap) {
        return Err(rival.fault.clone());
    }
    match layout.modes {
        // Ids that collide meet in one row now and then, whereas a node is seldom tied to itself.
        Modes::Unknown if sides.loops > 0 && names.are_integers() => Err(layout.table.header_fault(
            "are these two kinds of node? Some rows have the same id in both columns. Say which with --bipartite or --no-bipartite",
        )),
        Modes::Two => Ok(Some(sides)),
        Modes::Named if sides.overlap() > 0.0 => Ok(Some(sides)),
        _ => Ok(None),
    }
}

/// Adds the nodes without edges, if the ids lie within the declared `counts`. Returns those if so.
fn declare(
    ends: &mut [&mut [u32]],
    names: &mut Names,
    counts: [usize; 2],
    rows: usize,
) -> Result<[usize; 2], Fault> {
    let nodes = counts[0].max(counts[1]);
    let indices: Option<Vec<u32>> = names
        .iter()
        .map(|name| plain_number(&name)?.checked_sub(1).filter(|&node| (node as usize) < nodes))
        .collect();
    let Some(indices) = indices else { return Ok([0; 2]) };
    if names.len() < nodes {
        check_nodes(nodes, rows)?;
        rename(ends, |node| indices[node as usize]);
        *names = Names::counting(1, nodes);
    }
    Ok(counts)
}

/// The edges that were added more often than removed.
fn remaining(pieces: Vec<Piece>, undirected: bool) -> Piece {
    let pair = |&[u, v]: &[u32; 2]| if undirected { [u.min(v), u.max(v)] } else { [u, v] };
    let mut changes = Vec::from_iter(
        pieces.iter().flat_map(|piece| piece.ends[..piece.len].iter().map(pair).zip(&piece.weights)),
    );
    changes.par_sort_unstable_by_key(|change| change.0);
    let is_there = |changes: &&[([u32; 2], &f64)]| changes.iter().map(|change| change.1).sum::<f64>() > 0.0;
    let ends =
        Vec::from_iter(changes.chunk_by(|a, b| a.0 == b.0).filter(is_there).map(|changes| changes[0].0));
    Piece::new(ends, Vec::new(), Ids::Numbers { largest: u32::MAX })
}

/// Replaces the ids in every piece by node indices.
fn number_nodes(
    pieces: &mut [Piece],
    mut vocabularies: Vec<Vocabulary>,
    team: &Context,
) -> Result<Names, Fault> {
    let (mut numbers, mut largest) = (Vec::new(), 0);
    let mut words: Vec<Vec<&mut [u32]>> = vocabularies.iter().map(|_| Vec::new()).collect();
    for piece in pieces.iter_mut().filter(|piece| piece.len > 0) {
        let ids = piece.ends[..piece.len].as_flattened_mut();
        match piece.ids {
            Ids::Words { thread } => words[thread].push(ids),
            Ids::Numbers { largest: here } => {
                numbers.push(ids);
                largest = largest.max(here);
            }
        }
    }
    if team.count(words.iter().map(Vec::len).sum()) == 0 {
        return Ok(rank_numbers(&mut numbers, largest, team));
    }
    let numeric_names = rank_numbers(&mut numbers, largest, &team.alone());
    let mut spelled = Vocabulary::default();
    numeric_names.iter().try_for_each(|name| spelled.insert(&name).map(drop))?;
    vocabularies.push(spelled);
    words.push(numbers);
    vocabularies.extend(team.team.map(|team| Vocabulary::of_team(&vocabularies, team)).transpose()?);
    let (names, nodes) = Vocabulary::merge(&vocabularies)?;
    words.iter_mut().zip(nodes).for_each(|(ids, nodes)| rename(ids, |word| nodes[word as usize]));
    Ok(names)
}

/// Each piece is visited by one thread, which then drops it.
struct Pieces {
    pieces: Vec<Mutex<Option<Piece>>>,
    edges: usize,
    weighted: bool,
}

impl Pieces {
    fn new(pieces: Vec<Piece>) -> Self {
        Self {
            edges: pieces.iter().map(|piece| piece.len).sum(),
            weighted: pieces.iter().any(|piece| !piece.weights.is_empty()),
            pieces: pieces.into_iter().map(|piece| Mutex::new(Some(piece))).collect(),
        }
    }

    fn lock(&self, piece: usize) -> MutexGuard<'_, Option<Piece>> {
        self.pieces[piece].lock().expect("no thread panics while building")
    }
}

impl EdgeSource for Pieces {
    fn pieces(&self) -> usize {
        self.pieces.len()
    }

    fn estimate(&self) -> usize {
        self.edges
    }

    fn weighted(&self) -> bool {
        self.weighted
    }

    fn visit(&self, piece: usize, edge: impl FnMut(u32, u32, f64)) {
        if let Some(Piece { ends, len, weights, .. }) = &*self.lock(piece) {
            Edges { ends, weights: Some(&weights[..]).filter(|weights| !weights.is_empty()) }
                .visit_range(0..*len, edge);
        }
    }

    fn release(&self, piece: usize) {
        *self.lock(piece) = None;
    }
}

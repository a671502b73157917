//! Edge lists. Threads take chunks of lines in turn; each tries the fast numeric parser, then the general one.

mod audit;
mod banner;
mod columns;
mod general;
mod layout;
mod numeric;

use std::sync::{Mutex, MutexGuard};

use eigencut_runtime::{Buffer, Context};
use rayon::prelude::*;

use self::layout::Layout;
use super::error::Fault;
use super::input::Input;
use super::vocabulary::{Vocabulary, rank_numbers, rename};
use super::{Loaded, ReadOptions};
use crate::build::build_shared;
use crate::{EdgeSource, Edges, Names};

/// The edges of one chunk.
struct Piece {
    ends: Buffer<[u32; 2]>,
    len: usize,
    /// Empty if the chunk gave none.
    weights: Vec<f64>,
    ids: Ids,
    lines: u64,
    passed: Passed,
}

/// What the numbers in [`Piece::ends`] are.
#[derive(Clone, Copy)]
enum Ids {
    /// The ids themselves, up to this one.
    Numbers { largest: u32 },
    /// Indices into this thread's vocabulary.
    Words { thread: usize },
}

/// The lines that held no edge, other than empty ones.
#[derive(Default)]
struct Passed {
    comments: usize,
    headers: usize,
    /// The first comments with `#` and with `%` that would do as edges.
    suspects: [Option<Fault>; 2],
}

pub fn read(mut input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let layout = Layout::detect(input.head()?, options)?;
    let above = input.take(layout.data_offset);
    if let Some(team) = context.team {
        if layout.quoted && input.head()?.contains(&b'"') {
            return Err(super::not_for_a_team("an edge list with quoted fields"));
        }
        input.keep_share(team);
    }
    let (mut passed, lines_above) = general::pass_over(&above, &layout)?;
    let (mut pieces, vocabularies) = parse_chunks(input, &layout, lines_above, &mut passed, context)?;

    let rows = context.count(pieces.iter().map(|piece| piece.len).sum());
    if rows == 0 {
        return Err(Fault::new(match passed.suspects {
            [None, None] => "the file has no edges",
            _ => "the file has no edges, only comments; if its names start with # or %, use --no-comments",
        }));
    }
    layout.check_declared(rows)?;
    context.begin("building the graph", None);
    let names = number_nodes(&mut pieces, vocabularies, context)?;
    if let Some(suspect) = passed
        .suspects
        .into_iter()
        .zip(b"#%")
        .find_map(|(fault, &mark)| fault.filter(|_| names.any_starts_with(mark)))
    {
        return Err(suspect);
    }
    let remark = audit::audit(&names)?;
    let (graph, merged) = build_shared(names.len(), Pieces::new(pieces), options.merging, context)?;
    let mut reading = layout.describe(&graph, &names);
    reading.extend((passed.comments > 0).then(|| format!("comment lines: {}", passed.comments)));
    reading.extend((passed.headers > 0).then(|| format!("repeats of the header: {}", passed.headers)));
    reading.extend(remark);
    Ok(Loaded { graph, names, merged, reading })
}

/// Returns the pieces in the order of the file, and each thread's vocabulary.
fn parse_chunks(
    input: Input,
    layout: &Layout,
    mut lines: u64,
    passed: &mut Passed,
    context: &Context,
) -> Result<(Vec<Piece>, Vec<Vocabulary>), Fault> {
    let threads = rayon::current_num_threads();
    // Building takes the pieces in 8 equal parts for each thread.
    let chunks = |len: usize| len.div_ceil(16 << 20).max(1).next_multiple_of(8 * threads);
    let size = input.len().map_or(4 << 20, |len| (len as usize / chunks(len as usize) + 256).max(1 << 18));
    // A thread that fails takes the input away, which stops the others.
    let shared = Mutex::new((Some(input), 0..));
    let lock = || shared.lock().expect("no thread panics while reading");
    let work = |thread: usize| {
        let (mut vocabulary, mut results) = (Vocabulary::default(), Vec::new());
        loop {
            let mut guard = lock();
            let Some(chunk) =
                guard.0.as_mut().and_then(|input| input.next_chunk(size, layout.quoted).transpose())
            else {
                return (results, vocabulary);
            };
            let index: Option<usize> = guard.1.next();
            drop(guard);
            let piece = chunk.and_then(|chunk| {
                context.alone().proceed()?;
                context.advance(chunk.len());
                numeric::parse(&chunk, layout)
                    .map_or_else(|| general::parse(&chunk, layout, &mut vocabulary, thread), Ok)
            });
            if piece.is_err() {
                lock().0 = None;
            }
            results.push((index, piece));
        }
    };
    let (results, vocabularies): (Vec<_>, Vec<_>) =
        (0..threads).into_par_iter().with_max_len(1).map(work).unzip();
    let mut results: Vec<_> = results.into_iter().flatten().collect();
    results.sort_by_key(|result| result.0);

    // Where a member has failed, the later ones' line numbers are wrong, but only the first fault is reported.
    let own_lines =
        results.iter().filter_map(|result| result.1.as_ref().ok()).map(|piece| piece.lines as usize);
    lines += context.before(own_lines.sum()) as u64;
    let (mut pieces, mut comments, mut headers) = (Vec::new(), 0, 0);
    for (_, piece) in results {
        let mut piece = piece.map_err(|fault| fault.below(lines))?;
        comments += piece.passed.comments;
        headers += piece.passed.headers;
        for (first, later) in passed.suspects.iter_mut().zip(&mut piece.passed.suspects) {
            *first = first.take().or(later.take().map(|fault| fault.below(lines)));
        }
        lines += piece.lines;
        pieces.push(piece);
    }
    passed.comments += context.count(comments);
    passed.headers += context.count(headers);
    Ok((pieces, vocabularies))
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

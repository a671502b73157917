//! Edge lists. Threads take chunks of lines in turn; each tries the fast numeric parser, then the general one.

mod assemble;
mod audit;
mod banner;
#[cfg(feature = "arrow")]
mod columnar;
mod columns;
mod doubts;
mod general;
mod layout;
mod modes;
mod numeric;
mod times;

use std::sync::Mutex;

use eigencut_runtime::{Buffer, Context, memory};
use rayon::prelude::*;

use self::assemble::assemble;
#[cfg(feature = "arrow")]
pub use self::columnar::read_columns;
use self::layout::Layout;
use super::error::Fault;
use super::input::Input;
use super::vocabulary::Vocabulary;
use super::{Loaded, ReadOptions};

/// The edges of one chunk.
struct Piece {
    ends: Buffer<[u32; 2]>,
    len: usize,
    /// Empty if the chunk gave none.
    weights: Vec<f64>,
    /// For each edge, the cells of its attributes.
    cells: Vec<Box<[u8]>>,
    ids: Ids,
    lines: u64,
    passed: Passed,
}

impl Piece {
    fn new(ends: impl Into<Buffer<[u32; 2]>>, weights: Vec<f64>, ids: Ids) -> Self {
        let ends = ends.into();
        Self { len: ends.len(), ends, weights, cells: Vec::new(), ids, lines: 0, passed: Passed::default() }
    }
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
    /// The comments that would do as edges.
    like_edges: usize,
    /// The first of those with `#`, and with `%`.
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
    let parsed = parse_chunks(input, &layout, lines_above, &mut passed, context);
    let (pieces, vocabularies) =
        parsed.map_err(|fault| if fault.line.is_some() { fault.and(&layout.shown) } else { fault })?;
    assemble(pieces, vocabularies, &passed, &layout, options, context)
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
                memory::require((4 * threads * chunk.len()) as u64)?;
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
    let (mut pieces, mut comments, mut headers, mut like_edges) = (Vec::new(), 0, 0, 0);
    for (_, piece) in results {
        let mut piece = piece.map_err(|fault| fault.below(lines))?;
        comments += piece.passed.comments;
        like_edges += piece.passed.like_edges;
        headers += piece.passed.headers;
        for (first, later) in passed.suspects.iter_mut().zip(&mut piece.passed.suspects) {
            *first = first.take().or(later.take().map(|fault| fault.below(lines)));
        }
        lines += piece.lines;
        pieces.push(piece);
    }
    passed.comments += context.count(comments);
    passed.like_edges += context.count(like_edges);
    passed.headers += context.count(headers);
    Ok((pieces, vocabularies))
}

//! Tables of edges. Threads take parts in turn; each tries a fast parser for numeric ids, then the general one.

mod assemble;
mod audit;
mod banner;
pub mod doubts;
mod general;
mod header;
#[cfg(feature = "arrow")]
mod integers;
mod layout;
pub mod modes;
mod numeric;
pub mod roles;

use eigencut_runtime::{Buffer, Context};

use self::assemble::assemble;
use self::header::Hints;
use self::layout::Layout;
use super::error::Fault;
use super::input::Input;
use super::matrix::Matrix;
use super::table::{Part, Rows, Table};
use super::vocabulary::Vocabulary;
use super::{Loaded, ReadOptions};

/// The edges of one part.
struct Piece {
    ends: Buffer<[u32; 2]>,
    len: usize,
    /// Empty if the part gave none.
    weights: Vec<f64>,
    /// For each edge, the cells of its attributes.
    cells: Vec<Box<[u8]>>,
    ids: Ids,
}

impl Piece {
    fn new(ends: impl Into<Buffer<[u32; 2]>>, weights: Vec<f64>, ids: Ids) -> Self {
        let ends = ends.into();
        Self { len: ends.len(), ends, weights, cells: Vec::new(), ids }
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

fn open(input: Input, options: &ReadOptions) -> Result<(Table, Hints), Fault> {
    let mut hints = Hints::default();
    Table::open(input, |head| header::judge(head, options, &mut hints)).map(|table| (table, hints))
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    let (table, hints) = open(input, options)?;
    read_table(&table, hints, options, context)
}

/// The table may be a matrix instead.
pub fn read_table(
    table: &Table,
    hints: Hints,
    options: &ReadOptions,
    context: &Context,
) -> Result<Loaded, Fault> {
    let with_rows = |fault: Fault| fault.and(&table.shown);
    if let Some(matrix) = Matrix::of(table, options).map_err(with_rows)? {
        return matrix.read_graph(options, context);
    }
    let layout = Layout::of(table, hints, options).map_err(with_rows)?;
    let columns = [&layout.ends, layout.weight_column().as_slice(), &layout.attributes].concat();
    let parse = |part: &mut Part, thread: usize, vocabulary: &mut Vocabulary| {
        let fast = match &part.rows {
            Rows::Text(text) => numeric::parse(text, &layout).map(|(piece, lines)| {
                part.passed.lines = lines;
                piece
            }),
            #[cfg(feature = "arrow")]
            Rows::Typed(batch) => integers::parse(batch, &layout),
        };
        fast.map_or_else(|| general::parse(part, &layout, vocabulary, thread), Ok)
    };
    let (pieces, vocabularies, passed) = table
        .scan(&columns, context, parse)
        .map_err(|fault| if fault.line.is_some() { with_rows(fault) } else { fault })?;
    assemble(
        pieces.into_iter().map(|piece| piece.1).collect(),
        vocabularies,
        &passed,
        &layout,
        options,
        context,
    )
}

//! Signs that the columns or the header of an edge list were guessed wrongly.
//!
//! The first rows raise a doubt, but cannot settle it: in a sorted file even the right columns share nothing there. So the
//! whole file decides. The two node columns of a graph share values, and a header's words occur nowhere else.

use std::collections::HashSet;

use eigencut_graph::names::{is_integer, plain_number};
use eigencut_graph::{Components, Graph, Names};
use eigencut_runtime::Context;

use super::times::times;
use crate::read::error::Fault;
use crate::read::table::number::is_number;
use crate::read::table::records::Row;
use crate::read::table::sample::{ROWS, TOP};
use crate::read::{Decimal, Separator};
use crate::text::printable;

/// So many shared values are no coincidence.
const MANY: usize = 8;
/// The columns that are compared.
const WIDEST: usize = 16;

/// Edges without a header have at most this many numbers: perhaps an index, two nodes, a weight and a time.
const WIDEST_EDGES: usize = 5;

/// The first rows of one column.
struct Column<'a> {
    cells: Vec<&'a [u8]>,
    values: HashSet<&'a [u8]>,
    /// Whether all are integers, and whether all are numbers of any kind.
    is_integer: bool,
    is_number: bool,
    /// The shortest and the longest value.
    lengths: [usize; 2],
}

impl<'a> Column<'a> {
    fn of(data: &'a [Row], column: usize) -> Self {
        let cells = Vec::from_iter(data.iter().map(|row| row.field(column)));
        let lengths = || cells.iter().map(|cell| cell.len());
        Self {
            values: cells.iter().copied().filter(|cell| !cell.is_empty()).collect(),
            is_integer: cells.iter().all(|cell| is_integer(cell)),
            is_number: cells.iter().all(|cell| is_number(cell)),
            lengths: [lengths().min(), lengths().max()].map(Option::unwrap_or_default),
            cells,
        }
    }

    fn has_no_repeats(&self) -> bool {
        self.values.len() == self.cells.len()
    }

    fn counts_upward(&self) -> bool {
        self.cells.windows(2).all(|pair| {
            plain_number(pair[0]).is_some_and(|number| number.checked_add(1) == plain_number(pair[1]))
        })
    }

    /// Whether their values are spelled alike.
    fn resembles(&self, other: &Self) -> bool {
        self.is_integer == other.is_integer
            && self.lengths[0] <= other.lengths[1]
            && other.lengths[0] <= self.lengths[1]
    }

    fn shared(&self, other: &Self) -> usize {
        self.values.intersection(&other.values).count()
    }

    /// Whether the largest numbers are within a fifth of each other.
    fn ends_like(&self, other: &Self) -> bool {
        let [a, b] = [self, other]
            .map(|own| own.cells.iter().filter_map(|cell| plain_number(cell)).max().unwrap_or(0));
        a.abs_diff(b) <= a.max(b) / 5
    }

    /// Whether they would make few self-loops.
    fn differs_from(&self, other: &Self) -> bool {
        50 * self.cells.iter().zip(&other.cells).filter(|(a, b)| a == b).count() <= self.cells.len()
    }

    /// The share of their values that both have, or 0 if they would make many self-loops.
    fn likeness(&self, other: &Self) -> f64 {
        let shared = self.shared(other);
        if self.differs_from(other) {
            shared as f64 / (self.values.len() + other.values.len() - shared).max(1) as f64
        } else {
            0.0
        }
    }

    /// The first rows of a large graph share no values. Then it is enough that the other column has many of the same kind,
    /// and no smaller ones.
    fn could_pair_with(&self, other: &Self) -> bool {
        let is_same_kind = self.is_integer && other.is_integer || !self.is_number && !other.is_number;
        let are_varied = self.values.len() >= MANY && 10 * other.values.len() >= ROWS;
        is_same_kind && are_varied && other.lengths[1] >= self.lengths[1] && self.differs_from(other)
    }
}

/// Another pair of columns that looks more like the nodes.
pub struct Rival {
    /// The chosen columns must share at least this part of their values over the whole file.
    pub least_overlap: f64,
    pub fault: Fault,
}

impl Rival {
    /// `ends` are the chosen columns, and `spare` says which others could be nodes.
    pub fn of(data: &[Row], width: usize, ends: [usize; 2], spare: impl Fn(usize) -> bool) -> Option<Self> {
        if data.len() < 2 || width < 3 || ends[0].max(ends[1]) >= WIDEST {
            return None;
        }
        let columns =
            Vec::from_iter((0..width.min(WIDEST).max(ends[1] + 1)).map(|column| Column::of(data, column)));
        let [sources, targets] = ends.map(|end| &columns[end]);
        let is_hub_of = |hub: &Column, leaves: &Column| {
            hub.values.len() == 1 && leaves.has_no_repeats() && hub.resembles(leaves)
        };
        let is_star = is_hub_of(sources, targets) || is_hub_of(targets, sources);
        let is_plain = is_star || sources.has_no_repeats() && targets.has_no_repeats();
        let is_large = data.len() + TOP >= ROWS;
        let is_index = sources.counts_upward() && data.len() >= MANY;
        let is_time = |column: usize| {
            times(data, column).is_some_and(|times| times != "years" || !sources.resembles(targets))
        };
        let has_times = is_time(ends[0]) != is_time(ends[1]);

        let least_overlap = |&pair: &[usize; 2]| {
            let [a, b] = pair.map(|column| &columns[column]);
            let (likeness, shared) = (a.likeness(b), a.shared(b));
            // A few shared numbers tell only if the column that they displace is of another kind.
            let is_odd = |end: usize| {
                let own = &columns[end];
                let is_relation = !own.is_integer && 2 * own.values.len() <= data.len();
                !pair.contains(&end)
                    && !own.resembles(a)
                    && !own.resembles(b)
                    && (end < pair[0] || is_relation)
            };
            let is_telling = a.resembles(b) && (ends.into_iter().any(is_odd) || !b.is_number && shared > 1);
            let are_many = shared >= MANY && !is_plain;
            // After a row number come two columns that end alike. The parents and the weights of a tree seldom do.
            let follows_index =
                is_index && pair[0] != ends[0] && are_many && likeness > 0.25 && a.ends_like(b);
            let could_pair = is_large && !is_star && a.could_pair_with(b);
            let signs = [
                (follows_index, 0.85),
                (
                    likeness >= 0.2 && (is_telling || are_many && !(is_index && pair[0] == ends[0])),
                    likeness / 2.0,
                ),
                (could_pair && is_index && pair[0] != ends[0], 0.3),
                (could_pair, 0.1),
                (has_times && !is_time(pair[0]) && !is_time(pair[1]), 0.05),
            ];
            signs.into_iter().filter(|sign| sign.0).map(|sign| sign.1).fold(0.0, f64::max)
        };
        let is_open = |column: &usize| ends.contains(column) || spare(*column);
        let open = || (0..columns.len()).filter(is_open);
        let pairs = open()
            .flat_map(|a| open().filter(move |&b| a < b).map(move |b| [a, b]))
            .filter(|&pair| pair != ends);
        let (least_overlap, [a, b]) = pairs
            .map(|pair| (least_overlap(&pair), pair))
            .reduce(|best, next| if next.0 > best.0 { next } else { best })?;
        let ([source, target], [a, b]) = (ends.map(|end| end + 1), [a + 1, b + 1]);
        let fault = data[0].fault(format_args!(
            "which columns hold the nodes? {a} and {b} look more like them than {source} and {target}. Say which with \
             --columns {a},{b} or --columns {source},{target}, and add the column of weights if there is one"
        ));
        (least_overlap > 0.0).then_some(Self { least_overlap, fault })
    }
}

/// A table in which each node has one row, and every column holds nodes, lists neighbours.
pub fn refuse_neighbor_table(data: &[Row], width: usize) -> Result<(), Fault> {
    if width < 3 || data.len() < MANY {
        return Ok(());
    }
    let columns = Vec::from_iter((0..width.min(WIDEST)).map(|column| Column::of(data, column)));
    let (is_large, least) = (data.len() + TOP >= ROWS, if width > 3 { 0.4 } else { 0.6 });
    let (nodes, first) = (&columns[0], &columns[1]);
    let holds_nodes = |own: &Column| {
        let is_alike = own.likeness(nodes).max(own.likeness(first)) >= least
            || is_large && first.could_pair_with(own) && own.could_pair_with(first);
        is_alike && own.cells.iter().zip(&first.cells).all(|(a, b)| a != b)
    };
    let has_own_rows = nodes.has_no_repeats() && (is_large || first.values.is_subset(&nodes.values));
    if has_own_rows && first.values.len() > 1 && columns[2..].iter().all(holds_nodes) {
        return Err(data[0].fault(
            "every column seems to hold nodes. If a row is a node and its neighbours, use --format adjlist. Otherwise name \
             the columns, as in --columns 1,2,3, or --columns 2,3 after a row number",
        ));
    }
    Ok(())
}

/// Fractions are coordinates, unless they recur as names do. So are many columns of numbers that have no names which
/// say otherwise.
pub fn refuse_points(data: &[Row], ends: [usize; 2], is_guessed: bool) -> Result<(), Fault> {
    let Some(first) = data.first().filter(|_| data.len() > 2) else { return Ok(()) };
    let [sources, targets] = ends.map(|end| Column::of(data, end));
    let is_fraction = |cell: &&[u8]| {
        Decimal::Point
            .parse(cell)
            .or(Decimal::Comma.parse(cell))
            .is_some_and(|number| number.fract().abs() > 0.0)
    };
    let has_fractions = |own: &Column| {
        own.cells.iter().all(|cell| cell.is_empty() || is_number(cell))
            && 4 * own.cells.iter().copied().filter(is_fraction).count() > data.len()
    };
    let recur = || {
        let mut cells = [&sources.cells[..], &targets.cells].concat();
        cells.sort_unstable();
        let (values, once) = (cells.chunk_by(PartialEq::eq), |copies: &&[&[u8]]| copies.len() == 1);
        let is_sorted = 2 * sources.cells.chunk_by(PartialEq::eq).count() <= data.len();
        let are_shared = sources.shared(&targets) > 0
            && (data.len() < MANY || 8 * values.clone().filter(once).count() < values.count());
        first.len() <= 3 && (are_shared || is_sorted && has_fractions(&sources) && has_fractions(&targets))
    };
    let is_wide = is_guessed
        && first.len() > WIDEST_EDGES
        && data.iter().all(|row| row.fields().skip(1).all(is_number));
    if is_wide || (has_fractions(&sources) || has_fractions(&targets)) && !recur() {
        return Err(first.fault(
            "this looks like a table of points; use --points. If its rows are edges, say which columns hold the nodes, as in \
             --columns 1,2. For lists of neighbours, use --format adjlist",
        ));
    }
    Ok(())
}

/// A first row that was taken for an edge, though nobody said that it is one.
pub struct FirstRow {
    ends: [Vec<u8>; 2],
    /// Whether a header is customary in such a file, and whether the other rows' ids are spelled otherwise.
    is_customary: bool,
    is_unlike: bool,
    fault: Fault,
}

impl FirstRow {
    pub fn of(data: &[Row], ends: [usize; 2], separator: Separator) -> Option<Self> {
        let (first, below) = data.split_first()?;
        let has_digits = |row: &Row| ends.map(|end| row.field(end).iter().any(u8::is_ascii_digit));
        let is_numbering = ends.map(|end| first.field(end)) == [b"0", b"1"];
        Some(Self {
            ends: ends.map(|end| first.field(end).to_vec()),
            is_customary: separator != Separator::Blanks && (has_digits(first) == [false; 2] || is_numbering),
            is_unlike: has_digits(first) == [false; 2]
                && below.len() >= 3
                && below.iter().all(|row| has_digits(row) == [true; 2]),
            fault: first.fault("is this a header or an edge? Say which with --header or --no-header"),
        })
    }

    /// Fails if it is probably no edge, and returns a remark if it may be none. The file has this many `rows`.
    pub fn judge(
        &self,
        graph: &Graph,
        names: &Names,
        rows: usize,
        team: &Context,
    ) -> Result<Option<String>, Fault> {
        let is_leaf = |&(name, side): &(&Vec<u8>, &[u8; 1])| {
            let side: &[u8] = if graph.kind().rows().is_some() { side } else { b"" };
            names
                .find(&[side, name].concat())
                .is_some_and(|node| team.count(graph.neighbors(node).len()) == 1)
        };
        let leaves = self.ends.iter().zip([b"L", b"R"]).filter(is_leaf).count();
        if let [Some(first), Some(second)] =
            self.ends.each_ref().map(|name| plain_number(name).map(|number| number as usize))
        {
            let (others, is_rows) =
                (names.len() - leaves, |count: usize| [count, 2 * count].contains(&(rows - 1)));
            let is_nodes = |count: usize| (others..=2 * others).contains(&count);
            if rows > 3
                && (is_nodes(first) && is_rows(second) || is_rows(first) && is_nodes(second) && leaves > 0)
            {
                return Err(self.fault.clone().and("\nIt looks like the numbers of nodes and edges."));
            }
        }
        if leaves < 2 || !(self.is_customary || self.is_unlike) || graph.edge_count() <= 2 {
            return Ok(None);
        }
        let is_only_pair =
            || rows >= 6 && Components::of(graph).sizes.iter().filter(|&&size| size == 2).count() == 1;
        if self.is_unlike || is_only_pair() {
            return Err(self.fault.clone().and("\nIts names occur nowhere else."));
        }
        let [source, target] = self.ends.each_ref().map(|name| printable(name));
        Ok(Some(format!("`{source}` and `{target}` occur only in the first row (use --header if it is one)")))
    }
}

//! What the columns of an edge list mean, judged from its first rows.

use bstr::ByteSlice;

use crate::names::plain_number;
use crate::read::error::{Fault, printable};
use crate::read::table::header::{Top, column_names, find_column, index_columns, word};
use crate::read::table::number::{decimal_mark, is_number};
use crate::read::table::records::{Dialect, Row};
use crate::read::table::sample::Sample;
use crate::read::{Decimal, ReadOptions, Separator};
use crate::{Graph, Names};

/// Names of the two id columns. They may also end in "id", "node" or "name".
const END_WORDS: [[&str; 2]; 20] = [
    ["source", "target"],
    ["from", "to"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["src", "trg"],
    ["source", "destination"],
    ["source", "dest"],
    ["origin", "destination"],
    ["origin", "dest"],
    ["start", "end"],
    ["sender", "receiver"],
    ["sender", "recipient"],
    ["citing", "cited"],
    ["follower", "followee"],
    ["parent", "child"],
    ["head", "tail"],
    ["ego", "alter"],
    ["id1", "id2"],
    ["v1", "v2"],
];
const WEIGHT_WORDS: [&str; 12] = [
    "weight",
    "weights",
    "edgeweight",
    "wt",
    "w",
    "value",
    "strength",
    "count",
    "frequency",
    "freq",
    "similarity",
    "score",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Weights {
    None,
    Column(usize, Decimal),
    /// In NetworkX's dictionary in the third column.
    Attributes,
}

pub struct Layout {
    pub dialect: Dialect,
    /// Whether a field may hold a line break.
    pub quoted: bool,
    /// Where the first row of data starts.
    pub data_offset: usize,
    /// The columns of the two ids.
    pub ends: [usize; 2],
    pub weights: Weights,
    /// The number of fields in a full row.
    pub width: usize,
    pub ignores_extra_fields: bool,
    pub header: Option<Vec<Vec<u8>>>,
    /// Whether the two columns number separate sets of nodes.
    pub bipartite: bool,
    titles: usize,
    /// The least number of rows that a comment promises, and its line.
    declared: Option<(usize, u64)>,
    /// The first row's ids, if it could be a header in words that we do not know.
    doubtful: Option<[Vec<u8>; 2]>,
}

impl Layout {
    pub fn detect(head: &[u8], options: &ReadOptions) -> Result<Self, Fault> {
        let dialect = Dialect { separator: Separator::Blanks, comments: !options.no_comments, quotes: true };
        let named = |row: &Row| names_columns(row, &options.columns);
        let sample = Sample::new(head, options.separator, dialect, |row| {
            named(row) || known_ends(&owned(row)).is_some()
        });
        let certain = |row: &Row, below: &[Row]| named(row) || has_known_words(row, below);
        // SNAP and NumPy put the header in a comment.
        let commented = sample.comments.last().filter(|row| {
            sample.rows.first().is_some_and(|first| first.len() == row.len())
                && (named(row) || known_ends(&owned(row)).is_some())
        });
        let is_ours = commented.is_some_and(|row| {
            row.text.starts_with(b"# source target") && sample.rows[0].field(0) != b"source"
        });
        let said = options.header.or(is_ours.then_some(false));
        let Top { titles, header, data } = Top::of(&sample, said, certain, differs_from_data)?;
        if let (None, None, Some(first)) = (header, said, data.first()) {
            refuse_half_header(first, &data[1..])?;
        }

        let names = header.or(commented).map(|row| column_names(row, data));
        let width = match (&names, sample.dialect.separator) {
            (Some(names), Separator::Blanks) if header.is_some() => {
                data.first().map_or(names.len(), Row::len)
            }
            (Some(names), _) => names.len(),
            (None, _) => data.first().map_or(2, Row::len).max(2),
        };
        let names = names.filter(|names| names.len() == width || known_ends(names).is_some());
        let banner = Banner::of(&sample.comments);
        let (ends, weight) = match (&options.columns[..], &names) {
            ([], Some(names)) if header.is_some() || says_more(names) => named_columns(names),
            ([], _) if options.unweighted || banner.unweighted => ([0, 1], unnamed_weight(data, false)?),
            ([], _) => ([0, 1], unnamed_weight(data, true)?),
            (columns, names) => chosen_columns(columns, names.as_deref().unwrap_or_default(), width)?,
        };
        let weights = match weight.filter(|_| !options.unweighted) {
            None => Weights::None,
            Some(2) if data.iter().any(|row| row.field(2).starts_with(b"{")) => Weights::Attributes,
            Some(column) => {
                let mark =
                    options.decimal.map_or_else(|| decimal_mark(data, column, sample.dialect.separator), Ok);
                Weights::Column(column, mark?)
            }
        };
        let unsure =
            header.is_none() && options.header.is_none() && sample.dialect.separator != Separator::Blanks;
        Ok(Self {
            dialect: sample.dialect,
            quoted: sample.dialect.separator != Separator::Blanks && head.contains(&b'"'),
            data_offset: data.first().map_or_else(|| header.map_or(0, |row| row.offset), |row| row.offset),
            ends,
            weights,
            width,
            ignores_extra_fields: options.unweighted || !options.columns.is_empty(),
            header: header.map(owned),
            bipartite: banner.bipartite,
            titles,
            declared: banner.rows,
            doubtful: data
                .first()
                .filter(|row| unsure && !is_number(row.field(0)))
                .map(|row| ends.map(|end| row.field(end).to_vec())),
        })
    }

    pub fn check_declared(&self, rows: usize) -> Result<(), Fault> {
        match self.declared {
            Some((declared, line)) if rows < declared => Err(Fault::on(
                line,
                format!(
                    "this comment declares {declared} edges, but the file has {rows}; it is cut off, or else delete the comment"
                ),
            )),
            _ => Ok(()),
        }
    }

    pub fn describe(&self, graph: &Graph, names: &Names) -> Vec<String> {
        let mut phrases = vec![format!("edge list separated by {}", self.dialect.separator)];
        phrases.extend((self.titles > 0).then(|| format!("title lines: {}", self.titles)));
        phrases.extend(
            self.header.as_ref().map(|header| format!("header `{}`", printable(&bstr::join(", ", header)))),
        );
        phrases.extend(
            (self.ends != [0, 1])
                .then(|| format!("nodes in columns {} and {}", self.ends[0] + 1, self.ends[1] + 1)),
        );
        phrases.extend(self.bipartite.then(|| "bipartite, so ids get L or R in front".into()));
        match self.weights {
            Weights::Column(column, Decimal::Point) => {
                phrases.push(format!("weights in column {}", column + 1))
            }
            Weights::Column(column, Decimal::Comma) => {
                phrases.push(format!("weights with decimal commas in column {}", column + 1))
            }
            Weights::Attributes => phrases.push("NetworkX attributes".into()),
            Weights::None => {}
        }
        let ignored = self.width.saturating_sub(2 + usize::from(self.weights != Weights::None));
        phrases.extend((ignored > 0).then(|| format!("columns ignored: {ignored}")));
        let is_leaf = |name: &Vec<u8>| names.find(name).is_some_and(|node| graph.neighbors(node).len() == 1);
        if let Some([source, target]) =
            self.doubtful.as_ref().filter(|ends| graph.edge_count() > 2 && ends.iter().all(is_leaf))
        {
            let (source, target) = (printable(source), printable(target));
            phrases.push(format!(
                "`{source}` and `{target}` occur only in the first row (use --header if it is one)"
            ));
        }
        phrases
    }
}

fn owned(row: &Row) -> Vec<Vec<u8>> {
    row.fields().map(<[u8]>::to_vec).collect()
}

/// Whether the row holds a name that the user gave to a column.
fn names_columns(row: &Row, columns: &[String]) -> bool {
    let is_there = |column: &String| row.fields().any(|field| field.eq_ignore_ascii_case(column.as_bytes()));
    columns.iter().any(|column| column.parse::<usize>().is_err() && is_there(column))
}

/// The id columns, if their names are a known pair or a numbered one such as `node_1` and `node_2`.
fn known_ends(names: &[Vec<u8>]) -> Option<[usize; 2]> {
    let words: Vec<String> = names.iter().take(64).map(|name| word(name)).collect();
    let position = |wanted: &str| words.iter().position(|word| word == wanted);
    let known = ["", "id", "node", "nodeid", "name"].iter().find_map(|suffix| {
        END_WORDS.iter().find_map(|[from, to]| {
            Some([position(&format!("{from}{suffix}"))?, position(&format!("{to}{suffix}"))?])
        })
    });
    known.or_else(|| {
        words.iter().enumerate().find_map(|(first, word)| {
            let (stem, second) = numbered_stem(&names[first], word)?;
            Some([first, position(&format!("{stem}{second}"))?])
        })
    })
}

/// The stem of a name such as `protein1` or `gene_a`, and what its partner would end in.
fn numbered_stem<'a>(name: &[u8], word: &'a str) -> Option<(&'a str, char)> {
    let lettered = matches!(name, [.., b'_' | b' ' | b'.', b'a' | b'A'] | [.., b'a'..=b'z', b'A']);
    let split = word
        .strip_suffix('1')
        .map(|stem| (stem, '2'))
        .or_else(|| word.strip_suffix('a').filter(|_| lettered).map(|stem| (stem, 'b')));
    split.filter(|(stem, _)| stem.len() >= 4 && stem.bytes().all(|byte| byte.is_ascii_alphabetic()))
}

/// Known words make a header, unless the rows below use them, or names like them, for nodes.
fn has_known_words(row: &Row, below: &[Row]) -> bool {
    let Some(ends) = known_ends(&owned(row)) else { return false };
    let words = ends.map(|end| word(row.field(end)));
    let stem = words[0].strip_suffix(['1', 'a']).filter(|stem| words[1].starts_with(stem));
    let is_kin = |name: &[u8]| {
        let name = word(name);
        words.contains(&name)
            || stem
                .and_then(|stem| name.strip_prefix(stem))
                .is_some_and(|end| end.len() == 1 || is_number(end.as_bytes()))
    };
    let others = || below.iter().filter(|other| !other.fields().eq(row.fields()));
    let names_weights = find_column(&owned(row), &WEIGHT_WORDS).is_some_and(|column| !ends.contains(&column));
    let canonical = words == END_WORDS[0]
        && ends
            .iter()
            .all(|&end| others().all(|other| other.field(end) != row.field(ends[0] + ends[1] - end)));
    names_weights || canonical || !others().any(|other| ends.iter().any(|&end| is_kin(other.field(end))))
}

/// Whether a row has words where all the rows below have numbers, or pandas' nameless index column.
fn differs_from_data(row: &Row, below: &[Row]) -> bool {
    let heads_numbers = |column: usize| {
        !is_number(row.field(column))
            && !below.is_empty()
            && below.iter().all(|other| is_number(other.field(column)) || other.text == row.text)
    };
    let recurs = |column: usize| {
        below.iter().any(|other| {
            other.text != row.text && other.fields().take(2).any(|name| name == row.field(column))
        })
    };
    let textual = |column: usize| !is_number(row.field(column)) && !recurs(column);
    row.field(0).is_empty() && row.len() > 2
        || textual(0) && textual(1) && (0..row.len()).any(heads_numbers)
        || is_number(row.field(0))
            && row
                .fields()
                .enumerate()
                .skip(2)
                .any(|(column, name)| WEIGHT_WORDS.contains(&&*word(name)) && heads_numbers(column))
}

/// A first row such as `Table 1` above numbers could be anything.
fn refuse_half_header(first: &Row, below: &[Row]) -> Result<(), Fault> {
    let numeric = |row: &Row| row.fields().take(2).all(is_number);
    if first.len() >= 2 && !numeric(first) && below.len() >= 8 && below.iter().all(numeric) {
        return Err(first.fault("is this a header or an edge? The rows below have numbers only. Say which with --header or --no-header"));
    }
    Ok(())
}

fn named_columns(names: &[Vec<u8>]) -> ([usize; 2], Option<usize>) {
    let weight = find_column(names, &WEIGHT_WORDS[..3])
        .or_else(|| names.iter().position(|name| word(name).starts_with("weight")))
        .or_else(|| find_column(names, &WEIGHT_WORDS));
    let is_serial = |name: &Vec<u8>| ["id", "edgeid", "edge", "row", "no"].contains(&&*word(name));
    let first = index_columns(names)
        .max(usize::from(names.len() > 2 + usize::from(weight.is_some()) && is_serial(&names[0])));
    let mut free = (first..).filter(|&column| names.len() - first == 2 || Some(column) != weight);
    let ends =
        known_ends(names).unwrap_or_else(|| [(); 2].map(|()| free.next().expect("the range is endless")));
    // pandas numbers columns that have no names.
    let nameless = names.get(first + 2).is_some_and(|name| name == b"2").then_some(first + 2);
    (ends, weight.or(nameless).filter(|column| !ends.contains(column)))
}

/// A comment is only a hint. It overrules the usual reading if it moves a column or calls the third one a time.
fn says_more(names: &[Vec<u8>]) -> bool {
    let is_time = |name: &Vec<u8>| ["time", "date", "year"].iter().any(|part| word(name).contains(part));
    named_columns(names) != ([0, 1], None) || names.get(2).is_some_and(is_time)
}

/// Without names, a third column of numbers is the weights.
fn unnamed_weight(data: &[Row], wanted: bool) -> Result<Option<usize>, Fault> {
    let Some(first) = data.first().filter(|row| row.len() > 2) else { return Ok(None) };
    let is_weight = |row: &Row| is_number(row.field(2)) || row.field(2).starts_with(b"{");
    let numeric_ids = data.iter().all(|row| row.fields().take(2).all(is_number));
    let is_time = |row: &Row| {
        row.field(2).to_str().is_ok_and(|text| {
            text.parse::<u64>().is_ok_and(|time| {
                [1, 1000].iter().any(|unit| (600_000_000..2_200_000_000).contains(&(time / unit)))
            })
        })
    };
    if !data.iter().any(is_weight) {
        let message = "which columns hold the nodes? Name them, as in --columns 1,2, or quote names that hold the separator";
        return if numeric_ids { Ok(None) } else { Err(first.fault(message)) };
    }
    if wanted && data.iter().all(is_time) {
        return Err(first.fault("column 3 looks like Unix times; use --unweighted to ignore it, or --columns 1,2,3 if it holds weights"));
    }
    Ok(wanted.then_some(2))
}

fn chosen_columns(
    columns: &[String],
    names: &[Vec<u8>],
    width: usize,
) -> Result<([usize; 2], Option<usize>), Fault> {
    let find = |column: &String| {
        let position = column
            .parse::<usize>()
            .ok()
            .filter(|position| (1..=width).contains(position))
            .map(|position| position - 1);
        position
            .or_else(|| names.iter().position(|name| name.eq_ignore_ascii_case(column.as_bytes())))
            .ok_or_else(|| {
                let names = printable(&bstr::join(", ", names));
                Fault::new(format!(
                    "there is no column `{}` among the {width} in the file ({names})",
                    printable(column.as_bytes())
                ))
            })
    };
    match columns.iter().map(find).collect::<Result<Vec<_>, _>>()?[..] {
        [source, target] if source != target => Ok(([source, target], None)),
        [source, target, weight] if source != target && ![source, target].contains(&weight) => {
            Ok(([source, target], Some(weight)))
        }
        _ => Err(Fault::new("name two or three different columns: source, target and perhaps weight")),
    }
}

/// What the opening comments of KONECT, Network Repository and SNAP say.
#[derive(Default)]
struct Banner {
    bipartite: bool,
    unweighted: bool,
    rows: Option<(usize, u64)>,
}

impl Banner {
    fn of(comments: &[Row]) -> Self {
        let words = |row: &Row| -> Vec<String> {
            row.text
                .to_str_lossy()
                .split([' ', '\t', ','])
                .filter(|word| !word.is_empty())
                .map(String::from)
                .collect()
        };
        let count = |text: &str, row: &Row| Some((plain_number(text.as_bytes())? as usize, row.line));
        let (mut banner, mut konect) = (Self::default(), false);
        for (index, row) in comments.iter().enumerate() {
            match words(row).iter().map(String::as_str).collect::<Vec<_>>()[..] {
                ["%", kind @ ("sym" | "asym" | "bip" | "directed" | "undirected" | "bipartite"), weights]
                    if index == 0 =>
                {
                    (banner.bipartite, banner.unweighted, konect) =
                        (kind.starts_with("bip"), weights == "unweighted", true);
                }
                ["%", rows, _, _] if index == 1 && konect => banner.rows = count(rows, row),
                ["#", "Nodes:", _, "Edges:", rows] => banner.rows = count(rows, row),
                _ => {}
            }
        }
        banner
    }
}

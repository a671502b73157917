//! Matrix Market: a banner, a size line, and then the entries of an adjacency matrix.

use eigencut_runtime::Context;

use super::declared::{
    EdgeBuffer, Entry, Matrix, check_shape, count, first_tokens, for_each_line, node, node_count, tokens,
};
use super::error::Fault;
use super::input::Input;
use super::{Decimal, Loaded, ReadOptions};
use crate::text::printable;

pub const FORMAT: &str = "Matrix Market";

struct Banner {
    /// Every entry is listed, column after column, without its position.
    dense: bool,
    /// The numbers in a value.
    values: usize,
    symmetric: bool,
}

impl Banner {
    fn parse(line: &[u8], options: &ReadOptions) -> Result<Self, String> {
        let line = String::from_utf8_lossy(line).to_lowercase();
        let words: Vec<&str> = line.trim_start_matches(['%', ' ']).split_whitespace().take(6).collect();
        let ["matrixmarket", "matrix", layout @ ("coordinate" | "array"), field, symmetry] = words[..] else {
            return Err("expected a banner such as `%%MatrixMarket matrix coordinate real general`; for an edge list, use --format edges".into());
        };
        let values = match (field, symmetry) {
            ("complex", _) | (_, "skew-symmetric") if !options.unweighted => {
                return Err(
                    "this matrix has complex or negative entries; --unweighted reads its pattern".into()
                );
            }
            (_, "skew-symmetric") | ("pattern" | "complex", _) if layout == "array" => {
                return Err("such an array is no adjacency matrix".into());
            }
            ("pattern", _) => 0,
            ("real" | "double" | "integer" | "unsigned-integer", _) => 1,
            ("complex", _) => 2,
            _ => return Err(format!("`{}` is no kind of entry", printable(field.as_bytes()))),
        };
        if !["general", "symmetric", "skew-symmetric", "hermitian"].contains(&symmetry) {
            return Err(format!("`{}` is no kind of symmetry", printable(symmetry.as_bytes())));
        }
        Ok(Self { dense: layout == "array", values, symmetric: symmetry != "general" })
    }
}

#[derive(Clone, Copy)]
struct Size {
    line: u64,
    shape: [usize; 2],
    entries: u64,
}

impl Size {
    fn parse(text: &[u8], line: u64, banner: &Banner, options: &ReadOptions) -> Result<Self, String> {
        let fields: Vec<&[u8]> = tokens(text).take(4).collect();
        if fields.len() != 3 - usize::from(banner.dense) {
            return Err(format!(
                "expected the size line, `rows columns{}`",
                if banner.dense { "" } else { " entries" }
            ));
        }
        let shape = [node_count(fields[0])?, node_count(fields[1])?];
        check_shape(shape, options)?;
        let [rows, columns] = shape.map(|count| count as u64);
        if banner.symmetric && rows != columns {
            return Err("a symmetric matrix must be square".into());
        }
        let all = if banner.symmetric { rows * (rows + 1) / 2 } else { rows * columns };
        Ok(Self { line, shape, entries: fields.get(2).map_or(Ok(all), |field| count(field))? })
    }
}

pub fn read(input: Input, options: &ReadOptions, context: &Context) -> Result<Loaded, Fault> {
    entries(input, options, context)?.into_graph(1, FORMAT, context)
}

pub fn entries<'a>(input: Input, options: &'a ReadOptions, context: &Context) -> Result<Matrix<'a>, Fault> {
    let (mut banner, mut size, mut commented_size) = (None, None::<Size>, None);
    let (mut edges, mut entries, mut zeros, mut next) = (EdgeBuffer::new(options), 0, 0, [0, 0]);
    for_each_line(input, context, |line, number| {
        let line = line.trim_ascii();
        let Some(banner) = &banner else {
            banner = (!line.is_empty()).then(|| Banner::parse(line, options)).transpose()?;
            return Ok(());
        };
        if let [] | [b'%', ..] = line {
            // Network Repository comments its size lines out.
            commented_size = Size::parse(line.get(1..).unwrap_or_default(), number, banner, options)
                .ok()
                .or(commented_size);
            return Ok(());
        }
        if size.is_none() {
            match Size::parse(line, number, banner, options) {
                Err(_) if commented_size.is_some() => size = commented_size,
                parsed => return parsed.map(|parsed| size = Some(parsed)),
            }
        }
        let Some(size) = size else { return Ok(()) };
        entries += 1;
        if entries > size.entries {
            return Err(format!(
                "there are more than the {} entries that line {} declares",
                size.entries, size.line
            ));
        }
        let ((fields, len), expected) =
            (first_tokens::<5>(line), banner.values + if banner.dense { 0 } else { 2 });
        if len != expected {
            return Err(format!("by the banner, an entry has {expected} fields"));
        }
        if banner.dense {
            let ends = next;
            next = if ends[0] as usize + 1 < size.shape[0] {
                [ends[0] + 1, ends[1]]
            } else {
                [u32::from(banner.symmetric) * (ends[1] + 1), ends[1] + 1]
            };
            return if Decimal::Point.parse(line) == Some(0.0) {
                Ok(())
            } else {
                edges.push(ends, Some(line))
            };
        }
        let (ends, values) =
            ([node(fields[0], size.shape[0])?, node(fields[1], size.shape[1])?], &fields[2..len]);
        // A stored zero is no edge, even where the weights are ignored.
        if options.unweighted
            && banner.values > 0
            && values.iter().all(|value| Decimal::Point.parse(value) == Some(0.0))
        {
            zeros += 1;
            return Ok(());
        }
        edges.push(ends, values.first().copied())
    })?;

    let size = size.or(commented_size).ok_or_else(|| Fault::new("the size line is missing"))?;
    if entries < size.entries {
        return Err(Fault::on(
            size.line,
            format!("{} entries are declared, but only {entries} follow", size.entries),
        ));
    }
    edges.take_all_as(if banner.is_some_and(|banner| banner.symmetric) {
        Entry::Mirrored
    } else {
        Entry::Arc
    });
    Ok(Matrix { edges, shape: size.shape, zeros })
}

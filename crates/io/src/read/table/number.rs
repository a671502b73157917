//! Numbers, as they are written in different countries.

use bstr::ByteSlice;

use super::records::Separator;
use super::{Cell, Table};
use crate::attributes::Type;
use crate::read::error::Fault;
use crate::text::printable;

/// The mark between the whole and the fractional part of a number. The other mark may group thousands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
pub enum Decimal {
    /// 1,234.5
    #[default]
    Point,
    /// 1.234,5
    Comma,
}

impl Decimal {
    #[inline(always)]
    pub(crate) fn parse(self, text: &[u8]) -> Option<f64> {
        if let (Self::Point, Ok(number)) = (self, fast_float2::parse(text)) {
            Some(number)
        } else {
            self.parse_typeset(text)
        }
    }

    fn parse_typeset(self, text: &[u8]) -> Option<f64> {
        let (mark, group) = if self == Self::Point { (b'.', ",") } else { (b',', ".") };
        // Typeset text has a minus sign of its own, or a dash for one.
        if let Some(size) = ["−", "–"].iter().find_map(|sign| text.strip_prefix(sign.as_bytes())) {
            return self.parse(&[b"-", size].concat());
        }
        let (whole, fraction) = text.split_at(text.find_byte(mark).unwrap_or(text.len()));
        let mut plain = [0; 80];
        let grouped =
            [group, " ", "'", "\u{a0}", "\u{202f}", "’"].iter().any(|group| is_grouped(whole, group));
        if text.len() > plain.len() || !grouped && whole.contains_str(group) {
            return None;
        }
        let whole = whole.iter().filter(|byte| !grouped || byte.is_ascii_digit() || **byte == b'-');
        let len = plain
            .iter_mut()
            .zip(whole.chain(fraction))
            .map(|(new, &old)| *new = if old == mark { b'.' } else { old })
            .count();
        fast_float2::parse(&plain[..len]).ok()
    }
}

fn is_grouped(whole: &[u8], group: &str) -> bool {
    let mut parts = whole.strip_prefix(b"-").unwrap_or(whole).split_str(group);
    let digits = |part: &[u8]| part.iter().all(u8::is_ascii_digit);
    parts.next().is_some_and(|first| (1..=3).contains(&first.len()) && first[0] != b'0' && digits(first))
        && parts.all(|part| part.len() == 3 && digits(part))
}

pub fn is_number(text: &[u8]) -> bool {
    Decimal::Point.parse(text).or_else(|| Decimal::Comma.parse(text)).is_some()
}

/// Whether it is what programs write for a missing number.
pub fn is_missing(text: &[u8]) -> bool {
    ["", "nan", "na", "n/a", "<na>", "null", "none", "\\n"]
        .iter()
        .any(|mark| text.eq_ignore_ascii_case(mark.as_bytes()))
}

/// True and false as 1 and 0.
pub fn truth(text: &[u8]) -> Option<f64> {
    [("false", 0.0), ("true", 1.0)]
        .iter()
        .find(|own| text.eq_ignore_ascii_case(own.0.as_bytes()))
        .map(|own| own.1)
}

/// The mark that is `given`, or else the one that columns of numbers show. `1,234` alone could be either, and so
/// could `1.234` among whole numbers where semicolons suggest a European spreadsheet.
pub fn decimal_mark(table: &Table, columns: &[usize], given: Option<Decimal>) -> Result<Decimal, Fault> {
    if let Some(mark) = given {
        return Ok(mark);
    }
    let has_semicolons = table.lines().is_some_and(|lines| lines.dialect.separator == Separator::Byte(b';'));
    let written = columns
        .iter()
        .map(|&column| &table.columns[column])
        .filter(|column| matches!(column.declared, None | Some(Type::Text)));
    let cells = || {
        (0..table.sampled()).flat_map(|row| written.clone().map(move |column| (row, &column.cells[row][..])))
    };
    let readings = |cell: &[u8]| [Decimal::Point, Decimal::Comma].map(|mark| mark.parse(cell));
    let telling = cells().find_map(|(_, cell)| match readings(cell) {
        [Some(_), None] => Some(Decimal::Point),
        [None, Some(_)] => Some(Decimal::Comma),
        _ => None,
    });
    let is_doubtful = |(_, cell): &(usize, &[u8])| {
        (has_semicolons || cell.contains(&b','))
            && matches!(readings(cell), [Some(point), Some(comma)] if point != comma && point.is_finite())
    };
    match telling.ok_or_else(|| cells().find(is_doubtful)) {
        Err(Some((row, cell))) => Err(table.fault(
            row,
            format_args!(
                "does `{}` have a decimal mark or a thousands mark? Use --decimal point or --decimal comma",
                printable(cell)
            ),
        )),
        mark => Ok(mark.unwrap_or_default()),
    }
}

/// Whether it is such as `#DIV/0!`.
pub fn is_spreadsheet_error(text: &[u8]) -> bool {
    matches!(text, [b'#', b'A'..=b'Z', .., b'!' | b'?'] | b"#N/A")
}

/// A valid weight, or what is wrong with it.
#[inline(always)]
pub fn weight(cell: Cell, decimal: Decimal, signed: bool) -> Result<f64, String> {
    let usual = if let Cell::Text(text) = cell { decimal.parse(text) } else { None };
    usual
        .filter(|weight| weight.is_normal() && *weight > 0.0)
        .map_or_else(|| other_weight(cell, decimal, signed), Ok)
}

fn other_weight(cell: Cell, decimal: Decimal, signed: bool) -> Result<f64, String> {
    let (value, text) = match cell {
        Cell::Text(text) => (decimal.parse(text).or_else(|| truth(text)), text),
        Cell::Numbers(&[value]) => (Some(value).filter(|value| !value.is_nan()), &[][..]),
        Cell::Numbers(_) => (None, &b"[...]"[..]),
    };
    let refuse = |why: &str| {
        let shown =
            value.filter(|_| text.is_empty()).map_or_else(|| printable(text), |value| value.to_string());
        Err(format!("the weight `{shown}` {why}; --unweighted ignores weights"))
    };
    let written_as_zero =
        || !text.iter().take_while(|byte| !b"eE".contains(byte)).any(|byte| (b'1'..=b'9').contains(byte));
    match value {
        None if text.is_empty() => Err("the weight is missing; --unweighted ignores weights".into()),
        None => refuse("is not a number"),
        Some(weight) if !weight.is_finite() => refuse("is not finite"),
        Some(weight) if weight < 0.0 && !signed => refuse("is negative; --signed reads negative edges"),
        Some(0.0) if !written_as_zero() => refuse("is too small to represent"),
        Some(weight) => Ok(weight),
    }
}

/// The value of `'weight'` in the attribute dictionary that NetworkX writes, if it has that key.
pub fn networkx_weight(attributes: &[u8]) -> Option<&[u8]> {
    let (_, value) = ["{'weight':", ", 'weight':"].iter().find_map(|key| attributes.split_once_str(key))?;
    let value = value[..value.find_byteset(",}")?].trim();
    // NumPy 2 prints its scalars as np.float64(0.5).
    Some(
        value
            .strip_suffix(b")")
            .and_then(|call| call.split_once_str("("))
            .map_or(value, |(_, number)| number),
    )
}

//! Columns of times, which are neither nodes nor weights.

use crate::read::Decimal;
use crate::read::table::records::Row;

/// The kind of time that all of a column holds, if any.
pub fn times(data: &[Row], column: usize) -> Option<&'static str> {
    let all = |test: &dyn Fn(&[u8]) -> bool| data.iter().all(|row| test(row.field(column)));
    let all_numbers =
        |test: &dyn Fn(f64) -> bool| all(&|field| Decimal::Point.parse(field).is_some_and(test));
    let is_year = |number: f64| number.fract() == 0.0 && (1800.0..=2100.0).contains(&number);
    let is_month =
        |number: f64| is_year((number / 100.0).floor()) && (1.0..=12.0).contains(&(number % 100.0));
    let is_day = |number: f64| is_month((number / 100.0).floor()) && (1.0..=31.0).contains(&(number % 100.0));
    // From seconds to nanoseconds.
    let is_unix =
        |number: f64| [1.0, 1e3, 1e6, 1e9].iter().any(|unit| (6e8..2.2e9).contains(&(number / unit)));
    // 2024-01-31, 31.01.2024 or 1/31/2024, perhaps with a time of day, or a time of day alone.
    let is_written = |field: &[u8]| {
        let first = field.split(|byte| b" T".contains(byte)).next().unwrap_or_default();
        b"-/.:".iter().any(|mark| {
            let parts = Vec::from_iter(first.split(|byte| byte == mark));
            let lengths = Vec::from_iter(parts.iter().map(|part| part.len()));
            parts.concat().iter().all(u8::is_ascii_digit)
                && matches!(lengths[..], [4, 1..=2, 1..=2] | [1..=2, 1..=2, 2 | 4])
        })
    };
    // One or two small numbers could be anything.
    let is_telling = data.len() >= 3;
    let kinds = [
        ("Unix times", all_numbers(&is_unix)),
        ("years", is_telling && all_numbers(&is_year)),
        ("dates", all(&is_written) || all_numbers(&is_day) || is_telling && all_numbers(&is_month)),
        ("dates", all_numbers(&|number| is_day((number / 1e6).floor()))),
    ];
    kinds.into_iter().find(|kind| kind.1 && !data.is_empty()).map(|kind| kind.0)
}

//! Damage that a table of numeric ids takes in a data frame or a spreadsheet, and that only shows in all its names.

use eigencut_graph::Names;
use eigencut_graph::names::is_integer;

use crate::read::Decimal;
use crate::read::error::Fault;
use crate::read::table::number::{is_missing, is_spreadsheet_error};
use crate::text::printable;

/// Fails if the names are almost surely not what was meant, and returns a remark if a few stand out.
pub fn audit(names: &Names) -> Result<Option<String>, Fault> {
    if names.are_integers() {
        return Ok(None);
    }
    // One empty cell makes pandas write a whole column as 1.0, 2.0 and so on.
    let (mut floats, mut twins, mut example) = (0, 0, String::new());
    for name in names.iter() {
        if let Some(whole) = name.strip_suffix(b".0").filter(|whole| is_integer(whole)) {
            floats += 1;
            if names.find(whole).is_some() {
                (twins, example) = (twins + 1, printable(whole));
            }
        }
    }
    // R writes 100000 as 1e+05.
    for name in names.iter().filter(|name| name.windows(2).any(|pair| pair.eq_ignore_ascii_case(b"e+"))) {
        let whole = Decimal::Point.parse(&name).map(|number| number.to_string());
        if let Some(whole) =
            whole.filter(|whole| is_integer(whole.as_bytes()) && names.find(whole.as_bytes()).is_some())
        {
            return Err(two_spellings(&whole, &printable(&name)));
        }
    }
    if twins >= 2 && 4 * twins >= floats {
        return Err(two_spellings(&example, &format!("{example}.0")));
    }

    let words: Vec<_> = names.iter().filter(|name| !is_integer(name)).take(4).collect();
    if words.len() > 3 || names.len() < 4 * words.len() {
        return Ok(None);
    }
    let is_missing = |word: &[u8]| {
        is_missing(word)
            || is_spreadsheet_error(word)
            || Decimal::Point.parse(word).is_some_and(f64::is_infinite)
    };
    if let Some(word) = words.iter().find(|word| is_missing(word)) {
        return Err(Fault::new(format!(
            "`{}` stands among numeric ids, and looks like a missing value; delete or mend those rows",
            printable(word)
        )));
    }
    Ok(Some(format!(
        "all ids are whole numbers except `{}`",
        words.iter().map(|word| printable(word)).collect::<Vec<_>>().join("`, `")
    )))
}

fn two_spellings(one: &str, other: &str) -> Fault {
    Fault::new(format!(
        "both `{one}` and `{other}` are ids, and would be two nodes; write all ids the same way"
    ))
}

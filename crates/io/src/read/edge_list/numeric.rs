//! The fast parser, for rows of plain numbers. It reads ids eight bytes at a time, and gives up on anything
//! unusual, errors included, which the general parser then reads or reports.

use eigencut_runtime::{Buffer, prefetch, vectorized};

use super::layout::{Layout, Weights};
use super::{Ids, Piece};
use crate::read::{Decimal, Separator};
use eigencut_graph::names::plain_number;

/// The bytes that are searched for line breaks at once.
const BLOCK: usize = 64;
/// How far ahead the text is asked for.
const AHEAD: usize = 2048;

/// The edges, and the number of lines.
pub fn parse(text: &[u8], layout: &Layout) -> Option<(Piece, u64)> {
    let stored = layout.table.lines()?;
    let weight_column = match layout.weights {
        Weights::None => None,
        Weights::Column(column, Decimal::Point) => Some(column),
        _ => return None,
    };
    if layout.ends != [0, 1] || !layout.attributes.is_empty() || id(text, 0).is_none() {
        return None;
    }
    let separators = match stored.dialect.separator {
        Separator::Blanks => [b' ', b'\t'],
        Separator::Byte(byte) => [byte; 2],
    };
    let after_separator = |at: usize| text.get(at).filter(|byte| separators.contains(byte)).map(|_| at + 1);

    // Untouched room costs next to nothing, and counting the lines would be one more pass.
    let sample = &text[..text.len().min(1 << 14)];
    let likely = (memchr::memchr_iter(b'\n', sample).count() + 1) * text.len() / sample.len();
    let mut ends = Buffer::<[u32; 2]>::zeroed(likely + likely / 4 + BLOCK + 1);
    let mut weights = Vec::with_capacity(weight_column.map_or(0, |_| ends.len()));
    let (mut len, mut lines, mut largest, width) = (0, 0, 0, stored.width);
    vectorized(
        #[inline(always)]
        || {
            // With the starts of the lines known, no line waits for the one before.
            let mut follows_break = 1;
            for (first, block) in (0..).step_by(BLOCK).zip(text.chunks(BLOCK)) {
                prefetch(text, first + AHEAD);
                if len + BLOCK > ends.len() {
                    let full = std::mem::replace(&mut ends, Buffer::zeroed(2 * len + BLOCK));
                    ends[..len].copy_from_slice(&full[..len]);
                }
                let breaks = line_breaks(block);
                let mut starts = (breaks << 1 | follows_break) & u64::MAX >> (BLOCK - block.len());
                (follows_break, lines) = (breaks >> (BLOCK - 1), lines + u64::from(starts.count_ones()));
                let slots = &mut ends[..];
                while starts != 0 {
                    let at = first + starts.trailing_zeros() as usize;
                    starts &= starts - 1;
                    let Some((source, end)) = id(text, at) else {
                        ends_line(text, at)?;
                        continue;
                    };
                    let (target, mut end) = id(text, after_separator(end)?)?;
                    for column in 2..width {
                        let start = after_separator(end)?;
                        let (number, digits) = fast_float2::parse_partial::<f64, _>(&text[start..]).ok()?;
                        if Some(column) == weight_column {
                            let size = if layout.signed { number.abs() } else { number };
                            weights.push((size > 0.0 && size.is_finite()).then_some(number)?);
                        }
                        end = start + digits;
                    }
                    if text.get(end) != Some(&b'\n') {
                        ends_line(text, end)?;
                    }
                    slots[len] = [source, target];
                    (len, largest) = (len + 1, largest.max(source).max(target));
                }
            }
            Some(())
        },
    )?;
    Some((Piece { len, ..Piece::new(ends, weights, Ids::Numbers { largest }) }, lines))
}

/// A bit for each line feed.
#[inline(always)]
fn line_breaks(block: &[u8]) -> u64 {
    #[inline(always)]
    fn bits(bytes: &[u8]) -> u64 {
        let mut bits = 0;
        for (at, &byte) in bytes.iter().enumerate() {
            bits |= u64::from(byte == b'\n') << at;
        }
        bits
    }
    // The known length of a whole block lets this become one comparison.
    match block.first_chunk::<BLOCK>() {
        Some(whole) => bits(whole),
        None => bits(block),
    }
}

/// `None` unless only spaces remain of this line.
fn ends_line(text: &[u8], at: usize) -> Option<()> {
    let at = at + text[at..].iter().take_while(|&&byte| byte == b' ').count();
    matches!(text[at..], [] | [b'\n', ..] | [b'\r', b'\n', ..]).then_some(())
}

/// The plain decimal number at `at`, and where it ends.
#[inline(always)]
fn id(text: &[u8], at: usize) -> Option<(u32, usize)> {
    const EACH: u64 = 0x0101_0101_0101_0101;
    if let Some(&bytes) = text[at..].first_chunk() {
        // A byte is a digit if, with its 0x30 removed, neither it nor it plus 6 reaches 0x10.
        let digits = u64::from_le_bytes(bytes) ^ (0x30 * EACH);
        let len = ((digits | digits.wrapping_add(6 * EACH)) & (0xf0 * EACH)).trailing_zeros() / 8;
        if (1..8).contains(&len) && (digits as u8 != 0 || len == 1) {
            // Neighbouring digits combine into pairs, then fours, then all eight.
            let digits = digits << (64 - 8 * len);
            let pairs = (digits.wrapping_mul(1 + (10 << 8)) >> 8) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs.wrapping_mul(1 + (100 << 16)) >> 16) & 0x0000_ffff_0000_ffff;
            return Some(((fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32, at + len as usize));
        }
    }
    long_id(text, at)
}

fn long_id(text: &[u8], at: usize) -> Option<(u32, usize)> {
    let end = at + text[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    Some((plain_number(&text[at..end])?, end))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::super::general;
    use super::*;
    use crate::read::input::{Chunk, Input};
    use crate::read::table::{Part, Rows, Table};
    use crate::read::vocabulary::Vocabulary;

    fn table(text: &str) -> Table {
        let input =
            Input::stream(Box::new(std::io::Cursor::new(text.to_owned())), "".as_ref(), false).unwrap();
        super::super::open(input, &Default::default()).unwrap().0
    }

    fn layout(table: &Table) -> Layout<'_> {
        Layout::of(table, Default::default(), &Default::default()).unwrap()
    }

    fn row() -> impl Strategy<Value = [String; 4]> {
        let id = || prop_oneof![40 => "0|[1-9][0-9]{0,8}", 1 => "[0-9]{1,11}", 1 => "[0-9:/a +#-]{0,3}"];
        let weight = prop_oneof![30 => "[1-9][0-9]?(\\.[0-9]{0,3})?(e-?[0-9])?", 1 => "0|-1|nan|inf|1e999|1e|\\+2|\\.5|1,5|"];
        [
            id().boxed(),
            id().boxed(),
            weight.boxed(),
            prop_oneof![30 => "\n|\r\n| \n|\n\n", 1 => "\r|\t\n| 5\n|"].boxed(),
        ]
    }

    #[test]
    fn lines_may_be_far_shorter_than_the_first() {
        let text = "1000000 2000000\n".repeat(2000) + &"1 2\n".repeat(50_000);
        let (piece, _) = parse(text.as_bytes(), &layout(&table("1 2\n"))).unwrap();
        assert_eq!(
            piece.ends[..piece.len],
            [vec![[1_000_000, 2_000_000]; 2000], vec![[1, 2]; 50_000]].concat()
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn agrees_with_the_general_parser(rows in prop::collection::vec(row(), 1..12), gap in "[ \t,;]", weighted: bool) {
            let join = |[u, v, weight, end]: &[String; 4]| match weighted {
                true => format!("{u}{gap}{v}{gap}{weight}{end}"),
                false => format!("{u}{gap}{v}{end}"),
            };
            let model = join(&["1", "2", "3", "\n"].map(String::from));
            let table = table(&model);
            let layout = layout(&table);
            prop_assert!(parse(model.as_bytes(), &layout).is_some());

            let text: String = rows.iter().map(join).collect();
            if let Some((fast, lines)) = parse(text.as_bytes(), &layout) {
                let mut words = Vocabulary::default();
                let mut part = Part { table: &table, rows: Rows::Text(Chunk::Owned(text.into_bytes())), passed: Default::default() };
                let slow = general::parse(&mut part, &layout, &mut words, 0).unwrap();
                prop_assert_eq!((fast.len, lines, &fast.weights), (slow.len, part.passed.lines, &slow.weights));
                for (number, &word) in fast.ends[..fast.len].as_flattened().iter().zip(slow.ends.as_flattened()) {
                    prop_assert_eq!(number.to_string().into_bytes(), words.get(word));
                }
            }
        }
    }
}

//! The names of nodes, and their order.

use std::cmp::Ordering;
use std::ops::Deref;

use eigencut_runtime::Frozen;
use rayon::prelude::*;

/// Distinct byte strings in the order of their nodes: as numbers if all are integers, and otherwise, or
/// between equal numbers, as bytes.
#[derive(Clone, Debug)]
pub struct Names(pub(crate) Table);

#[derive(Clone, Debug)]
pub(crate) enum Table {
    /// `first`, `first + 1` and so on, in plain decimal.
    Counting { first: u32, len: usize },
    /// Name i is `bytes[offsets[i]..offsets[i + 1]]`.
    Text { offsets: Frozen<u64>, bytes: Frozen<u8>, order: Order },
}

/// The bytes of one name.
#[derive(Clone, Copy)]
pub struct Name<'a>(Spelling<'a>);

#[derive(Clone, Copy)]
enum Spelling<'a> {
    Stored(&'a [u8]),
    Digits([u8; 20], usize),
}

impl Name<'_> {
    /// A number in plain decimal.
    pub fn number(number: u64) -> Self {
        let (mut digits, mut buffer) = ([0; 20], itoa::Buffer::new());
        let text = buffer.format(number).as_bytes();
        digits[..text.len()].copy_from_slice(text);
        Self(Spelling::Digits(digits, text.len()))
    }
}

impl Deref for Name<'_> {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match &self.0 {
            Spelling::Stored(bytes) => bytes,
            Spelling::Digits(digits, len) => &digits[..*len],
        }
    }
}

impl Names {
    /// The numbers from `first` up.
    pub fn counting(first: u32, len: usize) -> Self {
        Self(Table::Counting { first, len })
    }

    /// The caller has sorted them by `order`, without repeats.
    pub fn from_sorted(names: impl Iterator<Item = impl Deref<Target = [u8]>>, order: Order) -> Self {
        let (mut offsets, mut bytes) = (vec![0], Vec::new());
        for name in names {
            bytes.extend_from_slice(&name);
            offsets.push(bytes.len() as u64);
        }
        Self(Table::Text { offsets: offsets.into(), bytes: bytes.into(), order })
    }

    /// Those names that `occur` on each side of a two-mode graph, with `L` or `R` in front, and for each side their new nodes.
    pub fn with_sides(&self, occurs: impl Fn(usize, usize) -> bool) -> (Self, [Vec<u32>; 2]) {
        let keyed = |node: usize| (Order::Bytes.key(&self.get(node), 0), node as u32);
        let mut sorted: Vec<_> = (0..self.len()).into_par_iter().map(keyed).collect();
        sorted.par_sort_unstable_by(|a, b| {
            a.0.cmp(&b.0).then_with(|| self.get(a.1 as usize).cmp(&self.get(b.1 as usize)))
        });
        let (mut offsets, mut bytes) = (vec![0], Vec::new());
        let nodes = [0, 1].map(|side| {
            let mut nodes = vec![0; self.len()];
            for node in sorted.iter().map(|own| own.1 as usize).filter(|&node| occurs(side, node)) {
                nodes[node] = offsets.len() as u32 - 1;
                bytes.push(b"LR"[side]);
                bytes.extend_from_slice(&self.get(node));
                offsets.push(bytes.len() as u64);
            }
            nodes
        });
        (Self(Table::Text { offsets: offsets.into(), bytes: bytes.into(), order: Order::Bytes }), nodes)
    }

    /// Distinct names in any order, sorted, and the node of each.
    pub fn sorted(names: &[impl Deref<Target = [u8]> + Sync]) -> (Self, Vec<u32>) {
        let (order, mut nodes) = (Order::of(names.iter().map(|name| &**name)), vec![0; names.len()]);
        let mut sorted = Vec::from_iter(0..names.len());
        sorted.par_sort_by(|&a, &b| order.compare(&names[a], &names[b]));
        sorted.iter().zip(0..).for_each(|(&index, node)| nodes[index] = node);
        (Self::from_sorted(sorted.iter().map(|&index| &*names[index]), order), nodes)
    }

    /// The number of names.
    pub fn len(&self) -> usize {
        match &self.0 {
            Table::Counting { len, .. } => *len,
            Table::Text { offsets, .. } => offsets.len() - 1,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of a node.
    ///
    /// # Panics
    /// If there is no such node.
    pub fn get(&self, node: usize) -> Name<'_> {
        assert!(node < self.len(), "no such node");
        match &self.0 {
            Table::Counting { first, .. } => Name::number(u64::from(*first) + node as u64),
            Table::Text { offsets, bytes, .. } => {
                Name(Spelling::Stored(&bytes[offsets[node] as usize..offsets[node + 1] as usize]))
            }
        }
    }

    /// All names in order.
    pub fn iter(&self) -> impl Iterator<Item = Name<'_>> {
        (0..self.len()).map(|node| self.get(node))
    }

    /// The node with this name, by binary search.
    pub fn find(&self, name: &[u8]) -> Option<usize> {
        let order = match &self.0 {
            Table::Counting { first, len } => {
                return plain_number(name)?
                    .checked_sub(*first)
                    .map(|node| node as usize)
                    .filter(|node| node < len);
            }
            Table::Text { order: Order::Numeric, .. } if !is_integer(name) => return None,
            Table::Text { order, .. } => order,
        };
        let (mut low, mut high) = (0, self.len());
        while low < high {
            let middle = low.midpoint(high);
            match order.compare(&self.get(middle), name) {
                Ordering::Less => low = middle + 1,
                Ordering::Equal => return Some(middle),
                Ordering::Greater => high = middle,
            }
        }
        None
    }

    /// Whether all of them are integers.
    pub fn are_integers(&self) -> bool {
        !matches!(self.0, Table::Text { order: Order::Bytes, .. })
    }

    /// The names as numbers, if that loses nothing: `7`, but not `007`.
    pub fn to_integers(&self) -> Option<Vec<i64>> {
        let number = |name: Name| {
            let number: i64 = str::from_utf8(&name).ok()?.parse().ok()?;
            (itoa::Buffer::new().format(number).as_bytes() == &*name).then_some(number)
        };
        self.iter().map(number).collect()
    }

    /// Whether any name begins with this byte, which is not a digit.
    pub fn any_starts_with(&self, mark: u8) -> bool {
        matches!(self.0, Table::Text { .. }) && self.iter().any(|name| name.first() == Some(&mark))
    }
}

impl PartialEq for Names {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other.iter()).all(|(a, b)| *a == *b)
    }
}

/// How names are sorted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// As integers of any length.
    Numeric,
    /// As byte strings.
    Bytes,
}

impl Order {
    /// The order that these names have.
    pub fn of(mut names: impl Iterator<Item = impl Deref<Target = [u8]>>) -> Self {
        if names.all(|name| is_integer(&name)) { Self::Numeric } else { Self::Bytes }
    }

    /// A number that never decreases in this order, among names whose first `shared` bytes are the same.
    pub fn key(self, name: &[u8], shared: usize) -> u64 {
        if self == Self::Bytes {
            return u64::from_be_bytes(std::array::from_fn(|at| name.get(shared + at).copied().unwrap_or(0)));
        }
        let add = |size: u64, digit: &u8| size.saturating_mul(10).saturating_add(u64::from(digit - b'0'));
        if name.starts_with(b"-") { 0 } else { unsigned(name).iter().fold(0, add) }
    }

    /// Compares two names.
    pub fn compare(self, a: &[u8], b: &[u8]) -> Ordering {
        if self == Self::Bytes {
            return a.cmp(b);
        }
        let ((a_negative, a_digits), (b_negative, b_digits)) = (sign_and_digits(a), sign_and_digits(b));
        let by_size = (a_digits.len(), a_digits).cmp(&(b_digits.len(), b_digits));
        b_negative
            .cmp(&a_negative)
            .then(if a_negative { by_size.reverse() } else { by_size })
            .then_with(|| a.cmp(b))
    }
}

fn unsigned(name: &[u8]) -> &[u8] {
    if let [b'-' | b'+', digits @ ..] = name { digits } else { name }
}

fn sign_and_digits(integer: &[u8]) -> (bool, &[u8]) {
    let digits = unsigned(integer);
    let digits = &digits[digits.iter().take_while(|&&digit| digit == b'0').count()..];
    (integer.starts_with(b"-") && !digits.is_empty(), digits)
}

/// Whether the name is digits, perhaps after a sign.
pub fn is_integer(name: &[u8]) -> bool {
    !unsigned(name).is_empty() && unsigned(name).iter().all(u8::is_ascii_digit)
}

/// The number whose plain decimal spelling is exactly `name`: `7`, but not `007` or `+7`.
pub fn plain_number(name: &[u8]) -> Option<u32> {
    if matches!(name, [] | [b'0', _, ..]) {
        return None;
    }
    name.iter()
        .try_fold(0u32, |number, &digit| number.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)?))
}

/// Names are written verbatim between tabs and line breaks, so they cannot hold them.
pub fn check_name(name: &[u8]) -> Result<(), &'static str> {
    match name.iter().find(|byte| matches!(byte, 0 | b'\t' | b'\n' | b'\r')) {
        None if name.is_empty() => Err("a node's name is missing"),
        None => Ok(()),
        Some(0) => Err("a node's name holds a zero byte, so the file may be damaged"),
        Some(_) => Err("a node's name holds a tab or a line break"),
    }
}

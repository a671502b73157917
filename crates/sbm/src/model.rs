//! The parameters of a block model.

use eigencut_graph::{BuildError, MAX_NODES};
use eigencut_runtime::memory::OutOfMemory;

/// How the nodes are divided.
#[derive(Clone, Debug, PartialEq)]
pub enum Blocks {
    /// Into this many blocks, whose sizes differ by at most one.
    Equal(usize),
    /// Into blocks of these sizes.
    Sizes(Vec<usize>),
    /// Each node picks one of this many blocks, independently and uniformly.
    Independent(usize),
}

impl Blocks {
    /// The same proportions of another number of nodes.
    pub fn scaled(&self, nodes: usize) -> Self {
        let Self::Sizes(sizes) = self else { return self.clone() };
        let total = sizes.iter().map(|&size| size as u128).sum::<u128>().max(1);
        let before = |block: usize| {
            (sizes[..block].iter().map(|&size| size as u128).sum::<u128>() * nodes as u128 / total) as usize
        };
        Self::Sizes((0..sizes.len()).map(|block| before(block + 1) - before(block)).collect())
    }

    /// The number of blocks.
    pub fn count(&self) -> usize {
        match self {
            Self::Equal(count) | Self::Independent(count) => *count,
            Self::Sizes(sizes) => sizes.len(),
        }
    }
}

/// The probability that two nodes are joined.
#[derive(Clone, Debug, PartialEq)]
pub enum Rates {
    /// One probability within blocks and one between them.
    Planted {
        /// Within a block.
        p: f64,
        /// Between blocks.
        q: f64,
    },
    /// One for each pair of blocks, as the rows of a matrix, which is symmetric unless the [`Ties`] have two kinds of end.
    Matrix(Vec<Vec<f64>>),
}

impl Rates {
    /// p = a·ln n/n and q = b·ln n/n, the regime of exact recovery.
    pub fn logarithmic(a: f64, b: f64, nodes: usize) -> Result<Self, Error> {
        let unit = (nodes.max(1) as f64).ln() / nodes.max(1) as f64;
        Self::scaled([("a", a, unit), ("b", b, unit)])
    }

    /// The rates that give an average node this many neighbours inside its block, and outside it.
    pub fn from_degrees(inside: f64, outside: f64, nodes: usize, blocks: &Blocks) -> Result<Self, Error> {
        let (n, k) = (nodes as f64, blocks.count().max(1) as f64);
        let (size, larger) = ((n / k).floor(), n % k);
        let mates = match blocks {
            Blocks::Equal(_) => (k * size * (size - 1.0) + 2.0 * larger * size) / n,
            Blocks::Sizes(sizes) => {
                sizes.iter().map(|&size| size as f64 * (size as f64 - 1.0)).sum::<f64>() / n
            }
            Blocks::Independent(_) => (n - 1.0) / k,
        };
        Self::scaled([
            ("the degree inside", inside, mates.recip()),
            ("the degree outside", outside, (n - 1.0 - mates).recip()),
        ])
    }

    fn scaled(rates: [(&str, f64, f64); 2]) -> Result<Self, Error> {
        let [p, q] = rates.map(|(name, value, unit)| match value * unit {
            _ if value == 0.0 => Ok(0.0),
            rate if value > 0.0 && rate <= 1.0 + 1e-12 => Ok(rate.min(1.0)),
            _ => Err(Error::Impossible(format!(
                "{name} = {value} is impossible with these sizes: it must be from 0 to {:.6}",
                unit.recip()
            ))),
        });
        Ok(Self::Planted { p: p?, q: q? })
    }

    /// The rate between two blocks.
    pub fn between(&self, r: usize, s: usize) -> f64 {
        match self {
            Self::Planted { p, q } => *if r == s { p } else { q },
            Self::Matrix(rows) => rows[r][s],
        }
    }
}

/// Degree correction. Each node has a propensity θ, and a pair is joined with probability min(1, θ·θ′·rate).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PowerLaw {
    /// The density of θ is proportional to θ to the power of minus this. It is then scaled to mean 1 in each block.
    pub exponent: f64,
    /// The ratio of the largest possible θ to the smallest.
    pub range: f64,
}

impl PowerLaw {
    /// The smallest θ, at mean 1.
    pub(crate) fn least_propensity(self) -> f64 {
        let (span, integral) = (self.range.ln(), |x: f64| if x == 0.0 { 1.0 } else { x.exp_m1() / x });
        integral((1.0 - self.exponent) * span) / integral((2.0 - self.exponent) * span)
    }
}

/// What the edges of a sample mean.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Ties {
    /// Each pair of nodes is drawn once.
    #[default]
    Undirected,
    /// Each ordered pair is, so the rates need not be symmetric.
    Directed,
    /// The model's nodes are rows, and each is drawn with each of some columns, which have blocks in the same proportions.
    TwoMode {
        /// How many.
        columns: usize,
    },
    /// An edge is positive within a block and negative between two, unless its sign is flipped.
    Signed {
        /// The chance of that.
        flips: f64,
    },
}

impl Ties {
    pub(crate) fn are_ordered(self) -> bool {
        matches!(self, Self::Directed | Self::TwoMode { .. })
    }
}

/// A distribution over graphs, in which each pair of nodes is an independent draw.
#[derive(Clone, Debug, PartialEq)]
pub struct BlockModel {
    /// The number of nodes.
    pub nodes: usize,
    /// Their blocks.
    pub blocks: Blocks,
    /// The probabilities of edges.
    pub rates: Rates,
    /// Degree correction.
    pub power_law: Option<PowerLaw>,
    /// Whether node numbers are shuffled. Otherwise each block's nodes are consecutive.
    pub shuffle: bool,
}

/// Why a graph cannot be generated.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The parameters describe no model.
    #[error("{0}")]
    Impossible(String),
    /// It would not fit.
    #[error("{0}")]
    Memory(#[from] OutOfMemory),
    /// The edges make no graph.
    #[error(transparent)]
    Build(#[from] BuildError),
}

impl BlockModel {
    /// Equal blocks with shuffled nodes.
    pub fn planted(nodes: usize, blocks: usize, p: f64, q: f64) -> Self {
        Self {
            nodes,
            blocks: Blocks::Equal(blocks),
            rates: Rates::Planted { p, q },
            power_law: None,
            shuffle: true,
        }
    }

    /// Fails if the parameters describe no model.
    pub fn check(&self) -> Result<(), Error> {
        self.check_with(Ties::Undirected)
    }

    pub(crate) fn check_with(&self, ties: Ties) -> Result<(), Error> {
        let (n, k) = (self.nodes, self.blocks.count());
        let require = |holds: bool, message: &dyn Fn() -> String| {
            if holds { Ok(()) } else { Err(Error::Impossible(message())) }
        };
        let probability = |name: &dyn Fn() -> String, rate: f64| {
            require((0.0..=1.0).contains(&rate), &|| {
                format!("{} = {rate} is not a probability from 0 to 1", name())
            })
        };
        require((1..=MAX_NODES).contains(&n), &|| {
            format!("the number of nodes must be from 1 to {MAX_NODES}, not {n}")
        })?;
        require((1..=n).contains(&k), &|| format!("{n} nodes cannot form {k} blocks"))?;
        if let Blocks::Sizes(sizes) = &self.blocks {
            let total = sizes.iter().fold(0usize, |total, &size| total.saturating_add(size));
            require(total == n, &|| format!("the sizes must add up to the {n} nodes, not to {total}"))?;
            require(!sizes.contains(&0), &|| format!("one of the blocks of these {n} nodes would be empty"))?;
        }
        if let Ties::Signed { flips } = ties {
            probability(&|| "the chance of a flip".into(), flips)?;
        }
        match &self.rates {
            Rates::Planted { p, q } => {
                probability(&|| "p".into(), *p).and(probability(&|| "q".into(), *q))?
            }
            Rates::Matrix(rows) => {
                require(rows.len() == k && rows.iter().all(|row| row.len() == k), &|| {
                    format!("the rates of {k} blocks must be a {k} by {k} matrix")
                })?;
                for (r, s) in (0..k).flat_map(|r| (0..k).map(move |s| (r, s))) {
                    probability(&|| format!("the rate between blocks {r} and {s}"), rows[r][s])?;
                    require(ties.are_ordered() || rows[r][s] == rows[s][r], &|| {
                        format!(
                            "the rates between blocks {r} and {s} differ, but the matrix must be symmetric"
                        )
                    })?;
                }
            }
        }
        self.power_law.map_or(Ok(()), |PowerLaw { exponent, range }| {
            require(exponent > 1.0 && exponent <= 100.0, &|| {
                format!("the power law's exponent must be above 1 and at most 100, not {exponent}")
            })?;
            require((1.0..=1e9).contains(&range), &|| {
                format!("the power law's range must be from 1 to 1e9, not {range}")
            })
        })
    }
}

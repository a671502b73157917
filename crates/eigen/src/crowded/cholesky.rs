//! The sparse Cholesky factorisation, by faer, in the order of approximate minimum degree.

use eigencut_runtime::{Buffer, memory};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::perm::PermRef;
use faer::sparse::linalg::amd;
use faer::sparse::linalg::cholesky::{SymbolicCholesky, SymmetricOrdering, factorize_symbolic_cholesky};
use faer::sparse::{SparseColMatRef, SymbolicSparseColMat};
use faer::{Par, Side};

use super::substitute::{Inverse, Schedule};
use crate::{Error, SparseMatrix};

/// All that depends on the pattern alone.
pub struct Analysis {
    /// The upper triangle, and where each of its entries is in the matrix.
    upper: SymbolicSparseColMat<u32>,
    sources: Vec<u32>,
    symbolic: SymbolicCholesky<u32>,
}

impl Analysis {
    /// `None` if factorising would take more than these `flops`, or more than 32 bits for an index. Every diagonal entry
    /// must be stored.
    pub fn within(matrix: &SparseMatrix<f64>, flops: f64) -> Option<Self> {
        let (csr, n) = (matrix.csr(), matrix.csr().rows());
        i32::try_from(2 * csr.columns.len()).ok()?;
        // Transposing the lower triangle sorts the rows of each column.
        let mut starts = vec![0u32; n + 2];
        let lower = |row: usize| csr.range(row).filter(move |&at| csr.columns[at] as usize >= row);
        (0..n).flat_map(lower).for_each(|at| starts[csr.columns[at] as usize + 2] += 1);
        (2..n + 2).for_each(|column| starts[column] += starts[column - 1]);
        let [mut rows, mut sources] = [(); 2].map(|()| vec![0; starts[n + 1] as usize]);
        for row in 0..n {
            for at in lower(row) {
                let next = &mut starts[csr.columns[at] as usize + 1];
                (rows[*next as usize], sources[*next as usize]) = (row as u32, at as u32);
                *next += 1;
            }
        }
        starts.pop();
        let upper = SymbolicSparseColMat::new_checked(n, n, starts, None, rows);

        let [mut forward, mut backward] = [(); 2].map(|()| vec![0; n]);
        let mut scratch = MemBuffer::new(amd::order_scratch::<u32>(n, sources.len()));
        let count = amd::order(
            &mut forward,
            &mut backward,
            upper.as_ref(),
            Default::default(),
            MemStack::new(&mut scratch),
        )
        .ok()?;
        if 2.0 * count.n_mult_subs_ldl > flops {
            return None;
        }
        let ordering = SymmetricOrdering::Custom(PermRef::new_checked(&forward, &backward, n));
        let symbolic =
            factorize_symbolic_cholesky(upper.as_ref(), Side::Upper, ordering, Default::default()).ok()?;
        Some(Self { upper, sources, symbolic })
    }

    /// (shift·I − matrix)⁻¹, or `None` unless that is positive definite.
    pub fn invert(&self, matrix: &SparseMatrix<f64>, shift: f64) -> Result<Option<Inverse>, Error> {
        memory::require(16 * self.symbolic.len_val() as u64)?;
        let mut values: Vec<f64> = self.sources.iter().map(|&at| -matrix.value(at as usize)).collect();
        self.upper.col_ptr()[1..].iter().for_each(|&end| values[end as usize - 1] += shift);
        let factorize = || {
            let mut factor = Buffer::zeroed(self.symbolic.len_val());
            let mut scratch = MemBuffer::new(
                self.symbolic.factorize_numeric_llt_scratch::<f64>(Par::Seq, Default::default()),
            );
            let (upper, stack) =
                (SparseColMatRef::new(self.upper.as_ref(), &values), MemStack::new(&mut scratch));
            let outcome = self.symbolic.factorize_numeric_llt(
                &mut factor,
                upper,
                Side::Upper,
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            );
            outcome.is_ok().then_some(factor)
        };
        let (factor, schedule) = rayon::join(factorize, || Schedule::of(&self.symbolic));
        Ok(factor.map(|factor| Inverse::new(schedule, factor)))
    }
}

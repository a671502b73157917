//! The reverse-communication calls `dsaupd` and `dseupd`. The caller holds the turn while a driver lives.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_int};

use arpack_sys::{dsaupd_c, dseupd_c};
use eigencut_eigen::Error;

/// The arguments, under ARPACK's own names.
pub struct Driver {
    ido: c_int,
    n: c_int,
    which: &'static CStr,
    nev: c_int,
    tol: f64,
    resid: Vec<f64>,
    ncv: c_int,
    v: Vec<f64>,
    iparam: [c_int; 11],
    ipntr: [c_int; 14],
    workd: Vec<f64>,
    workl: Vec<f64>,
    info: c_int,
}

const FINISHED: c_int = 99;

impl Driver {
    pub fn new(
        start: Vec<f64>,
        pairs: usize,
        basis: usize,
        by_magnitude: bool,
        tol: f64,
    ) -> Result<Self, Error> {
        let (n, workl) = (start.len(), basis * (basis + 8));
        if (n * basis).max(workl) > c_int::MAX as usize {
            return Err(Error::Failed("the problem is too large for ARPACK's 32-bit indices".into()));
        }
        // Exact shifts, no limit of its own on restarts, and the standard problem A·x = λ·x.
        let mut iparam = [0; 11];
        (iparam[0], iparam[2], iparam[3], iparam[6]) = (1, c_int::MAX, 1, 1);
        Ok(Self {
            ido: 0,
            n: n as c_int,
            which: if by_magnitude { c"LM" } else { c"LA" },
            nev: pairs as c_int,
            tol,
            resid: start,
            ncv: basis as c_int,
            v: vec![0.0; n * basis],
            iparam,
            ipntr: [0; 14],
            workd: vec![0.0; 3 * n],
            workl: vec![0.0; workl],
            // Nonzero says that `resid` holds the start vector.
            info: 1,
        })
    }

    /// The vector to multiply and the place for the result, or `None` when ARPACK has finished.
    pub fn next_product(&mut self) -> Result<Option<[&mut [f64]; 2]>, Error> {
        // SAFETY: every array has the length that dsaupd documents for this n and ncv, and the turn is held.
        unsafe {
            dsaupd_c(
                &mut self.ido,
                c"I".as_ptr(),
                self.n,
                self.which.as_ptr(),
                self.nev,
                self.tol,
                self.resid.as_mut_ptr(),
                self.ncv,
                self.v.as_mut_ptr(),
                self.n,
                self.iparam.as_mut_ptr(),
                self.ipntr.as_mut_ptr(),
                self.workd.as_mut_ptr(),
                self.workl.as_mut_ptr(),
                self.workl.len() as c_int,
                &mut self.info,
            );
        }
        if self.ido == FINISHED {
            // −9999 says that the Krylov space ran out, which leaves a basis that the caller can still use.
            return if self.info < 0 && self.info != -9999 {
                Err(failure("dsaupd", self.info))
            } else {
                Ok(None)
            };
        }
        let ranges =
            [self.ipntr[0], self.ipntr[1]].map(|first| first as usize - 1..(first + self.n) as usize - 1);
        self.workd.get_disjoint_mut(ranges).map(Some).map_err(|_| failure("dsaupd", self.ido))
    }

    /// The basis, column after column. It starts with the eigenvectors or, if ARPACK did not converge, with
    /// vectors that span its latest approximations.
    pub fn into_vectors(mut self) -> Result<Vec<f64>, Error> {
        if self.ido != FINISHED || self.info != 0 {
            return Ok(self.v);
        }
        let (select, mut values) = (vec![0; self.ncv as usize], vec![0.0; self.ncv as usize]);
        let basis = self.v.as_mut_ptr();
        // SAFETY: as for dsaupd, with its state unchanged. dseupd allows the vectors to overwrite the basis.
        unsafe {
            dseupd_c(
                1,
                c"A".as_ptr(),
                select.as_ptr(),
                values.as_mut_ptr(),
                basis,
                self.n,
                0.0,
                c"I".as_ptr(),
                self.n,
                self.which.as_ptr(),
                self.nev,
                self.tol,
                self.resid.as_mut_ptr(),
                self.ncv,
                basis,
                self.n,
                self.iparam.as_mut_ptr(),
                self.ipntr.as_mut_ptr(),
                self.workd.as_mut_ptr(),
                self.workl.as_mut_ptr(),
                self.workl.len() as c_int,
                &mut self.info,
            );
        }
        if self.info == 0 { Ok(self.v) } else { Err(failure("dseupd", self.info)) }
    }
}

fn failure(routine: &str, code: c_int) -> Error {
    Error::Failed(format!("ARPACK's {routine} returned {code}"))
}

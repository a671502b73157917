//! The two floating-point types that vectors are stored in.

use std::ops::{Add, AddAssign, Mul, Sub};

/// `f32` or `f64`. Only long vectors use it: small projected matrices are always `f64`.
pub trait Real:
    faer::traits::RealField
    + bytemuck::Pod
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + AddAssign
    + Into<f64>
{
    /// The distance from 1 to the next larger number.
    const EPSILON: f64;
    /// Over the norm of a matrix, the size below which rounding may leave an eigenvalue without three digits.
    const ROUNDING: f64 = 1024.0 * Self::EPSILON;
    /// A squared norm below this has lost its digits to underflow.
    const NEGLIGIBLE: f64;

    /// The nearest number to `value`.
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;
    const NEGLIGIBLE: f64 = 1e-26;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;
    const NEGLIGIBLE: f64 = 1e-200;

    #[inline(always)]
    fn of(value: f64) -> Self {
        value
    }
}

use std::{fmt::Debug, ops::Mul};

use bytemuck::Pod;
use ndarray::ArrayView2;
use pulp::Simd;
use shapeprint_base::with_simd;

use crate::Error;

/// The number types that rows may hold: `f32` and `f64`. Distances are computed in that type, and
/// sums in `f64`.
pub trait Real: Lanes + Into<f64> + PartialOrd + Mul<Output = Self> + Debug + Send + Sync {}

impl Real for f32 {}
impl Real for f64 {}

/// The arithmetic behind [`Real`]. Other crates cannot name it, which seals that trait.
pub trait Lanes: Pod {
    type Vector<S: Simd>: Pod;
    fn narrow(value: f64) -> Self;
    fn splat<S: Simd>(self, simd: S) -> Self::Vector<S>;
    /// `sum + (a - b)²`, lane by lane.
    fn add_squared_difference<S: Simd>(simd: S, operands: [Self::Vector<S>; 3]) -> Self::Vector<S>;
}

macro_rules! lanes {
    ($real:ty, $vector:ident, $splat:ident, $sub:ident, $mul_add:ident) => {
        impl Lanes for $real {
            type Vector<S: Simd> = S::$vector;

            #[inline(always)]
            fn narrow(value: f64) -> Self {
                value as $real
            }

            #[inline(always)]
            fn splat<S: Simd>(self, simd: S) -> S::$vector {
                simd.$splat(self)
            }

            #[inline(always)]
            fn add_squared_difference<S: Simd>(
                simd: S,
                [sum, a, b]: [S::$vector; 3],
            ) -> S::$vector {
                let difference = simd.$sub(a, b);
                simd.$mul_add(difference, difference, sum)
            }
        }
    };
}

lanes!(f32, f32s, splat_f32s, sub_f32s, mul_add_e_f32s);
lanes!(f64, f64s, splat_f64s, sub_f64s, mul_add_e_f64s);

/// The largest magnitude in a table, after checking that it has entries and that all are in range.
pub(crate) fn checked_magnitude<T: Real>(table: ArrayView2<T>) -> Result<f64, Error> {
    const LIMIT: f64 = 1e100;
    if table.is_empty() {
        return Err(Error::Empty { rows: table.nrows(), columns: table.ncols() });
    }
    // As integers, magnitudes keep their order and NaN sorts last, so one vectorised scan does.
    let largest = f64::from_bits(with_simd(
        #[inline(always)]
        || {
            let larger = |largest: u64, &entry: &T| entry.into().abs().to_bits().max(largest);
            match table.as_slice_memory_order() {
                Some(entries) => entries.iter().fold(0, larger),
                None => table.fold(0, larger),
            }
        },
    ));
    if largest <= LIMIT {
        return Ok(largest);
    }
    let ((row, column), &value) = (table.indexed_iter())
        .find(|&(_, &entry)| !(-LIMIT..=LIMIT).contains(&entry.into()))
        .expect("the largest entry is out of range");
    Err(Error::OutOfRange { row, column, value: value.into() })
}

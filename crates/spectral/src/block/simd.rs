//! Arithmetic on whole rows with the instruction set found at run time.

use pulp::Simd;

use super::Row;

/// An instruction set in which a [`Row`] fills `N` registers.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S, const N: usize>(pub S);

/// A row in registers.
pub(crate) type Held<S, const N: usize> = [<S as Simd>::f64s; N];

impl<S: Simd, const N: usize> Lanes<S, N> {
    #[inline(always)]
    pub fn splat(self, value: f64) -> Held<S, N> {
        [self.0.splat_f64s(value); N]
    }

    #[inline(always)]
    pub fn zero(self) -> Held<S, N> {
        self.splat(0.0)
    }

    #[inline(always)]
    pub fn load(self, row: &Row) -> Held<S, N> {
        let mut registers = self.zero();
        registers.copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(row)));
        registers
    }

    #[inline(always)]
    pub fn store(self, registers: Held<S, N>) -> Row {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&registers))
    }

    /// `left · right`, entry by entry.
    #[inline(always)]
    pub fn product(self, mut left: Held<S, N>, right: Held<S, N>) -> Held<S, N> {
        for i in 0..N {
            left[i] = self.0.mul_f64s(left[i], right[i]);
        }
        left
    }

    /// `sum + left · right`
    #[inline(always)]
    pub fn add_product(
        self,
        mut sum: Held<S, N>,
        left: Held<S, N>,
        right: Held<S, N>,
    ) -> Held<S, N> {
        for i in 0..N {
            sum[i] = self.0.mul_add_e_f64s(left[i], right[i], sum[i]);
        }
        sum
    }

    /// `sum − left · right`
    #[inline(always)]
    pub fn sub_product(
        self,
        mut sum: Held<S, N>,
        left: Held<S, N>,
        right: Held<S, N>,
    ) -> Held<S, N> {
        for i in 0..N {
            sum[i] = self.0.negate_mul_add_e_f64s(left[i], right[i], sum[i]);
        }
        sum
    }

    #[inline(always)]
    pub fn scaled(self, factor: f64, row: Held<S, N>) -> Held<S, N> {
        self.product(self.splat(factor), row)
    }

    #[inline(always)]
    pub fn add_scaled(self, sum: Held<S, N>, factor: f64, row: Held<S, N>) -> Held<S, N> {
        self.add_product(sum, self.splat(factor), row)
    }

    #[inline(always)]
    pub fn sub_scaled(self, sum: Held<S, N>, factor: f64, row: Held<S, N>) -> Held<S, N> {
        self.sub_product(sum, self.splat(factor), row)
    }

    #[inline(always)]
    pub fn reciprocal(self, mut row: Held<S, N>) -> Held<S, N> {
        for register in &mut row {
            *register = self.0.div_f64s(self.0.splat_f64s(1.0), *register);
        }
        row
    }

    /// Adds one to each of `counts` whose entry of `row` is negative.
    #[inline(always)]
    pub fn count_negative(self, mut counts: Held<S, N>, row: Held<S, N>) -> Held<S, N> {
        let (simd, zero, one) = (self.0, self.0.splat_f64s(0.0), self.0.splat_f64s(1.0));
        for i in 0..N {
            let increment = simd.select_f64s(simd.less_than_f64s(row[i], zero), one, zero);
            counts[i] = simd.add_f64s(counts[i], increment);
        }
        counts
    }
}

/// The `FnOnce` bound keeps `job` inlined, as in [`shapeprint_mesh::with_simd`].
#[inline(always)]
pub(crate) fn vectorize<R>(simd: impl Simd, job: impl FnOnce() -> R) -> R {
    simd.vectorize(job)
}

/// Calls an `#[inline(always)]` kernel whose first argument is [`Lanes`], compiled for the widest
/// instruction set that this processor has.
macro_rules! dispatch {
    ($kernel:ident($($argument:expr),*)) => {
        match pulp::Arch::new() {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            pulp::Arch::V4(simd) => dispatch!(simd, 1, $kernel($($argument),*)),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            pulp::Arch::V3(simd) => dispatch!(simd, 2, $kernel($($argument),*)),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon(simd) => dispatch!(simd, 4, $kernel($($argument),*)),
            _ => $kernel($crate::block::Lanes::<_, 8>(pulp::Scalar::new()), $($argument),*),
        }
    };
    ($simd:ident, $registers:literal, $kernel:ident($($argument:expr),*)) => {
        $crate::block::vectorize(
            $simd,
            #[inline(always)]
            || $kernel($crate::block::Lanes::<_, $registers>($simd), $($argument),*),
        )
    };
}
pub(crate) use dispatch;

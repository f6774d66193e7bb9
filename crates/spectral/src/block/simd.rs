//! Arithmetic on whole rows with the instruction set found at run time.

use pulp::Simd;

use super::Row;

/// An instruction set in which a [`Row`] fills `N` registers.
#[derive(Clone, Copy)]
pub(crate) struct Lanes<S, const N: usize>(pub S);

impl<S: Simd, const N: usize> Lanes<S, N> {
    #[inline(always)]
    pub fn zero(self) -> [S::f64s; N] {
        [self.0.splat_f64s(0.0); N]
    }

    #[inline(always)]
    pub fn load(self, row: &Row) -> [S::f64s; N] {
        let mut registers = self.zero();
        registers.copy_from_slice(bytemuck::cast_slice(std::slice::from_ref(row)));
        registers
    }

    #[inline(always)]
    pub fn store(self, registers: [S::f64s; N]) -> Row {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&registers))
    }

    /// `sum + factor · row`
    #[inline(always)]
    pub fn add_scaled(self, mut sum: [S::f64s; N], factor: f64, row: [S::f64s; N]) -> [S::f64s; N] {
        let factor = self.0.splat_f64s(factor);
        for lane in 0..N {
            sum[lane] = self.0.mul_add_e_f64s(factor, row[lane], sum[lane]);
        }
        sum
    }

    /// `sum − factor · row`
    #[inline(always)]
    pub fn sub_scaled(self, mut sum: [S::f64s; N], factor: f64, row: [S::f64s; N]) -> [S::f64s; N] {
        let factor = self.0.splat_f64s(factor);
        for lane in 0..N {
            sum[lane] = self.0.negate_mul_add_e_f64s(factor, row[lane], sum[lane]);
        }
        sum
    }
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
        pulp::Simd::vectorize(
            $simd,
            #[inline(always)]
            || $kernel($crate::block::Lanes::<_, $registers>($simd), $($argument),*),
        )
    };
}
pub(crate) use dispatch;

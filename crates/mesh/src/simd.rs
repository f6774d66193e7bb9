/// Runs `job` compiled for the widest SIMD instructions that this processor has.
///
/// Only code inlined into it gains, so mark the closure and what it calls `#[inline(always)]`.
// The `FnOnce` bound matters: given straight to pulp, a closure that is also `FnMut` is called
// through a shim that is not inlined, and silently runs on the baseline instructions.
#[inline(always)]
pub fn with_simd<R>(job: impl FnOnce() -> R) -> R {
    pulp::Arch::new().dispatch(job)
}

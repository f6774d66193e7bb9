//! The graphics card: its kernels, its memory and its matrix products.

use std::sync::Arc;

use cudarc::{
    cublas::{self, CudaBlas, sys::cudaDataType},
    driver::{
        self, CudaContext, CudaFunction, CudaSlice, CudaStream, DevicePtr, DeviceRepr,
        LaunchConfig, PushKernelArg,
    },
    nvrtc::{self, CompileOptions, compile_ptx_with_opts},
};

use crate::network::weights::Dense;

pub(super) type Outcome<T> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Two floats of half precision.
pub(super) type Pair = u32;

/// For a kernel's argument that points to nothing.
pub(super) const NULL: u64 = 0;

/// Starts a kernel on a stream. The caller vouches for the types and lengths of the arguments.
macro_rules! launch {
    ($stream:expr, $kernel:expr, $config:expr, $($argument:expr),+) => {
        $stream.launch_builder(&$kernel)$(.arg($argument))+.launch($config)?
    };
}
pub(super) use launch;

#[derive(Debug)]
pub(crate) struct Card {
    pub context: Arc<CudaContext>,
    to_halves: CudaFunction,
    pub embed: CudaFunction,
    pub normalise: CudaFunction,
    pub activate: CudaFunction,
    pub attend: CudaFunction,
}

/// A linear layer on the card. Its product leaves the biases to the next kernel.
#[derive(Debug)]
pub(super) struct Layer {
    /// Padded with zeros to a multiple of 8, as tensor cores need.
    pub inputs: usize,
    weights: CudaSlice<Pair>,
    pub biases: CudaSlice<f32>,
}

impl Card {
    /// None without a driver or a visible card.
    pub fn first() -> Outcome<Option<Self>> {
        // SAFETY: these load NVIDIA's libraries, which cudarc would otherwise do with a panic.
        let (has_driver, has_toolkit) = unsafe {
            let toolkit = || cublas::sys::is_culib_present() && nvrtc::sys::is_culib_present();
            let has_driver = driver::sys::is_culib_present();
            (has_driver, has_driver && toolkit())
        };
        if !has_driver || CudaContext::device_count().unwrap_or(0) == 0 {
            return Ok(None);
        }
        let context = CudaContext::new(0)?;
        if !has_toolkit || context.compute_capability()? < (8, 0) {
            return Err(
                "it needs compute capability 8, and cuBLAS and NVRTC from CUDA 12.1 on".into()
            );
        }
        // SAFETY: weights are complete before any stream reads them, and each other buffer is
        // used by the one stream that made it.
        unsafe { context.disable_event_tracking() };
        let options =
            CompileOptions { arch: Some("compute_80"), ftz: Some(true), ..Default::default() };
        let module =
            context.load_module(compile_ptx_with_opts(include_str!("kernels.cu"), options)?)?;
        Ok(Some(Self {
            to_halves: module.load_function("to_halves")?,
            embed: module.load_function("embed")?,
            normalise: module.load_function("normalise")?,
            activate: module.load_function("activate")?,
            attend: module.load_function("attend")?,
            context,
        }))
    }

    pub fn upload(&self, numbers: &[f32]) -> Outcome<CudaSlice<f32>> {
        Ok(self.context.default_stream().clone_htod(numbers)?)
    }

    pub(super) fn layer(&self, Dense { weights, biases }: Dense) -> Outcome<Layer> {
        let given = weights.len() / biases.len();
        let inputs = given.next_multiple_of(8);
        let pad = |row| [row, &[0.0; 8][..inputs - given]].concat();
        let floats = self.upload(&weights.chunks(given).flat_map(pad).collect::<Vec<_>>())?;
        let (stream, pairs) = (self.context.default_stream(), floats.len() / 2);
        let mut weights = stream.alloc_zeros(pairs)?;
        // SAFETY: there are two floats for each pair.
        unsafe {
            launch!(stream, self.to_halves, threads(pairs), &floats, &mut weights, &(pairs as i32))
        };
        Ok(Layer { inputs, weights, biases: self.upload(&biases)? })
    }
}

/// At least this many threads.
pub(super) fn threads(count: usize) -> LaunchConfig {
    blocks([count.div_ceil(128), 1, 1])
}

/// Blocks of four warps.
pub(super) fn blocks(grid: [usize; 3]) -> LaunchConfig {
    let grid_dim = grid.map(|side| side as u32).into();
    LaunchConfig { grid_dim, block_dim: (128, 1, 1), shared_mem_bytes: 0 }
}

/// What a product goes into: floats are added to, and halves are replaced.
pub(super) trait Sums: DeviceRepr {
    const TYPE: cudaDataType;
    const KEPT: f32;
}

impl Sums for f32 {
    const TYPE: cudaDataType = cudaDataType::CUDA_R_32F;
    const KEPT: f32 = 1.0;
}

impl Sums for Pair {
    const TYPE: cudaDataType = cudaDataType::CUDA_R_16F;
    const KEPT: f32 = 0.0;
}

impl Layer {
    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// # Safety
    /// `rows` and `output` have room for `tokens`, and `blas` is on `stream`.
    pub unsafe fn apply<T: Sums>(
        &self,
        (blas, stream): (&CudaBlas, &CudaStream),
        tokens: usize,
        rows: &CudaSlice<Pair>,
        output: &CudaSlice<T>,
    ) -> Outcome<()> {
        use cublas::sys::{cublasComputeType_t, cublasGemmAlgo_t, cublasOperation_t};
        let (inputs, outputs) = (self.inputs as i32, self.outputs() as i32);
        // SAFETY: the weights have `outputs` rows of `inputs`, and the caller vouches for the rest.
        unsafe {
            cublas::result::gemm_ex(
                *blas.handle(),
                cublasOperation_t::CUBLAS_OP_T,
                cublasOperation_t::CUBLAS_OP_N,
                outputs,
                tokens as i32,
                inputs,
                std::ptr::from_ref(&1.0_f32).cast(),
                self.weights.device_ptr(stream).0 as _,
                Pair::TYPE,
                inputs,
                rows.device_ptr(stream).0 as _,
                Pair::TYPE,
                inputs,
                std::ptr::from_ref(&T::KEPT).cast(),
                output.device_ptr(stream).0 as _,
                T::TYPE,
                outputs,
                cublasComputeType_t::CUBLAS_COMPUTE_32F,
                cublasGemmAlgo_t::CUBLAS_GEMM_DEFAULT,
            )?;
        }
        Ok(())
    }
}

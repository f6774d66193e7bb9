//! DINOv2: Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", 2023.
//!
//! The blocks run on fused kernels, since candle has no products of bytes for VNNI and makes a pass
//! over memory for each small operation.

mod attention;
mod config;
mod cpu;
#[cfg(feature = "cuda")]
mod cuda;
mod elementwise;
mod linear;
mod patches;
mod tensors;
mod tiles;
mod weights;

use std::{fs, path::Path};

use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::config::Config;
pub use self::patches::Patches;
use crate::{Error, error::At, hub};

/// Pixels on a side of a patch.
pub const PATCH: usize = 14;

/// The arithmetic of the linear layers, which are nine tenths of the work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// 8-bit products on x86 with AVX-512 VNNI or AVX2, and floats elsewhere. Each row of
    /// weights and each token has a scale of its own, so nothing is calibrated.
    /// [`ViewFeatures`](crate::ViewFeatures) also [merge](Patches::merging) white backgrounds.
    ///
    /// With the feature `cuda` and an NVIDIA card, the products are of 16-bit floats on the card.
    #[default]
    Int8,
    /// As the reference implementation, with a token for every patch.
    Float32,
}

/// A DINOv2 network of any size, ready to run. Threads may share it.
#[derive(Debug)]
pub struct Network {
    engine: Engine,
    width: usize,
    precision: Precision,
    checksum: String,
}

#[derive(Debug)]
enum Engine {
    Cpu(Box<cpu::Engine>),
    #[cfg(feature = "cuda")]
    Cuda(Box<cuda::Engine>),
}

impl Engine {
    fn decode(
        bytes: &[u8],
        path: &Path,
        config: &Config,
        precision: Precision,
    ) -> Result<Self, Error> {
        let damaged = |cause| Error::Weights { path: path.into(), cause };
        #[cfg(feature = "cuda")]
        if precision == Precision::Int8
            && let Some(card) = cuda::Card::first().map_err(Error::Gpu)?
        {
            let weights =
                weights::Weights::decode(bytes, config, |_, block| block).map_err(damaged)?;
            return Ok(Self::Cuda(cuda::Engine::new(card, weights).map_err(Error::Gpu)?.into()));
        }
        Ok(Self::Cpu(cpu::Engine::decode(bytes, config, precision).map_err(damaged)?.into()))
    }
}

impl Network {
    /// Reads `config.json` and `model.safetensors`, as the hub holds them, from a folder.
    pub fn load(folder: impl AsRef<Path>, precision: Precision) -> Result<Self, Error> {
        let path = folder.as_ref().join(hub::CONFIG);
        let config = Config::parse(&fs::read(&path).at(&path)?);
        let config = config.map_err(|cause| Error::Config { path, cause })?;
        let path = folder.as_ref().join(hub::WEIGHTS);
        let bytes = fs::read(&path).at(&path)?;
        let decode = || Engine::decode(&bytes, &path, &config, precision);
        let (checksum, engine) = rayon::join(|| hub::checksum(&bytes), decode);
        hub::check_blob(&path, &checksum)?;
        Ok(Self { engine: engine?, width: config.hidden_size, precision, checksum })
    }

    /// The name of the graphics card that it runs on; none on the CPU.
    pub fn card(&self) -> Option<String> {
        match &self.engine {
            Engine::Cpu(_) => None,
            #[cfg(feature = "cuda")]
            Engine::Cuda(engine) => Some(engine.name()),
        }
    }

    /// The numbers in a token: 384 for the small network.
    pub fn width(&self) -> usize {
        self.width
    }

    /// What it was loaded with.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The SHA-256 of the weights' file, in hexadecimal.
    pub fn checksum(&self) -> &str {
        &self.checksum
    }

    /// The last hidden state of each picture: a row for the class token, then one for each patch.
    ///
    /// A picture's result does not depend on the number of threads, and on the CPU not on the other
    /// pictures. Only a graphics card can fail.
    pub fn tokens(&self, pictures: &[Patches]) -> Result<Vec<Array2<f32>>, Error> {
        let tokens: usize = pictures.iter().map(|picture| picture.count() + 1).sum();
        let passes = |size| {
            pictures.par_chunks(pictures.len().div_ceil(tokens.div_ceil(size).max(1)).max(1))
        };
        match &self.engine {
            Engine::Cpu(engine) => {
                let run = |scratch: &mut _, pass| self.divide(&engine.pass(pass, scratch), pass);
                Ok(passes(cpu::TOKENS_PER_PASS).map_init(Default::default, run).flatten().collect())
            }
            #[cfg(feature = "cuda")]
            Engine::Cuda(engine) => {
                let run = |pass| Ok(self.divide(&engine.pass(pass).map_err(Error::Gpu)?, pass));
                let passes: Result<Vec<_>, _> = passes(cuda::TOKENS_PER_PASS).map(run).collect();
                passes.map(|passes| passes.into_iter().flatten().collect())
            }
        }
    }

    fn divide(&self, mut state: &[f32], pictures: &[Patches]) -> Vec<Array2<f32>> {
        let take = |picture: &Patches| {
            let shape = (picture.count() + 1, self.width);
            let own;
            (own, state) = state.split_at(shape.0 * shape.1);
            Array2::from_shape_vec(shape, own.to_vec()).expect("the rows are whole")
        };
        pictures.iter().map(take).collect()
    }
}

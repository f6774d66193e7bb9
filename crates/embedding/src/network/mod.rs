//! DINOv2: Oquab et al., "DINOv2: Learning Robust Visual Features without Supervision", 2023.
//!
//! candle reads, checks and folds the weights. The blocks then run on fused kernels, since candle
//! has no products of bytes for VNNI and makes a pass over memory for each small operation.

mod attention;
mod block;
mod config;
mod elementwise;
mod linear;
mod patches;
mod tiles;

use std::{fs, path::Path};

use candle_core::{DType, Device};
use candle_nn::VarBuilder;
use ndarray::Array2;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::patches::Patches;
use self::{
    block::{Block, Scratch, norm},
    config::Config,
    elementwise::Norm,
    patches::PatchEmbedding,
    tiles::ByteInstructions,
};
use crate::{Error, error::At, hub};

/// Pixels on a side of a patch.
pub const PATCH: usize = 14;
/// Pictures share a pass over the weights until they have this many tokens.
const TOKENS_PER_PASS: usize = 350;

/// The arithmetic of the linear layers, which are nine tenths of the work.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Precision {
    /// 8-bit products on x86 with AVX-512 VNNI or AVX2, and floats elsewhere. Each row of
    /// weights and each token has a scale of its own, so nothing is calibrated.
    /// [`ViewFeatures`](crate::ViewFeatures) also [merge](Patches::merging) white backgrounds.
    #[default]
    Int8,
    /// As the reference implementation, with a token for every patch.
    Float32,
}

/// A DINOv2 network of any size, ready to run. Threads may share it.
#[derive(Debug)]
pub struct Network {
    embedding: PatchEmbedding,
    blocks: Vec<Block>,
    norm: Norm,
    precision: Precision,
    checksum: String,
}

impl Network {
    /// Reads `config.json` and `model.safetensors`, as the hub holds them, from a folder.
    pub fn load(folder: impl AsRef<Path>, precision: Precision) -> Result<Self, Error> {
        let path = folder.as_ref().join(hub::CONFIG);
        let config = Config::parse(&fs::read(&path).at(&path)?);
        let config = config.map_err(|cause| Error::Config { path, cause })?;
        let path = folder.as_ref().join(hub::WEIGHTS);
        let bytes = fs::read(&path).at(&path)?;
        let (checksum, network) =
            rayon::join(|| hub::checksum(&bytes), || Self::decode(&bytes, &config, precision));
        hub::check_blob(&path, &checksum)?;
        let network =
            network.map_err(|cause| Error::Weights { path, cause: first_line(&cause) })?;
        Ok(Self { checksum, ..network })
    }

    fn decode(bytes: &[u8], config: &Config, precision: Precision) -> candle_core::Result<Self> {
        let file = VarBuilder::from_slice_safetensors(bytes, DType::F32, &Device::Cpu)?;
        let instructions = ByteInstructions::available().find(|_| precision == Precision::Int8);
        let block = |at| {
            // On plain backgrounds, rounding in the first feed-forward layers does a hundred times
            // the harm that it does anywhere else.
            let feed_forward = instructions.filter(|_| at > 0);
            Block::load(&file.pp("encoder.layer").pp(at), config, instructions, feed_forward)
        };
        let blocks: Vec<_> = (0..config.num_hidden_layers).into_par_iter().map(block).collect();
        Ok(Self {
            embedding: PatchEmbedding::load(&file.pp("embeddings"), config)?,
            blocks: blocks.into_iter().collect::<Result<_, _>>()?,
            norm: norm(&file.pp("layernorm"), config)?,
            precision,
            checksum: String::new(),
        })
    }

    /// The numbers in a token: 384 for the small network.
    pub fn width(&self) -> usize {
        self.norm.gains.len()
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
    /// A picture's result depends neither on the others nor on the number of threads.
    pub fn tokens(&self, pictures: &[Patches]) -> Vec<Array2<f32>> {
        let tokens: usize = pictures.iter().map(|picture| picture.count() + 1).sum();
        let per_pass = pictures.len().div_ceil(tokens.div_ceil(TOKENS_PER_PASS).max(1)).max(1);
        let passes = pictures.par_chunks(per_pass);
        passes
            .map_init(Scratch::default, |scratch, pass| self.pass(pass, scratch))
            .flatten()
            .collect()
    }

    fn pass(&self, pictures: &[Patches], scratch: &mut Scratch) -> Vec<Array2<f32>> {
        let biases_of =
            |picture: &Patches| [1.0].iter().chain(&picture.sizes).map(|n| n.log2()).collect();
        let biases: Vec<Vec<f32>> = pictures.iter().map(biases_of).collect();
        let mut state = Vec::new();
        pictures.iter().for_each(|picture| self.embedding.append(picture, &mut state));
        self.blocks.iter().for_each(|block| block.apply(&mut state, &biases, scratch));
        let mut rest = &state[..];
        let last_state = |length: usize| {
            let mut tokens = vec![0.0; length * self.width()];
            let own;
            (own, rest) = rest.split_at(tokens.len());
            self.norm.apply(own, &mut tokens);
            Array2::from_shape_vec((length, self.width()), tokens).expect("the rows are whole")
        };
        biases.iter().map(Vec::len).map(last_state).collect()
    }
}

/// candle appends a backtrace to its messages if `RUST_BACKTRACE` is set.
fn first_line(error: &candle_core::Error) -> String {
    error.to_string().lines().next().unwrap_or_default().to_owned()
}

//! The weights, read and checked by candle, with their constant scales folded in.

use candle_core::{DType, Device, Result, Tensor};
use candle_nn::VarBuilder;
use rayon::prelude::*;

use super::{PATCH, attention::HEAD, config::Config, elementwise::Norm};

pub(super) struct Weights<B> {
    pub embedding: Embedding<Dense>,
    pub blocks: Vec<B>,
    pub norm: Norm,
}

/// y = W x + b, with a row of weights for each bias.
pub(super) struct Dense {
    pub weights: Vec<f32>,
    pub biases: Vec<f32>,
}

#[derive(Debug)]
pub(super) struct Embedding<L> {
    pub projection: L,
    /// With its position embedding added.
    pub class_token: Vec<f32>,
    /// A row for each place of a square grid.
    pub positions: Vec<f32>,
    pub grid: usize,
}

/// A transformer block, with linear layers `L` and norms `N` in the form that a processor needs.
#[derive(Debug)]
pub(super) struct Block<L, N> {
    pub norms: [N; 2],
    pub queries_keys_values: L,
    pub attention_output: L,
    /// In a SwiGLU block, which only the giant network has.
    pub gate: Option<L>,
    pub expansion: L,
    pub contraction: L,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Half {
    Attention,
    FeedForward,
}

impl<B: Send> Weights<B> {
    /// Each block goes to `pack` with its number as soon as it is read.
    pub fn decode(
        safetensors: &[u8],
        config: &Config,
        pack: impl Fn(usize, Block<Dense, Norm>) -> B + Sync,
    ) -> Result<Self> {
        let file = VarBuilder::from_slice_safetensors(safetensors, DType::F32, &Device::Cpu)?;
        let block = |at| Ok(pack(at, Block::load(&file.pp("encoder.layer").pp(at), config)?));
        let blocks: Vec<_> = (0..config.num_hidden_layers).into_par_iter().map(block).collect();
        Ok(Self {
            embedding: Embedding::load(&file.pp("embeddings"), config)?,
            blocks: blocks.into_iter().collect::<Result<_>>()?,
            norm: norm(&file.pp("layernorm"), config)?,
        })
    }
}

impl Embedding<Dense> {
    fn load(file: &VarBuilder, config: &Config) -> Result<Self> {
        let (width, grid) = (config.hidden_size, config.grid());
        let convolution = file.pp("patch_embeddings.projection");
        let weights = convolution.get((width, 3, PATCH, PATCH), "weight")?.permute((0, 2, 3, 1))?;
        let biases = numbers(&convolution.get(width, "bias")?)?;
        let positions = file.get((1, 1 + grid * grid, width), "position_embeddings")?;
        let class_token = file.get((1, 1, width), "cls_token")? + positions.narrow(1, 0, 1)?;
        Ok(Self {
            projection: Dense { weights: numbers(&weights)?, biases },
            class_token: numbers(&class_token?)?,
            positions: numbers(&positions.narrow(1, 1, grid * grid)?)?,
            grid,
        })
    }
}

impl Block<Dense, Norm> {
    pub fn convert<L, N, E>(
        self,
        layer: impl Fn(Dense, Half) -> std::result::Result<L, E>,
        norm: impl Fn(Norm) -> std::result::Result<N, E>,
    ) -> std::result::Result<Block<L, N>, E> {
        let [first, second] = self.norms.map(norm);
        Ok(Block {
            norms: [first?, second?],
            queries_keys_values: layer(self.queries_keys_values, Half::Attention)?,
            attention_output: layer(self.attention_output, Half::Attention)?,
            gate: self.gate.map(|gate| layer(gate, Half::FeedForward)).transpose()?,
            expansion: layer(self.expansion, Half::FeedForward)?,
            contraction: layer(self.contraction, Half::FeedForward)?,
        })
    }

    /// Folds the attention's scale and both layer scales into the weights next to them.
    fn load(file: &VarBuilder, config: &Config) -> Result<Self> {
        let (width, hidden) = (config.hidden_size, config.feed_forward_size());
        let read = |name: &str, outputs: usize, inputs: usize| -> Result<[Tensor; 2]> {
            Ok([
                file.pp(name).get((outputs, inputs), "weight")?,
                file.pp(name).get(outputs, "bias")?,
            ])
        };
        let pack = |[weights, biases]: [Tensor; 2]| -> Result<Dense> {
            Ok(Dense { weights: numbers(&weights)?, biases: numbers(&biases)? })
        };
        let scaled = |[weights, biases]: [Tensor; 2], name: &str| {
            let scales = file.pp(name).get(width, "lambda1")?;
            pack([weights.broadcast_mul(&scales.unsqueeze(1)?)?, (biases * scales)?])
        };
        let [query, key, value] = ["query", "key", "value"]
            .map(|name| read(&format!("attention.attention.{name}"), width, width));
        let (query, key, value) = (query?, key?, value?);
        let scale = std::f64::consts::LOG2_E / (HEAD as f64).sqrt();
        let joined = |at: usize| Tensor::cat(&[&(&query[at] * scale)?, &key[at], &value[at]], 0);

        let (gate, expansion, contraction) = if config.use_swiglu_ffn {
            let [weights, biases] = read("mlp.weights_in", 2 * hidden, width)?;
            let half = |at| pack([weights.narrow(0, at, hidden)?, biases.narrow(0, at, hidden)?]);
            (Some(half(0)?), half(hidden)?, "mlp.weights_out")
        } else {
            (None, pack(read("mlp.fc1", hidden, width)?)?, "mlp.fc2")
        };
        Ok(Self {
            norms: [norm(&file.pp("norm1"), config)?, norm(&file.pp("norm2"), config)?],
            queries_keys_values: pack([joined(0)?, joined(1)?])?,
            attention_output: scaled(
                read("attention.output.dense", width, width)?,
                "layer_scale1",
            )?,
            gate,
            expansion,
            contraction: scaled(read(contraction, width, hidden)?, "layer_scale2")?,
        })
    }
}

fn norm(file: &VarBuilder, config: &Config) -> Result<Norm> {
    let read = |name| numbers(&file.get(config.hidden_size, name)?);
    Ok(Norm { gains: read("weight")?, biases: read("bias")?, epsilon: config.layer_norm_eps })
}

/// A tensor's entries, which must be finite.
fn numbers(tensor: &Tensor) -> Result<Vec<f32>> {
    let numbers: Vec<f32> = tensor.flatten_all()?.to_vec1()?;
    if numbers.iter().fold(false, |is_bad, number| is_bad | !number.is_finite()) {
        candle_core::bail!("a weight is not a finite number");
    }
    Ok(numbers)
}

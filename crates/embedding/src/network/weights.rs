//! The weights, with their constant scales folded in.

use rayon::prelude::*;
use safetensors::SafeTensors;

use super::{
    PATCH,
    attention::HEAD,
    config::Config,
    elementwise::Norm,
    tensors::{Result, Tensors},
};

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
        let file = SafeTensors::deserialize(safetensors).map_err(|cause| cause.to_string())?;
        let file = Tensors::all(&file);
        let load = |at| Block::load(&file.under(&format!("encoder.layer.{at}")), config);
        let block = |at| Ok(pack(at, load(at)?));
        let blocks: Vec<_> = (0..config.num_hidden_layers).into_par_iter().map(block).collect();
        Ok(Self {
            embedding: Embedding::load(&file.under("embeddings"), config)?,
            blocks: blocks.into_iter().collect::<Result<_>>()?,
            norm: norm(&file.under("layernorm"), config)?,
        })
    }
}

impl Dense {
    /// `shape` starts with the number of outputs.
    fn load(file: &Tensors, shape: &[usize]) -> Result<Self> {
        Ok(Self { weights: file.read("weight", shape)?, biases: file.read("bias", &shape[..1])? })
    }

    /// With each output multiplied by its scale.
    fn scaled(mut self, scales: &[f32]) -> Self {
        let inputs = self.weights.len() / self.biases.len();
        for ((row, bias), scale) in
            self.weights.chunks_mut(inputs).zip(&mut self.biases).zip(scales)
        {
            row.iter_mut().chain([bias]).for_each(|weight| *weight *= scale);
        }
        self
    }

    fn append(&mut self, outputs: Self) {
        self.weights.extend(outputs.weights);
        self.biases.extend(outputs.biases);
    }

    fn split_off_half(&mut self) -> Self {
        Self {
            weights: self.weights.split_off(self.weights.len() / 2),
            biases: self.biases.split_off(self.biases.len() / 2),
        }
    }
}

impl Embedding<Dense> {
    fn load(file: &Tensors, config: &Config) -> Result<Self> {
        let (width, grid) = (config.hidden_size, config.grid());
        let convolution = file.under("patch_embeddings.projection");
        let mut projection = Dense::load(&convolution, &[width, 3, PATCH, PATCH])?;
        // The file has a plane for each channel, and pictures have the channels of a pixel together.
        const PIXELS: usize = PATCH * PATCH;
        for row in projection.weights.as_chunks_mut::<{ 3 * PIXELS }>().0 {
            *row = std::array::from_fn(|at| row[at % 3 * PIXELS + at / 3]);
        }
        let mut class_token = file.read("position_embeddings", &[1, 1 + grid * grid, width])?;
        let positions = class_token.split_off(width);
        let learned = file.read("cls_token", &[1, 1, width])?;
        class_token.iter_mut().zip(learned).for_each(|(sum, x)| *sum += x);
        Ok(Self { projection, class_token, positions, grid })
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
    fn load(file: &Tensors, config: &Config) -> Result<Self> {
        let (width, hidden) = (config.hidden_size, config.feed_forward_size());
        let read = |name, outputs, inputs| Dense::load(&file.under(name), &[outputs, inputs]);
        let scales = |name| file.under(name).read("lambda1", &[width]);

        let scale = (std::f64::consts::LOG2_E / (HEAD as f64).sqrt()) as f32;
        let queries = read("attention.attention.query", width, width)?;
        let mut queries_keys_values = queries.scaled(&vec![scale; width]);
        queries_keys_values.append(read("attention.attention.key", width, width)?);
        queries_keys_values.append(read("attention.attention.value", width, width)?);

        let (gate, expansion, contraction) = if config.use_swiglu_ffn {
            let mut gate = read("mlp.weights_in", 2 * hidden, width)?;
            let expansion = gate.split_off_half();
            (Some(gate), expansion, "mlp.weights_out")
        } else {
            (None, read("mlp.fc1", hidden, width)?, "mlp.fc2")
        };
        Ok(Self {
            norms: [norm(&file.under("norm1"), config)?, norm(&file.under("norm2"), config)?],
            queries_keys_values,
            attention_output: read("attention.output.dense", width, width)?
                .scaled(&scales("layer_scale1")?),
            gate,
            expansion,
            contraction: read(contraction, width, hidden)?.scaled(&scales("layer_scale2")?),
        })
    }
}

fn norm(file: &Tensors, config: &Config) -> Result<Norm> {
    let read = |name| file.read(name, &[config.hidden_size]);
    Ok(Norm { gains: read("weight")?, biases: read("bias")?, epsilon: config.layer_norm_eps })
}

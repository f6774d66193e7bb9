//! One transformer block.

use candle_core::{Result, Tensor};
use candle_nn::VarBuilder;
use shapeprint_mesh::with_simd;

use super::{
    attention::{Attention, HEAD},
    config::Config,
    elementwise::{Norm, gelu, silu},
    linear::{Linear, RoundedRows},
    tiles::ByteInstructions,
};

/// Tokens that pass a linear layer together. Their hidden values stay in the second-level cache.
const CHUNK: usize = 96;

#[derive(Debug)]
pub(super) struct Block {
    norms: [Norm; 2],
    queries_keys_values: Linear,
    attention_output: Linear,
    /// In a SwiGLU block, which only the giant network has.
    gate: Option<Linear>,
    expansion: Linear,
    contraction: Linear,
}

/// Buffers that all blocks reuse.
#[derive(Debug, Default)]
pub(super) struct Scratch {
    rows: Vec<f32>,
    projected: Vec<f32>,
    hidden: Vec<f32>,
    rounded: RoundedRows,
    attention: Attention,
}

impl Block {
    /// Folds the attention's scale and both layer scales into the weights next to them.
    ///
    /// `bytes` is for the feed-forward half, and `attention_bytes` for the other.
    pub fn load(
        file: &VarBuilder,
        config: &Config,
        attention_bytes: Option<ByteInstructions>,
        bytes: Option<ByteInstructions>,
    ) -> Result<Self> {
        let (width, hidden) = (config.hidden_size, config.feed_forward_size());
        let read = |name: &str, outputs: usize, inputs: usize| -> Result<[Tensor; 2]> {
            Ok([
                file.pp(name).get((outputs, inputs), "weight")?,
                file.pp(name).get(outputs, "bias")?,
            ])
        };
        let pack = |[weights, biases]: [Tensor; 2], bytes| -> Result<Linear> {
            Ok(Linear::new(&numbers(&weights)?, numbers(&biases)?, bytes))
        };
        let scaled = |[weights, biases]: [Tensor; 2], name: &str, bytes| {
            let scales = file.pp(name).get(width, "lambda1")?;
            pack([weights.broadcast_mul(&scales.unsqueeze(1)?)?, (biases * scales)?], bytes)
        };
        let [query, key, value] = ["query", "key", "value"]
            .map(|name| read(&format!("attention.attention.{name}"), width, width));
        let (query, key, value) = (query?, key?, value?);
        let scale = std::f64::consts::LOG2_E / (HEAD as f64).sqrt();
        let joined = |at: usize| Tensor::cat(&[&(&query[at] * scale)?, &key[at], &value[at]], 0);

        let (gate, expansion, contraction) = if config.use_swiglu_ffn {
            let [weights, biases] = read("mlp.weights_in", 2 * hidden, width)?;
            let half =
                |at| pack([weights.narrow(0, at, hidden)?, biases.narrow(0, at, hidden)?], bytes);
            (Some(half(0)?), half(hidden)?, "mlp.weights_out")
        } else {
            (None, pack(read("mlp.fc1", hidden, width)?, bytes)?, "mlp.fc2")
        };
        Ok(Self {
            norms: [norm(&file.pp("norm1"), config)?, norm(&file.pp("norm2"), config)?],
            queries_keys_values: pack([joined(0)?, joined(1)?], attention_bytes)?,
            attention_output: scaled(
                read("attention.output.dense", width, width)?,
                "layer_scale1",
                attention_bytes,
            )?,
            gate,
            expansion,
            contraction: scaled(read(contraction, width, hidden)?, "layer_scale2", bytes)?,
        })
    }

    /// `state` has a row for each token, and `biases` a list for each picture: the binary logarithm
    /// of how many patches each token stands for.
    pub fn apply(&self, state: &mut [f32], biases: &[Vec<f32>], scratch: &mut Scratch) {
        let Scratch { rows, projected, hidden, rounded, attention } = scratch;
        let width = self.contraction.outputs();
        rows.resize(state.len(), 0.0);
        projected.resize(3 * state.len(), 0.0);
        hidden.resize(CHUNK * self.expansion.outputs(), 0.0);

        let chunk = CHUNK * width;
        for (state, projected) in state.chunks(chunk).zip(projected.chunks_mut(3 * chunk)) {
            let rows = &mut rows[..state.len()];
            self.norms[0].apply(state, rows);
            self.queries_keys_values.apply(rows, projected, rounded, replace);
        }
        let mut start = 0;
        for biases in biases {
            let end = start + biases.len() * width;
            attention.apply(&projected[3 * start..3 * end], biases, &mut rows[start..end]);
            start = end;
        }
        for (state, rows) in state.chunks_mut(chunk).zip(rows.chunks_mut(chunk)) {
            self.attention_output.apply(rows, state, rounded, add);
            self.norms[1].apply(state, rows);
            let hidden = &mut hidden[..state.len() / width * self.expansion.outputs()];
            self.expand(rows, hidden, rounded);
            self.contraction.apply(hidden, state, rounded, add);
        }
    }

    fn expand(&self, rows: &[f32], hidden: &mut [f32], rounded: &mut RoundedRows) {
        match &self.gate {
            Some(gate) => {
                gate.apply(rows, hidden, rounded, replace);
                self.expansion.apply(rows, hidden, rounded, gated);
            }
            None => {
                self.expansion.apply(rows, hidden, rounded, replace);
                with_simd(
                    #[inline(always)]
                    || {
                        for value in hidden {
                            *value = gelu(*value);
                        }
                    },
                );
            }
        }
    }
}

#[inline(always)]
fn replace(_: f32, new: f32) -> f32 {
    new
}

#[inline(always)]
pub(super) fn add(old: f32, new: f32) -> f32 {
    old + new
}

#[inline(always)]
fn gated(gate: f32, new: f32) -> f32 {
    silu(gate) * new
}

pub(super) fn norm(file: &VarBuilder, config: &Config) -> Result<Norm> {
    let read = |name| numbers(&file.get(config.hidden_size, name)?);
    Ok(Norm { gains: read("weight")?, biases: read("bias")?, epsilon: config.layer_norm_eps })
}

/// A tensor's entries, which must be finite.
pub(super) fn numbers(tensor: &Tensor) -> Result<Vec<f32>> {
    let numbers: Vec<f32> = tensor.flatten_all()?.to_vec1()?;
    if numbers.iter().fold(false, |is_bad, number| is_bad | !number.is_finite()) {
        candle_core::bail!("a weight is not a finite number");
    }
    Ok(numbers)
}

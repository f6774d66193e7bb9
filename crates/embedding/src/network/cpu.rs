//! The network on the CPU, on fused kernels.

use std::convert::Infallible;

use shapeprint_mesh::with_simd;

use super::{
    Patches, Precision,
    attention::Attention,
    config::Config,
    elementwise::{Norm, gelu, silu},
    linear::{Linear, RoundedRows},
    patches::{PATCH_LENGTH, offsets_and_gains},
    tiles::ByteInstructions,
    weights::{Block, Dense, Embedding, Half, Weights},
};

/// Pictures share a pass over the weights until they have this many tokens.
pub(super) const TOKENS_PER_PASS: usize = 350;
/// Tokens that pass a linear layer together. Their hidden values stay in the second-level cache.
const CHUNK: usize = 96;

#[derive(Debug)]
pub(super) struct Engine {
    embedding: Embedding<Linear>,
    blocks: Vec<Block<Linear, Norm>>,
    norm: Norm,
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

impl Engine {
    pub fn decode(bytes: &[u8], config: &Config, precision: Precision) -> Result<Self, String> {
        let instructions = ByteInstructions::available().find(|_| precision == Precision::Int8);
        let pack = |dense: Dense, bytes| Linear::new(&dense.weights, dense.biases, bytes);
        let block = |at: usize, block: Block<_, _>| {
            // On plain backgrounds, rounding in the first feed-forward layers does a hundred times
            // the harm that it does anywhere else.
            let bytes = |half| instructions.filter(|_| at > 0 || half == Half::Attention);
            let Ok(block) =
                block.convert::<_, _, Infallible>(|it, half| Ok(pack(it, bytes(half))), Ok);
            block
        };
        let Weights { embedding, blocks, norm } = Weights::decode(bytes, config, block)?;
        let Embedding { projection, class_token, positions, grid } = embedding;
        let embedding =
            Embedding { projection: pack(projection, None), class_token, positions, grid };
        Ok(Self { embedding, blocks, norm })
    }

    /// The last hidden state, with a row for each token of each picture.
    pub fn pass(&self, pictures: &[Patches], scratch: &mut Scratch) -> Vec<f32> {
        let biases: Vec<Vec<f32>> = pictures.iter().map(|it| it.log_sizes().collect()).collect();
        let mut state = Vec::new();
        pictures.iter().for_each(|picture| self.embedding.append(picture, &mut state));
        self.blocks.iter().for_each(|block| block.apply(&mut state, &biases, scratch));
        let mut tokens = vec![0.0; state.len()];
        self.norm.apply(&state, &mut tokens);
        tokens
    }
}

impl Embedding<Linear> {
    /// Appends the class token and a token for each patch.
    fn append(&self, patches: &Patches, state: &mut Vec<f32>) {
        let width = self.class_token.len();
        state.extend(&self.class_token);
        let start = state.len();
        state.resize(start + patches.count() * width, 0.0);
        for (token, [rows, columns]) in
            state[start..].chunks_mut(width).zip(patches.taps(self.grid))
        {
            for (row, row_weight) in rows {
                for (column, column_weight) in columns {
                    let position = &self.positions[(row * self.grid + column) * width..];
                    let weight = row_weight * column_weight;
                    token.iter_mut().zip(position).for_each(|(sum, x)| *sum += weight * x);
                }
            }
        }
        let mut rows = Vec::with_capacity(patches.count() * PATCH_LENGTH);
        let scales = offsets_and_gains();
        for rgb in patches.pixels.as_chunks::<3>().0 {
            rows.extend([0, 1, 2].map(|at| (f32::from(rgb[at]) - scales[at][0]) * scales[at][1]));
        }
        self.projection.apply(&rows, &mut state[start..], &mut Default::default(), add);
    }
}

impl Block<Linear, Norm> {
    /// `state` has a row for each token, and `biases` a list for each picture: the binary logarithm
    /// of how many patches each token stands for.
    fn apply(&self, state: &mut [f32], biases: &[Vec<f32>], scratch: &mut Scratch) {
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
fn add(old: f32, new: f32) -> f32 {
    old + new
}

#[inline(always)]
fn gated(gate: f32, new: f32) -> f32 {
    silu(gate) * new
}

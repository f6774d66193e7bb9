//! Self-attention among the tokens of one picture.

use bytemuck::cast_slice;
use shapeprint_mesh::with_simd;

use super::{
    elementwise::{exp2, larger, reduce},
    tiles::{COLUMNS, Factors, LINE, ROWS, multiply, rows_of},
};

/// The width of a head, in every DINOv2.
pub(super) const HEAD: usize = COLUMNS;

/// Buffers that are reused.
#[derive(Debug, Default)]
pub(super) struct Attention {
    /// One head's keys, with a column for each token.
    keys: Vec<u32>,
    padded_biases: Vec<f32>,
    weights: Vec<f32>,
}

impl Attention {
    /// Each row of `projected` is a token's queries, keys and values. The queries
    /// are scaled so that a weight is 2 to the power of a dot product plus the key's bias.
    pub fn apply(&mut self, projected: &[f32], biases: &[f32], output: &mut [f32]) {
        let (tokens, width) = (biases.len(), output.len() / biases.len());
        let (words, stride): (&[u32], _) = (cast_slice(projected), 3 * width);
        let padded = tokens.next_multiple_of(LINE);
        let Self { keys, padded_biases, weights } = self;
        padded_biases.clear();
        padded_biases.extend(biases);
        padded_biases.resize(padded, f32::NEG_INFINITY);
        keys.clear();
        keys.resize(HEAD * padded, 0);
        weights.resize(ROWS * padded, 0.0);
        let mut tile = [[0; COLUMNS]; ROWS];
        with_simd(
            #[inline(always)]
            || {
                for head in (0..width).step_by(HEAD) {
                    for (token, row) in words.chunks(stride).enumerate() {
                        for (keys, &key) in keys.chunks_exact_mut(padded).zip(&row[width + head..])
                        {
                            keys[token] = key;
                        }
                    }
                    for first in (0..tokens).step_by(ROWS) {
                        let left = rows_of(&words[head..], stride, first, HEAD);
                        for start in (0..padded).step_by(COLUMNS) {
                            let (right, columns) = (&keys[start..], COLUMNS.min(padded - start));
                            multiply(Factors { left, right, stride: padded, columns }, &mut tile);
                            for (row, sums) in weights.chunks_mut(padded).zip(&tile) {
                                let lines = row[start..].as_chunks_mut::<LINE>().0.iter_mut();
                                let terms = sums
                                    .as_chunks::<LINE>()
                                    .0
                                    .iter()
                                    .zip(padded_biases[start..].as_chunks::<LINE>().0);
                                for (line, (&sums, &biases)) in lines.zip(terms) {
                                    for lane in 0..LINE {
                                        line[lane] = f32::from_bits(sums[lane]) + biases[lane];
                                    }
                                }
                            }
                        }
                        let mut totals = [0.0; ROWS];
                        for (row, total) in weights.chunks_mut(padded).zip(&mut totals) {
                            *total = exponentiate(row);
                        }
                        let left = rows_of(cast_slice(weights), padded, 0, tokens);
                        let right = &words[2 * width + head..];
                        multiply(Factors { left, right, stride, columns: HEAD }, &mut tile);
                        for ((token, sums), total) in (first..tokens).zip(&tile).zip(totals) {
                            let (output, share) =
                                (&mut output[token * width + head..], 1.0 / total);
                            for (output, &sum) in output[..HEAD].iter_mut().zip(sums) {
                                *output = f32::from_bits(sum) * share;
                            }
                        }
                    }
                }
            },
        );
    }
}

/// A softmax, short of the division by the sum that it returns.
#[inline(always)]
fn exponentiate(row: &mut [f32]) -> f32 {
    let most = reduce(row, f32::NEG_INFINITY, |x| x, larger);
    for line in row.as_chunks_mut::<LINE>().0 {
        for entry in line {
            // The floor keeps products clear of subnormal numbers, which are slow.
            *entry = exp2(larger(*entry - most, -60.0));
        }
    }
    reduce(row, 0.0, |x| x, |a, b| a + b)
}

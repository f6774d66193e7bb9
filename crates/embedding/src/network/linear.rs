//! Linear layers, with their weights packed for [`tiles`](super::tiles).

use bytemuck::{cast_slice, cast_slice_mut};
use shapeprint_mesh::with_simd;

use super::{
    elementwise::{ROUNDER, larger, reduce, smaller},
    tiles::{self, ByteInstructions, COLUMNS, Factors, LINE, ROWS, rows_of},
};

/// Inputs of a layer in bytes come in blocks of this many.
pub(super) const BLOCK: usize = 8 * LINE;

/// A row of a panel, on cache lines of its own.
#[derive(Debug, Clone, Copy)]
#[repr(C, align(64))]
struct PanelRow([u32; COLUMNS]);

// SAFETY: it is an array of integers whose size is a multiple of its alignment.
unsafe impl bytemuck::Zeroable for PanelRow {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for PanelRow {}

/// y = W x + b, for a multiple of [`COLUMNS`] outputs.
#[derive(Debug)]
pub(super) struct Linear {
    inputs: usize,
    /// For each [`COLUMNS`] outputs, a row for each word of the input.
    panels: Vec<PanelRow>,
    biases: Vec<f32>,
    bytes: Option<Bytes>,
}

/// Each output's weights are signed bytes times a step.
#[derive(Debug)]
struct Bytes {
    instructions: ByteInstructions,
    steps: Vec<f32>,
    sums: Vec<f32>,
}

/// Input rows as unsigned bytes: each value is `least + step · byte`.
#[derive(Debug, Default)]
pub(super) struct RoundedRows {
    words: Vec<u32>,
    least_and_step: Vec<(f32, f32)>,
    mixed: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each bias.
    pub fn new(weights: &[f32], biases: Vec<f32>, instructions: Option<ByteInstructions>) -> Self {
        let inputs = weights.len() / biases.len();
        let Some(instructions) = instructions else {
            return Self {
                inputs,
                panels: panels(cast_slice(weights), inputs),
                biases,
                bytes: None,
            };
        };
        let (mut words, mut mixed) = (vec![0_u32; weights.len() / 4], vec![0.0; inputs]);
        let (mut steps, mut sums) = (Vec::new(), Vec::new());
        with_simd(
            #[inline(always)]
            || {
                let rounded = cast_slice_mut::<_, i8>(&mut words).chunks_mut(inputs);
                for (row, rounded) in weights.chunks(inputs).zip(rounded) {
                    mix(row, &mut mixed);
                    let step = reduce(&mixed, 1e-20, f32::abs, larger) / instructions.levels();
                    for (byte, weight) in rounded.iter_mut().zip(&mixed) {
                        *byte = (weight / step + ROUNDER).to_bits() as i8;
                    }
                    // Mixing both sides multiplies their product by 8.
                    steps.push(step / 8.0);
                    let sum: i32 = rounded.iter().map(|&byte| i32::from(byte)).sum();
                    sums.push(sum as f32 * step / 8.0);
                }
            },
        );
        let bytes = Some(Bytes { instructions, steps, sums });
        Self { inputs, panels: panels(&words, inputs / 4), biases, bytes }
    }

    pub fn outputs(&self) -> usize {
        self.biases.len()
    }

    /// Sets each entry of `output` to `finish(entry, y)`, which must be `#[inline(always)]`.
    pub fn apply(
        &self,
        rows: &[f32],
        output: &mut [f32],
        rounded: &mut RoundedRows,
        finish: impl Fn(f32, f32) -> f32,
    ) {
        let (count, outputs) = (rows.len() / self.inputs, self.outputs());
        let (words, depth) = match self.bytes {
            Some(_) => {
                rounded.set(rows, self.inputs);
                (&rounded.words[..], self.inputs / 4)
            }
            None => (cast_slice(rows), self.inputs),
        };
        let mut tile = [[0; COLUMNS]; ROWS];
        with_simd(
            #[inline(always)]
            || {
                for (number, panel) in self.panels.chunks(depth).enumerate() {
                    let (right, biases) = (cast_slice(panel), self.biases.as_chunks().0[number]);
                    for first in (0..count).step_by(ROWS) {
                        let left = rows_of(words, depth, first, depth);
                        let factors = Factors { left, right, stride: COLUMNS, columns: COLUMNS };
                        match &self.bytes {
                            Some(bytes) => bytes.instructions.multiply(factors, &mut tile),
                            None => tiles::multiply(factors, &mut tile),
                        }
                        for (row, sums) in (first..count).zip(&tile) {
                            let mut values: [f32; COLUMNS] = biases;
                            match &self.bytes {
                                Some(bytes) => bytes.add(
                                    sums,
                                    number,
                                    rounded.least_and_step[row],
                                    &mut values,
                                ),
                                None => {
                                    for (value, &sum) in values.iter_mut().zip(sums) {
                                        *value += f32::from_bits(sum);
                                    }
                                }
                            }
                            let output = &mut output[row * outputs + number * COLUMNS..][..COLUMNS];
                            for (output, value) in output.iter_mut().zip(&values) {
                                *output = finish(*output, *value);
                            }
                        }
                    }
                }
            },
        );
    }
}

impl Bytes {
    /// Adds the products that one row of a tile stands for.
    #[inline(always)]
    fn add(
        &self,
        products: &[u32; COLUMNS],
        panel: usize,
        (least, step): (f32, f32),
        values: &mut [f32; COLUMNS],
    ) {
        let steps = &self.steps.as_chunks::<COLUMNS>().0[panel];
        let sums = &self.sums.as_chunks::<COLUMNS>().0[panel];
        for at in 0..COLUMNS {
            values[at] += products[at].cast_signed() as f32 * steps[at] * step + sums[at] * least;
        }
    }
}

impl RoundedRows {
    fn set(&mut self, rows: &[f32], width: usize) {
        self.words.resize(rows.len() / 4, 0);
        self.mixed.resize(width, 0.0);
        self.least_and_step.clear();
        with_simd(
            #[inline(always)]
            || {
                let rounded = cast_slice_mut::<_, u8>(&mut self.words).chunks_mut(width);
                for (row, rounded) in rows.chunks(width).zip(rounded) {
                    mix(row, &mut self.mixed);
                    let least = reduce(&self.mixed, 0.0, |x| x, smaller);
                    let step = (reduce(&self.mixed, 1e-20, |x| x, larger) - least) / 255.0;
                    let per_step = step.recip();
                    for (byte, value) in rounded.iter_mut().zip(&self.mixed) {
                        *byte = ((value - least) * per_step + ROUNDER).to_bits() as u8;
                    }
                    self.least_and_step.push((least, step));
                }
            },
        );
    }
}

/// A Hadamard transform of order 8 across the lines of each block. It spreads the few huge entries
/// that would leave too few levels for the rest: Ashkboos et al., "QuaRot: Outlier-Free 4-Bit
/// Inference in Rotated LLMs", 2024.
#[inline(always)]
fn mix(row: &[f32], mixed: &mut [f32]) {
    for (block, mixed) in row.as_chunks::<BLOCK>().0.iter().zip(mixed.as_chunks_mut::<BLOCK>().0) {
        let mut block = *block;
        for _ in 0..3 {
            let before = block;
            for pair in 0..4 {
                for lane in 0..LINE {
                    let a = before[pair * LINE + lane];
                    let b = before[(pair + 4) * LINE + lane];
                    block[2 * pair * LINE + lane] = a + b;
                    block[(2 * pair + 1) * LINE + lane] = a - b;
                }
            }
        }
        *mixed = block;
    }
}

fn panels(words: &[u32], depth: usize) -> Vec<PanelRow> {
    let mut panels = Vec::with_capacity(words.len() / COLUMNS);
    for rows in words.chunks(COLUMNS * depth) {
        panels.extend((0..depth).map(|k| PanelRow(std::array::from_fn(|at| rows[at * depth + k]))));
    }
    panels
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, aview1};
    use rand::{Rng, SeedableRng};
    use rand_pcg::Pcg64;

    use super::*;

    #[test]
    fn every_set_of_instructions_agrees_with_a_plain_product() {
        let mut random = Pcg64::seed_from_u64(0);
        let mut table =
            |shape| Array2::from_shape_simple_fn(shape, || random.random::<f32>() - 0.3);
        let (weights, mut rows) = (table((2 * COLUMNS, 2 * BLOCK)), table((13, 2 * BLOCK)));
        rows.row_mut(4).fill(0.0);
        let biases = weights.column(0).to_vec();
        let expected = rows.dot(&weights.t()) + aview1(&biases) + 1.0;
        for instructions in ByteInstructions::available().map(Some).chain([None]) {
            let layer = Linear::new(weights.as_slice().unwrap(), biases.clone(), instructions);
            let (mut found, rounded) = (vec![1.0; expected.len()], &mut RoundedRows::default());
            layer.apply(rows.as_slice().unwrap(), &mut found, rounded, |old, new| old + new);
            let worst = found.iter().zip(&expected).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max);
            assert!(worst < if instructions.is_some() { 0.2 } else { 1e-4 }, "{worst}");
        }
    }
}

//! The classic pipeline: a functional map fitted to wave kernel signatures, then ZoomOut.
//!
//! Ovsjanikov, Ben-Chen, Solomon, Butscher and Guibas, *Functional Maps* (2012), with the products
//! of Nogneng and Ovsjanikov, *Informative Descriptor Preservation via Commutativity for Shape
//! Matching* (2017), and the orientation term of Ren, Poulenard, Wonka and Ovsjanikov, *Continuous
//! and Orientation-preserving Correspondences via Functional Maps* (2018).

use ndarray::{Array2, ArrayView2, Axis, aview1, s};
use shapeprint_descriptors::{Energies, WksOptions, wks};

use super::{
    Matchable,
    basis::{Basis, modes},
    level::Level,
    pairing::Pairing,
    zoom_out::{pairing_of, zoom_out},
};
use crate::Error;

const FIRST_SIZE: usize = 12;
const LAST_SIZE: usize = 100;
const BANDS: usize = 20;
const DESCRIPTOR_WEIGHT: f32 = 1.0;
const ORIENTATION_WEIGHT: f32 = 3.0;
const LAPLACIAN_WEIGHT: f32 = 1.0;
const LANDMARK_WEIGHT: f32 = 1.0;
const SOLVER_STEPS: usize = 60;

/// What the map should preserve, in one shape's basis.
struct Invariants {
    /// A column for each function.
    functions: Array2<f32>,
    operators: Vec<Array2<f32>>,
}

/// A pairing of the fine levels. `landmarks` are pairs of their vertices.
pub fn fine_pairing(shapes: [&Matchable; 2], landmarks: &[[u32; 2]]) -> Result<Pairing, Error> {
    let prepare = |side: usize| -> Result<_, Error> {
        let level = &shapes[side].fine;
        let modes = modes(level, LAST_SIZE)?;
        let options =
            WksOptions { energies: Energies::Automatic { count: BANDS }, ..Default::default() };
        let signatures = wks(&modes, &options)?.values.mapv(|value| value as f32);
        Ok((Basis::of_modes(level, &modes), signatures))
    };
    let (first, second) = rayon::join(|| prepare(0), || prepare(1));
    let prepared = [first?, second?];
    let fine = [&prepared[0].0, &prepared[1].0];
    let size = FIRST_SIZE.min(fine[0].len()).min(fine[1].len());
    let [ours, theirs] = [0, 1].map(|side| {
        let marked: Vec<_> = landmarks.iter().map(|pair| pair[side] as usize).collect();
        invariants(&shapes[side].fine, fine[side], prepared[side].1.view(), &marked, size)
    });
    let map = solve(&ours, &theirs, fine);

    let [first, second] =
        [0, 1].map(|side| fine[side].merged(&shapes[side].to_coarse, shapes[side].coarse.len()));
    let start = pairing_of([&first, &second], &map);
    let coarse = zoom_out([&first, &second], start, (size..=LAST_SIZE).step_by(4));
    let start = coarse.refined(shapes.map(|shape| &shape.to_coarse[..]));
    Ok(zoom_out(fine, start, [LAST_SIZE].into_iter()))
}

fn invariants(
    level: &Level,
    basis: &Basis,
    signatures: ArrayView2<f32>,
    landmarks: &[usize],
    size: usize,
) -> Invariants {
    let vectors = basis.vectors.slice(s![.., ..size]);
    let projector = (&vectors * &aview1(&basis.areas).insert_axis(Axis(1))).reversed_axes();
    let ([vectors_x, vectors_y], [signatures_x, signatures_y]) =
        (gradients(level, vectors), gradients(level, signatures));
    let (mut products, mut turns) = (Vec::new(), Vec::new());
    for band in 0..signatures.ncols() {
        let column = s![.., band..=band];
        products.push(projector.dot(&(&vectors * &signatures.slice(column))));
        // The triple product of the normal and two gradients changes sign in a mirror.
        let across =
            &vectors_y * &signatures_x.slice(column) - &vectors_x * &signatures_y.slice(column);
        turns.push(projector.dot(&across));
    }
    let mut functions = vec![projector.dot(&signatures)];
    weigh(&mut functions, DESCRIPTOR_WEIGHT);
    weigh(&mut products, 1.0);
    weigh(&mut turns, ORIENTATION_WEIGHT);
    let mut functions = functions.remove(0);
    for &landmark in landmarks {
        let peak = &vectors.row(landmark) * (LANDMARK_WEIGHT / size as f32).sqrt();
        functions.push_column(peak.view()).expect("one entry for each eigenfunction");
    }
    Invariants { functions, operators: products.into_iter().chain(turns).collect() }
}

/// Scales matrices together, so that their squares sum to `weight` for each row.
fn weigh(matrices: &mut [Array2<f32>], weight: f32) {
    let energy: f32 = matrices.iter().flatten().map(|entry| entry * entry).sum();
    for matrix in matrices {
        *matrix *= (weight * matrix.nrows() as f32 / energy.max(1e-20)).sqrt();
    }
}

/// The two tangent components of the gradient of each column.
fn gradients(level: &Level, functions: ArrayView2<f32>) -> [Array2<f32>; 2] {
    let mut parts = [(); 2].map(|()| Array2::zeros(functions.dim()));
    for vertex in 0..level.len() {
        for (neighbour, weights) in level.gradient_stencil(vertex) {
            for (part, weight) in parts.iter_mut().zip(weights) {
                part.row_mut(vertex).scaled_add(weight, &functions.row(neighbour));
                part.row_mut(vertex).scaled_add(-weight, &functions.row(vertex));
            }
        }
    }
    parts
}

/// Minimises |C B − A|² + Σ |C Y − X C|² and a penalty on unlike frequencies, by conjugate gradients.
fn solve(ours: &Invariants, theirs: &Invariants, [first, second]: [&Basis; 2]) -> Array2<f32> {
    let size = ours.functions.nrows();
    let penalties = Array2::from_shape_fn((size, size), |(row, column)| {
        let (a, b) = (first.frequencies[row], second.frequencies[column]);
        LAPLACIAN_WEIGHT * (4.0 * (a - b) / (a + b)).powi(2) + 1e-4
    });
    let gram = theirs.functions.dot(&theirs.functions.t());
    let normal_equations = |map: &Array2<f32>| {
        let mut sum = map.dot(&gram) + map * &penalties;
        for (x, y) in ours.operators.iter().zip(&theirs.operators) {
            let commutator = map.dot(y) - x.dot(map);
            sum = sum + commutator.dot(&y.t()) - x.t().dot(&commutator);
        }
        sum
    };
    let inner = |a: &Array2<f32>, b: &Array2<f32>| (a * b).sum();
    let mut map = Array2::zeros((size, size));
    let mut residual = ours.functions.dot(&theirs.functions.t());
    let mut direction = residual.clone();
    for _ in 0..SOLVER_STEPS {
        let (image, before) = (normal_equations(&direction), inner(&residual, &residual));
        if before < 1e-12 {
            break;
        }
        let step = before / inner(&direction, &image);
        map.scaled_add(step, &direction);
        residual.scaled_add(-step, &image);
        direction = &residual + direction * (inner(&residual, &residual) / before);
    }
    map
}

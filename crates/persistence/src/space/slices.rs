use ndarray::ArrayView2;

use crate::{
    Complex, Diagram, Error, Sweep,
    error::{LARGEST, check_count, check_limit, require},
};

const MOST_SLICES: usize = 1 << 20;

/// The scalar function maxᵢ (weightᵢ · valueᵢ − offsetᵢ). Weights lie from 0 to 1, and the largest
/// is 1, so a slice changes no more than the values do.
#[derive(Debug, Clone, PartialEq)]
pub struct Slice {
    weights: Vec<f64>,
    offsets: Vec<f64>,
}

impl Slice {
    /// The line through `point` along `direction`, whose entries are all positive.
    pub fn through(point: &[f64], direction: &[f64]) -> Result<Self, Error> {
        check_count("coordinates in the direction", point.len(), direction.len())?;
        for (&place, &step) in point.iter().zip(direction) {
            require(place.is_finite(), "point", place, "finite")?;
            require(step > 0.0 && step.is_finite(), "direction", step, "positive and finite")?;
        }
        let least = direction.iter().copied().fold(f64::INFINITY, f64::min);
        let weights: Vec<f64> = direction.iter().map(|step| least / step).collect();
        Ok(Self {
            offsets: weights.iter().zip(point).map(|(w, place)| w * place).collect(),
            weights,
        })
    }

    /// The slice at a vertex with these values.
    pub fn at(&self, values: impl IntoIterator<Item = f64>) -> f64 {
        let terms = values.into_iter().zip(&self.weights).zip(&self.offsets);
        terms.fold(f64::NEG_INFINITY, |most, ((v, weight), offset)| most.max(weight * v - offset))
    }

    pub(super) fn diagram(&self, on: &Complex, values: ArrayView2<f64>) -> Result<Diagram, Error> {
        check_count("columns", self.weights.len(), values.ncols())?;
        let sliced: Vec<f64> =
            values.outer_iter().map(|row| self.at(row.iter().copied())).collect();
        on.diagram(&sliced, Sweep::Sublevel)
    }
}

/// A box of values, which lets numbers from 0 to 1 name every slice that matters inside it.
///
/// With values taken from the box's centre, adding the same to all offsets changes no distance,
/// so the least offset is 0. One above the box's width hides its coordinate altogether.
pub(super) struct Frame {
    centres: Vec<f64>,
    pub width: f64,
}

impl Frame {
    pub fn new(ranges: &[[f64; 2]]) -> Result<Self, Error> {
        require((1..=4).contains(&ranges.len()), "columns", ranges.len() as f64, "from 1 to 4")?;
        for &[low, high] in ranges {
            let holds = low <= high && low.abs().max(high.abs()) <= LARGEST / 4.0;
            require(holds, "ranges", high - low, "of finite width, with the low end first")?;
        }
        Ok(Self {
            centres: ranges.iter().map(|[low, high]| low.midpoint(*high)).collect(),
            width: ranges.iter().map(|[low, high]| high - low).fold(0.0, f64::max),
        })
    }

    /// `shifts` are offsets in widths.
    pub fn slice(&self, weights: &[f64], shifts: &[f64]) -> Slice {
        let parts = weights.iter().zip(&self.centres).zip(shifts);
        let offsets = parts.map(|((weight, centre), shift)| weight * centre + shift * self.width);
        Slice { weights: weights.to_vec(), offsets: offsets.collect() }
    }

    /// The most that a bottleneck distance changes when weights and shifts move by this much.
    /// Each of the two functions moves by the shift, and by the weight times half the width.
    pub fn change(&self, weight: f64, shift: f64) -> f64 {
        // With two columns one shift moves, and half of that is a harmless shift of both.
        let shifts = if self.centres.len() <= 2 { shift } else { 2.0 * shift };
        self.width * (weight + shifts)
    }
}

/// An even grid of slices, shared by all the spaces that are to be compared.
#[derive(Debug, Clone, PartialEq)]
pub struct Slices {
    slices: Vec<Slice>,
    error: f64,
}

impl Slices {
    /// `ranges` has the least and greatest value of each of 1 to 4 columns, over all functions.
    /// Weights and offsets take `steps` steps each: two columns get (2 `steps` + 1)² slices.
    pub fn grid(ranges: &[[f64; 2]], steps: usize) -> Result<Self, Error> {
        let (frame, columns) = (Frame::new(ranges)?, ranges.len() as u32);
        require((1..=500).contains(&steps), "steps", steps as f64, "from 1 to 500")?;
        let on_faces = ((steps + 1) as u64).pow(columns) - (steps as u64).pow(columns);
        check_limit("slices", (on_faces as usize).saturating_pow(2), MOST_SLICES)?;
        let corner = |number: usize| -> Vec<f64> {
            let digit = |column| number / (steps + 1).pow(column) % (steps + 1);
            (0..columns).map(|column| digit(column) as f64 / steps as f64).collect()
        };
        let with = |fixed: f64| -> Vec<Vec<f64>> {
            (0..(steps + 1).pow(columns)).map(corner).filter(|c| c.contains(&fixed)).collect()
        };
        let (all_weights, all_shifts) = (with(1.0), with(0.0));
        let pairs = all_weights.iter().flat_map(|w| all_shifts.iter().map(move |s| (w, s)));
        let slices = pairs.map(|(weights, shifts)| frame.slice(weights, shifts)).collect();
        Ok(Self { slices, error: frame.change(0.5 / steps as f64, 0.5 / steps as f64) })
    }

    /// The slices.
    pub fn all(&self) -> &[Slice] {
        &self.slices
    }

    /// How far the matching distance may exceed the largest distance over these slices, for
    /// functions inside the ranges. With two columns it is the wider range over `steps`.
    pub fn error(&self) -> f64 {
        self.error
    }
}

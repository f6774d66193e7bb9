//! Warps the template onto a form, by Gauss-Newton steps on the gaps between their sites.
//!
//! Only the gap along the normal counts, as in Rusinkiewicz, *A Symmetric Objective Function for
//! ICP* (2019). So points slide along the surface to where the least warp puts them, and borders
//! slide along each other.

use nalgebra::{DMatrix, DVector, Matrix3};
use ndarray::{Array2, ArrayView2, s};

use super::{
    form::{Form, Site},
    warps::{AFFINE, Template},
};
use crate::{
    dense::{nearest::nearest_both_ways, pairing::Pairing},
    morphometrics::nearest_turn,
    vec3::{Vec3, unit},
};

/// The gaps count as so many independent measurements against the prior of the warp.
const EVIDENCE: f32 = 1200.0;
/// What a border as long as the root of the area counts, against the whole surface.
const BORDER: f32 = 0.03;
/// How much an entry of the affine part usually departs from a similarity's.
const STRETCH: f32 = 0.15;
/// The scales that the affine part takes for free.
const SCALES: [f32; 2] = [0.8, 1.25];
/// What a squared gap along the surface counts, against one across it.
const OVERHANG: f32 = 0.3;
/// A unit difference of normal counts as so many ranges in the loss, and as so many spacings in
/// the search for a partner.
const TURN: f32 = 2.0;
const NORMAL: f32 = 1.5;

/// A number of steps with the same settings.
#[derive(Debug, Clone, Copy)]
pub struct Stage {
    /// Which of the forms' levels.
    pub level: usize,
    /// How many functions take part.
    pub functions: usize,
    /// The gap beyond which a pull weakens.
    pub range: f32,
    pub steps: usize,
}

/// A warp of the template onto one form.
#[derive(Debug, Clone)]
pub struct Fit {
    /// A row for each function, and a column for each axis.
    coefficients: Array2<f32>,
    /// −1 if the warp reflects, else 1.
    pub hand: f32,
    /// −1 if the two surfaces have their normals on opposite sides, as open ones may, else 1.
    pub side: f32,
    /// What the gaps and the warp cost at the last stage; infinite before the first.
    pub cost: f32,
}

/// The gaps as a quadratic in the movement of each of the template's sites.
struct Pulls {
    stiffness: Vec<Matrix3<f32>>,
    force: Vec<Vec3>,
    cost: f32,
}

impl Fit {
    /// The warp that is this orthogonal matrix.
    pub fn new(turn: &Matrix3<f32>, side: f32) -> Self {
        let entry = |(row, axis)| if row == 0 { 0.0 } else { turn[(axis, row - 1)] };
        let coefficients = Array2::from_shape_fn((AFFINE, 3), entry);
        Self { coefficients, hand: turn.determinant().signum(), side, cost: f32::INFINITY }
    }

    /// What the warp makes of each row of a table of the functions.
    pub fn apply(&self, table: ArrayView2<f32>) -> Vec<Vec3> {
        let rows = table.slice(s![.., ..self.coefficients.nrows()]).dot(&self.coefficients);
        rows.outer_iter().map(|row| Vec3::new(row[0], row[1], row[2])).collect()
    }

    /// The rotation or reflection, and the scale, that are nearest to the affine part.
    pub fn similarity(&self) -> (Matrix3<f32>, f32) {
        let linear = self.linear().cast::<f64>();
        let turn = nearest_turn(&linear, f64::from(self.hand));
        (turn.cast(), (turn.dot(&linear) / 3.0) as f32)
    }

    fn linear(&self) -> Matrix3<f32> {
        Matrix3::from_fn(|axis, along| self.coefficients[[1 + along, axis]])
    }

    pub fn improve(&mut self, template: &Template, form: &Form, stage: &Stage) {
        let known = self.coefficients.nrows();
        let padded = |(row, axis)| if row < known { self.coefficients[[row, axis]] } else { 0.0 };
        self.coefficients = Array2::from_shape_fn((stage.functions.max(known), 3), padded);
        for step in 0..=stage.steps {
            let (pulls, excess) = (self.pulls(template, form, stage), self.excess());
            let strain = |((row, _), excess): ((usize, usize), &f32)| prior(row) * excess * excess;
            self.cost = pulls.cost + excess.indexed_iter().map(strain).sum::<f32>();
            if step == stage.steps {
                return;
            }
            let table = &template.tables[stage.level];
            let values = table.slice(s![..pulls.force.len(), ..self.coefficients.nrows()]);
            let Some(change) = solve(values, &pulls, &excess) else { return };
            self.coefficients += &change;
        }
    }

    /// The coefficients, less those of the nearest similarity.
    fn excess(&self) -> Array2<f32> {
        let (mut excess, (turn, scale)) = (self.coefficients.clone(), self.similarity());
        for (row, axis) in (0..3).flat_map(|row| (0..3).map(move |axis| (row, axis))) {
            excess[[1 + row, axis]] -= turn[(axis, row)] * scale.clamp(SCALES[0], SCALES[1]);
        }
        excess.row_mut(0).fill(0.0);
        excess
    }

    fn pulls(&self, template: &Template, form: &Form, stage: &Stage) -> Pulls {
        let (rest, fixed) = (&template.form.levels[stage.level], &form.levels[stage.level]);
        let warped = self.apply(template.tables[stage.level].view());
        let (inside, count) = (rest.surface.len(), warped.len() / 3);
        let moved = |(row, site): (usize, &Site)| {
            let sign = if row < inside { self.hand * self.side } else { self.hand };
            let normal = unit(warped[count + row].cross(&warped[2 * count + row])) * sign;
            Site { point: warped[row], normal, weight: site.weight }
        };
        let moved: Vec<_> =
            rest.surface.iter().chain(&rest.border).enumerate().map(moved).collect();
        let (stiffness, force) = (vec![Matrix3::zeros(); count], vec![Vec3::zeros(); count]);
        let mut pulls = Pulls { stiffness, force, cost: 0.0 };
        let (surface, border) = moved.split_at(inside);
        let parts = [(0, surface, &fixed.surface, 1.0), (inside, border, &fixed.border, BORDER)];
        for (first, ours, theirs, worth) in parts {
            if ours.is_empty() || theirs.is_empty() {
                continue;
            }
            let Pairing { forth, back } = nearest_sites([ours, theirs], NORMAL * fixed.spacing);
            let forth =
                forth.iter().zip(0..).map(|(&to, from)| (from, to as usize, ours[from].weight));
            let back =
                back.iter().zip(0..).map(|(&from, to)| (from as usize, to, theirs[to].weight));
            for (from, to, weight) in forth.chain(back) {
                let weight = 0.5 * worth * weight;
                pulls.add(
                    first + from,
                    [&ours[from], &theirs[to]],
                    weight,
                    stage.range,
                    fixed.spacing,
                );
            }
        }
        pulls
    }
}

/// Each site's nearest in the other set, where a unit difference of normal counts as `turn`.
pub fn nearest_sites(sets: [&[Site]; 2], turn: f32) -> Pairing {
    let row = |Site { point: p, normal: n, .. }: &Site| {
        [p.x, p.y, p.z, n.x * turn, n.y * turn, n.z * turn]
    };
    let [ours, theirs] = sets.map(|sites| sites.iter().map(row).collect::<Vec<_>>());
    nearest_both_ways(ours.as_flattened(), theirs.as_flattened(), 6)
}

impl Pulls {
    /// A contact under the Cauchy loss. Along the surface, only a gap beyond `spacing` counts.
    fn add(
        &mut self,
        site: usize,
        [ours, theirs]: [&Site; 2],
        weight: f32,
        range: f32,
        spacing: f32,
    ) {
        let (gap, normal) = (theirs.point - ours.point, unit(ours.normal + theirs.normal));
        let height = gap.dot(&normal);
        let aside = gap - normal * height;
        let (overhang, along) = ((aside.norm() - spacing).max(0.0), unit(aside));
        let hold = if overhang > 0.0 { OVERHANG } else { 0.0 };
        let turn = (ours.normal - theirs.normal) * TURN;
        let spread = 1.0
            + (height * height + hold * overhang * overhang) / (range * range)
            + turn.norm_squared();
        self.cost += weight * spread.ln();
        let weight = weight / (spread * range * range);
        self.stiffness[site] +=
            (normal * normal.transpose() + along * hold * along.transpose()) * weight;
        self.force[site] += (normal * height + along * (hold * overhang)) * weight;
    }
}

/// What the square of a function's coefficient costs. That of the shift only damps its steps.
fn prior(function: usize) -> f32 {
    let spread = if (1..AFFINE).contains(&function) { STRETCH } else { 1.0 };
    1.0 / (EVIDENCE * spread * spread)
}

/// The change of the coefficients that balances the pulls against the prior.
fn solve(values: ArrayView2<f32>, pulls: &Pulls, excess: &Array2<f32>) -> Option<Array2<f32>> {
    let count = values.ncols();
    let mut system = DMatrix::<f64>::zeros(3 * count, 3 * count);
    let mut weighted = values.to_owned();
    // The factorisation reads only the lower blocks.
    for (a, b) in [(0, 0), (1, 0), (1, 1), (2, 0), (2, 1), (2, 2)] {
        let rows = weighted.outer_iter_mut().zip(values.outer_iter());
        for ((mut to, from), stiffness) in rows.zip(&pulls.stiffness) {
            let factor = stiffness[(a, b)];
            to.zip_mut_with(&from, |to, from| *to = from * factor);
        }
        for ((column, row), &entry) in values.t().dot(&weighted).indexed_iter() {
            system[(a * count + row, b * count + column)] = f64::from(entry);
        }
    }
    let forces = Array2::from_shape_fn((values.nrows(), 3), |(row, axis)| pulls.force[row][axis]);
    let forces = values.t().dot(&forces);
    let mut side = DVector::zeros(3 * count);
    for ((function, axis), force) in forces.indexed_iter() {
        let place = axis * count + function;
        // The factor covers the rounding of single precision.
        system[(place, place)] = system[(place, place)] * (1.0 + 1e-5) + f64::from(prior(function));
        side[place] = f64::from(force - prior(function) * excess[[function, axis]]);
    }
    let change = system.cholesky()?.solve(&side);
    Some(Array2::from_shape_fn((count, 3), |(function, axis)| {
        change[axis * count + function] as f32
    }))
}

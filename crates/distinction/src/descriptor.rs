//! What the surface inside a ball looks like, in numbers that no rotation or mirroring changes.

use nalgebra::Vector3;
use ndarray::{Array2, ArrayView2, aview2, s};
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use shapeprint_descriptors::global::{harmonic_coefficients, harmonics};
use shapeprint_mesh::Vector;

use crate::{
    Error,
    surface::{Site, Surface},
};

/// Points drawn from a shape.
pub(crate) const POINTS: usize = 1 << 14;
const SHELLS: usize = 4;
/// Harmonic degrees of the directions to the surface, and of its normals.
const DEGREES: usize = 7;
const NORMAL_DEGREES: usize = 5;
/// The harmonics of degrees 2 and 4. Odd ones would depend on the winding.
const NORMAL_TERMS: usize = 14;
/// Of the area, the area times its slant towards the centre, and the normals.
const CHANNEL_WEIGHTS: [f32; 3] = [1.0, 1.5, 1.1];
/// A degree is divided by its number of orders to this power.
const FADING: f32 = 0.65;
const PLAIN_SHELLS: usize = 16;
/// Points are merged into cells this much smaller than a region, and no wider than this.
const CELLS_PER_RADIUS: f32 = 6.0;
const WIDEST_CELL: f32 = 0.2;

/// How a region is described.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Descriptor {
    /// Spherical harmonics of the area, its slant and its normals on four shells.
    ///
    /// Kazhdan, Funkhouser and Rusinkiewicz, *Rotation Invariant Spherical Harmonic Representation
    /// of 3D Shape Descriptors* (2003), keep each shell's amplitudes. The products between shells
    /// are kept too, as by Bartók, Kondor and Csányi, *On representing chemical environments*
    /// (2013), so that shells cannot turn against each other unseen.
    #[default]
    Harmonic,
    /// The area on sixteen shells: Ankerst, Kastenmüller, Kriegel and Seidl, *3D Shape Histograms
    /// for Similarity Search and Classification in Spatial Databases* (1999).
    Shells,
}

/// A point, or the mean of those in a cell.
#[derive(Clone, Copy, Default)]
struct Patch {
    weight: f32,
    position: Vector3<f32>,
    /// The normal's squares, and its products xy, yz and zx.
    squares: Vector3<f32>,
    products: Vector3<f32>,
    normal_terms: nalgebra::SVector<f32, NORMAL_TERMS>,
}

/// A surface prepared for describing regions of any radius.
pub(crate) struct Describer {
    descriptor: Descriptor,
    patches: Vec<Patch>,
    axes: nalgebra::Matrix3<f32>,
}

impl Describer {
    pub fn new(surface: &Surface, descriptor: Descriptor) -> Result<Self, Error> {
        let normals: Vec<Vector> = surface.points.iter().map(|p| p.normal().cast()).collect();
        let terms = harmonics(&normals, NORMAL_DEGREES)?;
        let terms = terms.as_slice().expect("a new table is contiguous");
        let patch = |(point, terms): (&Site, &[f32])| Patch {
            weight: 1.0,
            position: point.position(),
            squares: point.normal().component_mul(&point.normal()),
            products: point.normal().component_mul(&point.normal().yzx()),
            normal_terms: std::array::from_fn(|term| terms[term + if term < 5 { 4 } else { 11 }])
                .into(),
        };
        let patches = surface.points.iter().zip(terms.chunks(NORMAL_DEGREES.pow(2))).map(patch);
        Ok(Self { descriptor, patches: patches.collect(), axes: surface.frame.axes.cast() })
    }

    /// A row for the ball around each site.
    pub fn describe(&self, sites: &[Site], radius: f32) -> Result<Array2<f32>, Error> {
        let cells = self.cells((radius / CELLS_PER_RADIUS).min(WIDEST_CELL));
        let positions: Vec<_> = cells.iter().map(|cell| cell.position).collect();
        let describe = |site: &Site| {
            let centre = site.position();
            let (mut inside, mut count) = (vec![0; cells.len() + 1], 0);
            for (cell, position) in (0_u32..).zip(&positions) {
                inside[count] = cell;
                count += usize::from((position - centre).norm_squared() < radius * radius);
            }
            let inside = inside[..count].iter().map(|&cell| &cells[cell as usize]);
            let inside = inside.map(|cell| (cell, (cell.position - centre) / radius));
            match self.descriptor {
                Descriptor::Harmonic => harmonic(inside),
                Descriptor::Shells => Ok(shells(inside)),
            }
        };
        let rows =
            sites.par_iter().with_min_len(16).map(describe).collect::<Result<Vec<_>, _>>()?;
        let size = (rows.len(), rows.first().map_or(0, Vec::len));
        Ok(Array2::from_shape_vec(size, rows.concat()).expect("rows have one length"))
    }

    /// The points merged on a grid along the shape's own axes. A cell weighs less than its points,
    /// so that doubled faces and hidden clutter do not outweigh thin parts.
    fn cells(&self, width: f32) -> Vec<Patch> {
        let (mut numbers, mut cells) = (FxHashMap::default(), Vec::new());
        for patch in &self.patches {
            // The offset keeps planes of symmetry off the borders between cells.
            let place = (self.axes * patch.position / width).map(|x| (x + 4096.5) as u16);
            let number = *numbers.entry([place.x, place.y, place.z]).or_insert(cells.len());
            cells.resize(numbers.len(), Patch::default());
            let cell = &mut cells[number];
            cell.weight += patch.weight;
            cell.position += patch.position;
            cell.squares += patch.squares;
            cell.products += patch.products;
            cell.normal_terms += patch.normal_terms;
        }
        let mean = |cell: Patch| Patch {
            weight: cell.weight.sqrt(),
            position: cell.position / cell.weight,
            squares: cell.squares / cell.weight,
            products: cell.products / cell.weight,
            normal_terms: cell.normal_terms / cell.weight,
        };
        cells.into_iter().map(mean).collect()
    }
}

/// The share of a point on each shell. Shares fade to zero at the centre and the rim of the ball.
fn shares<const COUNT: usize>(reach: f32) -> [f32; COUNT] {
    let place = reach * (COUNT + 1) as f32;
    std::array::from_fn(|shell| (1.0 - (place - (shell + 1) as f32).abs()).max(0.0))
}

fn shells<'a>(inside: impl Iterator<Item = (&'a Patch, Vector3<f32>)>) -> Vec<f32> {
    let mut areas = [0.0; PLAIN_SHELLS];
    for (cell, offset) in inside {
        let shares = shares::<PLAIN_SHELLS>(offset.norm());
        areas.iter_mut().zip(shares).for_each(|(area, share)| *area += cell.weight * share);
    }
    let total = areas.iter().sum::<f32>().max(f32::MIN_POSITIVE);
    areas.iter().map(|area| (area / total).sqrt()).collect()
}

fn harmonic<'a>(
    inside: impl ExactSizeIterator<Item = (&'a Patch, Vector3<f32>)>,
) -> Result<Vec<f32>, Error> {
    let mut directions = Vec::with_capacity(inside.len());
    let mut masses = Vec::with_capacity(inside.len());
    let mut normals = [nalgebra::SVector::<f32, NORMAL_TERMS>::zeros(); SHELLS];
    let mut areas = [0.0; SHELLS];
    for (cell, offset) in inside {
        let reach = offset.norm();
        let direction = offset / reach.max(1e-9);
        let slant = cell.squares.dot(&direction.component_mul(&direction))
            + 2.0 * cell.products.dot(&direction.component_mul(&direction.yzx()));
        let shares = shares::<SHELLS>(reach).map(|share| share * cell.weight);
        for shell in 0..SHELLS {
            areas[shell] += shares[shell];
            normals[shell] += cell.normal_terms * shares[shell];
        }
        let mass = |row: usize| shares[row % SHELLS] * if row < SHELLS { 1.0 } else { slant };
        masses.push(std::array::from_fn::<_, { 2 * SHELLS }, _>(mass));
        directions.push(direction.cast());
    }
    let coefficients = harmonic_coefficients(&directions, aview2(&masses).t(), DEGREES)?;

    // Each shell counts as the root of its share of the area.
    let total: f32 = areas.iter().sum();
    let gain = |shell: usize| {
        let area = areas[shell % SHELLS] + 0.01 * total;
        (4.0 * std::f32::consts::PI / (area * total).max(1e-18)).sqrt()
    };
    let mut row = Vec::new();
    for degree in 0..DEGREES {
        let orders = 2 * degree + 1;
        let fade = (orders as f32).powf(-FADING);
        let has_normals = degree == 2 || degree == 4;
        let mut channels = Array2::zeros(((2 + usize::from(has_normals)) * SHELLS, orders));
        for (channel, mut values) in channels.rows_mut().into_iter().enumerate() {
            if channel < 2 * SHELLS {
                values
                    .assign(&coefficients.slice(s![channel, degree * degree..(degree + 1).pow(2)]));
            } else {
                let terms =
                    &normals[channel % SHELLS].as_slice()[if degree == 2 { 0 } else { 5 }..];
                values.assign(&ndarray::aview1(&terms[..orders]));
            }
            values *= CHANNEL_WEIGHTS[channel / SHELLS] * gain(channel) * fade;
        }
        if degree == 0 {
            row.extend(&channels);
        } else {
            push_products(channels.view(), &mut row);
        }
    }
    Ok(row)
}

/// The dot products between all channels, scaled to grow as the channels do and not as their
/// squares.
fn push_products(channels: ArrayView2<f32>, row: &mut Vec<f32>) {
    let products = channels.dot(&channels.t());
    let total = products.diag().sum() + 1e-4;
    let gains: Vec<f32> =
        products.diag().iter().map(|p| 0.7 / (p + 0.05 * total).sqrt().sqrt()).collect();
    for ((i, j), product) in products.indexed_iter().filter(|((i, j), _)| i <= j) {
        let count = if i == j { 1.0 } else { std::f32::consts::SQRT_2 };
        row.push(product * count * gains[i] * gains[j]);
    }
}

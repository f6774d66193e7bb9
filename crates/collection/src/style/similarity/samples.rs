//! Points of the visible surface, and what rays and neighbours tell about each.

use shapeprint_mesh::{Neighbours, RayCaster, Vector};

/// Rays ignore what is nearer than this, in units of the shape's longest side.
const GRAZE: f64 = 1e-5;
/// The sine and cosine of the angle between the normal and the other rays that look outward.
const SPLAY: (f64, f64) = (0.906, 0.423);

/// Lengths are in units of the shape's longest side.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sample {
    pub position: Vector,
    /// Points to the side that is seen.
    pub normal: Vector,
    /// The share of the outward rays that escape: 1 less the ambient occlusion.
    pub openness: f64,
    /// How far the normal runs before it meets the shape again; 1 if it never does.
    pub clearance: f64,
    /// The shape diameter: how far it is to the far side.
    pub thickness: f64,
    /// The length of the solid along each axis, just under the surface.
    pub runs: Vector,
    pub bends: Bends,
}

/// How the surface around a sample departs from its tangent plane. Each is from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Bends {
    pub convex: f64,
    pub concave: f64,
    /// The share of the neighbours that are tilted, but gently.
    pub rounded: f64,
    /// The share that are parallel, but on another level.
    pub stepped: f64,
}

impl Sample {
    /// None if no ray escapes from either side of the surface. `bends` is left at zero.
    pub fn probe(rays: &RayCaster, position: Vector, normal: Vector) -> Option<Self> {
        let cast = |from: Vector, to: Vector| Some(rays.cast(&from.into(), &to, GRAZE)?.distance);
        let across = normal.cross(&Vector::ith(normal.iamin(), 1.0)).normalize();
        let along = normal.cross(&across);
        let look = |normal: Vector| {
            let ahead = cast(position, normal);
            let splayed = [across, -across, along, -along].map(|t| t * SPLAY.0 + normal * SPLAY.1);
            let free = splayed.into_iter().filter(|&ray| cast(position, ray).is_none()).count();
            let free = free + usize::from(ahead.is_none());
            (free > 0).then_some((normal, free as f64 / 5.0, ahead.unwrap_or(1.0)))
        };
        let (normal, openness, clearance) = look(normal).or_else(|| look(-normal))?;
        let thickness = cast(position, -normal).unwrap_or(0.0);
        let inside = position - normal * (thickness / 2.0).min(0.01);
        let reach = |axis, sign| cast(inside, Vector::ith(axis, sign)).unwrap_or(0.0);
        let runs = Vector::from_fn(|axis, _| {
            if normal[axis].abs() > 0.99 { thickness } else { reach(axis, 1.0) + reach(axis, -1.0) }
        });
        Some(Self { position, normal, openness, clearance, thickness, runs, ..Self::default() })
    }
}

pub(super) fn measure_bends(samples: &mut [Sample], neighbours: &Neighbours) {
    for point in 0..samples.len() {
        let Sample { position, normal, .. } = samples[point];
        let share = 1.0 / neighbours.per_point().max(1) as f64;
        let mut bends = Bends::default();
        for other in neighbours.of(point).iter().map(|&other| &samples[other as usize]) {
            let (offset, cosine) = (other.position - position, other.normal.dot(&normal));
            if cosine > 0.9995 {
                bends.stepped += if offset.dot(&normal).abs() > 0.004 { share } else { 0.0 };
            } else if cosine > -0.5 {
                let is_convex = (other.normal - normal).dot(&offset) > 0.0;
                let bend = if is_convex { &mut bends.convex } else { &mut bends.concave };
                *bend += share * (1.0 - cosine).min(1.0).sqrt();
                bends.rounded += if cosine > 0.6 { share } else { 0.0 };
            }
        }
        samples[point].bends = bends;
    }
}

//! Aligning two meshes by the triangles that one has kept from the other.

use nalgebra::Matrix3;

use super::{Alignable, Contact, Motion, Size, icp_step};
use crate::{KdTree, Point, Vector};

/// Lengths that differ by less than this share of the radius are equal but for rounding.
const ROUNDING: f64 = 2e-5;
/// The most triangles to look up, and the most partners to look at for each.
const LOOKUPS: usize = 2_000;
const PARTNERS: usize = 256;
/// The centroids must meet to within this share of the radius.
const OFF_CENTRE: f64 = 0.25;
/// How many poses enter each heat, and how many vertices they have met by its end.
const HEATS: [(usize, usize); 3] = [(256, 48), (48, 384), (6, 4_096)];
/// In each step of the refinement, the gap beyond which a vertex hardly pulls, in roundings.
const REACHES: [f64; 3] = [25.0, 5.0, 1.0];
/// Where no triangle is left of meshes with at most so many vertices, any three of those will do.
const FEW_VERTICES: usize = 100;
/// A smaller share of vertices can coincide by chance, or by a partial symmetry.
const CONVINCING: f64 = 0.25;

/// A rigid motion under which vertices of two meshes coincide.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Remnant {
    /// From the moving shape's coordinates to the fixed shape's.
    pub motion: Motion,
    /// The share of the moving shape's vertices that land on one of the fixed shape's, to within
    /// 0.004% of the radius.
    pub share: f64,
}

/// A few motions that lay a triangle of `moving` on an equal one of `fixed`, those that bring the
/// most vertices together first. `moving` should be the mesh with fewer vertices.
///
/// Simplifying or editing a mesh mostly leaves some of its triangles alone. Those give the pose
/// exactly, however much the rest has changed. Equal triangles also occur by chance, so judge
/// a motion by its share.
pub fn remnants(moving: &Alignable, fixed: &Alignable) -> Vec<Remnant> {
    let meshes = [moving.mesh(), fixed.mesh()];
    let triangles = meshes.map(|mesh| mesh.triangles().iter().map(|own| mesh.corners(own)));
    let found = ranked(congruences(triangles, moving, fixed), moving, fixed);
    if found.first().is_some_and(|best| best.share >= CONVINCING)
        || meshes.iter().any(|mesh| mesh.positions().len() > FEW_VERTICES)
    {
        return found;
    }
    let triples = meshes.map(|mesh| {
        let points = mesh.positions();
        let pairs = (0..points.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
        pairs.flat_map(move |(i, j)| (0..j).map(move |k| [i, j, k].map(|vertex| points[vertex])))
    });
    let motions = found.iter().map(|old| old.motion).chain(congruences(triples, moving, fixed));
    ranked(motions.collect(), moving, fixed)
}

fn ranked(motions: Vec<Motion>, moving: &Alignable, fixed: &Alignable) -> Vec<Remnant> {
    let (ours, theirs) = (moving.mesh().positions(), fixed.mesh().positions());
    let mut field: Vec<_> = motions.into_iter().map(|motion| (0.0, motion)).collect();
    if field.is_empty() {
        return Vec::new();
    }
    let (tree, rounding) = (KdTree::new(theirs), ROUNDING * fixed.radius());
    let contact = |motion: &Motion, vertex: &Point| {
        let on_moving = motion.apply(vertex);
        let on_fixed = theirs[tree.nearest(&on_moving).unwrap_or(0) as usize];
        let gap = (on_fixed - on_moving).norm();
        (Contact { on_moving, on_fixed, normal: None, weight: 1.0 }, gap)
    };
    let mut order: Vec<usize> = (0..ours.len()).collect();
    order.sort_unstable_by_key(|&vertex| (vertex as u32).wrapping_mul(0x9E37_79B9));
    let mut met = &order[..0];
    for (poses, vertices) in HEATS {
        let before = met.len();
        met = &order[..vertices.min(order.len())];
        field.truncate(poses);
        for (cost, motion) in &mut field {
            let gaps = met[before..].iter().map(|&vertex| contact(motion, &ours[vertex]).1);
            *cost += gaps.map(|gap| (gap + 5.0 * rounding).ln()).sum::<f64>();
        }
        field.sort_by(|a, b| a.0.total_cmp(&b.0));
    }
    let settle = |(_, mut motion): (f64, Motion)| {
        for reach in REACHES {
            let contacts = met.iter().take(HEATS[1].1).map(|&vertex| {
                let (contact, gap) = contact(&motion, &ours[vertex]);
                Contact { weight: (gap + reach * rounding).powi(-3), ..contact }
            });
            motion = icp_step(contacts, &motion, fixed, Size::Keep).unwrap_or(motion);
        }
        let kept = met.iter().filter(|&&v| contact(&motion, &ours[v]).1 < 2.0 * rounding);
        Remnant { motion, share: kept.count() as f64 / met.len() as f64 }
    };
    let mut found: Vec<Remnant> = field.into_iter().map(settle).collect();
    found.sort_by(|a, b| b.share.total_cmp(&a.share));
    found
}

/// Distinct motions that lay a triangle on an equal one, from the stoutest triangles down.
fn congruences(
    triangles: [impl Iterator<Item = [Point; 3]>; 2],
    moving: &Alignable,
    fixed: &Alignable,
) -> Vec<Motion> {
    let rounding = ROUNDING * fixed.radius();
    let [mut ours, mut theirs] = triangles.map(|all| -> Vec<Facet> {
        all.map(Facet::new).filter(|facet| facet.height > 10.0 * rounding).collect()
    });
    ours.sort_by(|a, b| b.height.total_cmp(&a.height));
    theirs.sort_by(|a, b| a.perimeter.total_cmp(&b.perimeter));
    let (mut found, centre) = (Vec::<Motion>::new(), moving.frame().centre);
    for own in ours.iter().step_by(ours.len().div_ceil(LOOKUPS).max(1)) {
        let first = theirs.partition_point(|other| other.perimeter < own.perimeter - rounding);
        let is_open = |other: &&Facet| other.perimeter <= own.perimeter + rounding;
        let partners = theirs[first..].iter().take_while(is_open).take(PARTNERS);
        for motion in partners.flat_map(|other| own.onto(other, rounding)) {
            let landing = motion.apply(&centre);
            let is_same = |old: &Motion| {
                (old.rotation - motion.rotation).norm() < 0.005
                    && (old.apply(&centre) - landing).norm() < 0.005 * fixed.radius()
            };
            if (landing - fixed.frame().centre).norm() < OFF_CENTRE * fixed.radius()
                && !found.iter().any(is_same)
            {
                found.push(motion);
            }
        }
        if found.len() >= 8 * HEATS[0].0 {
            break;
        }
    }
    let off_centre = |motion: &Motion| (motion.apply(&centre) - fixed.frame().centre).norm();
    found.sort_by(|a, b| off_centre(a).total_cmp(&off_centre(b)));
    found
}

struct Facet {
    corners: [Point; 3],
    /// Each is opposite the corner of its number.
    sides: [f64; 3],
    perimeter: f64,
    /// Above the longest side. Rounding tilts a low triangle.
    height: f64,
}

impl Facet {
    fn new(corners @ [a, b, c]: [Point; 3]) -> Self {
        let sides = [(b - c).norm(), (c - a).norm(), (a - b).norm()];
        let height = (b - a).cross(&(c - a)).norm() / sides.into_iter().fold(0.0, f64::max);
        Self { corners, sides, perimeter: sides.iter().sum(), height }
    }

    /// One motion for each order of the other's corners in which the sides are equal.
    fn onto(&self, other: &Self, rounding: f64) -> impl Iterator<Item = Motion> {
        let axes = |[a, b, c]: [Point; 3]| {
            let (along, up): (Vector, Vector) =
                ((b - a).normalize(), (b - a).cross(&(c - a)).normalize());
            Matrix3::from_columns(&[along, up.cross(&along), up])
        };
        let orders = [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 2, 1], [2, 1, 0], [1, 0, 2]];
        let fits = move |order: &[usize; 3]| {
            (0..3).all(|i| (self.sides[i] - other.sides[order[i]]).abs() <= rounding)
        };
        orders.into_iter().filter(fits).map(move |order| {
            let corners = order.map(|i| other.corners[i]);
            let rotation = axes(corners) * axes(self.corners).transpose();
            Motion::taking(&self.corners[0], &corners[0], rotation, 1.0)
        })
    }
}

//! The template, and each member's maps to it and from it.
//!
//! Each vertex of the template gets a vertex of its own on every member, which maps back to it. A
//! detour through a third shape then changes nothing, not even by rounding.

use rayon::prelude::*;
use shapeprint_mesh::{Groups, Handedness, KdTree, Mesh, Vector};

use super::{
    Member,
    consensus::{Consensus, Place, Reference},
    network::{Group, Network},
    rounding::{Rounding, together},
};
use crate::{
    Error, Matchable, PointMap, dense::matchable::reduce, flood::flood, median::median,
    transfer::links,
};

/// Up to this, the template has as many vertices as the median member.
const MOST_VERTICES: usize = 12_000;
/// In smoothing, a neighbour pulls no harder from beyond this gap.
const MOST_PULL: f64 = 0.08;

pub fn build(network: &Network, group: &Group) -> Result<(Mesh, Vec<Option<Member>>), Error> {
    let counts = group.members.iter().map(|&shape| network.shapes[shape].to_original.len() as f32);
    let wanted = MOST_VERTICES.min(median(counts) as usize);
    let reference = &network.shapes[group.reference].surface;
    // Clouds are reduced to twice the number asked for.
    let (template, _) =
        reduce(reference, if reference.is_point_cloud() { wanted / 2 } else { wanted })?;
    let tree = KdTree::new(reference.positions());
    let nearest = |point| tree.nearest(point).unwrap_or(0);
    let start: Vec<_> = template.positions().iter().map(nearest).collect();

    let Consensus { mut places } = Consensus::new(network, group, &start, Reference::Pinned);
    for (place, &point) in places[group.reference].iter_mut().zip(template.positions()) {
        place.point = point;
    }
    let around = links(&template);
    places.par_iter_mut().for_each(|places| *places = smoothed(places, &around));
    let roundings = together(network, &group.members, &places, (template.positions(), &around))?;
    let finish = |(&shape, rounding): (&usize, &Rounding)| {
        member(&network.shapes[shape], &network.neighbours[shape], &places[shape], rounding)
    };
    let found =
        group.members.par_iter().zip(&roundings).map(finish).collect::<Result<Vec<_>, _>>()?;
    let mut members = vec![None; places.len()];
    group.members.iter().zip(found).for_each(|(&shape, member)| members[shape] = Some(member));
    Ok((template, members))
}

/// Slides each place along the surface towards its neighbours. All members slide alike, so the maps
/// between them lose only their noise, and places that had fallen together come apart.
fn smoothed(places: &[Place], around: &Groups<u32>) -> Vec<Place> {
    let slide = |(number, place): (usize, &Place)| {
        let gaps =
            around.of(number).iter().map(|&other| places[other as usize].point - place.point);
        let pull = gaps.map(|gap| gap.cap_magnitude(MOST_PULL)).sum::<Vector>()
            / (around.of(number).len() + 1) as f64;
        let normal = place.normal.cast::<f64>();
        Place { point: place.point + pull - normal * pull.dot(&normal), ..*place }
    };
    places.iter().enumerate().map(slide).collect()
}

/// The shape's maps, from the place of each vertex of the template on it.
pub fn member(
    shape: &Matchable,
    neighbours: &Groups<u32>,
    places: &[Place],
    rounding @ Rounding { aims, own }: &Rounding,
) -> Result<Member, Error> {
    let owners = || (0..).zip(own).filter_map(|(point, &vertex)| Some([vertex?, point]));
    let flooded =
        flood(neighbours.count(), |vertex| neighbours.of(vertex).iter().copied(), owners());
    // A separate piece that the template lacks follows the surface nearest to it.
    let tree = KdTree::new(&aims.iter().map(|aim| aim.point).collect::<Vec<_>>());
    let nearest = |(vertex, position): (u32, _)| {
        let around =
            neighbours.of(vertex as usize).iter().filter_map(|&other| flooded[other as usize]);
        let cost = |&point: &u32| aims[point as usize].cost(shape, vertex).to_bits();
        around.min_by_key(cost).or_else(|| tree.nearest(position))
    };
    let mut points: Vec<_> = (0..).zip(shape.surface.positions()).map(nearest).collect();
    owners().for_each(|[vertex, point]| points[vertex as usize] = Some(point));
    let to_template = shape.from_original.iter().map(|&vertex| points[vertex as usize]);
    let original = |vertex: u32| Some(shape.to_original[vertex as usize] as u32);
    Ok(Member {
        to_template: PointMap::new(to_template.collect(), places.len())?,
        from_template: PointMap::new(
            rounding.vertices().map(original).collect(),
            shape.vertex_count(),
        )?,
        positions: places.iter().map(|place| shape.placement.apply(&place.point)).collect(),
        handedness: Handedness::Same,
        agreement: places.iter().map(|place| place.agreement).sum::<f32>() / places.len() as f32,
    })
}

//! The template, and each member's maps to it and from it.
//!
//! Each vertex of the template gets a vertex of its own on every member, which maps back to it. A
//! detour through a third shape then changes nothing, not even by rounding.

use rayon::prelude::*;
use shapeprint_assignment::{AuctionOptions, sparse_assignment};
use shapeprint_mesh::{Groups, KdTree, Mesh, Vector};
use sprs::CsMat;

use super::{
    Member,
    consensus::{Consensus, Place, Reference},
    network::{Group, Network, median},
};
use crate::{Error, Matchable, PointMap, dense::matchable::reduce, flood::flood, transfer::links};

/// The template has this share of the vertices of the median member, which leaves room to choose.
const DENSITY: f32 = 0.9;
const MOST_VERTICES: usize = 12_000;
/// In smoothing, a neighbour pulls no harder from beyond this gap.
const MOST_PULL: f64 = 0.08;
/// A point shares a vertex sooner than move by so many spacings of the template.
const FARTHEST: f64 = 1.8;

pub fn build(network: &Network, group: &Group) -> Result<(Mesh, Vec<Option<Member>>), Error> {
    let counts = group.members.iter().map(|&shape| network.shapes[shape].to_original.len() as f32);
    let wanted = MOST_VERTICES.min((DENSITY * median(counts.collect())) as usize);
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
    let member = |(shape, places): (usize, Vec<Place>)| {
        let places = smoothed(&places, &around);
        (!places.is_empty())
            .then(|| member(&network.shapes[shape], &network.neighbours[shape], places))
            .transpose()
    };
    Ok((template, places.into_par_iter().enumerate().map(member).collect::<Result<_, _>>()?))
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

fn member(
    shape: &Matchable,
    neighbours: &Groups<u32>,
    places: Vec<Place>,
) -> Result<Member, Error> {
    let places: Vec<_> = places.into_iter().map(|place| place.settled(shape, neighbours)).collect();
    let own = distinct_vertices(shape, neighbours, &places)?;
    let owners = || (0..).zip(&own).filter_map(|(point, &vertex)| Some([vertex?, point]));
    let flooded =
        flood(neighbours.count(), |vertex| neighbours.of(vertex).iter().copied(), owners());
    // A separate piece that the template lacks follows the surface nearest to it.
    let tree = KdTree::new(&places.iter().map(|place| place.point).collect::<Vec<_>>());
    let nearest = |(vertex, position): (u32, _)| {
        let around =
            neighbours.of(vertex as usize).iter().filter_map(|&other| flooded[other as usize]);
        let cost = |&point: &u32| places[point as usize].cost(shape, vertex).to_bits();
        around.min_by_key(cost).or_else(|| tree.nearest(position))
    };
    let mut points: Vec<_> = (0..).zip(shape.surface.positions()).map(nearest).collect();
    owners().for_each(|[vertex, point]| points[vertex as usize] = Some(point));
    let to_template = shape.from_original.iter().map(|&vertex| points[vertex as usize]);
    let original = |(own, place): (&Option<u32>, &Place)| {
        Some(shape.to_original[own.unwrap_or(place.vertex) as usize] as u32)
    };
    Ok(Member {
        to_template: PointMap::new(to_template.collect(), places.len())?,
        from_template: PointMap::new(
            own.iter().zip(&places).map(original).collect(),
            shape.vertex_count(),
        )?,
        agreement: places.iter().map(|place| place.agreement).sum::<f32>() / places.len() as f32,
    })
}

/// A vertex for each place that no other has, unless none is near.
fn distinct_vertices(
    shape: &Matchable,
    neighbours: &Groups<u32>,
    places: &[Place],
) -> Result<Vec<Option<u32>>, Error> {
    let (mut starts, mut columns, mut costs) = (vec![0], Vec::new(), Vec::new());
    for place in places {
        let mut near = [neighbours.of(place.vertex as usize), &[place.vertex]].concat();
        near.sort_unstable();
        near.dedup();
        columns.extend(near.iter().map(|&vertex| vertex as usize));
        costs.extend(near.iter().map(|&v| f64::from(place.cost(shape, v)) * places.len() as f64));
        starts.push(columns.len());
    }
    let costs = CsMat::new((places.len(), neighbours.count()), starts, columns, costs);
    let options = AuctionOptions { unmatched_cost: FARTHEST * FARTHEST, tolerance: 1e-3 };
    Ok(sparse_assignment(costs.view(), &options)?.targets)
}

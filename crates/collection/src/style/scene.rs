//! The separate objects of a scene that is stored as one mesh.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use shapeprint_mesh::{DisjointSets, Mesh, Point, Triangle, sample_surface};

use crate::Error;

const SAMPLES: usize = 400_000;
/// Surfaces touch if they share a cell of a grid whose side is this many sample spacings.
const CELL: f64 = 2.0;
/// Objects with less than this share of the largest one's area are clutter.
const CLUTTER: f64 = 0.02;

/// Splits a mesh into the objects that do not touch each other, the largest first.
///
/// Gaps under 0.3% of the square root of the area may close, which is about 2 cm in a furnished
/// room. A floor joins whatever stands on it. Colour is dropped.
pub fn scene_objects(scene: &Mesh) -> Result<Vec<Mesh>, Error> {
    let samples = sample_surface(scene, SAMPLES, 0).map_err(|_| Error::NoSurface)?;
    let side = CELL * (scene.area() / SAMPLES as f64).sqrt();
    let origin = samples[0].position;
    let mut objects = DisjointSets::new(scene.positions().len());
    let mut occupants = FxHashMap::<[i64; 3], u32>::default();
    let mut occupy = |point: Point, vertex: u32| {
        let cell = ((point - origin) / side).map(|x| x.floor() as i64);
        objects.join(vertex, *occupants.entry(cell.into()).or_insert(vertex));
    };
    for triangle in scene.triangles() {
        scene.corners(triangle).into_iter().for_each(|corner| occupy(corner, triangle[0]));
    }
    samples.iter().for_each(|sample| occupy(sample.position, scene.element(sample.triangle)[0]));

    let mut groups = BTreeMap::<u32, Vec<Triangle>>::new();
    for triangle in scene.triangles() {
        groups.entry(objects.root(triangle[0])).or_default().push(*triangle);
    }
    let area = |group: &[Triangle]| group.iter().map(|t| scene.area_vector(t).norm()).sum::<f64>();
    let mut groups: Vec<_> = groups.into_values().map(|group| (area(&group), group)).collect();
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let kept = groups.iter().take_while(|(area, _)| *area >= CLUTTER * groups[0].0);
    kept.map(|(_, triangles)| extracted(scene, triangles)).collect()
}

fn extracted(scene: &Mesh, triangles: &[Triangle]) -> Result<Mesh, Error> {
    let mut used = triangles.as_flattened().to_vec();
    used.sort_unstable();
    used.dedup();
    let renumbered = |t: &Triangle| t.map(|vertex| used.partition_point(|&v| v < vertex) as u32);
    let positions = used.iter().map(|&vertex| scene.positions()[vertex as usize]).collect();
    Ok(Mesh::new(positions, triangles.iter().map(renumbered).collect())?)
}

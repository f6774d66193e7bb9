use crate::{Bounds, Components, Mesh, Repaired, repair};

/// The volume of the solid that a surface bounds; none if the [`repair`]ed surface is not closed.
///
/// Seams, copies of triangles and stray windings play no part. A shell that is wound against the
/// largest one, and lies within the bounds of the others, is a cavity. Shells that overlap each
/// count in full.
pub fn enclosed_volume(shape: &Mesh) -> Option<f64> {
    let Repaired { mesh, triangle_map, .. } = repair(shape);
    if mesh.is_point_cloud() || !is_closed(&mesh) {
        return None;
    }
    let components = Components::new(&mesh);
    let shell_of = |vertex: u32| components.of_vertex[vertex as usize].unwrap_or(0) as usize;
    let centroid = mesh.centroid();
    let mut volumes = vec![0.0; components.count];
    for triangle in mesh.triangles() {
        let arm = mesh.corners(triangle)[0] - centroid;
        volumes[shell_of(triangle[0])] += mesh.area_vector(triangle).dot(&arm) / 3.0;
    }
    // Positive where the file's winding is mostly outward.
    let mut windings = vec![0.0; components.count];
    for (original, repaired) in shape.triangles().iter().zip(triangle_map) {
        if let Some(repaired) = repaired.map(|number| &mesh.triangles()[number as usize]) {
            let normal = mesh.area_vector(repaired).try_normalize(0.0).unwrap_or_default();
            windings[shell_of(repaired[0])] += shape.area_vector(original).dot(&normal);
        }
    }
    let largest = (0..volumes.len()).max_by(|&a, &b| volumes[a].total_cmp(&volumes[b]))?;
    let mut is_cavity: Vec<bool> = windings.iter().map(|w| w * windings[largest] < 0.0).collect();
    let vertices = || mesh.positions().iter().zip((0..).map(shell_of));
    let outer =
        Bounds::around(vertices().filter(|(_, s)| !is_cavity[*s]).map(|(point, _)| *point))?;
    for (point, shell) in vertices() {
        is_cavity[shell] &= outer.min < *point && *point < outer.max;
    }
    let signed =
        volumes.iter().zip(is_cavity).map(|(v, is_cavity)| if is_cavity { -v } else { *v });
    Some(signed.sum::<f64>().abs())
}

/// Whether each edge is walked as often one way as the other, by a checksum in which those cancel.
fn is_closed(mesh: &Mesh) -> bool {
    let scramble = |from: u32, to: u32| {
        let mixed = (u64::from(from) << 32 | u64::from(to)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        (mixed ^ mixed >> 29).wrapping_mul(mixed >> 32 | 1)
    };
    let sides = mesh.triangles().iter().flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    sides.map(|(a, b)| scramble(a, b).wrapping_sub(scramble(b, a))).fold(0, u64::wrapping_add) == 0
}

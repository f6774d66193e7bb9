//! Chooses which triangles to turn over.

use crate::{Components, Edges, Mesh, Vector};

/// Below this share of what it would be seen face on, a patch's volume is rounding: it is edge on.
const EDGE_ON: f64 = 1e-5;

/// Which triangles to reverse so that each patch is consistent and faces outward.
///
/// A patch is joined by edges with exactly two triangles. It faces away from the centre of its
/// component or, if edge on to that, of the whole shape; failing both, most of its area stays.
pub(super) fn reversals(mesh: &Mesh) -> Vec<bool> {
    let (mut reversed, patch_of, patch_count) = consistent_patches(mesh);
    let triangles = mesh.triangles();
    let Some(first) = triangles.first() else { return reversed };
    let origin = mesh.corners(first)[0];
    let mut patches = vec![Patch::default(); patch_count];
    for (t, triangle) in triangles.iter().enumerate() {
        let sign = if reversed[t] { -1.0 } else { 1.0 };
        let normal = mesh.area_vector(triangle) * sign;
        let area = normal.norm();
        let [a, b, c] = mesh.corners(triangle).map(|p| p - origin);
        let centre = (a + b + c) * (1.0 / 3.0);
        let patch = &mut patches[patch_of[t] as usize];
        patch.vertex = triangle[0];
        patch.mass.add(&Mass { moment: centre * area, area });
        patch.normal += normal;
        patch.flux += normal.dot(&centre);
        patch.unturned_area += area * sign;
    }

    let components = (patch_count > 1).then(|| Components::new(mesh));
    let component = |patch: &Patch| {
        components.as_ref().and_then(|c| c.of_vertex[patch.vertex as usize]).unwrap_or(0) as usize
    };
    let mut pieces = vec![Mass::default(); components.as_ref().map_or(1, |c| c.count)];
    let mut whole = Mass::default();
    for patch in &patches {
        pieces[component(patch)].add(&patch.mass);
        whole.add(&patch.mass);
    }
    let faces_inward = |patch: &Patch| {
        let verdict = |around: &Mass| {
            let flux = patch.flux - patch.normal.dot(&(around.moment / around.area));
            (flux.abs() > EDGE_ON * patch.mass.area * around.area.sqrt()).then_some(flux < 0.0)
        };
        verdict(&pieces[component(patch)]).or(verdict(&whole)).unwrap_or(patch.unturned_area < 0.0)
    };
    let inward: Vec<bool> = patches.iter().map(faces_inward).collect();
    reversed.iter_mut().zip(patch_of).for_each(|(turn, patch)| *turn ^= inward[patch as usize]);
    reversed
}

#[derive(Clone, Default)]
struct Mass {
    moment: Vector,
    area: f64,
}

impl Mass {
    fn add(&mut self, other: &Self) {
        self.moment += other.moment;
        self.area += other.area;
    }
}

#[derive(Clone, Default)]
struct Patch {
    vertex: u32,
    mass: Mass,
    normal: Vector,
    /// Of the position vector through the patch: three times the volume of its cone.
    flux: f64,
    unturned_area: f64,
}

/// Spreads the winding of each patch's first triangle. A one-sided patch keeps a seam.
fn consistent_patches(mesh: &Mesh) -> (Vec<bool>, Vec<u32>, usize) {
    const UNSEEN: u32 = u32::MAX;
    let edges = Edges::new(mesh);
    let starts = mesh.triangles().as_flattened();
    let mut reversed = vec![false; mesh.triangles().len()];
    let mut patch_of = vec![UNSEEN; reversed.len()];
    let (mut count, mut pending) = (0, Vec::new());
    for seed in 0..reversed.len() {
        if patch_of[seed] != UNSEEN {
            continue;
        }
        patch_of[seed] = count;
        pending.push(seed as u32);
        while let Some(t) = pending.pop() {
            for side in 3 * t..3 * t + 3 {
                let Some(twin) = edges.twin(side) else { continue };
                let across = twin as usize / 3;
                if patch_of[across] == UNSEEN {
                    patch_of[across] = count;
                    let disagrees = starts[side as usize] == starts[twin as usize];
                    reversed[across] = reversed[t as usize] ^ disagrees;
                    pending.push(twin / 3);
                }
            }
        }
        count += 1;
    }
    (reversed, patch_of, count as usize)
}

//! Whether two aligned shapes look alike.

use shapeprint_mesh::{Alignable, Colouring, Mesh, Motion, Point, Rgb, sample_surface};

const SAMPLES: usize = 4096;
/// Channels that differ by no more than this count as equal.
const SHADE: u8 = 12;
/// Colours may differ on this share of the surface, for samples on the borders between them.
const BORDERS: f64 = 0.001;

/// Whether there is more colour than the one light grey that exporters give to plain shapes.
pub(super) fn is_coloured(mesh: &Mesh) -> bool {
    fn is_painted<'a>(mut colours: impl Iterator<Item = &'a Rgb>) -> bool {
        let Some(first) = colours.next() else { return false };
        first[0] < 96 || differ(*first, [first[0]; 3]) || colours.any(|colour| colour != first)
    }
    match mesh.colouring() {
        None => false,
        Some(Colouring::Vertex(colours) | Colouring::Face(colours)) => is_painted(colours.iter()),
        Some(Colouring::Materials(materials)) => {
            let used = || materials.of_triangle.iter().map(|&m| &materials.palette[m as usize]);
            used().any(|m| m.texture.is_some()) || is_painted(used().map(|m| &m.diffuse))
        }
    }
}

/// Whether samples of `from`, carried over by `motion`, meet their own colour on `to`.
pub(super) fn agrees(from: &Alignable, to: &Alignable, motion: &Motion) -> bool {
    let mesh = from.mesh();
    let samples: Vec<(Point, Option<Rgb>)> = match sample_surface(mesh, SAMPLES, 0) {
        Ok(samples) => {
            samples.iter().map(|s| (s.position, colour(mesh, s.triangle, s.weights))).collect()
        }
        Err(_) => (0..mesh.elements() as u32)
            .map(|e| (mesh.corners(&mesh.element(e))[0], colour(mesh, e, [1.0, 0.0, 0.0])))
            .collect(),
    };
    let mut clashes = samples.iter().filter(|(position, own)| {
        let closest = to.proximity().closest(&motion.apply(position));
        let other = closest.and_then(|at| colour(to.mesh(), at.element, at.weights));
        own.zip(other).is_none_or(|(own, other)| differ(own, other))
    });
    clashes.nth((BORDERS * samples.len() as f64) as usize).is_none()
}

fn colour(mesh: &Mesh, element: u32, weights: [f32; 3]) -> Option<Rgb> {
    match mesh.colouring()? {
        Colouring::Vertex(colours) if mesh.is_point_cloud() => Some(colours[element as usize]),
        _ => mesh.colour_at(element as usize, weights),
    }
}

fn differ(a: Rgb, b: Rgb) -> bool {
    a.iter().zip(b).any(|(a, b)| a.abs_diff(b) > SHADE)
}

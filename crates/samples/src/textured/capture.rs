use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Colouring, Mesh, Rgb, Vector};

use super::canvas::primed;
use crate::{
    Error, Transformation, error::check_range, random::random_direction, transform,
    transform::diagonal,
};

/// The most noise at strength 1, over the diagonal of the bounding box.
const NOISE: f64 = 0.002;
/// The most that exposure, each channel's cast and shading change at strength 1, in stops.
const EXPOSURE: f64 = 0.35;
const CAST: f64 = 0.07;
const SHADING: f64 = 0.3;
/// sRGB levels are about this root of intensity.
const GAMMA: f64 = 2.2;

/// A copy of a shape as another scan would give it, with its colour on vertices or faces.
///
/// It is turned, rescaled and renumbered. It also gets a random amount of each of these, up to the
/// limit times `strength`, which is from 0 to 5:
///
/// | Change | Limit |
/// |---|---|
/// | A new mesh | The triangles are halved once |
/// | Gaussian noise | 0.2% of the diagonal of the bounding box |
/// | Exposure | 0.35 stops up or down |
/// | Colour cast | 0.07 stops in each channel |
/// | Shading from one side | 0.3 stops up or down |
pub fn recapture(shape: &Mesh, strength: f64, seed: u64) -> Result<Mesh, Error> {
    check_range("the strength", strength, 0.0..=5.0)?;
    let mut random = Pcg64::seed_from_u64(seed);
    // Remeshing moves a texture to the vertices, so there have to be enough of them.
    let fine = if shape.is_point_cloud() { shape.clone() } else { primed(shape)?.0 };
    let remesh = Transformation::Remesh { ratio: (-strength * random.random::<f64>()).exp2() };
    let remeshed = transform(&fine, &[remesh], random.random())?.mesh;
    let noise = NOISE * strength * random.random::<f64>() * diagonal(shape);
    let steps = [
        Transformation::Noise { deviation: noise / shape.radius().max(f64::MIN_POSITIVE) },
        Transformation::Scale { factor: random.random_range(-1.0..1.0_f64).exp2() },
        Transformation::Rigid,
        Transformation::Renumber,
    ];
    let relit = relit(remeshed, strength, &mut random)?;
    Ok(transform(&relit, &steps, random.random())?.mesh)
}

fn relit(mesh: Mesh, strength: f64, random: &mut Pcg64) -> Result<Mesh, Error> {
    let mut stops = |limit: f64| limit * strength * random.random_range(-1.0..1.0);
    let (exposure, cast, shading) = (stops(EXPOSURE), [CAST; 3].map(&mut stops), stops(SHADING));
    let light = random_direction(random) * shading;
    let lit = |colour: Rgb, normal: Vector| -> Rgb {
        let gain =
            |channel: usize| ((exposure + cast[channel] + normal.dot(&light)) / GAMMA).exp2();
        [0, 1, 2].map(|channel| (f64::from(colour[channel]) * gain(channel)).round() as u8)
    };
    let colouring = match mesh.colouring() {
        None => return Ok(mesh),
        Some(Colouring::Vertex(colours)) => Colouring::Vertex(
            colours.iter().zip(mesh.vertex_normals()).map(|(&rgb, up)| lit(rgb, up)).collect(),
        ),
        Some(_) => {
            let faces = mesh.triangles().iter().enumerate().filter_map(|(number, triangle)| {
                let normal = mesh.area_vector(triangle).try_normalize(0.0).unwrap_or_default();
                Some(lit(mesh.colour_at(number, [1.0 / 3.0; 3])?, normal))
            });
            Colouring::Face(faces.collect())
        }
    };
    Ok(mesh.with_colouring(colouring)?)
}

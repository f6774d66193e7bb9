//! Seeded changes that leave a shape recognisable.

mod damage;
mod distortion;
mod short_cuts;

use nalgebra::Matrix4;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64;
use shapeprint_mesh::{
    Colouring, KdTree, Materials, Mesh, Point, SimplifyOptions, Vector, repair, sample_surface,
    simplify, split_edges,
};

pub(crate) use damage::diagonal;
pub use distortion::Distortion;

use crate::{
    Error,
    error::check_range,
    random::{gaussian, random_rotation},
};

/// Before it is simplified, a mesh gains this factor of triangles, so that new edges can survive.
const DETOUR: f64 = 1.25;

/// One change to a shape. The diagonal is that of the bounding box.
///
/// Those from [`Self::ShotNoise`] to [`Self::Cut`] work on the [`repair`]ed mesh. In a point cloud
/// they take points for triangles, and make no short cuts.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub enum Transformation {
    /// A uniformly random rotation about the centroid, and a shift of up to one radius on each axis.
    Rigid,
    /// Multiplies every coordinate, as a change of units does.
    Scale {
        /// From 10⁻⁹ to 10⁹.
        factor: f64,
    },
    /// Negates x, and rewinds the triangles so that they still face outward.
    Mirror,
    /// Moves each position by Gaussian noise. Vertices at one position stay together.
    Noise {
        /// The standard deviation on each axis, from 0 to 1 of the [radius](Mesh::radius).
        deviation: f64,
    },
    /// Splits random edges. Above a ratio of 1 that is all, and the surface stays exactly as it was.
    /// Otherwise the mesh is then simplified under random weights, which loses detail and turns
    /// textures into vertex colours. A point cloud stays as it is.
    Remesh {
        /// About how many triangles there are afterwards for each before, from 0.001 to 16.
        ratio: f64,
    },
    /// Shuffles the vertices and the triangles.
    Renumber,
    /// Moves some vertices along their normals, in or out.
    ShotNoise {
        /// Of the vertices, from 0 to 1.
        share: f64,
        /// How far, from 0 to 1 of the diagonal.
        length: f64,
    },
    /// Scales a part about a random vertex: in full up to a tenth of the diagonal away along the
    /// surface, and fading out by twice that.
    LocalScale {
        /// From 0.1 to 10. Above 1.5, the rim folds over.
        factor: f64,
    },
    /// Joins parts that are near in space and far apart along the surface, by tubes one triangle
    /// wide.
    ShortCuts {
        /// Up to 100. A mesh with very few triangles gets fewer.
        count: usize,
    },
    /// Grows holes of equal radius around ten random places.
    Holes {
        /// Of the area, from 0 to 0.95.
        share: f64,
    },
    /// Removes single triangles that do not touch each other.
    MicroHoles {
        /// How many, if the mesh has room.
        count: usize,
    },
    /// Removes all that lies beyond a random plane.
    Cut {
        /// Of the area, from 0 to 0.95.
        share: f64,
    },
    /// Replaces the surface by random points on it. A point cloud is thinned, if it has more.
    Cloud {
        /// From 1 to 10⁸.
        points: usize,
    },
}

/// A changed shape, and how it relates to the original.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Transformed {
    /// The result.
    pub mesh: Mesh,
    /// Takes the original's homogeneous coordinates to the result's, local changes aside.
    pub matrix: Matrix4<f64>,
    /// For each original vertex, its vertex in the result; the nearest, if it is gone.
    pub vertex_map: Vec<u32>,
}

/// Applies `steps` in order. The same seed gives the same result, and colour is kept.
///
/// ```
/// use shapeprint_mesh::primitives::torus;
/// use shapeprint_samples::{Transformation, transform};
///
/// let ring = torus(8);
/// let copy = transform(&ring, &[Transformation::Rigid, Transformation::Renumber], 7)?;
/// let first = copy.mesh.positions()[copy.vertex_map[0] as usize];
/// assert!((copy.matrix.transform_point(&ring.positions()[0]) - first).norm() < 1e-12);
/// # Ok::<(), shapeprint_samples::Error>(())
/// ```
pub fn transform(mesh: &Mesh, steps: &[Transformation], seed: u64) -> Result<Transformed, Error> {
    let mut random = Pcg64::seed_from_u64(seed);
    steps.iter().try_fold(Transformed::in_place(mesh.clone()), |before, step| {
        before.then(|mesh| step.apply(mesh, &mut random))
    })
}

impl Transformed {
    fn then(self, change: impl FnOnce(&Mesh) -> Result<Self, Error>) -> Result<Self, Error> {
        let Self { mesh, matrix, vertex_map } = change(&self.mesh)?;
        let vertex_map = self.vertex_map.iter().map(|&v| vertex_map[v as usize]).collect();
        Ok(Self { mesh, matrix: matrix * self.matrix, vertex_map })
    }

    /// Applies `change` to the repaired copy of a mesh that has vertices.
    fn repaired(
        mesh: &Mesh,
        change: impl FnOnce(&Mesh) -> Result<Self, Error>,
    ) -> Result<Self, Error> {
        let repaired = repair(mesh);
        let start = Self { vertex_map: repaired.vertex_map, ..Self::in_place(repaired.mesh) };
        if mesh.positions().is_empty() { Ok(start) } else { start.then(change) }
    }

    /// Sends each vertex of `original` that `vertex_map` does not place to the nearest of `mesh`.
    fn near(original: &Mesh, mesh: Mesh, vertex_map: &[Option<u32>]) -> Self {
        let tree = vertex_map.contains(&None).then(|| KdTree::new(mesh.positions()));
        let place = |(known, position): (&Option<u32>, &Point)| {
            known.or_else(|| tree.as_ref()?.nearest(position)).unwrap_or(0)
        };
        let vertex_map = vertex_map.iter().zip(original.positions()).map(place).collect();
        Self { vertex_map, ..Self::in_place(mesh) }
    }

    fn in_place(mesh: Mesh) -> Self {
        let vertex_map = (0..mesh.positions().len() as u32).collect();
        Self { mesh, matrix: Matrix4::identity(), vertex_map }
    }

    fn moved(mesh: &Mesh, matrix: Matrix4<f64>) -> Result<Self, Error> {
        Ok(Self { matrix, ..Self::in_place(mesh.map_positions(|p| matrix.transform_point(p))?) })
    }
}

impl Transformation {
    /// Fails if the amount is out of range.
    pub fn check(self) -> Result<(), Error> {
        match self {
            Self::Scale { factor } => check_range("the scale", factor, 1e-9..=1e9),
            Self::Noise { deviation } => check_range("the noise", deviation, 0.0..=1.0),
            Self::Remesh { ratio } => check_range("the remeshing ratio", ratio, 1e-3..=16.0),
            Self::ShotNoise { share, length } => {
                check_range("the share of vertices that move", share, 0.0..=1.0)?;
                check_range("the shot noise", length, 0.0..=1.0)
            }
            Self::LocalScale { factor } => check_range("the local scale", factor, 0.1..=10.0),
            Self::ShortCuts { count } => {
                check_range("the number of short cuts", count as f64, 0.0..=100.0)
            }
            Self::Holes { share } | Self::Cut { share } => {
                check_range("the share of the area to remove", share, 0.0..=0.95)
            }
            Self::Cloud { points } => check_range("the number of points", points as f64, 1.0..=1e8),
            Self::Rigid | Self::Mirror | Self::Renumber | Self::MicroHoles { .. } => Ok(()),
        }
    }

    fn apply(self, mesh: &Mesh, random: &mut Pcg64) -> Result<Transformed, Error> {
        self.check()?;
        match self {
            Self::Rigid => {
                let shift = Vector::from_fn(|_, _| random.random_range(-1.0..1.0)) * mesh.radius();
                let (rotation, centre) = (random_rotation(random), mesh.centroid().coords);
                let matrix = rotation.to_homogeneous().prepend_translation(&-centre);
                Transformed::moved(mesh, matrix.append_translation(&(centre + shift)))
            }
            Self::Scale { factor } => Transformed::moved(mesh, Matrix4::new_scaling(factor)),
            Self::Mirror => {
                let reflection = Matrix4::new_nonuniform_scaling(&Vector::new(-1.0, 1.0, 1.0));
                Transformed::moved(&mesh.clone().rewound(), reflection)
            }
            Self::Noise { deviation } => {
                let (seed, length) = (random.random(), deviation * mesh.radius());
                let noisy = mesh.map_positions(|p| p + noise_at(p, seed) * length)?;
                Ok(Transformed::in_place(noisy))
            }
            Self::Remesh { .. } | Self::ShortCuts { .. } if mesh.is_point_cloud() => {
                Ok(Transformed::in_place(mesh.clone()))
            }
            Self::Remesh { ratio } => remeshed(mesh, ratio, random),
            Self::Renumber => {
                let [vertices, triangles] =
                    [mesh.positions().len(), mesh.triangles().len()].map(|count| {
                        let mut order: Vec<u32> = (0..count as u32).collect();
                        order.shuffle(random);
                        order
                    });
                rearranged(mesh, &vertices, &triangles, [1, 2, 0])
            }
            Self::ShotNoise { share, length } => {
                Transformed::repaired(mesh, |mesh| damage::shot_noise(mesh, share, length, random))
            }
            Self::LocalScale { factor } => {
                Transformed::repaired(mesh, |mesh| damage::local_scale(mesh, factor, random))
            }
            Self::ShortCuts { count } => {
                Transformed::repaired(mesh, |mesh| short_cuts::short_cuts(mesh, count, random))
            }
            Self::Holes { share } => {
                Transformed::repaired(mesh, |mesh| damage::holes(mesh, share, random))
            }
            Self::MicroHoles { count } => {
                Transformed::repaired(mesh, |mesh| damage::micro_holes(mesh, count, random))
            }
            Self::Cut { share } => {
                Transformed::repaired(mesh, |mesh| damage::cut(mesh, share, random))
            }
            Self::Cloud { points } => cloud(mesh, points, random),
        }
    }
}

/// Seeded by the position, so that a soup does not come apart. Adding zero turns -0 into 0.
fn noise_at(position: &Point, seed: u64) -> Vector {
    let absorb = |mut random: Pcg64, x: &f64| {
        Pcg64::seed_from_u64(random.random::<u64>() ^ (x + 0.0).to_bits())
    };
    let mut random = position.iter().fold(Pcg64::seed_from_u64(seed), absorb);
    Vector::from_fn(|_, _| gaussian(&mut random))
}

fn remeshed(mesh: &Mesh, ratio: f64, random: &mut Pcg64) -> Result<Transformed, Error> {
    let count = |mesh: &Mesh| mesh.triangles().len() as f64;
    let goal = count(mesh) * if ratio > 1.0 { ratio } else { DETOUR };
    let mut fine = mesh.clone();
    while count(&fine) < 0.995 * goal {
        // Each side that is split adds a triangle.
        let share = ((goal / count(&fine) - 1.0) / 3.0).min(0.5);
        fine = split_edges(&fine, |_| random.random_bool(share))?;
    }
    if ratio > 1.0 {
        return Ok(Transformed { mesh: fine, ..Transformed::in_place(mesh.clone()) });
    }
    let target = (count(mesh) * ratio).ceil() as usize;
    let weights: Vec<f64> =
        fine.positions().iter().map(|_| random.random_range(1.0..4.0)).collect();
    let vertex_weights = Some(&weights[..]);
    let options = SimplifyOptions { vertex_weights, ..SimplifyOptions::to_triangles(target) };
    let mut coarse = simplify(&fine, &options)?;
    coarse.vertex_map.truncate(mesh.positions().len());
    Ok(Transformed { vertex_map: coarse.vertex_map, ..Transformed::in_place(coarse.mesh) })
}

fn cloud(mesh: &Mesh, points: usize, random: &mut Pcg64) -> Result<Transformed, Error> {
    let vertices = mesh.positions().len();
    if mesh.is_point_cloud() {
        let kept = rand::seq::index::sample(random, vertices, points.min(vertices));
        return rearranged(mesh, &Vec::from_iter(kept.iter().map(|v| v as u32)), &[], [0, 1, 2]);
    }
    let samples = sample_surface(mesh, points, random.random())?;
    let mut cloud = Mesh::point_cloud(samples.iter().map(|at| at.position).collect())?;
    let colours = samples.iter().map(|at| mesh.colour_at(at.triangle as usize, at.weights));
    if let Some(colours) = colours.collect() {
        cloud = cloud.with_colouring(Colouring::Vertex(colours))?;
    }
    Ok(Transformed::near(mesh, cloud, &vec![None; vertices]))
}

/// Lists the given vertices and triangles, and each triangle's corners, in the given orders.
fn rearranged(
    mesh: &Mesh,
    vertices: &[u32],
    triangles: &[u32],
    corners: [usize; 3],
) -> Result<Transformed, Error> {
    fn pick<T: Copy>(items: &[T], order: &[u32]) -> Vec<T> {
        order.iter().map(|&item| items[item as usize]).collect()
    }
    let mut vertex_map = vec![None; mesh.positions().len()];
    vertices.iter().zip(0..).for_each(|(&old, new)| vertex_map[old as usize] = Some(new));
    let renamed = pick(mesh.triangles(), triangles).into_iter();
    let renamed =
        renamed.map(|t| corners.map(|corner| vertex_map[t[corner] as usize].unwrap_or(0)));
    let plain = Mesh::new(pick(mesh.positions(), vertices), renamed.collect())?;
    let coloured = match mesh.colouring() {
        None => Ok(plain),
        Some(Colouring::Vertex(rgb)) => {
            plain.with_colouring(Colouring::Vertex(pick(rgb, vertices)))
        }
        Some(Colouring::Face(rgb)) => plain.with_colouring(Colouring::Face(pick(rgb, triangles))),
        Some(Colouring::Materials(Materials { palette, of_triangle, corner_uvs })) => {
            let turned = |uvs: &Vec<[[f32; 2]; 3]>| {
                pick(uvs, triangles).iter().map(|uvs| corners.map(|corner| uvs[corner])).collect()
            };
            plain.with_colouring(Colouring::Materials(Materials {
                palette: palette.clone(),
                of_triangle: pick(of_triangle, triangles),
                corner_uvs: corner_uvs.as_ref().map(turned),
            }))
        }
    }?;
    Ok(Transformed::near(mesh, coloured, &vertex_map))
}

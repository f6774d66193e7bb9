//! Inputs that the tests share.

use nalgebra::Rotation3;
use rand::{Rng, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use shapeprint_mesh::{Colouring, Edges, Material, Materials, Mesh, Point, Texture, Vector};

/// Pairs of scale and offset.
pub const PLACEMENTS: [(f64, f64); 4] = [(1.0, 0.0), (1e-8, 0.0), (1e8, 3e8), (1.0, 5e6)];

pub fn random(seed: u64) -> Pcg64Mcg {
    Pcg64Mcg::seed_from_u64(seed)
}

pub fn random_vector(random: &mut impl Rng) -> Vector {
    Vector::from_fn(|_, _| random.random_range(-1.0..1.0))
}

pub fn placed(mesh: &Mesh, (scale, offset): (f64, f64)) -> Mesh {
    let rotation = Rotation3::from_euler_angles(0.3, -1.1, 2.0);
    mesh.map_positions(|p| rotation * p * scale + Vector::repeat(offset)).unwrap()
}

pub fn cloud(mesh: &Mesh) -> Mesh {
    Mesh::point_cloud(mesh.positions().to_vec()).unwrap()
}

pub fn soup(mesh: &Mesh) -> Mesh {
    let corners = mesh.triangles().iter().flat_map(|t| mesh.corners(t)).collect();
    let triangles = (0..mesh.triangles().len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    Mesh::new(corners, triangles.collect()).unwrap()
}

/// Renumbers vertices and triangles, and reverses half of the triangles.
pub fn scrambled(mesh: &Mesh, seed: u64) -> Mesh {
    let mut random = random(seed);
    let mut numbers: Vec<u32> = (0..mesh.positions().len() as u32).collect();
    numbers.shuffle(&mut random);
    let mut positions = mesh.positions().to_vec();
    numbers.iter().zip(mesh.positions()).for_each(|(&new, p)| positions[new as usize] = *p);
    let mut triangles: Vec<_> =
        mesh.triangles().iter().map(|t| t.map(|v| numbers[v as usize])).collect();
    triangles.shuffle(&mut random);
    triangles.iter_mut().for_each(|t| t.shuffle(&mut random));
    Mesh::new(positions, triangles).unwrap()
}

pub fn joined(first: &Mesh, second: &Mesh, shift: [f64; 3]) -> Mesh {
    let moved = second.positions().iter().map(|p| p + Vector::from(shift));
    let offset = first.positions().len() as u32;
    let renumbered = second.triangles().iter().map(|t| t.map(|v| v + offset));
    Mesh::new(
        first.positions().iter().copied().chain(moved).collect(),
        first.triangles().iter().copied().chain(renumbered).collect(),
    )
    .unwrap()
}

/// Random triangles on a few lattice points: every kind of defect at once.
pub fn tangle(seed: u64) -> Mesh {
    let mut random = random(seed);
    let (vertices, triangles) = (random.random_range(1..40), random.random_range(0..120));
    let positions =
        (0..vertices).map(|_| (random_vector(&mut random) * 2.0).map(f64::round).into());
    let positions: Vec<Point> = positions.collect();
    let triangles = (0..triangles).map(|_| [(); 3].map(|()| random.random_range(0..vertices)));
    Mesh::new(positions, triangles.collect()).unwrap()
}

/// Black where x < 0.5 and white beyond, through a texture with u = x.
pub fn textured(mesh: &Mesh) -> Mesh {
    let texture = Texture::new(2, 1, vec![[0; 3], [255; 3]]).unwrap();
    let uvs = mesh.triangles().iter().map(|t| mesh.corners(t).map(|p| [p.x as f32, 0.5]));
    let materials = Materials {
        palette: vec![Material {
            name: "halves".into(),
            diffuse: [9; 3],
            texture: Some(texture.into()),
        }],
        of_triangle: vec![0; mesh.triangles().len()],
        corner_uvs: Some(uvs.collect()),
    };
    mesh.clone().with_colouring(Colouring::Materials(materials)).unwrap()
}

pub fn assert_u_equals_x(mesh: &Mesh) {
    let Some(Colouring::Materials(Materials { corner_uvs: Some(uvs), .. })) = mesh.colouring()
    else {
        panic!("the texture is lost");
    };
    for (triangle, uvs) in mesh.triangles().iter().zip(uvs) {
        assert_eq!(mesh.corners(triangle).map(|p| p.x as f32), uvs.map(|uv| uv[0]));
    }
}

/// Red rises with x from 0 to 200.
pub fn shaded(mesh: &Mesh) -> Mesh {
    let colours = mesh.positions().iter().map(|p| [(200.0 * p.x).round() as u8, 7, 0]);
    mesh.clone().with_colouring(Colouring::Vertex(colours.collect())).unwrap()
}

pub fn assert_shaded(mesh: &Mesh, tolerance: f64) {
    let Some(Colouring::Vertex(colours)) = mesh.colouring() else { panic!("the colour is lost") };
    for (p, colour) in mesh.positions().iter().zip(colours) {
        assert!((f64::from(colour[0]) - 200.0 * p.x).abs() <= tolerance, "{colour:?} at {p}");
        assert_eq!(colour[1], 7);
    }
}

pub fn euler_characteristic(mesh: &Mesh) -> i64 {
    (mesh.positions().len() + mesh.triangles().len()) as i64 - Edges::new(mesh).ends().len() as i64
}

use std::f64::consts::PI;

use approx::assert_relative_eq;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_mesh::{Mesh, Point, RayCaster, Vector, primitives, sample_surface};
use shapeprint_render::{Camera, Error, Image, Renderer, Scene};

pub fn facing_z(x: f64, y: f64, radius: f64) -> Camera {
    Camera::new(Point::new(x, y, 0.0), Vector::z(), Vector::y(), radius).unwrap()
}

fn depth(mesh: &Mesh, camera: &Camera, size: usize) -> Image<f32> {
    Renderer::new(size, size).unwrap().view(&Scene::new(mesh).unwrap(), camera).unwrap().depth()
}

fn random_vector(rng: &mut Pcg64) -> Vector {
    Vector::from_fn(|_, _| rng.random_range(-1.0..1.0))
}

/// Specks, slivers and sheets.
fn soup(rng: &mut Pcg64, triangles: u32) -> Mesh {
    let corners = (0..triangles).flat_map(|_| {
        let first = Point::from(random_vector(rng));
        let [b, c] =
            [(); 2].map(|_| random_vector(rng) * 10.0_f64.powf(rng.random_range(-2.0..0.3)));
        [first, first + b, first + c]
    });
    let triangles = (0..triangles).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    Mesh::new(corners.collect(), triangles.collect()).unwrap()
}

#[test]
fn a_sphere_has_the_depths_and_normals_of_a_sphere() {
    let sphere = primitives::sphere(5);
    let points = sample_surface(&sphere, 40_000, 1).unwrap();
    let cloud = Mesh::point_cloud(points.iter().map(|point| point.position).collect()).unwrap();
    // Balls stand proud of the surface by their radius, which is about 0.022.
    for (mesh, depth_error, normal_error) in [(sphere, 0.002, 0.03), (cloud, 0.05, 0.12)] {
        let scene = Scene::new(&mesh).unwrap();
        let camera = Camera::new(Point::origin(), Vector::new(1.0, 2.0, 3.0), Vector::y(), 1.25);
        let mut renderer = Renderer::new(100, 100).unwrap();
        let view = renderer.view(&scene, &camera.unwrap()).unwrap();
        let (depths, normals, silhouette) = (view.depth(), view.normals(), view.silhouette());
        let area = silhouette.pixels().iter().filter(|&&seen| seen).count() as f64;
        assert_relative_eq!(area, PI * 1600.0, max_relative = 0.005 + depth_error);
        for pixel in (0..100 * 100).map(|p| [p / 100, p % 100]) {
            let (x, y) = ((pixel[1] as f64 - 49.5) / 40.0, (49.5 - pixel[0] as f64) / 40.0);
            if x.hypot(y) < 0.85 {
                let surface = Vector::new(x, y, (1.0 - x * x - y * y).sqrt());
                assert!((1.25 * f64::from(depths[pixel]) + surface.z).abs() < depth_error);
                assert!(
                    (Vector::from(normals[pixel].map(f64::from)) - surface).norm() < normal_error
                );
            } else if x.hypot(y) > 1.05 {
                assert_eq!((depths[pixel], normals[pixel]), (f32::INFINITY, [0.0; 3]));
            }
        }
    }
}

#[test]
fn a_soup_looks_as_it_does_to_rays() {
    let mut rng = Pcg64::seed_from_u64(2);
    for (width, height, radius) in [(64, 64, 2.0), (131, 50, 1.0), (33, 202, 0.4), (1, 1, 1.0)] {
        let mesh = soup(&mut rng, 700);
        let (target, side) = (Point::from(random_vector(&mut rng) * 0.3), random_vector(&mut rng));
        let camera = Camera::new(target, side, random_vector(&mut rng), radius).unwrap();
        let (scene, rays) = (Scene::new(&mesh).unwrap(), RayCaster::new(&mesh));
        let mut renderer = Renderer::new(width, height).unwrap();
        let depths = renderer.view(&scene, &camera).unwrap().depth();

        let pitch = 2.0 * radius / width.min(height) as f64;
        let cast = |row: f64, column: f64| {
            let (x, y) = (column + 0.5 - width as f64 / 2.0, height as f64 / 2.0 - 0.5 - row);
            let origin = target + camera.axes().tr_mul(&Vector::new(x * pitch, y * pitch, 9.0));
            let hit = rays.cast(&origin, &-side.normalize(), 0.0);
            hit.map_or(f64::INFINITY, |hit| (hit.distance - 9.0) / radius)
        };
        for [row, column] in (0..width * height).map(|p| [p / width, p % width]) {
            // Snapping moves corners, so the depth may be that of any spot close to the centre.
            let depth = f64::from(depths[[row, column]]);
            let is_seen_nearby = |side: i32| {
                let near = (0..side * side).map(|i| {
                    let [down, right] = [i / side, i % side]
                        .map(|step| 0.03 * f64::from(step - side / 2) / f64::from(side));
                    cast(row as f64 + down, column as f64 + right)
                });
                let (low, high) =
                    near.fold((f64::INFINITY, -9.0), |(l, h), d| (d.min(l), d.max(h)));
                (low - 1e-4..=high + 1e-4).contains(&depth)
            };
            // The finer search is for slivers that slip between the first few rays.
            assert!(is_seen_nearby(3) || is_seen_nearby(101), "{row} {column}: {depth}");
        }
    }
}

#[test]
fn pixels_on_shared_edges_belong_to_exactly_one_triangle() {
    // Every vertex, and every pixel along every edge, is on a pixel centre.
    for (cells, size) in [(1, 64), (4, 64), (16, 16), (32, 16)] {
        let square = primitives::square(cells);
        let pixel = 1.0 / size as f64;
        let camera = facing_z(0.5 + pixel / 2.0, 0.5 + pixel / 2.0, 0.5 + 2.0 * pixel);
        let mut counts = vec![0; (size + 4) * (size + 4)];
        for (number, &[a, b, c]) in square.triangles().iter().enumerate() {
            let triangle = if number % 3 == 0 { [a, c, b] } else { [a, b, c] };
            let alone = Mesh::new(square.positions().to_vec(), vec![triangle]).unwrap();
            for (count, depth) in counts.iter_mut().zip(depth(&alone, &camera, size + 4).pixels()) {
                *count += usize::from(depth.is_finite());
            }
        }
        assert_eq!(counts.iter().max(), Some(&1));
        assert_eq!(counts.iter().sum::<usize>(), size * size);
    }
}

#[test]
fn a_closed_surface_shows_no_cracks_from_any_side() {
    let (sphere, mut rng) = (primitives::sphere(4), Pcg64::seed_from_u64(3));
    for size in [37, 256, 2000] {
        // The sphere overfills the picture, and a crack would show its far side.
        let camera = Camera::new(Point::origin(), random_vector(&mut rng), Vector::y(), 0.7);
        assert!(depth(&sphere, &camera.unwrap(), size).pixels().iter().all(|&depth| depth < 0.0));
    }
}

#[test]
fn units_position_winding_and_loose_vertices_change_nothing() {
    let torus = primitives::torus(8);
    let seen = |mesh: &Mesh| {
        depth(mesh, &Scene::new(mesh).unwrap().camera(Vector::new(1.0, 2.0, 3.0)).unwrap(), 48)
    };
    let expected = seen(&torus);
    for scale in [1e-200, 1e-8, 1e8, 1e200] {
        let positions = torus.positions().iter().map(|p| (p + Vector::repeat(1e6)) * scale);
        let flipped = torus.triangles().iter().map(|&[a, b, c]| [a, c, b]);
        let mesh = Mesh::new(positions.chain([Point::origin()]).collect(), flipped.collect());
        assert_relative_eq!(seen(&mesh.unwrap()).pixels(), expected.pixels(), epsilon = 1e-3);
    }
}

#[test]
fn impossible_requests_are_refused() {
    assert_eq!(Scene::new(&Mesh::point_cloud(vec![]).unwrap()).unwrap_err(), Error::Empty);
    let vast =
        Mesh::point_cloud(vec![Point::new(f64::MAX, 0.0, 0.0), Point::new(f64::MIN, 0.0, 0.0)]);
    assert_eq!(Scene::new(&vast.unwrap()).unwrap_err(), Error::Overflow);
    assert!(matches!(Renderer::new(0, 1), Err(Error::ImageSize { pixels: 0, .. })));
    assert!(matches!(
        Renderer::new(1, usize::MAX),
        Err(Error::ImageSize { pixels: usize::MAX, .. })
    ));
    let (origin, x, y) = (Point::origin(), Vector::x(), Vector::y());
    for (side, up, radius, wrong) in [
        (x * 0.0, y, 1.0, "side"),
        (x, -x, 1.0, "up"),
        (x, y * f64::NAN, 1.0, "up"),
        (x, y, f64::NAN, "radius"),
    ] {
        let camera = Camera::new(origin, side, up, radius);
        assert!(matches!(camera, Err(Error::Camera(cause)) if cause.starts_with(wrong)), "{wrong}");
    }
    let sphere = primitives::sphere(0);
    let (scene, mut renderer) = (Scene::new(&sphere).unwrap(), Renderer::new(64, 64).unwrap());
    for camera in [facing_z(0.0, 0.0, 1e-3), facing_z(1e9, 0.0, 1.0)] {
        assert!(matches!(renderer.view(&scene, &camera), Err(Error::TooClose { .. })));
    }
}

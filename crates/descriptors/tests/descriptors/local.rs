//! The local descriptors against closed forms and brute force, and what each adds to the HKS.

use std::{f64::consts::PI, sync::Arc};

use approx::{assert_abs_diff_eq, assert_relative_eq};
use ndarray::{Array2, ArrayView1, array, aview1, s};
use shapeprint_descriptors::{Units, hks, local::*, stable_points};
use shapeprint_mesh::{
    Colouring, Material, Materials, Mesh, Point, Texture, primitives, sample_surface,
};

use crate::shapes::{assert_close, cloud, egg, in_file_units, painted, prepare, roofed};

fn gap(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    (&a - &b).abs().sum()
}

#[test]
fn curvatures_of_a_sphere_are_in_the_chosen_units() {
    let ball = primitives::sphere(4).map_positions(|p| p * 2.0).unwrap();
    for shape in [prepare(&ball, 1), prepare(&cloud(&ball), 1)] {
        for (units, k) in [(Units::File, 0.5), (Units::UnitArea, (4.0 * PI).sqrt())] {
            let found = curvatures(&shape, &CurvatureOptions { units, ..Default::default() });
            let ratios = found.unwrap().values / array![k, k, k, k * k];
            assert_close(&ratios, &Array2::ones((2562, 4)), 0.02);
        }
    }
}

#[test]
fn the_spin_image_of_a_plane_is_one_line_however_it_is_meshed() {
    // A ring's area grows with its radius, and the innermost bin has only half of its tent.
    let line = array![1.0 / 6.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0];
    let mut expected = Array2::zeros((15, 8));
    expected.row_mut(7).assign(&(&line / line.sum()));
    let fine = primitives::square(100);
    for (shape, middle) in [(primitives::square(2), 4), (cloud(&fine), 5100), (fine, 5100)] {
        let images = spin_images(&prepare(&shape, 1), &Default::default()).unwrap();
        assert_relative_eq!(images.radius, 0.15, max_relative = 0.01);
        assert!(gap(images.values.row(middle), expected.flatten().view()) < 0.03);
    }
}

#[test]
fn spin_images_match_a_count_of_random_points() {
    let mesh = egg(3);
    let images = spin_images(&prepare(&mesh, 1), &Default::default()).unwrap();
    let (samples, normals) =
        (sample_surface(&mesh, 100_000, 0).unwrap(), shapeprint_mesh::surface_normals(&mesh));
    for vertex in [0, 5, 10, 333] {
        let mut expected = Array2::<f64>::zeros((15, 8));
        for sample in &samples {
            let offset = (sample.position - mesh.positions()[vertex]) * 8.0 / images.radius;
            let (height, distance) =
                (offset.dot(&normals[vertex]), offset.cross(&normals[vertex]).norm());
            let tent = |x: f64, bin: usize| (1.0 - (x - bin as f64).abs()).max(0.0);
            for ((line, column), sum) in expected.indexed_iter_mut() {
                *sum += tent(height + 7.0, line) * tent(distance, column);
            }
        }
        expected /= expected.sum();
        assert!(gap(images.values.row(vertex), expected.flatten().view()) < 0.04);
    }
}

#[test]
fn shape_contexts_of_a_plane_have_the_harmonics_of_its_sectors() {
    let contexts = shape_contexts(&prepare(&primitives::square(2), 1), &Default::default());
    let contexts = contexts.unwrap().values.into_shape_with_order((9, 5, 5, 4)).unwrap();
    // A corner, the middle of a side, and the centre.
    for (vertex, angle) in [(0, PI / 2.0), (1, PI), (4, 2.0 * PI)] {
        let level = contexts.slice(s![vertex, .., 2, ..]);
        assert_relative_eq!(level.column(0).sum(), 1.0, epsilon = 1e-9);
        for (number, shell) in level.outer_iter().enumerate() {
            // The two inner shells are only a few patches wide. The first includes the centre.
            let epsilon = if number < 2 { 0.15 } else { 0.03 };
            let weight = if number == 0 { 2.0 } else { 1.0 };
            assert_abs_diff_eq!(shell[0] / level[[4, 0]], weight, epsilon = epsilon);
            for m in 1..4 {
                let half = m as f64 * angle / 2.0;
                assert_abs_diff_eq!(
                    shell[m] / shell[0],
                    (half.sin() / half).abs(),
                    epsilon = epsilon
                );
            }
        }
    }
}

#[test]
fn intrinsic_contexts_of_a_plane_find_each_harmonic_of_a_field() {
    let sheet = primitives::square(60);
    let field = |p: &Point| {
        let (x, y) = (p.x - 0.5, p.y - 0.5);
        [7.0, x, x * x - y * y, x * x * x - 3.0 * x * y * y]
    };
    let fields = Array2::from(Vec::from_iter(sheet.positions().iter().map(field)));
    for shape in [cloud(&sheet), sheet] {
        let options = IntrinsicContextOptions { radius: 0.4, ..Default::default() };
        let found = intrinsic_shape_contexts(&prepare(&shape, 1), fields.view(), &options).unwrap();
        let rings = found.values.row(1860).into_shape_with_order((4, 4, 4)).unwrap();
        for (ring, radius) in [(2, 0.24_f64), (3, 0.32)] {
            // Field m is rᵐ cos mθ, whose only harmonic is m.
            assert_eq!(rings.slice(s![ring, 0, ..]), aview1(&[7.0, 0.0, 0.0, 0.0]));
            for (m, harmonic) in (1..4).flat_map(|m| (0..4).map(move |harmonic| (m, harmonic))) {
                let share = rings[[ring, m, harmonic]] / (radius.powi(m as i32) / 2.0);
                assert_abs_diff_eq!(share, f64::from(m == harmonic), epsilon = 0.2);
            }
        }
    }
}

#[test]
fn a_ramp_of_colour_stretches_a_square_into_a_rectangle() {
    // Lightness rises evenly along x, through vertex colours and through a texture.
    let grey = |x: f64| {
        let intensity = ((20.0 + 80.0 * x + 16.0) / 116.0).powi(3);
        [((1.055 * intensity.powf(1.0 / 2.4) - 0.055) * 255.0).round() as u8; 3]
    };
    let (fine, coarse) = (primitives::square(40), primitives::square(1));
    let colours = Colouring::Vertex(fine.positions().iter().map(|p| grey(p.x)).collect());
    let pixels = (0..200).map(|pixel| grey((f64::from(pixel) + 0.5) / 200.0)).collect();
    let texture = Some(Arc::new(Texture::new(200, 1, pixels).unwrap()));
    let uvs = coarse.triangles().iter().map(|t| coarse.corners(t).map(|p| [p.x as f32, 0.5]));
    let textured = Colouring::Materials(Materials {
        palette: vec![Material { name: "ramp".into(), diffuse: [0; 3], texture }],
        of_triangle: vec![0; 2],
        corner_uvs: Some(uvs.collect()),
    });
    let at_end = |length: f64| {
        let term = |n: i32| (-0.05 * (f64::from(n) * PI / length).powi(2)).exp();
        (-20..=20).map(term).sum::<f64>() / length
    };
    let options = ColourHksOptions { weight: 1.25, smoothing: 0.0, heat: in_file_units(&[0.05]) };
    for shape in [
        cloud(&fine).with_colouring(colours.clone()),
        fine.with_colouring(colours),
        coarse.with_colouring(textured),
    ] {
        let found = colour_hks(&prepare(&shape.unwrap(), 40), &options).unwrap().heat;
        assert_relative_eq!(found.source.area, 2_f64.sqrt(), max_relative = 0.03);
        let expected = at_end(2_f64.sqrt()) * at_end(1.0);
        assert_relative_eq!(found.values[[0, 0]], expected, max_relative = 0.03);
    }
}

#[test]
fn colour_hks_separates_paint_that_hks_cannot() {
    let ball = primitives::sphere(4);
    let is_striped = |p: &Point| (6.0 * p.z).sin() > 0.0;
    let centres = ball.triangles().iter().map(|t| ball.corners(t).map(|p| p.coords / 3.0));
    let faces = centres.map(|[a, b, c]| [255 * u8::from(is_striped(&(a + b + c).into())); 3]);
    let by_face = ball.clone().with_colouring(Colouring::Face(faces.collect())).unwrap();
    let shapes = [painted(&ball, |_| true), painted(&ball, is_striped), by_face];
    let shapes = shapes.map(|shape| prepare(&shape, 36));

    let heat = in_file_units(&[0.2, 20.0]);
    let plain = shapes.each_ref().map(|shape| hks(shape.modes().unwrap(), &heat).unwrap().values);
    assert!(plain[0] == plain[1] && plain[0] == plain[2]);
    let options = ColourHksOptions { weight: 0.35, smoothing: 0.07, heat };
    let [white, by_vertex, by_face] = shapes.map(|s| colour_hks(&s, &options).unwrap().heat.values);
    assert_close(&white, &plain[0], 1e-5);
    assert_close(&by_face, &by_vertex, 0.04);
    // The edges of the stripes add about a third to the area that the heat settles on.
    assert!(by_vertex.column(1).sum() < 0.85 * white.column(1).sum());
}

#[test]
fn volumetric_hks_of_a_box_is_the_product_of_its_sides() {
    let sides = [1.6, 1.0, 0.7];
    let block = primitives::cube(4);
    let block = block.map_positions(|p| [0, 1, 2].map(|i| p[i] * sides[i]).into()).unwrap();
    let times = [0.04, 0.2, 10.0];
    let options = VolumetricHksOptions { heat: in_file_units(&times), ..Default::default() };
    let found = volumetric_hks(&prepare(&block, 60), &options).unwrap();
    assert_relative_eq!(found.volume, 1.12, max_relative = 0.03);
    for ((vertex, column), &value) in found.heat.values.indexed_iter() {
        let along = |axis: usize| {
            let wave = |n: i32| f64::from(n) * PI / sides[axis];
            let mode = |n| (wave(n) * block.positions()[vertex][axis]).cos();
            let term = |n| (-wave(n).powi(2) * times[column]).exp() * mode(n).powi(2);
            (-20..=20).map(term).sum::<f64>() / sides[axis]
        };
        assert_relative_eq!(value, along(0) * along(1) * along(2), max_relative = 0.08);
    }
}

#[test]
fn volumetric_hks_separates_equal_surfaces_that_enclose_different_volumes() {
    let [peaked, dented] = [0.5, -0.5].map(|height| prepare(&roofed(height), 30));
    let heat = in_file_units(&[0.1, 100.0]);
    let plain = [&peaked, &dented].map(|shape| hks(shape.modes().unwrap(), &heat).unwrap().values);
    assert_close(&plain[0], &plain[1], 1e-6);
    assert!(peaked.mesh().volume() > 1.3 * dented.mesh().volume());
    for shape in [peaked, dented] {
        let found =
            volumetric_hks(&shape, &VolumetricHksOptions { cells: 1000, heat: heat.clone() });
        let settled = found.unwrap().heat.values.column(1).mean().unwrap();
        assert_relative_eq!(settled * shape.mesh().volume(), 1.0, max_relative = 0.05);
    }
}

#[test]
fn stable_points_are_the_tips_and_ignore_noise() {
    // The twelve first vertices of the sphere are those of an icosahedron.
    let (ball, tips) = (primitives::sphere(4), [0, 4, 11]);
    let spiked = |p: &Point| {
        let spike = |tip: usize| 1.5 * (-(p - ball.positions()[tip]).norm_squared() / 0.06).exp();
        p * (1.0 + tips.map(spike).iter().sum::<f64>() + 0.004 * (9e3 * p.x + 7e3 * p.y).sin())
    };
    let shape = prepare(&ball.map_positions(spiked).unwrap(), 60);
    let found = stable_points(&shape, &Default::default()).unwrap();
    let mut vertices: Vec<_> = found.peaks.iter().map(|peak| peak.vertex).collect();
    vertices.sort_unstable();
    assert_eq!(vertices, tips);
    let mut every_maximum = found.options;
    every_maximum.prominence = 0.0;
    assert!(stable_points(&shape, &every_maximum).unwrap().peaks.len() > 3);
    assert_eq!(stable_points(&prepare(&ball, 60), &Default::default()).unwrap().peaks, []);
}

#[test]
fn unsuitable_shapes_and_options_are_named() {
    let [sheet, ball] = [primitives::square(3), egg(1)].map(|mesh| prepare(&mesh, 10));
    let solid = |mesh: &Mesh| volumetric_hks(&prepare(mesh, 10), &Default::default()).err();
    let wafer = primitives::cube(1).map_positions(|p| Point::new(p.x, p.y, 1e-4 * p.z)).unwrap();
    let spin =
        |radius, bins| spin_images(&ball, &SpinImageOptions { radius, bins, units: Units::File });
    let context = |fields: Array2<f64>| {
        intrinsic_shape_contexts(&sheet, fields.view(), &Default::default()).err()
    };
    for (error, expected) in [
        (colour_hks(&ball, &Default::default()).err(), "no vertex, face or texture colour"),
        (solid(sheet.mesh()), "open along 12 edges"),
        (solid(&cloud(ball.mesh())), "only points"),
        (solid(&wafer), "too thin"),
        (spin(-1.0, 8).err(), "`radius` is -1"),
        (spin(0.002, 8).err(), "a mesh this coarse"),
        (spin(1.0, 0).err(), "`bins` is 0"),
        (context(Array2::zeros((15, 1))), "`number of rows` is 15"),
        (context(Array2::from_elem((16, 1), f64::NAN)), "`field value` is NaN"),
    ] {
        let message = error.unwrap().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

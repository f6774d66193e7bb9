//! Shape and colour together.

use std::sync::Arc;

use shapeprint_mesh::{Colouring, Material, Materials, Mesh, Texture, primitives};
use shapeprint_retrieval::{AnyMethod, Index, UpdateOptions, methods::Textured};
use shapeprint_samples::{Canvas, Creature, Pattern, Species, recapture};

fn weighted(colour_weight: f32) -> AnyMethod {
    AnyMethod::new(Textured { colour_weight, ..Textured::default() })
}

#[test]
fn the_weight_moves_from_shape_to_paint_and_a_plain_query_goes_by_geometry() {
    let creatures = [Species::Cat, Species::Ant].map(|s| Creature::new(s, &Default::default()));
    let [cat, ant] = creatures.map(Result::unwrap);
    let [cat_canvas, ant_canvas] = [&cat, &ant].map(|one| Canvas::new(one.rest()).unwrap());
    let landmarks: Vec<_> = (0..cat.rest().positions().len() as u32).map(|v| [v; 2]).collect();
    let posed = cat_canvas.posed(&cat.pose(1), &landmarks).unwrap();
    let query = recapture(&posed.paint(Pattern::Spots), 1.0, 2).unwrap();
    // Spots and tips have the same colours in the same shares.
    let shapes = [
        cat_canvas.paint(Pattern::Spots),
        cat_canvas.paint(Pattern::Tips),
        ant_canvas.paint(Pattern::Spots),
    ];
    let distances = |weight, query: &Mesh| {
        let fitted = weighted(weight).fit(&shapes).unwrap();
        let query = fitted.describe(query).unwrap();
        assert_eq!(fitted.distance(&query, &query), 0.0);
        shapes.each_ref().map(|shape| fitted.distance(&query, &fitted.describe(shape).unwrap()))
    };
    let [same, repainted, other] = distances(0.0, &query);
    assert!(same == repainted && 2.0 * same < other, "{same} {repainted} {other}");
    let [same, repainted, other] = distances(0.5, &query);
    assert!(same < repainted && repainted < other, "{same} {repainted} {other}");
    let [same, repainted, other] = distances(1.0, &query);
    assert!(same < other && other < repainted, "{same} {repainted} {other}");
    let [same, repainted, other] = distances(1.0, &cat.pose(1));
    assert!(same == repainted && same < other, "{same} {repainted} {other}");
    let refusal = weighted(f32::NAN).fit(&shapes).err().unwrap().to_string();
    assert!(refusal.contains("`colour_weight` is NaN"), "{refusal}");
}

#[test]
fn clouds_single_triangles_and_loose_triangles_are_told_apart_by_colour() {
    let ball = primitives::sphere(4);
    let shards = ball.triangles().iter().flat_map(|t| {
        let [a, b, c] = ball.corners(t);
        [a.lerp(&b, 0.2), b.lerp(&c, 0.2), c.lerp(&a, 0.2)].map(|p| p.lerp(&a, 0.1))
    });
    let numbers = (0..ball.triangles().len() as u32).map(|t| [3 * t, 3 * t + 1, 3 * t + 2]);
    let shapes = [
        Mesh::new(shards.collect(), numbers.collect()).unwrap(),
        Mesh::new(ball.corners(&ball.triangles()[0]).into(), vec![[0, 1, 2]]).unwrap(),
        Mesh::point_cloud(primitives::sphere(5).positions().to_vec()).unwrap(),
    ];
    let fitted = weighted(1.0).fit(&shapes).unwrap();
    let painted = |shape: &Mesh, colour| {
        let colours = Colouring::Vertex(vec![colour; shape.positions().len()]);
        fitted.describe(&shape.clone().with_colouring(colours).unwrap()).unwrap()
    };
    let [red, blue] =
        [[200, 0, 0], [0, 0, 200]].map(|colour| painted(&primitives::cube(1), colour));
    for shape in &shapes {
        let signature = painted(shape, [200, 0, 0]);
        assert!(
            fitted.distance(&signature, &red) < 0.02 && fitted.distance(&signature, &blue) > 0.5
        );
    }
}

/// A box of twelve triangles, each showing half of a board of red and white squares.
fn chequered_box(squares: usize) -> Mesh {
    let level = |pixel: usize| 255 * ((pixel / squares + pixel % squares) % 2) as u8;
    let pixels = (0..squares * squares).map(|pixel| [255, level(pixel), level(pixel)]).collect();
    let texture = Some(Arc::new(Texture::new(squares, squares, pixels).unwrap()));
    let materials = Materials {
        palette: vec![Material { name: "board".into(), diffuse: [255; 3], texture }],
        of_triangle: vec![0; 12],
        corner_uvs: Some(vec![[[0.0, 0.0], [1.0, 0.0], [1.0, 1.0]]; 12]),
    };
    primitives::cube(1).with_colouring(Colouring::Materials(materials)).unwrap()
}

#[test]
fn stored_copies_keep_textures_and_plain_shapes_are_reported() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path().canonicalize().unwrap();
    let shapes = [("3.obj", chequered_box(3)), ("6.obj", chequered_box(6))];
    for (name, shape) in shapes.iter().chain([&("plain.off", primitives::torus(8))]) {
        shapeprint_mesh_io::write(root.join(name), shape).unwrap();
    }
    let mut index = Index::open_or_create(root.join("i")).unwrap();
    let options = UpdateOptions { method: Some(weighted(1.0)), ..Default::default() };
    let report = index.update(&[&root], &options).unwrap();
    assert_eq!(Vec::from_iter(report.without_colour), [root.join("plain.off")]);

    let searcher = index.searcher(None).unwrap();
    for (name, _) in shapes {
        let hits = searcher.ranker(None).search(&index.stored_copy(name).unwrap(), 2).unwrap();
        assert!(hits[0].name == name && hits[0].distance < 0.75 * hits[1].distance, "{hits:?}");
    }
}

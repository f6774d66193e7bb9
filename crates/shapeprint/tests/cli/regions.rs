//! The method `parts`, and the commands that use distinction.

use std::fs;

use shapeprint_distinction::Cut;
use shapeprint_mesh::{Point, Proximity, Vector, primitives};

use crate::folder::{Folder, array};

fn indexed() -> Folder {
    let folder = Folder::with_shapes(6);
    folder.write("labels.csv", "m0.off,ball\nm2.off,ball\nm1.off,ring\nm3.off,ring\nm5.off,ring\n");
    folder.run("index shapes -o i --method parts --labels labels.csv");
    folder
}

#[test]
fn results_name_their_regions_and_ignore_the_querys_label() {
    let folder = indexed();
    let hits = folder.json("search i ring/m1.off --top 3 --html hits.html");
    for hit in (0..3).map(|rank| &hits[rank]) {
        assert!(hit["name"].as_str().unwrap().starts_with("ring/"));
        assert_eq!(hit["regions"].as_array().unwrap().len(), 3);
    }
    assert_eq!(folder.text("hits.html").matches("<img").count(), 6);
    folder.write("labels.csv", "m1.off,ball\n");
    folder.run("index shapes -o i --labels labels.csv");
    assert_eq!(folder.json("search i ring/m1.off --top 3")[1], hits[1]);
    assert_eq!(folder.json("search i shapes/ring/m1.off --top 3")[2], hits[2]);
}

#[test]
fn distinction_has_a_value_for_each_vertex_and_follows_updates() {
    let folder = indexed();
    let values = |arguments: &str| {
        folder.run(&format!("distinction i {arguments} -o d.npy"));
        array::<f64>(&folder.read("d.npy")[..]).1
    };
    let before = values("ring/m1.off");
    assert_eq!(before.len(), primitives::torus(16).positions().len());
    assert!(before.iter().all(|value| (0.5..=1.0).contains(value)));
    let label_free = values("ring/m1.off --label-free");
    folder.run("remove i ring/m3.off ring/m5.off");
    assert_eq!(values("ring/m1.off"), values("ring/m1.off --label-free"));
    folder.run("index shapes -o i");
    assert_eq!(values("ring/m1.off --label-free"), label_free);

    folder.add("new.off", &primitives::cube(3));
    assert!(folder.expect(0, "distinction i new.off -o d.ply").1.contains("prediction"));
    fs::remove_file(folder.path("shapes/ball/m0.off")).unwrap();
    assert!(folder.expect(0, "icon i ball/m0.off -o icon.png --size 40").1.contains("own copy"));
    assert_eq!(image::open(folder.path("icon.png")).unwrap().width(), 40);
    folder.write("point.xyz", "1 2 3\n");
    folder.refuses(1, "distinction i point.xyz -o d.ply", "error: point.xyz: ");
    folder.refuses(1, "icon i point.xyz -o icon.png", "error: point.xyz: ");
    folder.refuses(1, "distinction i nothing -o d.ply", "neither a file nor a name");
    folder.refuses(
        1,
        "simplify ball/m2.off --distinction i -o shapes/ball/m2.off",
        "not overwritten",
    );
}

#[test]
fn a_fragment_comes_with_the_transform_that_places_it() {
    let folder = indexed();
    let ring = folder.shape("shapes/ring/m3.off");
    let cut = Cut::Beyond { point: Point::origin(), normal: Vector::new(1.0, 1.0, 0.0) };
    let piece =
        cut.apply(&ring).unwrap().map_positions(|p| Point::new(p.y, p.z, p.x) * 7.0).unwrap();
    folder.add("piece.off", &piece);
    let hits = folder.json("search i piece.off --part --top 3 --html hits.html");
    assert!(hits[0]["name"].as_str().unwrap().starts_with("ring/"));
    let rows: [[f64; 4]; 4] = serde_json::from_value(hits[0]["matrix"].clone()).unwrap();
    let ring = Proximity::new(ring);
    for p in piece.positions() {
        let placed =
            [0, 1, 2].map(|i| rows[i][0] * p.x + rows[i][1] * p.y + rows[i][2] * p.z + rows[i][3]);
        assert!(ring.closest(&placed.into()).unwrap().distance < 0.1);
    }
    let hits = folder.json("search i ring/m1.off --sphere -1,0,0,1 --top 1");
    assert!(hits[0]["name"].as_str().unwrap().starts_with("ring/"));
    folder.refuses(1, "search i ring/m1.off --box 5,5,5,6,6,6", "inside the box");
    folder.refuses(2, "search i ring/m1.off --sphere 1,2,3", "4 numbers");
}

#[test]
fn simplify_spends_triangles_where_the_weights_are() {
    let (folder, ball) = (Folder::new(), primitives::sphere(4));
    folder.add("ball.off", &ball);
    let weights = ball.positions().iter().map(|point| if point.z > 0.0 { 100.0 } else { 1.0 });
    npyz::to_file_1d(folder.path("w.npy"), weights).unwrap();
    assert_eq!(folder.json("simplify ball.off -o small.off --weights w.npy")["triangles"], 512);
    let small = folder.shape("small.off");
    let above = small.positions().iter().filter(|point| point.z > 0.0).count();
    assert!(above > 2 * (small.positions().len() - above));
    assert_eq!(
        folder.json("simplify ball.off -o s.ply --saliency --triangles 200")["triangles"],
        200
    );
    folder.refuses(1, "simplify small.off -o s.ply --weights w.npy", "w.npy");
    folder.write("needle.off", "OFF\n4 1 0\n0 0 0\n1e9 0 0\n0 1e-3 0\n1e30 0 0\n3 0 1 2\n");
    folder.refuses(1, "simplify needle.off -o s.ply", "no triangle would be left");
    folder.refuses(2, "simplify ball.off -o s.ply --ratio 5", "--ratio");
}

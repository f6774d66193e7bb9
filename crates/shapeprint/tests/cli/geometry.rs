//! `geodesic` and `align`.

use approx::assert_relative_eq;
use serde_json::json;
use shapeprint_mesh::{Colouring, Point, primitives};

use crate::folder::{Folder, array};

#[test]
fn geodesic_prints_writes_and_paints_distances() {
    let folder = Folder::new();
    folder.write("a.off", "OFF\n5 2 0\n0 0 0\n3 0 0\n3 4 0\n0 4 0\n9 9 9\n3 0 1 2\n3 0 2 3\n");
    let (printed, warning) = folder.expect(0, "geodesic a.off --from 1");
    let printed: Vec<f64> = printed.lines().map(|line| line.parse().unwrap()).collect();
    assert_relative_eq!(printed[..], [3.0, 0.0, 4.0, 5.0, f64::INFINITY][..], epsilon = 1e-12);
    assert!(warning.contains("a.off: 1 infinite distance,"));
    let found = folder.json("geodesic a.off --from 1 --to 3,4 --method edges");
    assert_eq!(found, json!({ "sources": [1], "distances": [7.0, null] }));

    let found = folder.json("geodesic a.off --farthest 2 --each --method heat -o t.npy");
    assert_eq!(found, json!({ "sources": [0, 2] }));
    let (shape, table) = array::<f64>(&folder.read("t.npy")[..]);
    assert_eq!((shape, table[0], table[7]), (vec![2, 5], 0.0, 0.0));

    folder.run("geodesic a.off --from 0,2 -o p.ply");
    let painted = folder.shape("p.ply");
    let Some(Colouring::Vertex(colours)) = painted.colouring() else { panic!("no colours") };
    assert!(colours[0] == colours[2] && colours[0] != colours[1] && colours[4] == [200; 3]);

    folder.refuses(1, "geodesic a.off --from 5", "a.off: no vertex 5");
    folder.refuses(2, "geodesic a.off", "--from");
    folder.refuses(2, "geodesic a.off --from 0 --each -o p.ply", "--each");
    folder.run("convert a.off a.xyz");
    folder.refuses(1, "geodesic a.xyz --from 0 --method exact", "a.xyz: exact distances need");
}

#[test]
fn align_keeps_scale_and_hand_unless_asked() {
    let folder = Folder::new();
    let bend =
        |p: &Point| Point::new(3.0 * p.x + p.y * p.y, 2.0 * p.y + p.z * p.x, p.z + p.x * p.x);
    let fixed = primitives::cube(3).map_positions(bend).unwrap();
    folder.add("fixed.off", &fixed);
    folder.add("moved.off", &fixed.map_positions(|p| Point::new(p.y + 9.0, p.z, p.x)).unwrap());
    folder.add("other.off", &fixed.map_positions(|p| Point::new(p.y, p.x, p.z) * 2.0).unwrap());

    let found = folder.json("align moved.off fixed.off -o back.off");
    assert!(found["deviation"]["largest"].as_f64().unwrap() < 1e-4);
    assert_relative_eq!(found["matrix"][1][3].as_f64().unwrap(), -9.0, epsilon = 1e-6);
    let back = folder.shape("back.off");
    assert!(back.positions().iter().zip(fixed.positions()).all(|(a, b)| (a - b).norm() < 1e-6));

    let (printed, warning) = folder.expect(0, "align other.off fixed.off");
    assert!(
        printed.contains("scale      1.000000e0\n") && warning.contains("2.000 times as large")
    );
    let found = folder.json("align other.off fixed.off --scale --allow-mirror -o back.off");
    assert_relative_eq!(found["scale"].as_f64().unwrap(), 0.5, epsilon = 1e-6);
    assert_eq!(found["mirrored"], true);
    // Reflected triangles are rewound, so the solid is not inside out.
    let volumes = ["back.off", "other.off"].map(|name| folder.shape(name).volume());
    assert_relative_eq!(8.0 * volumes[0], volumes[1], max_relative = 1e-5);

    folder.write("dot.xyz", "1 2 3\n");
    folder.refuses(1, "align moved.off dot.xyz", "dot.xyz: the shape has no extent");
}

//! Painting a benchmark, and scoring it with two grades of relevance.

use shapeprint_mesh::primitives;

use crate::folder::Folder;

#[test]
fn painted_copies_are_scored_by_shape_and_pattern() {
    let folder = Folder::new();
    folder.add("in/ball.off", &primitives::sphere(3));
    folder.add("in/=ring.off", &primitives::torus(8));
    folder.write("in/broken.off", "OFF\n3 1 0\n");
    let (_, notes) = folder.expect(0, "paint in -o out --patterns spots,tips --copies 3");
    assert!(notes.contains("broken.off") && notes.contains("12 shapes"), "{notes}");
    assert!(folder.text("out/labels.csv").contains("\n_ring-tips/_ring_02.ply,_ring/tips\n"));
    folder.refuses(1, "paint in -o out", "not empty");

    folder.run("index out -o i --method shapedna");
    let scores = folder.json("eval i --labels out/labels.csv --graded --ndcg-plot n.svg");
    assert_eq!(scores["micro"]["graded"]["family"]["first_tier"], 1.0);
    assert!(scores["micro"]["first_tier"].as_f64().unwrap() < 0.9);
    assert!(folder.text("n.svg").contains("NDCG against rank"));
    folder.refuses(1, "eval i --graded", "no two classes are of one family");
}

#[test]
fn poses_that_do_not_correspond_are_named() {
    let folder = Folder::new();
    folder.add("in/a.off", &primitives::sphere(2));
    folder.add("in/b.off", &primitives::sphere(3));
    folder.write("poses.csv", "a,ball\nb,ball\n");
    let paint = "paint in --labels poses.csv --patterns flag";
    let (_, notes) = folder.expect(0, &format!("{paint} -o first"));
    assert!(notes.contains("b.off: 642 vertices, but its first pose has 162"), "{notes}");

    folder.write("a.vts", "1\r\n2\r\n\r\n");
    folder.write("b.vts", "1\n0\n");
    let (_, notes) = folder.expect(0, &format!("{paint} -o second --landmarks ."));
    assert!(notes.contains("b.vts: line 2") && notes.contains("1 shape "), "{notes}");
}

#[test]
fn the_index_keeps_the_weight_and_names_shapes_without_colour() {
    let folder = Folder::new();
    folder.add("in/ring.off", &primitives::torus(8));
    folder.run("paint in -o out --patterns spots,flag --copies 1");
    let (_, notes) = folder.expect(0, "index in out -o i --method textured --colour-weight 0.8");
    assert!(notes.contains("1 shape without colour") && notes.contains("ring.off"), "{notes}");
    assert_eq!(folder.json("index in -o i --method textured")["computed"], 0);
    assert!(folder.expect(0, "search i in/ring.off").1.contains("geometry alone"));
    for wrong in
        ["textured --colour-weight 1.5", "textured --colour-weight NaN", "d2 --colour-weight 1"]
    {
        folder.refuses(2, &format!("index in -o i --method {wrong}"), "--colour-weight");
    }
}

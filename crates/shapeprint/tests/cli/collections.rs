//! `match --partial` and `match-collection`.

use shapeprint_mesh::{Mesh, primitives};
use shapeprint_samples::{Creature, Species, Transformation, transform};

use crate::folder::Folder;

/// Poses with the same vertex numbers in `cats/1.off`, `cats/2.off` and `cats/more/1.off`.
fn cats() -> (Folder, Mesh) {
    let (folder, cat) = (Folder::new(), Creature::new(Species::Cat, &Default::default()).unwrap());
    for (pose, name) in (1..).zip(["cats/1.off", "cats/2.off", "cats/more/1.off"]) {
        folder.add(name, &cat.pose(pose));
    }
    (folder, cat.pose(1))
}

#[test]
fn a_part_in_other_units_is_placed_with_its_region() {
    let (folder, pose) = cats();
    let steps = [Transformation::Cut { share: 0.5 }, Transformation::Scale { factor: 10.0 }];
    folder.add("part.ply", &transform(&pose, &steps, 3).unwrap().mesh);
    let command = "match --partial part.ply cats/2.off";
    let summary = folder.json(&format!("{command} -o map.txt --region region.txt --html map.html"));
    assert!((summary["share"].as_f64().unwrap() - 0.5).abs() < 0.07, "{summary}");
    let region: Vec<_> = folder.text("region.txt").lines().map(|line| line == "1").collect();
    assert_eq!(summary["target_vertices"], region.len());
    assert!(folder.text("map.txt").lines().all(|line| region[line.parse::<usize>().unwrap()]));
    assert!(folder.text("map.html").contains("grey is not covered"));

    folder.refuses(1, &format!("{command} --same-scale"), "check the units");
    folder.refuses(1, "match --partial cats/2.off part.ply", "give the part first");
    let nearby = folder.text("map.txt").lines().nth(1).unwrap().to_owned();
    folder.write("known.txt", &format!("0 {nearby}\n"));
    let steered = folder.json(&format!("{command} --landmarks known.txt"));
    assert_eq!(steered["map"][0].to_string(), nearby);
    folder.refuses(2, &format!("{command} --bijective"), "cannot be used with");
    folder.refuses(2, &format!("{command} -o a.txt --region a.txt"), "a file each");
    folder.refuses(2, "match part.ply cats/2.off --region a.txt", "--partial");
}

#[test]
fn labels_reach_all_but_the_stranger_and_the_broken_file() {
    let (folder, pose) = cats();
    folder.add("cats/ring.off", &primitives::torus(16));
    folder.write("cats/broken.off", "OFF\n3 1 0\n0 0\n");
    let middle = pose.centroid().x;
    let side = |point: &shapeprint_mesh::Point| if point.x < middle { "left\n" } else { "right\n" };
    let labels: String = pose.positions().iter().map(side).collect();
    folder.write("sides.txt", &labels);

    let command = "match-collection cats cats/2.off -o out --labels ./cats/1.off sides.txt";
    let (summary, messages) = folder.expect(0, command);
    assert!(summary.starts_with("Matched 3 of 4 shapes"), "{summary}");
    assert!(messages.contains("ring.off: is unlike the others") && messages.contains("broken.off"));
    assert_eq!(folder.text("out/labels/1.txt"), labels);
    for name in ["2", "more_1"] {
        let carried = folder.text(&format!("out/labels/{name}.txt"));
        let same = carried.lines().zip(labels.lines()).filter(|(a, b)| a == b).count();
        assert!(same * 10 > pose.positions().len() * 9, "{name}: {same}");
    }
    assert!(!folder.path("out/labels/ring.txt").exists());
    folder.run("eval-map out/template.ply cats/2.off out/maps/template-to-2.txt");
    folder.refuses(1, command, "out: is not empty");
}

#[test]
fn a_wrong_map_that_was_given_is_repaired() {
    let (folder, pose) = cats();
    let count = pose.positions().len();
    let map =
        |step: usize| (0..count).map(|v| format!("{}\n", v * step % count)).collect::<String>();
    std::fs::create_dir(folder.path("given")).unwrap();
    folder.write("given/1-to-2.txt", &map(1));
    folder.write("given/2-to-more_1.txt", &map(1));
    folder.write("given/1-to-more_1.txt", &map(7919));
    folder.write("given/2-to-1.txt", "");
    folder.add("cats/earlier/template.ply", &primitives::torus(16));
    folder.write("cats/earlier/report.json", "{}");
    let (report, messages) =
        folder.expect(0, "match-collection cats -o out --maps given --all-pairs --json");
    assert!(messages.contains("2-to-1.txt") && messages.contains("an earlier run"), "{messages}");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let pair = &report["pairs"][1];
    assert_eq!((&pair["target"], &pair["verdict"]), (&"more_1".into(), &"repaired".into()));
    let scores =
        "eval-map cats/1.off cats/more/1.off out/maps/1-to-more_1.txt --truth given/1-to-2.txt";
    assert!(folder.json(scores)["mean_error"].as_f64().unwrap() < 0.015);
}

#[test]
fn what_cannot_be_a_collection_is_refused() {
    let (folder, _) = cats();
    folder.write("short.txt", "a\nb\n");
    folder.refuses(1, "match-collection cats/1.off -o out", "at least two shapes");
    folder.refuses(1, "match-collection cats nowhere -o out", "nowhere");
    folder.refuses(
        1,
        "match-collection cats/more -o out --labels cats/2.off short.txt",
        "not one of",
    );
    folder.refuses(
        1,
        "match-collection cats/more -o out --labels cats/more/1.off short.txt",
        "2 lines",
    );
}

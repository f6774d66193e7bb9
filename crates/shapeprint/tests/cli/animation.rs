//! `scan` and `reconstruct`.

use std::fs;

use shapeprint_matching::PointMap;
use shapeprint_mesh::primitives;

use crate::folder::Folder;

#[test]
fn scans_are_reconstructed_and_scored() {
    let folder = Folder::new();
    folder.run("scan -o scans --points --resolution 200");
    let report = folder.json("reconstruct scans -o out --truth scans/truth --samples 500");
    assert!(report["scores"]["recovered"].as_f64().unwrap() > 0.95, "{report}");
    assert!(report["scores"]["error"].as_f64().unwrap() < 0.04, "{report}");
    assert_eq!(
        report,
        serde_json::from_str::<serde_json::Value>(&folder.text("out/report.json")).unwrap()
    );
    let (scan, pose) = (folder.shape("scans/scan-011.ply"), folder.shape("out/pose-011.ply"));
    assert!(scan.is_point_cloud() && pose.triangles() == folder.shape("out/mesh.ply").triangles());
    let counts = [scan, pose].map(|shape| shape.positions().len());
    let map = PointMap::read(folder.path("out/map-011.txt"), counts).unwrap();
    assert!(map.pairs().count() > counts[0] * 9 / 10);
    folder.refuses(1, "reconstruct scans -o out", "out: is not empty");
}

#[test]
fn frames_go_by_their_numbers_and_bad_ones_are_left_out() {
    let folder = Folder::new();
    folder.run("scan -o s --resolution 128");
    for (scan, name) in [(2, "f8"), (3, "f9"), (4, "f11")] {
        fs::copy(folder.path(&format!("s/scan-00{scan}.ply")), folder.path(&format!("{name}.ply")))
            .unwrap();
    }
    folder.write("f10.ply", "");
    for (frames, output) in [("f10.ply f11.ply f8.ply f9.ply", "a"), (".", "b")] {
        let (printed, notes) =
            folder.expect(0, &format!("reconstruct {frames} -o {output} --samples 400"));
        assert!(printed.contains("3 of 4 frames") && notes.contains("f10.ply"), "{printed}{notes}");
        let is_posed =
            [0, 1, 2, 3].map(|n| folder.path(&format!("{output}/pose-00{n}.ply")).exists());
        assert_eq!(is_posed, [true, true, false, true]);
    }
    folder.refuses(1, "reconstruct f10.ply -o c", "no frame shows enough");
    folder.refuses(1, "reconstruct f8.ply absent.ply -o c", "absent.ply");
    assert!(!folder.path("c").exists());
}

#[test]
fn scan_needs_triangles_and_sane_options() {
    let folder = Folder::new();
    folder.add("ball.off", &primitives::sphere(2));
    folder.run("convert ball.off dots.xyz");
    folder.refuses(1, "scan ball.off dots.xyz -o s", "dots.xyz: frame 1");
    folder.refuses(2, "scan ball.off -o s --elevation -90", "--elevation is -90");
}

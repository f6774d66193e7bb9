//! Sizes, units and mirror images in searches and in reports of duplicates.

use serde_json::{Value, json};
use shapeprint_mesh::{Mesh, Point, primitives::cube};
use shapeprint_samples::machine_parts;

use crate::folder::Folder;

fn block(sides: [f64; 3]) -> Mesh {
    cube(1).map_positions(|p| Point::new(p.x * sides[0], p.y * sides[1], p.z * sides[2])).unwrap()
}

fn add_3mf(folder: &Folder, name: &str, unit: &str, mesh: &Mesh) {
    let vertex = |p: &Point| format!("<vertex x='{}' y='{}' z='{}'/>", p.x, p.y, p.z);
    let triangle = |[a, b, c]: &[u32; 3]| format!("<triangle v1='{a}' v2='{b}' v3='{c}'/>");
    let model = format!(
        "<model unit='{unit}' xmlns='http://schemas.microsoft.com/3dmanufacturing/core/2015/02'>\
         <resources><object id='1'><mesh><vertices>{}</vertices><triangles>{}</triangles></mesh>\
         </object></resources><build><item objectid='1'/></build></model>",
        String::from_iter(mesh.positions().iter().map(vertex)),
        String::from_iter(mesh.triangles().iter().map(triangle)),
    );
    let relations = "<Relationships><Relationship Target='/3D/3dmodel.model' Id='r' \
        Type='http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel'/></Relationships>";
    folder.pack(name, &[("_rels/.rels", relations), ("3D/3dmodel.model", &model)]);
}

/// One block in several units and sizes, and a left and a right bracket and flange, indexed in `i`.
pub fn library() -> Folder {
    let folder = Folder::new();
    folder.add("parts/=tiny <b>.stl", &block([4.0, 2.0, 1.0]));
    folder.add("parts/thick.stl", &block([101.6, 50.8, 27.0]));
    add_3mf(&folder, "parts/inch.3mf", "inch", &block([4.0, 2.0, 1.0]));
    add_3mf(&folder, "parts/metric.3mf", "millimeter", &block([25.4, 101.6, 50.8]));
    let parts = machine_parts(28, 0).unwrap();
    for name in ["bracket", "flange"] {
        let part = parts.iter().find(|part| part.family() == name).unwrap();
        folder.add(&format!("parts/{name}.stl"), &part.mesh(32).unwrap());
        folder.add("fine.ply", &part.mesh(48).unwrap());
        folder.run(&format!("transform fine.ply -o parts/{name}-other.stl --rigid --mirror"));
    }
    folder.run("index parts -o i");
    folder
}

fn names(hits: &Value) -> Vec<&str> {
    let mut names =
        Vec::from_iter(hits.as_array().unwrap().iter().map(|hit| hit["name"].as_str().unwrap()));
    names.sort_unstable();
    names
}

#[test]
fn sizes_are_compared_across_units_before_the_top_results_are_taken() {
    let folder = library();
    let found = |options: &str| names(&folder.json(&format!("search i {options}"))).join(" ");
    add_3mf(&folder, "query.3mf", "centimeter", &block([10.16, 5.08, 2.54]));
    for query in ["inch.3mf", "parts/metric.3mf", "query.3mf"] {
        assert_eq!(found(&format!("{query} --same-size 0")), "inch.3mf metric.3mf");
    }
    assert_eq!(found("inch.3mf --same-size 1.5mm"), "inch.3mf metric.3mf");
    assert_eq!(found("inch.3mf --same-size 7%"), "inch.3mf metric.3mf thick.stl");
    assert_eq!(found("bracket.stl --top 1 --length 4in --height 1.05..1.1in"), "thick.stl");
    assert_eq!(found("flange.stl --top 1 --width ..2 --good bracket.stl"), "=tiny <b>.stl");
    assert_eq!(found("flange.stl --length 1m.."), "");
    for wrong in [
        "--same-size 2",
        "--same-size 0.5",
        "--length 9..3",
        "--width 1,5",
        "--height 3ell",
        "--length nan",
        "--length 1...5",
    ] {
        folder.refuses(2, &format!("search i inch.3mf {wrong}"), "such as");
    }
    folder.write("part.step", "ISO-10303-21;");
    folder.refuses(1, "search i part.step --same-size 2%", "export a mesh");

    let text = folder.run("search i inch.3mf --same-size 1% --html hits.html");
    assert!(text.contains("inch.3mf  (4 × 2 × 1 in, area 28 in², volume 8 in³)"), "{text}");
    assert!(folder.text("hits.html").contains("101.6 × 50.8 × 25.4 mm"));
    assert_eq!(folder.json("search i inch.3mf")[0]["unit"], "in");
    assert_eq!(folder.json("info parts/inch.3mf")["unit"], "in");
}

#[test]
fn a_copy_keeps_the_unit_or_says_that_it_cannot() {
    let folder = library();
    for command in ["convert", "transform --rigid", "simplify --ratio 1", "align parts/inch.3mf"] {
        folder.run(&format!("{command} parts/inch.3mf -o copy.ply"));
        assert_eq!(folder.json("info copy.ply")["unit"], "in", "{command}");
        let (_, warning) = folder.expect(0, &format!("{command} parts/inch.3mf -o copy.stl"));
        assert!(warning.contains("--scale 25.4"), "{command}: {warning}");
    }
    folder.run("transform parts/inch.3mf --scale 25.4 -o copy.ply");
    assert!(folder.json("info copy.ply")["unit"].is_null());
}

#[test]
fn only_a_chiral_part_has_a_mirror_image() {
    let folder = library();
    let mirrored = |query: &str| {
        let mut hits = folder.json(&format!("search i {query}"));
        hits.as_array_mut().unwrap().retain(|hit| hit["mirrored"].as_bool().unwrap());
        names(&hits).join(" ")
    };
    assert_eq!(mirrored("bracket.stl"), "bracket-other.stl");
    assert_eq!(mirrored("flange.stl") + &mirrored("inch.3mf"), "");
    folder.run("transform parts/bracket-other.stl -o query.obj --rigid --scale 0.1");
    std::fs::remove_dir_all(folder.path("parts")).unwrap();
    assert_eq!(mirrored("query.obj"), "bracket.stl");
    assert!(folder.run("search i bracket.stl").contains("mirror image"));
}

#[test]
fn reports_of_duplicates_keep_names_as_text() {
    let folder = library();
    let found = folder.json("duplicates i --html d.html --csv d.csv");
    assert_eq!(
        found["groups"],
        json!([["flange-other.stl", "flange.stl"], ["inch.3mf", "metric.3mf"]])
    );
    let (page, table) = (folder.text("d.html"), folder.text("d.csv"));
    assert_eq!((page.matches("<img").count(), table.lines().count()), (8, 9));
    assert!(page.contains("=tiny &lt;b&gt;.stl") && !page.contains("<b>"));
    assert!(table.contains("4,\"rescaled\",\"'=tiny <b>.stl\""), "{table}");
    assert!(table.contains("12,\"in\",4,2,1,8,") && table.contains("3,\"mirrored\""), "{table}");
    folder.refuses(2, "duplicates i --csv d.txt", ".csv");
    let pair = &folder.json("duplicates i --tolerance 2%")["pairs"][0];
    let [tolerance, radius] = ["tolerance", "radius"].map(|key| pair[key].as_f64().unwrap());
    assert!((tolerance / radius - 0.02).abs() < 1e-9, "{pair}");
    folder.refuses(2, "duplicates i --tolerance 0.5mm", "share of the radius");
}

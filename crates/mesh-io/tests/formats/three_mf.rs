//! 3MF packages: builds, components, units and names.

use std::fs;

use approx::assert_relative_eq;
use shapeprint_mesh_io::{ReadOptions, Unit, read_with};

use crate::{
    archives::{listing, zipped},
    assert_refused, centre_colours, parse,
};

const RELATIONS: &[u8] = br#"<Relationships><Relationship Target="/3D/3dModel.model"
    Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>"#;
/// Its volume is 1/6.
const TETRAHEDRON: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="1" y="0" z="0"/>
    <vertex x="0" y="1" z="0"/><vertex x="0" y="0" z="1"/></vertices><triangles>
    <triangle v1="0" v2="2" v3="1" p1="1"/><triangle v1="0" v2="1" v3="3"/>
    <triangle v1="1" v2="2" v3="3"/><triangle v1="0" v2="3" v3="2"/></triangles></mesh>"#;

fn model(attributes: &str, resources: &str, build: &str) -> String {
    let resources = resources.replace("MESH", TETRAHEDRON);
    format!("<model {attributes}><resources>{resources}</resources><build>{build}</build></model>")
}

fn package(root: impl AsRef<[u8]>, others: &[(&str, &[u8])]) -> Vec<u8> {
    zipped(&[&[("_rels/.rels", RELATIONS), ("3D/3dmodel.model", root.as_ref())], others].concat())
}

#[test]
fn each_different_object_of_a_plate_is_a_file_with_its_scale_and_unit() {
    let root = model(
        r#"unit="centimeter" xmlns:q="http://example.org/production/2015/06" requiredextensions="q""#,
        r#"<object id="1" name="../lid &amp; pin.stl">MESH</object><object id="2" type="other">MESH</object>
           <object id="3"><components><component objectid="2"/>
           <component q:path="/3D/Objects/a%20b.model" objectid="1"/></components></object>"#,
        r#"<item objectid="1"/><item objectid="1" transform="0 1 0 -1 0 0 0 0 1 5 0 0"/>
           <item objectid="1" transform="-2 0 0 0 2 0 0 0 2 0 9 0"/><item objectid="3"/>"#,
    );
    let other = model(r#"unit="meter""#, r#"<object id="1">MESH</object>"#, "");
    let settings = br#"<config><object id="3"><metadata key="name" value="Box"/>
        <part id="1"><metadata key="name" value="Wall"/></part></object></config>"#;
    let parts =
        [("3D/Objects/a b.model", other.as_bytes()), ("Metadata/model_settings.config", settings)];
    let folder = tempfile::tempdir().unwrap();
    let zip = folder.path().join("kit.zip");
    fs::write(&zip, zipped(&[("plate.3mf", &package(root, &parts))])).unwrap();

    let plate = zip.join("plate.3mf");
    let names = listing(&plate);
    assert_eq!(names, ["Box.ply", "_lid & pin (2).ply", "_lid & pin.ply"]);
    let whole = [(plate.clone(), 1_000_010.0)];
    for (path, sixths) in
        names.iter().map(|name| plate.join(name)).zip([1e6, 8.0, 1.0]).chain(whole)
    {
        let model = read_with(path, &ReadOptions::default()).unwrap();
        assert_relative_eq!(model.mesh.volume() * 6.0, sixths, max_relative = 1e-12);
        assert_eq!(model.unit, Some(Unit::Centimetre));
    }
}

#[test]
fn a_plate_of_one_object_is_that_object_under_the_name_of_the_file() {
    let colours = r##"<basematerials id="7"><base displaycolor="#FF0000"/><base displaycolor="#0000ffff"/>
        </basematerials><object id="1" pid="7" pindex="0">MESH</object>"##;
    let copies = r#"<item objectid="1"/><item objectid="1" transform=".866025 .5 0 -.5 .866025 0 0 0 1 5 0 0"/>"#;
    for build in ["", copies] {
        let bytes = package(model("", colours, build), &[]);
        let [blue, red] = [Some([0, 0, 255]), Some([255, 0, 0])];
        assert_eq!(centre_colours(&parse("3mf", &bytes)), [blue, red, red, red]);
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("one.3mf"), bytes).unwrap();
        assert_eq!(listing(&folder.path().join("one.3mf")), [""]);
    }
}

#[test]
fn broken_and_unsupported_packages_are_refused() {
    let refused = |attributes, resources: &str, expected| {
        let root = model(attributes, resources, r#"<item objectid="1"/>"#);
        assert_refused("3mf", package(root, &[]), expected);
    };
    let twice = |id: usize, inner: usize| {
        let component = format!(r#"<component objectid="{inner}"/>"#);
        format!(r#"<object id="{id}"><components>{component}{component}</components></object>"#)
    };
    let chain = |length| {
        let links: String = (1..length).map(|id| twice(id, id + 1)).collect();
        format!(r#"{links}<object id="{length}">MESH</object>"#)
    };
    refused("", &twice(1, 1), "contains itself");
    refused("", &chain(60), "repeats make more than");
    refused("", &chain(5_000), "nested more than");
    refused("", r#"<object id="1"/>"#, "holds no triangles");
    refused(r#"unit="ell""#, "", "'ell' is not a unit");
    refused(r#"xmlns:b="x/beamlattice/2017" requiredextensions="b""#, "", "beamlattice");
    let stray =
        format!(r#"<object id="1">{}</object>"#, TETRAHEDRON.replace(r#"v3="2""#, r#"v3="4""#));
    refused("", &stray, "'3d/3dmodel.model': line 4: index 4 out of range for 4 vertices");
    let whole = model("", r#"<object id="1">MESH</object>"#, "");
    assert_refused("3mf", package(whole.split_once("</triangles>").unwrap().0, &[]), "truncated");
}

#[test]
fn slices_and_prusa_modifiers_are_no_part_of_the_shape() {
    let slices = r#"<s:slicestack id="2"><s:vertex x="5" y="5"/></s:slicestack>"#;
    let blocker =
        r#"<vertex x="9" y="9" z="9"/></vertices><triangles><triangle v1="4" v2="1" v3="2"/>"#;
    let root = model("", &format!(r#"{slices}<object id="1">MESH</object>"#), "");
    let settings = br#"<config><object id="1">
        <volume firstid="0" lastid="0"><metadata key="volume_type" value="SupportBlocker"/></volume>
        <volume firstid="1" lastid="4"><metadata key="volume_type" value="ModelPart"/></volume>
        </object></config>"#;
    let blocked = root.replace("</vertices><triangles>", blocker);
    let mesh = parse("3mf", package(blocked, &[("Metadata/Slic3r_PE_model.config", settings)]));
    assert_eq!(mesh, parse("3mf", package(root, &[])));
    assert_relative_eq!(mesh.volume(), 1.0 / 6.0);
}

#[test]
fn two_objects_cannot_share_an_id() {
    let root = model("", &r#"<object id="1">MESH</object>"#.repeat(2), "");
    assert_refused("3mf", package(root, &[]), "two objects have the id 1");
}

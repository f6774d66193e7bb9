use std::fs;

use approx::assert_relative_eq;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use shapeprint_mesh::{Colouring, Mesh};

use crate::{assert_refused, case, centre_colours, coordinates, parse};

const SQUARE: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];

/// A unit square whose positions and texture coordinates are interleaved.
#[derive(Clone)]
pub struct Asset {
    pub json: Value,
    buffer: Vec<u8>,
}

fn floats(values: &[f64]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as f32).to_le_bytes()).collect()
}

impl Asset {
    fn square() -> Self {
        let json = json!({
            "asset": {"version": "2.0"},
            "scenes": [{"nodes": [0]}],
            "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2}]}],
            "bufferViews": [{"buffer": 0, "byteLength": 80, "byteStride": 20}],
            "accessors": [
                {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 4, "type": "VEC3"},
                {"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC2"},
            ],
        });
        let buffer = floats(SQUARE.map(|[x, y, z]| [x, y, x, y, z]).as_flattened());
        let mut asset = Self { json, buffer };
        asset.accessor(&[0, 1, 2, 1, 3, 2], 5121, 6, "SCALAR");
        asset
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    fn view(&mut self, bytes: &[u8]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": bytes.len()});
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor(&mut self, bytes: &[u8], component: u32, count: usize, shape: &str) -> usize {
        let view = self.view(bytes);
        self.push(
            "accessors",
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape}),
        )
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn with_uri(&self, uri: Option<&str>) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.with_uri(None).into_bytes();
        json.resize(json.len().next_multiple_of(4), b' ');
        let word = |value: usize| (value as u32).to_le_bytes();
        let header = [
            *b"glTF",
            word(2),
            word(28 + json.len() + self.buffer.len()),
            word(json.len()),
            *b"JSON",
        ];
        [header.as_flattened(), &json, &word(self.buffer.len()), b"BIN\0", &self.buffer].concat()
    }

    #[track_caller]
    fn mesh(&self) -> Mesh {
        parse("glb", self.glb())
    }

    fn textured(mut self) -> Self {
        let view = self.view(&fs::read(case("ordinary/obj_textured.png")).unwrap());
        self.json["images"] = json!([{"bufferView": view, "mimeType": "image/png"}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] =
            json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = json!(0);
        self
    }

    /// Lifts the last corner to a height of 5.
    fn sparse(mut self) -> Self {
        let (indices, values) = (self.view(&[3]), self.view(&floats(&[1.0, 1.0, 5.0])));
        self.json["accessors"][0]["sparse"] = json!({
            "count": 1,
            "indices": {"bufferView": indices, "componentType": 5121},
            "values": {"bufferView": values},
        });
        self
    }

    /// Binds the square to a joint 3 higher than at binding, and morphs it to twice its size.
    fn posed(mut self) -> Self {
        let unbind = nalgebra::Matrix4::new_translation(&[0.0, 0.0, -1.0].into());
        let unbind = self.accessor(&floats(unbind.as_slice()), 5126, 1, "MAT4");
        let joints = self.accessor(&[0; 16], 5121, 4, "VEC4");
        let weights = self.accessor(&floats(&[1.0, 0.0, 0.0, 0.0].repeat(4)), 5126, 4, "VEC4");
        self.json["skins"] = json!([{"joints": [1], "inverseBindMatrices": unbind}]);
        self.json["nodes"] =
            json!([{"mesh": 0, "skin": 0, "scale": [9, 9, 9]}, {"translation": [0, 0, 4]}]);
        self.json["meshes"][0]["weights"] = json!([1]);
        self.primitive()["targets"] = json!([{"POSITION": 0}]);
        self.primitive()["attributes"]["JOINTS_0"] = json!(joints);
        self.primitive()["attributes"]["WEIGHTS_0"] = json!(weights);
        self
    }

    pub fn with_everything() -> Self {
        Self::square().textured().sparse().posed()
    }
}

#[test]
fn interleaved_buffers_read_alike_from_a_chunk_a_data_uri_and_a_file() {
    let asset = Asset::square();
    let mesh = asset.mesh();
    assert_eq!(
        (coordinates(&mesh), mesh.triangles()),
        (SQUARE.into(), &[[0, 1, 2], [1, 3, 2]][..])
    );
    let uri =
        format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(&asset.buffer));
    assert_eq!(parse("gltf", asset.with_uri(Some(&uri))), mesh);

    let folder = tempfile::tempdir().unwrap();
    let (path, buffer) = (folder.path().join("a.gltf"), folder.path().join("my data.bin"));
    let text = asset.with_uri(Some("my%20data.bin"));
    fs::write(&buffer, &asset.buffer).unwrap();
    fs::write(&path, &text).unwrap();
    assert_eq!(shapeprint_mesh_io::read(&path).unwrap(), mesh);
    assert_eq!(shapeprint_mesh_io::side_files(&path, text.as_bytes()), [buffer]);
}

#[test]
fn buffers_come_only_from_the_models_own_folder() {
    for (uri, cause) in [
        ("../a.bin", "outside"),
        ("%2e%2e/a.bin", "outside"),
        ("/a.bin", "outside"),
        ("scheme://a.bin", "not fetched"),
    ] {
        assert_refused("gltf", Asset::square().with_uri(Some(uri)), cause);
    }
}

#[test]
fn node_transforms_compose_from_the_root_down() {
    let mut asset = Asset::square();
    let half = 0.5f64.sqrt();
    asset.json["nodes"] = json!([
        {"children": [1], "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 2, 0, 10, 0, 0, 1]},
        {"mesh": 0, "translation": [0, 0, 1], "rotation": [0, 0, half, half], "scale": [3, 1, 1]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    let expected = SQUARE.map(|[x, y, _]| [10.0 - y, 3.0 * x, 2.0]);
    assert_relative_eq!(
        coordinates(&asset.mesh()).as_flattened(),
        expected.as_flattened(),
        epsilon = 1e-12
    );
}

#[test]
fn a_mirrored_instance_keeps_its_front() {
    let mut asset = Asset::square();
    asset.json["nodes"] = json!([{"mesh": 0, "children": [1]}, {"mesh": 0, "scale": [-1, 1, 1]}]);
    let mesh = asset.mesh();
    assert_eq!(coordinates(&mesh)[5], [-1.0, 0.0, 0.0]);
    assert_eq!(
        mesh.triangles().iter().map(|t| mesh.area_vector(t).z).collect::<Vec<_>>(),
        [0.5; 4]
    );
}

#[test]
fn strips_fans_and_points_share_one_vertex_list() {
    let mut asset = Asset::square();
    let around = asset.accessor(&[0, 0, 1, 0, 3, 0, 2, 0], 5123, 4, "SCALAR");
    let attributes = json!({"POSITION": 0});
    asset.json["meshes"][0]["primitives"] = json!([
        {"attributes": attributes, "mode": 0},
        {"attributes": attributes, "mode": 5},
        {"attributes": attributes, "mode": 6, "indices": around},
    ]);
    let mesh = asset.mesh();
    assert_eq!(coordinates(&mesh), SQUARE);
    assert_eq!(mesh.triangles(), [[0, 1, 2], [1, 3, 2], [0, 1, 3], [0, 3, 2]]);
}

#[test]
fn sparse_accessors_replace_rows_of_a_view_or_of_zeros() {
    let mut asset = Asset::square().sparse();
    assert_eq!(coordinates(&asset.mesh())[2..], [SQUARE[2], [1.0, 1.0, 5.0]]);
    asset.json["accessors"][0]["bufferView"] = Value::Null;
    assert_eq!(coordinates(&asset.mesh())[2..], [[0.0; 3], [1.0, 1.0, 5.0]]);
}

#[test]
fn skins_and_morph_targets_take_their_default_pose() {
    assert_eq!(
        coordinates(&Asset::square().posed().mesh()),
        SQUARE.map(|[x, y, _]| [2.0 * x, 2.0 * y, 3.0])
    );
}

#[test]
fn linear_colours_become_srgb() {
    let mut asset = Asset::square();
    asset.json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]}}]);
    asset.primitive()["material"] = json!(0);
    assert_eq!(centre_colours(&asset.mesh()), [Some([255, 188, 0]); 2]);
    let colours = asset.accessor(&[51, 255, 255, 255].repeat(4), 5121, 4, "VEC4");
    asset.json["accessors"][colours]["normalized"] = json!(true);
    asset.primitive()["attributes"]["COLOR_0"] = json!(colours);
    assert_eq!(asset.mesh().colouring(), Some(&Colouring::Vertex(vec![[124, 188, 0]; 4])));
}

#[test]
fn textures_start_at_the_top_left_and_take_their_factor_and_transform() {
    let near_first_corner = |asset: &Asset| asset.mesh().colour_at(0, [0.8, 0.1, 0.1]);
    let mut asset = Asset::square().textured();
    assert_eq!(near_first_corner(&asset), Some([255, 0, 0]));
    let surface = &mut asset.json["materials"][0]["pbrMetallicRoughness"];
    surface["baseColorFactor"] = json!([1, 0.5, 1, 1]);
    surface["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": {"offset": [0.5, 0]}});
    assert_eq!(near_first_corner(&asset), Some([0, 188, 0]));
}

#[test]
fn an_unsupported_required_extension_is_named() {
    let mut asset = Asset::square();
    asset.json["extensionsRequired"] =
        json!(["KHR_mesh_quantization", "KHR_draco_mesh_compression"]);
    assert_refused(
        "glb",
        asset.glb(),
        "required extension not supported: 'KHR_draco_mesh_compression'",
    );
}

#[test]
fn faults_name_their_item() {
    for (pointer, value, message) in [
        (
            "/accessors/0/count",
            json!(2_000_000_000),
            "accessor 0: truncated: 2000000000 rows declared, 4",
        ),
        ("/accessors/0/count", json!(3), "accessor 2: index 3 out of range for 3 vertices"),
        ("/bufferViews/0/byteLength", json!(999), "buffer view 0: truncated"),
        ("/nodes/0", json!({"mesh": 0, "children": [0]}), "node 0: reached twice"),
        ("/accessors/0/bufferView", json!(null), "accessor 0: positions have no data"),
        ("/nodes/0/mesh", json!(7), "mesh 7 does not exist"),
        ("/asset/version", json!("1.0"), "version '1.0' is not supported"),
    ] {
        let mut asset = Asset::square();
        *asset.json.pointer_mut(pointer).unwrap() = value;
        assert_refused("glb", asset.glb(), message);
    }
}

#[test]
fn a_small_file_cannot_ask_for_endless_work() {
    let mut asset = Asset::square();
    asset.primitive()["targets"] = vec![json!({"POSITION": 0}); 4_000].into();
    asset.json["nodes"] = vec![json!({"mesh": 0}); 4_000].into();
    asset.json["scenes"] = json!([]);
    assert_refused("glb", asset.glb(), "more than the limit");
    asset.json["meshes"][0]["weights"] = vec![1; 4_000].into();
    asset.json["accessors"][0]["count"] = json!(4_000);
    asset.json["bufferViews"][0]["byteLength"] = json!(80_000);
    asset.buffer.resize(80_000, 0);
    asset.json["nodes"] = json!([{"mesh": 0}]);
    assert_refused("glb", asset.glb(), "far more attribute data");
}

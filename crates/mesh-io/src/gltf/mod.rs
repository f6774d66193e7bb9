//! glTF 2.0, as JSON or in the GLB container. The default scene becomes one mesh.

mod appearance;
mod data;
mod geometry;
mod scene;
mod schema;

use std::path::{Path, PathBuf};

use shapeprint_mesh::Mesh;

use self::{
    data::{Data, Uri},
    schema::{Document, Requirements},
};
use crate::{
    Place, Unit,
    context::{Context, confined},
    error::{Fault, Parsed, quoted},
    text,
};

/// Extensions that are honoured, or that bear on neither shape nor base colour.
const SUPPORTED_EXTENSIONS: [&str; 5] = [
    "KHR_lights_punctual",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Parsed<Mesh> {
    let (json, binary) = unpack(bytes)?;
    let document = parse(json)?;
    let data = Data::load(&document, binary, context)?;
    context.unit = Some(Unit::Metre);
    geometry::assemble(&data, context)
}

/// The buffers and images that a glTF file names, relative to its folder.
pub(crate) fn side_files(bytes: &[u8], context: &Context) -> Vec<PathBuf> {
    let document = unpack(bytes).and_then(|(json, _)| parse(json)).unwrap_or_default();
    let file = |uri: &Option<String>| match Uri::parse(uri.as_deref()?) {
        Uri::File(name) => Some(name),
        _ => None,
    };
    let buffers = document.buffers.iter().filter_map(|buffer| file(&buffer.uri));
    let images = document.images.iter().filter_map(|image| file(&image.uri));
    (buffers.filter_map(|name| confined(Path::new(&name), 0).ok()))
        .chain(images.filter_map(|name| context.find(Path::new(""), &name).ok()))
        .collect()
}

/// The JSON, and the binary chunk if the file is a GLB that has one.
fn unpack(bytes: &[u8]) -> Parsed<(&[u8], Option<&[u8]>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((bytes, None));
    }
    let truncated = || Fault::new("truncated: a chunk is incomplete").at(Place::Byte(bytes.len()));
    let word = |at: usize| {
        let word = bytes.get(at..).and_then(|rest| rest.first_chunk()).ok_or_else(truncated)?;
        Parsed::Ok(u32::from_le_bytes(*word) as usize)
    };
    let chunk = |at: usize| {
        let length = word(at)?;
        bytes.get(at + 8..).and_then(|rest| rest.get(..length)).ok_or_else(truncated)
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        return Err(Fault::new(format!("GLB version {version} is not supported")));
    }
    let json = chunk(12)?;
    let second = 20 + json.len();
    let binary = if second < length { Some(chunk(second)?) } else { None };
    Ok((json, binary.filter(|_| &bytes[second + 4..][..4] == b"BIN\0")))
}

fn parse(json: &[u8]) -> Parsed<Document> {
    let json = text::decode(json);
    // Some programs pad the chunk with zeros instead of blanks.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    let invalid = |error: serde_json::Error| Fault::new(format!("invalid glTF: {error}"));
    let Requirements { asset, extensions_required } =
        serde_json::from_slice(json).map_err(invalid)?;
    if !asset.version.starts_with("2.") {
        return Err(Fault::new(format!("glTF version {} is not supported", quoted(asset.version))));
    }
    let is_unsupported = |name: &&String| !SUPPORTED_EXTENSIONS.contains(&name.as_str());
    let names: Vec<_> = extensions_required.iter().filter(is_unsupported).map(quoted).collect();
    if !names.is_empty() {
        return Err(Fault::new(format!("required extension not supported: {}", names.join(", "))));
    }
    serde_json::from_slice(json).map_err(invalid)
}

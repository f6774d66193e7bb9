//! MTL libraries, and the materials of an OBJ file's triangles.

use std::{
    collections::{HashMap, HashSet},
    fmt::Write,
    io,
    path::{Path, PathBuf},
};

use shapeprint_mesh::{Material, Materials};

use super::statements::Statements;
use crate::{
    colour::{self, UNPAINTED},
    context::Context,
    error::quoted,
    input,
    polygon::CornerUvs,
    text::{self, Cursor},
};

const MAX_LIBRARY_BYTES: u64 = 1 << 30;

/// Each material by its name, with the folder of its library.
type Definitions = HashMap<String, (tobj::Material, PathBuf)>;

/// The materials in use, unless none of them is defined.
pub(super) fn resolve(file: &Statements, context: &mut Context) -> Option<Materials> {
    let (definitions, _) = load_libraries(&file.libraries, context);
    if definitions.is_empty() {
        return None;
    }
    // Scanners write one material and no `usemtl`.
    let is_implied = file.material_runs.is_empty() && definitions.len() == 1;
    let first = definitions.keys().find(|_| is_implied).map_or(&[][..], String::as_bytes);
    let runs = [&[(0, first)], &file.material_runs[..], &[(file.faces.len(), &[][..])]].concat();

    let mut palette = Vec::new();
    let mut places = HashMap::new();
    let mut of_triangle = Vec::with_capacity(file.faces.len());
    let mut any_defined = false;
    for run in runs.windows(2).filter(|run| run[0].0 < run[1].0) {
        let place = *places.entry(run[0].1).or_insert_with_key(|name| {
            let name = String::from_utf8_lossy(name).into_owned();
            let mut material = Material { name, diffuse: UNPAINTED, texture: None };
            if let Some((definition, folder)) = definitions.get(&material.name) {
                any_defined = true;
                material.diffuse = definition.diffuse.map_or(UNPAINTED, colour::from_unit);
                material.texture = (definition.diffuse_texture.as_deref())
                    .and_then(|statement| context.texture(folder, image_name(statement)));
            } else if !material.name.is_empty() {
                context.warn(format_args!("material {} is not defined", quoted(&material.name)));
            }
            palette.push(material);
            palette.len() as u32 - 1
        });
        of_triangle.resize(run[1].0, place);
    }
    any_defined.then(|| Materials { palette, of_triangle, corner_uvs: corner_uvs(file, context) })
}

fn corner_uvs(file: &Statements, context: &mut Context) -> Option<Vec<CornerUvs>> {
    let mut is_complete = true;
    let mut uv = |place: u32| {
        let uv = file.uvs.get(place as usize).copied();
        is_complete &= uv.is_some() || place == super::statements::NO_UV;
        uv.unwrap_or_default()
    };
    let mut uvs: Vec<_> = file.uv_indices.iter().map(|corners| corners.map(&mut uv)).collect();
    if !is_complete {
        context.warn("texture coordinates left out: a face names one that does not exist");
        return None;
    }
    (!uvs.is_empty()).then(|| {
        uvs.resize(file.faces.len(), CornerUvs::default());
        uvs
    })
}

/// The libraries that an OBJ file names and their images, relative to its folder.
pub(crate) fn side_files(bytes: &[u8], context: &mut Context) -> Vec<PathBuf> {
    let text = text::decode(bytes);
    let mut statements = Vec::new();
    let mut cursor = Cursor::new(&text, 0);
    // Geometry has no letter m, so this skips nearly all of a file.
    while let Some(offset) = memchr::memchr2(b'm', b'M', cursor.rest()) {
        let before = &text[cursor.at..][..offset];
        cursor.at += memchr::memrchr2(b'\n', b'\r', before).map_or(0, |end| end + 1);
        let (keyword, rest) = (cursor.word(), cursor.rest_of_line());
        if keyword.eq_ignore_ascii_case(b"mtllib") {
            statements.push(rest);
        }
    }
    let (definitions, libraries) = load_libraries(&statements, context);
    let images = definitions.values().filter_map(|(material, folder)| {
        context.find(folder, image_name(material.diffuse_texture.as_deref()?)).ok()
    });
    images.chain(libraries).collect()
}

fn load_libraries(statements: &[&[u8]], context: &mut Context) -> (Definitions, HashSet<PathBuf>) {
    let mut definitions = Definitions::new();
    let mut seen = HashSet::new();
    let here = Path::new("");
    for statement in statements.iter().filter(|statement| !statement.is_empty()) {
        // By the specification blanks separate names, but programs also write names with blanks.
        let whole = String::from_utf8_lossy(statement);
        let mut names: Vec<&str> = whole.split_whitespace().collect();
        let finds = |name: &&str| context.find(here, name).is_ok();
        if names.len() > 1 && (finds(&&*whole) || !names.iter().any(finds)) {
            names = vec![&whole];
        }
        for name in names {
            let library = context.find(here, name).and_then(|path| {
                if seen.insert(path.clone()) {
                    let bytes =
                        input::read_regular(&context.beside_model(&path), MAX_LIBRARY_BYTES)?;
                    let folder = path.parent().unwrap_or(here);
                    for material in parse_library(&bytes, name, context)? {
                        definitions
                            .entry(material.name.clone())
                            .or_insert((material, folder.into()));
                    }
                }
                Ok(())
            });
            context.or_warn("material library", &quoted(name), library);
        }
    }
    (definitions, seen)
}

/// Hands tobj only the statements that matter here, in the one spelling that it takes: it gives
/// up on a whole library for one odd line, and panics on a colour of fewer than three numbers.
fn parse_library(
    bytes: &[u8],
    name: &str,
    context: &mut Context,
) -> io::Result<Vec<tobj::Material>> {
    let text = text::decode(bytes);
    let mut cursor = Cursor::new(&text, 0);
    let mut tidy = String::new();
    let mut numbers = Vec::new();
    while cursor.more() {
        let keyword = cursor.word().to_ascii_lowercase();
        let mut arguments = cursor;
        let rest = String::from_utf8_lossy(cursor.rest_of_line());
        let rest = rest.trim();
        match &keyword[..] {
            b"newmtl" => writeln!(tidy, "newmtl {}", if rest.is_empty() { "(none)" } else { rest }),
            b"map_kd" if !rest.is_empty() => writeln!(tidy, "map_Kd {rest}"),
            b"kd" => match arguments.numbers_into(&mut numbers).map(|()| &numbers[..]) {
                Ok([red, green, blue, ..]) => writeln!(tidy, "Kd {red:e} {green:e} {blue:e}"),
                Ok([grey]) => writeln!(tidy, "Kd {grey:e} {grey:e} {grey:e}"),
                _ => {
                    context.warn(format_args!("{}: {} is no colour", quoted(name), quoted(rest)));
                    Ok(())
                }
            },
            _ => Ok(()),
        }
        .map_err(io::Error::other)?;
    }
    Ok(tobj::load_mtl_buf(&mut tidy.as_bytes()).map_err(io::Error::other)?.0)
}

/// The file name after the options of a `map_Kd` statement.
fn image_name(mut statement: &str) -> &str {
    let split = |text| str::split_once(text, [' ', '\t']).map(|(a, b)| (a, b.trim_start()));
    while let Some((option, mut rest)) = split(statement) {
        let most_values = match option {
            "-o" | "-s" | "-t" => 3,
            "-mm" => 2,
            "-blendu" | "-blendv" | "-bm" | "-boost" | "-cc" | "-clamp" | "-imfchan"
            | "-texres" | "-type" => 1,
            _ => break,
        };
        for taken in 0..most_values {
            match split(rest) {
                Some((value, after)) if taken == 0 || value.parse::<f64>().is_ok() => rest = after,
                _ => break,
            }
        }
        statement = rest;
    }
    statement
}

//! Base colour. glTF's factors and vertex colours are linear, and its images are sRGB.

use std::{
    collections::{HashMap, hash_map::Entry},
    io,
    path::Path,
    sync::Arc,
};

use shapeprint_mesh::{Colouring, Material, Materials, Rgb, Texture, Triangle};

use super::{
    data::{Data, Uri, decode_data_uri, not_fetched},
    geometry::{Part, attribute},
    schema::{Surface, TextureUse, item},
};
use crate::{
    colour::{self, UNPAINTED, texture_coordinate},
    context::Context,
    error::Parsed,
    polygon::CornerUvs,
};

const CLAMP_TO_EDGE: u32 = 33071;

pub(super) struct Appearance<'a, 'b> {
    data: &'a Data<'a>,
    context: &'a mut Context<'b>,
    images: HashMap<usize, Option<Arc<Texture>>>,
    /// By accessor and length, since many primitives may share one long list.
    uv_lists: HashMap<(usize, usize), Vec<[f64; 2]>>,
}

impl<'a, 'b> Appearance<'a, 'b> {
    pub fn new(data: &'a Data<'a>, context: &'a mut Context<'b>) -> Self {
        Self { data, context, images: HashMap::new(), uv_lists: HashMap::new() }
    }

    pub fn colouring(
        mut self,
        parts: &[Part],
        vertices: usize,
        triangles: &[Triangle],
    ) -> Parsed<Option<Colouring>> {
        let mut painted = None;
        if parts.iter().any(|part| part.primitive.attributes.contains_key("COLOR_0")) {
            painted = Some(Colouring::Vertex(self.vertex_colours(parts, vertices)?));
        }
        let mut materials = None;
        let states_colour =
            |surface: &Surface| surface.factor.is_some() || surface.texture.is_some();
        for part in parts.iter().filter(|part| !part.triangles.is_empty()) {
            if self.surface(part)?.is_some_and(states_colour) {
                materials = Some(self.materials(parts, triangles)?);
                break;
            }
        }
        Ok(colour::richest(painted, materials))
    }

    fn surface(&self, part: &Part) -> Parsed<Option<&'a Surface>> {
        let Some(place) = part.primitive.material else { return Ok(None) };
        let material = item(&self.data.document.materials, place, "material")?;
        let older = material.extensions.specular_glossiness.as_ref();
        Ok(Some(older.unwrap_or(&material.pbr_metallic_roughness)))
    }

    fn vertex_colours(&self, parts: &[Part], vertices: usize) -> Parsed<Vec<Rgb>> {
        let mut colours = Vec::with_capacity(vertices);
        for part in parts {
            if part.vertices.end <= colours.len() {
                continue;
            }
            let surface = self.surface(part)?;
            let factor = surface.map_or([1.0; 3], factor_of);
            let rows = attribute::<3>(
                self.data,
                &part.primitive.attributes,
                "COLOR_0",
                part.vertices.len(),
            )?;
            let tint =
                |row: &[f64; 3]| to_srgb([0, 1, 2].map(|channel| row[channel] * factor[channel]));
            colours.extend(rows.iter().flatten().map(tint));
            colours.resize(part.vertices.end, surface.map_or(UNPAINTED, |_| to_srgb(factor)));
        }
        Ok(colours)
    }

    fn materials(&mut self, parts: &[Part], triangles: &[Triangle]) -> Parsed<Materials> {
        let mut places = HashMap::new();
        let mut materials = Materials { palette: vec![], of_triangle: vec![], corner_uvs: None };
        for part in parts.iter().filter(|part| !part.triangles.is_empty()) {
            let surface = self.surface(part)?;
            let texture = surface.and_then(|surface| surface.texture.as_ref());
            let uvs =
                texture.map_or(Ok(None), |texture| self.corner_uvs(part, texture, triangles))?;
            if let Some(uvs) = &uvs {
                let corners = materials
                    .corner_uvs
                    .get_or_insert_with(|| vec![CornerUvs::default(); triangles.len()]);
                corners[part.triangles.clone()].copy_from_slice(uvs);
            }
            let key = (part.primitive.material, uvs.is_some());
            if let Entry::Vacant(entry) = places.entry(key) {
                entry.insert(materials.palette.len() as u32);
                let factor = surface.map(factor_of);
                let image =
                    texture.filter(|_| uvs.is_some()).map_or(Ok(None), |t| self.image(t))?;
                let name = key.0.map(|place| self.data.document.materials[place].name.clone());
                materials.palette.push(Material {
                    name: name.unwrap_or_default(),
                    diffuse: factor.map_or(UNPAINTED, to_srgb),
                    texture: image
                        .zip(factor)
                        .and_then(|(image, factor)| self.tinted(image, factor)),
                });
            }
            materials.of_triangle.resize(part.triangles.end, places[&key]);
        }
        Ok(materials)
    }

    fn corner_uvs(
        &mut self,
        part: &Part,
        used: &TextureUse,
        triangles: &[Triangle],
    ) -> Parsed<Option<Vec<CornerUvs>>> {
        let document = self.data.document;
        let sampler = item(&document.textures, used.index, "texture")?.sampler;
        let sampler =
            sampler.map(|place| item(&document.samplers, place, "sampler")).transpose()?;
        let wraps = sampler.map_or([None; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]);
        let wrap = |axis: usize, t: f64| {
            if wraps[axis] == Some(CLAMP_TO_EDGE) { t.clamp(0.0, 1.0) } else { t }
        };

        let transform = &used.extensions.transform;
        let (sin, cos) = transform.rotation.sin_cos();
        let scale = transform.scale.unwrap_or([1.0; 2]);
        let place = |&[u, v]: &[f64; 2]| {
            let (u, v) = (u * scale[0], v * scale[1]);
            let across = wrap(0, transform.offset[0] + cos * u + sin * v);
            let down = wrap(1, transform.offset[1] - sin * u + cos * v);
            [across, 1.0 - down].map(texture_coordinate)
        };
        let name = format!("TEXCOORD_{}", transform.tex_coord.unwrap_or(used.tex_coord));
        let (attributes, vertices) = (&part.primitive.attributes, &part.vertices);
        let Some(&accessor) = attributes.get(&name) else { return Ok(None) };
        let rows = match self.uv_lists.entry((accessor, vertices.len())) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(
                attribute(self.data, attributes, &name, vertices.len())?.unwrap_or_default(),
            ),
        };
        let corners = |triangle: &Triangle| {
            triangle.map(|vertex| place(&rows[vertex as usize - vertices.start]))
        };
        Ok(Some(triangles[part.triangles.clone()].iter().map(corners).collect()))
    }

    fn image(&mut self, used: &TextureUse) -> Parsed<Option<Arc<Texture>>> {
        let document = self.data.document;
        if !self.context.wants_textures() {
            return Ok(None);
        }
        let Some(place) = item(&document.textures, used.index, "texture")?.source else {
            self.context.warn(format_args!("texture {} left out: no PNG or JPEG", used.index));
            return Ok(None);
        };
        if let Some(known) = self.images.get(&place) {
            return Ok(known.clone());
        }
        let image = item(&document.images, place, "image")?;
        let context = &mut *self.context;
        let decoded = match (image.uri.as_deref().map(Uri::parse), image.buffer_view) {
            (Some(Uri::File(name)), _) => return Ok(context.texture(Path::new(""), &name)),
            (Some(Uri::Data(content)), _) => {
                decode_data_uri(content).and_then(|bytes| context.decode_image(&bytes))
            }
            (Some(Uri::Remote), _) => Err(not_fetched()),
            (None, Some(view)) => context.decode_image(self.data.view(view)?),
            (None, None) => Err(io::ErrorKind::NotFound.into()),
        };
        let texture = context.or_warn("image", &place.to_string(), decoded);
        self.images.insert(place, texture.clone());
        Ok(texture)
    }

    /// A textured material has no factor of its own, so the factor goes into the pixels.
    fn tinted(&mut self, image: Arc<Texture>, factor: [f64; 3]) -> Option<Arc<Texture>> {
        if factor == [1.0; 3] {
            return Some(image);
        }
        let room = self.context.spend_pixels(image.pixels().len() as u64);
        self.context.or_warn("a tinted", "texture", room)?;
        let table: Vec<Rgb> =
            (0..=255).map(|byte| to_srgb(factor.map(|f| f * to_linear(byte)))).collect();
        let tint =
            |pixel: &Rgb| [0, 1, 2].map(|channel| table[usize::from(pixel[channel])][channel]);
        let pixels = image.pixels().iter().map(tint).collect();
        Texture::new(image.width(), image.height(), pixels).ok().map(Arc::new)
    }
}

fn factor_of(surface: &Surface) -> [f64; 3] {
    surface.factor.map_or([1.0; 3], |[red, green, blue, _]| [red, green, blue])
}

/// The transfer function of IEC 61966-2-1.
fn to_srgb(linear: [f64; 3]) -> Rgb {
    let encode =
        |c: f64| if c <= 0.003_130_8 { 12.92 * c } else { 1.055 * c.powf(1.0 / 2.4) - 0.055 };
    colour::from_unit(linear.map(|channel| encode(channel) as f32))
}

fn to_linear(byte: u8) -> f64 {
    let c = f64::from(byte) / 255.0;
    if c <= 0.040_45 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) }
}

use std::sync::Arc;

use crate::{Error, Mesh, Triangle, error::check_length};

/// An sRGB colour.
pub type Rgb = [u8; 3];

type CornerUvs = [[f32; 2]; 3];

/// Where a mesh's colour comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Colouring {
    /// One colour for each vertex.
    Vertex(Vec<Rgb>),
    /// One colour for each triangle.
    Face(Vec<Rgb>),
    /// A material for each triangle, possibly textured.
    Materials(Materials),
}

/// Materials as labels on triangles. Texture coordinates sit on corners, so seams split no vertex.
#[derive(Debug, Clone, PartialEq)]
pub struct Materials {
    /// The materials.
    pub palette: Vec<Material>,
    /// For each triangle, its place in `palette`.
    pub of_triangle: Vec<u32>,
    /// For each triangle, the `[u, v]` of its corners, with v = 0 at the bottom of the image.
    pub corner_uvs: Option<Vec<[[f32; 2]; 3]>>,
}

/// A flat colour, or a texture.
#[derive(Debug, Clone, PartialEq)]
pub struct Material {
    /// The name in the file.
    pub name: String,
    /// The colour where there is no texture or no texture coordinate.
    pub diffuse: Rgb,
    /// The image, shared between the materials that use it.
    pub texture: Option<Arc<Texture>>,
}

/// An image that repeats in both directions.
#[derive(Debug, Clone, PartialEq)]
pub struct Texture {
    width: usize,
    pixels: Vec<Rgb>,
}

impl Texture {
    /// Takes `width × height` pixels in rows from the top.
    pub fn new(width: usize, height: usize, pixels: Vec<Rgb>) -> Result<Self, Error> {
        check_length("texture pixels", pixels.len(), width.saturating_mul(height))?;
        if pixels.is_empty() {
            return Err(Error::EmptyTexture);
        }
        Ok(Self { width, pixels })
    }

    /// Pixels across.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Pixels down.
    pub fn height(&self) -> usize {
        self.pixels.len() / self.width
    }

    /// The pixels in rows from the top.
    pub fn pixels(&self) -> &[Rgb] {
        &self.pixels
    }

    /// The pixel under `[u, v]`.
    pub fn sample(&self, [u, v]: [f32; 2]) -> Rgb {
        // A coordinate of exactly 1 means the far border, not the start of the next repeat.
        let cell = |t: f32, size: usize| {
            let t = if t == 1.0 { t } else { t.rem_euclid(1.0) };
            ((t * size as f32) as usize).min(size - 1)
        };
        let row = self.height() - 1 - cell(v, self.height());
        self.pixels[row * self.width + cell(u, self.width)]
    }
}

impl Colouring {
    pub(crate) fn check(&self, vertices: usize, triangles: usize) -> Result<(), Error> {
        match self {
            Self::Vertex(colours) => check_length("vertex colours", colours.len(), vertices),
            Self::Face(colours) => check_length("face colours", colours.len(), triangles),
            Self::Materials(Materials { palette, of_triangle, corner_uvs }) => {
                check_length("material labels", of_triangle.len(), triangles)?;
                if let Some(uvs) = corner_uvs {
                    check_length("texture coordinate triples", uvs.len(), triangles)?;
                }
                let materials = palette.len();
                match of_triangle.iter().position(|&m| m as usize >= materials) {
                    Some(triangle) => {
                        let material = of_triangle[triangle];
                        Err(Error::MaterialOutOfRange { triangle, material, materials })
                    }
                    None => Ok(()),
                }
            }
        }
    }

    /// The colouring of a derived mesh. Triangle `t` lies in triangle `sources[t]` of this one;
    /// the closures give the vertex colours, and a triangle's coordinates from its source's.
    pub(crate) fn derive(
        &self,
        sources: &[u32],
        vertex_colours: impl FnOnce(&[Rgb]) -> Vec<Rgb>,
        uvs_of: impl Fn(usize, CornerUvs) -> CornerUvs,
    ) -> Self {
        let sources = || sources.iter().map(|&source| source as usize);
        match self {
            Self::Vertex(colours) => Self::Vertex(vertex_colours(colours)),
            Self::Face(colours) => Self::Face(sources().map(|t| colours[t]).collect()),
            Self::Materials(Materials { palette, of_triangle, corner_uvs }) => {
                Self::Materials(Materials {
                    palette: palette.clone(),
                    of_triangle: sources().map(|t| of_triangle[t]).collect(),
                    corner_uvs: corner_uvs.as_ref().map(|uvs| {
                        sources().enumerate().map(|(t, source)| uvs_of(t, uvs[source])).collect()
                    }),
                })
            }
        }
    }

    /// If there is a texture, the mean colour of the part of the surface nearest each vertex.
    pub(crate) fn texture_at_vertices(&self, mesh: &Mesh) -> Option<Vec<Rgb>> {
        let Self::Materials(Materials { palette, corner_uvs: Some(_), .. }) = self else {
            return None;
        };
        let near_corners = [[0.6, 0.2, 0.2], [0.2, 0.6, 0.2], [0.2, 0.2, 0.6]];
        let samples = mesh.triangles().iter().enumerate().flat_map(|(t, corners)| {
            [0, 1, 2].map(|corner| (corners[corner], self.at(t, corners, near_corners[corner])))
        });
        let is_textured = palette.iter().any(|material| material.texture.is_some());
        is_textured.then(|| mean_colours(mesh.positions().len(), samples))
    }

    pub(crate) fn at(&self, triangle: usize, corners: &Triangle, weights: [f32; 3]) -> Rgb {
        let blend = |values: [f32; 3]| (0..3).map(|c| values[c] * weights[c]).sum::<f32>();
        match self {
            Self::Vertex(colours) => std::array::from_fn(|channel| {
                (blend(corners.map(|v| colours[v as usize][channel].into())) + 0.5) as u8
            }),
            Self::Face(colours) => colours[triangle],
            Self::Materials(Materials { palette, of_triangle, corner_uvs }) => {
                let material = &palette[of_triangle[triangle] as usize];
                match (&material.texture, corner_uvs) {
                    (Some(texture), Some(uvs)) => {
                        texture.sample([0, 1].map(|axis| blend(uvs[triangle].map(|uv| uv[axis]))))
                    }
                    _ => material.diffuse,
                }
            }
        }
    }
}

/// The mean colour of each of `count` groups, from `(group, colour)` pairs; black if it has none.
pub(crate) fn mean_colours(count: usize, pairs: impl Iterator<Item = (u32, Rgb)>) -> Vec<Rgb> {
    let mut sums = vec![([0_u64; 3], 0_u64); count];
    for (group, colour) in pairs {
        let (sum, members) = &mut sums[group as usize];
        *sum = std::array::from_fn(|channel| sum[channel] + u64::from(colour[channel]));
        *members += 1;
    }
    sums.iter().map(|&(sum, n)| sum.map(|s| ((s + n / 2) / n.max(1)) as u8)).collect()
}

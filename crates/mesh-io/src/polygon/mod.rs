//! Polygons to triangles.

mod corner_tree;
mod ear_clipping;

use shapeprint_mesh::{Colouring, Mesh, Point, Triangle, Vector};

use crate::{
    Place,
    error::{Fault, Parsed},
    memory,
};

/// The texture coordinates of a triangle's corners.
pub(crate) type CornerUvs = [[f32; 2]; 3];

/// The faces of a file. A polygon of n corners always becomes n − 2 consecutive triangles: a fan
/// at first, which [`Faces::finish`] corrects where needed once the positions are known.
#[derive(Default)]
pub(crate) struct Faces {
    pub triangles: Vec<Triangle>,
    /// The first triangle and the number of triangles of each face with more than three corners.
    fans: Vec<(u32, u32)>,
}

/// The triangles from the first corner of `ring`.
#[inline]
pub(crate) fn fan<T: Copy>(ring: &[T]) -> impl Iterator<Item = [T; 3]> {
    ring.windows(2).skip(1).map(|edge| [ring[0], edge[0], edge[1]])
}

/// The triangles of a strip, wound alike, without those that only join two strips.
pub(crate) fn strip(indices: &[u32]) -> impl Iterator<Item = Triangle> {
    let wind = |(i, w): (usize, &[u32])| [w[0], w[1 + i % 2], w[2 - i % 2]];
    indices.windows(3).enumerate().map(wind).filter(|[a, b, c]| a != b && b != c && c != a)
}

impl From<Vec<Triangle>> for Faces {
    fn from(triangles: Vec<Triangle>) -> Self {
        Self { triangles, fans: Vec::new() }
    }
}

impl Faces {
    pub fn with_capacity(triangles: usize) -> Parsed<Self> {
        Ok(memory::reserve::<Triangle>(triangles)?.into())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.triangles.len()
    }

    /// Adds a face. Points and edges, with fewer than three corners, add nothing.
    #[inline(always)]
    pub fn push(&mut self, ring: &[u32]) {
        match *ring {
            [a, b, c] => self.triangles.push([a, b, c]),
            [_, _, _, ..] => {
                self.fans.push((self.len() as u32, ring.len() as u32 - 2));
                self.triangles.extend(fan(ring));
            }
            _ => {}
        }
    }

    pub fn append(&mut self, later: Self) {
        if self.triangles.capacity() == 0 {
            *self = later;
            return;
        }
        let before = self.len() as u32;
        self.fans.extend(later.fans.iter().map(|&(first, count)| (first + before, count)));
        self.triangles.extend(later.triangles);
    }

    /// Builds the mesh. Every index of a polygon must be in range.
    pub fn finish(mut self, positions: Vec<Point>, mut colour: Option<Colouring>) -> Parsed<Mesh> {
        if positions.is_empty() {
            return Err(Fault::new("file holds no vertices"));
        }
        crate::error::check_limits(positions.len(), self.len())?;
        let mut uvs = match &mut colour {
            Some(Colouring::Materials(materials)) => materials.corner_uvs.as_mut(),
            _ => None,
        };
        let mut offsets = Vec::new();
        for &(first, count) in &self.fans {
            let range = first as usize..first as usize + count as usize;
            let triangles = &mut self.triangles[range.clone()];
            let origin = positions[triangles[0][0] as usize];
            offsets.clear();
            offsets.extend(ring_of(triangles).map(|vertex| positions[vertex as usize] - origin));
            let Some(normal) = normal_if_fan_folds(&offsets) else { continue };
            let ears = ear_clipping::triangulate(&offsets, &normal).ok_or_else(|| {
                Fault::new(format!("polygon of {} corners is too intricate", offsets.len()))
                    .at(Place::Item("triangle", range.start))
            })?;
            rearrange(triangles, &ears);
            if let Some(uvs) = &mut uvs {
                rearrange(&mut uvs[range], &ears);
            }
        }
        let mesh = Mesh::new(positions, self.triangles)?;
        Ok(match colour {
            Some(colouring) => mesh.with_colouring(colouring)?,
            None => mesh,
        })
    }
}

fn ring_of<T: Copy>(fan: &[[T; 3]]) -> impl Iterator<Item = T> {
    [fan[0][0], fan[0][1]].into_iter().chain(fan.iter().map(|triangle| triangle[2]))
}

fn rearrange<T: Copy>(fan: &mut [[T; 3]], ears: &[[usize; 3]]) {
    let ring: Vec<T> = ring_of(fan).collect();
    for (triangle, ear) in fan.iter_mut().zip(ears) {
        *triangle = ear.map(|corner| ring[corner]);
    }
}

/// The polygon's normal, if some triangle of its fan is flat or faces the other way. `offsets`
/// are the corners relative to the first.
fn normal_if_fan_folds(offsets: &[Vector]) -> Option<Vector> {
    let areas = || fan(offsets).map(|[_, b, c]| b.cross(&c));
    let sum: Vector = areas().sum();
    let normal = sum / sum.amax();
    // A polygon without area has a NaN normal, which compares false: any triangles will do.
    areas().any(|area| area.dot(&normal) <= 0.0).then_some(normal)
}

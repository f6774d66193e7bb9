//! The triangles behind a Laplacian, for those who need gradients as well.

use shapeprint_mesh::{Mesh, Triangle};

use super::{
    CloudOptions, Laplacian,
    cloud::{LAYER_SHARE, layer_covers},
    intrinsic::Triangulation,
    robust::{Elements, mesh_cover},
};
use crate::Error;

/// A flat triangle whose sides are geodesics. Side `i` runs from corner `i` to the next.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct IntrinsicTriangle {
    /// Vertex numbers, which may repeat.
    pub corners: Triangle,
    /// The length of each side.
    pub lengths: [f64; 3],
    /// The cotangent of the angle opposite each side.
    pub cotangents: [f64; 3],
    /// Positive.
    pub area: f64,
    /// How much it counts: less than 1 where several sheets cover the surface.
    pub share: f64,
}

/// The intrinsic Delaunay triangles from which [`robust_laplacian`](crate::robust_laplacian) and
/// [`point_cloud_laplacian`](crate::point_cloud_laplacian) are summed.
pub struct IntrinsicSurface {
    covers: Vec<Triangulation>,
    share: f64,
    vertices: usize,
}

impl IntrinsicSurface {
    /// Takes a mesh, or a cloud whose points are distinct.
    pub fn new(shape: &Mesh) -> Result<Self, Error> {
        let (covers, share) = if shape.is_point_cloud() {
            (layer_covers(shape.positions(), &[], &CloudOptions::default())?, LAYER_SHARE)
        } else {
            (vec![mesh_cover(shape, &[])?], 1.0)
        };
        Ok(Self { covers, share, vertices: shape.positions().len() })
    }

    /// The triangles of all sheets.
    pub fn triangles(&self) -> impl Iterator<Item = IntrinsicTriangle> + Clone {
        self.covers.iter().flat_map(|cover| {
            cover.area.iter().enumerate().map(|(face, &area)| IntrinsicTriangle {
                corners: cover.tail.as_chunks().0[face],
                lengths: cover.length.as_chunks().0[face],
                cotangents: cover.cotangent.as_chunks().0[face],
                area,
                share: self.share / cover.sheets,
            })
        })
    }

    /// Their Laplacian.
    pub fn into_laplacian(self) -> Laplacian {
        let mut elements = Elements::new(self.vertices);
        self.covers.into_iter().for_each(|cover| elements.add(cover, self.share));
        elements.into_laplacian()
    }
}

impl std::fmt::Debug for IntrinsicSurface {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("IntrinsicSurface");
        fields.field("vertices", &self.vertices).finish_non_exhaustive()
    }
}

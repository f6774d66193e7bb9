//! Telling mirror images among the results of a search.

use shapeprint_mesh::{Alignable, Mesh};

use super::{
    Tolerance,
    comparison::{Comparison, Shape},
    summary::Summary,
};

/// A surface without its colour, ready to be compared.
pub(crate) struct Handed {
    shape: Shape,
    summary: Summary,
}

impl Handed {
    pub fn new(mesh: &Mesh) -> Option<Self> {
        let plain = Mesh::new(mesh.positions().to_vec(), mesh.triangles().to_vec()).ok()?;
        let shape = Shape::new(Alignable::new(&plain).ok()?);
        Some(Self { summary: Summary::new(&shape, Tolerance::AUTOMATIC), shape })
    }

    /// Whether a reflection lays the other on this one, in any size, and no rotation does.
    pub fn is_mirrored_by(&self, other: &Self) -> bool {
        let (a, b) = (&self.summary, &other.summary);
        a.mismatch(b).is_some()
            && (a.may_have_size_of(b) || a.may_be_rescaled(b))
            && Comparison::new([&self.shape, &other.shape], [a, b]).is_mirrored()
    }
}

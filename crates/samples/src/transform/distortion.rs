use std::fmt;

use shapeprint_mesh::Mesh;

use super::{Transformation, damage::diagonal};
use crate::{Error, error::check_range};

/// A kind of change that comes in five strengths, for measuring robustness.
///
/// The kinds follow Bronstein and others, "SHREC 2010: robust large-scale shape retrieval
/// benchmark". Strengths rise in equal steps to the amounts given here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Distortion {
    /// Gaussian noise whose deviation is 0.5% of the diagonal of the bounding box.
    Noise,
    /// 1% of the vertices move by 5% of the diagonal.
    ShotNoise,
    /// Holes over 20% of the area.
    Holes,
    /// 200 missing triangles.
    MicroHoles,
    /// Four times the size.
    Scale,
    /// A part at 1.5 times its size.
    LocalScale,
    /// A new mesh with 20% of the vertices.
    Resampling,
    /// 5 short cuts.
    Topology,
    /// 40% of the area cut away.
    Partial,
    /// A cloud of 2,000 points; 10,000 at strength 1.
    Cloud,
}

impl Distortion {
    /// Every kind that turns a mesh into a mesh.
    pub const OF_MESHES: [Self; 9] = [
        Self::Noise,
        Self::ShotNoise,
        Self::Holes,
        Self::MicroHoles,
        Self::Scale,
        Self::LocalScale,
        Self::Resampling,
        Self::Topology,
        Self::Partial,
    ];

    /// Every kind.
    pub fn all() -> impl Iterator<Item = Self> {
        Self::OF_MESHES.into_iter().chain([Self::Cloud])
    }

    /// The name that users type.
    pub fn name(self) -> &'static str {
        match self {
            Self::Noise => "noise",
            Self::ShotNoise => "shot-noise",
            Self::Holes => "holes",
            Self::MicroHoles => "micro-holes",
            Self::Scale => "scale",
            Self::LocalScale => "local-scale",
            Self::Resampling => "resampling",
            Self::Topology => "topology",
            Self::Partial => "partial",
            Self::Cloud => "cloud",
        }
    }

    /// The change to make to `mesh` at a strength from 1 to 5.
    pub fn at(self, strength: u8, mesh: &Mesh) -> Result<Transformation, Error> {
        check_range("the strength", strength.into(), 1.0..=5.0)?;
        let (steps, part) = (usize::from(strength), f64::from(strength) / 5.0);
        Ok(match self {
            Self::Noise => {
                let radii = diagonal(mesh) / mesh.radius().max(f64::MIN_POSITIVE);
                Transformation::Noise { deviation: 0.005 * part * radii }
            }
            Self::ShotNoise => Transformation::ShotNoise { share: 0.01, length: 0.05 * part },
            Self::Holes => Transformation::Holes { share: 0.2 * part },
            Self::MicroHoles => Transformation::MicroHoles { count: 40 * steps },
            Self::Scale => Transformation::Scale { factor: 1.0 + 3.0 * part },
            Self::LocalScale => Transformation::LocalScale { factor: 1.0 + 0.5 * part },
            Self::Resampling => Transformation::Remesh { ratio: 1.0 - 0.8 * part },
            Self::Topology => Transformation::ShortCuts { count: steps },
            Self::Partial => Transformation::Cut { share: 0.4 * part },
            Self::Cloud => Transformation::Cloud { points: 2000 * (6 - steps) },
        })
    }
}

impl fmt::Display for Distortion {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

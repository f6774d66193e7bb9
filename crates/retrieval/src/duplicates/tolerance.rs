use shapeprint_mesh::{Error, Frame};

/// Rounding of coordinates is forgiven up to a share of the radius in this range.
const ROUNDING: [f64; 2] = [5e-5, 5e-4];
/// Within that range it is this share of the thinnest spread, to tell sheets and rods apart.
const ROUNDING_OF_THICKNESS: f64 = 0.05;
/// Triangulation is never forgiven more than this share of the radius.
pub(super) const COARSEST: f64 = 0.01;
/// Or this, on a solid with teeth: a flank that is one facet sags by 2.5% on a small helical gear.
const WITH_TEETH: f64 = 0.03;

/// How far the surfaces of two duplicates may be apart.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tolerance(Option<f64>);

impl Tolerance {
    /// What rounding explains, at most 0.05% of the radius; and where curved surfaces are
    /// triangulated differently, what their facets explain, at most 1%, or 3% on teeth. A simplified
    /// copy gets what simplifying explains, at most 5%.
    pub const AUTOMATIC: Self = Self(None);

    /// The same share of the radius for every pair, from 0.00005 to 0.05.
    pub fn fixed(share: f64) -> Result<Self, Error> {
        let (what, expected) = ("the tolerance", "from 0.00005 to 0.05");
        let is_valid = (ROUNDING[0]..=0.05).contains(&share);
        is_valid.then_some(Self(Some(share))).ok_or(Error::BadOption {
            what,
            value: share,
            expected,
        })
    }

    pub(super) fn of_shape(self, frame: &Frame, radius: f64, sag: f64, has_teeth: bool) -> Leeway {
        let thickness = frame.variances.z.sqrt() * frame.scale / radius;
        let rounding = (ROUNDING_OF_THICKNESS * thickness).clamp(ROUNDING[0], ROUNDING[1]);
        let most = if has_teeth { WITH_TEETH } else { COARSEST.min(rounding + sag / radius) };
        Leeway {
            rounding: self.0.map_or(rounding, |share| share.min(rounding)),
            granted: self.0.unwrap_or(rounding),
            most: self.0.unwrap_or(most),
        }
    }
}

/// Deviations as shares of the radius, in rising order.
#[derive(Debug, Clone, Copy)]
pub(super) struct Leeway {
    /// Up to here, shapes are exact copies.
    pub rounding: f64,
    /// Up to here, no explanation is needed.
    pub granted: f64,
    /// Beyond this, none will do.
    pub most: f64,
}

impl Leeway {
    /// For a pair.
    pub fn with(self, other: Self) -> Self {
        Self {
            rounding: self.rounding.min(other.rounding),
            granted: self.granted.min(other.granted),
            most: self.most.max(other.most),
        }
    }
}

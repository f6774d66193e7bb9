//! Choosing surfaces by their dimensions.

use std::str::FromStr;

use shapeprint_mesh_io::Unit;

use crate::{Error, Measurements, index::entry::ContentHash};

/// Every bound gives way by this share of the shape's length, for rounded coordinates.
const ROUNDING: f64 = 2e-5;
/// A single length stands for those within this share of it. Facets make a round part narrower.
const ABOUT: f64 = 0.01;
/// From here on, a tolerance without a sign could as well mean percent or millimetres.
const AMBIGUOUS: f64 = 0.1;

/// Bounds on a surface's [dimensions](Measurements::dimensions). The default has none.
///
/// ```
/// use shapeprint_mesh::primitives::cube;
/// use shapeprint_mesh_io::Unit;
/// use shapeprint_retrieval::{Measurements, SizeFilter};
///
/// let inch_cube = Measurements::of(&cube(1), Some(Unit::Inch)).unwrap();
/// assert!(SizeFilter { length: "25..26".parse()?, ..Default::default() }.admits(&inch_cube));
///
/// let same_size = SizeFilter::default().near(&inch_cube, "2%".parse()?);
/// assert!(!same_size.admits(&Measurements::of(&cube(1), None).unwrap()));
/// # Ok::<(), shapeprint_retrieval::Error>(())
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct SizeFilter {
    /// Of the longest side.
    pub length: Span,
    /// Of the middle side.
    pub width: Span,
    /// Of the shortest side.
    pub height: Span,
}

impl SizeFilter {
    /// Narrowed to shapes whose every side is within a tolerance of that side of `query`.
    pub fn near(self, query: &Measurements, tolerance: SizeTolerance) -> Self {
        let sides = query.millimetres();
        let narrowed = |span: Span, side: f64| {
            let reach = match tolerance {
                SizeTolerance::Share(share) => share * side,
                SizeTolerance::Millimetres(length) => length,
            };
            Span { least: span.least.max(side - reach), most: span.most.min(side + reach) }
        };
        Self {
            length: narrowed(self.length, sides[0]),
            width: narrowed(self.width, sides[1]),
            height: narrowed(self.height, sides[2]),
        }
    }

    /// Whether each side is in its span.
    pub fn admits(&self, shape: &Measurements) -> bool {
        let sides = shape.millimetres();
        let rounding = ROUNDING * sides[0];
        let mut spans = [self.length, self.width, self.height].into_iter().zip(sides);
        spans.all(|(span, side)| span.least - rounding <= side && side <= span.most + rounding)
    }
}

/// A range of lengths in millimetres, both ends included.
///
/// It parses from `40..60`, `..2in`, `1.5..` or `50`, which means 50 to within 1%. A unit after
/// the last number holds for both.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Span {
    /// Default: 0.
    pub least: f64,
    /// Default: infinity.
    pub most: f64,
}

impl Default for Span {
    fn default() -> Self {
        Self { least: 0.0, most: f64::INFINITY }
    }
}

impl FromStr for Span {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parse = || {
            let Some((low, high)) = text.split_once("..") else {
                let length = millimetres(quantity(text)?, None);
                return Some(Self { least: length * (1.0 - ABOUT), most: length * (1.0 + ABOUT) });
            };
            let end = |text: &str| {
                if text.trim().is_empty() { Some(None) } else { quantity(text).map(Some) }
            };
            let (low, high) = (end(low)?, end(high).filter(|_| !high.starts_with('.'))?);
            let least = low.map_or(0.0, |low| millimetres(low, high.and_then(|high| high.1)));
            let most =
                high.map_or(f64::INFINITY, |high| millimetres(high, low.and_then(|low| low.1)));
            (least <= most).then_some(Self { least, most })
        };
        let expected =
            "a length such as 50 or 2in, or a rising range such as 40..60, ..60 or 1.5..";
        parse().ok_or_else(|| Error::BadSize { text: text.into(), expected })
    }
}

/// How far a side may be from the query's.
///
/// It parses from a share such as `0.02` or `2%`, or from a length with its unit, such as `0.5mm`.
/// A bare number from 0.1 up is refused, since `0.5` could mean either.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum SizeTolerance {
    /// Of that side.
    Share(f64),
    /// The same for every side.
    Millimetres(f64),
}

impl FromStr for SizeTolerance {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let percentage = text.trim().strip_suffix('%');
        match (quantity(percentage.unwrap_or(text)), percentage) {
            (Some((percent, None)), Some(_)) => Ok(Self::Share(percent / 100.0)),
            (Some((share, None)), None) if share < AMBIGUOUS => Ok(Self::Share(share)),
            (Some(length @ (_, Some(_))), None) => Ok(Self::Millimetres(millimetres(length, None))),
            _ => {
                let expected = "a share such as 2%, or a length with its unit, such as 0.5mm";
                Err(Error::BadSize { text: text.into(), expected })
            }
        }
    }
}

/// A number that is not negative, and the unit after it.
fn quantity(text: &str) -> Option<(f64, Option<Unit>)> {
    let text = text.trim().to_lowercase();
    let digits = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[digits.len()..] {
        "" => None,
        symbol => Some(Unit::named(symbol)?),
    };
    let number: f64 = digits.trim().parse().ok()?;
    (number.is_finite() && number >= 0.0).then_some((number, unit))
}

fn millimetres((number, unit): (f64, Option<Unit>), otherwise: Option<Unit>) -> f64 {
    number * unit.or(otherwise).map_or(1.0, Unit::millimetres)
}

/// Some of an index's shapes, as [`Index::with_size`](crate::Index::with_size) chose them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Selection(pub(crate) Vec<ContentHash>);

impl Selection {
    pub(crate) fn contains(&self, hash: &ContentHash) -> bool {
        self.0.binary_search(hash).is_ok()
    }
}

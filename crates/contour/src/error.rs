use shapeprint_base::brief;

/// Why an outline could not be read, described or matched. Points count from 0, lines from 1.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are no PNG, GIF, JPEG or BMP image, or a damaged one.
    #[error("cannot decode the image: {0}")]
    Image(String),
    /// The input is past a stated limit.
    #[error("{found} {what} are more than the limit of {limit}")]
    TooLarge {
        /// What was counted.
        what: &'static str,
        /// The count.
        found: u64,
        /// The most that is accepted.
        limit: u64,
    },
    /// An exact matching of a group would take too long.
    #[error(
        "an exact search takes {steps:.0e} steps, more than the limit of {limit:e}; \
         use fewer outlines or samples"
    )]
    TooManySteps {
        /// About how many it would take.
        steps: f64,
        /// The most that is accepted.
        limit: u64,
    },
    /// The image has one tone.
    #[error("the image is blank: no shape stands out from the background")]
    Blank,
    /// The largest shape in the image is a speck.
    #[error("the largest shape covers only about {pixels} pixel(s); an outline takes {least}")]
    Speck {
        /// Its area.
        pixels: usize,
        /// The least area that is traced.
        least: usize,
    },
    /// The largest shape in the image is a line that encloses nothing.
    #[error("the image shows an open curve, a line {width:.1} pixels wide; close it or fill it")]
    Stroke {
        /// Its mean width in pixels.
        width: f64,
    },
    /// The largest shape in the image may be a frame around the real one.
    #[error(
        "a rectangle nearly fills the image, around another shape; crop it off if it is a frame, \
         or widen the margin if it is the shape"
    )]
    Framed,
    /// The rows of a table end far from where they began.
    #[error(
        "the curve is open: it ends {gap:.3} from its start, and its longest step is {step:.3}; \
         repeat the first point as the last to close it with a straight line"
    )]
    Open {
        /// From the last point to the first.
        gap: f64,
        /// The longest of the other steps.
        step: f64,
    },
    /// A polygon takes three points.
    #[error("an outline takes at least 3 points, but there are {0}")]
    TooFewPoints(usize),
    /// A coordinate is NaN, infinite, or so large that areas would overflow.
    #[error("point {point} has the coordinate {value:e}; it must lie between -1e100 and 1e100")]
    OutOfRange {
        /// The point.
        point: usize,
        /// The coordinate.
        value: f64,
    },
    /// The points lie on a line, or the curve's loops cancel.
    #[error("the curve encloses no area: it is open or flat, or its points are out of order")]
    NoArea,
    /// Much of the area is enclosed twice, or the wrong way round.
    #[error("the curve crosses itself; its points must come in order along one closed curve")]
    Tangled,
    /// Contours that are to be matched were not prepared alike.
    #[error("the contours differ in their {0}")]
    Unlike(&'static str),
    /// A group has no shapes.
    #[error("there are no outlines")]
    Empty,
    /// An option or a cost is outside its range.
    #[error("{name} is {}, but must be {requirement}", brief(.value))]
    Invalid {
        /// Which one.
        name: String,
        /// Its value.
        value: f64,
        /// Its range, in words.
        requirement: &'static str,
    },
    /// A hole lies outside the outline.
    #[error("hole {0} does not lie inside the outline")]
    StrayHole(usize),
    /// A table has no rows of coordinates.
    #[error("expected rows of x and y, with a comma, semicolon, tab or space between")]
    NoCoordinates,
    /// A line of a table is at fault.
    #[error("line {line}: {cause}")]
    Line {
        /// The line.
        line: usize,
        /// What is wrong with it.
        cause: String,
    },
}

pub(crate) fn check_limit(what: &'static str, found: u64, limit: u64) -> Result<(), Error> {
    if found <= limit { Ok(()) } else { Err(Error::TooLarge { what, found, limit }) }
}

pub(crate) fn require(
    holds: bool,
    name: &str,
    value: f64,
    requirement: &'static str,
) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid { name: name.into(), value, requirement }) }
}

//! Colours as files spell them.

use shapeprint_mesh::{Colouring, Materials, Mesh, Rgb};

/// The colour of whatever has none in a mesh that is otherwise coloured.
pub(crate) const UNPAINTED: Rgb = [204; 3];

/// Channels from 0 to 1 as bytes.
pub(crate) fn from_unit(channels: [f32; 3]) -> Rgb {
    channels.map(|channel| (channel * 255.0 + 0.5) as u8)
}

pub(crate) fn to_unit(colour: Rgb) -> [f32; 3] {
    // Four decimals tell all bytes apart.
    colour.map(|channel| (f32::from(channel) / 255.0 * 1e4).round() / 1e4)
}

/// Colours of a file that does not say whether they run to 1 or to 255.
#[derive(Default)]
pub(crate) struct Channels {
    rows: Vec<Option<[f32; 3]>>,
    peak: f64,
}

impl Channels {
    /// Colours `count` items from number `first` on with red, green, blue and perhaps alpha.
    /// Fewer than three values are no colour.
    #[inline]
    pub fn paint(&mut self, first: usize, count: usize, values: &[f64]) {
        if let Some(rgb) = values.first_chunk() {
            self.rows.resize(first, None);
            self.rows.resize(first + count, Some(rgb.map(|channel| channel as f32)));
            self.peak = values.iter().take(4).fold(self.peak, |peak, &value| peak.max(value));
        }
    }

    /// Adds the colours of items that are numbered from `first` on.
    pub fn append(&mut self, first: usize, later: Self) {
        if !later.rows.is_empty() {
            self.rows.resize(first, None);
            self.rows.extend(later.rows);
            self.peak = self.peak.max(later.peak);
        }
    }

    /// One colour for each of `count` items, if any was painted.
    pub fn finish(mut self, count: usize) -> Option<Vec<Rgb>> {
        if self.rows.is_empty() {
            return None;
        }
        self.rows.resize(count, None);
        // Laser scanners keep 16 bits a channel.
        let step = if self.peak < 512.0 { 1.0 } else { 257.0 };
        let convert = |row: [f32; 3]| {
            // OFF lets both scales share a file. Scanners overshoot 1 a little.
            let is_unit = row.iter().all(|&c| c < 2.0) && row.iter().any(|c| c.fract() != 0.0);
            if self.peak < 2.0 || is_unit {
                from_unit(row)
            } else {
                row.map(|c| (c / step + 0.5) as u8)
            }
        };
        Some(self.rows.iter().map(|row| row.map_or(UNPAINTED, convert)).collect())
    }
}

/// A mesh has one kind of colour: a texture if there is one, else `painted`, else flat materials.
pub(crate) fn richest(
    painted: Option<Colouring>,
    materials: Option<Materials>,
) -> Option<Colouring> {
    let is_textured = |materials: &Materials| {
        materials.corner_uvs.is_some() && materials.palette.iter().any(|m| m.texture.is_some())
    };
    match materials {
        Some(materials) if painted.is_none() || is_textured(&materials) => {
            Some(Colouring::Materials(materials))
        }
        _ => painted,
    }
}

/// Programs write NaN for a corner that was never mapped.
#[inline]
pub(crate) fn texture_coordinate(value: f64) -> f32 {
    Some(value as f32).filter(|value| value.is_finite()).unwrap_or(0.0)
}

pub(crate) fn of_vertices(mesh: &Mesh) -> Option<&[Rgb]> {
    match mesh.colouring()? {
        Colouring::Vertex(colours) => Some(colours),
        _ => None,
    }
}

/// The colour in the middle of a triangle.
pub(crate) fn of_triangle(mesh: &Mesh, triangle: usize) -> Option<Rgb> {
    mesh.colour_at(triangle, [1.0 / 3.0; 3])
}

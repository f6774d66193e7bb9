//! Tells the shape in an image from its background.

use image::RgbaImage;

pub(super) const ALPHA: usize = 3;
/// Tones closer than this, of 255, are noise on one tone.
const LEAST_CONTRAST: usize = 24;
/// The share of the border, or of all pixels, that must be transparent for alpha to hold the shape.
const TRANSPARENT_BORDER: f64 = 0.25;
const TRANSPARENT_AREA: f64 = 0.02;
/// In a silhouette, this share of each side of the threshold lies close to its tone.
const FLAT_SHARE: f64 = 0.6;
/// A thin shape is mostly soft edge, so this share of the whole image will do instead.
const FLAT_IMAGE_SHARE: f64 = 0.92;

/// How many pixels have each value of one channel.
type Histogram = [u64; 256];

/// The channel that shows the shape, and the values there of background and shape.
pub(super) struct Tones {
    pub channel: usize,
    pub background: u8,
    pub shape: u8,
    is_flat: bool,
}

/// Whether the image has no more than two tones, edges aside, or is cut out by transparency.
///
/// A photograph has more. A blank image has fewer, and [`Outline::trace`](crate::Outline::trace)
/// refuses it.
pub fn is_silhouette(image: &RgbaImage) -> bool {
    Tones::of(image).is_none_or(|tones| tones.is_flat)
}

impl Tones {
    /// None if the image is blank.
    pub fn of(image: &RgbaImage) -> Option<Self> {
        let (width, height) = (image.width() as usize, image.height() as usize);
        let pixels = &image.as_chunks::<4>().0[..width * height];
        let sides = pixels.chunks(width.max(1)).flat_map(|row| [row[0], row[width - 1]]);
        let ends = pixels.get(..width)?.iter().chain(&pixels[pixels.len() - width..]);
        let border = histograms(&ends.copied().chain(sides).collect::<Vec<_>>());
        let whole = histograms(pixels);

        let opacity = Split::of(&whole[ALPHA]).filter(|split| {
            split.low_share(&border[ALPHA]) >= TRANSPARENT_BORDER
                || split.low_share(&whole[ALPHA]) >= TRANSPARENT_AREA
        });
        let (channel, split) = opacity.map(|split| (ALPHA, split)).or_else(|| {
            (0..ALPHA)
                .filter_map(|channel| Some((channel, Split::of(&whole[channel])?)))
                .max_by(|a, b| a.1.separation.total_cmp(&b.1.separation))
        })?;
        // The background is the tone that is commoner on the border than within. A majority of the
        // border would fail on a shape that is cropped tightly.
        let low_on_border = split.low_share(&border[channel]);
        let excess = low_on_border - split.low_share(&whole[channel]);
        let is_low = match channel {
            ALPHA => low_on_border > 0.0,
            _ => excess > 0.0 || (excess == 0.0 && low_on_border > 0.5),
        };
        let [low, high] = split.tones.map(|tone| tone as u8);
        let (background, shape) = if is_low { (low, high) } else { (high, low) };
        let is_flat = channel == ALPHA || split.is_flat(&whole[channel]);
        Some(Self { channel, background, shape, is_flat })
    }
}

fn histograms(pixels: &[[u8; 4]]) -> [Histogram; 4] {
    let mut histograms = [[0; 256]; 4];
    for run in pixels.chunk_by(|a, b| a == b) {
        for (histogram, value) in histograms.iter_mut().zip(run[0]) {
            histogram[usize::from(value)] += run.len() as u64;
        }
    }
    histograms
}

/// A histogram cut in two, after Otsu, "A threshold selection method from gray-level histograms",
/// 1979.
struct Split {
    /// The first value of the upper part.
    cut: usize,
    /// The medians of the parts.
    tones: [usize; 2],
    separation: f64,
}

impl Split {
    fn of(histogram: &Histogram) -> Option<Self> {
        let count: u64 = histogram.iter().sum();
        let sum: u64 = histogram.iter().zip(0..).map(|(count, value)| count * value).sum();
        let (mut low_count, mut low_sum, mut cut, mut separation) = (0, 0, 0, 0.0);
        for (value, &here) in histogram.iter().enumerate() {
            low_count += here;
            low_sum += here * value as u64;
            if here > 0 && low_count < count {
                let (low, high) = (low_count as f64, (count - low_count) as f64);
                let gap = (sum - low_sum) as f64 / high - low_sum as f64 / low;
                if low * high * gap * gap > separation {
                    (cut, separation) = (value + 1, low * high * gap * gap);
                }
            }
        }
        let tones = [median(&histogram[..cut])?, cut + median(&histogram[cut..])?];
        // A mask, as segmentation tools write it: 0 outside, and one small number inside.
        let is_mask = tones[0] == 0 && histogram[0] + histogram[tones[1]] == count;
        (is_mask || tones[1] - tones[0] >= LEAST_CONTRAST).then_some(Self {
            cut,
            tones,
            separation,
        })
    }

    fn low_share(&self, histogram: &Histogram) -> f64 {
        total(&histogram[..self.cut]) / total(histogram)
    }

    fn is_flat(&self, histogram: &Histogram) -> bool {
        let reach = (self.tones[1] - self.tones[0]) / 16;
        let parts = [&histogram[..self.cut], &histogram[self.cut..]];
        let near = |tone: usize| &histogram[tone.saturating_sub(reach)..=(tone + reach).min(255)];
        let near = self.tones.map(|tone| total(near(tone)));
        near.iter().zip(parts).all(|(&near, part)| near >= FLAT_SHARE * total(part))
            || near[0] + near[1] >= FLAT_IMAGE_SHARE * total(histogram)
    }
}

fn total(counts: &[u64]) -> f64 {
    counts.iter().sum::<u64>() as f64
}

fn median(counts: &[u64]) -> Option<usize> {
    let (all, mut so_far) = (counts.iter().sum::<u64>(), 0);
    counts.iter().position(|count| {
        so_far += count;
        2 * so_far > all
    })
}

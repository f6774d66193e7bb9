use std::{f64::consts::PI, io::Cursor};

use approx::assert_relative_eq;
use image::{
    DynamicImage, ImageBuffer, ImageEncoder, ImageFormat, Luma, Rgba, RgbaImage,
    codecs::jpeg::JpegEncoder,
};
use shapeprint_contour::{Error, Outline, decode_image, is_silhouette};

const BLACK: [u8; 4] = [0, 0, 0, 255];
const WHITE: [u8; 4] = [255; 4];

/// 64 by 48 pixels with soft edges. `depth` is the distance inside the shape, with y up.
fn paint([ground, ink]: [[u8; 4]; 2], depth: impl Fn(f64, f64) -> f64) -> RgbaImage {
    RgbaImage::from_fn(64, 48, |x, y| {
        let share = (depth(f64::from(x) + 0.5, 47.5 - f64::from(y)) + 0.5).clamp(0.0, 1.0);
        Rgba([0, 1, 2, 3].map(|c| {
            (f64::from(ground[c]) * (1.0 - share) + f64::from(ink[c]) * share).round() as u8
        }))
    })
}

fn disc(x: f64, y: f64) -> f64 {
    15.3 - (x - 25.2).hypot(y - 20.7)
}

fn worst_error(image: &RgbaImage) -> f64 {
    let outline = Outline::trace(image).unwrap();
    outline.points().iter().map(|&[x, y]| disc(x, y).abs()).fold(0.0, f64::max)
}

#[test]
fn soft_edges_are_placed_to_a_tenth_of_a_pixel_in_any_tones() {
    let (clear, red, green) = ([0; 4], [200, 60, 60, 255], [60, 131, 60, 255]);
    let faint = [[140, 140, 140, 255], [100, 100, 100, 255]];
    for tones in
        [[WHITE, BLACK], [BLACK, WHITE], [clear, BLACK], [clear, WHITE], [red, green], faint]
    {
        let image = paint(tones, disc);
        assert!(is_silhouette(&image) && worst_error(&image) < 0.11, "{tones:?}");
    }
}

#[test]
fn every_format_is_read_and_exif_rotation_is_applied() {
    let image = DynamicImage::from(paint([WHITE, BLACK], disc));
    for format in [ImageFormat::Png, ImageFormat::Gif, ImageFormat::Jpeg, ImageFormat::Bmp] {
        let mut bytes = Cursor::new(Vec::new());
        image.to_rgb8().write_to(&mut bytes, format).unwrap();
        let bytes = bytes.into_inner();
        let decoded = decode_image(&bytes).unwrap();
        assert!(is_silhouette(&decoded) && worst_error(&decoded) < 0.3, "{format:?}");
        for length in [30, bytes.len() * 3 / 4] {
            assert!(matches!(decode_image(&bytes[..length]), Err(Error::Image(_))), "{format:?}");
        }
    }
    let mut bytes = Vec::new();
    let mut encoder = JpegEncoder::new(&mut bytes);
    let quarter_turn = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(quarter_turn.into()).unwrap();
    image.rotate270().to_rgb8().write_with_encoder(encoder).unwrap();
    assert!(worst_error(&decode_image(&bytes).unwrap()) < 0.3);
}

#[test]
fn an_enormous_image_is_refused_from_its_header() {
    let mut bytes = Cursor::new(Vec::new());
    paint([WHITE, BLACK], disc).write_to(&mut bytes, ImageFormat::Bmp).unwrap();
    let mut bytes = bytes.into_inner();
    bytes[18..26].copy_from_slice([20_000_u32.to_le_bytes(); 2].as_flattened());
    assert!(matches!(decode_image(&bytes), Err(Error::TooLarge { found: 400_000_000, .. })));
}

#[test]
fn holes_are_kept_and_specks_are_not() {
    let ring = |x: f64, y: f64| disc(x, y).min((x - 28.0).hypot(y - 22.0) - 5.0);
    let mut image = paint([WHITE, BLACK], ring);
    for (x, y, tone) in [(0, 0, BLACK), (55, 9, BLACK), (16, 28, WHITE)] {
        image.put_pixel(x, y, Rgba(tone));
    }
    let outline = Outline::trace(&image).unwrap();
    assert_relative_eq!(outline.area(), PI * 15.3 * 15.3, max_relative = 0.003);
    let [hole] = outline.holes() else { panic!("{} holes", outline.holes().len()) };
    assert_relative_eq!(Outline::new(hole.clone()).unwrap().area(), PI * 25.0, max_relative = 0.02);
    assert_eq!(
        outline.clone().with_holes(vec![outline.mirrored().holes()[0].clone()]),
        Err(Error::StrayHole(0))
    );
}

#[test]
fn a_shape_is_closed_along_the_border_even_if_it_holds_most_of_it() {
    let cropped = |x: f64, y: f64| 28.0 - ((x - 32.0).abs() - 20.0).max(0.0) - (y - 24.0).abs();
    for tones in [[WHITE, BLACK], [BLACK, WHITE]] {
        let area = Outline::trace(&paint(tones, cropped)).unwrap().area();
        assert_relative_eq!(area, 64.0 * 48.0 - 4.0 * 32.0, max_relative = 0.003);
    }
}

#[test]
fn blanks_dots_and_open_curves_are_named_but_a_drawn_loop_is_a_shape() {
    let mut image = paint([WHITE, WHITE], disc);
    for blank in [&image, &RgbaImage::new(1, 1), &RgbaImage::new(0, 0), &RgbaImage::new(5, 0)] {
        assert_eq!(Outline::trace(blank), Err(Error::Blank));
    }
    image.put_pixel(9, 9, Rgba(BLACK));
    assert!(matches!(Outline::trace(&image), Err(Error::Speck { pixels: 1, .. })));
    for half_width in [0.6, 1.5] {
        let line = |x, y| half_width - disc(x, y).abs();
        let arc = paint([WHITE, BLACK], |x, y| line(x, y).min(y - 12.0));
        assert!(matches!(Outline::trace(&arc), Err(Error::Stroke { .. })));
        let area = Outline::trace(&paint([WHITE, BLACK], line)).unwrap().area();
        assert_relative_eq!(area, PI * (15.3 + half_width).powi(2), max_relative = 0.02);
    }
}

#[test]
fn masks_of_zero_and_one_are_read_in_8_and_16_bits() {
    let inside = |x, y| disc(f64::from(x) + 0.5, 47.5 - f64::from(y)) > 0.0;
    let narrow = ImageBuffer::from_fn(64, 48, |x, y| Luma([u8::from(inside(x, y))]));
    let wide = ImageBuffer::from_fn(64, 48, |x, y| Luma([u16::from(inside(x, y))]));
    for mask in [DynamicImage::from(narrow), DynamicImage::from(wide)] {
        let mut bytes = Cursor::new(Vec::new());
        mask.write_to(&mut bytes, ImageFormat::Png).unwrap();
        let decoded = decode_image(bytes.get_ref()).unwrap();
        assert!(is_silhouette(&decoded) && worst_error(&decoded) < 0.6);
    }
}

#[test]
fn a_frame_is_not_taken_for_the_shape() {
    let from_border = |x: f64, y: f64| x.min(64.0 - x).min(y).min(48.0 - y);
    for margin in [0.0, 1.0] {
        let frame = |x, y| 0.5 - (from_border(x, y) - margin - 0.5).abs();
        let framed = paint([WHITE, BLACK], |x, y| disc(x, y).max(frame(x, y)));
        assert_eq!(Outline::trace(&framed), Err(Error::Framed), "{margin}");
    }
    let card = paint([[0; 4], WHITE], |x, y| from_border(x, y) - 2.0);
    assert_relative_eq!(Outline::trace(&card).unwrap().area(), 60.0 * 44.0, max_relative = 0.001);
    let mut printed = paint([WHITE, BLACK], disc);
    printed.pixels_mut().zip(card.pixels()).for_each(|(pixel, card)| pixel[3] = card[3]);
    assert_eq!(Outline::trace(&printed), Err(Error::Framed));
    let plate = paint([WHITE, BLACK], |x, y| (from_border(x, y) - 4.0).min(-disc(x, y)));
    assert_eq!(Outline::trace(&plate).unwrap().holes().len(), 1);
}

#[test]
fn a_shaded_picture_is_no_silhouette() {
    assert!(!is_silhouette(&paint([WHITE, BLACK], |x, y| disc(x, y) / 30.0)));
    assert!(!is_silhouette(&paint([WHITE, BLACK], |x, _| x / 64.0 - 0.5)));
}

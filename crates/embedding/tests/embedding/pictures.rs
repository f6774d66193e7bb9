use image::{Rgba, RgbaImage, imageops};
use shapeprint_embedding::{Error, Patches, frame_picture};

const WHITE: Rgba<u8> = Rgba([255; 4]);
const BLACK: Rgba<u8> = Rgba([0, 0, 0, 255]);

/// A letter L, 60 pixels high, with its top left corner at `[left, top]`.
fn letter(size: [u32; 2], [left, top]: [u32; 2], ink: Rgba<u8>, paper: Rgba<u8>) -> RgbaImage {
    RgbaImage::from_fn(size[0], size[1], |x, y| {
        let (x, y) = (x.wrapping_sub(left), y.wrapping_sub(top));
        if x < 40 && y < 60 && (x < 4 || y >= 56) { ink } else { paper }
    })
}

#[test]
fn a_drawing_is_the_same_anywhere_on_any_sheet() {
    let expected = frame_picture(&letter([80, 80], [10, 10], BLACK, WHITE)).unwrap();
    assert_eq!(expected[1], imageops::flip_horizontal(&expected[0]));
    assert_eq!([expected[0][(48, 112)].0, expected[0][(150, 60)].0], [[0; 3], [255; 3]]);
    assert!(frame_picture(&letter([500, 130], [401, 7], BLACK, WHITE)).unwrap() == expected);
}

#[test]
fn the_colour_under_transparent_pixels_plays_no_part() {
    let framed = |ink, paper| frame_picture(&letter([80, 80], [10, 10], ink, paper)).unwrap();
    assert_eq!(framed(BLACK, Rgba([0; 4])), framed(BLACK, WHITE));
    assert_eq!(framed(BLACK, Rgba([200, 9, 9, 0])), framed(BLACK, WHITE));
    assert_eq!(framed(WHITE, Rgba([255, 255, 255, 0])), framed(WHITE, BLACK));
}

#[test]
fn a_thin_line_on_a_large_sheet_stays_dark() {
    let diagonal = |x, y| if x == y && (99..1400).contains(&x) { BLACK } else { WHITE };
    let [look, _] = frame_picture(&RgbaImage::from_fn(1500, 1500, diagonal)).unwrap();
    assert!(look[(112, 112)][0] < 130, "{:?}", look[(112, 112)]);
}

#[test]
fn an_outline_is_filled_across_small_gaps_in_any_ink_on_any_paper() {
    let middle = |gap: f32, ink, paper| {
        let ring = RgbaImage::from_fn(220, 220, |x, y| {
            let (x, y) = (x as f32 - 110.0, y as f32 - 110.0);
            if (x.hypot(y) - 100.0).abs() < 1.0 && x.abs() >= gap / 2.0 { ink } else { paper }
        });
        let [look, _] = frame_picture(&ring).unwrap();
        [look[(112, 112)].0, look[(3, 3)].0]
    };
    for (ink, paper) in
        [(BLACK, WHITE), (WHITE, BLACK), (Rgba([90, 90, 220, 255]), Rgba([240, 230, 200, 255]))]
    {
        assert_eq!(middle(4.0, ink, paper), [[200; 3], [255; 3]]);
        assert_eq!(middle(30.0, ink, paper), [[255; 3]; 2]);
    }
}

#[test]
fn a_cluttered_picture_keeps_its_proportions_at_a_bounded_cost() {
    let clutter = |width, height| {
        RgbaImage::from_fn(width, height, |x, y| Rgba([(x * 7 + y * 13) as u8, y as u8, 0, 255]))
    };
    let sizes = frame_picture(&clutter(400, 100)).unwrap().map(|look| look.dimensions());
    assert_eq!(sizes, [(448, 112), (224, 224)]);
    for (width, height) in [(2, 1), (1, 300), (30_000, 2)] {
        let looks = frame_picture(&clutter(width, height)).unwrap();
        assert!(looks.iter().all(|look| (1..=300).contains(&Patches::new(look).count())));
    }
}

#[test]
fn blank_pictures_are_refused() {
    for blank in [RgbaImage::new(0, 0), RgbaImage::new(9, 9), RgbaImage::from_pixel(1, 1, BLACK)] {
        assert!(matches!(frame_picture(&blank), Err(Error::BlankPicture)));
    }
}

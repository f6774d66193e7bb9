//! Surfaces, outlines and images in one index.

use std::fs;

use image::{Rgba, RgbaImage};
use serde::{Deserialize, Serialize};
use shapeprint_contour::Outline;
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::{AnyMethod, Error, Kind, Method, MethodError, Shape, UpdateOptions};

use crate::collection::{Collection, radius, using};

/// The radius of a ball, of a disc, or of the largest disc that an image could hold.
#[derive(Default, Serialize, Deserialize)]
struct Size;

impl Method for Size {
    const NAME: &'static str = "size";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Measures anything";
    const KINDS: &'static [Kind] = &[Kind::Surface, Kind::Outline, Kind::Image];
    type Features = f64;
    type Model = ();

    fn sample_size(&self) -> usize {
        0
    }

    fn features(&self, shape: &Mesh) -> Result<f64, MethodError> {
        Ok(shape.positions()[0].coords.norm())
    }

    fn outline_features(&self, outline: &Outline) -> Result<f64, MethodError> {
        Ok((outline.area() / std::f64::consts::PI).sqrt())
    }

    fn image_features(&self, image: &RgbaImage) -> Result<f64, MethodError> {
        Ok(f64::from(image.width()) / 2.0)
    }

    fn fit(&self, _: &[&f64]) -> Result<(), MethodError> {
        Ok(())
    }

    fn describe(&self, (): &(), size: &f64) -> Result<Vec<f32>, MethodError> {
        Ok(vec![*size as f32])
    }

    fn distance(&self, (): &(), a: &[f32], b: &[f32]) -> f32 {
        (a[0] - b[0]).abs()
    }
}

/// Two balls, a disc of radius 20 in an image 64 wide, and a table with a square of side 10.
fn mixed() -> Collection {
    let collection = Collection::of(2);
    let shade = |x, y| 255 * u8::from((x as f32 - 32.0).hypot(y as f32 - 32.0) < 20.0);
    let disc =
        RgbaImage::from_fn(64, 64, |x, y| Rgba([shade(x, y), shade(x, y), shade(x, y), 255]));
    disc.save(collection.path("shapes/disc.PNG")).unwrap();
    fs::write(collection.path("shapes/square.csv"), "x,y\n0,0\n10,0\n10,10\n0,10\n0,0\n").unwrap();
    collection
}

fn kinds(collection: &Collection) -> Vec<Kind> {
    collection.index().entries().unwrap().iter().map(|entry| entry.kind).collect()
}

#[test]
fn images_and_tables_beside_meshes_are_passed_over() {
    let collection = mixed();
    let report = collection.update();
    assert_eq!((report.shapes, report.unsupported.values().sum::<usize>()), (2, 2));
    let searcher = collection.index().searcher(None).unwrap();
    let refusal = searcher.query_kind("photo.jpg".as_ref()).unwrap_err();
    assert_eq!(refusal.to_string(), "photo.jpg: method radius does not take images");

    let options = UpdateOptions { images: true, ..using(radius()) };
    let refusal = collection.index().update(&[collection.path("shapes")], &options);
    assert!(matches!(refusal, Err(Error::WrongKind { kind: Kind::Image, .. })));
}

#[test]
fn outlines_are_indexed_and_outlive_their_files() {
    let collection = mixed();
    let report = collection.update_with(&["shapes"], AnyMethod::new(Size));
    assert_eq!(report.skipped, []);
    assert_eq!(kinds(&collection), [Kind::Surface, Kind::Surface, Kind::Outline, Kind::Outline]);

    let Shape::Outline(disc) =
        Shape::read(collection.path("shapes/disc.PNG"), Kind::Outline).unwrap()
    else {
        panic!("not an outline")
    };
    fs::remove_file(collection.path("shapes/disc.PNG")).unwrap();
    let mut index = collection.index();
    index.register(AnyMethod::new(Size));
    assert!(matches!(index.stored_shape("disc.PNG"), Ok(Shape::Outline(copy)) if copy == disc));
    assert!(matches!(index.stored_copy("disc.PNG"), Err(Error::NotASurface { .. })));
    assert_eq!(index.searcher(None).unwrap().search(&disc, 1).unwrap()[0].name, "disc.PNG");

    // A method for surfaces has no quarrel with the rest.
    assert_eq!(collection.update().skipped, []);
}

#[test]
fn a_search_can_keep_to_one_kind() {
    let collection = mixed();
    let mut index = collection.index();
    let options = UpdateOptions { images: true, ..using(AnyMethod::new(Size)) };
    index.update(&[collection.path("shapes")], &options).unwrap();
    assert_eq!(kinds(&collection), [Kind::Surface, Kind::Surface, Kind::Image, Kind::Outline]);

    let searcher = index.searcher(None).unwrap();
    let images = searcher.ranker(None).among(Some(Kind::Image));
    let hits = images.search_name("02.off", 5).unwrap();
    assert_eq!(hits.len(), 1);
    assert_eq!(hits[0].name, "disc.PNG");
    approx::assert_relative_eq!(hits[0].distance, 30.0, max_relative = 1e-5);
    let row = images.distances(0).unwrap();
    assert_eq!(row.iter().map(|d| d.is_finite()).collect::<Vec<_>>(), [false, false, true, false]);
}

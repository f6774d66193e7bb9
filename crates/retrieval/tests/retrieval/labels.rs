//! Methods that learn from labels, and models from another index.

use approx::assert_relative_eq;
use serde::{Deserialize, Serialize};
use shapeprint_eval::Labels;
use shapeprint_mesh::Mesh;
use shapeprint_retrieval::{
    AnyMethod, Error, LabelUse, Method, MethodError, Report, UpdateOptions,
};

use crate::collection::*;

/// Every signature is the sum of the sample's radii, then the number of its classes.
#[derive(Default, Serialize, Deserialize)]
struct Pupil<const USE: usize>;

impl<const USE: usize> Method for Pupil<USE> {
    const NAME: &'static str = "pupil";
    const VERSION: u32 = 1;
    const SUMMARY: &'static str = "Reports what it was shown";
    type Features = f32;
    type Model = Vec<f32>;

    fn sample_size(&self) -> usize {
        8
    }

    fn label_use(&self) -> LabelUse {
        [LabelUse::Ignored, LabelUse::Optional, LabelUse::Required][USE]
    }

    fn features(&self, shape: &Mesh) -> Result<f32, MethodError> {
        Ok(shape.radius().round() as f32)
    }

    fn fit(&self, sample: &[&f32]) -> Result<Vec<f32>, MethodError> {
        Ok(vec![sample.iter().copied().sum(), 0.0])
    }

    fn fit_labelled(&self, sample: &[&f32], classes: &[usize]) -> Result<Vec<f32>, MethodError> {
        assert_eq!(sample.len(), classes.len());
        Ok(vec![sample.iter().copied().sum(), (classes.iter().max().unwrap() + 1) as f32])
    }

    fn describe(&self, model: &Vec<f32>, _: &f32) -> Result<Vec<f32>, MethodError> {
        Ok(model.clone())
    }

    fn distance(&self, _: &Vec<f32>, _: &[f32], _: &[f32]) -> f32 {
        0.0
    }
}

/// Each letter of `classes` labels one shape, from the first on.
fn teach<const USE: usize>(collection: &Collection, classes: &str) -> Result<Report, Error> {
    let labels = Labels::from_pairs(classes.chars().zip(1..).map(|(c, n)| (format!("{n:02}"), c)));
    let labels = Some(&labels).filter(|_| !classes.is_empty());
    let options = UpdateOptions { labels, ..using(AnyMethod::new(Pupil::<USE>)) };
    collection.index().update(&[collection.path("shapes")], &options)
}

fn shown(collection: &Collection) -> Vec<f32> {
    let mut index = collection.index();
    index.register(AnyMethod::new(Pupil::<0>));
    index.searcher(None).unwrap().signature(0).unwrap().to_vec()
}

#[test]
fn labels_reach_only_the_methods_that_use_them() {
    let (blind, willing) = (Collection::of(5), Collection::of(5));
    teach::<0>(&blind, "aab").unwrap();
    assert_eq!(shown(&blind), [15.0, 0.0]);
    assert!(teach::<0>(&blind, "abb").unwrap().fitted.is_empty());

    teach::<1>(&willing, "").unwrap();
    assert_eq!(shown(&willing), [15.0, 0.0]);
    teach::<1>(&willing, "aab").unwrap();
    assert_eq!(shown(&willing), [6.0, 2.0]);
}

#[test]
fn labels_too_few_to_teach_are_passed_over_where_they_are_optional() {
    let collection = Collection::of(8);
    teach::<1>(&collection, "").unwrap();
    for classes in ["a", "aab", "aaaaaaaa", "abcdefgh"] {
        assert!(teach::<1>(&collection, classes).unwrap().fitted.is_empty(), "{classes}");
        assert_eq!(shown(&collection), [36.0, 0.0]);
    }
}

#[test]
fn only_new_or_changed_labels_refit() {
    let collection = Collection::of(5);
    std::fs::write(collection.path("shapes/04.off"), "spoilt").unwrap();
    for (classes, fits) in [("aabb", 1), ("aabb", 0), ("", 0), ("abab", 1), ("ababc", 1), ("", 0)] {
        assert_eq!(teach::<2>(&collection, classes).unwrap().fitted.len(), fits, "{classes}");
    }
    assert_eq!(shown(&collection), [11.0, 3.0]);
    collection.index().set_labels([("05.off", "b")]).unwrap();
    teach::<2>(&collection, "").unwrap();
    assert_eq!(shown(&collection), [11.0, 2.0]);
}

#[test]
fn a_sample_holds_small_classes_beside_large_ones() {
    let collection = Collection::of(40);
    teach::<2>(&collection, &format!("{}b", "a".repeat(39))).unwrap();
    assert_eq!(shown(&collection)[1], 2.0);
}

#[test]
fn labels_that_teach_nothing_are_refused_and_change_nothing() {
    let collection = Collection::of(3);
    collection.update();
    for (classes, cause) in [("", "no shape has"), ("aaa", "one class"), ("abc", "share a class")] {
        let error = teach::<2>(&collection, classes).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
        assert_eq!(collection.index().searcher(None).unwrap().stamp().name, "radius");
    }
}

#[test]
fn a_borrowed_model_is_applied_and_never_refitted() {
    let (lender, borrower) = (Collection::of(3), Collection::of(1));
    assert!(matches!(
        borrower.index().borrow_model(&lender.index(), None),
        Err(Error::Empty { .. })
    ));
    lender.update();
    borrower.update();
    borrower.index().borrow_model(&lender.index(), None).unwrap();
    (2..=9).for_each(|radius| borrower.add_numbered(radius));
    assert!(borrower.update().fitted.is_empty());
    assert_relative_eq!(borrower.signatures()[8], 9.0 - 2.0, epsilon = 1e-5);
    borrower.index().borrow_model(&lender.index(), None).unwrap();
    assert_eq!(borrower.update().computed, 0);

    let newer = AnyMethod::new(Radius::<2>::default());
    let mut index = borrower.index();
    index.register(newer.clone());
    let refusal = index.update(NO_PATHS, &UpdateOptions::default());
    assert!(matches!(refusal, Err(Error::BorrowedStale { .. })));
    assert_eq!(index.update(NO_PATHS, &using(newer)).unwrap().fitted, ["radius"]);
}

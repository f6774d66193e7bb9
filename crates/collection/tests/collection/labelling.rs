use std::sync::LazyLock;

use shapeprint_collection::{Error, Labeller, Labelling, Placement, Viewed, co_align, label};
use shapeprint_samples::{Furniture, Placement::Arbitrary};

use crate::{chairs, on_threads};

const COUNT: usize = 120;
const LABELLED: usize = 48;

struct Chairs {
    furniture: Vec<Furniture>,
    shapes: Vec<Viewed>,
    placements: Vec<Placement>,
    labeller: Labeller,
}

static CHAIRS: LazyLock<Chairs> = LazyLock::new(|| {
    let furniture = chairs(COUNT, Arbitrary, 5);
    let shapes: Vec<_> = furniture.iter().map(|chair| Viewed::new(&chair.mesh).unwrap()).collect();
    let placements = co_align(&shapes, &Default::default()).unwrap();
    Chairs { labeller: Labeller::new(&shapes, &placements).unwrap(), furniture, shapes, placements }
});

fn subclasses(count: usize) -> Vec<(usize, &'static str)> {
    CHAIRS.furniture[..count].iter().map(|chair| chair.subclass).enumerate().collect()
}

fn has(found: &Labelling, shape: usize, class: &str) -> bool {
    found.assigned[shape].iter().any(|assigned| found.classes[assigned.class].name == class)
}

/// The share of the unlabelled chairs for which something holds.
fn share(holds: impl Fn(usize, &Furniture) -> bool) -> f64 {
    let right = (LABELLED..COUNT).filter(|&shape| holds(shape, &CHAIRS.furniture[shape]));
    right.count() as f64 / (COUNT - LABELLED) as f64
}

#[test]
fn wrong_labels_are_pointed_out_and_outvoted() {
    let mut given = subclasses(LABELLED);
    assert_eq!(CHAIRS.labeller.label(&given).unwrap().suspects, []);
    let spoiled =
        ["swivel", "folding"].map(|class| given.iter().position(|l| l.1 == class).unwrap());
    spoiled.iter().for_each(|&shape| given[shape].1 = "rocking");

    let found = CHAIRS.labeller.label(&given).unwrap();
    assert!(found.assigned.iter().all(|assigned| assigned.len() == 1));
    assert!(share(|shape, chair| has(&found, shape, chair.subclass)) > 0.9);
    assert_eq!(found.suspects.len(), 2);
    for suspect in &found.suspects {
        assert!(spoiled.contains(&suspect.shape) && suspect.given.confidence < 0.5);
        let instead = &found.classes[suspect.instead.unwrap().class].name;
        assert_eq!(instead, CHAIRS.furniture[suspect.shape].subclass);
    }
}

#[test]
fn a_second_label_is_learned_where_it_shows() {
    let has_arms = |shape: usize| CHAIRS.furniture[shape].extras.contains(&"arms");
    let mut given = subclasses(LABELLED);
    given.extend((0..LABELLED).filter(|&shape| has_arms(shape)).map(|shape| (shape, "arms")));
    let found = CHAIRS.labeller.label(&given).unwrap();
    assert!(share(|shape, chair| has(&found, shape, chair.subclass)) > 0.9);
    assert!(share(|shape, _| has(&found, shape, "arms") == has_arms(shape)) > 0.9);

    let arms = found.classes.iter().find(|class| class.name == "arms").unwrap();
    let (chair, placement) = (&CHAIRS.furniture[arms.exemplar], &CHAIRS.placements[arms.exemplar]);
    let weights = arms.attention(&chair.mesh, placement).unwrap().1;
    let mean = |on_arm: bool| {
        let is_arm = |part: u8| chair.kind.parts()[usize::from(part)].starts_with("arm");
        let triangles = chair.mesh.triangles().iter().zip(&chair.parts);
        let corners = triangles.filter(|(_, part)| is_arm(**part) == on_arm).map(|(t, _)| t[0]);
        corners.clone().map(|v| weights[v as usize]).sum::<f64>() / corners.count() as f64
    };
    assert!(mean(true) > 1.5 * mean(false), "{} against {}", mean(true), mean(false));
}

#[test]
fn one_example_of_each_class_is_kept_and_spread() {
    let mut given = subclasses(LABELLED);
    given.sort_by_key(|label| label.1);
    given.dedup_by_key(|label| label.1);
    let found = CHAIRS.labeller.label(&given).unwrap();
    assert!(given.iter().all(|&(shape, class)| has(&found, shape, class)));
    assert!(share(|shape, chair| has(&found, shape, chair.subclass)) > 0.6);
}

#[test]
fn order_and_threads_change_nothing() {
    let (mut shapes, mut given) = (CHAIRS.shapes[..30].to_vec(), subclasses(14));
    let run = |shapes: &[Viewed], given: &[(usize, &str)], threads| {
        on_threads(threads, || label(shapes, given, &Default::default()).unwrap().assigned)
    };
    let mut forwards = run(&shapes, &given, 1);
    shapes.reverse();
    given = given.into_iter().rev().map(|(shape, class)| (29 - shape, class)).collect();
    forwards.reverse();
    assert_eq!(run(&shapes, &given, 3), forwards);
}

#[test]
fn copies_and_contradictions_get_probabilities() {
    let copies = vec![CHAIRS.shapes[0].clone(); 5];
    for (shapes, given) in [
        (&copies[..], &[(0, "a"), (1, "b")][..]),
        (&copies[..1], &[(0, "a"), (0, "b")]),
        (&CHAIRS.shapes[..2], &[(0, "a"), (0, "b"), (1, "a"), (1, "a")]),
    ] {
        let found = label(shapes, given, &Default::default()).unwrap();
        assert!(given.iter().all(|&(shape, class)| has(&found, shape, class)));
        let confidences = found.assigned.iter().flatten().map(|assigned| assigned.confidence);
        assert!(confidences.into_iter().all(|confidence| (0.4..=1.0).contains(&confidence)));
    }
}

#[test]
fn unusable_labels_are_refused() {
    let refusal = |given: &[(usize, &str)]| CHAIRS.labeller.label(given).unwrap_err();
    assert!(matches!(refusal(&[]), Error::ClassCount { found: 0, .. }));
    assert!(matches!(refusal(&[(0, "a"), (1, "a")]), Error::ClassCount { found: 1, .. }));
    assert!(matches!(refusal(&[(0, "a"), (COUNT, "b")]), Error::NoSuchShape { shape: COUNT, .. }));
    let outcome = Labeller::new(&CHAIRS.shapes, &CHAIRS.placements[1..]);
    assert!(matches!(outcome, Err(Error::WrongLength { .. })));
}

use std::collections::BTreeMap;

use approx::assert_abs_diff_eq;
use shapeprint_mesh::{Colouring, Mesh, Rgb, primitives};
use shapeprint_samples::{
    Canvas, Creature, Error, PaintedOptions, Pattern, Species, Transformation, painted_creatures,
    recapture, transform,
};

use crate::assert_refused;

fn colours(mesh: &Mesh) -> &[Rgb] {
    let Some(Colouring::Vertex(colours)) = mesh.colouring() else { panic!("no vertex colours") };
    colours
}

fn shares(mesh: &Mesh) -> BTreeMap<Rgb, f64> {
    let (mut shares, total) = (BTreeMap::new(), mesh.area());
    for (&colour, area) in colours(mesh).iter().zip(mesh.vertex_areas()) {
        *shares.entry(colour).or_default() += area / total;
    }
    shares
}

#[test]
fn patterns_of_a_family_differ_but_have_the_same_histogram() {
    let canvas = Canvas::new(&primitives::torus(6)).unwrap();
    for family in Pattern::ALL.map(|pattern| canvas.paint(pattern)).chunks(3) {
        let first = shares(&family[0]);
        for other in &family[1..] {
            for (colour, share) in shares(other) {
                assert_abs_diff_eq!(share, first[&colour], epsilon = 0.002);
            }
            let pairs = colours(other).iter().zip(colours(&family[0]));
            assert!(4 * pairs.filter(|(a, b)| a != b).count() > other.positions().len());
        }
    }
}

#[test]
fn paint_follows_the_skin_from_half_the_landmarks() {
    let cat = Creature::new(Species::Cat, &Default::default()).unwrap();
    let steps = [Transformation::Rigid, Transformation::Renumber];
    let pose = transform(&cat.pose(3), &steps, 1).unwrap();
    let pairs: Vec<_> = (0..).zip(pose.vertex_map).map(<[u32; 2]>::from).collect();
    let landmarks: Vec<_> = pairs.iter().copied().step_by(2).collect();
    let canvas = Canvas::new(cat.rest()).unwrap();
    let posed = canvas.posed(&pose.mesh, &landmarks).unwrap();
    for pattern in Pattern::ALL {
        let (before, after) = (canvas.paint(pattern), posed.paint(pattern));
        let agrees =
            |&&[a, b]: &&[u32; 2]| colours(&before)[a as usize] == colours(&after)[b as usize];
        let share = pairs.iter().filter(agrees).count() as f64 / pairs.len() as f64;
        assert!(share > 0.9, "{pattern:?}: {share}");
    }
    assert_eq!(canvas.posed(&pose.mesh, &[]).unwrap_err(), Error::NoLandmark);
    assert!(matches!(canvas.posed(&pose.mesh, &[[0, 1 << 20]]), Err(Error::BadLandmark { .. })));
}

#[test]
fn recapturing_is_seeded_and_changes_light_within_its_limits() {
    let ball = primitives::sphere(3);
    let grey = Colouring::Vertex(vec![[100; 3]; ball.positions().len()]);
    let ball = ball.with_colouring(grey).unwrap();
    assert!(colours(&recapture(&ball, 0.0, 1).unwrap()).iter().all(|&rgb| rgb == [100; 3]));
    let copy = recapture(&ball, 1.0, 1).unwrap();
    assert_eq!(copy, recapture(&ball, 1.0, 1).unwrap());
    // 0.72 stops in all are a factor of 1.255 in level.
    assert!(colours(&copy).as_flattened().iter().all(|level| (79..=126).contains(level)));
    assert!(shares(&copy).len() > 1);
    assert_refused(recapture(&ball, f64::NAN, 1), "the strength is NaN");
}

#[test]
fn every_species_is_painted_in_a_pose_of_its_own() {
    let options = PaintedOptions { poses: 2, patterns: vec![Pattern::Spots], ..Default::default() };
    let all = painted_creatures(&options).unwrap();
    assert_eq!(all.len(), 2 * Species::ALL.len());
    for ([first, second], species) in all.as_chunks().0.iter().zip(Species::ALL) {
        let class = format!("{}/spots", species.name());
        assert_eq!([&first.class, &second.class], [&class; 2]);
        assert!(first.name != second.name && first.mesh.positions() != second.mesh.positions());
        assert!(shares(&first.mesh).len() > 1);
    }
}

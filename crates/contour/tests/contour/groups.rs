use std::collections::HashMap;

use approx::assert_relative_eq;
use ndarray::Array2;
use shapeprint_contour::{
    ClassMeans, Contour, Error, Feature, GroupMatching, GroupOptions, Matching, Mean,
};

use crate::{blob, contour, disguised, polar};

fn group(shapes: u64, samples: usize) -> Vec<Contour> {
    (0..shapes).map(|seed| contour(&blob(4, seed), samples, Feature::Combined)).collect()
}

fn matched(contours: &[Contour], consistency: f64) -> GroupMatching {
    let options = GroupOptions { consistency, mirror: false, ..GroupOptions::default() };
    GroupMatching::new(contours, &options).unwrap()
}

type Node = [usize; 3];
const PAIRS: [[usize; 2]; 3] = [[0, 1], [0, 2], [1, 2]];
const SIZES: Node = [5, 7, 6];

/// The least energy from `node` to `end`, by recursion on the first step.
fn cheapest(
    costs: &[Array2<f32>; 3],
    node: Node,
    end: Node,
    known: &mut HashMap<Node, f64>,
) -> f64 {
    if let Some(&energy) = known.get(&node) {
        return energy;
    }
    let onward = (1..8).map(|moves| [0, 1, 2].map(|k| node[k] + (moves >> k & 1)));
    let energies = onward.filter(|next| (0..3).all(|k| next[k] <= end[k])).map(|next| {
        let on_face = |(pair, costs): ([usize; 2], &Array2<f32>)| {
            let cost = |at: Node| f64::from(costs[pair.map(|k| at[k] % SIZES[k])]);
            let [x, y] = pair.map(|k| (next[k] - node[k]) as f64 / SIZES[k] as f64);
            x.hypot(y) * (cost(node) + cost(next)) / 2.0
        };
        PAIRS.into_iter().zip(costs).map(on_face).sum::<f64>() + cheapest(costs, next, end, known)
    });
    let energy = energies.reduce(f64::min).unwrap_or(0.0);
    known.insert(node, energy);
    energy
}

#[test]
fn the_exact_matching_of_three_is_the_cheapest_from_any_node() {
    let contours = SIZES.map(|size| contour(&blob(3, size as u64), size, Feature::Heights));
    let costs = PAIRS.map(|[a, b]| contours[a].costs(&contours[b]).unwrap());
    let energies = ndarray::indices(SIZES).into_iter().map(Node::from).map(|start| {
        cheapest(&costs, start, [0, 1, 2].map(|k| start[k] + SIZES[k]), &mut HashMap::new())
    });
    let exact = GroupMatching::exact(&contours).unwrap().energy();
    assert_relative_eq!(exact, energies.reduce(f64::min).unwrap(), max_relative = 1e-9);
}

#[test]
fn the_exact_matching_is_pairwise_for_two_and_costs_more_for_three() {
    let contours = group(3, 16);
    let pairwise = Matching::unmirrored(&contours[0], &contours[1]).unwrap().energy();
    let exact = GroupMatching::exact(&contours[..2]).unwrap();
    assert_relative_eq!(exact.energy(), pairwise, max_relative = 1e-5);
    let exact = GroupMatching::exact(&contours).unwrap().energy();
    assert!(exact >= matched(&contours, 0.0).energy() - 1e-6);
    assert!(matched(&contours, 100.0).energy() < 1.1 * exact);
    assert!(matches!(GroupMatching::exact(&group(4, 13)), Err(Error::TooManySteps { .. })));
}

#[test]
fn consistency_costs_little_energy_and_is_the_same_on_any_threads() {
    let contours = group(12, 60);
    let independent = matched(&contours, 0.0);
    let [together, again] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| matched(&contours, 100.0))
    });
    assert!(together.inconsistency() < independent.inconsistency() / 20.0);
    assert!((1.0..1.3).contains(&(together.energy() / independent.energy())));
    assert_eq!(again.energy(), together.energy());
}

#[test]
fn a_group_larger_than_its_core_agrees_throughout() {
    let contours = group(45, 40);
    let (independent, together) = (matched(&contours, 0.0), matched(&contours, 100.0));
    assert!(together.inconsistency() < independent.inconsistency() / 10.0);
    // With four like petals, many independent matchings are a quarter turn off the consensus.
    assert!((1.0..1.7).contains(&(together.energy() / independent.energy())));

    // Pairs outside the core too: where a third shape leads, the direct matching passes close by.
    let partners = |a: usize, b: usize| together.cycle(a, b).unwrap().pairs().collect::<Vec<_>>();
    let apart = |a: usize, b: usize| a.abs_diff(b).min(40 - a.abs_diff(b));
    for [a, b, c] in (0..43).map(|first| [first, first + 2, first + 1]) {
        let ([x, y], onward) = (partners(a, b)[0], partners(b, c));
        let z = onward.iter().find(|pair| pair[0] == y).unwrap()[1];
        assert!(partners(a, c).iter().any(|pair| apart(pair[0], x) + apart(pair[1], z) <= 2));
    }
    assert!(together.cycle(0, 45).is_none());
}

#[test]
fn mirror_images_are_found_outside_the_core_too() {
    let is_turned = |k: usize| k.is_multiple_of(3);
    let hand = blob(3, 9);
    let copy =
        |k| disguised(&if is_turned(k) { hand.mirrored() } else { hand.clone() }, 1.0 + k as f64);
    let mean = Mean::of(&(0..30).map(copy).collect::<Vec<_>>()).unwrap();
    assert_eq!(mean.group().is_mirrored(), (0..30).map(is_turned).collect::<Vec<_>>());
}

#[test]
fn the_mean_of_disguised_copies_is_the_shape() {
    let outline = blob(3, 9);
    let copies = [outline.clone(), disguised(&outline.mirrored(), 9.0), disguised(&outline, 0.1)];
    let mean = Mean::of(&copies).unwrap();
    assert_eq!(mean.group().is_mirrored(), [false, true, false]);
    let original = contour(&outline, 100, Feature::Combined);
    assert!(Matching::unmirrored(mean.contour(), &original).unwrap().energy() < 1e-4);
    let medoid = &mean.group().contours()[mean.group().medoid()];
    let points = [mean.outline().points(), medoid.samples()].map(|points| points.as_flattened());
    assert_relative_eq!(points[0], points[1], epsilon = 1e-6);
}

#[test]
fn the_mean_of_a_shallow_and_a_deep_flower_lies_between() {
    let flower = |depth: f64| polar(300, |t| 1.0 + depth * (3.0 * t).cos());
    let mean = Mean::of(&[flower(0.2), flower(0.4)]).unwrap();
    for mean in [mean.contour(), &contour(mean.outline(), 100, Feature::Combined)] {
        let [shallow, middle, deep] = [0.2, 0.3, 0.4].map(|depth| {
            Matching::new(mean, &contour(&flower(depth), 100, Feature::Combined)).unwrap().energy()
        });
        assert!(middle < 0.7 * shallow.min(deep), "{shallow} {middle} {deep}");
    }
}

#[test]
fn class_means_classify_new_shapes_whatever_the_order_of_the_examples() {
    let mut examples: Vec<_> = (0..12).map(|k| (3 + k % 3, blob(3 + k % 3, k.into()))).collect();
    let fit = |examples: &[_]| {
        let examples = examples.iter().map(|(class, outline): &(u32, _)| (*class, outline));
        ClassMeans::fit(examples, &GroupOptions::default())
    };
    let means = fit(&examples).unwrap();
    for petals in 3..6 {
        assert_eq!(*means.rank(&disguised(&blob(petals, 99), 3.0))[0].0, petals);
    }
    examples.reverse();
    assert!(fit(&examples).unwrap().means() == means.means());
    assert_eq!(fit(&[]).unwrap_err(), Error::Empty);
}

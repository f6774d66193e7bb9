use rand::Rng;
use shapeprint_persistence::{
    Error, Norm, WassersteinOptions, bottleneck, hausdorff, wasserstein, without_infinite,
};

use crate::{INFINITY, random};

type Points = [[f64; 2]];

fn step(a: [f64; 2], b: [f64; 2], norm: Norm) -> f64 {
    let (across, up) = ((a[0] - b[0]).abs(), (a[1] - b[1]).abs());
    if norm == Norm::Maximum { across.max(up) } else { across.hypot(up) }
}

fn to_diagonal([birth, death]: [f64; 2], norm: Norm) -> f64 {
    step([0.0; 2], [(death - birth) / 2.0; 2], norm)
}

/// Tries every matching, adding each step to a total with `add`.
fn brute(first: &Points, second: &Points, norm: Norm, add: &dyn Fn(f64, f64) -> f64) -> f64 {
    let Some((&point, rest)) = first.split_first() else {
        return second.iter().map(|&other| to_diagonal(other, norm)).fold(0.0, add);
    };
    let matched = (0..second.len()).map(|place| {
        let mut others = second.to_vec();
        let length = step(point, others.swap_remove(place), norm);
        add(brute(rest, &others, norm, add), length)
    });
    matched.fold(add(brute(rest, second, norm, add), to_diagonal(point, norm)), f64::min)
}

fn check(first: &Points, second: &Points) {
    assert_eq!(bottleneck(first, second), Ok(brute(first, second, Norm::Maximum, &f64::max)));
    let cases = [(1.0, 1e-9), (1.0, 0.3), (2.0, 0.01), (3.5, 1e-6)];
    for ((order, relative_error), norm) in
        cases.into_iter().flat_map(|c| [(c, Norm::Maximum), (c, Norm::Euclidean)])
    {
        let exact =
            brute(first, second, norm, &|sum, step| sum + step.powf(order)).powf(1.0 / order);
        let options = WassersteinOptions { order, norm, relative_error };
        let found = wasserstein(first, second, &options).unwrap();
        let allowed = exact * (1.0 - 1e-13)..=exact * (1.0 + relative_error + 1e-13);
        assert!(allowed.contains(&found), "{found} for {exact}: {options:?} {first:?} {second:?}");
    }
}

/// Whole numbers below `levels`.
fn diagram(count: u64, levels: u32, seed: u64) -> Vec<[f64; 2]> {
    let mut random = random(seed);
    let mut level = || f64::from(random.random_range(0..levels));
    (0..count).map(|_| (level(), level())).map(|(birth, life)| [birth, birth + life]).collect()
}

#[test]
fn small_diagrams_agree_with_every_matching() {
    for seed in 0..300 {
        let levels = [4, 10, 100_000][seed as usize % 3];
        check(&diagram(seed % 5, levels, seed), &diagram(seed / 5 % 6, levels, seed + 1000));
    }
}

#[test]
fn a_huge_death_does_not_swamp_the_other_points() {
    for seed in 0..60 {
        let (mut first, mut second) = (diagram(4, 50, seed), diagram(4, 50, seed + 100));
        first[0][1] = [1e16, 1e40][seed as usize % 2];
        check(&first, &second);
        second[2][1] = first[0][1];
        check(&first, &second);
    }
}

/// Rows and columns are the points and then the other diagram's feet on the diagonal.
fn cost_table(first: &Points, second: &Points) -> Vec<Vec<f64>> {
    let cost = |row: usize, column: usize| match (first.get(row), second.get(column)) {
        (Some(&a), Some(&b)) => step(a, b, Norm::Maximum),
        (Some(&alone), None) | (None, Some(&alone)) => to_diagonal(alone, Norm::Maximum),
        (None, None) => 0.0,
    };
    let size = first.len() + second.len();
    (0..size).map(|row| (0..size).map(|column| cost(row, column)).collect()).collect()
}

fn has_matching(costs: &[Vec<f64>], radius: f64) -> bool {
    fn place(
        row: usize,
        near: &[Vec<usize>],
        owners: &mut [Option<usize>],
        seen: &mut [bool],
    ) -> bool {
        let free = near[row].iter().find(|&&column| owners[column].is_none());
        let freed = free.or_else(|| {
            near[row].iter().find(|&&column| {
                !std::mem::replace(&mut seen[column], true)
                    && place(owners[column].unwrap(), near, owners, seen)
            })
        });
        freed.inspect(|&&column| owners[column] = Some(row)).is_some()
    }
    let size = costs.len();
    let near: Vec<Vec<_>> =
        costs.iter().map(|row| (0..size).filter(|&c| row[c] <= radius).collect()).collect();
    let mut owners = vec![None; size];
    (0..size).all(|row| place(row, &near, &mut owners, &mut vec![false; size]))
}

#[test]
fn large_bottlenecks_are_the_least_radius_with_a_matching() {
    for (seed, levels) in [(0, 12), (1, 60), (2, 1_000_000), (3, 1_000_000)] {
        let (first, second) =
            (diagram(300, levels, seed), diagram(300 - 20 * seed, levels, seed + 9));
        let (found, costs) = (bottleneck(&first, &second).unwrap(), cost_table(&first, &second));
        assert!(has_matching(&costs, found) && !has_matching(&costs, found.next_down()));

        let nearest_in_row =
            (0..first.len()).map(|r| costs[r].iter().copied().fold(INFINITY, f64::min));
        let nearest_in_column =
            (0..second.len()).map(|c| costs.iter().map(|r| r[c]).fold(INFINITY, f64::min));
        assert_eq!(
            hausdorff(&first, &second),
            Ok(nearest_in_row.chain(nearest_in_column).fold(0.0, f64::max))
        );
    }
}

#[test]
fn sliding_a_tall_diagram_costs_the_slide_at_any_scale() {
    for (scale, levels) in [(1.0, 5), (1e-200, 1000), (1e200, 1000)] {
        let tall = |slide: f64| -> Vec<_> {
            let lift = |[b, d]: [f64; 2]| [(b + slide) * scale, (d + 1e4) * scale];
            diagram(400, levels, 0).into_iter().map(lift).collect()
        };
        for order in [1.0, 2.0, 100.0] {
            let options = WassersteinOptions { order, ..Default::default() };
            let found = wasserstein(&tall(0.0), &tall(3.0), &options).unwrap();
            let ratio = found / (3.0 * scale * 400_f64.powf(1.0 / order));
            assert!((1.0 - 1e-9..=1.01).contains(&ratio), "{ratio}");
            assert!((bottleneck(&tall(0.0), &tall(3.0)).unwrap() / scale - 3.0).abs() < 1e-9);
            assert_eq!(wasserstein(&tall(0.0), &tall(0.0), &options), Ok(0.0));
        }
    }
}

#[test]
fn far_apart_copies_of_a_pair_multiply_its_distance() {
    // Enough copies for the search to use its tree, which small diagrams do not.
    const COPIES: u32 = 300;
    for (seed, order) in [(0, 1.0), (1, 2.0)] {
        let pair = [diagram(5, 100, seed), diagram(6, 100, seed + 2)];
        let one = brute(&pair[0], &pair[1], Norm::Maximum, &|sum, step| sum + step.powf(order));
        let [first, second] = pair.map(|points| -> Vec<_> {
            let slides = (0..COPIES).map(|copy| 1000.0 * f64::from(copy));
            slides.flat_map(|slide| points.iter().map(move |p| p.map(|v| v + slide))).collect()
        });
        let options = WassersteinOptions { order, relative_error: 1e-4, ..Default::default() };
        let found = wasserstein(&first, &second, &options).unwrap();
        let ratio = found / (one * f64::from(COPIES)).powf(1.0 / order);
        assert!((1.0 - 1e-12..=1.0001).contains(&ratio), "{ratio}");
    }
}

#[test]
fn infinite_points_match_only_each_other() {
    let sum = |a: &Points, b: &Points| wasserstein(a, b, &Default::default());
    let one = [[0.0, INFINITY], [1.0, 3.0]];
    let two = [[7.0, INFINITY], [0.5, INFINITY]];
    assert_eq!((bottleneck(&one, &two), sum(&one, &two)), (Ok(INFINITY), Ok(INFINITY)));
    assert_eq!(hausdorff(&one, &two), Ok(7.0));
    assert_eq!(bottleneck(&without_infinite(&one), &without_infinite(&two)), Ok(1.0));

    let other_two = [[0.0, INFINITY], [1.0, 3.0], [5.0, INFINITY]];
    assert_eq!((bottleneck(&two, &other_two), sum(&two, &other_two)), (Ok(2.0), Ok(3.5)));
    assert_eq!(bottleneck(&[[0.0, INFINITY]], &[[0.0, -INFINITY]]), Ok(INFINITY));
    assert_eq!(hausdorff(&one, &[]), Ok(INFINITY));
    assert_eq!(sum(&[[-INFINITY, INFINITY]], &[[-INFINITY, INFINITY], [INFINITY; 2]]), Ok(0.0));
}

#[test]
fn nan_and_bad_options_are_refused() {
    let fault = bottleneck(&[], &[[0.0, 1.0], [f64::NAN, 1.0]]).unwrap_err();
    assert!(fault.to_string().starts_with("row 1 of the second diagram holds NaN"));
    assert!(matches!(hausdorff(&[[0.0, f64::MAX]], &[]), Err(Error::BadPoint { row: 0, .. })));
    for (order, relative_error) in [(0.5, 0.1), (f64::NAN, 0.1), (1.0, 0.0), (1.0, f64::NAN)] {
        let options = WassersteinOptions { order, relative_error, ..Default::default() };
        assert!(matches!(wasserstein(&[], &[], &options), Err(Error::BadOption { .. })));
    }
}

use approx::assert_relative_eq;
use ndarray::{Array2, array, s};
use shapeprint_assignment::{
    Candidates, Error, Method, Options, Pairs, Problem, match_graphs, match_points,
    place_facilities,
};
use sprs::CsMat;

use crate::{assert_refused, matched, pairings, random_table};

const METHODS: [Method; 4] = [Method::Spectral, Method::Rrwm, Method::Ipfp, Method::LocalSearch];

fn using(method: Method) -> Options {
    Options { method, ..Options::default() }
}

/// The first `shared` of `points`, turned, shifted and in reverse order, and then stray ones.
fn moved(points: &Array2<f64>, shared: usize, strays: usize) -> Array2<f64> {
    let mut copy = random_table(shared + strays, 2, 99);
    copy.slice_mut(s![..shared;-1, ..]).assign(&points.slice(s![..shared, ..]));
    copy.dot(&array![[0.6, 0.8], [-0.8, 0.6]]) + 7.0
}

fn reversed(count: u32) -> Vec<Option<u32>> {
    (0..count).rev().map(Some).collect()
}

#[test]
fn every_method_recovers_a_moved_copy_at_any_scale() {
    for (method, scale) in METHODS.into_iter().flat_map(|m| [1e-8, 1.0, 1e8].map(|s| (m, s))) {
        let source = random_table(40, 2, 0);
        let target = moved(&source, 40, 0) * scale;
        let found =
            match_points((source * scale).view(), target.view(), 0.01 * scale, &using(method));
        let found = found.unwrap();
        assert_eq!(found.targets, reversed(40), "{method:?}");
        assert_relative_eq!(found.total, 40.0 * 39.0, max_relative = 1e-9);
    }
}

#[test]
fn a_ring_is_matched_to_its_renumbered_copy() {
    let mut ring = Array2::from_elem((12, 12), f64::INFINITY);
    for (node, next) in (0..12).map(|node| (node, (node + 1) % 12)) {
        (ring[[node, next]], ring[[next, node]]) = (1.0 + node as f64, 1.0 + node as f64);
    }
    let found = match_graphs(ring.view(), ring.slice(s![..;-1, ..;-1]), 0.1, &Options::default());
    let found = found.unwrap();
    assert_eq!(found.targets, reversed(12));
    assert_relative_eq!(found.total, 24.0, max_relative = 1e-9);
}

#[test]
fn outliers_on_both_sides_stay_unmatched() {
    let source = random_table(30, 2, 3);
    let options = Options { least_support: 0.6, ..Options::default() };
    let found = match_points(source.view(), moved(&source, 22, 13).view(), 0.01, &options).unwrap();
    assert_eq!(found.targets, [reversed(22), vec![None; 8]].concat());
}

#[test]
fn a_part_is_found_in_the_whole_and_the_whole_covers_the_part() {
    let whole = random_table(45, 2, 4);
    let part = moved(&whole, 15, 0);
    let solve = |a: &Array2<f64>, b: &Array2<f64>| {
        match_points(a.view(), b.view(), 0.005, &Options::default()).unwrap().targets
    };
    assert_eq!(solve(&part, &whole), reversed(15));
    assert_eq!(solve(&whole, &part), [reversed(15), vec![None; 30]].concat());
}

#[test]
fn all_forms_of_the_matrix_are_the_same_problem() {
    // Directed graphs with missing edges, and a shuffled list that lacks some candidates.
    let lengths = |size, seed| {
        random_table(size, size, seed).mapv(|value| if value > 0.8 { f64::INFINITY } else { value })
    };
    let (source, target, width) = (lengths(9, 1), lengths(35, 2), 0.1);
    let list: Vec<[u32; 2]> = (0..280).map(|k| k * 11 % 315).map(|k| [k / 35, k % 35]).collect();
    let dense = Array2::from_shape_fn((280, 280), |(a, b)| {
        let ([i, k], [j, l]) = (list[a].map(|n| n as usize), list[b].map(|n| n as usize));
        let score = (-((source[[i, j]] - target[[k, l]]) / width).powi(2)).exp();
        if i == j || k == l || score.is_nan() { 0.0 } else { score }
    });
    let sparse = CsMat::csc_from_dense(dense.view(), 0.0);
    let callback = |a: usize, b: usize| (dense[[a, b]] + dense[[b, a]]) / 2.0;
    let problem = |pairs| {
        let scores = random_table(280, 1, 3).into_iter().collect();
        Problem::new(Candidates::new(9, 35, list.clone()).unwrap(), scores, pairs).unwrap()
    };
    let reference = problem(Pairs::Dense(dense.view()));
    let expected = reference.leading_eigenvector(50).unwrap();
    for pairs in [
        Pairs::Dense(dense.t()),
        Pairs::Sparse(sparse.view()),
        Pairs::Callback(&callback),
        Pairs::Lengths { source: source.view(), target: target.view(), width },
    ] {
        let problem = problem(pairs);
        let vector = problem.leading_eigenvector(50).unwrap();
        assert_relative_eq!(vector[..], expected[..], max_relative = 2e-4);
        for method in METHODS {
            let found = problem.solve(&using(method)).unwrap();
            let x: Vec<usize> =
                found.pairs().map(|pair| list.iter().position(|&p| p == pair).unwrap()).collect();
            let scores = random_table(280, 1, 3);
            let row = |&a: &usize| scores[[a, 0]] + x.iter().map(|&b| dense[[a, b]]).sum::<f64>();
            assert_relative_eq!(found.total, x.iter().map(row).sum::<f64>(), max_relative = 1e-12);
        }
    }
}

#[test]
fn local_search_finds_the_optimum_of_small_problems_with_negative_scores() {
    for seed in 0..20 {
        let dense = random_table(20, 20, seed) - 0.55;
        let scores = (random_table(20, 1, seed + 100) - 0.5).into_iter().collect();
        let candidates = Candidates::all(4, 5).unwrap();
        let problem = Problem::new(candidates, scores, Pairs::Dense(dense.view())).unwrap();
        let all = pairings(4, 5);
        let best = all.iter().map(|targets| problem.score(targets).unwrap()).fold(0.0, f64::max);
        let options = Options { restarts: 200, ..Options::default() };
        assert_relative_eq!(problem.solve(&options).unwrap().total, best, max_relative = 1e-12);
        let improved = problem.improve(&[None; 4], &options).unwrap();
        assert_relative_eq!(improved.total, best, max_relative = 1e-12);
    }
}

#[test]
fn facilities_are_placed_at_the_least_cost() {
    for seed in 0..10 {
        let mut flows = random_table(5, 5, seed);
        flows.row_mut(2).fill(0.0);
        flows.column_mut(2).fill(0.0);
        let distances = random_table(6, 6, seed + 50);
        let cost = |targets: &Vec<Option<u32>>| -> f64 {
            let row = |[i, k]: [usize; 2]| -> f64 {
                matched(targets).map(|[j, l]| flows[[i, j]] * distances[[k, l]]).sum()
            };
            matched(targets).map(row).sum()
        };
        let complete: Vec<_> = pairings(5, 6).into_iter().filter(|p| !p.contains(&None)).collect();
        for method in METHODS {
            let options = Options { restarts: 100, ..using(method) };
            let found = place_facilities(flows.view(), distances.view(), &options).unwrap();
            assert!(complete.contains(&found.targets));
            assert_relative_eq!(found.total, cost(&found.targets), max_relative = 1e-12);
            if method == Method::LocalSearch {
                let least = complete.iter().map(cost).fold(f64::INFINITY, f64::min);
                assert_relative_eq!(found.total, least, max_relative = 1e-12);
            }
        }
    }
}

/// The full matrix of this problem would take 8 TB.
#[test]
fn graphs_of_a_thousand_nodes_need_no_full_matrix() {
    let (count, weights) = (1000, random_table(1000, 1000, 5));
    let source = Array2::from_shape_fn((count, count), |(i, j)| {
        if i.abs_diff(j) <= 6 { weights[[i.min(j), i.max(j)]] } else { f64::INFINITY }
    });
    let target = source.slice(s![..;-1, ..;-1]);
    let pairs = Pairs::Lengths { source: source.view(), target, width: 0.05 };
    let near = |i: u32| (0..10).map(move |k| [i, (999 - i + 97 * k) % 1000]);
    let candidates = Candidates::new(count, count, (0..1000).flat_map(near).collect()).unwrap();
    let problem = Problem::new(candidates, vec![0.0; 10 * count], pairs).unwrap();
    let options = Options { iterations: 4, ..using(Method::Ipfp) };
    assert_eq!(problem.solve(&options).unwrap().targets, reversed(1000));
}

#[test]
fn threads_do_not_change_the_answer() {
    let (source, target) = (random_table(70, 2, 1), random_table(66, 2, 2));
    let [one, three] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| match_points(source.view(), target.view(), 0.1, &using(Method::Rrwm)))
    });
    assert_eq!(one.unwrap(), three.unwrap());
}

#[test]
fn empty_and_degenerate_sets_are_solved() {
    for method in METHODS {
        for (sources, targets) in [(0, 0), (0, 3), (3, 0), (1, 1), (1, 4), (6, 6)] {
            let [source, target] = [sources, targets].map(|count| Array2::zeros((count, 2)));
            let found = match_points(source.view(), target.view(), 1.0, &using(method)).unwrap();
            let count = sources.min(targets);
            assert_eq!((found.targets.len(), found.pairs().count()), (sources, count));
            assert_eq!(found.total, (count * count - count) as f64);
        }
    }
}

#[test]
fn bad_problems_are_refused() {
    assert!(matches!(Candidates::new(2, 2, vec![[0, 2]]), Err(Error::OutOfRange { .. })));
    let twice = Candidates::new(2, 2, vec![[1, 0], [0, 0], [1, 0]]);
    assert_eq!(twice, Err(Error::RepeatedCandidate { pair: [1, 0] }));
    assert!(matches!(Candidates::all(100_000, 100_000), Err(Error::TooLarge { .. })));

    let candidates = || Candidates::all(2, 2).unwrap();
    let not_a_number = Pairs::Callback(&|_, _| f64::NAN);
    assert_refused(Problem::new(candidates(), vec![0.0; 3], not_a_number), "scores are 3 × 1");
    let problem = Problem::new(candidates(), vec![0.0; 4], not_a_number).unwrap();
    for method in METHODS {
        assert!(matches!(problem.solve(&using(method)), Err(Error::NotFinite { .. })));
    }
    assert_refused(problem.improve(&[Some(0), None], &Options::default()), "finite number");
    assert_eq!(problem.score(&[Some(1), Some(1)]), Err(Error::BadMatch { pair: [1, 1] }));
    assert_eq!(problem.score(&[Some(5), None]), Err(Error::BadMatch { pair: [0, 5] }));

    let (points, options) = (random_table(3, 2, 0), Options::default());
    for width in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(match_points(points.view(), points.view(), width, &options), "width is");
    }
    let (small, large) = (random_table(2, 2, 0), random_table(3, 3, 0));
    assert_refused(place_facilities(large.view(), small.view(), &options), "3 facilities");
    assert_refused(place_facilities((-&small).view(), large.view(), &options), "the flows hold -");
}

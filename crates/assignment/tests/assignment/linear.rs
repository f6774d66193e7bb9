use approx::assert_abs_diff_eq;
use ndarray::{Array2, array};
use shapeprint_assignment::{AuctionOptions, Error, linear_assignment, sparse_assignment};
use sprs::{CsMat, TriMat};

use crate::{assert_refused, matched, pairings, random_table};

fn finite_entries(costs: &Array2<f64>) -> CsMat<f64> {
    let mut entries = TriMat::new(costs.dim());
    for ((row, column), &cost) in costs.indexed_iter().filter(|(_, cost)| cost.is_finite()) {
        entries.add_triplet(row, column, cost);
    }
    entries.to_csr()
}

#[test]
fn both_solvers_agree_with_exhaustive_search() {
    for seed in 0..360 {
        let (rows, columns) = (seed % 6, seed / 6 % 6);
        // Few distinct costs make ties, and some pairs are forbidden.
        let costs = random_table(rows, columns, seed as u64)
            .mapv(|value| if value > 0.7 { f64::INFINITY } else { (value * 10.0).floor() - 3.0 });
        let all = pairings(rows, columns as u32);
        let cost = |targets: &Vec<Option<u32>>| matched(targets).map(|at| costs[at]).sum::<f64>();

        let complete = all.iter().filter(|targets| matched(targets).count() == rows.min(columns));
        let least = complete.map(cost).fold(f64::INFINITY, f64::min);
        match linear_assignment(costs.view()) {
            Ok(found) => {
                assert!(all.contains(&found.targets));
                assert_eq!((found.total, cost(&found.targets)), (least, least));
            }
            Err(error) => assert!(least.is_infinite() && matches!(error, Error::Infeasible { .. })),
        }

        for unmatched in [-5.0, 0.5, 100.0] {
            let with_penalty = |targets: &Vec<Option<u32>>| {
                cost(targets) + unmatched * (rows - matched(targets).count()) as f64
            };
            let options = AuctionOptions::new(unmatched);
            let found = sparse_assignment(finite_entries(&costs).view(), &options).unwrap();
            assert!(all.contains(&found.targets));
            assert_eq!(found.total, cost(&found.targets));
            let least = all.iter().map(with_penalty).fold(f64::INFINITY, f64::min);
            assert_eq!(with_penalty(&found.targets), least, "seed {seed}");
        }
    }
}

#[test]
fn the_auction_agrees_with_shortest_paths_at_any_scale() {
    for (rows, columns, scale) in [(150, 150, 1.0), (90, 140, 1e-30), (140, 90, 1e30)] {
        let costs = random_table(rows, columns, 1) * scale;
        let exact = linear_assignment(costs.view()).unwrap();
        let options = AuctionOptions::new(100.0 * scale);
        let auction = sparse_assignment(finite_entries(&costs).to_csc().view(), &options).unwrap();
        assert_eq!(auction.targets, exact.targets);
        assert_abs_diff_eq!(auction.total / scale, exact.total / scale, epsilon = 1e-9);
    }
}

#[test]
fn products_are_least_in_opposite_orders() {
    let costs = Array2::from_shape_fn((70, 70), |(row, column)| (row * column) as f64);
    let reversed: Vec<_> = (0..70).rev().map(Some).collect();
    assert_eq!(linear_assignment(costs.view()).unwrap().targets, reversed);
}

#[test]
fn bad_costs_are_named() {
    for bad in [f64::NAN, f64::NEG_INFINITY, 1e300] {
        assert_refused(linear_assignment(array![[0.0, 1.0], [bad, 2.0]].view()), "row 1, column 0");
    }
    let costs = finite_entries(&array![[1.0]]);
    let with = |options| sparse_assignment(costs.view(), &options);
    assert_refused(with(AuctionOptions::new(f64::INFINITY)), "unmatched_cost is inf");
    assert_refused(
        with(AuctionOptions { tolerance: 0.0, ..AuctionOptions::new(2.0) }),
        "tolerance is 0",
    );
}

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ndarray::Axis;
use shapeprint_vectors::{Error, Metric, Neighbour, NeighbourGraph, Scanner};

use crate::{random_rows, with_threads};

/// Coarse coordinates, so that ties and copies are common.
fn points(numbers: &[usize]) -> Scanner<'static> {
    let rows = random_rows(400, 3, 1).mapv(|x| (x * 4.0).round());
    Scanner::new(rows.select(Axis(0), numbers), Metric::Manhattan).unwrap()
}

fn counted<'a>(rows: &'a Scanner, calls: &'a AtomicUsize) -> impl Fn(u32, u32) -> f32 + Sync + 'a {
    |a, b| {
        assert!(a < b);
        calls.fetch_add(1, Relaxed);
        Metric::Manhattan.distance(rows.row(a), rows.row(b))
    }
}

#[test]
fn both_builders_list_the_nearest_others() {
    for items in [0, 1, 2, 6, 300] {
        let (rows, calls) = (points(&Vec::from_iter(0..items)), AtomicUsize::new(0));
        let graph = NeighbourGraph::of_rows(&rows, 5).unwrap();
        assert_eq!(graph, NeighbourGraph::of_distances(items as u32, 5, counted(&rows, &calls)));
        assert_eq!(calls.into_inner(), items * items.saturating_sub(1) / 2);
        for item in 0..items as u32 {
            let mut others = rows.nearest(rows.row(item), items).unwrap();
            others.retain(|other| other.index != item);
            assert_eq!(graph.neighbours(item), &others[..others.len().min(5)]);
        }
    }
}

#[test]
fn an_update_equals_a_rebuild_and_costs_less() {
    let without = |gone: &[usize]| (0..400).filter(|i| !gone.contains(i)).collect::<Vec<_>>();
    let changes = [
        (without(&[]), without(&[]), 0),
        (without(&[17, 250]), without(&[]), 2 * 400),
        (without(&[3]), without(&[99, 399]), 30 * 400),
        (vec![4, 9], without(&[]), 400 * 399 / 2),
        (without(&[]), vec![4, 9, 11], 3),
    ];
    for (before, after, most_calls) in changes {
        let (rows, calls) = (points(&after), AtomicUsize::new(0));
        let source = |point| before.binary_search(point).ok().map(|place| place as u32);
        let sources: Vec<_> = after.iter().map(source).collect();
        let old = NeighbourGraph::of_rows(&points(&before), 5).unwrap();
        assert_eq!(
            old.updated(&sources, counted(&rows, &calls)),
            NeighbourGraph::of_rows(&rows, 5).unwrap()
        );
        assert!(calls.into_inner() <= most_calls);
    }
}

#[test]
fn stored_lists_are_checked() {
    let graph = NeighbourGraph::of_rows(&points(&[0, 1, 2, 3]), 2).unwrap();
    let restore = |lists: &[Neighbour]| NeighbourGraph::from_lists(4, 2, lists.into());
    assert_eq!(restore(graph.lists()).as_ref(), Ok(&graph));
    assert!(matches!(restore(&graph.lists()[1..]), Err(Error::Mismatch { found: 7, .. })));
    let damages: [fn(&mut [Neighbour]); 4] = [
        |lists| lists[2].index = 1,
        |lists| lists[2].index = 4,
        |lists| lists[3].distance = f32::NAN,
        |lists| lists.swap(2, 3),
    ];
    for damage in damages {
        let mut lists = graph.lists().to_vec();
        damage(&mut lists);
        assert!(restore(&lists).unwrap_err().to_string().starts_with("the neighbours of item 1 "));
    }
}

#[test]
fn descent_finds_nearly_every_neighbour_in_a_fraction_of_the_pairs() {
    let rows = Scanner::new(random_rows(8000, 10, 2), Metric::Manhattan).unwrap();
    let calls = AtomicUsize::new(0);
    let found = NeighbourGraph::approximate(8000, 24, counted(&rows, &calls));
    let exact = NeighbourGraph::of_rows(&rows, 24).unwrap();
    let is_true = |item, other: &Neighbour| exact.neighbours(item).contains(other);
    let hits = (0..8000).map(|i| found.neighbours(i).iter().filter(|n| is_true(i, n)).count());
    let (recall, calls) = (hits.sum::<usize>() as f64 / (8000.0 * 24.0), calls.into_inner() / 8000);
    assert!(recall > 0.99 && calls < 2000, "recall {recall} after {calls} calls for each item");
    assert_eq!(NeighbourGraph::from_lists(8000, 24, found.lists().into()), Ok(found));
}

#[test]
fn descent_is_exact_on_a_few_items_and_the_same_at_any_thread_count() {
    let descend = |rows: &Scanner| {
        NeighbourGraph::approximate(rows.len() as u32, 5, counted(rows, &AtomicUsize::new(0)))
    };
    for items in [0, 1, 2, 6] {
        let rows = points(&Vec::from_iter(0..items));
        assert_eq!(descend(&rows), NeighbourGraph::of_rows(&rows, 5).unwrap());
    }
    let rows = points(&Vec::from_iter(0..400));
    assert_eq!(with_threads(1, || descend(&rows)), with_threads(3, || descend(&rows)));
}

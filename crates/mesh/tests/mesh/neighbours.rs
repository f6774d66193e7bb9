use shapeprint_mesh::{KdTree, Point, nearest_neighbours, primitives::square};

use crate::shapes::{placed, random, random_vector};

fn by_distance(points: &[Point], query: &Point) -> Vec<u32> {
    let mut order: Vec<u32> = (0..points.len() as u32).collect();
    order.sort_by_key(|&i| (points[i as usize] - query).norm_squared().to_bits());
    order
}

#[test]
fn neighbours_agree_with_brute_force_including_ties() {
    let mut random = random(1);
    let scattered: Vec<Point> = (0..600).map(|_| random_vector(&mut random).into()).collect();
    let clouds = [
        scattered.iter().map(|p| p.map(f64::round)).collect(),
        scattered.iter().map(|p| Point::new(p.x, 0.0, 0.0)).collect(),
        square(16).positions().to_vec(),
        placed(&square(16), (1.0, 5e6)).positions().to_vec(),
        scattered[..5].to_vec(),
        scattered[..1].to_vec(),
        scattered,
    ];
    for (points, k) in clouds.iter().flat_map(|points| [0, 1, 7, 30, 200].map(|k| (points, k))) {
        let (tree, neighbours) = (KdTree::new(points), nearest_neighbours(points, k));
        for (i, point) in points.iter().enumerate() {
            let others = by_distance(points, point).into_iter().filter(|&j| j as usize != i);
            assert_eq!(neighbours.of(i), others.take(k).collect::<Vec<_>>());
        }
        let query = points[0] + random_vector(&mut random);
        assert_eq!(tree.k_nearest(&query, k), by_distance(points, &query)[..k.min(points.len())]);
    }
}

#[test]
fn a_heap_of_identical_points_gives_the_lowest_numbers() {
    let neighbours = nearest_neighbours(&vec![Point::origin(); 200_000], 3);
    assert_eq!((neighbours.of(1), neighbours.of(199_999)), (&[0, 2, 3][..], &[0, 1, 2][..]));
}

#[test]
fn no_points_have_no_nearest() {
    assert_eq!(KdTree::new(&[]).nearest(&Point::origin()), None);
    assert_eq!(nearest_neighbours(&[], 4).per_point(), 0);
}

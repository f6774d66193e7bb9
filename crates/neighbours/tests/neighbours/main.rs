//! Atlases against brute force.

use std::fs;

use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_neighbours::{
    Atlas, CandidateVector, Earlier, Rows, SectionWriter, Sections, Space, Stage,
};
use shapeprint_vectors::{Metric, Neighbour, NeighbourGraph, nearest_of};

/// Clusters of `size` points each, one after another.
fn clusters(count: usize, size: usize, length: usize, spread: f32) -> Vec<Vec<f32>> {
    let (mut random, mut points) = (Pcg64::seed_from_u64(7), Vec::new());
    for _ in 0..count {
        let centre: Vec<f32> = (0..length).map(|_| random.random()).collect();
        let mut point = || centre.iter().map(|x| x + spread * random.random::<f32>()).collect();
        points.extend((0..size).map(|_| point()));
    }
    points
}

fn build(points: &[Vec<f32>], space: &dyn Space, earlier: Earlier) -> (Rows<f32>, Atlas) {
    let rows = points.iter().cloned().collect();
    let atlas = Atlas::new(&rows, space, earlier, &|_| {}).unwrap();
    (rows, atlas)
}

/// The share of the true ten nearest that searches find, and of the true 24 that lists hold.
fn recalls((rows, atlas): &(Rows<f32>, Atlas), space: &dyn Space) -> [f64; 2] {
    let (items, mut found) = (rows.len() as u32, [0; 2]);
    for item in (0..40).map(|step| step * items / 40) {
        let query = rows.row(item);
        let truth = nearest_of((0..items).map(|other| space.distance(query, rows.row(other))), 25);
        let right = |found: &[Neighbour], last: usize| {
            let is_exact = |n: &Neighbour| n.distance == space.distance(query, rows.row(n.index));
            assert!(found.is_sorted_by(|a, b| a < b) && found.iter().all(is_exact));
            found.iter().filter(|other| other.distance <= truth[last].distance).count()
        };
        found[0] += right(&atlas.nearest(rows, space, query, None, 10), 9);
        found[1] += right(atlas.neighbours(item), 24);
    }
    [found[0] as f64 / 400.0, found[1] as f64 / 960.0]
}

#[test]
fn awkward_collections_are_searched_as_well_as_plain_ones() {
    let scaled = |factor: f32| {
        let scale = |point: Vec<f32>| point.iter().map(|x| x * factor).collect();
        clusters(10, 60, 5, 0.3).into_iter().map(scale).collect::<Vec<_>>()
    };
    let collections = [
        ("sorted clusters, longer than a code", clusters(40, 40, 150, 0.2)),
        ("clusters that codes cannot resolve", clusters(20, 40, 8, 1e-4)),
        ("a remote outlier", [scaled(1.0), vec![vec![1e9; 5]]].concat()),
        ("tiny", scaled(1e-20)),
        ("huge", scaled(1e20)),
        ("all equal", vec![vec![3.0; 4]; 300]),
        ("a line", (0..900_u16).map(|x| vec![f32::from(x)]).collect()),
    ];
    for (name, points) in collections {
        for metric in [Metric::Euclidean, Metric::Manhattan] {
            let found = recalls(&build(&points, &metric, Earlier::default()), &metric);
            assert!(found.iter().all(|&recall| recall >= 0.97), "{name}, {metric:?}: {found:?}");
        }
    }
}

#[test]
fn thousands_that_share_a_code_are_all_measured() {
    let points = [clusters(1, 4000, 24, 1e-5), clusters(100, 1, 24, 0.0)].concat();
    let metric = Metric::Euclidean;
    assert_eq!(recalls(&build(&points, &metric, Earlier::default()), &metric)[0], 1.0);
}

/// Two points, of which the nearer pair counts. Their guides lack a coordinate.
struct EitherHalf;

impl Space for EitherHalf {
    fn distance(&self, a: &[f32], b: &[f32]) -> f32 {
        let halves = a.chunks(4).zip(b.chunks(4));
        halves.map(|(a, b)| Metric::Euclidean.distance(a, b)).fold(f32::INFINITY, f32::min)
    }

    fn candidate_vectors(&self, row: &[f32]) -> Vec<CandidateVector> {
        let guide =
            |(aspect, half): (usize, &[f32])| CandidateVector { aspect, numbers: half[..3].into() };
        row.chunks(4).enumerate().map(guide).collect()
    }
}

#[test]
fn several_rough_guides_lead_to_the_nearest_by_a_distance_that_is_no_metric() {
    let mut points = clusters(1, 1500, 8, 1.0);
    points.iter_mut().step_by(3).for_each(|point| point.truncate(4));
    let found = recalls(&build(&points, &EitherHalf, Earlier::default()), &EitherHalf);
    assert!(found.iter().all(|&recall| recall >= 0.97), "{found:?}");
}

#[test]
fn a_changed_collection_is_linked_in_proportion_to_the_change() {
    let (points, metric) = (clusters(22, 50, 6, 0.2), Metric::Euclidean);
    let (_, old) = build(&points[..1050], &metric, Earlier::default());
    let graph = NeighbourGraph::from_lists(1050, 24, old.lists().into()).unwrap();
    // One cluster and a bit leave, and a new one comes.
    let sources: Vec<_> = (55..1100).map(|item| (item < 1050).then_some(item)).collect();
    let earlier = Earlier { atlas: Some(&old), lists: Some((&graph, &sources)) };
    let (rows, steps) = (points[55..].iter().cloned().collect(), std::cell::Cell::new(0));
    let count =
        |stage| steps.update(|sum| if let Stage::Done(more) = stage { sum + more } else { sum });
    let atlas = Atlas::new(&rows, &metric, earlier, &count).unwrap();
    assert!((150..400).contains(&steps.get()), "{steps:?}");
    assert!(NeighbourGraph::from_lists(1045, 24, atlas.lists().into()).is_ok());
    assert!(recalls(&(rows, atlas), &metric).iter().all(|&recall| recall >= 0.99));
}

#[test]
fn amendments_are_searched_like_the_rest_and_saved_apart() {
    let (mut points, metric) = (clusters(41, 60, 6, 0.2), Metric::Euclidean);
    let mut later = points.split_off(2400);
    // A copy shares its original's node.
    later[0] = points[500].clone();
    let (rows, mut atlas) = build(&points, &metric, Earlier::default());
    let folder = tempfile::tempdir().unwrap();
    let mut gone = Vec::new();
    for (round, removed) in [&[7, 8][..], &[], &[2401, 500]].into_iter().enumerate() {
        let added = &later[6 * round..][..6];
        let new = added.iter().cloned().collect();
        let amended = atlas.amended(&rows, &metric, &new, removed, &|_| {}).unwrap().unwrap();
        points.extend_from_slice(added);
        gone.extend_from_slice(removed);
        let present = || (0..points.len() as u32).filter(|item| !gone.contains(item));
        let has_changed = |&item: &u32| atlas.neighbours(item) != amended.atlas.neighbours(item);
        assert_eq!(present().filter(has_changed).collect::<Vec<_>>(), amended.relisted);
        assert!(
            (6..150).contains(&amended.relisted.len()) && amended.atlas.lists() == atlas.lists()
        );

        let path = folder.path().join(round.to_string());
        let mut out = SectionWriter::new(fs::File::create(&path).unwrap());
        amended.atlas.save(&mut out).unwrap();
        amended.atlas.save_amendments(&mut out).and_then(|()| out.finish()).unwrap();
        // SAFETY: nothing else knows of the file.
        let mut file = unsafe { Sections::open(&path) }.unwrap();
        atlas = Atlas::load(&mut file).unwrap().load_amendments(&mut file).unwrap();

        let mut wrong_lists = 0;
        for item in amended.relisted {
            let query = atlas.row(&rows, item);
            let measure = |index| {
                let distance = metric.distance(query, &points[index as usize]);
                Neighbour { index, distance }
            };
            let mut truth: Vec<_> = present().map(measure).collect();
            truth.sort_unstable();
            assert_eq!(atlas.nearest(&rows, &metric, query, None, 5), truth[..5]);
            truth.retain(|other| other.index != item);
            wrong_lists += usize::from(atlas.neighbours(item) != &truth[..24]);
        }
        assert!(wrong_lists <= 6, "{wrong_lists}");
    }
    let beyond_a_hundredth = [1, 2, 3];
    let amended = atlas.amended(&rows, &metric, &Rows::default(), &beyond_a_hundredth, &|_| {});
    assert!(amended.unwrap().is_none());
}

#[test]
fn a_new_aspect_calls_for_a_new_atlas() {
    let (rows, atlas) = build(&clusters(1, 200, 4, 1.0), &EitherHalf, Earlier::default());
    let amended = |length| {
        let added = [vec![0.5; length]].into_iter().collect();
        atlas.amended(&rows, &EitherHalf, &added, &[], &|_| {}).unwrap()
    };
    assert!(amended(4).is_some() && amended(8).is_none());
}

#[test]
fn the_smallest_collections_list_all_others() {
    for count in 0..4 {
        let (rows, atlas) =
            build(&clusters(1, count, 3, 1.0), &Metric::Euclidean, Earlier::default());
        assert_eq!(atlas.lists().len(), count * count.saturating_sub(1));
        assert_eq!(atlas.nearest(&rows, &Metric::Euclidean, &[0.0; 3], None, 9).len(), count);
    }
}

#[test]
fn files_are_equal_at_any_thread_count_and_damage_causes_no_panic() {
    let (points, metric) = (clusters(10, 90, 6, 0.5), Metric::Euclidean);
    let [bytes, again] = [1, 3].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let (rows, atlas) = pool.install(|| build(&points, &metric, Earlier::default()));
        let mut bytes = Vec::new();
        let mut out = SectionWriter::new(&mut bytes);
        out.rows(&rows).and_then(|()| atlas.save(&mut out)).and_then(|()| out.finish()).unwrap();
        bytes
    });
    assert!(bytes == again);

    let folder = tempfile::tempdir().unwrap();
    let map = |contents: &[u8]| {
        let file = tempfile::NamedTempFile::new_in(&folder).unwrap();
        fs::write(&file, contents).unwrap();
        // SAFETY: nothing else knows of the file.
        let mut sections = unsafe { Sections::open(file.path()) }?;
        assert_eq!(sections.is_intact(), contents == bytes);
        sections.rows().zip(Atlas::load(&mut sections))
    };
    assert!(recalls(&map(&bytes).unwrap(), &metric)[0] >= 0.99);
    assert!(map(&bytes[..bytes.len() - 8]).is_none() && map(&[]).is_none());
    let mut opened = 0;
    for part in 0..40 {
        let mut damaged = bytes.clone();
        damaged[part * bytes.len() / 40..][..bytes.len() / 40].fill(0x7f);
        if let Some((rows, atlas)) = map(&damaged) {
            let found = atlas.nearest(&rows, &metric, &points[0], None, 50);
            assert!(found.iter().all(|other| other.index < 900));
            opened += 1;
        }
    }
    assert!(opened > 20, "{opened}");
}

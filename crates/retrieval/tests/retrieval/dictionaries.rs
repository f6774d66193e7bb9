//! The supervised dictionary, from labelled files to people that it has not seen in these poses.

use shapeprint_eval::Labels;
use shapeprint_retrieval::{
    AnyMethod, UpdateOptions,
    methods::{Quantised, Sparse, SparseSupervised},
};
use shapeprint_samples::{FigureOptions, figures};

use crate::collection::*;

#[test]
fn supervision_at_least_halves_the_error_of_quantisation_on_new_poses() {
    let options =
        FigureOptions { individuals: 10, poses: 8, variation: 0.06, seed: 7, ..Default::default() };
    let (collection, mut pairs) = (Collection::empty(), Vec::new());
    for (number, figure) in figures(&options).unwrap().into_iter().enumerate() {
        let half = collection.path(["seen", "unseen"][number % 2]);
        std::fs::create_dir_all(&half).unwrap();
        shapeprint_mesh_io::write(half.join(format!("{number}.ply")), &figure.mesh).unwrap();
        pairs.push((format!("{number}.ply"), figure.individual.to_string()));
    }
    let labels = Labels::from_pairs(pairs);
    let error = |method: AnyMethod| {
        let [mut lender, mut index] = ["lender", "borrower"]
            .map(|role| collection.index_at(&format!("{} {role}", method.name())));
        let options = UpdateOptions { labels: Some(&labels), ..using(method) };
        lender.update(&[collection.path("seen")], &options).unwrap();
        index.borrow_model(&lender, None).unwrap();
        assert!(
            index
                .update(&[collection.path("unseen")], &Default::default())
                .unwrap()
                .fitted
                .is_empty()
        );
        let searcher = index.searcher(None).unwrap();
        let evaluation = searcher.evaluate(&searcher.match_labels(&labels).truth, || {}).unwrap();
        1.0 - evaluation.micro.scores.average_precision
    };
    let start = Sparse { atoms: 48, ..Sparse::default() };
    let quantised = error(AnyMethod::new(Quantised(start.clone())));
    let supervised = error(AnyMethod::new(SparseSupervised { start, batches: 150 }));
    assert!(supervised < quantised / 2.0, "{supervised} against {quantised}");
}

//! The sparse methods of `match`.

use shapeprint_samples::{Creature, Species};

use crate::folder::Folder;

#[test]
fn each_sparse_method_matches_poses_and_refuses_the_options_of_others() {
    let (folder, cat) = (Folder::new(), Creature::new(Species::Cat, &Default::default()).unwrap());
    folder.add("a.off", &cat.pose(1));
    folder.add("b.off", &cat.pose(2));
    let identity = (0..cat.rest().positions().len()).map(|vertex| format!("{vertex}\n"));
    folder.write("truth.txt", &identity.collect::<String>());
    for method in ["spectral", "ransac --trials 16 --seed 1", "planned --distances plain"] {
        folder.run(&format!("match a.off b.off -o map.txt --method {method}"));
        let scores = folder.json("eval-map a.off b.off map.txt --truth truth.txt");
        assert!(scores["mean_error"].as_f64().unwrap() < 0.05, "{method}: {scores}");
    }
    folder.refuses(2, "match a.off b.off --method planned --bijective", "elastic");
    folder.refuses(2, "match a.off b.off --trials 3", "planned");
}

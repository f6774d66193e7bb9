//! The classification files of the Princeton Shape Benchmark.

use shapeprint_eval::Labels;

const CLA: &str = "PSB 1\n3 3\n\nseat 0 0\n\nchair seat 2\n7\n3\n\n-1 0 1\n5\n";

#[test]
fn a_cla_file_keeps_its_order_and_hierarchy() {
    let labels = Labels::parse(CLA, "a.txt").unwrap();
    assert_eq!(crate::labels::pairs(&labels), [("7", "chair"), ("3", "chair"), ("5", "-1")]);
    assert_eq!(labels.categories()[1].parent, Some(0));
    assert_eq!(labels.to_cla().unwrap(), CLA);
    assert_eq!(
        Labels::parse(&CLA.replace('\n', "\r").replace("PSB", "psb"), "a.CLA").unwrap(),
        labels
    );
}

#[test]
fn a_faulty_cla_file_is_refused_with_its_line() {
    for (from, to, expected) in [
        ("PSB 1", "OFF 1", "line 1: expected the word PSB"),
        ("PSB 1", "PSB 2", "line 1: version 2"),
        ("3 3", "4 3", "line 2: 4 categories are declared, but the file has 3"),
        ("3 3", "3 99999999999", "line 2: 99999999999 models"),
        ("chair seat", "chair sofa", "line 6: category \"chair\" has parent \"sofa\""),
        ("chair seat", "seat seat", "line 6: category \"seat\" is defined twice"),
        ("seat 2", "seat two", "line 6: expected the size of category \"chair\""),
        ("0 1\n5", "0 1\n7", "line 11: model \"7\" is already on line 7"),
        ("0 1\n5", "0 99999999999\n5", "line 11: the file ends before a model"),
    ] {
        let message = Labels::parse(&CLA.replace(from, to), "a.cla").unwrap_err().to_string();
        assert!(message.starts_with(&format!("a.cla: {expected}")), "{message}");
    }
}

#[test]
fn names_with_spaces_survive_a_cla_file() {
    let names = ["my cup.off", "b.off", "c.off"];
    let labels = Labels::from_pairs(names.into_iter().zip(["tea cup", "vase", "tea cup"]));
    let again = Labels::parse(&labels.to_cla().unwrap(), "a.cla").unwrap();
    assert_eq!(again.match_names(&names).truth.shapes(), [0, 2, 1]);
    assert!(Labels::from_pairs([("a", "x y"), ("b", "x_y")]).to_cla().is_err());
}

#[test]
#[ignore = "needs SHAPEPRINT_DATA"]
fn the_princeton_classifications_find_their_models() {
    let data = std::path::PathBuf::from(std::env::var("SHAPEPRINT_DATA").unwrap());
    let names: Vec<_> = (0..=1814).map(|id| format!("db/{}/m{id}/m{id}.off", id / 100)).collect();
    for file in ["base/test", "base/train", "coarse1/coarse1Test", "coarse2/coarse2Train"] {
        let labels = Labels::read(data.join(format!("psb/classification/v1/{file}.cla"))).unwrap();
        let ids: Vec<usize> = labels.entries().iter().map(|l| l.name.parse().unwrap()).collect();
        assert_eq!(ids.len(), 907);
        assert_eq!(labels.match_names(&names).truth.shapes(), ids);
    }
}

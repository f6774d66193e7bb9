//! The methods `views` and `joint`, with a tiny network of random weights.

#[path = "../../../embedding/tests/embedding/tiny.rs"]
mod tiny;

use std::fs;

use image::{DynamicImage, ImageEncoder, RgbaImage, codecs::png::PngEncoder, imageops};
use shapeprint_embedding::draw_views;

use crate::folder::Folder;

/// Four shapes, a network in `net`, and a picture of a ring.
fn prepared() -> (Folder, RgbaImage) {
    let folder = Folder::with_shapes(4);
    tiny::write_network(&folder.path("net"), 0, false);
    let ring = folder.shape("shapes/ring/m1.off");
    let picture = DynamicImage::from(draw_views(&ring).unwrap().remove(4)).into_rgba8();
    picture.save(folder.path("ring.png")).unwrap();
    (folder, picture)
}

fn first(folder: &Folder, arguments: &str) -> String {
    folder.json(&format!("search {arguments}"))[0]["name"].as_str().unwrap().into()
}

#[test]
fn pictures_find_shapes_and_shapes_find_pictures() {
    let (folder, picture) = prepared();
    for method in ["views", "joint"] {
        folder.run(&format!("index shapes -o {method} --method {method} --network net"));
        assert!(first(&folder, &format!("{method} ring.png")).starts_with("ring/"), "{method}");
    }

    // Stored on its side, with the EXIF orientation that says to turn it clockwise.
    let (sideways, mut bytes) = (imageops::rotate270(&picture), Vec::new());
    let mut encoder = PngEncoder::new(&mut bytes);
    let exif = b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0";
    encoder.set_exif_metadata(exif.into()).unwrap();
    DynamicImage::from(sideways).write_with_encoder(encoder).unwrap();
    fs::write(folder.path("turned.PNG"), bytes).unwrap();
    assert_eq!(folder.run("search views turned.PNG"), folder.run("search views ring.png"));
    assert_eq!(
        folder.run("search views ring.png --rerank none"),
        folder.run("search views ring.png")
    );

    // Naming the method again keeps its network.
    picture.save(folder.path("shapes/ring.png")).unwrap();
    let ball = folder.shape("shapes/ball/m0.off");
    draw_views(&ball).unwrap()[4].save(folder.path("shapes/ball.jpg")).unwrap();
    RgbaImage::new(9, 9).save(folder.path("shapes/blank.png")).unwrap();
    let report = folder.json("index shapes -o views --method views --images");
    assert_eq!(report["added"], 2);
    assert!(report["skipped"][0]["message"].as_str().unwrap().contains("blank"));
    assert_eq!(first(&folder, "views ring/m3.off --only images"), "ring.png");
    assert_eq!(first(&folder, "views ball/m2.off --only images"), "ball.jpg");
}

#[test]
fn an_index_of_pictures_alone_is_never_reranked() {
    let (folder, picture) = prepared();
    imageops::rotate90(&picture).save(folder.path("turned.png")).unwrap();
    fs::create_dir(folder.path("pictures")).unwrap();
    for name in ["ring.png", "turned.png"] {
        fs::rename(folder.path(name), folder.path("pictures").join(name)).unwrap();
    }
    let index = "index pictures -o i --method views --network net";
    folder.refuses(1, index, "only with --images");
    folder.run(&format!("{index} --images"));
    let search = "search i shapes/ring/m1.off";
    assert_eq!(folder.run(search), folder.run(&format!("{search} --rerank none")));
    folder.write("photo.WebP", "RIFF");
    folder.refuses(1, "search i photo.WebP", "save it as PNG or JPEG");
}

#[test]
fn the_network_and_the_precision_each_outlive_a_change_of_the_other() {
    let (folder, _) = prepared();
    let hits_after = |index: &str, options: &str| {
        let mut command =
            folder.command(&format!("index shapes -o {index} --method views {options}"));
        assert!(command.env("HF_HUB_OFFLINE", "1").output().unwrap().status.success(), "{options}");
        folder.json(&format!("search {index} ring.png"))
    };
    let floats = hits_after("both", "--network net --precision float32");
    assert_ne!(hits_after("i", "--network net"), floats);
    assert_eq!(hits_after("i", "--precision float32"), floats);
    assert_eq!(hits_after("i", "--network net"), floats);
}

#[test]
fn duplicates_does_not_count_pictures_as_compared() {
    let (folder, picture) = prepared();
    picture.save(folder.path("shapes/ring.png")).unwrap();
    folder.run("index shapes -o i --method views --network net --images");
    let (_, notes) = folder.expect(0, "duplicates i");
    assert!(notes.contains("1 file left out") && notes.contains("among 4 files"), "{notes}");
    folder.run("index ring.png -o pictures --method views --network net --images");
    folder.refuses(1, "duplicates pictures", "it holds none");
}

#[test]
fn distances_leaves_out_pictures_for_a_method_of_surfaces() {
    let (folder, picture) = prepared();
    picture.save(folder.path("shapes/ring/picture.png")).unwrap();
    folder.run("index shapes -o i --method views --network net --images");
    folder.run("index shapes -o i --method d2");
    assert!(folder.expect(0, "distances i -o d.npy").1.contains("1 shape of a kind"));
    folder.run("distances i -o d.csv");
    assert_eq!(folder.text("d.csv").lines().count(), 1 + 4);
    assert!(!folder.text("d.csv").contains("inf"));
}

#[test]
fn eval_says_when_the_model_has_seen_the_labels() {
    let (folder, _) = prepared();
    folder.write("one.csv", "m0,ball\n");
    folder.write("all.csv", "m0,one\nm1,one\nm2,one\nm3,other\n");
    let remarks = || folder.expect(0, "eval i --labels all.csv").1;
    folder.run("index shapes -o i --method views --network net --labels one.csv");
    assert!(!remarks().contains("flatters"));
    folder.run("index shapes -o i --labels all.csv");
    assert!(remarks().contains("labels of 4 scored shapes, which flatters"));
}

#[test]
fn a_missing_or_changed_network_is_one_clear_error() {
    let (folder, _) = prepared();
    let mut command = folder.command("index shapes -o i --method views");
    let output = command.env("HF_HUB_OFFLINE", "1").env("HF_HUB_CACHE", "empty").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), errors.lines().count()), (Some(1), 1), "{errors}");
    assert!(errors.contains("facebook/dinov2-small is not in empty"), "{errors}");
    folder.refuses(1, "index shapes -o i --method views --network nett", "neither a folder nor");
    folder.refuses(1, "index shapes -o i --method views --network shapes", "config.json");
    folder.refuses(2, "index shapes -o i --method rigid --network net", "for --method views");
    assert!(!folder.path("i").exists());

    folder.write("labels.csv", "m0,ball\nm1,ring\nm2,ball\nm3,ring\n");
    folder.run("index shapes -o i --method views --network net --labels labels.csv");
    tiny::write_network(&folder.path("net"), 1, false);
    folder.refuses(1, "search i ring.png", "not those that the model was fitted with");
    fs::remove_dir_all(folder.path("net")).unwrap();
    folder.refuses(1, "search i ring.png", "method views cannot start");
    assert_eq!(folder.json("search i ring/m1.off")[1]["name"], "ring/m3.off");
}

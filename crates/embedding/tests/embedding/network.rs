use std::{fs, path::Path};

use approx::assert_abs_diff_eq;
use image::{Rgb, RgbImage};
use ndarray::{Array2, ArrayView1};
use shapeprint_embedding::{DEFAULT_NETWORK, Error, Hub, Network, Patches, Precision};
use tempfile::tempdir;

use crate::{on_threads, tiny::write_network, tiny_network};

/// 4 × 20 patches, so position embeddings shrink along one axis and grow along the other.
fn stripes() -> RgbImage {
    RgbImage::from_fn(280, 56, stripe)
}

fn stripe(x: u32, y: u32) -> Rgb<u8> {
    Rgb([x * 3 + y * 5, x * y, x + 7 * y].map(|sum| sum as u8))
}

fn tokens(folder: &Path, precision: Precision) -> Array2<f32> {
    Network::load(folder, precision).unwrap().tokens(&[Patches::new(&stripes())]).unwrap().remove(0)
}

fn cosine(a: ArrayView1<f32>, b: ArrayView1<f32>) -> f32 {
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt()
}

/// `expected` is `last_hidden_state[0, 16 * i, 25 * i]` from `Dinov2Model` of transformers 5.27.
fn check_against_reference(folder: &Path, expected: [f32; 6]) {
    let (floats, bytes) = (tokens(folder, Precision::Float32), tokens(folder, Precision::Int8));
    let found: [f32; 6] = std::array::from_fn(|at| floats[[16 * at, 25 * at]]);
    assert_abs_diff_eq!(found[..], expected[..], epsilon = 1e-3);
    for (float, byte) in floats.outer_iter().zip(bytes.outer_iter()) {
        assert!(cosine(float, byte) > 0.99, "{}", cosine(float, byte));
    }
}

#[test]
fn both_kinds_of_block_match_the_reference_implementation() {
    for (has_swiglu, expected) in [
        (false, [0.079, -0.9324, -0.0826, -1.8089, 0.2415, 0.8577]),
        (true, [-1.748, -0.4617, -0.0516, 0.0456, 0.9758, 1.0258]),
    ] {
        let folder = tempdir().unwrap();
        write_network(folder.path(), 0, has_swiglu);
        check_against_reference(folder.path(), expected);
    }
}

#[test]
#[ignore = "downloads the network"]
fn the_pretrained_network_matches_the_reference_implementation() {
    let folder = Hub::from_environment().unwrap().fetch(DEFAULT_NETWORK, |_| {}).unwrap();
    check_against_reference(&folder, [-0.0474, -3.0574, -2.2327, 0.323, -0.1759, 2.6065]);
}

#[test]
fn a_picture_does_not_depend_on_its_batch_or_on_threads() {
    let sizes =
        [(280, 56), (0, 0), (14, 14), (200, 50), (280, 56), (280, 42), (280, 56), (280, 56)];
    let part =
        |(width, height)| image::imageops::crop_imm(&stripes(), 0, 0, width, height).to_image();
    let pictures = sizes.map(|size| Patches::new(&part(size)));
    let together = on_threads(3, || tiny_network().tokens(&pictures).unwrap());
    for (picture, expected) in pictures.chunks(1).zip(together) {
        assert_eq!(expected.nrows(), picture[0].count() + 1);
        let alone = tiny_network().tokens(picture).unwrap().remove(0);
        // cuBLAS chooses its order of sums by the size of the batch.
        let tolerance = if tiny_network().card().is_some() { 5e-3 } else { 0.0 };
        assert!((alone - expected).iter().all(|gap| gap.abs() <= tolerance));
    }
    assert!(tiny_network().tokens(&[]).unwrap().is_empty());
}

#[cfg(feature = "cuda")]
#[test]
#[ignore = "needs an NVIDIA card"]
fn the_card_agrees_with_the_cpu_for_any_number_of_tokens() {
    let mut sparse = RgbImage::from_pixel(280, 224, Rgb([255; 3]));
    image::imageops::replace(&mut sparse, &stripes(), 90, 50);
    let strip = |patches: u32| RgbImage::from_fn(14 * patches, 14, stripe);
    let mut pictures: Vec<_> = (0..200).map(|patches| Patches::new(&strip(patches))).collect();
    pictures.push(Patches::merging(&sparse, [255; 3]));
    for has_swiglu in [false, true] {
        let folder = tempdir().unwrap();
        write_network(folder.path(), 0, has_swiglu);
        let [card, cpu] = [Precision::Int8, Precision::Float32]
            .map(|it| Network::load(folder.path(), it).unwrap());
        assert!(card.card().is_some() && cpu.card().is_none());
        let found = card.tokens(&pictures).unwrap();
        assert_eq!(found, on_threads(1, || card.tokens(&pictures).unwrap()));
        for (found, expected) in found.iter().zip(cpu.tokens(&pictures).unwrap()) {
            let gap = (found - &expected).fold(0.0, |most: f32, gap| most.max(gap.abs()));
            assert!(gap < 0.02 && found.sum().is_finite(), "{gap} with {} tokens", found.nrows());
        }
    }
}

#[test]
fn merging_is_exact_where_positions_play_no_part() {
    let folder = tempdir().unwrap();
    write_network(folder.path(), 0, false);
    let path = folder.path().join("model.safetensors");
    let mut bytes = fs::read(&path).unwrap();
    let start = 8 + u64::from_le_bytes(bytes[..8].try_into().unwrap()) as usize;
    // The position embeddings follow the class token.
    bytes[start + 4 * 128..][..4 * 26 * 128].fill(0);
    fs::write(path, bytes).unwrap();

    let mut picture = RgbImage::from_pixel(112, 70, Rgb([255; 3]));
    image::imageops::replace(&mut picture, &stripes(), 90, 50);
    let pictures = [Patches::new(&picture), Patches::merging(&picture, [255; 3])];
    assert_eq!(pictures.each_ref().map(Patches::count), [40, 4 + 4]);
    let found =
        Network::load(folder.path(), Precision::Float32).unwrap().tokens(&pictures).unwrap();
    found[0].row(0).iter().zip(found[1].row(0)).for_each(|(a, b)| {
        assert_abs_diff_eq!(a, b, epsilon = 1e-4);
    });
}

#[test]
fn damaged_files_are_refused_by_name() {
    type Damage = fn(&mut Vec<u8>);
    fn edit(bytes: &mut Vec<u8>, from: &str, to: &str) {
        *bytes = String::from_utf8_lossy(bytes).replace(from, to).into();
    }
    let cases: [(&str, Damage, &str); 9] = [
        ("model.safetensors", |bytes| bytes.clear(), "weights are damaged"),
        ("model.safetensors", |bytes| bytes.truncate(100_000), "weights are damaged"),
        ("model.safetensors", |bytes| *bytes = b"<html>Sign in</html>".into(), "damaged"),
        ("model.safetensors", |bytes| bytes[50_000..50_008].fill(255), "not a finite number"),
        ("config.json", |bytes| bytes.truncate(20), "line 1"),
        ("config.json", |bytes| edit(bytes, "dinov2", "bert"), "model_type is \"bert\""),
        ("config.json", |bytes| edit(bytes, "128", "0"), "heads must be 64 wide"),
        ("config.json", |bytes| edit(bytes, "layers\":2", "layers\":3"), "encoder.layer.2"),
        ("config.json", |bytes| edit(bytes, ":70", ":84"), "position_embeddings"),
    ];
    for (file, damage, expected) in cases {
        let folder = tempdir().unwrap();
        write_network(folder.path(), 0, false);
        let mut bytes = fs::read(folder.path().join(file)).unwrap();
        damage(&mut bytes);
        fs::write(folder.path().join(file), bytes).unwrap();
        let message = Network::load(folder.path(), Precision::Int8).unwrap_err().to_string();
        assert!(message.contains(file) && message.contains(expected), "{message}");
    }
    let missing = Network::load(tempdir().unwrap().path(), Precision::Int8);
    assert!(matches!(missing, Err(Error::Io { path, .. }) if path.ends_with("config.json")));
}

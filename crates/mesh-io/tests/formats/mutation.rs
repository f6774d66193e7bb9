//! Damaged files give a mesh or an error that names them: never a panic or a hang.

use std::{fs, path::Path};

use rand::{Rng, SeedableRng, seq::IndexedRandom};
use rand_pcg::Pcg64;
use serde_json::{Value, json};
use shapeprint_mesh_io::{ReadOptions, read_bytes, side_files};

use crate::{case, cases::expectations, exporters, gltf::Asset, scientific::written_by_others};

const SPLINTERS: &str = "0|1|4|-1|-|/|\\|\\\n|\r|\n| |#|\0|.|,|;|\"|nan|1e308|1e-320|4294967295|499999999|\
    18446744073709551615|99999999999999999999|\u{a0}|list|element a 18446744073709551615\n|\nf 1 2 3 4 5\n";

fn damage(bytes: &mut Vec<u8>, random: &mut Pcg64) {
    let splinters: Vec<_> = SPLINTERS.split('|').collect();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=bytes.len());
        let end = bytes.len().min(start + random.random_range(0..12));
        match random.random_range(0..8) {
            0 => bytes.truncate(start),
            1 => drop(bytes.drain(start..end)),
            2 => bytes[start..end].fill(255),
            3 | 4 => bytes[start..end].iter_mut().take(1).for_each(|byte| *byte = random.random()),
            kind => {
                let replaced = start..end.min(start + kind % 2);
                bytes.splice(replaced, splinters.choose(random).unwrap().bytes());
            }
        }
    }
}

/// Whether the file was read.
fn survives(bytes: &[u8], path: &Path) -> bool {
    let outcome = std::panic::catch_unwind(|| {
        side_files(path, bytes);
        read_bytes(bytes, path, &ReadOptions::default()).map_err(|error| error.to_string())
    });
    let outcome = outcome.unwrap_or_else(|_| panic!("{path:?}: {}", bytes.escape_ascii()));
    outcome.inspect_err(|message| assert!(message.starts_with(path.to_str().unwrap()))).is_ok()
}

#[test]
fn damaged_bytes_never_panic() {
    let files = expectations("ordinary/").into_iter().map(|row| case(&row[0]));
    let files = files.chain(written_by_others());
    let samples = files.map(|path| (fs::read(&path).unwrap(), path)).chain([
        (exporters::binary_off(), "a.off".into()),
        (exporters::ply_strips().into_bytes(), "a.ply".into()),
        (Asset::with_everything().glb(), "a.glb".into()),
        (b"#binvox 1\ndim 2 2 2\nscale 4\ndata\n\0\x04\x01\x04".to_vec(), "a.binvox".into()),
    ]);
    let mut random = Pcg64::seed_from_u64(4);
    for (sample, path) in samples {
        let mut outcomes = [0; 2];
        for _ in 0..2_000 {
            let mut bytes = sample.clone();
            damage(&mut bytes, &mut random);
            outcomes[usize::from(survives(&bytes, &path))] += 1;
        }
        assert!(!outcomes.contains(&0), "{path:?}: {outcomes:?}");
    }
}

#[test]
fn a_damaged_material_library_never_costs_the_geometry() {
    let folder = tempfile::tempdir().unwrap();
    let obj = fs::read(case("ordinary/obj_textured.obj")).unwrap();
    let mut random = Pcg64::seed_from_u64(5);
    for _ in 0..2_000 {
        let mut library = b"newmtl checker\nKd 1 0.5 1\nKa 1 1 1\nmap_Kd -s 1 1 a.png\n".to_vec();
        damage(&mut library, &mut random);
        fs::write(folder.path().join("obj_textured.mtl"), library).unwrap();
        assert!(survives(&obj, &folder.path().join("a.obj")));
    }
}

#[test]
fn wrong_numbers_in_gltf_never_panic() {
    fn numbers<'a>(value: &'a mut Value, found: &mut Vec<&'a mut Value>) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| numbers(item, found)),
            Value::Object(items) => items.values_mut().for_each(|item| numbers(item, found)),
            Value::Number(_) => found.push(value),
            _ => {}
        }
    }
    let wrong = [0, 1, 2, 3, 4, 5, 6, 9, 5120, 5123, 5126, 1 << 32, u64::MAX];
    let whole = Asset::with_everything();
    let mut random = Pcg64::seed_from_u64(6);
    let mut outcomes = [0; 2];
    for _ in 0..10_000 {
        let mut asset = whole.clone();
        let mut found = Vec::new();
        numbers(&mut asset.json, &mut found);
        for _ in 0..2 {
            let place = random.random_range(0..found.len());
            *found[place] = json!(wrong.choose(&mut random));
        }
        outcomes[usize::from(survives(&asset.glb(), Path::new("a.glb")))] += 1;
    }
    assert!(!outcomes.contains(&0), "{outcomes:?}");
}

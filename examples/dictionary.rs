//! Dictionary learning on plain matrices: `cargo run --release --example dictionary`.
//!
//! Each row mixes three of 32 hidden directions. The example finds those again, saves them as a NumPy
//! array, and codes the rows with the copy that it reads back.

use std::fs::File;

use anyhow::Result;
use ndarray::{Array2, Axis};
use npyz::{NpyFile, WriteOptions, WriterBuilder};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64;
use shapeprint_bof::{Dictionary, DictionaryOptions, OmpOptions, Penalty, learn_dictionary};

fn main() -> Result<()> {
    let mut random = Pcg64::seed_from_u64(0);
    let mut hidden = Array2::from_shape_simple_fn((32, 20), || random.random::<f32>() - 0.5);
    hidden /= &hidden.pow2().sum_axis(Axis(1)).sqrt().insert_axis(Axis(1));
    let mut rows = Array2::zeros((10_000, 20));
    for mut row in rows.outer_iter_mut() {
        for _ in 0..3 {
            row.scaled_add(random.random_range(-1.0..1.0), &hidden.row(random.random_range(0..32)));
        }
    }

    let penalty = Penalty::lasso(0.1);
    let learned = learn_dictionary(rows.view(), &DictionaryOptions::new(32, penalty))?;
    let cosines = hidden.dot(&learned.atoms().t()).abs();
    let found = cosines.outer_iter().filter(|row| row.iter().any(|&cosine| cosine > 0.99)).count();
    println!("found {found} of 32 hidden directions");

    let file = tempfile::NamedTempFile::new()?;
    let options = WriteOptions::new().default_dtype().shape(&[32, 20]);
    let mut writer = options.writer(file.as_file()).begin_nd()?;
    writer.extend(learned.atoms().iter().copied())?;
    writer.finish()?;
    let atoms: Vec<f32> = NpyFile::new(File::open(file.path())?)?.into_vec()?;
    let dictionary = Dictionary::new(Array2::from_shape_vec((32, 20), atoms)?)?;

    for (name, codes) in [
        ("lasso", dictionary.lasso(rows.view(), penalty)?),
        ("elastic net", dictionary.lasso(rows.view(), Penalty { l2: 0.1, ..penalty })?),
        ("matching pursuit", dictionary.omp(rows.view(), OmpOptions::new(3))?),
    ] {
        let error = (&rows - &codes * &dictionary.atoms()).pow2().sum() / rows.pow2().sum();
        let size = codes.nnz() as f32 / rows.nrows() as f32;
        println!("{name}: {size:.1} atoms a row, relative error {:.3}", error.sqrt());
    }
    Ok(())
}

//! `peer-kmeans ROWS.npy WORDS INERTIA` times k-means, run for the fewest rounds that reach INERTIA.

use anyhow::{Result, bail};
use shapeprint_bof::{KMeansOptions, kmeans};
use shapeprint_peers::{best_time, read_table};

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [path, words, inertia] = &arguments[..] else { bail!("expected ROWS.npy WORDS INERTIA") };
    let (rows, target) = (read_table::<f32>(path)?, inertia.parse::<f64>()?);
    let mut options = KMeansOptions { tolerance: 0.0, ..KMeansOptions::new(words.parse()?) };
    for rounds in (2..=100).step_by(2) {
        options.max_rounds = rounds;
        if kmeans(rows.view(), &options)?.inertia <= target {
            break;
        }
    }
    let (seconds, found) = best_time(3, || kmeans(rows.view(), &options));
    let found = found?;
    println!(
        "{}",
        serde_json::json!({ "seconds": seconds, "inertia": found.inertia, "rounds": found.rounds })
    );
    Ok(())
}

//! `peer-contour FEATURE SAMPLES IMAGE...` times the exact cyclic match of each silhouette to the
//! next, from their features, and prints those features for the peer.

use anyhow::{Result, bail};
use shapeprint_contour::{Contour, Feature, Matching, Options, Outline, decode_image};
use shapeprint_peers::best_time;

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [feature, samples, images @ ..] = &arguments[..] else {
        bail!("expected FEATURE SAMPLES IMAGE...")
    };
    let feature = if feature == "curvature" { Feature::Curvature } else { Feature::Combined };
    let options = Options { samples: samples.parse()?, feature };
    let prepare = |image| {
        Ok(Contour::new(&Outline::trace(&decode_image(&std::fs::read(image)?)?)?, &options)?)
    };
    let contours = images.iter().map(prepare).collect::<Result<Vec<_>>>()?;
    let (seconds, outcome) = best_time(5, || {
        contours.windows(2).try_for_each(|pair| Matching::unmirrored(&pair[0], &pair[1]).map(drop))
    });
    outcome?;
    let features: Vec<Vec<f32>> =
        contours.iter().map(|contour| contour.features().iter().copied().collect()).collect();
    println!("{}", serde_json::json!({ "seconds": seconds, "features": features }));
    Ok(())
}

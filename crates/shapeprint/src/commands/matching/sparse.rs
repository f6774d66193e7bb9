//! The options of `match` that only the sparse methods take.

use shapeprint_matching::{LandmarkDistances, MatchOptions, SparseMethod, SparseOptions};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Distances {
    /// Trust near landmarks more, and ignore those that a hole or a false contact has spoilt
    Robust,
    /// Trust all alike
    Plain,
}

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "With --method spectral, ransac or planned")]
pub struct Sparse {
    /// How many attempts to choose among [default: 4, 100 and 32]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=10_000))]
    trials: Option<u16>,
    /// How to weigh the distances to landmarks [default: robust]
    #[arg(long, value_enum)]
    distances: Option<Distances>,
    /// For the random draws [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

impl Sparse {
    pub fn options(&self, method: SparseMethod, shared: MatchOptions) -> SparseOptions {
        SparseOptions {
            method,
            distances: match self.distances {
                Some(Distances::Plain) => LandmarkDistances::Plain,
                Some(Distances::Robust) | None => LandmarkDistances::Robust,
            },
            trials: self.trials.map(usize::from),
            landmarks: shared.landmarks,
            mirror: shared.mirror,
            seed: self.seed.unwrap_or_default(),
        }
    }
}

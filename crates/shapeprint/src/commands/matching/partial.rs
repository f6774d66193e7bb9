//! `match --partial`: the source is a part of the target.

use std::{io::Write, path::PathBuf};

use anyhow::Result;
use shapeprint_matching::{
    Error, Match, MatchOptions, PartMatch, PartOptions, area_share, match_part,
};
use shapeprint_mesh::Mesh;

use crate::{console, numpy, output::Output};

#[derive(clap::Args)]
#[command(next_help_heading = "Parts")]
pub struct Partial {
    /// The source is a part of the target: cut off, with holes, or scanned from one side
    #[arg(id = "partial", long = "partial", conflicts_with_all = ["method", "bijective"])]
    pub is_asked: bool,
    /// The two files are in the same units. Faster and surer, and needed below 8% of the area
    #[arg(long, requires = "partial")]
    pub same_scale: bool,
    /// Write 1 for each target vertex that the part covers and 0 for the rest, as .txt or .npy
    #[arg(long, value_name = "FILE", requires = "partial")]
    pub region: Option<PathBuf>,
}

/// What a part covers of the whole.
pub struct Place {
    pub region: Vec<bool>,
    pub share: f64,
}

impl Partial {
    /// Of `options`, the landmarks and the mirror count.
    pub fn solve(
        &self,
        [part, whole]: [&Mesh; 2],
        MatchOptions { landmarks, mirror, .. }: MatchOptions,
    ) -> Result<(Match, Place), Error> {
        let spinner = console::spinner("matching");
        let share = self.same_scale.then(|| area_share(part, whole)).transpose()?;
        let PartMatch { map, region, share, handedness } =
            match_part(part, whole, &PartOptions { share, landmarks, mirror })?;
        drop(spinner);
        if let Some(mean) = map.mean_confidence().filter(|&mean| mean < PartMatch::DOUBTFUL) {
            console::warn(format_args!(
                "low confidence, {mean:.2}: the source may be no part of the target"
            ));
        }
        Ok((Match { map, handedness }, Place { region, share }))
    }
}

impl Place {
    pub fn write_region(&self, file: &Output) -> Result<()> {
        let mut flags = self.region.iter().map(|&inside| i64::from(inside));
        file.write(|out| match file.extension {
            "npy" => numpy::write_npy(out, &[self.region.len()], flags),
            _ => flags.try_for_each(|flag| writeln!(out, "{flag}")),
        })
    }
}
